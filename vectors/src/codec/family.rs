//! Many inputs from one.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::Bytes;

/// A set of inputs made from one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Family {
    /// Every proper prefix.
    Truncate {
        /// The lengths to leave out.
        #[serde(default)]
        except: Vec<usize>,
    },
    /// Each of the 256 bytes at one place.
    EveryByte {
        /// The offset of the byte that is replaced.
        at: usize,
        /// The bytes to leave out.
        #[serde(default)]
        except: Bytes,
    },
    /// Each of some pieces in place of a stretch.
    Replace {
        /// The stretch, which stands exactly once in the input.
        find: Bytes,
        /// The pieces.
        with: Vec<Bytes>,
    },
}

/// One input of a case.
#[derive(Clone, Debug)]
pub struct Member {
    /// How it differs from the case's `input`, in a family.
    pub label: Option<String>,
    /// The bytes to read.
    pub input: Vec<u8>,
}

impl Family {
    pub(super) fn members(&self, input: Vec<u8>) -> Box<dyn Iterator<Item = Member> + '_> {
        let member = |label: String, pieces: &[&[u8]]| Member {
            label: Some(label),
            input: pieces.concat(),
        };
        match self {
            Self::Truncate { except } => {
                let lengths = (0..input.len()).filter(|length| !except.contains(length));
                Box::new(lengths.map(move |length| {
                    member(format!("cut to {length} bytes"), &[&input[..length]])
                }))
            }
            Self::EveryByte { at, except } => {
                let except = except.to_vec();
                let bytes = (0..=u8::MAX).filter(move |byte| !except.contains(byte));
                Box::new(bytes.map(move |byte| {
                    let label = format!("byte {at} set to {byte:#04x}");
                    member(label, &[&input[..*at], &[byte], &input[at + 1..]])
                }))
            }
            Self::Replace { find, with } => {
                let find = find.to_vec();
                let start = memmem::find(&input, &find).unwrap_or_default();
                let end = start + find.len();
                Box::new(with.iter().zip(1..).map(move |(piece, number)| {
                    let label = format!("replacement {number}");
                    member(label, &[&input[..start], &piece.to_vec(), &input[end..]])
                }))
            }
        }
    }

    pub(super) fn validate(&self, input: Vec<u8>) -> Result<(), &'static str> {
        let places = |find: &Bytes| memmem::find_iter(&input, &find.to_vec()).count();
        match self {
            Self::EveryByte { at, .. } if *at >= input.len() => {
                Err("`at` is past the end of `input`")
            }
            Self::Replace { find, .. } if places(find) != 1 => {
                Err("`find` must stand exactly once in `input`")
            }
            _ => {
                let first = self.members(input).next();
                first.map(drop).ok_or("this family has no members")
            }
        }
    }
}
