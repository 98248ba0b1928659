//! The rule catalogues and conformance cases of wireproof, embedded as the text that reviewers read.
//!
//! ```
//! use wireproof_vectors::{Catalogue, Format, builtin_cases};
//!
//! let catalogue = Catalogue::builtin(Format::Jjson);
//! for case in builtin_cases(Format::Jjson)? {
//!     assert!(case.rules.iter().all(|id| catalogue.rule(id).is_some()));
//! }
//! # Ok::<(), wireproof_vectors::LoadError>(())
//! ```

mod bytes;
mod case;
mod catalogue;
pub mod codec;
mod error;
mod load;
mod names;
pub mod schemas;
pub mod tsvz;

pub use bytes::Bytes;
pub use case::{Body, Case, Origin};
pub use catalogue::{Catalogue, OpenPoint, Rule};
pub use error::LoadError;
pub use load::{builtin_cases, load_cases, parse_cases};
pub use names::{Class, Draft, Format, Level, Role};

/// The release that the built-in catalogues and cases belong to.
pub const CORPUS_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Keeps a flag that is off out of a saved case.
fn is_false(flag: &bool) -> bool {
    !flag
}
