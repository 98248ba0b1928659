//! Judging a TSVZ implementation: a §20 tool as it ships, its §21 handler, or a library's adapter.
//!
//! A case becomes one scenario for each chosen member of its families (`family`), and perhaps the same
//! again by way of a handler (`route`). A `session` plays a scenario in a fresh [`Folder`], and `check`
//! judges each step, reading the files with a naive model.

mod check;
pub mod disk;
mod driver;
mod family;
pub mod handler;
mod library;
mod operation;
mod probe;
mod route;
mod scenario;
mod session;
pub mod stress;
mod tool;

use wireproof_report::Failure;
use wireproof_vectors::tsvz::{model, record};

pub use disk::Folder;
pub(crate) use driver::start;
pub use scenario::starting_files;
pub use tool::{Output, Tool};

/// Why a case is skipped for a library.
const NEEDS_TOOL: &str = "needs a command-line tool";

/// A failure under a rule that may not be the case's own.
fn breach(rule: &str, cause: &str, message: impl Into<String>) -> Failure {
    Failure {
        rule: Some(rule.into()),
        ..Failure::new(cause, message)
    }
}
