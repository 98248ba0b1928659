//! Inputs made from entropy: valid ones, legal but unusual spellings, and ones with one aimed fault.
//!
//! Every generator is total. When entropy runs out it makes its plainest choice, so a shorter
//! input gives a simpler result.

pub mod tdbin;
pub mod tsvz;
