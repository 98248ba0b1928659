//! The results of wireproof, and every form that they are shown in.
//!
//! A run ends in one [`RunReport`]. The terminal text, the JSON, the JUnit file and the pages are all
//! made from it, so they cannot disagree.
//!
//! ```
//! use wireproof_report::{RunReport, text};
//!
//! let report = RunReport::new(Vec::new(), Vec::new());
//! assert!(!report.judged_anything());
//! assert!(text::render(&report, false).contains("Nothing was judged"));
//! ```

pub mod baseline;
pub mod campaign;
mod cells;
pub mod compare;
pub mod fuzz;
pub mod github;
pub mod html;
pub mod junit;
mod run;
mod standing;
mod summary;
pub mod svg;
pub mod text;
pub mod trace;
pub mod visible;

pub use run::{
    CaseResult, FORMAT_VERSION, Failure, Members, Observation, Outcome, RunReport, Subject, Verdict,
};
pub use standing::{RuleHead, Standing};
pub use summary::{Cause, Tally};
