//! Differential fuzzing: generated and mutated cases go through the same judge as stored ones.
//!
//! Where the subject gives coverage, LibAFL keeps the inputs that reach new code, and their entropy,
//! their bytes and the values in those are mutated. Elsewhere every case is generated afresh.
//!
//! The search goes in rounds, and the failures of a round are shrunk after it. The order of the
//! cases therefore depends on the seed and on the coverage, and not on which core is faster.

mod climb;
mod coverage;
mod findings;
mod folder;
mod guide;
mod inputs;
mod kinds;
mod mutate;
mod saver;
mod shared_map;
mod shrink;
mod stored;
mod workers;

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use wireproof_core::{CaseResult, Outcome, Unusable};
use wireproof_report::fuzz::Search;
use wireproof_report::{Activity, Report};
use wireproof_vectors::Case;

use findings::Findings;
use guide::Guide;
use inputs::Input;
pub use inputs::Maker;
use kinds::Kinds;
pub use saver::Saver;
use workers::Trial;
pub use workers::Workers;

const CASES_IN_A_ROUND: u64 = 1000;
/// The inputs that are thought of at once, for each worker. More would follow up an edge later.
const BATCH: usize = 32;
/// Shrinking may go on this long after the time is up.
const GRACE: Duration = Duration::from_secs(3);

/// Which cases to try, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// Fixes the cases and their order.
    pub seed: u64,
    /// When to stop searching.
    pub time: Option<Duration>,
    /// How many cases to try at most.
    pub cases: Option<u64>,
    /// Whether a round ends at its first failure, so that the caller can stop there.
    pub short_rounds: bool,
    /// Where a guided search keeps its inputs from one run to the next.
    pub corpus: &'a Path,
    /// Where earlier runs have saved their findings.
    pub findings: &'a Path,
}

/// A fuzzing run in progress.
pub struct Fuzzer<'a> {
    workers: Workers,
    maker: Maker<'a>,
    plan: Plan<'a>,
    random: fastrand::Rng,
    deadline: Option<Instant>,
    guide: Option<Guide>,
    /// Inputs that have been thought of and not yet tried.
    pending: VecDeque<Input>,
    /// Cases for one copy of the subject to try before any others. They are not counted.
    due: Vec<Case>,
    /// The work done so far.
    pub search: Search,
    kinds: Kinds,
    findings: Findings,
}

/// The input and outcomes of a case, as bytes that can be measured and compared.
fn spelled(case: &Case) -> Vec<u8> {
    serde_json::to_vec(&case.body).expect("a case can be printed")
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

impl<'a> Fuzzer<'a> {
    /// Starts the clock. A guided search begins with the corpus folder and the suite's stored cases.
    pub fn new(workers: Workers, maker: Maker<'a>, plan: Plan<'a>) -> Self {
        let guide = workers.is_guided().then(|| {
            let (mut cases, entropy) = folder::load(plan.corpus, &maker);
            cases.extend(maker.suite.cases().unwrap_or_default());
            Guide::new(plan.seed, [maker.seeds(cases), entropy].concat())
        });
        Self {
            due: folder::load(plan.findings, &maker).0,
            workers,
            maker,
            plan,
            random: fastrand::Rng::with_seed(plan.seed),
            deadline: plan.time.map(|time| Instant::now() + time),
            search: Search {
                seed: plan.seed,
                edges: guide.as_ref().map(Guide::edges),
                ..Search::default()
            },
            guide,
            pending: VecDeque::new(),
            kinds: Kinds::default(),
            findings: Findings::default(),
        }
    }

    /// Whether the time or the cases are used up.
    pub fn is_done(&self) -> bool {
        (is_past(self.deadline) && self.tried() > 0)
            || self.plan.cases.is_some_and(|cases| self.tried() >= cases)
    }

    /// Lets the subject exit, and gives the report.
    pub fn into_report(self) -> Report {
        let subjects = vec![self.workers.judge().subject()];
        Report {
            bad_exits: Vec::from_iter(self.workers.finish().or(self.kinds.bad_exit)),
            cut_short: self.search.error.clone(),
            activity: Activity::Search(self.search),
            ..Report::new(subjects, self.findings.results)
        }
    }

    /// All that has been found so far, one result for each fault.
    pub fn findings(&self) -> &[CaseResult] {
        &self.findings.results
    }

    /// The same, for the caller to mark those that it knows.
    pub fn findings_mut(&mut self) -> &mut [CaseResult] {
        &mut self.findings.results
    }

    /// How many cases have been judged or skipped.
    pub fn tried(&self) -> u64 {
        self.search.executions + self.search.skipped
    }

    /// Adds what a guided search has learnt to the corpus folder.
    pub fn save_corpus(&mut self) -> std::io::Result<()> {
        let entries = self.guide.as_mut().map(Guide::entries);
        folder::save(self.plan.corpus, entries.unwrap_or_default())
    }

    /// Saves the findings that are new or have shrunk, and notes the file of each.
    pub fn save_findings(&mut self, saver: &mut Saver<'_>) -> std::io::Result<()> {
        for finding in &mut self.findings.results {
            let cause = finding.cause().to_owned();
            let found = kinds::found_mut(finding);
            if found.vector.is_none() {
                let path = saver.save(&found.case, &cause, self.workers.judge())?;
                found.vector = Some(path.display().to_string());
            }
        }
        saver.keep_only(&self.findings.results);
        Ok(())
    }

    /// Tries a round of cases, and adds what failed to the findings, even if the subject breaks down.
    pub fn round(&mut self, progress: &dyn Fn(&Self)) -> Result<(), Unusable> {
        let mut alive = self.try_due().and_then(|()| self.look(progress));
        if self.workers.may_clash() && self.kinds.drop_clashes(self.workers.judge()) {
            // It may also be a fault that needs earlier requests, which one copy alone will show.
            self.workers.keep_one();
            alive = alive.and_then(|()| self.try_due());
        }
        self.due.clear();
        let deadline = match alive {
            Ok(()) => self.deadline.map(|it| it.max(Instant::now()) + GRACE),
            Err(_) => Some(Instant::now()),
        };
        let judge = self.workers.judge();
        let shrunk = self.kinds.file(judge, &self.maker, deadline);
        self.findings
            .update(self.maker.suite, judge, &self.kinds.results, deadline);
        alive.and(shrunk)
    }

    fn try_due(&mut self) -> Result<(), Unusable> {
        for case in std::mem::take(&mut self.due) {
            let result = CaseResult::new(&case, self.workers.judge().judge(&case)?);
            if result.verdict.is_finding() {
                self.kinds.note(None, case, result);
            }
        }
        Ok(())
    }

    fn look(&mut self, progress: &dyn Fn(&Self)) -> Result<(), Unusable> {
        let end = (self.tried() + CASES_IN_A_ROUND).min(self.plan.cases.unwrap_or(u64::MAX));
        self.workers.forget();
        let (deadline, is_short) = (self.deadline, self.plan.short_rounds);
        let ends_round = |trial: &Trial| is_short && trial.verdict.is_finding();
        let is_last = |trial: Option<&Trial>| is_past(deadline) || trial.is_some_and(ends_round);
        while self.tried() < end && !self.is_done() {
            let count = (BATCH * self.workers.count()).min((end - self.tried()) as usize);
            while self.pending.len() < count {
                self.pending.push_back(match &mut self.guide {
                    Some(guide) => guide.next(&mut self.random),
                    None => inputs::entropy(&mut self.random),
                });
            }
            let batch = &self.pending.make_contiguous()[..count];
            for tried in self.workers.try_all(&self.maker, batch, &is_last) {
                let input = self.pending.pop_front().expect("it was tried");
                let trial = tried?;
                if let Some(guide) = &mut self.guide {
                    guide.learn(&self.maker, &input, trial.as_ref());
                    self.search.edges = Some(guide.edges());
                }
                let Some(trial) = trial else { continue };
                let is_end = ends_round(&trial);
                self.take_in(input, trial);
                if is_end {
                    return Ok(());
                }
            }
            progress(self);
        }
        Ok(())
    }

    fn take_in(&mut self, input: Input, trial: Trial) {
        let result = CaseResult::new(&trial.case, trial.verdict);
        self.count(&result);
        if self.workers.may_clash() {
            self.due.push(trial.case.clone());
        }
        if result.verdict.is_finding() {
            self.kinds.note(Some(input.source), trial.case, result);
        } else if result.verdict.outcome == Outcome::Pass {
            self.findings.note_pass(trial.case, result);
        }
    }

    fn count(&mut self, result: &CaseResult) {
        let report = &mut self.search;
        if result.verdict.outcome == Outcome::Skip {
            report.skipped += 1;
            report.last_skip.clone_from(&result.verdict.skipped);
            return;
        }
        report.executions += 1;
        report.warnings += u64::from(result.verdict.outcome == Outcome::Warn);
        for rule in &result.rules {
            match report.rules.get_mut(rule) {
                Some(count) => *count += 1,
                None => drop(report.rules.insert(rule.clone(), 1)),
            }
        }
    }
}

#[cfg(test)]
mod tests;
