//! Scalars, strings and bytes, mostly from the edges of their types.

use arbitrary::Unstructured;
use wireproof_tdbin::layout::Kind;
use wireproof_tdbin::{Decimal, Value};

use wireproof_core::fuzz::Choose;

/// The ends of the range, and where a double or a 32-bit integer would lose the value.
const INTEGERS: [i64; 10] = [
    1,
    -1,
    i64::MAX,
    i64::MIN,
    (1 << 53) + 1,
    -(1 << 53) - 1,
    1 << 31,
    1 << 32,
    255,
    -256,
];

const FLOATS: [f64; 11] = [
    1.5,
    -0.0,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
    0.1,
    1e21,
    -1.0,
];

/// Each UTF-8 length, and what trimming, normalising, C strings or UTF-16 would damage.
const PIECES: [&str; 13] = [
    "a",
    "é",
    "€",
    "😀",
    "\0",
    " ",
    "\u{feff}",
    "e\u{301}",
    "\r\n",
    "\"\\",
    "\u{fffd}",
    "\u{10ffff}",
    "8 bytes!",
];

const MANTISSAS: [u128; 6] = [150, 1, (1 << 96) - 1, 1 << 64, 1 << 32, 10u128.pow(28)];

/// A value of a type that holds no other.
pub(super) fn leaf(u: &mut Unstructured<'_>, kind: &Kind) -> Value {
    match kind {
        Kind::Bool => Value::Bool(u.any()),
        Kind::Int => Value::Int(integer(u)),
        Kind::DateTime => Value::DateTime(integer(u)),
        Kind::Float => Value::Float(match u.below(4) {
            0 => 0.0,
            3 => f64::from_bits(u.any()),
            _ => u.pick(&FLOATS),
        }),
        Kind::Uuid => Value::Uuid(match u.below(4) {
            0 => [0; 16],
            1 => std::array::from_fn(|index| 0x11 * index as u8),
            2 => [0xff; 16],
            _ => u.any(),
        }),
        Kind::Decimal => Value::Decimal(decimal(u)),
        Kind::String => Value::String((0..u.below(5)).map(|_| u.pick(&PIECES)).collect()),
        Kind::Bytes => {
            let (length, first, step) = (
                u.pick(&[0, 1, 2, 7, 8, 9, 16, 33]),
                u.any::<u8>(),
                u.below(3) as u8,
            );
            Value::Bytes(
                (0..length)
                    .map(|index: u8| first.wrapping_add(index * step))
                    .collect(),
            )
        }
        _ => Value::Unit,
    }
}

fn integer(u: &mut Unstructured<'_>) -> i64 {
    match u.below(5) {
        0 => 0,
        1 => u.any::<i8>().into(),
        4 => u.any::<i64>() >> u.below(64),
        _ => u.pick(&INTEGERS),
    }
}

fn decimal(u: &mut Unstructured<'_>) -> Decimal {
    let mantissa = match u.below(4) {
        0 => 0,
        3 => u.any::<u128>() >> 32,
        _ => u.pick(&MANTISSAS),
    };
    // Whether a zero keeps its sign is an open point.
    let negative = mantissa > 0 && u.any();
    Decimal::new(negative, mantissa, u.pick(&[0, 2, 28, 1, 27])).expect("both are in range")
}
