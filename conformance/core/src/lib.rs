//! What every suite of wireproof builds on. It knows no format, and starts no process.
//!
//! A [`Suite`] holds all that is particular to one format. Given an [`Implementation`], it makes a
//! [`Judge`], which turns any case, stored or generated, into a [`Verdict`].

pub mod blame;
pub mod capability;
pub mod codec;
pub mod diagnosis;
pub mod fuzz;
mod implementation;
mod judge;
mod launcher;
mod library;
pub mod protocol;
mod request;
mod result;
mod secrets;
pub mod shell;
pub mod stress;
mod suite;
pub mod sweep;
pub mod visible;

pub use implementation::{Identity, Implementation, Reply};
pub use judge::{Judge, Limits, Settings, Stop, Unusable};
pub use launcher::Launcher;
pub use library::Library;
pub use request::{Answer, Hex, LONGEST_ANSWER, Refusal, Request, hex_of, ok};
pub use result::{
    CaseResult, FORMAT_VERSION, Failure, Found, Incomplete, Members, Observation, Outcome, Subject,
    Verdict,
};
pub use secrets::Secrets;
pub use suite::{Starter, Suite};
