//! A conformance and fuzzing harness for TDBIN, TSVZ and jalapenojson.

fn main() {}
