//! Does nothing. Its rate is what the fuzzer alone can do, which others are measured against.

#![no_main]

libfuzzer_sys::fuzz_target!(|_input: &[u8]| {});
