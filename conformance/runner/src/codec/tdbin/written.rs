//! Judging a writer's bytes by the text.

use std::collections::BTreeSet;

use wireproof_report::{Failure, Observation};
use wireproof_shapes::{Choice, Dialect, Mismatch, OpenForm, Slot, open_forms};
use wireproof_tdbin::{Code, Codec, Value, survey};
use wireproof_vectors::codec::{Allowed, CodecCase, Wire};

use super::{broke, envelope, library_wire, of_writer, show, wire_of};
use crate::codec::questions::show_value;

type Judged = Result<BTreeSet<Choice>, Box<Failure>>;

/// `codec` is absent where the reference refuses a schema that the text lets others take.
pub(super) fn judge(
    codec: Option<&Codec>,
    case: &CodecCase,
    allowed: &Allowed,
    read: Option<&[u8]>,
    written: &[u8],
) -> Result<Vec<Observation>, Box<Failure>> {
    let wire = wire_of(case);
    let mut choices = BTreeSet::new();
    let blame = |failure| of_writer(case, failure);
    let bodies = envelope::bodies(wire, written).map_err(blame)?;
    for frame in envelope::frames_of(wire, written)? {
        envelope::check_packing(wire, read, &frame).map_err(blame)?;
        if wire != Wire::Stream {
            choices.insert((
                "tdbin-frame-hash",
                if frame.hash.is_some() {
                    "writes it"
                } else {
                    "leaves it out"
                },
            ));
        }
    }
    let messages = codec.and_then(|codec| match (allowed.json(), read) {
        (Some(json), _) => codec.messages_from_json(library_wire(wire), &json).ok(),
        (None, Some(read)) if case.unprintable => codec.read(library_wire(wire), read).ok(),
        (None, _) => None,
    });
    match (codec.zip(messages), bodies) {
        (Some((codec, messages)), Some(bodies)) if messages.len() == bodies.len() => {
            for (message, body) in messages.iter().zip(bodies) {
                choices.extend(known_value(codec, case, message, &body)?);
            }
        }
        (Some((_, messages)), Some(bodies)) => {
            let message = format!(
                "{} message(s) became {} frame(s)",
                messages.len(),
                bodies.len()
            );
            return Err(broke("TDBIN-MSG-STREAM", "wrote a wrong value", message));
        }
        (Some(_), None) => {
            return Err(blame(broke(
                "TDBIN-PACK-RUNS",
                "wrote unreached words",
                "the body unpacks to far more than the value needs",
            )));
        }
        // Its value is too deep or too large for the reference, and may be for a survey too.
        (None, _) if case.unprintable => {}
        (None, bodies) => bodies
            .iter()
            .flatten()
            .try_for_each(|body| any_value(codec, body))
            .map_err(blame)?,
    }
    Ok(choices
        .into_iter()
        .map(|(point, seen)| Observation {
            point: point.into(),
            seen: seen.into(),
        })
        .collect())
}

/// Judges a body that has to hold `value`.
fn known_value(codec: &Codec, case: &CodecCase, value: &Value, body: &[u8]) -> Judged {
    let forms = open_forms(codec.types());
    if forms.contains(&OpenForm::Unplanned) {
        return any_form(body)
            .map(|()| BTreeSet::new())
            .map_err(|failure| of_writer(case, failure));
    }
    let usual = Slot::message(codec.types(), value, Dialect::default());
    let mismatch = match usual.admits(body) {
        Ok(choices) => {
            return Ok(with_dialect(
                choices,
                codec,
                value,
                Dialect::default(),
                &forms,
            ));
        }
        Err(mismatch) => mismatch,
    };
    let (nested, ints) = (
        forms.contains(&OpenForm::NestedOption),
        forms.contains(&OpenForm::OptionalIntColumn),
    );
    if nested || ints {
        let other = Dialect {
            none_first: nested,
            raw_optional_ints: ints,
        };
        if let Ok(choices) = Slot::message(codec.types(), value, other).admits(body) {
            return Ok(with_dialect(choices, codec, value, other, &forms));
        }
    }
    Err(diagnose(codec, case, value, &usual, body, mismatch))
}

/// Adds the dialect to the choices, if the other one would have given other bytes.
fn with_dialect(
    mut choices: BTreeSet<Choice>,
    codec: &Codec,
    value: &Value,
    dialect: Dialect,
    forms: &BTreeSet<OpenForm>,
) -> BTreeSet<Choice> {
    let other = Dialect {
        none_first: !dialect.none_first,
        raw_optional_ints: !dialect.raw_optional_ints,
    };
    let body = |dialect| Slot::message(codec.types(), value, dialect).write();
    let choice = if forms.contains(&OpenForm::NestedOption) {
        (
            "tdbin-nested-option",
            if dialect.none_first {
                "writes None first"
            } else {
                "writes Some first"
            },
        )
    } else if forms.contains(&OpenForm::OptionalIntColumn) {
        (
            "tdbin-optional-int-column",
            if dialect.raw_optional_ints {
                "writes words"
            } else {
                "writes a block"
            },
        )
    } else {
        return choices;
    };
    choices.extend((body(dialect) != body(other)).then_some(choice));
    choices
}

/// Tells a wrong value, which may be the reader's doing, from a wrong spelling of the right one.
fn diagnose(
    codec: &Codec,
    case: &CodecCase,
    value: &Value,
    usual: &Slot,
    body: &[u8],
    mismatch: Mismatch,
) -> Box<Failure> {
    let at_word = format!("word {}: {}", mismatch.word, mismatch.message);
    let json = |value| show_value(&codec.to_json(value).unwrap_or_default());
    match codec.decode(body) {
        Ok(held) if held != *value && case.input.is_some() && !case.unprintable => {
            Box::new(Failure {
                expected: json(value),
                actual: json(&held),
                ..Failure::new(
                    "wrote a wrong value",
                    format!("the bytes hold another value; {at_word}"),
                )
            })
        }
        _ => {
            let mut failure = broke(mismatch.rule, mismatch.cause, at_word);
            failure.expected = show(Some(codec), Wire::Bare, &usual.write());
            failure.actual = show(Some(codec), Wire::Bare, body);
            of_writer(case, failure)
        }
    }
}

/// Judges a body whose value is the subject's to choose.
fn any_value(codec: Option<&Codec>, body: &[u8]) -> Result<(), Box<Failure>> {
    match codec.map(|codec| codec.verify(body)) {
        Some(Err(error)) if error.code() == Code::InvalidDecimal => Err(broke(
            "TDBIN-PRIM-MAP",
            "wrote an invalid message",
            error.to_string(),
        )),
        _ => any_form(body),
    }
}

/// What holds for any schema: a sound structure, in preorder, with nothing left over.
fn any_form(body: &[u8]) -> Result<(), Box<Failure>> {
    let (mut free, mut misplaced) = (1, None);
    let surveyed = survey(None, body, |object| {
        if object.words > 0 && object.start != free {
            misplaced.get_or_insert(object.pointer);
        }
        free += object.words;
    });
    match (surveyed, misplaced) {
        // Depth 65 is the subject's to allow.
        (Err(error), _) if error.code() == Code::DepthExceeded => Ok(()),
        (Err(error), _) => Err(broke(
            error.rule().unwrap_or("TDBIN-SAFE"),
            "wrote an invalid message",
            error.to_string(),
        )),
        (_, Some(word)) => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote an object out of place",
            format!("word {word}: its target does not follow the object before"),
        )),
        _ if 8 * free < body.len() => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote unreached words",
            format!("word {free} follows the last object"),
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use wireproof_tdbin::Layout;

    use super::*;

    const TEXT: &str = "type T { a: String, b: Option<String> }";
    const EMPTY: &str = r#"{"a": "", "b": ""}"#;
    const TWO_SLOTS: u64 = 2 << 48;
    const SEVEN: (&str, &str) = ("type T { a: Int }", r#"{"a": "7"}"#);

    fn body(words: &[u64]) -> Vec<u8> {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn list(offset: u64, element: u64, count: u64) -> u64 {
        1 | offset << 2 | element << 32 | count << 35
    }

    fn frame(flags: u8, payload: &[u8]) -> Vec<u8> {
        [
            b"TDB1",
            &[1, flags, 0, 0],
            &(payload.len() as u32).to_le_bytes(),
            payload,
        ]
        .concat()
    }

    /// What the writer was seen to choose, or the rule that it broke.
    fn verdict(
        layout: Layout,
        wire: Wire,
        (source, value): (&str, &str),
        written: &[u8],
    ) -> Result<Vec<String>, String> {
        let codec = Codec::new(source, "T", layout).unwrap();
        let case = CodecCase {
            wire: Some(wire),
            value: Some(value.into()),
            ..CodecCase::default()
        };
        match judge(Some(&codec), &case, &case.allowed()[0], None, written) {
            Ok(choices) => Ok(choices.into_iter().map(|choice| choice.seen).collect()),
            Err(failure) => Err(failure.rule.unwrap_or(failure.cause)),
        }
    }

    fn rows(source: &str, value: &str, words: &[u64]) -> Result<Vec<String>, String> {
        verdict(Layout::Rows, Wire::Bare, (source, value), &body(words))
    }

    fn columns(source: &str, value: &str, words: &[u64]) -> Result<Vec<String>, String> {
        verdict(Layout::Columns, Wire::Bare, (source, value), &body(words))
    }

    #[test]
    fn only_a_required_empty_field_may_be_null() {
        assert_eq!(
            rows(TEXT, EMPTY, &[TWO_SLOTS, 0, list(0, 2, 0)]).unwrap(),
            ["writes null"]
        );
        assert_eq!(
            rows(TEXT, EMPTY, &[TWO_SLOTS, list(1, 2, 0), list(0, 2, 0)]).unwrap(),
            ["writes it out"]
        );
        assert_eq!(
            rows(TEXT, EMPTY, &[TWO_SLOTS, 0, 0]).unwrap_err(),
            "TDBIN-PRIM-MAP"
        );
    }

    #[test]
    fn bytes_that_decode_still_have_to_keep_the_writers_rules() {
        let value = r#"{"a": "x", "b": "y"}"#;
        let in_order = [TWO_SLOTS, list(1, 2, 1), list(1, 2, 1), 0x78, 0x79];
        assert!(rows(TEXT, value, &in_order).unwrap().is_empty());
        let wrong: [(&[u64], &str); 4] = [
            (
                &[TWO_SLOTS, list(2, 2, 1), list(0, 2, 1), 0x79, 0x78],
                "TDBIN-ENC-ORDER",
            ),
            (&[&in_order[..], &[0]].concat(), "TDBIN-ENC-ORDER"),
            (&[&in_order[..4], &[0x2079]].concat(), "TDBIN-ENC-ZERO"),
            (
                &[3 << 48, list(2, 2, 1), list(2, 2, 1), 0, 0x78, 0x79],
                "TDBIN-REC-ALLOC",
            ),
        ];
        for (words, rule) in wrong {
            assert_eq!(rows(TEXT, value, words).unwrap_err(), rule);
        }
        let absent = rows(
            "type T { a: Option<Int> }",
            r#"{"a": null}"#,
            &[2 << 32, 0, 5],
        );
        assert_eq!(absent.unwrap_err(), "TDBIN-PRIM-OPTION");
    }

    #[test]
    fn a_struct_of_no_words_lies_anywhere_inside_the_body() {
        let (source, value) = (
            "type T { a: Option<U>, b: Option<U> }\ntype U {}",
            r#"{"a": {}, "b": null}"#,
        );
        assert_eq!(
            rows(source, value, &[TWO_SLOTS, 1 << 2, 0]).unwrap(),
            ["writes another offset"]
        );
        assert_eq!(
            rows(source, value, &[TWO_SLOTS, 2 << 2, 0]).unwrap_err(),
            "TDBIN-SAFE-BOUNDS"
        );
    }

    #[test]
    fn any_nan_passes_but_infinity_does_not() {
        let written = |bits| rows("type T { a: Float }", r#"{"a": "NaN"}"#, &[1 << 32, bits]);
        assert!(written(u64::MAX).is_ok());
        assert!(written(f64::INFINITY.to_bits()).is_err());
    }

    #[test]
    fn an_inner_option_takes_either_order() {
        let written = |tag| {
            rows(
                "type T { a: Option<Option<Int>> }",
                r#"{"a": ["5"]}"#,
                &[1 << 48, 2 << 32, tag, 5],
            )
        };
        assert_eq!(written(0).unwrap(), ["writes Some first"]);
        assert_eq!(written(1).unwrap(), ["writes None first"]);
        assert!(written(2).is_err());
    }

    #[test]
    fn a_block_has_the_smallest_width_and_only_one_value_frees_its_floor() {
        let block = |value, length, words: &[u64]| {
            columns(
                "type T { a: List<Int> }",
                value,
                &[&[1 << 48, list(0, 2, length)], words].concat(),
            )
        };
        assert_eq!(
            block(r#"{"a": ["0"]}"#, 21, &[1, 9 << 32, 0]).unwrap(),
            ["writes another floor"]
        );
        let two = r#"{"a": ["0", "1"]}"#;
        assert!(block(two, 21, &[2, 2 << 32, 0]).is_ok());
        assert_eq!(
            block(two, 22, &[2, 2 << 32, 1 << 32]).unwrap_err(),
            "TDBIN-COL-INTBLOCK"
        );
    }

    #[test]
    fn a_list_with_no_plan_needs_only_a_sound_form() {
        let written =
            |words: &[u64]| columns("type T { a: List<List<Bool>> }", r#"{"a": [[]]}"#, words);
        assert!(written(&[1 << 48, list(0, 4, 1), 0]).is_ok());
        assert_eq!(written(&[1 << 48, 3]).unwrap_err(), "TDBIN-PTR-RESERVED");
    }

    #[test]
    fn packing_is_judged_by_unpacking_and_by_its_tags() {
        let packed = |written: Vec<u8>| verdict(Layout::Rows, Wire::Packed, SEVEN, &written);
        assert_eq!(
            packed(frame(1, b"\x10\x01\x01\x07")).unwrap(),
            ["leaves it out"]
        );
        assert_eq!(
            packed(frame(1, b"\x10\x01\x03\x07\x00")).unwrap_err(),
            "TDBIN-PACK-WORD"
        );
        assert_eq!(
            packed(frame(1, b"\x10\x01\x01")).unwrap_err(),
            "TDBIN-PACK-RUNS"
        );
        assert_eq!(
            packed(frame(0, &body(&[1 << 32, 7]))).unwrap_err(),
            "TDBIN-PACK"
        );
        assert_eq!(
            packed(frame(5, b"\x10\x01\x01\x07")).unwrap_err(),
            "TDBIN-MSG-FRAME"
        );
    }

    #[test]
    fn a_stream_has_a_frame_for_each_message() {
        let one = frame(0, &body(&[1 << 32, 7]));
        let stream = |written: &[u8]| {
            verdict(
                Layout::Rows,
                Wire::Stream,
                (SEVEN.0, r#"[{"a": "7"}, {"a": "7"}]"#),
                written,
            )
        };
        assert!(stream(&one.repeat(2)).is_ok());
        assert_eq!(stream(&one).unwrap_err(), "TDBIN-MSG-STREAM");
    }
}
