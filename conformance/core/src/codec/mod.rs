//! Judging a codec: an implementation that reads bytes as a value, and writes them.

mod answer;
mod capabilities;
mod export;
mod open;
mod questions;
mod rules;

use std::sync::{Mutex, MutexGuard, PoisonError};

use wireproof_vectors::codec::{CodecCase, Member};
use wireproof_vectors::{Body, Case, Class, Format};

use crate::sweep::{Reach, Sweep};
use crate::{
    Implementation, Judge, Members, Observation, Outcome, Reply, Settings, Starter, Stop, Subject,
    Unusable, Verdict, capability,
};
pub use answer::bytes_of;
use capabilities::{Capabilities, Inquiry};
pub(crate) use export::files;
pub use open::{allow_anything, allow_refusal, is_printable};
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
        published: Vec::new(),
    }
}

/// The judge of a codec, once that has answered a trivial case.
pub fn judge(
    format: Format,
    rules: impl CodecRules + 'static,
    implementation: Box<dyn Implementation>,
    settings: &Settings,
) -> Result<Box<dyn Judge>, Unusable> {
    let mut judge = CodecJudge {
        format,
        rules: Box::new(rules),
        implementation: Mutex::new(implementation),
        settings: settings.clone(),
        capabilities: Capabilities::default(),
    };
    judge.capabilities.steady = judge.check_alive()?;
    Ok(Box::new(judge))
}

struct CodecJudge {
    format: Format,
    rules: Box<dyn CodecRules>,
    implementation: Mutex<Box<dyn Implementation>>,
    settings: Settings,
    capabilities: Capabilities,
}

impl CodecJudge {
    fn implementation(&self) -> MutexGuard<'_, Box<dyn Implementation>> {
        self.implementation
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// One answered op is enough: a fault in another is then blamed on the cases that meet it.
    /// It gives that op, unless each answer was `unsupported`.
    fn check_alive(&self) -> Result<Option<Op>, Unusable> {
        let implementation = &mut **self.implementation();
        let mut last =
            Stop::Skip("`hello` lists none of the ops check, decode, encode and recode".into());
        let mut is_alive = false;
        for op in Op::offered(implementation) {
            match self.ask_trivial(implementation, op) {
                Ok(Reply::Unsupported(_)) => is_alive = true,
                Ok(_) => return Ok(Some(op)),
                Err(stop @ Stop::Wrong(Outcome::Fail | Outcome::Crash, _)) => last = stop,
                Err(stop) => return Err(implementation.give_up("a trivial case", stop)),
            }
        }
        match is_alive {
            true => Ok(None),
            false => Err(implementation.give_up("a trivial case", last)),
        }
    }

    fn ask_trivial(&self, implementation: &mut dyn Implementation, op: Op) -> Result<Reply, Stop> {
        let fields = Question::plain_fields(op, self.rules.as_ref(), &self.rules.trivial());
        implementation.ask(op.name(), fields)
    }

    fn judge_codec(
        &self,
        case: &Case,
        codec: &CodecCase,
        ops: &[Op],
        turn: usize,
        implementation: &mut dyn Implementation,
    ) -> Result<Verdict, Stop> {
        let needed = self.rules.needed_op(codec);
        if let Some(op) = needed.filter(|op| !implementation.offers(op)) {
            return Err(self.lacks(op, vec![capability::op(op)]));
        }
        let prepared = match self.rules.judge_apart(codec, implementation) {
            Some(Ok(())) => return Ok(Verdict::pass()),
            Some(Err(stop)) => Err(stop),
            None => self.rules.prepare(codec, implementation),
        };
        let needed = needed.unwrap_or_default();
        let codec = prepared.map_err(|stop| self.excuse(stop, needed, codec, implementation))?;
        let mut verdict = Verdict {
            members: Members::default(),
            ..Verdict::pass()
        };
        let is_absent = |op: &Op| !implementation.offers(op.name()) && op.suits(&codec);
        let absent = Vec::from_iter(Op::ALL.into_iter().filter(is_absent));
        if let Some(op) = absent.iter().find(|op| self.settings.requires(op.name())) {
            return Err(Stop::required(&[capability::op(op.name())]));
        }
        let (mut lack, mut declined) = (None, None);
        let plan = questions::plan(self.rules.as_ref(), &codec, ops);
        for ((member, mut asked), turn) in plan.zip(turn..) {
            if let Some(member) = member.as_ref().filter(|_| !self.settings.exhaustive) {
                questions::spare(&mut asked, &codec, member, turn);
            }
            let mut answered = false;
            for op in asked {
                let question = Question {
                    op,
                    input: member.as_ref().map(|member| &member.input[..]),
                };
                let put = self.put(
                    case,
                    &codec,
                    &question,
                    implementation,
                    &mut verdict.observed,
                );
                match put.map_err(|stop| self.excuse(stop, op.name(), &codec, implementation)) {
                    Ok(()) => answered = true,
                    Err(stop @ Stop::Lacks(_)) => lack = Some(stop),
                    // Another op or member may still show a fault.
                    Err(stop @ Stop::Declined(_)) => declined = declined.or(Some(stop)),
                    Err(stop) => {
                        return Err(stop.with(|failure| name_member(failure, case, &codec, member)));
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
        match (declined, verdict.members.judged) {
            (Some(declined), _) => Err(declined),
            (None, 0) => Err(lack.unwrap_or_else(|| {
                let wanted = absent.first().map(|op| capability::op(op.name()));
                Stop::Lacks(Vec::from_iter(wanted))
            })),
            (None, _) => Ok(verdict),
        }
    }

    /// Turns an `unsupported` into a lack, if it is one.
    fn excuse(
        &self,
        stop: Stop,
        op: &str,
        case: &CodecCase,
        implementation: &mut dyn Implementation,
    ) -> Stop {
        let Stop::Declined(_) = stop else {
            return stop;
        };
        let mut inquiry = Inquiry {
            rules: self.rules.as_ref(),
            capabilities: &self.capabilities,
            case,
            implementation,
        };
        match inquiry.lacking(op) {
            Ok(lacking) if lacking.is_empty() => stop,
            Ok(lacking) => self.lacks(op, lacking),
            Err(unusable) => unusable.into(),
        }
    }

    fn lacks(&self, op: &str, mut lacking: Vec<String>) -> Stop {
        lacking.sort();
        lacking.dedup();
        let lacks_op = lacking.contains(&capability::op(op));
        let is_named = self
            .settings
            .require
            .iter()
            .any(|name| name.eq_ignore_ascii_case(op));
        let is_among_all = self.settings.requires("all") && !self.rules.is_beyond_the_text(op);
        if is_among_all || (lacks_op && is_named) {
            Stop::required(&lacking)
        } else {
            Stop::Lacks(lacking)
        }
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
        let reply = implementation.ask(op.name(), question.fields(rules, codec));
        if let Ok(Reply::Ok(_) | Reply::Reject(_)) = reply {
            self.capabilities.known.answered(op.name());
        }
        let judged = match reply {
            Ok(Reply::Unsupported(reason)) => return Err(Stop::declined(op.name(), &reason)),
            Ok(Reply::Reject(reason)) => answer::refusal(rules, codec, op, &reason, implementation),
            Ok(Reply::Ok(value)) => {
                answer::acceptance(rules, codec, question, &value, implementation)
            }
            Err(stop @ Stop::Wrong(Outcome::Timeout, _)) => {
                // An op that hangs on everything would otherwise cost the time limit once per case.
                // If it does not even start again, the next case finds that out, and this hang is kept.
                if let Err(again @ Stop::Wrong(..)) = self.ask_trivial(implementation, op) {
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
                if op == Op::Encode && case.class == Class::Reader {
                    failure.class = Some(Class::Writer);
                }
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

/// Says which member of a family failed, and keeps it as a case of its own.
fn name_member(
    failure: &mut crate::Failure,
    case: &Case,
    codec: &CodecCase,
    member: Option<Member>,
) {
    if let Some(Member {
        label: label @ Some(_),
        input,
    }) = member
    {
        let alone = CodecCase {
            input: Some(input[..].into()),
            family: None,
            ..codec.clone()
        };
        failure.member = label;
        failure.smallest = Some(Box::new(case.with_body(Body::Codec(Box::new(alone)))));
    }
}

impl Judge for CodecJudge {
    fn subject(&self) -> Subject {
        let ops = [&Op::ALL.map(Op::name)[..], self.rules.extra_ops()].concat();
        let subject = self.implementation().subject(self.format, &ops);
        self.capabilities.known.correct(subject)
    }

    fn finish(&self) -> Result<(), Stop> {
        self.implementation().finish()
    }

    fn glance(&self, case: &Case) -> Result<Verdict, Unusable> {
        let glanced = case.body.codec().and_then(|codec| {
            let implementation = &mut **self.implementation();
            let fits = |op: &Op| implementation.offers(op.name()) && op.suits(codec);
            let op = [Op::Recode, Op::Decode].into_iter().find(fits)?;
            Some(self.judge_codec(case, codec, &[op], 0, implementation))
        });
        glanced.map_or_else(|| self.judge(case), |it| it.or_else(Stop::into_verdict))
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Unusable> {
        // A sweep stays with one process, since some of its members are about those before them.
        let (mut implementation, mut turn) = (self.implementation(), 0);
        let ops = Op::offered(&**implementation);
        let mut plain = |case: &Case| {
            let Body::Codec(codec) = &case.body else {
                return Ok(Verdict::skip("the case is for another format"));
            };
            turn += 1;
            self.judge_codec(case, codec, &ops, turn - 1, &mut **implementation)
                .or_else(Stop::into_verdict)
        };
        match Sweep::of(case) {
            Some(sweep) => sweep.judge_with(case, Reach::of(self.settings.exhaustive), &mut plain),
            None => plain(case),
        }
    }
}
