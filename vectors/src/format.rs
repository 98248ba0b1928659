//! The open set of formats.

use std::fmt;
use std::str::FromStr;
use std::sync::{OnceLock, PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize};

use crate::Catalogue;

/// A format that wireproof knows: a built-in one, or one that a program has [added](Self::add).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Format(&'static str);

struct Added {
    format: Format,
    catalogue: &'static Catalogue,
}

static ADDED: RwLock<Vec<Added>> = RwLock::new(Vec::new());

#[expect(non_upper_case_globals, reason = "programs use them as variants")]
impl Format {
    /// Binary messages.
    pub const Tdbin: Self = Self("tdbin");
    /// An append-only key-value log.
    pub const Tsvz: Self = Self("tsvz");
    /// jalapenojson: fixed-width rows.
    pub const Jjson: Self = Self("jjson");

    /// The formats whose catalogue and cases are in this crate, in the order that reports use.
    pub const BUILT_IN: &[Self] = &[Self::Tdbin, Self::Tsvz, Self::Jjson];

    /// Makes a format known to this process, so that case files and reports can name it.
    pub fn add(name: &'static str, catalogue: &'static Catalogue) -> Self {
        let format = Self(name);
        let mut added = ADDED.write().unwrap_or_else(PoisonError::into_inner);
        added.retain(|other| other.format != format);
        added.push(Added { format, catalogue });
        format
    }

    /// The built-in formats, then the added ones.
    pub fn all() -> Vec<Self> {
        let added = ADDED.read().unwrap_or_else(PoisonError::into_inner);
        let added = added.iter().map(|added| added.format);
        Self::BUILT_IN.iter().copied().chain(added).collect()
    }

    /// Its word in IDs, in files and on the command line.
    pub fn name(self) -> &'static str {
        self.0
    }

    pub(crate) fn catalogue(self) -> &'static Catalogue {
        static PARSED: [OnceLock<Catalogue>; Format::BUILT_IN.len()] =
            [const { OnceLock::new() }; Format::BUILT_IN.len()];
        let Some(place) = Self::BUILT_IN.iter().position(|&known| known == self) else {
            let added = ADDED.read().unwrap_or_else(PoisonError::into_inner);
            let added = added.iter().find(|added| added.format == self);
            return added.expect("any other format was added").catalogue;
        };
        PARSED[place].get_or_init(|| {
            let name = format!("{self}.toml");
            let text = Catalogue::builtin_file(&name).expect("every format has a catalogue");
            Catalogue::parse(&name, text).unwrap_or_else(|error| panic!("{error}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// Takes a format's name, or its specification's title, in any letter case.
impl FromStr for Format {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let all = Self::all();
        let called = |name: fn(Self) -> &'static str| {
            let mut all = all.iter().copied();
            all.find(|&format| name(format).eq_ignore_ascii_case(word))
        };
        called(Self::name)
            .or_else(|| called(|format| &format.catalogue().title))
            .ok_or_else(|| {
                let names = Vec::from_iter(all.iter().map(|format| format.0));
                format!("expected one of {}", names.join(", "))
            })
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(serde::de::Error::custom)
    }
}
