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
    if let Some(output) = allowed
        .output
        .as_ref()
        .map(|output| output.to_vec())
        .filter(|output| output != written)
    {
        let failure = Failure::new(
            "wrote wrong bytes",
            "the bytes are not those that the text fixes",
        );
        return Err(Box::new(Failure {
            expected: show(codec, wire, &output),
            ..failure
        }));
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
