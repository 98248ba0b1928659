//! Valid values of each type, in any spelling that a reader has to take.

use arbitrary::Unstructured;
use serde_json::{Value as Json, json};

use super::Rule;
use wireproof_core::fuzz::Choose;

/// The plainest type comes first.
pub(super) const LETTERS: &[u8] = b"sifbydtnz";

/// Text that splitting, trimming, escaping or decoding tends to damage.
const PIECES: &[&str] = &[
    "a",
    " ",
    "\n",
    "é",
    "0",
    "\r",
    "\t",
    "\\",
    "\"",
    "'",
    ",",
    ":",
    "#",
    "%s",
    "\\n",
    "\r\n",
    "€",
    "😀",
    "\u{feff}",
    "\u{fffd}",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "e\u{301}",
    "\u{1a}",
    "\u{7f}",
    "\u{ffff}",
    "\u{10ffff}",
    "null",
    "B",
];

#[derive(Clone)]
pub(super) struct Value {
    /// The bytes before the break.
    pub(super) text: Vec<u8>,
    /// What they mean; `None` leaves the key out of its row.
    pub(super) json: Option<Json>,
    pub(super) rules: Vec<Rule>,
}

impl Value {
    fn new(text: impl Into<Vec<u8>>, json: Json, rule: Rule) -> Self {
        Self {
            text: text.into(),
            json: Some(json),
            rules: vec![rule],
        }
    }

    fn also(mut self, rule: Rule, applies: bool) -> Self {
        self.rules.extend(applies.then_some(rule));
        self
    }
}

/// A value of the type `letter`. `width` is the length of a `b` value.
pub(super) fn value(u: &mut Unstructured<'_>, letter: u8, width: usize) -> Value {
    match letter {
        b's' => string(u),
        b'i' => integer(u),
        b'f' => float(u),
        b'b' => {
            let bytes: Vec<u8> = (0..width).map(|_| byte(u)).collect();
            Value::new(&bytes[..], json!(hex::encode(&bytes)), "JJSON-BYTES")
        }
        b'y' => {
            let is_true = u.once_in(2);
            Value::new(
                if is_true { "1" } else { "0" },
                json!(is_true),
                "JJSON-BOOL",
            )
        }
        _ => moment(u, letter),
    }
}

/// Any byte, but often one that means something in the format.
pub(super) fn byte(u: &mut Unstructured<'_>) -> u8 {
    let any = u.any();
    u.pick(&[b'a', 0, b'\n', b' ', b'1', 0xff, any, any])
}

/// How many zeros lead a number. The large counts pass buffers and digit limits.
pub(super) fn zeros(u: &mut Unstructured<'_>, once_in: usize) -> usize {
    let count = u.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 9, 20, 20, 70, 400, 4400]);
    if u.once_in(once_in) { count } else { 0 }
}

/// Non-empty text without NUL.
pub(super) fn text(u: &mut Unstructured<'_>) -> String {
    let piece = |u: &mut Unstructured<'_>| match u.below(8) {
        6 => char::from(1 + u.below(127) as u8).to_string(),
        7 => char::from_u32(1 + u.below(0x1_ffff) as u32)
            .unwrap_or('a')
            .to_string(),
        _ => u.pick(PIECES).to_owned(),
    };
    (0..=u.below(4)).map(|_| piece(u)).collect()
}

fn string(u: &mut Unstructured<'_>) -> Value {
    let times = match u.below(256) {
        1..=24 => 0,
        25..=40 => 2 + u.below(30),
        41..=42 => 300 << u.below(6),
        _ => 1,
    };
    let text = text(u).repeat(times);
    Value::new(text.as_str(), json!(text), "JJSON-LAYOUT")
        .also("JJSON-STRING", text != "a")
        .also("JJSON-FIELD", !text.is_ascii())
        .also("JJSON-UNESCAPED", text.contains(['\n', '\r', '\\', '"']))
        .also("JJSON-NO-LIMITS", text.len() > 255)
}

fn integer(u: &mut Unstructured<'_>) -> Value {
    let (is_negative, zeros, near) = (u.once_in(3), zeros(u, 4), u.pick(&[0, 1, -1]));
    let magnitude: i128 = match u.below(5) {
        0 | 1 => u.below(200) as i128,
        2 => (1 << u.pick(&[7, 8, 15, 16, 31, 32, 53, 62, 63, 63, 63])) + near,
        3 => 10_i128.pow(1 + u.below(18) as u32) + near,
        _ => (u.any::<u64>() >> u.below(40)).into(),
    };
    let signed = if is_negative { -magnitude } else { magnitude };
    let value = signed.clamp(i64::MIN.into(), i64::MAX.into());
    let text = format!("{}{}{}", sign(is_negative), "0".repeat(zeros), value.abs());
    Value::new(text, json!(value.to_string()), "JJSON-INT")
        .also("JJSON-INT-RANGE", i32::try_from(value).is_err())
        .also("JJSON-NUMBER-ZEROS", zeros > 0)
}

fn sign(is_negative: bool) -> &'static str {
    if is_negative { "-" } else { "" }
}

fn float(u: &mut Unstructured<'_>) -> Value {
    const EDGES: [f64; 8] = [
        0.0,
        f64::MAX,
        f64::MIN_POSITIVE,
        5e-324,
        1e21,
        1e-7,
        0.1 + 0.2,
        1e23,
    ];
    let (is_negative, zeros) = (u.once_in(3), zeros(u, 5));
    let digits = match u.below(6) {
        0 => u.below(200).to_string(),
        1 => format!("{}.{:02}", u.below(100), u.below(100)),
        2 => format!("{:e}", u.pick(&EDGES)),
        3 => format!(
            "{:e}",
            f64::from_bits(u.any::<u64>() % f64::INFINITY.to_bits())
        ),
        // More digits than a double holds, so the reader has to round.
        4 => format!("{}.{}", u.any::<u64>(), u.any::<u16>()),
        _ => {
            let mark = u.pick(&["e", "E", "e+", "e-", "E+", "E-", "e0", "e-00"]);
            let fraction = u.pick(&["", ".0", ".5", ".001", ".250"]);
            format!("{}{fraction}{mark}{}", u.any::<u16>(), u.below(256))
        }
    };
    let text = format!("{}{}{digits}", sign(is_negative), "0".repeat(zeros));
    let value: f64 = text.parse().expect("the text is in the grammar");
    let json = if value == 0.0 && is_negative {
        json!("-0")
    } else {
        json!(value)
    };
    Value::new(text, json, "JJSON-FLOAT").also("JJSON-NUMBER-ZEROS", zeros > 0)
}

pub(super) fn year(u: &mut Unstructured<'_>) -> usize {
    match u.below(5) {
        0 => 2000 + u.below(40),
        1 => 100 * (1 + u.below(99)),
        2 => 1 + u.below(120),
        3 => u.pick(&[1970, 1, 9999, 1969, 1582, 999, 2038, 1677, 2263]),
        _ => 1 + u.below(9999),
    }
}

/// A month, which is February more often than its share, and its length in that year.
pub(super) fn month(u: &mut Unstructured<'_>, year: usize) -> (usize, usize) {
    let month = u.pick(&[1, 2, 2, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    let is_leap = year.is_multiple_of(400) || (year.is_multiple_of(4) && !year.is_multiple_of(100));
    let february = 28 + usize::from(is_leap);
    (
        month,
        [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1],
    )
}

/// A number below `bound` that is often the first or the last.
fn edgy(u: &mut Unstructured<'_>, bound: usize) -> usize {
    let draw = u.below(2 * bound);
    if draw < bound {
        draw
    } else {
        draw % 2 * (bound - 1)
    }
}

/// A value of one of the four date types.
fn moment(u: &mut Unstructured<'_>, letter: u8) -> Value {
    let year = year(u);
    let (month, days) = month(u, year);
    let date = format!("{year:04}-{month:02}-{:02}", 1 + edgy(u, days));
    let time = format!("{:02}:{:02}:{:02}", edgy(u, 24), edgy(u, 60), edgy(u, 60));
    let (clock, rule) = match letter {
        b'd' => return Value::new(date.as_str(), json!(date), "JJSON-DATE"),
        b't' => (time, "JJSON-TIME"),
        b'n' => (format!("{date}T{time}"), "JJSON-NAIVE"),
        _ => (format!("{date}T{time}"), "JJSON-ZONED"),
    };
    let zone = if letter == b'z' {
        zone(u, year)
    } else {
        String::new()
    };
    let fraction = fraction(u);
    let trimmed = fraction.trim_end_matches('0').trim_end_matches('.');
    Value::new(
        format!("{clock}{fraction}{zone}"),
        json!(format!("{clock}{trimmed}{zone}")),
        rule,
    )
    .also("JJSON-FRACTION", !fraction.is_empty())
}

fn fraction(u: &mut Unstructured<'_>) -> String {
    let length = u.pick(&[0, 1, 3, 6, 0, 2, 4, 5, 6, 0]);
    let micros = u.below(1_000_000);
    let micros = u.pick(&[
        micros,
        micros,
        micros % 1000,
        micros / 1000 * 1000,
        0,
        999_999,
    ]);
    if length == 0 {
        String::new()
    } else {
        format!(".{micros:06}")[..=length].to_owned()
    }
}

/// Only zones that every reader has to take: -12:00 to +14:00, and none that leave the years 1 to 9999.
fn zone(u: &mut Unstructured<'_>, year: usize) -> String {
    let sign = u.pick(&['Z', '+', '-']);
    let furthest = if sign == '+' { 14 * 60 } else { 12 * 60 };
    let minutes = (60 * edgy(u, 15) + u.pick(&[0, 30, 45, 59, 1, 0])).min(furthest);
    if sign == 'Z' || year == 1 || year == 9999 || (sign == '-' && minutes == 0) {
        return "Z".into();
    }
    format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
}
