//! The nine value types, and how a field becomes a value.

use std::fmt::{self, Write};

use crate::field::Field;
use crate::{Code, Date, Error, Result, Time, Zone, date, number};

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
    pub fn spelling(self, field: &[u8]) -> &[u8] {
        match self {
            Self::Bytes => field,
            _ => Field::padded(field, field.len()).spelling(),
        }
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
        Self::by_grammar(ty, Field::bare(text), |text| str::from_utf8(text).ok())
            .map_err(|code| Error::found(code, text))
    }

    /// `as_text` gives the first bytes of the field as text, if they are UTF-8.
    #[inline(always)]
    pub(crate) fn by_grammar(
        ty: Type,
        field: Field<'a>,
        as_text: impl FnOnce(&'a [u8]) -> Option<&'a str>,
    ) -> std::result::Result<Self, Code> {
        match ty {
            Type::Int => number::int(field).map(Self::Int),
            Type::Float => number::float(field).map(Self::Float),
            // [JJSON-STRING]
            Type::Text => as_text(field.spelling()).map(Self::Text).ok_or(Code::Utf8),
            // [JJSON-BYTES]
            Type::Bytes => Ok(Self::Bytes(field.whole())),
            Type::Bool => match field.whole() {
                [digit @ (b'0' | b'1'), ..] if field.ends_at(1) => Ok(Self::Bool(*digit == b'1')),
                // [JJSON-BOOL]
                _ => Err(Code::Bool),
            },
            Type::Date => date::date(field.spelling()).map(Self::Date),
            Type::Time => date::time(field.spelling()).map(Self::Time),
            Type::Naive => {
                date::naive(field.spelling()).map(|(date, time)| Self::Naive(date, time))
            }
            Type::Zoned => date::zoned(field.spelling())
                .map(|(date, time, zone)| Self::Zoned(date, time, zone)),
        }
    }

    /// Puts what it displays as into `buffer`, in place of what was there.
    pub(crate) fn spell<'b>(&self, buffer: &'b mut String) -> &'b str {
        buffer.clear();
        match *self {
            Self::Int(value) => buffer.push_str(itoa::Buffer::new().format(value)),
            Self::Float(value) if value.is_finite() => number::push_shortest_float(value, buffer),
            // Writing to a string cannot fail.
            _ => _ = write!(buffer, "{self}"),
        }
        buffer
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
            Self::Float(value) if !value.is_finite() => write!(f, "{value}"),
            Self::Float(_) => f.write_str(self.spell(&mut String::new())),
            Self::Text(text) => f.write_str(text),
            Self::Bytes(bytes) => f.write_str(&hex::encode(bytes)),
            Self::Bool(value) => f.write_str(["0", "1"][usize::from(value)]),
            Self::Date(date) => write!(f, "{date}"),
            Self::Time(time) => write!(f, "{time}"),
            Self::Naive(date, time) => write!(f, "{date}T{time}"),
            Self::Zoned(date, time, zone) => write!(f, "{date}T{time}{zone}"),
        }
    }
}
