//! Judging a TSVZ implementation: a §20 tool as it ships, its §21 handler, or a library's adapter.
//!
//! A case becomes one scenario for each member of its families (`family`) that the `plan` chooses, on
//! the files or by way of a handler (`route`, `pool`). A `session` plays a scenario in a fresh
//! [`Folder`], and `check` judges each step, reading the files with a naive model.

pub(crate) mod check;
mod derived;
pub mod disk;
mod durability;
mod family;
pub mod handler;
mod library;
mod library_calls;
mod operation;
mod plan;
mod pool;
mod probe;
mod route;
mod session;
pub(crate) mod tool;
mod verdict;

pub use derived::starting_files;
pub use disk::Folder;
pub(crate) use library::OPS;
pub use tool::{Output, Tool};
pub(crate) use verdict::start;

/// Why a case is skipped for a library.
const NEEDS_TOOL: &str = "needs a command-line tool";
