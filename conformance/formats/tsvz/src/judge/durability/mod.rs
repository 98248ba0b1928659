//! The class `durability`: what a tool does when a call fails, the power goes or a rival runs.
//!
//! A trial's operations are first recorded undisturbed (`run`), in each `form` of its store. Its
//! method then disturbs them, and `promises` says which rows the store may be left with.

mod conflict;
mod damage;
mod failing;
mod form;
mod interleavings;
mod operation;
mod power;
mod promises;
mod run;
mod timeline;
mod users;

use std::collections::BTreeSet;

use wireproof_core::{Failure, Observation, Outcome, Settings, Stop, Unusable, Verdict};
use wireproof_runner::watch::{Record, Steering, Watch};

use super::disk::Folder;
use super::tool::{Output, Tool};
use crate::scenario::{Feature, Method, Trial};
use form::Form;
use operation::{Operation, Rows};
use run::Run;

/// The name under which `--require` asks for the class.
pub(super) const FEATURE: &str = "durability";

/// How the reason begins for which a tool's calls do not tell its whole story.
const UNFOLLOWED: &str = "cannot follow the tool, which";

/// Why a tool's calls cannot be watched, if so.
pub(super) fn probe(tool: &Tool) -> Result<(), Stop> {
    let folder = Folder::with_log("a\t1\n")?;
    let watch = Watch::new(folder.path())?;
    let command = tool.command(&folder, &["set", "s.tsvz", "b", "2"]);
    let ended = Output::of(&mut watch.spawn(command, tool.limits)?);
    let record = watch.record();
    require_whole(&record)?;
    match ended {
        Ok(output) if output.status == 0 => Ok(()),
        _ if record.wanted_queues => Err(needs_queues()),
        // Its fault is for the other classes to name.
        _ if tool
            .run(&folder, &["set", "s.tsvz", "b", "2"], b"")
            .is_ok_and(|output| output.status != 0) =>
        {
            Ok(())
        }
        _ => Err(Stop::Skip(
            "the tool does not run while its system calls are traced".into(),
        )),
    }
}

fn require_whole(record: &Record) -> Result<(), Stop> {
    record
        .gap
        .map_or(Ok(()), |gap| Err(Stop::Skip(format!("{UNFOLLOWED} {gap}"))))
}

fn needs_queues() -> Stop {
    Stop::Skip(format!("{UNFOLLOWED} needs io_uring or Linux AIO"))
}

/// One form of a trial, put to one tool.
struct Bench<'a> {
    tool: &'a Tool,
    settings: &'a Settings,
    trial: &'a Trial,
    form: &'a Form,
    operations: Vec<Operation>,
    /// The rows before the first operation, and after each if all succeed.
    states: Vec<Rows>,
    verdict: &'a mut Verdict,
}

/// Runs a trial in each of its forms. `has` tells whether the tool has a feature, or why not.
pub(super) fn judge(
    tool: &Tool,
    settings: &Settings,
    trial: &Trial,
    has: &dyn Fn(Feature) -> Result<(), Stop>,
    verdict: &mut Verdict,
) -> Result<(), Stop> {
    if trial.served {
        has(Feature::Handler)?;
    }
    let mut skip = None;
    for form in Form::all(trial, settings.exhaustive) {
        let judged = form.feature().map_or(Ok(()), has);
        match judged.and_then(|()| Bench::new(tool, settings, trial, &form, verdict).judge()) {
            Err(Stop::Skip(reason))
                if reason.starts_with(UNFOLLOWED) && settings.requires(FEATURE) =>
            {
                return Err(required(&reason));
            }
            Err(stop @ (Stop::Skip(_) | Stop::Lacks(_))) => {
                verdict.members.skipped += 1;
                skip.get_or_insert(stop);
            }
            judged => judged?,
        }
    }
    match skip {
        Some(stop) if verdict.members.judged == 0 => return Err(stop),
        Some(stop) => {
            let skip = stop.into_verdict()?;
            (verdict.skipped, verdict.lacks) = (skip.skipped, skip.lacks);
        }
        None => {}
    }
    Ok(())
}

/// The verdict on any trial of a tool whose calls cannot be watched.
pub(super) fn unwatched(settings: &Settings, reason: &str) -> Result<Verdict, Unusable> {
    if settings.requires(FEATURE) {
        return required(reason).into_verdict();
    }
    Ok(Verdict {
        lacks: vec![FEATURE.into()],
        ..Verdict::skip(reason)
    })
}

fn required(reason: &str) -> Stop {
    Stop::required(&[FEATURE.into()]).with(|failure| failure.message += &format!(": {reason}"))
}

impl<'a> Bench<'a> {
    fn new(
        tool: &'a Tool,
        settings: &'a Settings,
        trial: &'a Trial,
        form: &'a Form,
        verdict: &'a mut Verdict,
    ) -> Self {
        let operations: Vec<_> = trial
            .run
            .iter()
            .map(|text| Operation::parse(text, &form.store))
            .collect();
        let mut states = vec![form.model(&form.stored(), settings).rows()];
        for operation in &operations {
            let mut rows = states[states.len() - 1].clone();
            operation.apply(&mut rows);
            states.push(rows);
        }
        Self {
            tool,
            settings,
            trial,
            form,
            operations,
            states,
            verdict,
        }
    }

    fn judge(&mut self) -> Result<(), Stop> {
        if let Some(users) = self.trial.users {
            return self.judge_users(users);
        }
        let calm = self.undisturbed()?;
        match self.trial.trial {
            Method::FailingCalls => self.fail_calls(&calm),
            Method::PowerLoss => self.cut_power(&calm),
            Method::Interleavings => self.interleave(&calm),
            Method::WholeRecords | Method::OtherUsers => self.check_whole_records(&calm),
        }
    }

    /// Records the operations. What goes wrong already then is for the other classes to name.
    fn undisturbed(&mut self) -> Result<Run, Stop> {
        let run = self.play(Steering {
            slow_syncs: self.trial.served && self.trial.trial == Method::PowerLoss,
            ..Steering::default()
        })?;
        require_whole(&run.record)?;
        let refusal = run.answers.iter().position(|answer| !answer.is_success());
        let problem = match refusal {
            _ if run.halt.is_some() => {
                "the tool hangs or dies even when nothing is disturbed".into()
            }
            Some(index) => format!("the tool refuses `{}` here", self.operations[index].name()),
            // A handler's writes may be on their way yet, and its promises are this class's to judge.
            None if !self.trial.served && self.departure_at_end(&run).is_some() => {
                "the tool leaves the wrong rows even when nothing is disturbed".into()
            }
            None => return Ok(run),
        };
        // Some runtimes always ask for a queue, and `scrub` may be refused for reasons of its own.
        let may_refuse = refusal.is_some_and(|index| self.operations[index].maintains());
        Err(if run.record.wanted_queues && !may_refuse {
            needs_queues()
        } else {
            Stop::Skip(problem)
        })
    }

    /// Notes a missed SHOULD. The trial goes on, since a failure would outweigh it.
    fn warn(&mut self, failure: impl FnOnce(&Self) -> Failure) {
        if self.verdict.failure.is_none() {
            let failure = Box::new(failure(self));
            (self.verdict.outcome, self.verdict.failure) = (Outcome::Warn, Some(failure));
        }
    }

    fn observe(&mut self, point: &str, seen: &str) {
        let observation = Observation {
            point: point.into(),
            seen: seen.into(),
        };
        if !self.verdict.observed.contains(&observation) {
            self.verdict.observed.push(observation);
        }
    }
}

/// Up to `most` items, spread evenly from the first to the last.
fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let last = items.len().saturating_sub(1);
    let chosen = BTreeSet::from_iter((0..most).map(|step| step * last / (most - 1).max(1)));
    let items = items.into_iter().enumerate();
    items
        .filter(|(index, _)| chosen.contains(index))
        .map(|(_, item)| item)
        .collect()
}
