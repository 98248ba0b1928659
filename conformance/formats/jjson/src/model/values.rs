//! The model's value grammars.

use super::Notes;

/// The canonical spelling of a field's value.
pub fn value(letter: char, field: &[u8], notes: &mut Notes) -> Option<String> {
    if field.contains(&b'\n') || field.contains(&b'\\') {
        notes.aside("JJSON-UNESCAPED");
    }
    if letter == 'b' {
        notes.rule("JJSON-BYTES");
        return Some(hex::encode(field));
    }
    let mut pieces = field.split(|&byte| byte == 0);
    let bytes = pieces.next()?;
    if bytes.len() < field.len() {
        notes.aside("JJSON-BREAK");
    }
    if pieces.any(|piece| !piece.is_empty()) {
        notes.aside("JJSON-BREAK-TAIL");
    }
    if letter == 's' {
        notes.rule("JJSON-STRING");
        return String::from_utf8(bytes.to_vec()).ok();
    }
    // No grammar below takes a replacement character, or any other outside ASCII.
    let text = &*String::from_utf8_lossy(bytes);
    match letter {
        'i' => int(text, notes),
        'f' => float(text, notes),
        'y' => {
            notes.rule("JJSON-BOOL");
            ["0", "1"].contains(&text).then(|| text.to_owned())
        }
        'd' => date(text, notes),
        't' => time(text, notes),
        'n' => {
            notes.rule("JJSON-NAIVE");
            date_time(text, notes)
        }
        _ => zoned(text, notes),
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit())
}

fn unsigned<'a>(text: &'a str, notes: &mut Notes) -> &'a str {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        notes.aside("JJSON-NUMBER-ZEROS");
    }
    unsigned
}

fn int(text: &str, notes: &mut Notes) -> Option<String> {
    notes.rule("JJSON-INT");
    let digits = Some(unsigned(text, notes)).filter(|digits| all_digits(digits))?;
    if digits.trim_start_matches('0').len() >= 19 {
        notes.rule("JJSON-INT-RANGE");
    }
    text.parse::<i64>().ok().map(|int| int.to_string())
}

fn float(text: &str, notes: &mut Notes) -> Option<String> {
    notes.rule("JJSON-FLOAT");
    let unsigned = unsigned(text, notes);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    if ![whole, fraction, exponent].into_iter().all(all_digits) {
        return None;
    }
    let float: f64 = text.parse().ok()?;
    if float.is_infinite() {
        notes.rule("JJSON-FLOAT-FINITE");
        return None;
    }
    Some(float.to_bits().to_string())
}

/// The numbers in a text that is shaped like `pattern`, in which `9` stands for any digit.
fn numbers<const N: usize>(text: &str, pattern: &str) -> Option<[u32; N]> {
    if text.replace(|c: char| c.is_ascii_digit(), "9") != pattern {
        return None;
    }
    let numbers: Vec<u32> = text.split(['-', ':']).flat_map(str::parse).collect();
    numbers.try_into().ok()
}

fn date(text: &str, notes: &mut Notes) -> Option<String> {
    notes.rule("JJSON-DATE");
    let [year, month, day] = numbers(text, "9999-99-99")?;
    (1..=days_in(year, month))
        .contains(&day)
        .then(|| text.to_owned())
}

/// A month that does not exist has none.
pub(crate) fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(if year.is_multiple_of(100) { 400 } else { 4 });
    match month {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 => 28 + u32::from(is_leap),
        _ => 0,
    }
}

fn time(text: &str, notes: &mut Notes) -> Option<String> {
    notes.rule("JJSON-TIME");
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let [hour, minute, second] = numbers(clock, "99:99:99")?;
    if second == 60 {
        notes.rule("JJSON-LEAP-SECOND");
    }
    if hour >= 24 || minute >= 60 || second >= 60 {
        return None;
    }
    if clock != text {
        notes.rule("JJSON-FRACTION");
    }
    let valid = all_digits(fraction) && fraction.len() <= 6;
    valid.then(|| match fraction.trim_end_matches('0') {
        "" => clock.to_owned(),
        trimmed => format!("{clock}.{trimmed}"),
    })
}

fn date_time(text: &str, notes: &mut Notes) -> Option<String> {
    let (day, clock) = text.split_once('T')?;
    Some(format!("{}T{}", date(day, notes)?, time(clock, notes)?))
}

fn zoned(text: &str, notes: &mut Notes) -> Option<String> {
    notes.rule("JJSON-ZONED");
    let (local, zone) = text.split_at(text.rfind(['Z', '+', '-'])?);
    let offset = |zone: &str| numbers(zone.strip_prefix(['+', '-'])?, "99:99");
    if zone != "Z" && !matches!(offset(zone), Some([..24, ..60])) {
        return None;
    }
    date_time(local, notes).map(|local| local + zone)
}

/// Whether the fraction of a time ends in a zero.
pub(crate) fn is_untrimmed(time: &[u8]) -> bool {
    let fraction = time.iter().skip_while(|&&byte| byte != b'.').skip(1);
    fraction.take_while(|byte| byte.is_ascii_digit()).last() == Some(&b'0')
}
