//! Values that are wrong in one way, made from valid ones.

use arbitrary::Unstructured;

use super::{Fault, bad_dates, values};
use wireproof_core::fuzz::Choose;
use wireproof_core::sweep::utf8::ILL_FORMED;

/// The types that have values outside their grammar, and those that have values outside their range.
pub(super) const WITH_GRAMMAR: &[u8] = b"sifydtnz";
pub(super) const WITH_RANGE: &[u8] = b"idtnz";

/// What the number parsers of common languages skip or accept. None has a place in an integer.
const NUMBER_JUNK: &[&str] = &[
    "+", " ", "_", "x", "\t", "\r", ",", "0x", "\u{a0}", "/", ":",
];
/// Digits to Unicode, but not to the format.
const OTHER_DIGITS: &[&str] = &["\u{661}", "\u{ff11}", "\u{b2}"];

/// Any byte but those in `allowed`, which must not hold `?`.
pub(super) fn byte_outside(u: &mut Unstructured<'_>, allowed: &[u8]) -> u8 {
    Some(values::byte(u))
        .filter(|byte| !allowed.contains(byte))
        .unwrap_or(b'?')
}

/// Bytes that spoil any run of digits, and do not end its line.
pub(super) fn number_junk(u: &mut Unstructured<'_>) -> Vec<u8> {
    match u.below(8) {
        4 => u.pick(OTHER_DIGITS).into(),
        5 => u.pick(&[".0", "e0", "."]).into(),
        6 | 7 => vec![byte_outside(u, b"0123456789-\n\0")],
        _ => u.pick(NUMBER_JUNK).into(),
    }
}

/// Puts `piece` at an end of `text`, or sometimes between two characters.
pub(super) fn insert(u: &mut Unstructured<'_>, text: &[u8], piece: &[u8]) -> Vec<u8> {
    let anywhere = u.below(text.len());
    let mut at = u.pick(&[text.len(), 0, anywhere]);
    while text.get(at).is_some_and(|byte| byte & 0xc0 == 0x80) {
        at += 1;
    }
    [&text[..at], piece, &text[at..]].concat()
}

pub(super) fn not_utf8(u: &mut Unstructured<'_>, text: &[u8]) -> Vec<u8> {
    let piece = u.pick(ILL_FORMED).1;
    insert(u, text, piece)
}

/// Something like `text` that does not match the grammar of its type.
pub(super) fn malformed(u: &mut Unstructured<'_>, letter: u8, text: &[u8]) -> (Fault, Vec<u8>) {
    let rule = match letter {
        b's' => {
            return (
                Fault("JJSON-STRING", "The string is not UTF-8."),
                not_utf8(u, text),
            );
        }
        b'i' => "JJSON-INT",
        b'f' => "JJSON-FLOAT",
        b'y' => "JJSON-BOOL",
        b'd' => "JJSON-DATE",
        b't' => "JJSON-TIME",
        b'n' => "JJSON-NAIVE",
        _ => "JJSON-ZONED",
    };
    let text = match (letter, u.below(12)) {
        (_, 1) => return (Fault(rule, "Only a string may be empty."), Vec::new()),
        // Patterns and trimming parsers are weakest at the ends of a value.
        (_, 2 | 11) => [text, u.pick(&[b"\n", b" ", b"\n", b"x"])].concat(),
        (b'f', 3) => return not_finite(u),
        (b'f', 4..=8) => misshapen_float(u),
        (b'f', _) => {
            let junk =
                Some(number_junk(u)).filter(|junk| !junk.iter().any(|byte| b"+.eE".contains(byte)));
            insert(u, text, &junk.unwrap_or(b"f".into()))
        }
        (b'i', 3) => u.pick(&["-", "--1", "1-", "0-1", "-+1"]).into(),
        (b'i', _) => {
            let junk = number_junk(u);
            insert(u, text, &junk)
        }
        (b'y', 3) => u
            .pick(&["2", "t", "f", "y", "\x01", "01", "10", "true"])
            .into(),
        (b'y', _) => vec![byte_outside(u, b"01")],
        _ => return bad_dates::misshapen(u, letter, rule, text),
    };
    (
        Fault(rule, "The value does not match the grammar of its type."),
        text,
    )
}

fn misshapen_float(u: &mut Unstructured<'_>) -> Vec<u8> {
    let shapes = [
        ".D", "D.", "+D", "-.D", "D.eD", "De", "De+", "De-", "eD", "D.D.D", "DeD.D", "DeDeD",
        "--D", "De+-D", "+D.D", "0xDpD", "-", ".",
    ];
    u.pick(&shapes)
        .replace('D', &(1 + u.below(20)).to_string())
        .into_bytes()
}

fn not_finite(u: &mut Unstructured<'_>) -> (Fault, Vec<u8>) {
    let sign = u.pick(&["", "-"]);
    let text = match u.below(4) {
        0 => format!("1e{}", 309 + u.below(256)),
        1 => u
            .pick(&["1.8e308", "1.7976931348623159e308", "1e4294967297"])
            .to_owned(),
        2 => "9".repeat(309),
        _ => u.pick(&["inf", "nan", "Infinity", "NaN", "INF"]).to_owned(),
    };
    (
        Fault("JJSON-FLOAT-FINITE", "The value is not a finite double."),
        format!("{sign}{text}").into_bytes(),
    )
}

/// Something like `text` that has the shape of its type, and names no value of it.
pub(super) fn out_of_range(u: &mut Unstructured<'_>, letter: u8, text: &[u8]) -> (Fault, Vec<u8>) {
    if letter != b'i' {
        return bad_dates::out_of_range(u, letter, text);
    }
    let is_negative = u.once_in(2);
    let first = (1 << 63) + i128::from(is_negative);
    let random = i128::from(u.any::<u64>());
    let magnitude = u.pick(&[
        first,
        first,
        first,
        first + random,
        (1 << 64) + random % 3,
        first + 7 * random,
    ]);
    let value = if is_negative { -magnitude } else { magnitude };
    (
        Fault("JJSON-INT-RANGE", "The value does not fit 64 bits."),
        value.to_string().into_bytes(),
    )
}
