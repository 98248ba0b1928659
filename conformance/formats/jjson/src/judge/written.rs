//! Judging the bytes that an encoder wrote.

use std::collections::BTreeSet;

use serde_json::Value;
use wireproof_core::codec::show_value;
use wireproof_core::fuzz::Probe;
use wireproof_core::{Failure, Observation, visible};
use wireproof_vectors::Catalogue;
use wireproof_vectors::Format;
use wireproof_vectors::codec::CodecCase;

use super::values::Comparison;
use crate::model::{self, Document, Invalid};

type Judged<T> = Result<T, Box<Failure>>;

/// Reads what was written with the model, so that a fault of the reference cannot hide one here.
pub(super) fn read(written: &[u8]) -> Judged<Document<'_>> {
    let read = model::document(written, &mut Probe::default());
    read.map_err(|first| invalid(model::wrong_length(written).unwrap_or(first)))
}

/// Checks that a writer may spell a document this way, and tells how it pads.
pub(super) fn check_spelling(document: &Document<'_>) -> Judged<Vec<Observation>> {
    let mut paddings = BTreeSet::new();
    for &(letter, field) in document.fields.iter().filter(|(letter, _)| *letter != 'b') {
        let text = field.split(|&byte| byte == 0).next().unwrap_or_default();
        if "tnz".contains(letter) && model::is_untrimmed(text) {
            let message = format!("the fraction of {} ends in a zero", visible::line(text));
            return Err(Box::new(Failure {
                rule: Some("JJSON-FRACTION-TRIM".into()),
                ..Failure::new("wrote an untrimmed fraction", message)
            }));
        }
        paddings.extend(padding(letter, text, &field[text.len()..]));
    }
    let observation = |seen: &str| Observation {
        point: "jjson-padding".into(),
        seen: seen.into(),
    };
    Ok(paddings.into_iter().map(observation).collect())
}

fn padding(letter: char, text: &[u8], rest: &[u8]) -> Option<&'static str> {
    match (letter, text, rest) {
        ('i', [b'0', _, ..] | [b'-', b'0', _, ..], _) => Some("leads integers with zeros"),
        (_, _, [] | [_]) => None,
        _ if rest.iter().all(|&byte| byte == 0) => Some("fills with break bytes"),
        _ => Some("leaves other bytes after the break"),
    }
}

/// Checks that a valid document holds the `expected` value.
pub(super) fn check_value(
    case: &CodecCase,
    expected: &Value,
    written: &Document<'_>,
) -> Judged<()> {
    let actual = written
        .json()
        .ok_or_else(|| wrong_value("its lists nest too deeply"))?;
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
pub(super) fn check_same_cells(read: &Document<'_>, written: &Document<'_>) -> Judged<()> {
    if read.schemas == written.schemas && read.tokens == written.tokens {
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

fn invalid(Invalid { rule, byte, .. }: Invalid) -> Box<Failure> {
    let broken = Catalogue::builtin(Format::Jjson).rule(rule);
    let summary = broken.map_or("", |rule| &rule.summary);
    let message = format!("from byte {byte} on, it breaks {rule}: {summary}");
    Box::new(Failure {
        rule: Some(rule.into()),
        ..Failure::new("wrote an invalid document", message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(rows: &str) -> Option<String> {
        let document = format!("0.6\n#l:2 #n:i:1\n#s:s:2\n{rows}");
        read(document.as_bytes()).err()?.rule
    }

    #[test]
    fn a_wrong_length_is_named_and_not_what_a_reader_would_meet() {
        assert_eq!(broken("1\n5\n1\né\n7\n"), None);
        for length in [0, 4, 6, 900] {
            let rule = broken(&format!("1\n{length}\n1\né\n7\n"));
            assert_eq!(rule.unwrap(), "JJSON-LIST-LENGTH");
        }
        assert_eq!(broken("1\n5\n2\né\n7\n").unwrap(), "JJSON-COUNT-MATCH");
    }
}
