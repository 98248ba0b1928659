//! The operations that the command line and the handler share.

use crate::error::usage;
use crate::{Error, Record, Records, Rotate};

/// Which end of the key order `popitem` takes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The oldest live key.
    First,
    /// The newest live key.
    Last,
}

/// An operation on a store, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Prints every live row.
    Read,
    /// Prints the row of each key.
    Get(Vec<String>),
    /// Tells by its status whether a key is live.
    Has(String),
    /// Prints the number of live keys.
    Len,
    /// Prints every live key.
    Keys,
    /// Prints each digest that does not match.
    Verify,
    /// Prints the parts.
    Parts,
    /// Appends records as one batch.
    Set(Records),
    /// Appends a tombstone for the key of each record, or resets its marker.
    Delete(Records),
    /// Prints a key's row and deletes it.
    Pop(String),
    /// Prints the row at one end of the order and deletes it.
    PopItem(End),
    /// Appends the record unless its key is live, then prints the key's row.
    SetDefault(Record),
    /// Empties the store.
    Clear,
    /// Compacts a store of one part in place.
    Scrub,
    /// Writes the live rows to a new part, then rotates the others as given or as `#_rotate_#` says.
    Snapshot(Option<Rotate>),
    /// Starts an empty part, which later appends go to.
    NewPart,
}

/// Each operation's name, and what follows `STORE`.
pub(crate) const SYNOPSES: [(&str, &str); 19] = [
    ("read", ""),
    ("get", "KEY..."),
    ("has", "KEY"),
    ("len", ""),
    ("keys", ""),
    ("verify", ""),
    ("parts", ""),
    ("set", "KEY [VALUE...] | -"),
    ("append", "KEY [VALUE...] | -"),
    ("delete", "KEY... | -"),
    ("pop", "KEY"),
    ("popitem", "[first|last]"),
    ("setdefault", "KEY VALUE..."),
    ("clear", ""),
    ("scrub", ""),
    ("serve", ""),
    ("stop", ""),
    ("x-snapshot", "[keep|rename|delete]"), // §20.7.2 §21.12
    ("x-new-part", ""),
];

impl Operation {
    /// The operation with this name and these literal arguments. A lone `-` is a key here:
    /// for bulk input see [`Records::read`].
    pub fn parse(name: &str, arguments: &[impl AsRef<str>]) -> Result<Self, Error> {
        // Nothing is decoded: a token in an argument is text. §20.1.4
        let arguments = arguments
            .iter()
            .map(|argument| Record::new(argument.as_ref(), [""; 0]));
        Self::from_fields(name, arguments.collect())
    }

    /// As [`Self::parse`], with each argument as a record that is only a key.
    pub(crate) fn from_fields(name: &str, fields: Vec<Record>) -> Result<Self, Error> {
        let texts: Vec<&str> = fields.iter().map(|field| field.key.as_str()).collect();
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        let record = |values: &[&str]| {
            let mut record = fields[0].clone();
            record.values = owned(values);
            record
        };
        let empty_key = || {
            Err(usage(
                "KEY is empty, and readers ignore a row without a key",
            ))
        };
        Ok(match (name, texts.as_slice()) {
            ("read", []) => Self::Read,
            ("get", [_, ..]) => Self::Get(owned(&texts)),
            ("has", [key]) => Self::Has((*key).to_owned()),
            ("len", []) => Self::Len,
            ("keys", []) => Self::Keys,
            ("verify", []) => Self::Verify,
            ("parts", []) => Self::Parts,
            ("set" | "append" | "setdefault", ["", ..]) => return empty_key(),
            ("set" | "append", [_, values @ ..]) => Self::Set(Records::from_iter([record(values)])),
            ("delete", keys) if keys.contains(&"") => return empty_key(),
            ("delete", [_, ..]) => Self::Delete(fields.iter().cloned().collect()),
            ("pop", [key]) => Self::Pop((*key).to_owned()),
            ("popitem", ["first"]) => Self::PopItem(End::First),
            ("popitem", [] | ["last"]) => Self::PopItem(End::Last),
            // §21.7.3
            ("setdefault", [key, ..]) if fields[0].is_marker() => {
                return Err(usage(format!(
                    "setdefault takes a data key, and {key} is a marker"
                )));
            }
            ("setdefault", [_, values @ ..]) if !values.is_empty() => {
                Self::SetDefault(record(values))
            }
            ("clear", []) => Self::Clear,
            ("scrub", []) => Self::Scrub,
            _ => Self::extension(name, &texts).ok_or_else(|| misuse(name))?,
        })
    }

    fn extension(name: &str, arguments: &[&str]) -> Option<Self> {
        match (name, arguments) {
            ("x-snapshot", []) => Some(Self::Snapshot(None)),
            ("x-snapshot", [action]) => Some(Self::Snapshot(Some(Rotate::from_name(action)?))),
            ("x-new-part", []) => Some(Self::NewPart),
            _ => None,
        }
    }

    /// How bulk input becomes the operation of this name, if it takes any.
    pub(crate) fn bulk(name: &str) -> Option<fn(Records) -> Self> {
        match name {
            "set" | "append" => Some(Self::Set),
            "delete" => Some(Self::Delete),
            _ => None,
        }
    }

    /// Whether the operation may append records.
    pub(crate) fn appends(&self) -> bool {
        matches!(
            self,
            Self::Set(_) | Self::Delete(_) | Self::Pop(_) | Self::PopItem(_) | Self::SetDefault(_)
        )
    }

    /// Whether the operation may rewrite, add or remove parts.
    pub(crate) fn maintains(&self) -> bool {
        matches!(
            self,
            Self::Clear | Self::Scrub | Self::Snapshot(_) | Self::NewPart
        )
    }

    /// Whether the operation creates a missing store.
    pub(crate) fn creates(&self) -> bool {
        // §20.2.2
        matches!(
            self,
            Self::Set(_) | Self::Delete(_) | Self::Clear | Self::SetDefault(_)
        )
    }

    /// Whether the operation deletes what it prints.
    pub(crate) fn pops(&self) -> bool {
        matches!(self, Self::Pop(_) | Self::PopItem(_))
    }
}

/// The error for an unknown operation, or a known one with the wrong arguments.
pub(crate) fn misuse(name: &str) -> Error {
    usage(match SYNOPSES.iter().find(|(known, _)| *known == name) {
        Some((_, "")) => format!("{name} takes no arguments besides the store"),
        Some((_, synopsis)) => format!("{name} takes these arguments: {synopsis}"),
        None => format!("unknown operation {name:?}"), // §20.7.3
    })
}
