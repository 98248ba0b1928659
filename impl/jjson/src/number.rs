//! The number grammars.

use crate::Code;

/// The powers of ten that a double holds exactly, as far as the short path needs them.
const POWERS_OF_TEN: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// Longer floats are rescaled first, since the standard parser caps the exponent that it reads.
const LONG_FLOAT: usize = 1024;

/// Reads a size, count, length or schema number. One beyond `usize` saturates: nothing that large
/// can fit in the input.
#[inline]
pub(crate) fn natural(text: &[u8]) -> Option<usize> {
    if text.is_empty() {
        return None;
    }
    // [JJSON-HEADER-ZEROS] The value decides, never the number of digits.
    text.iter().try_fold(0usize, |sum, &byte| {
        Some(sum.saturating_mul(10).saturating_add(digit(byte)?.into()))
    })
}

#[inline]
pub(crate) fn digit(byte: u8) -> Option<u8> {
    byte.is_ascii_digit().then(|| byte - b'0')
}

#[inline]
pub(crate) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count())
}

#[inline]
fn split_minus(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, text),
    }
}

#[inline]
pub(crate) fn int(text: &[u8]) -> Result<i64, Code> {
    let (negative, digits) = split_minus(text);
    if digits.is_empty() {
        return Err(Code::Int);
    }
    let mut magnitude = 0u64;
    for &byte in digits {
        // [JJSON-INT]
        let digit = digit(byte).ok_or(Code::Int)?;
        // [JJSON-NUMBER-ZEROS] Leading zeros leave the magnitude at zero, however many.
        magnitude = magnitude.saturating_mul(10).saturating_add(digit.into());
    }
    let value = match negative {
        true => 0i64.checked_sub_unsigned(magnitude),
        false => 0i64.checked_add_unsigned(magnitude),
    };
    // [JJSON-INT-RANGE]
    value.ok_or(Code::IntRange)
}

#[inline]
pub(crate) fn float(text: &[u8]) -> Result<f64, Code> {
    let (negative, unsigned) = split_minus(text);
    // [JJSON-FLOAT]
    let (whole, fraction, exponent) = float_parts(unsigned).ok_or(Code::Float)?;
    let magnitude = if exponent.is_empty() && whole.len() + fraction.len() < POWERS_OF_TEN.len() {
        // Both operands are exact, so the division rounds once, to the nearest double.
        let append = |sum: u64, byte: &u8| sum * 10 + u64::from(byte - b'0');
        let mantissa = fraction.iter().fold(whole.iter().fold(0, append), append);
        mantissa as f64 / POWERS_OF_TEN[fraction.len()]
    } else if unsigned.len() > LONG_FLOAT {
        nearest_double(&rescale(whole, fraction, exponent))?
    } else {
        nearest_double(unsigned)?
    };
    Ok(if negative { -magnitude } else { magnitude })
}

/// Splits an unsigned float into its whole digits, fraction digits and signed exponent.
#[inline]
fn float_parts(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let some_digits = |text| Some(split_digits(text)).filter(|(digits, _)| !digits.is_empty());
    let (whole, rest) = some_digits(text)?;
    let (fraction, rest) = match rest {
        [b'.', rest @ ..] => some_digits(rest)?,
        _ => (&[][..], rest),
    };
    match rest {
        [] => Some((whole, fraction, rest)),
        [b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..] => {
            natural(digits).map(|_| (whole, fraction, &rest[1..]))
        }
        _ => None,
    }
}

fn nearest_double(text: &[u8]) -> Result<f64, Code> {
    let value = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    // [JJSON-FLOAT-FINITE]
    value
        .filter(|v: &f64| v.is_finite())
        .ok_or(Code::FloatRange)
}

/// Respells a float as `0.DIGITSeN` with no zero after the point, so that N is its true scale.
fn rescale(whole: &[u8], fraction: &[u8], exponent: &[u8]) -> Vec<u8> {
    let digits = [whole, fraction].concat();
    let zeros = digits.iter().take_while(|&&byte| byte == b'0').count();
    let (negative, exponent) = split_minus(exponent.strip_prefix(b"+").unwrap_or(exponent));
    let exponent = natural(exponent).unwrap_or(0) as i128;
    let scale = whole.len() as i128 - zeros as i128 + if negative { -exponent } else { exponent };
    [b"0.", &digits[zeros..], format!("0e{scale}").as_bytes()].concat()
}

/// The shortest spelling of a double, so that it fits every column that any spelling fits.
pub(crate) fn shortest_float(value: f64) -> String {
    let scientific = format!("{value:e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let (first, rest) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse().unwrap_or(0) - rest.len() as i32;
    let without_point = format!("{first}{rest}e{exponent}");
    std::cmp::min_by_key(value.to_string(), without_point, String::len)
}
