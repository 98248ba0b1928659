//! A schema-driven reference implementation of TDBIN.
