//! The rule catalogues and conformance cases of wireproof, embedded as the text that reviewers read.
//!
//! ```
//! use wireproof_vectors::{Catalogue, Format};
//!
//! let catalogue = Catalogue::builtin(Format::Jjson);
//! assert!(catalogue.rule("JJSON-BOOL").is_some());
//! ```

mod body;
mod bytes;
mod case;
mod catalogue;
pub mod codec;
mod error;
mod format;
mod load;
mod names;
pub mod schemas;

pub use body::{Body, OwnBody, ReadBody, from_table};
pub use bytes::Bytes;
pub use case::{Case, Origin};
pub use catalogue::{Catalogue, Numbering, OpenPoint, Rule, Statement};
pub use error::LoadError;
pub use format::Format;
pub use load::{CaseFile, builtin_files, load_cases, parse_cases};
pub use names::{Class, Draft, Level, Role};

/// The release that the built-in catalogues and cases belong to.
pub const CORPUS_VERSION: &str = env!("CARGO_PKG_VERSION");
