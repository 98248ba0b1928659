//! Holding a written body against the value that it has to have.

use std::collections::BTreeSet;

use crate::tree::{Dialect, Mismatch, OpenForm, Slot, open_forms};
use wireproof_core::Failure;
use wireproof_tdbin::{Codec, Value};
use wireproof_vectors::codec::{CodecCase, Wire};

use super::Judged;
use super::any::any_form;
use crate::judge::{broke, of_writer, show};
use crate::model::{self, Model};
use wireproof_core::codec::show_value;

/// A type for which the text allows two forms. Each layout has one such, so they never meet.
struct TwoForms {
    form: OpenForm,
    point: &'static str,
    /// What a writer is seen to do in the usual dialect, and in the other.
    seen: [&'static str; 2],
    other: Dialect,
}

const TWO_FORMS: [TwoForms; 2] = [
    TwoForms {
        form: OpenForm::NestedOption,
        point: "tdbin-nested-option",
        seen: ["writes Some first", "writes None first"],
        other: Dialect {
            none_first: true,
            raw_optional_ints: false,
        },
    },
    TwoForms {
        form: OpenForm::OptionalIntColumn,
        point: "tdbin-optional-int-column",
        seen: ["writes a block", "writes words"],
        other: Dialect {
            none_first: false,
            raw_optional_ints: true,
        },
    },
];

/// Judges a body that has to hold `value`.
pub(super) fn known_value(codec: &Codec, case: &CodecCase, value: &Value, body: &[u8]) -> Judged {
    let forms = open_forms(codec.types());
    if forms.contains(&OpenForm::Unplanned) {
        return any_form(body)
            .map(|()| BTreeSet::new())
            .map_err(|failure| of_writer(case, failure));
    }
    let tree = |dialect| Slot::message(codec.types(), value, dialect);
    let usual = tree(Dialect::default());
    let mut verdict = usual.admits(body);
    // Only a value that the dialects write differently shows a choice.
    if let Some(two) = TWO_FORMS.iter().find(|it| forms.contains(&it.form))
        && let other = tree(two.other)
        && other.write() != usual.write()
    {
        let noting = |seen, mut choices: BTreeSet<_>| {
            choices.insert((two.point, seen));
            choices
        };
        verdict = match (verdict, other.admits(body)) {
            (Ok(choices), _) => Ok(noting(two.seen[0], choices)),
            (Err(_), Ok(choices)) => Ok(noting(two.seen[1], choices)),
            (Err(mismatch), Err(_)) => Err(mismatch),
        };
    }
    verdict.map_err(|mismatch| diagnose(codec, case, value, &usual, body, mismatch))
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
    let json = |value| show_value(&model::json(codec.types(), value));
    match Model::with_room(Model::AMPLE).message(codec.types(), body) {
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
