//! A reference reader, writer, command-line tool and handler for TSVZ.
//!
//! Whatever a write acknowledges reads back; what the format cannot hold is refused. No input
//! makes the crate panic, and replay keeps only the live rows in memory.
//!
//! | To | Use |
//! |---|---|
//! | Replay bytes in memory | [`Replay`] |
//! | Turn records into a part's bytes | [`Records`], [`Dialect`], [`Codec`] |
//! | Parse a part's file name | [`PartName`] |
//! | Run an [`Operation`] on files | [`Store`] |
//! | Run a command line with captured streams | [`cli::run`] |
//! | Parse and answer handler requests without a socket | [`handler::RequestParser`], [`handler::answer`] |
//!
//! ```
//! use wireproof_tsvz::{Dialect, Draft, Operation, Options, Replay, Status, Store, Variant};
//!
//! let dialect = Dialect::strict(Variant::Tab, Draft::Original);
//! let replay = Replay::of(dialect, b"#_defaults_#\tguest\t0\nbob\tBob\neve\tEve\neve\ntorn\t");
//! assert_eq!(replay.rows().collect::<Vec<_>>(), [["bob", "Bob", "0"]]);
//!
//! let folder = tempfile::tempdir()?;
//! let mut store = Store::open(folder.path().join("people.csvz.gz"), Options::default())?;
//! store.run(&Operation::parse("set", &["alice", "Smith, Alice"])?, &mut Vec::new());
//! let mut output = Vec::new();
//! let outcome = store.run(&Operation::Read, &mut output);
//! assert_eq!(outcome.status, Status::Done);
//! assert_eq!(output, b"alice,Smith<sep> Alice\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
pub mod cli;
mod codec;
mod dialect;
mod draft;
mod error;
pub mod handler;
pub mod limits;
mod marker;
mod name;
mod operation;
mod outcome;
mod query;
mod records;
mod replay;
mod snapshot;
mod store;

pub use codec::Codec;
pub use dialect::{Dialect, Variant};
pub use draft::Draft;
pub use error::Error;
pub use marker::{Defaults, Markers, OnCorruption, Rotate};
pub use name::{Ordinal, PartName};
pub use operation::{End, Operation};
pub use outcome::{Diagnostic, Level, Outcome, Status};
pub use records::{Record, Records};
pub use replay::{Finding, Mismatch, Problem, Replay};
pub use store::{Options, Store};
