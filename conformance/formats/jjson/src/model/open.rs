//! Where the text leaves a reader a choice, so that the model's own reading binds no one.

use super::{Column, Document, Holds, Invalid};

/// The ID of an open point.
type Point = &'static str;

/// What lets a reader refuse a document that the model reads, or read it otherwise. The cells of an
/// `unprintable` one are compared exactly, so there every second spelling counts.
pub(crate) fn of_valid(document: &Document<'_>, unprintable: bool) -> Option<Point> {
    let mut columns = document.schemas.iter().flatten();
    let mut fields = document.fields.iter();
    columns
        .find_map(|column| of_column(column, unprintable))
        .or_else(|| fields.find_map(|&(letter, field)| of_field(letter, field, unprintable)))
}

fn of_column(column: &Column, unprintable: bool) -> Option<Point> {
    if column.name.is_empty() {
        return Some("jjson-empty-name");
    }
    let Holds::Value(letter, size) = &column.holds else {
        return None;
    };
    match (letter, size.parse().unwrap_or(i64::MAX)) {
        ('y', 2..) | ('d', 11..) => Some("jjson-wide-fixed-column"),
        ('d', ..=9) | ('t', ..8) | ('n', ..19) | ('z', ..20) => Some("jjson-narrow-column"),
        (_, i64::MAX) if unprintable => Some("jjson-padding"),
        _ => None,
    }
}

fn text_of(field: &[u8]) -> String {
    let text = field.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).into_owned()
}

fn of_field(letter: char, field: &[u8], unprintable: bool) -> Option<Point> {
    if !"fdnz".contains(letter) {
        return None;
    }
    let text = text_of(field);
    let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
    match letter {
        'f' if unprintable => Some("jjson-float-spelling"),
        'f' => (text.parse() == Ok(0.0) && mantissa.contains(|digit| matches!(digit, '1'..='9')))
            .then_some("jjson-float-underflow"),
        _ if text.starts_with("0000") => Some("jjson-year-zero"),
        'z' if unprintable => Some("jjson-utc-spelling"),
        'z' if !text.ends_with('Z') => of_offset(&text),
        _ => None,
    }
}

fn of_offset(text: &str) -> Option<Point> {
    let (sign, offset) = text[text.len() - 6..].split_at(1);
    if (sign, offset) == ("-", "00:00") {
        Some("jjson-zone-minus-zero")
    } else if offset > if sign == "-" { "12:00" } else { "14:00" } {
        Some("jjson-zone-range")
    } else {
        let is_at_the_edge = text.starts_with("0001-01-01") || text.starts_with("9999-12-31");
        is_at_the_edge.then_some("jjson-utc-range")
    }
}

/// What lets a reader take bytes that the model refuses.
pub(crate) fn of_invalid(input: &[u8], invalid: &Invalid) -> Option<Point> {
    let line = input[invalid.byte..].split(|&byte| byte == b'\n').next();
    let line = String::from_utf8_lossy(line.unwrap_or_default());
    let is_zero = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte == b'0');
    match (invalid.rule, invalid.field) {
        ("JJSON-VERSION", _) => {
            let (major, minor) = line.split_once('.')?;
            (is_zero(major) && minor.trim_start_matches('0') == "6" && line != "0.6")
                .then_some("jjson-version-zeros")
        }
        ("JJSON-COUNT", _) => is_zero(line.strip_prefix('-')?).then_some("jjson-count-minus-zero"),
        (_, Some(('d' | 't' | 'n' | 'z', size))) => {
            of_moment(&text_of(&input[invalid.byte..][..size]))
        }
        _ => None,
    }
}

/// A date or time is surely wrong if no spelling of ISO 8601 has its characters, if its fraction is,
/// or if it has a known form and so the wrong type or numbers.
fn of_moment(text: &str) -> Option<Point> {
    const KNOWN: [&str; 8] = [
        "",
        "99999999",
        "9999-99-99",
        "99:99:99",
        "9999-99-99T99:99:99",
        "9999-99-99T99:99:99Z",
        "9999-99-99T99:99:99+99:99",
        "9999-99-99T99:99:99-99:99",
    ];
    let mut form = text.replace(|c: char| c.is_ascii_digit(), "9");
    if let Some((clock, fraction)) = form.split_once(":99:99.") {
        let zone = fraction.trim_start_matches('9');
        (1..=6).find(|digits| *digits == fraction.len() - zone.len())?;
        form = format!("{clock}:99:99{zone}");
    }
    if !form.chars().all(|c| "9TtZzWw:+-., ".contains(c)) {
        None
    } else if !KNOWN.contains(&&form[..]) {
        Some("jjson-date-variants")
    } else if text.starts_with("24:00:00") || text.contains("T24:00:00") {
        Some("jjson-end-of-day")
    } else {
        let offset = text
            .get(text.len().saturating_sub(5)..)
            .filter(|_| form.len() == 25)?;
        (offset >= "24" && &offset[3..] < "60").then_some("jjson-zone-range")
    }
}
