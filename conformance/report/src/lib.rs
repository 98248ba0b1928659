//! The report of a wireproof command, and every form that it is shown in.
//!
//! `run`, `fuzz`, `stress` and `campaign` each end in one [`Report`]. The terminal text, the JSON,
//! the JUnit file and the pages are all made from it, so they cannot disagree.
//!
//! ```
//! use wireproof_report::{Report, text};
//!
//! let report = Report::new(Vec::new(), Vec::new());
//! assert!(!report.judged_anything());
//! assert!(text::render(&report, false).contains("Nothing was judged"));
//! ```

pub mod baseline;
pub mod campaign;
#[cfg(feature = "documents")]
mod cells;
pub mod check;
#[cfg(feature = "documents")]
pub mod compare;
pub mod fuzz;
#[cfg(feature = "documents")]
pub mod github;
#[cfg(feature = "documents")]
pub mod html;
#[cfg(feature = "documents")]
pub mod junit;
mod report;
#[cfg(feature = "documents")]
mod rule_tally;
mod skips;
mod summary;
#[cfg(feature = "documents")]
pub mod svg;
pub mod text;
#[cfg(feature = "documents")]
pub mod trace;

pub use report::{Activity, Report};
#[cfg(feature = "documents")]
pub use rule_tally::{RuleHead, RuleTally};
pub use skips::Skips;
pub use summary::{Cause, Tally};
pub use wireproof_core::{
    CaseResult, FORMAT_VERSION, Failure, Incomplete, Members, Observation, Outcome, Subject,
    Verdict, visible,
};
