//! Holding an operation before each of its calls while a rival runs.

use std::time::{Duration, Instant};

use wireproof_core::{Failure, Stop};
use wireproof_runner::watch::{Call, Effect, Fault, Group, Kind, Nth, Steering};

use super::operation::Operation;
use super::run::{GLANCE, Pending, Run, Stage};
use super::{Bench, spread};
use crate::scenario::Codec;

/// How long a second client gets. A handler with one thread never answers it meanwhile.
const CLIENT_PATIENCE: Duration = Duration::from_millis(20);

/// An operation that runs meanwhile.
pub(super) struct Rival {
    pub operation: Operation,
    pub is_request: bool,
}

impl Bench<'_> {
    pub(super) fn interleave(&mut self, calm: &Run) -> Result<(), Stop> {
        let commands = self.trial.rivals.iter().map(|text| (text, false));
        let requests = self.trial.rival_requests.iter().map(|text| (text, true));
        let rivals = commands.chain(requests).map(|(text, is_request)| Rival {
            operation: Operation::parse(text, &self.form.store),
            is_request,
        });
        for rival in Vec::from_iter(rivals) {
            for steering in self.holds(calm) {
                let mut stage = self.stage(steering.clone())?;
                // On a slow machine a fault can go unseen in this time, but none can appear.
                let ended =
                    self.contend(&mut stage, &rival, Duration::from_secs(1) + calm.took * 2);
                let mut run = stage.into_run(ended)?;
                self.verdict.members.judged += 1;
                let member = format!("against `{}`", rival.operation.title());
                let explain =
                    |bench: &Self, run: &Run, failure| bench.explain(failure, run, &member, None);
                match run.halt.take() {
                    // The text does not say for how long a handler may keep a lock.
                    Some(Stop::Wrong(_, failure))
                        if self.trial.served && !rival.is_request && run.answers.len() == 2 =>
                    {
                        let cause = format!("{} beside another writer", failure.cause);
                        self.warn(|bench| {
                            explain(
                                bench,
                                &run,
                                Failure {
                                    cause,
                                    rule: Some("§18.6".into()),
                                    ..*failure
                                },
                            )
                        });
                        break;
                    }
                    Some(halt) => {
                        return Err(halt.with(|failure| {
                            *failure = explain(self, &run, std::mem::take(failure))
                        }));
                    }
                    None => {}
                }
                match self.conflict(&run, &rival, steering.fault.is_some()) {
                    Some(failure) if failure.rule.as_deref() == Some("§18.6") => {
                        self.warn(|bench| explain(bench, &run, failure))
                    }
                    Some(failure) => return Err(explain(self, &run, failure).into()),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// The places at which to hold. A default run prefers those around a change.
    fn holds(&self, calm: &Run) -> Vec<Steering> {
        let calls = calm.record.calls[calm.start..].iter();
        let calls = calls.filter(|call| !matches!(call.nth.kind, Kind::Send | Kind::Output));
        let (reading, others): (Vec<_>, Vec<_>) =
            calls.partition(|call| call.nth.kind.group() == Some(Group::Read));
        let (most_reading, most_others) = match (self.settings.exhaustive, &self.form.label) {
            (true, _) => (64, 64),
            (false, None) => (4, 12),
            (false, Some(_)) => (2, 6),
        };
        let write = others
            .iter()
            .find(|call| call.nth.kind == Kind::Write)
            .map(|call| call.nth);
        // An append in one write is torn only if that write is short.
        let torn = write
            .filter(|_| !self.operations[0].maintains())
            .map(|nth| Steering {
                fault: Some((nth, Fault::SHORT)),
                hold: Some(Nth {
                    index: nth.index + 1,
                    ..nth
                }),
                ..Steering::default()
            });
        let chosen = spread(reading, most_reading)
            .into_iter()
            .chain(spread(others, most_others));
        let hold = |call: &Call| Steering {
            hold: Some(call.nth),
            ..Steering::default()
        };
        chosen.map(hold).chain(torn).collect()
    }

    /// Runs the operation up to its hold, the rival until it ends or has to wait, and then both.
    fn contend(&self, stage: &mut Stage, rival: &Rival, patience: Duration) -> Result<(), Stop> {
        let watch = stage.watch.clone();
        let (first, mut held) = self.begin(stage, &self.operations[0])?;
        // A handler may write after it has answered.
        let lingers = if self.trial.served {
            CLIENT_PATIENCE
        } else {
            Duration::ZERO
        };
        wait_for(&mut held, self.tool.limits.time, lingers, || {
            watch.is_holding()
        })?;

        let second = stage.note(format!("meanwhile: {}", rival.operation.title()));
        // Without the pointer file the rival works on the files, as any other writer may (§21.1.2).
        let pointer = stage
            .folder
            .path()
            .join(format!("{}.serve", self.form.store));
        let hidden = stage.folder.temporary().join("pointer");
        let is_hidden = !rival.is_request && std::fs::rename(&pointer, &hidden).is_ok();
        let (mut other, patience) = match rival.is_request {
            true => (stage.request(&rival.operation.request())?, CLIENT_PATIENCE),
            false => (self.command(stage, &rival.operation)?, patience),
        };
        let has_ended = wait_for(&mut other, patience, Duration::ZERO, || {
            watch.is_locked_out(1)
        })?;
        let other = match has_ended {
            true => stage.finish(second, other).map(|()| None)?,
            false => Some(other),
        };
        watch.release();
        // Each may need its input fed before the other can end.
        let mut both = [Some((first, held)), other.map(|other| (second, other))];
        let deadline = Instant::now() + self.tool.limits.time;
        while both.iter().any(Option::is_some) {
            for slot in &mut both {
                let Some((_, pending)) = slot else { continue };
                if pending.ends_within(GLANCE)? || Instant::now() >= deadline {
                    slot.take()
                        .map_or(Ok(()), |(index, pending)| stage.finish(index, pending))?;
                }
            }
        }
        if is_hidden {
            // A handler that misses it later has only a file less to remove.
            let _ = std::fs::rename(&hidden, &pointer);
        }
        for closing in ["read", "stop"].into_iter().filter(|_| self.trial.served) {
            let (index, pending) =
                self.begin(stage, &Operation::parse(&closing.into(), &self.form.store))?;
            stage.finish(index, pending)?;
        }
        Ok(())
    }

    /// Each append to a plain part has to end in a line feed. No write is cut short here.
    pub(super) fn check_whole_records(&mut self, calm: &Run) -> Result<(), Stop> {
        self.verdict.members.judged += 1;
        let splits = |call: &&Call| {
            let ends_within = |effect: &Effect| matches!(effect, Effect::Changed { after, .. } if after.iter().rfind(|&&byte| byte != 0).is_some_and(|&last| last != b'\n'));
            call.nth.kind == Kind::Write
                && self.form.is_part(&call.target)
                && Codec::of(&call.target).is_none()
                && call.effects.iter().any(ends_within)
        };
        let Some(call) = calm.record.calls.iter().find(splits) else {
            return Ok(());
        };
        let failure = Failure::new(
            "split a record across writes",
            format!("this call ends within a record: {call}"),
        );
        Err(self.explain(failure, calm, "", None).into())
    }
}

impl Pending {
    fn ends_within(&mut self, time: Duration) -> Result<bool, Stop> {
        match self {
            // How it ended is for `finish` to find.
            Self::Command(process) => Ok(!matches!(process.poll(time), Ok(None))),
            Self::Request(connection) => {
                Ok(connection.answers_within(time)? || connection.has_ended())
            }
        }
    }
}

/// Waits until `is_met`, or until `lingers` after the operation's end. Says whether it has ended.
fn wait_for(
    pending: &mut Pending,
    patience: Duration,
    lingers: Duration,
    is_met: impl Fn() -> bool,
) -> Result<bool, Stop> {
    let (mut deadline, mut has_ended) = (Instant::now() + patience, false);
    while !is_met() && Instant::now() < deadline {
        if has_ended {
            std::thread::sleep(GLANCE);
        } else if pending.ends_within(GLANCE)? {
            (deadline, has_ended) = (Instant::now() + lingers, true);
        }
    }
    Ok(has_ended)
}
