//! How scalars are spelt in JSON.

use crate::Decimal;
use crate::arena::{Arena, Cell};
use crate::layout::Kind;
use crate::value::float_bits;

/// The floats that a JSON number cannot carry safely.
const NAMED_FLOATS: [(&str, f64); 4] = [
    ("-0", -0.0),
    ("NaN", f64::NAN),
    ("Infinity", f64::INFINITY),
    ("-Infinity", f64::NEG_INFINITY),
];

pub(super) fn float_name(x: f64) -> Option<&'static str> {
    let named = |it: &&(&str, f64)| float_bits(it.1) == float_bits(x);
    NAMED_FLOATS.iter().find(named).map(|it| it.0)
}

pub(crate) fn uuid_text(bytes: &[u8; 16]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16]
        .map(|part| hex::encode(&bytes[part]))
        .join("-")
}

fn parse_uuid(text: &str) -> Option<[u8; 16]> {
    let mut parts = text.split('-');
    let mut bytes = [0; 16];
    for part in [0..4, 4..6, 6..8, 8..10, 10..16] {
        hex::decode_to_slice(parts.next()?, &mut bytes[part]).ok()?;
    }
    parts.next().is_none().then_some(bytes)
}

/// The value of this kind that a JSON string stands for.
#[inline]
pub(super) fn from_string(kind: &Kind, text: &str, arena: &mut Arena) -> Option<Cell> {
    Some(match kind {
        Kind::String => arena.store(text.as_bytes()),
        Kind::Int | Kind::DateTime => Cell::scalar(text.parse::<i64>().ok()? as u64),
        Kind::Float => Cell::scalar(float_bits(NAMED_FLOATS.iter().find(|it| it.0 == text)?.1)),
        Kind::Uuid => arena.store(&parse_uuid(text)?),
        Kind::Decimal => arena.store(&Decimal::parse(text)?.to_bits().to_le_bytes()),
        Kind::Bytes => arena.store(&hex::decode(text).ok()?),
        _ => return None,
    })
}

/// The double nearest to a JSON number, or why that would be another number than was meant.
#[inline]
pub(super) fn float(number: &str) -> Result<f64, &'static str> {
    const ALL_INTEGERS_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let x: f64 = number.parse().map_err(|_| "is not a number")?;
    if x.is_infinite() {
        return Err("is too large for a double");
    }
    if x == 0.0 {
        let mut mantissa = number.bytes().take_while(|it| !b"eE".contains(it));
        if mantissa.any(|digit| digit > b'0') {
            return Err("is too small for a double, and would become zero");
        }
    }
    if x.abs() >= ALL_INTEGERS_BELOW && !number.contains(['e', 'E']) {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        // JavaScript prints a large double as its shortest digits, filled out with zeros.
        let kept = || format!("{x:.0}") == whole || x.to_string() == whole;
        if fraction.bytes().all(|digit| digit == b'0') && !kept() {
            return Err("is an integer that no double holds");
        }
    }
    Ok(x)
}

/// What a value of this kind has to look like.
pub(super) fn describe(kind: &Kind) -> &'static str {
    match kind {
        Kind::Unit => "{}",
        Kind::Bool => "true or false",
        Kind::Int => "a 64-bit integer",
        Kind::DateTime => "a 64-bit count of microseconds from 1970",
        Kind::Float => r#"a number, "-0", "NaN", "Infinity" or "-Infinity""#,
        Kind::Uuid => "a UUID as 8-4-4-4-12 hex digits",
        Kind::Decimal => r#"a decimal in quotes, such as "1.50", of at most 96 bits and 28 places"#,
        Kind::String => "a string",
        Kind::Bytes => "a string of hex digits, two for each byte",
        _ => "an array",
    }
}
