//! Worked examples. The property tests share the fuzzing crate's generators, and live there.

mod bombs;
mod bytes;
mod evolution;
mod explain;
mod faults;
mod json;
mod packing;
mod schema;
mod view;

use wireproof_tdbin::pointer::{Element, Pointer, Size};
use wireproof_tdbin::{Codec, Layout};

fn rows(source: &str) -> Codec {
    Codec::new(source, "R", Layout::Rows).unwrap()
}

fn columns(source: &str) -> Codec {
    Codec::new(source, "R", Layout::Columns).unwrap()
}

fn encode(codec: &Codec, json: serde_json::Value) -> Vec<u8> {
    codec.encode(&codec.from_json(&json).unwrap()).unwrap()
}

fn decode(codec: &Codec, body: &[u8]) -> serde_json::Value {
    codec.to_json(&codec.decode(body).unwrap()).unwrap()
}

fn body(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn structure(offset: i32, data: u16, pointers: u16) -> u64 {
    Pointer::Struct {
        offset,
        size: Size::new(data, pointers),
    }
    .to_word()
}

fn list(offset: i32, element: Element, count: u32) -> u64 {
    Pointer::List {
        offset,
        element,
        count,
    }
    .to_word()
}
