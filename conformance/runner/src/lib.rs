//! Drives an implementation through wireproof's cases and judges it.
//!
//! [`start`] gives a [`Driver`] for a subject: a command line for TSVZ, an adapter otherwise. A driver
//! turns any case, stored or generated, into a verdict, and [`run`] does that for many.
//!
//! ```no_run
//! use wireproof_runner::{Launcher, Settings, run, start};
//! use wireproof_vectors::{Format, builtin_cases};
//!
//! let subject = Launcher::new(&["python3".into(), "adapter.py".into()]);
//! let driver = start(Format::Jjson, Some(subject), &Settings::default())?;
//! let cases = builtin_cases(Format::Jjson)?;
//! let results = run(driver.as_ref(), &Vec::from_iter(&cases), 1, &|_| {})?;
//! assert_eq!(results.len(), cases.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod adapter;
pub mod codec;
mod driver;
pub mod fuzz;
pub mod process;
mod run;
mod select;
pub mod tsvz;

pub use driver::{Driver, Settings, Stop, Unusable, start};
pub use process::{Launcher, Limits};
pub use run::{run, run_until};
pub use select::{SelectError, Selection, Shard};
