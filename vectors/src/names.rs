//! The small vocabularies that case files, reports and the command line share.

/// An enum whose values have the same word in files, on the command line and in text.
#[doc(hidden)]
#[macro_export]
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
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
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }
        }
    };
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
        /// A command line.
        Cli = "cli",
        /// A socket protocol.
        Handler = "handler",
        /// A second, optional layout, both ways.
        Layout2 = "layout2",
        /// What holds when a system call fails or the power goes.
        Durability = "durability",
    }
}

vocabulary! {
    /// Whom a rule binds.
    Role {
        /// Whatever reads the format.
        Reader = "reader",
        /// Whatever writes it.
        Writer = "writer",
        /// A command-line tool.
        Cli = "cli",
        /// A server that takes the writes.
        Handler = "handler",
        /// Schema tooling.
        Schema = "schema",
    }
}

vocabulary! {
    /// One of two texts that both claim to be the same version of a format.
    Draft {
        /// The text that clause numbers refer to.
        Original = "original",
        /// The authors' later text, which current releases follow.
        Revised = "revised",
    }
}
