//! Matching one reply against the outcomes that a case allows.

use serde_json::Value;
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::{Allowed, CodecCase};

use super::CodecRules;
use super::questions::{Op, Question, show_value};
use crate::protocol::bad_reply;
use crate::{Failure, Implementation, Observation, Stop, visible};

/// The legal choices that a right answer showed.
#[derive(Default)]
pub(super) struct Choices {
    /// The outcome, where the case lists several and the answer tells them apart.
    pub(super) outcome: Option<String>,
    /// How a writer spelled it.
    pub(super) spelling: Vec<Observation>,
}

impl Choices {
    fn of(case: &CodecCase, allowed: &Allowed) -> Self {
        Self {
            outcome: (!case.either.is_empty()).then(|| allowed.label().to_owned()),
            spelling: Vec::new(),
        }
    }
}

pub(super) fn refusal(
    rules: &dyn CodecRules,
    case: &CodecCase,
    op: Op,
    reason: &str,
    implementation: &mut dyn Implementation,
) -> Result<Choices, Stop> {
    if rules.excuses_refusal(case, op.name(), reason, implementation)? {
        return Ok(Choices::default());
    }
    let outcomes = case.allowed();
    if let Some(allowed) = outcomes.iter().find(|allowed| allowed.reject) {
        return Ok(Choices::of(case, allowed));
    }
    let cause = if op == Op::Encode {
        "refused a valid value"
    } else {
        "refused valid input"
    };
    Err(Failure::new(
        cause,
        format!("refused with: {}", visible::line(reason.as_bytes())),
    )
    .into())
}

pub(super) fn acceptance(
    rules: &dyn CodecRules,
    case: &CodecCase,
    question: &Question<'_>,
    answer: &Value,
    implementation: &mut dyn Implementation,
) -> Result<Choices, Stop> {
    let outcomes: Vec<Allowed> = case
        .allowed()
        .into_iter()
        .filter(|allowed| !allowed.reject)
        .collect();
    match (question.op, &outcomes[..]) {
        (Op::Check | Op::Decode, []) => Err(wrongly_accepted(question.op, show_value(answer))),
        (Op::Check, [only]) => Ok(Choices::of(case, only)),
        (Op::Check, _) => Ok(Choices::default()),
        (Op::Decode, _) => decoded(rules, case, &outcomes, answer),
        (Op::Encode | Op::Recode, _) => {
            written(rules, case, &outcomes, question, answer, implementation)
        }
    }
}

fn decoded(
    rules: &dyn CodecRules,
    case: &CodecCase,
    outcomes: &[Allowed],
    actual: &Value,
) -> Result<Choices, Stop> {
    let fits = |allowed: &&Allowed| {
        allowed
            .json()
            .is_none_or(|expected| rules.same_value(case, &expected, actual))
    };
    outcomes
        .iter()
        .find(fits)
        .map(|allowed| Choices::of(case, allowed))
        .ok_or_else(|| {
            let expected = show_value(&outcomes.first().and_then(Allowed::json).into());
            let message = if outcomes.len() > 1 {
                "the value is none of those allowed"
            } else {
                "the value differs"
            };
            Failure {
                expected,
                actual: show_value(actual),
                ..Failure::new("read a wrong value", message)
            }
            .into()
        })
}

fn written(
    rules: &dyn CodecRules,
    case: &CodecCase,
    outcomes: &[Allowed],
    question: &Question<'_>,
    answer: &Value,
    implementation: &mut dyn Implementation,
) -> Result<Choices, Stop> {
    let bytes = bytes_of(answer)?;
    let mut first_fault = None;
    for allowed in outcomes {
        let judged = rules.judge_written(case, allowed, question.input, &bytes);
        match judged
            .and_then(|spelling| check_output(rules, case, allowed, &bytes).map(|()| spelling))
        {
            Ok(spelling) => {
                rules.follow_up(case, question.input, &bytes, &spelling, implementation)?;
                return Ok(Choices {
                    spelling,
                    ..Choices::of(case, allowed)
                });
            }
            Err(fault) => first_fault = first_fault.or(Some(fault)),
        }
    }
    let Some(mut fault) = first_fault else {
        return Err(wrongly_accepted(question.op, rules.show(case, &bytes)));
    };
    if fault.actual.is_empty() {
        fault.actual = rules.show(case, &bytes);
    }
    Err((*fault).into())
}

fn check_output(
    rules: &dyn CodecRules,
    case: &CodecCase,
    allowed: &Allowed,
    written: &[u8],
) -> Result<(), Box<Failure>> {
    match allowed.output.as_ref().map(Bytes::to_vec) {
        Some(output) if output != written => Err(Box::new(Failure {
            expected: rules.show(case, &output),
            ..Failure::new(
                "wrote wrong bytes",
                "the bytes are not those that the text fixes",
            )
        })),
        _ => Ok(()),
    }
}

/// The bytes in an answer that has to be hex.
pub fn bytes_of(answer: &Value) -> Result<Vec<u8>, Stop> {
    let bytes = answer.as_str().and_then(|digits| hex::decode(digits).ok());
    bytes.ok_or_else(|| {
        bad_reply(format!(
            "`ok` is not hex: {}",
            visible::line(answer.to_string().as_bytes())
        ))
        .into()
    })
}

fn wrongly_accepted(op: Op, actual: String) -> Stop {
    let cause = if op == Op::Encode {
        "wrote an invalid value"
    } else {
        "accepted invalid input"
    };
    let failure = Failure::new(cause, "it succeeded, but has to refuse");
    if op == Op::Check {
        failure
    } else {
        Failure {
            expected: "a refusal".into(),
            actual,
            ..failure
        }
    }
    .into()
}
