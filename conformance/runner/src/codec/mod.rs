//! Judging a TDBIN or jalapenojson implementation through its adapter.

mod answer;
pub mod jjson;
mod questions;
mod rules;
pub mod tdbin;

use std::sync::{Mutex, MutexGuard, PoisonError};

use wireproof_report::{Failure, Members, Observation, Outcome, Subject, Verdict, visible};
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Case, Format};

use crate::adapter::{Adapter, Reply};
use crate::{Driver, Launcher, Settings, Stop, Unusable};
use questions::{Op, Question};
pub use rules::Rules;

pub(crate) struct CodecDriver {
    rules: Box<dyn Rules>,
    adapter: Mutex<Adapter>,
    settings: Settings,
}

impl CodecDriver {
    pub(crate) fn start(
        format: Format,
        rules: Box<dyn Rules>,
        launcher: Launcher,
        settings: &Settings,
    ) -> Result<Self, Unusable> {
        let adapter = Mutex::new(Adapter::start(launcher, format, settings.limits)?);
        let driver = Self {
            rules,
            adapter,
            settings: settings.clone(),
        };
        driver.check_alive()?;
        Ok(driver)
    }

    fn adapter(&self) -> MutexGuard<'_, Adapter> {
        self.adapter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One answered op is enough: a fault in another is then blamed on the cases that meet it.
    fn check_alive(&self) -> Result<(), Unusable> {
        let adapter = &mut *self.adapter();
        let mut last =
            Stop::Skip("`hello` lists none of the ops check, decode, encode and recode".into());
        for op in Op::offered(adapter) {
            match self.ask_trivial(adapter, op) {
                Ok(()) => return Ok(()),
                Err(stop @ Stop::Wrong(Outcome::Fail | Outcome::Crash, _)) => last = stop,
                Err(stop) => return Err(adapter.give_up("a trivial case", stop)),
            }
        }
        Err(adapter.give_up("a trivial case", last))
    }

    fn ask_trivial(&self, adapter: &mut Adapter, op: Op) -> Result<(), Stop> {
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
        adapter
            .ask(op.name(), question.fields(self.rules.as_ref(), &case))
            .map(drop)
    }

    fn judge_codec(
        &self,
        case: &Case,
        codec: &CodecCase,
        adapter: &mut Adapter,
    ) -> Result<Verdict, Stop> {
        if let Some(op) = self.rules.needed_op(codec).filter(|op| !adapter.offers(op)) {
            let reason = format!("the adapter does not offer `{op}`");
            return Err(if self.settings.requires(op) {
                lacks(reason)
            } else {
                Stop::Skip(reason)
            });
        }
        if let Some(judged) = self.rules.judge_apart(codec, adapter) {
            return judged.map(|()| Verdict::pass());
        }
        let codec = self.rules.prepare(codec, adapter)?;
        let mut verdict = Verdict {
            members: Members::default(),
            ..Verdict::pass()
        };
        let ops = Op::offered(adapter);
        self.check_required(&codec, &ops)?;
        let mut skipped = "the adapter offers no op that can show it".to_owned();
        for (member, asked) in questions::plan(self.rules.as_ref(), &codec, &ops) {
            let mut answered = false;
            for op in asked {
                let question = Question {
                    op,
                    input: member.as_ref().map(|member| &member.input[..]),
                };
                match self.put(case, &codec, &question, adapter, &mut verdict.observed) {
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
        adapter: &mut Adapter,
        observed: &mut Vec<Observation>,
    ) -> Result<(), Stop> {
        let rules = self.rules.as_ref();
        let op = question.op;
        let judged = match adapter.ask(op.name(), question.fields(rules, codec)) {
            Ok(Reply::Unsupported(reason)) => {
                return Err(Stop::Skip(format!(
                    "unsupported: {}",
                    visible::line(reason.as_bytes())
                )));
            }
            Ok(Reply::Reject(reason)) => answer::refusal(rules, codec, op, &reason),
            Ok(Reply::Ok(value)) => answer::acceptance(rules, codec, question, &value, adapter),
            Err(stop @ Stop::Wrong(Outcome::Timeout, _)) => {
                // An op that hangs on everything would otherwise cost the time limit once per case.
                if let Err(again) = self.ask_trivial(adapter, op) {
                    return Err(adapter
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
                    failure.stderr = adapter.stderr().to_owned();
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

impl Driver for CodecDriver {
    fn subject(&self) -> Subject {
        self.adapter()
            .subject(&[&Op::ALL.map(Op::name)[..], self.rules.extra_ops()].concat())
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
        let Body::Codec(codec) = &case.body else {
            return Ok(Verdict::skip("the case is for another format"));
        };
        self.judge_codec(case, codec, &mut self.adapter())
            .or_else(Stop::into_verdict)
    }
}
