//! Decoded values.

use crate::decimal::Decimal;

/// The one NaN that is written, so that equal values give equal bytes.
const QUIET_NAN: u64 = 0x7ff8_0000_0000_0000;

/// A value of some schema type. It holds no names: fields and variants go by ordinal.
///
/// Two values are equal when they encode alike, so NaN equals NaN and `0.0` differs from `-0.0`.
#[derive(Clone, Debug)]
pub enum Value {
    /// A `Unit`.
    Unit,
    /// A `Bool`.
    Bool(bool),
    /// An `Int`.
    Int(i64),
    /// A `Float`.
    Float(f64),
    /// A `DateTime`, in microseconds from 1970.
    DateTime(i64),
    /// A `Uuid`, in the order of its text.
    Uuid([u8; 16]),
    /// A `Decimal`.
    Decimal(Decimal),
    /// A `String`.
    String(String),
    /// A `Bytes`.
    Bytes(Vec<u8>),
    /// A `List`.
    List(Vec<Value>),
    /// An `Option`. One directly inside another is a [`Value::Variant`]: 0 is `Some`, 1 is `None`.
    Option(Option<Box<Value>>),
    /// A record's fields.
    Record(Vec<Value>),
    /// The ordinal and the fields of a variant of a union or an enum.
    Variant(u16, Vec<Value>),
}

pub(crate) fn float_bits(x: f64) -> u64 {
    // [TDBIN-ENC-CANON]
    if x.is_nan() { QUIET_NAN } else { x.to_bits() }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unit, Self::Unit) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) | (Self::DateTime(a), Self::DateTime(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => float_bits(*a) == float_bits(*b),
            (Self::Uuid(a), Self::Uuid(b)) => a == b,
            (Self::Decimal(a), Self::Decimal(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Record(a), Self::Record(b)) => a == b,
            (Self::Option(a), Self::Option(b)) => a == b,
            (Self::Variant(m, a), Self::Variant(n, b)) => m == n && a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}
