//! Writes JSON from a value, or straight from a message.

use serde::ser::{Error as _, Serialize, Serializer};

use super::is_option;
use super::scalars::{float_name, uuid_text};
use crate::arena::mismatch;
use crate::decode::Unread;
use crate::layout::{Kind, Struct, TypeId, Types, Variant};
use crate::{Value, View};

/// What a value is, without its parts. A present `Option` is the value that it holds.
pub(crate) enum Outline<'a> {
    Leaf(View<'a>),
    List,
    Variant(u16),
}

/// A value that can be taken apart.
pub(crate) trait Printable: Clone {
    fn outline(&self) -> Outline<'_>;
    fn items(&self) -> Option<impl Iterator<Item = Self>>;
    fn fields(&self) -> Option<impl ExactSizeIterator<Item = Self>>;
}

impl Printable for Unread<'_> {
    fn outline(&self) -> Outline<'_> {
        match self.view {
            View::List(_) => Outline::List,
            View::Record(fields) | View::Variant(fields) => Outline::Variant(fields.ordinal()),
            leaf => Outline::Leaf(leaf),
        }
    }

    fn items(&self) -> Option<impl Iterator<Item = Self>> {
        match self.view {
            View::List(list) => Some(Unread::items(self, list)),
            _ => None,
        }
    }

    fn fields(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match self.view {
            View::Record(fields) | View::Variant(fields) => Some(Unread::fields(self, fields)),
            _ => None,
        }
    }
}

impl Printable for &Value {
    fn outline(&self) -> Outline<'_> {
        Outline::Leaf(match held(self) {
            Value::Unit => View::Unit,
            &Value::Bool(flag) => View::Bool(flag),
            &Value::Int(n) => View::Int(n),
            &Value::Float(x) => View::Float(x),
            &Value::DateTime(n) => View::DateTime(n),
            &Value::Uuid(bytes) => View::Uuid(bytes),
            &Value::Decimal(decimal) => View::Decimal(decimal),
            Value::String(text) => View::String(text),
            Value::Bytes(bytes) => View::Bytes(bytes),
            Value::Option(_) => View::None,
            Value::List(_) => return Outline::List,
            Value::Record(_) => return Outline::Variant(0),
            &Value::Variant(ordinal, _) => return Outline::Variant(ordinal),
        })
    }

    fn items(&self) -> Option<impl Iterator<Item = Self>> {
        match held(self) {
            Value::List(items) => Some(items.iter()),
            _ => None,
        }
    }

    fn fields(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match held(self) {
            Value::Record(fields) | Value::Variant(_, fields) => Some(fields.iter()),
            _ => None,
        }
    }
}

fn held(value: &Value) -> &Value {
    match value {
        Value::Option(Some(inner)) => inner,
        _ => value,
    }
}

/// A value with its type, which serializes as JSON. It fails if the two do not match.
pub(crate) struct Json<'a, V> {
    types: &'a Types,
    ty: TypeId,
    value: V,
}

impl<'a, V: Printable> Json<'a, V> {
    pub fn root(types: &'a Types, value: V) -> Self {
        let ty = types.root();
        Self { types, ty, value }
    }

    fn child(&self, ty: TypeId, value: V) -> Self {
        let types = self.types;
        Self { types, ty, value }
    }

    fn mismatch<S: Serializer>(&self) -> S::Error {
        S::Error::custom(mismatch(self.types, self.ty))
    }

    /// Writes `Some(self)`.
    fn some<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if is_option(self.types, self.ty) {
            [self].serialize(out)
        } else {
            self.serialize(out)
        }
    }

    fn variant<S: Serializer>(&self, of: &Struct, ordinal: u16, out: S) -> Result<S::Ok, S::Error> {
        let variant = of.variants.get(usize::from(ordinal));
        let variant = variant.ok_or_else(|| self.mismatch::<S>())?;
        match &variant.fields[..] {
            _ if of.discriminant == 0 => Payload(self, variant).serialize(out),
            [] if of.is_option => out.serialize_none(),
            [field] if of.is_option => match self.value.fields().and_then(|mut it| it.next()) {
                Some(value) => self.child(field.ty, value).some(out),
                None => Err(self.mismatch::<S>()),
            },
            [] => out.serialize_str(&variant.name),
            _ => out.collect_map([(&variant.name, Payload(self, variant))]),
        }
    }
}

impl<V: Printable> Serialize for Json<'_, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        use Outline::Leaf;
        match (&self.types[self.ty].kind, self.value.outline()) {
            (Kind::Unit, Leaf(View::Unit)) => out.collect_map([("", ()); 0]),
            (Kind::Bool, Leaf(View::Bool(flag))) => out.serialize_bool(flag),
            (Kind::Int, Leaf(View::Int(n))) | (Kind::DateTime, Leaf(View::DateTime(n))) => {
                out.serialize_str(itoa::Buffer::new().format(n))
            }
            (Kind::Float, Leaf(View::Float(x))) => match float_name(x) {
                Some(name) => out.serialize_str(name),
                None => out.serialize_f64(x),
            },
            (Kind::Uuid, Leaf(View::Uuid(bytes))) => out.serialize_str(&uuid_text(&bytes)),
            (Kind::Decimal, Leaf(View::Decimal(decimal))) => out.collect_str(&decimal),
            (Kind::String, Leaf(View::String(text))) => out.serialize_str(text),
            (Kind::Bytes, Leaf(View::Bytes(bytes))) => out.serialize_str(&hex::encode(bytes)),
            (Kind::Option(_), Leaf(View::None)) => out.serialize_none(),
            (&Kind::Option(inner), _) => self.child(inner, self.value.clone()).some(out),
            (&Kind::List(item, _), Outline::List) => {
                let items = self.value.items().ok_or_else(|| self.mismatch::<S>())?;
                out.collect_seq(items.map(|value| self.child(item, value)))
            }
            (Kind::Record(of) | Kind::Enum(of) | Kind::Union(of), Outline::Variant(ordinal)) => {
                self.variant(of, ordinal, out)
            }
            _ => Err(self.mismatch::<S>()),
        }
    }
}

/// The fields of a record or a variant.
struct Payload<'a, V>(&'a Json<'a, V>, &'a Variant);

impl<V: Printable> Serialize for Payload<'_, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(parent, variant) = *self;
        let values = parent.value.fields();
        let values = values.filter(|values| values.len() == variant.fields.len());
        let fields = (variant.fields.iter()).zip(values.ok_or_else(|| parent.mismatch::<S>())?);
        let entries = fields.map(|(field, value)| (&field.name, parent.child(field.ty, value)));
        if variant.tuple {
            out.collect_seq(entries.map(|it| it.1))
        } else {
            out.collect_map(entries)
        }
    }
}
