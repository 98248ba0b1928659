//! A valid message with other strings, bytes and numbers in it.

use arbitrary::Unstructured;
use wireproof_core::fuzz::{Change, ValueKind};
use wireproof_tdbin::Value;
use wireproof_vectors::codec::CodecCase;

use super::modelled::ROOM;
use super::subject::Subject;
use super::{envelope, tree};
use crate::model::Model;

pub(crate) fn rewrite(like: &CodecCase, input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
    let subject = Subject::of(like).filter(|subject| subject.open.is_empty())?;
    let wire = like.wire.unwrap_or_default();
    let mut model = Model::with_room(ROOM);
    let mut messages = model.messages(subject.codec.types(), wire, input).ok()?;
    messages
        .iter_mut()
        .try_for_each(|it| each_leaf(it, change))?;
    let bodies = Vec::from_iter(messages.iter().map(|it| tree(&subject, it, false).write()));
    let (plainly, hashed) = (&mut Unstructured::new(&[]), !model.hash_at.is_empty());
    Some(envelope::wrap(plainly, wire, &bodies, hashed, None).bytes)
}

/// There is nothing if a string is no longer UTF-8.
fn each_leaf(value: &mut Value, change: Change<'_>) -> Option<()> {
    match value {
        Value::Int(number) => *number = i64::from_le_bytes(fixed(0, number.to_le_bytes(), change)),
        Value::DateTime(time) => *time = i64::from_le_bytes(fixed(1, time.to_le_bytes(), change)),
        Value::Float(ratio) => *ratio = f64::from_le_bytes(fixed(2, ratio.to_le_bytes(), change)),
        Value::Uuid(bytes) => *bytes = fixed(3, *bytes, change),
        Value::Bytes(bytes) => change(ValueKind::free(4), bytes),
        Value::String(text) => {
            let mut bytes = std::mem::take(text).into_bytes();
            change(ValueKind::free(5), &mut bytes);
            *text = String::from_utf8(bytes).ok()?;
        }
        Value::List(parts) | Value::Record(parts) | Value::Variant(_, parts) => {
            parts
                .iter_mut()
                .try_for_each(|part| each_leaf(part, change))?;
        }
        Value::Option(Some(held)) => each_leaf(held, change)?,
        Value::Unit | Value::Bool(_) | Value::Decimal(_) | Value::Option(None) => {}
    }
    Some(())
}

/// The changed bytes, cut or filled to their old length.
fn fixed<const N: usize>(kind: u32, bytes: [u8; N], change: Change<'_>) -> [u8; N] {
    let mut bytes = bytes.to_vec();
    change(ValueKind::free(kind), &mut bytes);
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::codec_of;

    #[test]
    fn a_longer_string_moves_what_follows_it() {
        let like = CodecCase {
            source: Some("type T { a: String, b: Bytes }".into()),
            root: Some("T".into()),
            ..CodecCase::default()
        };
        let body = |text: &str| {
            let fields = vec![Value::String(text.into()), Value::Bytes(vec![7])];
            let codec = codec_of(&like).unwrap();
            codec.encode(&Value::Record(fields)).unwrap()
        };
        let mut change =
            |_, value: &mut Vec<u8>| value.resize(if value == b"a" { 9 } else { 1 }, b'b');
        assert_eq!(
            rewrite(&like, &body("a"), &mut change),
            Some(body("abbbbbbbb"))
        );
    }
}
