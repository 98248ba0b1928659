//! Messages of one type, from their JSON mapping or word by word.

use std::rc::Rc;

use serde_json::{Value, json};
use wireproof_core::sweep::{Joined, Pack};
use wireproof_tdbin::Codec;
use wireproof_vectors::codec::{CodecCase, Wire};
use wireproof_vectors::{Body, Bytes};

use crate::tree::{Dialect, Object, Role, Slot, codec_of};
use crate::tree::{PACKED, frame, pack};

/// The element kinds of a list pointer.
pub const BITS: u64 = 1;
pub const BYTES: u64 = 2;
pub const WORDS: u64 = 5;
pub const POINTERS: u64 = 6;
pub const COMPOSITE: u64 = 7;

/// A schema, a root, a layout and a wire.
#[derive(Clone)]
pub struct Type {
    case: CodecCase,
    codec: Rc<Codec>,
}

/// A type of a published schema. Those of layout 2 are named for its columns.
pub fn published(schema: &str, root: &str) -> Type {
    let layout = schema.starts_with("column").then_some(2);
    Type::new(CodecCase {
        schema: Some(schema.into()),
        root: Some(root.into()),
        layout,
        ..CodecCase::default()
    })
}

/// The type `T` of a schema's text.
pub fn declared(source: impl Into<String>, layout: u8) -> Type {
    Type::new(CodecCase {
        source: Some(source.into()),
        root: Some("T".into()),
        layout: Some(layout),
        ..CodecCase::default()
    })
}

pub fn items(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    json!({"items": Value::from_iter(items)})
}

impl Type {
    fn new(case: CodecCase) -> Self {
        let codec = Rc::new(codec_of(&case).expect("a sweep's schema is valid"));
        Self { case, codec }
    }

    pub fn on(mut self, wire: Wire) -> Self {
        self.case.wire = Some(wire);
        self
    }

    /// Its frame has the subject's hash, XORed with what the input holds there.
    pub fn hashed(mut self) -> Self {
        self.case.hash_at = vec![12];
        self
    }

    pub fn tree(&self, value: &Value) -> Slot {
        let value = self
            .codec
            .from_json(value)
            .expect("a sweep's value is of its type");
        Slot::message(self.codec.types(), &value, Dialect::default())
    }

    pub fn body(&self, value: &Value) -> Vec<u8> {
        self.tree(value).write()
    }

    /// The body of `value`, with a change to the last object that has this role.
    pub fn changed(&self, value: &Value, role: Role, change: impl Fn(&mut Object)) -> Vec<u8> {
        let (mut tree, mut left) = (self.tree(value), 0);
        tree.walk(&mut |slot, _| left += i32::from(slot.role == role));
        tree.walk(&mut |slot, _| {
            left -= i32::from(slot.role == role);
            if slot.role == role && left == 0 {
                change(&mut slot.object);
            }
        });
        tree.write()
    }

    /// A value to be read and written.
    pub fn valid(&self, label: impl Into<String>, value: &Value) -> Joined {
        let body = self.body(value);
        let input = match self.case.wire {
            Some(Wire::Framed) => frame(0, &body),
            Some(Wire::Packed) => frame(PACKED, &pack(&body, 255)),
            _ => body,
        };
        self.both_ways(label, input, value)
    }

    pub fn both_ways(&self, label: impl Into<String>, input: Vec<u8>, value: &Value) -> Joined {
        let value = Some(value.to_string().into());
        self.joined(
            label,
            input,
            CodecCase {
                value,
                both_ways: true,
                ..self.case.clone()
            },
        )
    }

    /// Valid items, all in the list `items`.
    pub fn listed(&self, members: impl IntoIterator<Item = (String, Value)>) -> Pack {
        let own = self.clone();
        Pack::of(members, move |members| {
            own.valid(&members[0].0, &items(members.iter().map(|it| it.1.clone())))
        })
    }

    /// Bytes that a writer would not make, and a reader has to take.
    pub fn read(&self, label: impl Into<String>, input: Vec<u8>, value: &Value) -> Pack {
        self.readable(label, input, value).into()
    }

    pub fn readable(&self, label: impl Into<String>, input: Vec<u8>, value: &Value) -> Joined {
        let case = CodecCase {
            value: Some(value.to_string().into()),
            ..self.case.clone()
        };
        self.joined(label, input, case)
    }

    pub fn refused(&self, label: impl Into<String>, rule: &'static str, input: Vec<u8>) -> Pack {
        self.joined(
            label,
            input,
            CodecCase {
                reject: true,
                ..self.case.clone()
            },
        )
        .rule(rule)
        .into()
    }

    pub fn hashes_unlike(&self, label: String, other: Self) -> Pack {
        let case = CodecCase {
            hash_differs_from: Some(other.case.into()),
            ..self.case.clone()
        };
        Joined::new(label, Body::Codec(case.into())).into()
    }

    fn joined(&self, label: impl Into<String>, input: Vec<u8>, case: CodecCase) -> Joined {
        let input = Some(Bytes::Computed(input));
        Joined::new(label, Body::Codec(Box::new(CodecCase { input, ..case })))
    }
}

pub fn words(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// A struct pointer, or the tag of a composite list of `offset` elements.
pub fn structure(offset: i64, data: usize, pointers: usize) -> u64 {
    u64::from((offset as u32) << 2) | (data as u64) << 32 | (pointers as u64) << 48
}

pub fn list(offset: i64, kind: u64, count: usize) -> u64 {
    1 | u64::from((offset as u32) << 2) | kind << 32 | (count as u64) << 35
}

/// A root with one slot, which leads to these bytes.
pub fn holding(bytes: &[u8]) -> Vec<u8> {
    let mut body = words([structure(0, 0, 1), list(0, BYTES, bytes.len())]);
    body.extend(bytes);
    body.resize(body.len().next_multiple_of(8), 0);
    body
}
