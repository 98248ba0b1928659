//! Failing each recorded call in turn.

use std::collections::BTreeMap;

use wireproof_core::{Failure, Stop, visible};
use wireproof_runner::watch::{Call, Fault, Grain, Group, Steering};

use super::damage::Weight;
use super::promises::{Standing, Table, by_key, show};
use super::run::{Answer, Run};
use super::{Bench, require_whole, spread};
use crate::record::Dialect;

const HOW: &str = "after a failed call";

impl Bench<'_> {
    pub(super) fn fail_calls(&mut self, calm: &Run) -> Result<(), Stop> {
        // That no call of the kind is made is a result too.
        self.verdict.members.judged += 1;
        // A tool that is unsafe in a power cut with no call failing is named by those cases.
        let cuts_power = (self.trial.served || self.is_maintaining(calm, usize::MAX))
            && self.survives_power_cuts(calm);
        for (call, fault) in self.faults(calm) {
            let mut run = self.play(Steering {
                fault: Some((call.nth, fault)),
                ..Steering::default()
            })?;
            self.verdict.members.judged += 1;
            let member = format!(
                "{fault}, at {} {}",
                call.name,
                visible::text_line(&call.target)
            );
            if let Some(halt) = run.halt.take() {
                return Err(halt.with(|failure| {
                    failure.cause = format!("{} {HOW}", failure.cause);
                    failure.rule = Some(
                        if self.trial.served {
                            "§21.10.3"
                        } else {
                            "§20.6"
                        }
                        .into(),
                    );
                    *failure = self.explain(std::mem::take(failure), &run, &member, None);
                }));
            }
            require_whole(&run.record)?;
            self.check_faulted(calm, &run, &member)
                .map_err(|failure| *failure)?;
            if cuts_power && self.departure_at_end(&run).is_none() {
                self.check_power_cuts(calm, &run, Grain::Coarse, &member)
                    .map_err(|failure| *failure)?;
            }
        }
        Ok(())
    }

    /// The calls to fail, each with a fault. A default run tries fewer on reads and in other forms.
    fn faults<'a>(&self, calm: &'a Run) -> Vec<(&'a Call, Fault)> {
        let exhaustive = self.settings.exhaustive;
        let mut by_kind: BTreeMap<_, Vec<&Call>> = BTreeMap::new();
        for call in &calm.record.calls[calm.start..] {
            let is_wanted = call
                .nth
                .kind
                .group()
                .is_some_and(|group| self.trial.calls.contains(&group));
            if is_wanted && call.result.is_ok() {
                by_kind.entry(call.nth.kind).or_default().push(call);
            }
        }
        let calls = by_kind
            .into_values()
            .flat_map(|calls| spread(calls, if exhaustive { 64 } else { 4 }));
        let mut faults = Vec::new();
        for call in calls {
            let most = match (call.nth.kind.group(), &self.form.label) {
                _ if exhaustive => usize::MAX,
                (Some(Group::Read), _) => 1,
                _ if call.count.is_none() => 2,
                (_, None) => 5,
                (_, Some(_)) => 4,
            };
            let all = Fault::all(call.nth.kind, call.count).into_iter();
            faults.extend(all.take(most).map(|fault| (call, fault)));
        }
        faults
    }

    fn check_faulted(&mut self, calm: &Run, run: &Run, member: &str) -> Result<(), Box<Failure>> {
        let explain = |bench: &Self, failure| bench.explain(failure, run, member, None);
        let mut asked = self.operations.iter().zip(&run.answers);
        if let Some((operation, _)) =
            asked.find(|(operation, answer)| answer.status().is_none() && !operation.stops())
        {
            let message = format!(
                "the connection was closed where `{}` was due a status",
                operation.name()
            );
            return Err(explain(
                self,
                Failure::under("§21.10.3", format!("stopped serving {HOW}"), message),
            )
            .into());
        }
        if let Some(weight) = self.weigh_files(calm, run) {
            return self.settle_weight(weight, explain);
        }
        if let Some(failure) = self
            .wrong_output(calm, run)
            .or_else(|| self.wrong_state(run))
        {
            return Err(explain(self, failure).into());
        }
        Ok(())
    }

    fn weigh_files(&self, calm: &Run, run: &Run) -> Option<Weight> {
        const WHEN: &str = "in the files that were left";
        let departure = self.departure_at_end(run)?;
        let calls = &run.record.calls;
        let is_all_well = run.answers.iter().all(Answer::is_success)
            && (!self.trial.served || self.operations.iter().any(|operation| operation.stops()));
        // Then the rewrite was not interrupted: it was made from less than the whole store.
        let misread = calls
            .iter()
            .position(|call| call.is_struck && call.nth.kind.group() == Some(Group::Read));
        let has_misread = misread
            .zip(self.rewrite(run))
            .is_some_and(|(failed, rewrite)| failed < rewrite.at);
        let excuse = match is_all_well || has_misread {
            true => None,
            false => self.weigh_damage(calm, run, calls.len(), &departure, WHEN),
        };
        Some(match excuse {
            Some(weight) => weight,
            None if departure.owed.is_none() && self.is_maintaining(run, usize::MAX) => {
                let revival = self.weigh_revival(&departure).filter(|_| {
                    !run.answers.iter().all(Answer::is_success) || self.rewrite(run).is_none()
                });
                let cause = format!("compacted the store to other rows {HOW}");
                revival.unwrap_or_else(|| Weight::Fault(departure.under("§19.4", &cause, WHEN)))
            }
            None => Weight::Fault(departure.failure(HOW, WHEN)),
        })
    }

    /// The first operation meets the same store in each run, so it has one right result.
    fn wrong_output(&self, calm: &Run, run: &Run) -> Option<Failure> {
        let answer = run.answers.first().filter(|answer| answer.is_result())?;
        let (due, given) = (calm.answers[0].output.as_ref()?, answer.output.as_ref()?);
        let shown = |output: &crate::judge::Output| {
            format!(
                "{}\nstatus {}",
                visible::bytes(&output.stdout),
                output.status
            )
        };
        let is_lost = run
            .record
            .calls
            .iter()
            .any(|call| call.is_struck && call.nth.kind.group() == Some(Group::Output));
        let cause = match is_lost {
            true => "claimed success for output that was lost".into(),
            false => format!("gave a wrong result {HOW}"),
        };
        let message = format!(
            "`{}` gave status {}, but not its result",
            self.operations[0].name(),
            given.status
        );
        (due.stdout != given.stdout || due.status != given.status).then(|| Failure {
            expected: shown(due),
            actual: shown(given),
            ..Failure::under(
                if is_lost || !self.trial.served {
                    "§20.6"
                } else {
                    "§21.8.5"
                },
                &cause,
                message,
            )
        })
    }

    /// Judges the last `read` that a handler answered.
    fn wrong_state(&self, run: &Run) -> Option<Failure> {
        let index = self
            .operations
            .iter()
            .rposition(|operation| operation.name() == "read");
        let index = index.filter(|_| self.trial.served)?;
        let served = self.printed(
            run.answers
                .get(index)
                .filter(|answer| answer.is_success())?,
        )?;
        let mut standings = self.standings_at_end(run);
        standings[index..].fill(Standing::NotBegun);
        if let Some(departure) = self.promises(&standings).departure(&served) {
            return Some(departure.under(
                "§21.8.1",
                &format!("served the wrong rows {HOW}"),
                "in the answer to `read`",
            ));
        }
        // A row that it serves has to reach the files by the time of a clean stop.
        let stopped = self
            .operations
            .get(index + 1)
            .zip(run.answers.get(index + 1));
        stopped.filter(|(operation, answer)| operation.stops() && answer.is_success())?;
        let (left, due) = (self.read(&run.record.left), by_key(&self.states[index]));
        let mut keys = served.keys().chain(left.keys());
        let key =
            keys.find(|&key| served.get(key) != left.get(key) && served.get(key) == due.get(key))?;
        let (key, served, left) = (
            visible::line(key),
            show(served.get(key)),
            show(left.get(key)),
        );
        let message =
            format!("for the key {key} the handler served {served}, and the files have {left}");
        Some(Failure::under(
            "§21.8.5",
            format!("served a write that is not in the files {HOW}"),
            message,
        ))
    }

    /// The rows of an answer, if it is well-formed.
    pub(super) fn printed(&self, answer: &Answer) -> Option<Table> {
        let dialect = match self.trial.served {
            true => Dialect::tabs(None),
            false => Dialect::of(&self.form.store, None),
        };
        Some(by_key(
            &dialect.parse_output(&answer.output.as_ref()?.stdout).ok()?,
        ))
    }
}
