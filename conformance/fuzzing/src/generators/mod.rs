//! Valid schemas and values made from entropy. Unusual spellings and aimed faults are in [`crate::cases`].
//!
//! Every generator is total. When entropy runs out it makes its plainest choice, so a shorter
//! input gives a simpler result.

pub mod tdbin;
pub mod tsvz;
