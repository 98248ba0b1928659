//! What holds of every value and every message that the reference writes.

use wireproof_tdbin::{Codec, Value, Verified, View, Wire, survey};

/// The verifier's estimate covers all that the decoder allocated.
pub(super) fn size_was_foreseen(value: &Value, verified: &Verified<'_>) {
    fn heap(value: &Value) -> usize {
        match value {
            Value::String(text) => text.capacity(),
            Value::Bytes(bytes) => bytes.capacity(),
            Value::Option(Some(inner)) => size_of::<Value>() + heap(inner),
            Value::List(values) | Value::Record(values) | Value::Variant(_, values) => {
                size_of::<Value>() * values.capacity() + values.iter().map(heap).sum::<usize>()
            }
            _ => 0,
        }
    }
    let (taken, foreseen) = (heap(value) as u64, verified.decoded_size());
    assert!(
        taken <= foreseen,
        "the value takes {taken} bytes, and {foreseen} were charged"
    );
}

/// Objects follow each other depth first, with no gap, and fill the body.
pub(super) fn objects_are_in_order(codec: &Codec, body: &[u8]) {
    let mut next = 1;
    let outcome = survey(Some(codec.types()), body, |object| {
        assert!(
            object.words == 0 || object.start == next,
            "{object:?} should start at word {next}"
        );
        next += object.words;
    });
    assert_eq!(
        (outcome, next * 8),
        (Ok(()), body.len()),
        "the objects do not fill the body"
    );
}

/// Reading each part in place, by its index alone, gives what reading from start to end gave.
pub(super) fn view_shows(view: View<'_>, value: &Value) {
    let leaf = match (view, value) {
        (View::None, _) => Value::Option(None),
        (_, Value::Option(Some(inner))) => return view_shows(view, inner),
        (View::List(list), Value::List(items)) => {
            assert_eq!(list.len(), items.len(), "the view has another length");
            return (0..)
                .zip(items)
                .for_each(|(at, item)| view_shows(list.get(at).expect("it is in range"), item));
        }
        (View::Record(fields), Value::Record(values))
        | (View::Variant(fields), Value::Variant(_, values)) => {
            if let Value::Variant(ordinal, _) = value {
                assert_eq!(fields.ordinal(), *ordinal, "the view has another variant");
            }
            return (0..)
                .zip(values)
                .for_each(|(at, it)| view_shows(fields.get(at).expect("it is in range"), it));
        }
        (View::Unit, _) => Value::Unit,
        (View::Bool(flag), _) => Value::Bool(flag),
        (View::Int(n), _) => Value::Int(n),
        (View::Float(x), _) => Value::Float(x),
        (View::DateTime(n), _) => Value::DateTime(n),
        (View::Uuid(bytes), _) => Value::Uuid(bytes),
        (View::Decimal(decimal), _) => Value::Decimal(decimal),
        (View::String(text), _) => Value::String(text.into()),
        (View::Bytes(bytes), _) => Value::Bytes(bytes.into()),
        _ => panic!("the view has {view:?} for {value:?}"),
    };
    assert_eq!(&leaf, value, "the view and the decoder disagree");
}

/// A value comes back from its bytes, read in either way, and from its JSON text.
pub(super) fn comes_back(codec: &Codec, value: &Value, body: &[u8]) {
    let verified = codec.verify(body).expect("what was written verifies");
    let decoded = verified
        .decode(codec.limits().memory)
        .expect("what was written decodes");
    assert_eq!(&decoded, value, "the bytes changed the value");
    size_was_foreseen(&decoded, &verified);
    view_shows(verified.root(), value);

    let text = serde_json::to_vec(&codec.json(value)).expect("a value has a JSON form");
    let read = codec.parse_json(Wire::Bare, &text);
    assert_eq!(read, Ok(vec![value.clone()]), "JSON changed the value");
    let direct = verified.json(usize::MAX).expect("it has a value");
    assert_eq!(
        serde_json::to_vec(&direct).ok(),
        Some(text),
        "the body prints otherwise"
    );
}
