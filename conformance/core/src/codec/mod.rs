//! Judging a codec: an implementation that reads bytes as a value, and writes them.

mod answer;
mod export;
mod questions;
mod rules;

use std::sync::{Mutex, MutexGuard, PoisonError};

use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Case, Format};

use crate::sweep::{Reach, Sweep};
use crate::{
    Failure, Implementation, Judge, Members, Observation, Outcome, Reply, Settings, Starter, Stop,
    Subject, Unusable, Verdict, visible,
};
pub use answer::bytes_of;
pub(crate) use export::files;
pub use questions::show_value;
use questions::{Op, Question};
pub use rules::CodecRules;

const OPS: &str = "\
Offer any of these ops; one is enough to begin with.
  check   reads every value of the input, and returns nothing
  recode  returns the input's bytes decoded and encoded again
  decode  returns the input's value, in the protocol's JSON mapping
  encode  returns the bytes for the request's `value`, which is in that mapping
wireproof's docs/implementers/protocol.md gives the mapping.";

/// What a starter adapter says of a codec's ops, with `more` about its format.
pub fn starter(more: &str) -> Starter {
    Starter {
        ops: [OPS, more].concat(),
        first_op: "check",
        reads_path: false,
    }
}

/// The judge of a codec, once that has answered a trivial case.
pub fn judge(
    format: Format,
    rules: impl CodecRules + 'static,
    implementation: Box<dyn Implementation>,
    settings: &Settings,
) -> Result<Box<dyn Judge>, Unusable> {
    let judge = CodecJudge {
        format,
        rules: Box::new(rules),
        implementation: Mutex::new(implementation),
        settings: settings.clone(),
    };
    judge.check_alive()?;
    Ok(Box::new(judge))
}

struct CodecJudge {
    format: Format,
    rules: Box<dyn CodecRules>,
    implementation: Mutex<Box<dyn Implementation>>,
    settings: Settings,
}

impl CodecJudge {
    fn implementation(&self) -> MutexGuard<'_, Box<dyn Implementation>> {
        self.implementation
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// One answered op is enough: a fault in another is then blamed on the cases that meet it.
    fn check_alive(&self) -> Result<(), Unusable> {
        let implementation = &mut **self.implementation();
        let mut last =
            Stop::Skip("`hello` lists none of the ops check, decode, encode and recode".into());
        for op in Op::offered(implementation) {
            match self.ask_trivial(implementation, op) {
                Ok(()) => return Ok(()),
                Err(stop @ Stop::Wrong(Outcome::Fail | Outcome::Crash, _)) => last = stop,
                Err(stop) => return Err(implementation.give_up("a trivial case", stop)),
            }
        }
        Err(implementation.give_up("a trivial case", last))
    }

    fn ask_trivial(&self, implementation: &mut dyn Implementation, op: Op) -> Result<(), Stop> {
        let case = self.rules.trivial();
        let input = case
            .members()
            .next()
            .map(|member| member.input)
            .unwrap_or_default();
        let question = Question {
            op,
            input: (op != Op::Encode).then_some(&input),
        };
        implementation
            .ask(op.name(), question.fields(self.rules.as_ref(), &case))
            .map(drop)
    }

    fn judge_codec(
        &self,
        case: &Case,
        codec: &CodecCase,
        implementation: &mut dyn Implementation,
    ) -> Result<Verdict, Stop> {
        if let Some(op) = self
            .rules
            .needed_op(codec)
            .filter(|op| !implementation.offers(op))
        {
            let reason = format!("the adapter does not offer `{op}`");
            return Err(if self.settings.requires(op) {
                lacks(reason)
            } else {
                Stop::Skip(reason)
            });
        }
        if let Some(judged) = self.rules.judge_apart(codec, implementation) {
            return judged.map(|()| Verdict::pass());
        }
        let codec = self.rules.prepare(codec, implementation)?;
        let mut verdict = Verdict {
            members: Members::default(),
            ..Verdict::pass()
        };
        let ops = Op::offered(implementation);
        self.check_required(&codec, &ops)?;
        let mut skipped = "the adapter offers no op that can show it".to_owned();
        for (member, asked) in questions::plan(self.rules.as_ref(), &codec, &ops) {
            let mut answered = false;
            for op in asked {
                let question = Question {
                    op,
                    input: member.as_ref().map(|member| &member.input[..]),
                };
                match self.put(
                    case,
                    &codec,
                    &question,
                    implementation,
                    &mut verdict.observed,
                ) {
                    Ok(()) => answered = true,
                    Err(Stop::Skip(reason)) => skipped = reason,
                    Err(stop) => {
                        return Err(stop.with(|failure| {
                            failure.member = member.and_then(|member| member.label)
                        }));
                    }
                }
            }
            *(if answered {
                &mut verdict.members.judged
            } else {
                &mut verdict.members.skipped
            }) += 1;
        }
        verdict.observed.sort();
        verdict.observed.dedup();
        match verdict.members.judged {
            0 if self.settings.requires("all") && ops.len() == Op::ALL.len() => Err(lacks(skipped)),
            0 => Err(Stop::Skip(skipped)),
            _ => Ok(verdict),
        }
    }

    fn check_required(&self, case: &CodecCase, offered: &[Op]) -> Result<(), Stop> {
        let missing =
            |op: &Op| !offered.contains(op) && self.settings.requires(op.name()) && op.suits(case);
        Op::ALL.into_iter().find(missing).map_or(Ok(()), |op| {
            Err(lacks(format!("the adapter does not offer `{}`", op.name())))
        })
    }

    fn put(
        &self,
        case: &Case,
        codec: &CodecCase,
        question: &Question<'_>,
        implementation: &mut dyn Implementation,
        observed: &mut Vec<Observation>,
    ) -> Result<(), Stop> {
        let rules = self.rules.as_ref();
        let op = question.op;
        let judged = match implementation.ask(op.name(), question.fields(rules, codec)) {
            Ok(Reply::Unsupported(reason)) => {
                return Err(Stop::Skip(format!(
                    "unsupported: {}",
                    visible::line(reason.as_bytes())
                )));
            }
            Ok(Reply::Reject(reason)) => answer::refusal(rules, codec, op, &reason),
            Ok(Reply::Ok(value)) => {
                answer::acceptance(rules, codec, question, &value, implementation)
            }
            Err(stop @ Stop::Wrong(Outcome::Timeout, _)) => {
                // An op that hangs on everything would otherwise cost the time limit once per case.
                if let Err(again) = self.ask_trivial(implementation, op) {
                    return Err(implementation
                        .give_up(&format!("`{}` of a trivial case", op.name()), again)
                        .into());
                }
                Err(stop)
            }
            Err(stop) => Err(stop),
        };
        let choices = judged.map_err(|stop| {
            stop.with(|failure| {
                failure.message = format!("`{}`: {}", op.name(), failure.message);
                failure.input = rules.preamble(codec) + &question.show(rules, codec);
                if failure.stderr.is_empty() {
                    failure.stderr = implementation.log().to_owned();
                }
            })
        })?;
        observed.extend(
            case.open
                .clone()
                .zip(choices.outcome)
                .map(|(point, seen)| Observation { point, seen }),
        );
        observed.extend(choices.spelling);
        Ok(())
    }
}

fn lacks(message: String) -> Stop {
    Failure::new("lacks a required feature", message).into()
}

impl Judge for CodecJudge {
    fn subject(&self) -> Subject {
        self.implementation().subject(
            self.format,
            &[&Op::ALL.map(Op::name)[..], self.rules.extra_ops()].concat(),
        )
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
        if let Some(sweep) = Sweep::of(case) {
            return sweep.judge(case, self, Reach::of(self.settings.exhaustive));
        }
        let Body::Codec(codec) = &case.body else {
            return Ok(Verdict::skip("the case is for another format"));
        };
        self.judge_codec(case, codec, &mut **self.implementation())
            .or_else(Stop::into_verdict)
    }
}
