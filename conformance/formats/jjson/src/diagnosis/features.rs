//! What a document uses.

use wireproof_core::diagnosis::Features;
use wireproof_core::fuzz::Probe;
use wireproof_vectors::codec::CodecCase;

use crate::model::{self, Document, Token};

/// The rest of a long document adds time, and hardly a feature.
const MOST: usize = 256;

pub(crate) fn features(case: &CodecCase) -> Features {
    let mut features = Features::default();
    let bytes = super::document_of(case).unwrap_or_default();
    header(&bytes, &mut features);
    wrapping_numbers(&bytes, &mut features);
    match model::document(&bytes, &mut Probe::default()) {
        Ok(document) => rows(&document, &mut features),
        Err(invalid) => {
            let rest = &bytes[invalid.byte..];
            breach(rest, &mut features);
            if let Some((letter, size)) = invalid.field {
                field(letter, &rest[..size], &mut features);
            }
        }
    }
    features
}

/// The header need not be valid, since a fault may both refuse and accept the wrong ones.
fn header(bytes: &[u8], features: &mut Features) {
    let lines = bytes.split(|&byte| byte == b'\n').skip(1);
    let schemas = Vec::from_iter(lines.take_while(|line| line.starts_with(b"#")));
    features.add_count(schemas.len(), "schemas", "JJSON-SCHEMAS");
    for schema in schemas.iter().take(MOST) {
        let is_odd_space = |it: char| it.is_whitespace() && it != ' ';
        let has_odd_space = String::from_utf8_lossy(schema).contains(is_odd_space);
        features.add_if(
            has_odd_space,
            "other white space than a space in a schema",
            "",
        );
        let columns = Vec::from_iter(schema.split(|&byte| byte == b' '));
        features.add_count(columns.len(), "columns", "");
        for column in columns
            .iter()
            .take(MOST)
            .filter_map(|it| it.strip_prefix(b"#"))
        {
            let parts = Vec::from_iter(column.split(|&byte| byte == b':'));
            let (name, number) = (parts[0], parts[parts.len() - 1]);
            let is_odd = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
            features.add_if(name.iter().any(is_odd), "a sign in a name", "JJSON-NAME");
            features.add_if(name.is_empty(), "an empty name", "JJSON-NAME");
            features.add_if(!name.is_ascii(), "a non-ASCII name", "JJSON-NAME-UTF8");
            features.add_count(name.len(), "bytes in a name", "JJSON-NAME");
            features.add_if(parts.len() == 2, "a list column", "JJSON-LIST-SCHEMA");
            features.add_count(number.len(), "digits in a declaration", "");
            let is_zero = !number.is_empty() && number.iter().all(|&digit| digit == b'0');
            features.add_if(is_zero, "a declared zero", "");
        }
    }
}

/// One parser of digits may serve sizes, counts, lengths, values and exponents alike.
fn wrapping_numbers(bytes: &[u8], features: &mut Features) {
    let numbers = bytes.split(|byte| !byte.is_ascii_digit());
    let numbers = numbers.filter(|it| !it.is_empty()).take(MOST);
    for number in numbers.filter_map(|it| str::from_utf8(it).ok()?.parse::<u128>().ok()) {
        for bits in [32, 64] {
            if (1 << bits..(1 << bits) + 256).contains(&number) {
                features.add(format!("a number just past {bits} bits"), "");
            }
        }
    }
}

fn rows(document: &Document<'_>, features: &mut Features) {
    let count = |kind| {
        document
            .tokens
            .iter()
            .filter(|&token| *token == kind)
            .count()
    };
    let rows = count(Token::RowStart);
    features.add_if(rows > 0, "a row", "JJSON-SEPARATOR");
    features.add_count(rows, "rows", "JJSON-COUNT");
    let lists = count(Token::ListStart);
    features.add_if(lists > 0, "a list", "JJSON-LIST");
    features.add_if(lists > 0, "a list's length", "JJSON-LIST-LENGTH");
    for &(letter, bytes) in document.fields.iter().take(MOST) {
        field(letter, bytes, features);
    }
}

/// What stands where a document goes wrong. A lax parser of numbers takes it under several rules.
fn breach(rest: &[u8], features: &mut Features) {
    let piece = rest
        .split(|byte| b"\n\0".contains(byte))
        .next()
        .unwrap_or_default();
    for &byte in piece
        .iter()
        .take(MOST)
        .filter(|byte| !byte.is_ascii_alphanumeric())
    {
        match byte.is_ascii() {
            true => features.add(
                format!("{:?} in a faulty number or field", char::from(byte)),
                "",
            ),
            false => features.add("non-ASCII bytes in a faulty number or field", ""),
        }
    }
    let digits = piece.iter().filter(|byte| byte.is_ascii_digit()).count();
    features.add_count(digits, "digits in a faulty number or field", "");
}

fn field(letter: char, bytes: &[u8], features: &mut Features) {
    features.add_count(bytes.len(), "bytes in a field", "JJSON-FIELD");
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    let has = |wanted: &[u8]| text.iter().any(|byte| wanted.contains(byte));
    let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    features.add_if(
        letter != 'b' && text != bytes,
        "a break byte",
        "JJSON-BREAK",
    );
    features.add_if(
        "tnz".contains(letter) && has(b"."),
        "a fraction",
        "JJSON-FRACTION",
    );
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    features.add_removable(
        "if".contains(letter) && matches!(unsigned, [b'0', b'0'..=b'9', ..]),
        "leading zeros in a number",
        "JJSON-NUMBER-ZEROS",
    );
    features.add_removable(
        letter != 'b' && bytes[text.len()..].iter().any(|&byte| byte != 0),
        "other bytes after a break byte",
        "JJSON-BREAK-TAIL",
    );
    features.add_removable(
        "tnz".contains(letter) && model::is_untrimmed(text),
        "a fraction that ends in a zero",
        "JJSON-FRACTION-TRIM",
    );
    match letter {
        'b' => {
            features.add("bytes", "JJSON-BYTES");
            features.add_if(text != bytes, "a zero among bytes", "JJSON-BYTES");
        }
        's' => {
            features.add("a string", "JJSON-STRING");
            features.add_characters(text, "a string", "JJSON-STRING");
        }
        'y' => features.add("a boolean", "JJSON-BOOL"),
        'i' => {
            features.add("an integer", "JJSON-INT");
            features.add_if(has(b"-"), "a negative integer", "JJSON-INT");
            features.add_count(digits, "digits in an integer", "JJSON-INT");
        }
        'f' => {
            features.add("a float", "JJSON-FLOAT");
            features.add_if(text.starts_with(b"-"), "a negative float", "JJSON-FLOAT");
            features.add_if(has(b"eE"), "an exponent", "JJSON-FLOAT");
            features.add_count(digits, "digits in a float", "JJSON-FLOAT");
        }
        _ => {
            features.add_if(letter != 't', "a date", "JJSON-DATE");
            features.add_if(letter != 'd', "a time", "JJSON-TIME");
            features.add_if(letter == 'n', "a date and time with no zone", "JJSON-NAIVE");
            features.add_if(letter == 'z', "a zone", "JJSON-ZONED");
            features.add_if(letter == 'z' && !has(b"Z"), "an offset", "JJSON-ZONED");
        }
    }
}
