//! A TDBIN message as a tree of objects, with every choice that the text leaves a writer marked.
//!
//! The judge holds a writer's bytes against the tree. The fuzzer changes the tree and writes it
//! out, which gives unusual spellings and aimed faults. Only the field positions come from the
//! reference implementation: its encoder and decoder play no part.
//!
//! ```
//! use wireproof_suite_tdbin::tree::{Dialect, Slot};
//! use wireproof_tdbin::{Codec, Layout, Value};
//!
//! let codec = Codec::new("type Note { text: String }", "Note", Layout::Rows)?;
//! let value = Value::Record(vec![Value::String(String::new())]);
//! let message = Slot::message(codec.types(), &value, Dialect::default());
//! assert!(message.admits(&message.write()).is_ok());
//!
//! // An empty string may be null, but its slot has to be there.
//! let body = |words: &[u64]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
//! assert!(message.admits(&body(&[1 << 48, 0])).is_ok());
//! assert!(message.admits(&body(&[0xffff_fffc])).is_err());
//! # Ok::<(), wireproof_tdbin::Error>(())
//! ```

mod admit;
mod case;
mod columns;
mod data;
mod envelope;
mod objects;
mod open;
mod rows;
mod write;

pub use admit::{Choice, Mismatch};
pub use case::{codec_of, library_wire, on_wire, shared_codec};
pub use columns::Block;
pub use data::{Data, Mark, Meaning};
pub use envelope::{HASH, PACKED, frame, pack, pack_loosely};
pub use objects::{Object, Role, Slot, Struct};
pub use open::{Dialect, OpenForm, open_forms};
