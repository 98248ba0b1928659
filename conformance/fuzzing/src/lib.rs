#![doc = include_str!("../README.md")]

pub mod cases;
mod harness;
mod judge;
mod stats;

pub use harness::Harness;
pub use judge::{judge, judge_with};
pub use wireproof_core::Settings;
pub use wireproof_core::fuzz::{Bounds, Heap, Meter, Probe, Stats, Target};
pub use wireproof_harness::{Draft, Format, Hex, Implementation, Library, Refusal, Request};
