//! Values as JSON.
//!
//! | Type | JSON |
//! |---|---|
//! | `Bool`, `String`, `List`, a record | The JSON one; a record is an object |
//! | `Unit` | `{}` |
//! | `Int`, `DateTime` | A decimal string; a plain integer is read too |
//! | `Float` | A number, or `"-0"`, `"NaN"`, `"Infinity"`, `"-Infinity"` |
//! | `Bytes` | Hex |
//! | `Uuid`, `Decimal` | Their text |
//! | `Option<T>` | `null` or the value; `[x]` for `Some(x)` where `T` is an `Option` too |
//! | A variant | `"Cash"`, `{"Card": {"last4": "0042"}}` or `{"Split": [a, b]}` |

mod codec;
mod parse;
mod read;

use serde::ser::{Error as _, Serialize, Serializer};

use crate::Value;
use crate::layout::{Kind, TypeId, Types, Variant};
use crate::limits::{MAX_DEPTH, MAX_FREE_NESTING};
pub use parse::parse;

/// No message decodes to JSON that nests deeper.
const MAX_NESTING: u32 = 3 * (MAX_DEPTH + MAX_FREE_NESTING);

/// A value with its type, which serializes as JSON. It fails if the two do not match.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    types: &'a Types,
    ty: TypeId,
    value: &'a Value,
}

impl<'a> Json<'a> {
    fn new(types: &'a Types, value: &'a Value) -> Self {
        Self {
            types,
            ty: types.root(),
            value,
        }
    }

    fn child(self, ty: TypeId, value: &'a Value) -> Self {
        Self { ty, value, ..self }
    }

    /// Writes `Some(self)`.
    fn some<S: Serializer>(self, out: S) -> Result<S::Ok, S::Error> {
        if is_option(self.types, self.ty) {
            [self].serialize(out)
        } else {
            self.serialize(out)
        }
    }

    fn structure<S: Serializer>(self, out: S) -> Result<S::Ok, S::Error> {
        let (_, variant, values) = self
            .types
            .variant_of(self.ty, self.value)
            .map_err(S::Error::custom)?;
        let payload = Payload {
            parent: self,
            variant,
            values,
        };
        match (&self.types[self.ty].kind, values) {
            (Kind::Record(_), _) => payload.serialize(out),
            (Kind::Union(union), []) if union.is_option => out.serialize_none(),
            (Kind::Union(union), [value]) if union.is_option => {
                self.child(variant.fields[0].ty, value).some(out)
            }
            (_, []) => out.serialize_str(&variant.name),
            _ => out.collect_map([(&variant.name, payload)]),
        }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match (&self.types[self.ty].kind, self.value) {
            (Kind::Unit, Value::Unit) => out.collect_map([("", ()); 0]),
            (Kind::Bool, Value::Bool(flag)) => out.serialize_bool(*flag),
            (Kind::Int, Value::Int(n)) | (Kind::DateTime, Value::DateTime(n)) => out.collect_str(n),
            (Kind::Float, &Value::Float(x)) => match float_name(x) {
                Some(name) => out.serialize_str(name),
                None => out.serialize_f64(x),
            },
            (Kind::Uuid, Value::Uuid(bytes)) => out.serialize_str(&uuid_text(bytes)),
            (Kind::Decimal, Value::Decimal(decimal)) => out.collect_str(decimal),
            (Kind::String, Value::String(text)) => out.serialize_str(text),
            (Kind::Bytes, Value::Bytes(bytes)) => out.serialize_str(&hex::encode(bytes)),
            (&Kind::List(item, _), Value::List(items)) => {
                out.collect_seq(items.iter().map(|value| self.child(item, value)))
            }
            (Kind::Option(_), Value::Option(None)) => out.serialize_none(),
            (&Kind::Option(inner), Value::Option(Some(value))) => {
                self.child(inner, value).some(out)
            }
            _ => self.structure(out),
        }
    }
}

struct Payload<'a> {
    parent: Json<'a>,
    variant: &'a Variant,
    values: &'a [Value],
}

impl Serialize for Payload<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let fields = self.variant.fields.iter().zip(self.values);
        let entries =
            fields.map(|(field, value)| (&field.name, self.parent.child(field.ty, value)));
        if self.variant.tuple {
            out.collect_seq(entries.map(|it| it.1))
        } else {
            out.collect_map(entries)
        }
    }
}

fn is_option(types: &Types, ty: TypeId) -> bool {
    matches!(&types[ty].kind, Kind::Option(_))
        || types[ty].as_struct().is_some_and(|it| it.is_option)
}

/// The floats that a JSON number cannot carry safely.
const NAMED_FLOATS: [(&str, f64); 4] = [
    ("-0", -0.0),
    ("NaN", f64::NAN),
    ("Infinity", f64::INFINITY),
    ("-Infinity", f64::NEG_INFINITY),
];

fn float_name(x: f64) -> Option<&'static str> {
    NAMED_FLOATS
        .iter()
        .find(|(_, named)| Value::Float(*named) == Value::Float(x))
        .map(|it| it.0)
}

pub(crate) fn uuid_text(bytes: &[u8; 16]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16]
        .map(|part| hex::encode(&bytes[part]))
        .join("-")
}
