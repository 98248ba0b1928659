//! Generators and oracles for fuzzing TDBIN, TSVZ and jalapenojson, on stable Rust.
//!
//! [`cases`] and [`generators`] turn entropy into inputs, and know which rules each exercises; use
//! them to fuzz an implementation of your own. [`oracles`] judge the references, and panic on a
//! finding. A [`Target`] is an oracle with its name, seeds and bounds, and is what cargo-fuzz
//! and `cargo test` both run. [`cases`] are whole conformance cases, for `wireproof fuzz`.
//!
//! ```
//! use wireproof_fuzzing::{Probe, oracles};
//!
//! let mut probe = Probe::default();
//! oracles::jjson::DOCUMENT.judge(b"0.6\n#paid:y:1\n1\n1\n", &mut probe);
//! assert!(probe.was_useful() && probe.rules_seen().any(|rule| rule == "JJSON-BOOL"));
//! ```

mod bounds;
pub mod cases;
pub mod generators;
mod harness;
pub mod oracles;
mod probe;
pub mod seeds;
mod target;

pub use arbitrary;
pub use bounds::{Bounds, Heap, Meter};
pub use harness::{Harness, STATS_VARIABLE, Stats};
pub use probe::Probe;
pub use target::Target;
