//! The small vocabularies that case files, reports and the command line share.

/// An enum whose values have the same word in files, on the command line and in text. Words after
/// a `|` are accepted where people type one.
#[doc(hidden)]
#[macro_export]
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value, in the order that reports use.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word that stands for this value.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word.to_ascii_lowercase().as_str() {
                    $($word $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }
        }
    };
}

vocabulary! {
    /// A format that wireproof knows.
    Format {
        /// Binary messages.
        Tdbin = "tdbin",
        /// An append-only key-value log.
        Tsvz = "tsvz",
        /// jalapenojson: fixed-width rows.
        Jjson = "jjson" | "jalapenojson",
    }
}

vocabulary! {
    /// How strongly a rule binds.
    Level {
        /// Breaking it is a failure.
        Must = "must",
        /// Breaking it is a warning.
        Should = "should",
        /// It grants a choice.
        May = "may",
    }
}

vocabulary! {
    /// A set of cases that gets a verdict of its own.
    Class {
        /// Reading.
        Reader = "reader",
        /// Writing.
        Writer = "writer",
        /// The TSVZ command line.
        Cli = "cli",
        /// The TSVZ socket protocol.
        Handler = "handler",
        /// TDBIN's columnar layout, both ways.
        Layout2 = "layout2",
    }
}

vocabulary! {
    /// Whom a rule binds.
    Role {
        /// Whatever reads the format.
        Reader = "reader",
        /// Whatever writes it.
        Writer = "writer",
        /// A TSVZ command-line tool.
        Cli = "cli",
        /// A TSVZ write handler.
        Handler = "handler",
        /// TDBIN schema tooling.
        Schema = "schema",
    }
}

vocabulary! {
    /// One of the two TSVZ texts that call themselves version 1.
    Draft {
        /// The text that clause numbers refer to.
        Original = "original",
        /// The authors' later text, which current releases follow.
        Revised = "revised",
    }
}
