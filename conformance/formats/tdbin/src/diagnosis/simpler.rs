//! Simpler valid messages of the same type, since a generated codec takes no other.

use std::iter::once;

use wireproof_core::diagnosis::{Simpler, without_stretches};
use wireproof_tdbin::{Codec, Value};
use wireproof_vectors::Body;
use wireproof_vectors::codec::{CodecCase, Wire};

use crate::tree::{Dialect, Slot, codec_of, on_wire, open_forms};

type Values = Box<dyn Iterator<Item = Value>>;

pub(crate) fn simpler(case: &CodecCase) -> Option<Simpler<'_>> {
    let codec = codec_of(case).filter(|_| case.either.is_empty())?;
    let message = super::messages_of(&codec, case)?.into_iter().next()?;
    // Our bytes of such a type are no use to another's reader.
    if case.input.is_some() && !open_forms(codec.types()).is_empty() {
        return None;
    }
    let wire = case.wire.unwrap_or_default();
    let plainer_wires = match wire {
        Wire::Bare => &[][..],
        Wire::Framed => &[Wire::Bare],
        Wire::Packed | Wire::Stream => &[Wire::Bare, Wire::Framed],
    };
    let unwrapped = Vec::from_iter(plainer_wires.iter().map(|&wire| (wire, message.clone())));
    let smaller = smaller(&message).take_while(move |_| wire != Wire::Stream);
    let candidates = unwrapped
        .into_iter()
        .chain(smaller.map(move |it| (wire, it)));
    Some(Box::new(candidates.filter_map(move |(wire, message)| {
        like(case, &codec, wire, &message)
    })))
}

fn like(case: &CodecCase, codec: &Codec, wire: Wire, message: &Value) -> Option<Body> {
    // The first variant of a union may need fields.
    codec.encode(message).ok()?;
    let bytes = on_wire(
        wire,
        Slot::message(codec.types(), message, Dialect::default()).write(),
    )?;
    Some(Body::Codec(Box::new(CodecCase {
        wire: (wire != Wire::Bare).then_some(wire),
        input: case.input.is_some().then(|| bytes[..].into()),
        value: Some(codec.to_json(message).ok()?.to_string().into()),
        both_ways: case.both_ways,
        ..case.of_the_same_type()
    })))
}

/// The plainest value with the same payloads.
pub(super) fn zeroed(value: &Value) -> Value {
    match value {
        Value::Unit => Value::Unit,
        Value::Bool(_) => Value::Bool(false),
        Value::Int(_) => Value::Int(0),
        Value::Float(_) => Value::Float(0.0),
        Value::DateTime(_) => Value::DateTime(0),
        Value::Uuid(_) => Value::Uuid([0; 16]),
        Value::Decimal(_) => Value::Decimal(Default::default()),
        Value::String(_) => Value::String(String::new()),
        Value::Bytes(_) => Value::Bytes(Vec::new()),
        Value::List(_) => Value::List(Vec::new()),
        Value::Option(_) => Value::Option(None),
        Value::Record(fields) => Value::Record(fields.iter().map(zeroed).collect()),
        Value::Variant(_, fields) if fields.is_empty() => Value::Variant(0, Vec::new()),
        Value::Variant(ordinal, fields) => {
            Value::Variant(*ordinal, fields.iter().map(zeroed).collect())
        }
    }
}

fn smaller(value: &Value) -> Values {
    let zero = zeroed(value);
    if zero == *value {
        return Box::new(std::iter::empty());
    }
    let others: Values = match value.clone() {
        Value::Int(number) if number != 1 => Box::new(once(Value::Int(1))),
        Value::String(text) => {
            let shorter = without_stretches(Vec::from_iter(text.chars()), 8);
            Box::new(shorter.map(|it| Value::String(it.into_iter().collect())))
        }
        Value::Bytes(bytes) => Box::new(without_stretches(bytes, 2).map(Value::Bytes)),
        Value::List(items) => {
            let fewer = without_stretches(items.clone(), 4);
            Box::new(fewer.chain(with_smaller_items(items)).map(Value::List))
        }
        Value::Option(Some(inner)) => {
            Box::new(smaller(&inner).map(|it| Value::Option(Some(it.into()))))
        }
        Value::Record(fields) => Box::new(with_smaller_items(fields).map(Value::Record)),
        Value::Variant(ordinal, fields) => {
            Box::new(with_smaller_items(fields).map(move |it| Value::Variant(ordinal, it)))
        }
        _ => Box::new(std::iter::empty()),
    };
    Box::new(once(zero).chain(others))
}

/// With stretches of the items zeroed, and then with each made smaller.
fn with_smaller_items(items: Vec<Value>) -> impl Iterator<Item = Vec<Value>> {
    let live = Vec::from_iter((0..items.len()).filter(|&at| items[at] != zeroed(&items[at])));
    let original = items.clone();
    let keeping = move |kept: Vec<usize>| {
        let mut items = Vec::from_iter(original.iter().map(zeroed));
        kept.into_iter()
            .for_each(|at| items[at] = original[at].clone());
        items
    };
    let fewer = without_stretches(live.clone(), 8).map(keeping);
    fewer.chain(live.into_iter().flat_map(move |at| {
        let items = items.clone();
        smaller(&items[at]).map(move |item| [&items[..at], &[item], &items[at + 1..]].concat())
    }))
}
