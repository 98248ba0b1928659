//! The model's values in the adapter protocol's JSON mapping.

use serde_json::{Map, Value as Json, json};
use wireproof_tdbin::layout::{Kind, TypeId, Types};
use wireproof_tdbin::{Decimal, Value};
use wireproof_vectors::codec::Wire;

/// One message, or the array of a stream's.
pub(crate) fn messages_json(types: &Types, wire: Wire, messages: &[Value]) -> Json {
    match messages {
        [only] if wire != Wire::Stream => json(types, only),
        _ => messages.iter().map(|it| json(types, it)).collect(),
    }
}

/// A value of the root type.
pub(crate) fn json(types: &Types, value: &Value) -> Json {
    mapped(types, types.root(), value)
}

fn mapped(types: &Types, ty: TypeId, value: &Value) -> Json {
    match value {
        Value::Unit => json!({}),
        Value::Bool(flag) => json!(flag),
        Value::Int(number) | Value::DateTime(number) => json!(number.to_string()),
        &Value::Float(ratio) => float(ratio),
        Value::Uuid(bytes) => {
            let groups = [0..4, 4..6, 6..8, 8..10, 10..16];
            json!(groups.map(|group| hex::encode(&bytes[group])).join("-"))
        }
        &Value::Decimal(number) => json!(decimal(number)),
        Value::String(text) => json!(text),
        Value::Bytes(bytes) => json!(hex::encode(bytes)),
        Value::List(items) => {
            let Kind::List(item, _) = types[ty].kind else {
                unreachable!("a value has its type");
            };
            items.iter().map(|it| mapped(types, item, it)).collect()
        }
        Value::Option(None) => Json::Null,
        Value::Option(Some(held)) => some(types, types.required(ty), held),
        Value::Record(fields) => payload(types, ty, 0, fields),
        Value::Variant(ordinal, fields) => {
            let (layout, ordinal) = (types.structure(ty), usize::from(*ordinal));
            let name = &layout.variants[ordinal].name;
            match (layout.is_option, &fields[..]) {
                (true, []) => Json::Null,
                (true, [held]) => some(types, layout.variants[ordinal].fields[0].ty, held),
                (_, []) => json!(name),
                _ => json!({name: payload(types, ty, ordinal, fields)}),
            }
        }
    }
}

/// What an option holds. One that is an option too is wrapped, so that `null` means one thing.
fn some(types: &Types, ty: TypeId, held: &Value) -> Json {
    let is_option =
        types.required(ty) != ty || types[ty].as_struct().is_some_and(|it| it.is_option);
    let held = mapped(types, ty, held);
    if is_option { json!([held]) } else { held }
}

fn payload(types: &Types, ty: TypeId, ordinal: usize, values: &[Value]) -> Json {
    let variant = &types.structure(ty).variants[ordinal];
    let fields = variant.fields.iter().zip(values);
    let fields = fields.map(|(field, value)| (field.name.clone(), mapped(types, field.ty, value)));
    if variant.tuple {
        fields.map(|(_, value)| value).collect()
    } else {
        Map::from_iter(fields).into()
    }
}

fn float(ratio: f64) -> Json {
    match ratio {
        f64::INFINITY => json!("Infinity"),
        f64::NEG_INFINITY => json!("-Infinity"),
        0.0 if ratio.is_sign_negative() => json!("-0"),
        _ if ratio.is_nan() => json!("NaN"),
        _ => json!(ratio),
    }
}

fn decimal(number: Decimal) -> String {
    let places = usize::from(number.scale());
    let mut text = format!("{:0width$}", number.mantissa(), width = places + 1);
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    if number.is_negative() {
        text.insert(0, '-');
    }
    text
}
