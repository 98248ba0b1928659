//! The nine value types, and how a field becomes a value.

use std::fmt;

use crate::{Code, Date, Error, Result, Time, Zone, date, number};

/// The byte that ends a value before its field does.
pub(crate) const BREAK: u8 = 0;

/// The type of a sized column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Type {
    /// `i`
    Int = b'i',
    /// `f`
    Float = b'f',
    /// `s`
    Text = b's',
    /// `b`
    Bytes = b'b',
    /// `y`
    Bool = b'y',
    /// `d`
    Date = b'd',
    /// `t`
    Time = b't',
    /// `n`
    Naive = b'n',
    /// `z`
    Zoned = b'z',
}

impl Type {
    /// All nine.
    pub const ALL: [Self; 9] = [
        Self::Int,
        Self::Float,
        Self::Text,
        Self::Bytes,
        Self::Bool,
        Self::Date,
        Self::Time,
        Self::Naive,
        Self::Zoned,
    ];

    /// The letter that declares it.
    pub fn letter(self) -> char {
        char::from(self as u8)
    }

    /// The type that `text` declares, if it is exactly one of the nine letters.
    pub fn from_letter(text: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|&ty| text == [ty as u8])
    }

    /// The part of a field that holds its value.
    #[inline]
    pub fn spelling(self, field: &[u8]) -> &[u8] {
        if self == Self::Bytes {
            // [JJSON-BYTES]
            return field;
        }
        // [JJSON-BREAK]
        let end = find_break(field).unwrap_or(field.len());
        // [JJSON-BREAK-TAIL]
        &field[..end]
    }
}

#[inline]
fn find_break(field: &[u8]) -> Option<usize> {
    // Most fields are shorter than a vector search takes to start.
    match field.len() {
        ..16 => field.iter().position(|&byte| byte == BREAK),
        _ => memchr::memchr(BREAK, field),
    }
}

/// The value of a sized column. It displays as the encoder spells it, and bytes as hex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// `i`
    Int(i64),
    /// `f`
    Float(f64),
    /// `s`
    Text(&'a str),
    /// `b`
    Bytes(&'a [u8]),
    /// `y`
    Bool(bool),
    /// `d`
    Date(Date),
    /// `t`
    Time(Time),
    /// `n`: what a clock read, in no particular zone.
    Naive(Date, Time),
    /// `z`: an instant.
    Zoned(Date, Time, Zone),
}

impl<'a> Value<'a> {
    /// Reads the whole of `text`, which has no break byte or padding, by the grammar of `ty`.
    #[inline]
    pub fn parse(ty: Type, text: &'a [u8]) -> Result<Self> {
        Self::by_grammar(ty, text).map_err(|code| Error::found(code, text))
    }

    #[inline(always)]
    fn by_grammar(ty: Type, text: &'a [u8]) -> std::result::Result<Self, Code> {
        match ty {
            Type::Int => number::int(text).map(Self::Int),
            Type::Float => number::float(text).map(Self::Float),
            // [JJSON-STRING]
            Type::Text => str::from_utf8(text).map(Self::Text).or(Err(Code::Utf8)),
            Type::Bytes => Ok(Self::Bytes(text)),
            Type::Bool => match text {
                b"1" => Ok(Self::Bool(true)),
                b"0" => Ok(Self::Bool(false)),
                // [JJSON-BOOL]
                _ => Err(Code::Bool),
            },
            Type::Date => date::date(text).map(Self::Date),
            Type::Time => date::time(text).map(Self::Time),
            Type::Naive => date::naive(text).map(|(date, time)| Self::Naive(date, time)),
            Type::Zoned => {
                date::zoned(text).map(|(date, time, zone)| Self::Zoned(date, time, zone))
            }
        }
    }

    /// The type of column that holds it.
    pub fn type_of(&self) -> Type {
        match self {
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Text(_) => Type::Text,
            Self::Bytes(_) => Type::Bytes,
            Self::Bool(_) => Type::Bool,
            Self::Date(_) => Type::Date,
            Self::Time(_) => Type::Time,
            Self::Naive(..) => Type::Naive,
            Self::Zoned(..) => Type::Zoned,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => f.write_str(&number::shortest_float(value)),
            Self::Text(text) => f.write_str(text),
            Self::Bytes(bytes) => f.write_str(&hex::encode(bytes)),
            Self::Bool(value) => write!(f, "{}", u8::from(value)),
            Self::Date(date) => write!(f, "{date}"),
            Self::Time(time) => write!(f, "{time}"),
            Self::Naive(date, time) => write!(f, "{date}T{time}"),
            Self::Zoned(date, time, zone) => write!(f, "{date}T{time}{zone}"),
        }
    }
}
