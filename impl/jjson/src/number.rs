//! The number grammars.

use std::hint::select_unpredictable;

use crate::Code;
use crate::field::Field;

/// The powers of ten that a double holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// A double holds every integer below this.
pub(crate) const ALL_INTEGERS_BELOW: u64 = 1 << f64::MANTISSA_DIGITS;

/// Longer floats are rescaled first, since the parser caps the exponent that it reads.
const LONG_FLOAT: usize = 1024;

/// Reads a size, count, length or schema number. One beyond `usize` saturates: nothing that large
/// can fit in the input.
pub(crate) fn natural(text: &[u8]) -> Option<usize> {
    leading_natural(text).and_then(|(end, number)| (end == text.len()).then_some(number))
}

/// As [`natural`], for the digits that `text` begins with. It also tells where they end.
#[inline(always)]
pub(crate) fn leading_natural(text: &[u8]) -> Option<(usize, usize)> {
    // [JJSON-HEADER-ZEROS] The value decides, never the number of digits.
    let (end, number) = Field::bare(text).digits(0, 0);
    (end > 0).then_some((end, number.try_into().unwrap_or(usize::MAX)))
}

#[inline]
pub(crate) fn digit(byte: u8) -> Option<u8> {
    byte.is_ascii_digit().then(|| byte - b'0')
}

#[inline]
pub(crate) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count())
}

/// Whether a number has a minus, where its whole digits end, and their value.
#[inline(always)]
fn whole_part(field: Field<'_>) -> Option<(bool, usize, u64)> {
    let negative = field.whole().first() == Some(&b'-');
    // [JJSON-NUMBER-ZEROS] Leading zeros leave the magnitude at zero, however many.
    let (end, magnitude) = field.digits(negative.into(), 0);
    (end > negative.into()).then_some((negative, end, magnitude))
}

#[inline(always)]
pub(crate) fn int(field: Field<'_>) -> Result<i64, Code> {
    // [JJSON-INT]
    let whole = whole_part(field).filter(|&(_, end, _)| field.ends_at(end));
    let (negative, _, magnitude) = whole.ok_or(Code::Int)?;
    // [JJSON-INT-RANGE]
    if magnitude > i64::MAX as u64 + u64::from(negative) {
        return Err(Code::IntRange);
    }
    let value = magnitude as i64;
    Ok(select_unpredictable(negative, value.wrapping_neg(), value))
}

#[inline(always)]
pub(crate) fn float(field: Field<'_>) -> Result<f64, Code> {
    // [JJSON-FLOAT]
    let (negative, point, whole) = whole_part(field).ok_or(Code::Float)?;
    let (end, mantissa) = match field.whole().get(point) {
        Some(b'.') => field.digits(point + 1, whole),
        _ => (point, whole),
    };
    // [JJSON-FLOAT]
    if end == point + 1 {
        return Err(Code::Float);
    }
    let magnitude = match POWERS_OF_TEN.get(end.saturating_sub(point + 1)) {
        // Both operands are exact, so the division rounds once, to the nearest double.
        Some(scale) if field.ends_at(end) && mantissa < ALL_INTEGERS_BELOW => {
            mantissa as i64 as f64 / scale
        }
        _ if field.ends_at(end) => nearest_double(&field.whole()[..end], end)?,
        _ => nearest_double(field.spelling(), end)?,
    };
    Ok(magnitude.copysign(select_unpredictable(negative, -1.0, 1.0)))
}

/// Reads a float whose first `end` bytes are a sound mantissa.
fn nearest_double(text: &[u8], end: usize) -> Result<f64, Code> {
    let (mantissa, exponent) = text.split_at(end);
    // [JJSON-FLOAT]
    let exponent = match exponent {
        [] => Some(0),
        [b'e' | b'E', b'-', digits @ ..] => natural(digits).map(|it| -(it as i128)),
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => {
            natural(digits).map(|it| it as i128)
        }
        _ => None,
    };
    let exponent = exponent.ok_or(Code::Float)?;
    let value = match text.len() > LONG_FLOAT {
        true => fast_float2::parse(rescale(mantissa, exponent)),
        false => fast_float2::parse(text),
    };
    // [JJSON-FLOAT-FINITE]
    value
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or(Code::FloatRange)
}

/// Respells a magnitude as `0.DIGITSeN` with no zero after the point, so that N is its true scale.
fn rescale(mantissa: &[u8], exponent: i128) -> Vec<u8> {
    let (whole, fraction) = split_digits(mantissa.strip_prefix(b"-").unwrap_or(mantissa));
    let digits = [whole, fraction.get(1..).unwrap_or_default()].concat();
    let zeros = digits.iter().take_while(|&&byte| byte == b'0').count();
    let scale = whole.len() as i128 - zeros as i128 + exponent;
    [b"0.", &digits[zeros..], format!("0e{scale}").as_bytes()].concat()
}

/// Appends the shortest spelling of a finite double, which fits every column that any spelling fits.
pub(crate) fn push_shortest_float(value: f64, out: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let usual = buffer.format_finite(value);
    let plain = usual.strip_suffix(".0").unwrap_or(usual);
    // An exponent takes two bytes or more, and so only pays in place of more zeros than these.
    if (0.01..1e15).contains(&value.abs()) && !plain.ends_with("000") || value == 0.0 {
        return out.push_str(plain);
    }
    let unsigned = plain.trim_start_matches('-');
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let digits = all.trim_matches('0');
    let dropped = all.len() - all.trim_end_matches('0').len();
    let exponent = exponent.parse().unwrap_or(0) - fraction.len() as isize + dropped as isize;
    let mut buffer = itoa::Buffer::new();
    let power = buffer.format(exponent);
    let plain_length = match exponent {
        0.. => digits.len() + exponent as usize,
        _ => digits.len().max(exponent.unsigned_abs() + 1) + 1,
    };
    match plain_length <= digits.len() + 1 + power.len() {
        true => out.push_str(&value.to_string()),
        false => out.extend([&plain[..usize::from(value < 0.0)], digits, "e", power]),
    }
}
