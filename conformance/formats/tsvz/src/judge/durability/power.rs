//! Cutting the power at each point of a recording, and reading what may be left.

use std::collections::{BTreeMap, BTreeSet};

use wireproof_core::{Failure, Stop, Verdict};
use wireproof_runner::watch::{Call, Disk, Effect, Files, Grain};

use super::damage::{DAMAGE, Weight};
use super::form::{folder_of, text};
use super::promises::{Departure, Standing, Table, by_key};
use super::run::{Answer, Run};
use super::{Bench, spread};
use crate::judge::disk::Snapshot;
use crate::record::Dialect;

const WHEN: &str = "after a power cut";

/// The open point under which a command's own syncing is reported.
const SYNCING: &str = "tsvz-sync-after-command";

/// Each state that was read: its rows, and the last position at which it passed.
type Seen = BTreeMap<Files, (Table, Option<usize>)>;

fn syncs(call: &Call) -> bool {
    let syncs = |effect: &Effect| {
        matches!(
            effect,
            Effect::Synced(_) | Effect::FolderSynced | Effect::AllSynced
        )
    };
    call.effects.iter().any(syncs)
}

impl Bench<'_> {
    pub(super) fn cut_power(&mut self, calm: &Run) -> Result<(), Stop> {
        let grain = if self.settings.exhaustive {
            Grain::Fine
        } else {
            Grain::Coarse
        };
        let checked = self.check_power_cuts(calm, calm, grain, "");
        self.verdict.members.judged += checked.as_ref().map_or(1, Seen::len);
        let seen = checked.map_err(|failure| *failure)?;
        if self.is_maintaining(calm, usize::MAX)
            && seen.values().all(|(_, passed)| passed.is_some())
        {
            self.observe(DAMAGE, "no damage");
        }
        if !self.trial.served {
            self.observe_syncing(calm);
        }
        // What a tool makes of a damaged member is an open point.
        let is_whole = |files: &Files| files.iter().all(|(name, bytes)| text(name, bytes).1);
        let passed = seen
            .iter()
            .filter_map(|(files, (_, passed))| Some((files, (*passed)?)));
        let states = Vec::from_iter(
            passed.filter(|&(files, _)| *files != self.form.stored() && is_whole(files)),
        );
        let most = match (
            self.settings.exhaustive,
            self.is_maintaining(calm, usize::MAX),
        ) {
            (true, _) => 40,
            (false, true) => 8,
            (false, false) => 1,
        };
        for (files, position) in spread(states, most) {
            if let Some(weight) = self.weigh_recovery(calm, files, position)? {
                let explain = |bench: &Self, failure| {
                    bench.explain(failure, calm, "", Some((position, files)))
                };
                self.settle_weight(weight, explain)
                    .map_err(|failure| *failure)?;
            }
        }
        Ok(())
    }

    /// Whether an undisturbed run gets neither a failure nor a warning. The verdict is left as it was.
    pub(super) fn survives_power_cuts(&mut self, calm: &Run) -> bool {
        let kept = std::mem::replace(self.verdict, Verdict::pass());
        let is_sound = self.check_power_cuts(calm, calm, Grain::Coarse, "").is_ok();
        std::mem::replace(self.verdict, kept).failure.is_none() && is_sound
    }

    /// Reads each state that a power cut during a run may leave.
    pub(super) fn check_power_cuts(
        &mut self,
        calm: &Run,
        run: &Run,
        grain: Grain,
        member: &str,
    ) -> Result<Seen, Box<Failure>> {
        let mut seen = Seen::new();
        self.walk(calm, run, grain, member, false, &mut seen)?;
        let mut effects = run.record.calls.iter().flat_map(|call| &call.effects);
        if effects.any(|effect| matches!(effect, Effect::SyncFailed(_))) {
            self.walk(calm, run, grain, member, true, &mut seen)?;
        }
        Ok(seen)
    }

    /// Between syncs the states only grow in number, and between answers the promises only
    /// weaken. So it is enough to look at the last moment before a sync, and at each answer.
    fn walk(
        &mut self,
        calm: &Run,
        run: &Run,
        grain: Grain,
        member: &str,
        drops_failed_pages: bool,
        seen: &mut Seen,
    ) -> Result<(), Box<Failure>> {
        let calls = &run.record.calls;
        let answered = BTreeSet::from_iter(
            run.answers
                .iter()
                .map(|answer| answer.ended)
                .chain([calls.len()]),
        );
        let mut disk = Disk::before(&run.record);
        disk.drops_failed_pages = drops_failed_pages;
        for position in 0..=calls.len() {
            let next = calls.get(position);
            if answered.contains(&position) || next.is_some_and(syncs) {
                // A write that syncs can be torn as well.
                let mut now = disk.clone();
                next.inspect(|call| now.apply(call, false));
                let promises = self.promises(&self.standings_at_cut(run, position));
                for files in now.states(&|name| self.form.is_part(name), grain) {
                    let (table, passed) = seen
                        .entry(files.clone())
                        .or_insert_with(|| (self.read(&files), None));
                    let Some(departure) = promises.departure(table) else {
                        *passed = Some(position);
                        continue;
                    };
                    let weight = match self.weigh_cut(calm, run, position + 1, &departure) {
                        // The letter of the text is met: the write was followed by a sync that succeeded.
                        Weight::Fault(failure) if drops_failed_pages => Weight::Warning(Failure {
                            cause: "trusted a sync after one that failed".into(),
                            ..failure
                        }),
                        weight => weight,
                    };
                    self.settle_weight(weight, |bench, failure| {
                        bench.explain(failure, run, member, Some((position, &files)))
                    })?;
                }
            }
            next.inspect(|call| disk.apply(call, true));
        }
        Ok(())
    }

    /// A command promises nothing, except that §19.8 would have a rewrite synced.
    fn standings_at_cut(&self, run: &Run, position: usize) -> Vec<Standing> {
        let mut standings = self.standings(run, position);
        for (index, answer) in run.answers.iter().enumerate() {
            let rewrote = || {
                self.rewrite(run)
                    .is_some_and(|rewrite| (answer.began..answer.ended).contains(&rewrite.at))
            };
            if !self.trial.served
                && self.operations[index].maintains()
                && answer.is_success()
                && answer.ended <= position
                && rewrote()
            {
                standings[index] = Standing::Owed("§19.8");
            }
        }
        standings
    }

    fn weigh_cut(&self, calm: &Run, run: &Run, position: usize, departure: &Departure) -> Weight {
        let is_owed_by_handler = departure.owed.is_some_and(|(index, _)| {
            self.trial.served
                && self.operations[index..]
                    .iter()
                    .zip(&run.answers[index..])
                    .all(|(operation, answer)| {
                        !operation.maintains() || (answer.is_success() && answer.ended < position)
                    })
        });
        // Once a rewrite is over, it excuses the loss of no write that a handler has vouched for.
        let is_over = is_owed_by_handler && run.answers.iter().all(Answer::is_success);
        let excuse = self.weigh_damage(calm, run, position, departure, WHEN);
        match excuse {
            Some(weight) if !is_over || !self.is_maintaining(run, position) => weight,
            _ if is_owed_by_handler || !self.is_maintaining(run, position) => {
                Weight::Fault(departure.failure("in a power cut", WHEN))
            }
            _ => self.weigh_revival(departure).unwrap_or_else(|| {
                Weight::Warning(departure.under(
                    "§19.2",
                    "gave up parts before their snapshot was durable",
                    WHEN,
                ))
            }),
        }
    }

    fn observe_syncing(&mut self, calm: &Run) {
        let mut disk = Disk::before(&calm.record);
        calm.record
            .calls
            .iter()
            .for_each(|call| disk.apply(call, true));
        let left = self.read(&calm.record.left);
        let states = disk.states(&|name| self.form.is_part(name), Grain::Coarse);
        if left != by_key(&self.states[0]) {
            let is_durable = states.iter().all(|files| self.read(files) == left);
            self.observe(
                SYNCING,
                if is_durable {
                    "durable at exit"
                } else {
                    "not yet durable at exit"
                },
            );
        }
    }

    /// The tool itself has to read a state that the model finds sound, and to append to it.
    fn weigh_recovery(
        &self,
        calm: &Run,
        files: &Files,
        position: usize,
    ) -> Result<Option<Weight>, Stop> {
        let (folder, store) = (folder_of(files)?, self.form.store.as_str());
        let promises = self.promises(&self.standings_at_cut(calm, position));
        let explain = |stop: Stop| {
            stop.with(|failure| {
                *failure = self.explain(std::mem::take(failure), calm, "", Some((position, files)))
            })
        };
        let read = self
            .tool
            .run(&folder, &["read", store], b"")
            .map_err(explain)?;
        let set = self
            .tool
            .run(&folder, &["set", store, "recovered", "1"], b"")
            .map_err(explain)?;
        // A store whose name never reached the disk is missing, and `read` says so.
        if let Some(refusal) = [&read, &set]
            .into_iter()
            .find(|output| output.status != 0 && !files.is_empty())
        {
            let message = format!(
                "{WHEN} the store is sound, but the tool exits with status {}",
                refusal.status
            );
            let failure = Failure::under("§4.5", "does not recover from a power cut", message);
            return Ok(Some(Weight::Warning(Failure {
                stderr: refusal.stderr.clone(),
                ..failure
            })));
        }
        let printed = Dialect::of(store, None)
            .parse_output(&read.stdout)
            .unwrap_or_default();
        if let Some(departure) = promises.departure(&by_key(&printed)) {
            let failure = departure.under(
                "§4.5",
                "misreads what a power cut left",
                "in the output of `read`",
            );
            return Ok(Some(Weight::Fault(failure)));
        }
        let left = Snapshot::of(folder.path()).0.into_iter();
        let mut left = self.read(
            &left
                .filter_map(|(name, entry)| Some((name, entry.bytes?.into())))
                .collect(),
        );
        let cause = "loses rows when it appends to what a power cut left";
        Ok(match left.remove(&b"recovered"[..]) {
            None if set.status == 0 => Some(Failure::under(
                "§4.5",
                cause,
                "`set recovered 1` exits 0, and the row is not in the files",
            )),
            _ => promises
                .departure(&left)
                .map(|departure| departure.under("§4.5", cause, "after `set recovered 1`")),
        }
        .map(Weight::Fault))
    }
}
