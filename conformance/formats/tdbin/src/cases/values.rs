//! Values that a generator of small ones never makes: long, deep or out of range.

use arbitrary::Unstructured;
use wireproof_tdbin::{Decimal, Value};
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::{CodecCase, Wire};

use super::subject::Subject;
use super::{Draft, Fault, tree};
use wireproof_core::fuzz::Choose;

/// Past one byte of length and past a packing run; the rare ones pass 16 bits of bytes and of words.
const LENGTHS: [usize; 16] = [
    255, 256, 257, 300, 1100, 2040, 2048, 2056, 2100, 2100, 2100, 4200, 4200, 4200, 66_000, 530_000,
];
const MOST_ELEMENTS: usize = 600;

/// Changes one of the values below `value` that `suits`, if there is any.
fn change_one(
    u: &mut Unstructured<'_>,
    value: &mut Value,
    suits: fn(&Value) -> bool,
    change: impl FnOnce(&mut Value),
) {
    fn collect<'a>(
        value: &'a mut Value,
        suits: fn(&Value) -> bool,
        found: &mut Vec<&'a mut Value>,
    ) {
        if suits(value) {
            return found.push(value);
        }
        match value {
            Value::List(parts) | Value::Record(parts) | Value::Variant(_, parts) => {
                parts
                    .iter_mut()
                    .for_each(|part| collect(part, suits, found));
            }
            Value::Option(Some(inner)) => collect(inner, suits, found),
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(value, suits, &mut found);
    if !found.is_empty() {
        change(found.swap_remove(u.below(found.len())));
    }
}

/// At times makes one string, byte string or list of scalars long.
pub(super) fn stretch(u: &mut Unstructured<'_>, message: &mut Value) {
    if !u.once_in(8) {
        return;
    }
    let (length, filler) = (u.pick(&LENGTHS), u.pick(&[b'a', 0]));
    // The cap on unpacking has no figure, so little that packs well is sent.
    let length = if filler == 0 {
        length.min(4200)
    } else {
        length
    };
    let suits = |value: &Value| match value {
        Value::List(items) => matches!(
            items.first(),
            Some(Value::Bool(_) | Value::Int(_) | Value::Float(_))
        ),
        _ => matches!(value, Value::String(_) | Value::Bytes(_)),
    };
    change_one(u, message, suits, |value| match value {
        Value::String(text) => text.insert_str(0, &char::from(filler).to_string().repeat(length)),
        Value::Bytes(bytes) => bytes.resize(length, filler),
        Value::List(items) => {
            *items = items
                .iter()
                .cycle()
                .take(length.min(MOST_ELEMENTS))
                .cloned()
                .collect()
        }
        _ => {}
    });
}

/// The JSON of the messages with one number that its type cannot hold.
pub(super) fn out_of_range(
    u: &mut Unstructured<'_>,
    subject: &Subject,
    wire: Wire,
    messages: &mut [Value],
) -> Option<(Fault, String)> {
    const STAND_IN: i64 = 4_321_987_654_321;
    let mut too_large = None;
    let integer = u.pick(&[1i128 << 63, -(1 << 63) - 1, 1 << 64]);
    let suits = |value: &Value| matches!(value, Value::Int(_) | Value::Decimal(_));
    change_one(u, &mut messages[0], suits, |value| {
        (*value, too_large) = match (&*value, Decimal::new(false, STAND_IN as u128, 0)) {
            (Value::Decimal(_), Some(decimal)) => (Value::Decimal(decimal), Some(1 << 96)),
            _ => (Value::Int(STAND_IN), Some(integer)),
        };
    });
    let json = subject
        .json(wire, messages)
        .replace(&format!("\"{STAND_IN}\""), &format!("\"{}\"", too_large?));
    Some((
        Fault("TDBIN-PRIM-MAP", "A number does not fit its type."),
        json,
    ))
}

/// A recursive value whose last pointer is near the depth limit.
pub(super) fn deep(u: &mut Unstructured<'_>, is_faulty: bool) -> (Subject, Draft) {
    let nothing = || Value::Record(vec![Value::List(Vec::new())]);
    let in_list: fn(Value) -> Value = |inner| Value::Record(vec![Value::List(vec![inner])]);
    // A writer may spell the innermost list or group out, which is one pointer more.
    let (schema, root, layout, innermost, wrap, spare): (_, _, _, _, fn(Value) -> Value, _) =
        match u.below(4) {
            0 => (
                "chain",
                "Chain",
                1,
                Value::Record(vec![Value::Option(None)]),
                |inner| Value::Record(vec![Value::Option(Some(Box::new(inner)))]),
                0,
            ),
            1 => (
                "expression",
                "Term",
                1,
                Value::Variant(0, Vec::new()),
                |inner| Value::Variant(1, vec![inner]),
                0,
            ),
            2 => ("tree", "Tree", 1, nothing(), in_list, 1),
            _ => ("column_tree", "Tree", 2, nothing(), in_list, 4),
        };
    let subject = Subject::published(schema, root, layout).expect("these schemas are published");
    let depth = if is_faulty {
        u.pick(&[66, 67, 100])
    } else {
        u.pick(&[64, 63, 33]) - spare
    };
    let message = (1..depth).fold(innermost, |inner, _| wrap(inner));
    let body = CodecCase {
        input: Some(Bytes::Computed(tree(&subject, &message, false).write())),
        unprintable: true,
        ..subject.fields.clone()
    };
    let fault = is_faulty.then_some(Fault(
        "TDBIN-SAFE-DEPTH",
        "Pointers nest more than 65 deep.",
    ));
    (
        subject,
        Draft {
            body,
            rules: vec!["TDBIN-SAFE-DEPTH", "TDBIN-WIRE-LIMITS"],
            fault,
        },
    )
}
