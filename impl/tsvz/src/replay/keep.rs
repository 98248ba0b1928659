//! What a replay remembers. An operation asks for no more than it needs.

use crate::Dialect;

/// With more keys than this, one pass over the lines is quicker than a search for each.
const SOUGHT_KEYS: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Keep {
    pub extent: Extent,
    /// Rows and markers as a rewrite has to spell them.
    pub spelling: bool,
    /// Every key that was deleted, which takes memory in step with the log.
    pub deleted: bool,
}

/// The least that has to be right of the live rows.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) enum Extent {
    Nothing,
    /// The rows of the keys that have one of these [stems](stem), in any order.
    Stems(Vec<String>),
    Keys,
    #[default]
    Rows,
}

impl From<Extent> for Keep {
    fn from(extent: Extent) -> Self {
        Self {
            extent,
            ..Self::default()
        }
    }
}

impl Keep {
    pub fn rows_of(keys: impl IntoIterator<Item = impl AsRef<str>>, dialect: Dialect) -> Self {
        let keys = keys.into_iter().take(SOUGHT_KEYS + 1);
        let stems = Vec::from_iter(keys.map(|key| stem(key.as_ref(), dialect).to_owned()));
        match stems.len() <= SOUGHT_KEYS && !stems.contains(&String::new()) {
            true => Extent::Stems(stems).into(),
            false => Self::default(),
        }
    }

    pub fn for_rewrite(with_rows: bool, deleted: bool) -> Self {
        Self {
            extent: if with_rows {
                Extent::Rows
            } else {
                Extent::Keys
            },
            spelling: true,
            deleted,
        }
    }
}

/// The beginning of a key, or of its line, that is the same however the key is spelt or padded.
pub(super) fn stem(key: &str, dialect: Dialect) -> &str {
    let ends = ['<', '#', ' ', '\t', '\r', '\n', '\0', dialect.delimiter];
    &key[..key.find(ends).unwrap_or(key.len())]
}
