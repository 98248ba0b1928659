//! The two drafts of version 1. Every difference between them is a question asked here.

/// Which text to follow. Both call themselves version 1, and a file does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Draft {
    /// The original draft, except that a rewrite keeps what a reader of the revised one sees too.
    #[default]
    Unnamed,
    /// The original draft, whose clauses the `§` numbers name.
    Original,
    /// The authors' revised draft.
    Revised,
}

impl Draft {
    /// The draft called `original` or `revised`.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Original, Self::Revised]
            .into_iter()
            .find(|draft| draft.name() == name)
    }

    /// `original`, `revised` or `unnamed`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unnamed => "unnamed",
            Self::Original => "original",
            Self::Revised => "revised",
        }
    }

    /// The escape tokens besides `<sep>`, each with the character that it stands for.
    pub(crate) fn tokens(self) -> &'static [(&'static str, char)] {
        const TOKENS: [(&str, char); 5] = [
            ("<LF>", '\n'), // §13.2
            ("<lt>", '<'),
            ("<#>", '#'),
            ("<CR>", '\r'),  // [TSVZ-REV-CR]
            ("<NUL>", '\0'), // [TSVZ-REV-NUL]
        ];
        match self {
            Self::Unnamed | Self::Original => &TOKENS[..3],
            Self::Revised => &TOKENS,
        }
    }

    /// Whether `#_on_corruption_#` and `#_member_size_#` are state, which a rewrite keeps.
    pub(crate) fn keeps_added_markers(self) -> bool {
        self != Self::Original
    }

    /// Whether `#_snapshot_#` is defined.
    pub(crate) fn marks_snapshots(self) -> bool {
        self == Self::Revised
    }

    /// Whether a raw zero byte is damage, and `#_on_corruption_#` says what damage does.
    /// Otherwise the byte is data, and a damaged member always fails the read.
    pub(crate) fn has_damage_policy(self) -> bool {
        self == Self::Revised
    }

    /// Whether the text says exactly how ill-formed UTF-8 and zero bytes read, so that they are
    /// no reason to refuse a rewrite.
    pub(crate) fn defines_odd_bytes(self) -> bool {
        self == Self::Revised
    }

    /// Whether `get` and `delete` prefer a live key spelt exactly as asked to the stripped one.
    pub(crate) fn names_exact_keys(self) -> bool {
        self == Self::Revised
    }

    /// Whether a store that declares a newer version must not be rewritten.
    pub(crate) fn protects_newer_versions(self) -> bool {
        self == Self::Revised
    }

    /// Whether a snapshot may open with the header comment.
    pub(crate) fn snapshot_keeps_header(self) -> bool {
        self == Self::Revised
    }
}
