//! Checks of the reference implementations against naive models and against their own promises.
//!
//! Each format's module has a constant for each of its targets, and lists them in `TARGETS`.

pub mod jjson;
pub mod tdbin;
pub mod tsvz;
