//! The model's value grammars.

use crate::Probe;

/// The canonical spelling of a field's value.
pub fn value(letter: char, field: &[u8], probe: &mut Probe) -> Option<String> {
    if field.contains(&b'\n') || field.contains(&b'\\') {
        probe.rule("JJSON-UNESCAPED");
    }
    if letter == 'b' {
        probe.rule("JJSON-BYTES");
        return Some(hex::encode(field));
    }
    let mut pieces = field.split(|&byte| byte == 0);
    let bytes = pieces.next()?;
    if bytes.len() < field.len() {
        probe.rule("JJSON-BREAK");
    }
    if pieces.any(|piece| !piece.is_empty()) {
        probe.rule("JJSON-BREAK-TAIL");
    }
    if letter == 's' {
        probe.rule("JJSON-STRING");
        return String::from_utf8(bytes.to_vec()).ok();
    }
    let text = str::from_utf8(bytes).ok().filter(|text| text.is_ascii())?;
    match letter {
        'i' => int(text, probe),
        'f' => float(text, probe),
        'y' => {
            probe.rule("JJSON-BOOL");
            ["0", "1"].contains(&text).then(|| text.to_owned())
        }
        'd' => date(text, probe),
        't' => time(text, probe),
        'n' => {
            probe.rule("JJSON-NAIVE");
            date_time(text, probe)
        }
        _ => zoned(text, probe),
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit())
}

fn unsigned<'a>(text: &'a str, probe: &mut Probe) -> &'a str {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        probe.rule("JJSON-NUMBER-ZEROS");
    }
    unsigned
}

fn int(text: &str, probe: &mut Probe) -> Option<String> {
    probe.rule("JJSON-INT");
    let digits = Some(unsigned(text, probe)).filter(|digits| all_digits(digits))?;
    if digits.trim_start_matches('0').len() >= 19 {
        probe.rule("JJSON-INT-RANGE");
    }
    text.parse::<i64>().ok().map(|int| int.to_string())
}

fn float(text: &str, probe: &mut Probe) -> Option<String> {
    probe.rule("JJSON-FLOAT");
    let unsigned = unsigned(text, probe);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    if ![whole, fraction, exponent].into_iter().all(all_digits) {
        return None;
    }
    let float: f64 = text.parse().ok()?;
    if float.is_infinite() {
        probe.rule("JJSON-FLOAT-FINITE");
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

fn date(text: &str, probe: &mut Probe) -> Option<String> {
    probe.rule("JJSON-DATE");
    let [year, month, day] = numbers(text, "9999-99-99")?;
    let leap = year % if year % 100 == 0 { 400 } else { 4 } == 0;
    let days = [
        0,
        31,
        28 + u32::from(leap),
        31,
        30,
        31,
        30,
        31,
        31,
        30,
        31,
        30,
        31,
    ];
    (day >= 1 && day <= *days.get(month as usize)?).then(|| text.to_owned())
}

fn time(text: &str, probe: &mut Probe) -> Option<String> {
    probe.rule("JJSON-TIME");
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let [hour, minute, second] = numbers(clock, "99:99:99")?;
    if second == 60 {
        probe.rule("JJSON-LEAP-SECOND");
    }
    if clock != text {
        probe.rule("JJSON-FRACTION");
    }
    let valid =
        hour < 24 && minute < 60 && second < 60 && all_digits(fraction) && fraction.len() <= 6;
    valid.then(|| match fraction.trim_end_matches('0') {
        "" => clock.to_owned(),
        trimmed => format!("{clock}.{trimmed}"),
    })
}

fn date_time(text: &str, probe: &mut Probe) -> Option<String> {
    let (day, clock) = text.split_once('T')?;
    Some(format!("{}T{}", date(day, probe)?, time(clock, probe)?))
}

fn zoned(text: &str, probe: &mut Probe) -> Option<String> {
    probe.rule("JJSON-ZONED");
    let (local, zone) = text.split_at(text.rfind(['Z', '+', '-'])?);
    let offset = |zone: &str| numbers(zone.strip_prefix(['+', '-'])?, "99:99");
    let valid = zone == "Z" || matches!(offset(zone), Some([..24, ..60]));
    date_time(local, probe)
        .filter(|_| valid)
        .map(|local| local + zone)
}
