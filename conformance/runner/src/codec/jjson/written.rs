//! Judging the bytes that an encoder wrote.

use std::collections::BTreeSet;

use serde_json::Value;
use wireproof_jjson::{Document, Error, Event, Type, json};
use wireproof_report::{Failure, Observation, visible};
use wireproof_vectors::codec::CodecCase;

use super::values::Comparison;
use crate::codec::questions::show_value;

type Judged<T> = Result<T, Box<Failure>>;

/// Checks that `written` is a document that a writer may produce, and tells how it pads.
pub(super) fn check_spelling(written: &[u8]) -> Judged<Vec<Observation>> {
    let document = Document::open(written).map_err(invalid)?;
    let mut paddings = BTreeSet::new();
    for event in document.events() {
        let Event::Value { field, value, .. } = event.map_err(invalid)? else {
            continue;
        };
        let text = value.type_of().spelling(field);
        if matches!(value.type_of(), Type::Time | Type::Naive | Type::Zoned) && is_untrimmed(text) {
            let message = format!("the fraction of {} ends in a zero", visible::line(text));
            return Err(Box::new(Failure {
                rule: Some("JJSON-FRACTION-TRIM".into()),
                ..Failure::new("wrote an untrimmed fraction", message)
            }));
        }
        paddings.extend(padding(value.type_of(), text, &field[text.len()..]));
    }
    let observation = |seen: &str| Observation {
        point: "jjson-padding".into(),
        seen: seen.into(),
    };
    Ok(paddings.into_iter().map(observation).collect())
}

fn is_untrimmed(time: &[u8]) -> bool {
    let fraction = time.iter().skip_while(|&&byte| byte != b'.').skip(1);
    fraction.take_while(|byte| byte.is_ascii_digit()).last() == Some(&b'0')
}

fn padding(kind: Type, text: &[u8], rest: &[u8]) -> Option<&'static str> {
    match (kind, text, rest) {
        (Type::Int, [b'0', _, ..] | [b'-', b'0', _, ..], _) => Some("leads integers with zeros"),
        (_, _, [] | [_]) => None,
        _ if rest.iter().all(|&byte| byte == 0) => Some("fills with break bytes"),
        _ => Some("leaves other bytes after the break"),
    }
}

/// Checks that a valid document holds the `expected` value.
pub(super) fn check_value(case: &CodecCase, expected: &Value, written: &[u8]) -> Judged<()> {
    let mapping = json::decode(written).map_err(invalid)?;
    let actual: Value =
        serde_json::from_str(&mapping).map_err(|_| wrong_value("its lists nest too deeply"))?;
    if Comparison::of(case, expected).same_document(&actual) {
        return Ok(());
    }
    Err(Box::new(Failure {
        expected: show_value(expected),
        actual: show_value(&actual),
        ..*wrong_value("the document reads back as another value")
    }))
}

/// Checks that two valid documents hold the same, however deep they are.
pub(super) fn check_same_cells(read: &[u8], written: &[u8]) -> Judged<()> {
    // The reference spells each value one way, so equal values give equal bytes.
    let canonical = |bytes| wireproof_jjson::recode(bytes).map_err(invalid);
    if canonical(read)? == canonical(written)? {
        Ok(())
    } else {
        Err(wrong_value(
            "the document holds other cells than the one that was read",
        ))
    }
}

fn wrong_value(message: &str) -> Box<Failure> {
    Box::new(Failure::new("wrote a wrong value", message))
}

fn invalid(error: Error) -> Box<Failure> {
    Box::new(Failure {
        rule: error.rule().map(Into::into),
        ..Failure::new("wrote an invalid document", error.to_string())
    })
}
