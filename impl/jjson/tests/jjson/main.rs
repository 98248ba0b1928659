//! Tests of the library's own interface. Conformance to the format is the corpus's job.

mod encoding;
mod limits;
mod properties;
mod reading;
