//! Takes values apart, which fails where one is not of its type.

use crate::Value;
use crate::error::{Code, Error, Result};
use crate::layout::{Kind, ListForm, TypeId, Types, Variant};
use crate::value::float_bits;

impl Types {
    pub(crate) fn mismatch(&self, ty: TypeId) -> Error {
        Error::at_path(
            Code::BadValue,
            &self[ty].name,
            "the value is not of this type",
        )
    }

    pub(crate) fn variant_of<'v>(
        &self,
        ty: TypeId,
        value: &'v Value,
    ) -> Result<(u16, &Variant, &'v [Value])> {
        let (layout, ordinal, values) = match (&self[ty].kind, value) {
            (Kind::Record(layout), Value::Record(values)) => (layout, 0, values),
            (Kind::Enum(layout) | Kind::Union(layout), Value::Variant(ordinal, values)) => {
                (layout, *ordinal, values)
            }
            _ => return Err(self.mismatch(ty)),
        };
        match layout.variants.get(usize::from(ordinal)) {
            Some(variant) if variant.fields.len() == values.len() => Ok((ordinal, variant, values)),
            _ => Err(self.mismatch(ty)),
        }
    }

    /// What an option holds; for any other type, the value itself.
    pub(super) fn present<'v>(&self, ty: TypeId, value: &'v Value) -> Result<Option<&'v Value>> {
        match (&self[ty].kind, value) {
            (Kind::Option(_), Value::Option(inner)) => Ok(inner.as_deref()),
            (Kind::Option(_), _) => Err(self.mismatch(ty)),
            _ => Ok(Some(value)),
        }
    }

    pub(super) fn bits(&self, ty: TypeId, value: &Value) -> Result<u128> {
        self.scalar_bits(ty, value).ok_or_else(|| self.mismatch(ty))
    }

    /// The bits of a value, if it is a scalar of this type.
    pub(super) fn scalar_bits(&self, ty: TypeId, value: &Value) -> Option<u128> {
        // [TDBIN-PRIM-MAP]
        Some(match (&self[ty].kind, value) {
            (Kind::Unit, Value::Unit) => 0,
            (Kind::Bool, &Value::Bool(flag)) => flag.into(),
            (Kind::Int, &Value::Int(n)) | (Kind::DateTime, &Value::DateTime(n)) => {
                (n as u64).into()
            }
            (Kind::Float, &Value::Float(x)) => float_bits(x).into(),
            (Kind::Uuid, &Value::Uuid(bytes)) => u128::from_le_bytes(bytes),
            (Kind::Decimal, Value::Decimal(decimal)) => decimal.to_bits(),
            (Kind::Enum(_), _) => self.variant_of(ty, value).ok()?.0.into(),
            _ => return None,
        })
    }

    pub(super) fn blob<'v>(&self, ty: TypeId, value: &'v Value) -> Result<&'v [u8]> {
        match (&self[ty].kind, value) {
            (Kind::String, Value::String(text)) => Ok(text.as_bytes()),
            (Kind::Bytes, Value::Bytes(bytes)) => Ok(bytes),
            _ => Err(self.mismatch(ty)),
        }
    }

    pub(super) fn items<'v>(
        &self,
        ty: TypeId,
        value: &'v Value,
    ) -> Result<(TypeId, ListForm, &'v [Value])> {
        match (&self[ty].kind, value) {
            (&Kind::List(item, form), Value::List(items)) => Ok((item, form, items)),
            _ => Err(self.mismatch(ty)),
        }
    }
}
