//! The `Decimal` type.

use std::fmt;

pub(crate) const MAX_SCALE: u8 = 28;
const MANTISSA: u128 = (1 << 96) - 1;
const SIGN: u128 = 0x80 << 104;
/// Of the bits above the mantissa, all but the sign.
pub(crate) const SCALE_AND_SPARE_BITS: u64 = (!SIGN >> 96) as u64;

/// A 96-bit mantissa with a sign and 0 to 28 decimal places. `1.5` and `1.50` are different values.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Decimal([u8; 16]);

impl Decimal {
    /// `mantissa / 10^scale`, if both are in range.
    pub fn new(negative: bool, mantissa: u128, scale: u8) -> Option<Self> {
        let sign = if negative { SIGN } else { 0 };
        Self::from_bits(mantissa | u128::from(scale) << 96 | sign).filter(|_| mantissa <= MANTISSA)
    }

    /// Reads text such as `-1.50`, if it fits exactly.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() || unsigned.ends_with('.') {
            return None;
        }
        let mantissa = whole
            .chars()
            .chain(fraction.chars())
            .try_fold(0u128, |sum, digit| {
                sum.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
            })?;
        Self::new(
            text.starts_with('-'),
            mantissa,
            fraction.len().try_into().ok()?,
        )
    }

    /// Whether the sign bit is set, as it may be on a zero.
    pub fn is_negative(self) -> bool {
        self.to_bits() & SIGN != 0
    }

    /// The digits, without the point.
    pub fn mantissa(self) -> u128 {
        self.to_bits() & MANTISSA
    }

    /// The number of decimal places.
    pub fn scale(self) -> u8 {
        self.0[12]
    }

    pub(crate) fn from_bits(bits: u128) -> Option<Self> {
        // [TDBIN-PRIM-MAP] Above the mantissa, only the scale and the sign may be set.
        ((bits >> 96) as u64 & SCALE_AND_SPARE_BITS <= MAX_SCALE.into())
            .then_some(Self(bits.to_le_bytes()))
    }

    pub(crate) fn to_bits(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        let (mantissa, unit) = (self.mantissa(), 10u128.pow(self.scale().into()));
        match usize::from(self.scale()) {
            0 => write!(f, "{sign}{mantissa}"),
            places => write!(f, "{sign}{}.{:0places$}", mantissa / unit, mantissa % unit),
        }
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
