//! The part of a case that only its format's suite understands.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::Format;
use crate::codec::CodecCase;

/// What a case does and expects.
#[derive(Clone, Debug)]
pub enum Body {
    /// Bytes to read or a value to write.
    Codec(Box<CodecCase>),
    /// A type of the suite's own, such as files and operations on a store.
    Own(Arc<dyn OwnBody>),
}

/// Any type that can be saved in a case file.
pub trait OwnBody: Any + Debug + Send + Sync {
    /// Its fields in a case file.
    fn to_table(&self) -> Result<toml::Table, toml::ser::Error>;
}

impl<T: Any + Debug + Send + Sync + Serialize> OwnBody for T {
    fn to_table(&self) -> Result<toml::Table, toml::ser::Error> {
        toml::Table::try_from(self)
    }
}

/// Reads and checks the body of a case of some format, given whether it names an open point.
pub type ReadBody<'a> = &'a dyn Fn(Format, toml::Table, bool) -> Result<Body, String>;

impl Body {
    /// The body of a codec's case.
    pub fn codec(&self) -> Option<&CodecCase> {
        match self {
            Self::Codec(codec) => Some(codec),
            Self::Own(_) => None,
        }
    }

    /// The body, if it is of this type.
    pub fn own<T: OwnBody>(&self) -> Option<&T> {
        match self {
            Self::Codec(_) => None,
            Self::Own(own) => (own.as_ref() as &dyn Any).downcast_ref(),
        }
    }
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Codec(codec) => codec.serialize(serializer),
            Self::Own(own) => {
                let table = own.as_ref().to_table().map_err(serde::ser::Error::custom)?;
                table.serialize(serializer)
            }
        }
    }
}

/// Reads the fields of a case into a type, or says on one line what is wrong with them.
pub fn from_table<T: DeserializeOwned>(table: toml::Table) -> Result<T, String> {
    let explain = |error: toml::de::Error| error.to_string().trim_end().replace('\n', " ");
    table.try_into().map_err(explain)
}
