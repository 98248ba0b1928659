//! Differential fuzzing: generated cases go through the same [`Judge`] as stored ones.
//!
//! A generator turns entropy into a case, so one shrinker, which works on the entropy, serves every
//! format. The search goes in rounds, and the failures of a round are shrunk after it. The order of
//! the cases therefore depends on the seed alone.

mod shrink;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use wireproof_core::fuzz::{finding, finding_id};
use wireproof_core::{CaseResult, Found, Judge, Outcome, Unusable};
use wireproof_report::fuzz::Search;
use wireproof_report::{Activity, Report};
use wireproof_vectors::{Body, Case};

const CASES_IN_A_ROUND: u64 = 1000;
/// Shrinking may go on this long after the time is up.
const GRACE: Duration = Duration::from_secs(3);

/// Makes a case from any bytes. Fewer and lower bytes should give a plainer case.
pub type Generator<'a> = &'a dyn Fn(&[u8]) -> Case;

/// Which cases to try, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// Fixes the cases and their order.
    pub seed: u64,
    /// When to stop searching.
    pub time: Option<Duration>,
    /// How many cases to try at most.
    pub cases: Option<u64>,
    /// How many cases to judge at once, where the judge allows it.
    pub jobs: usize,
    /// Whether a round ends at its first failure, so that the caller can stop there.
    pub short_rounds: bool,
}

/// A fuzzing run in progress.
pub struct Fuzzer<'a> {
    judge: &'a dyn Judge,
    generate: Generator<'a>,
    plan: Plan,
    random: fastrand::Rng,
    deadline: Option<Instant>,
    /// How often each kind of failure has been seen before shrinking, and how often when it was last shrunk.
    seen: HashMap<String, (u64, u64)>,
    /// The work done so far.
    pub search: Search,
    /// All that has been found so far.
    pub findings: Vec<CaseResult>,
}

/// A case that failed, with the entropy that made it.
struct Failed {
    entropy: Vec<u8>,
    case: Case,
    result: CaseResult,
    size: usize,
}

impl Failed {
    fn new(entropy: Vec<u8>, case: Case, result: CaseResult) -> Self {
        let size = spelled(&case).len();
        Self {
            entropy,
            case,
            result,
            size,
        }
    }

    /// Accepting an input with one aimed fault breaks that fault's rule, whatever else the input holds.
    fn names_its_rule(&self) -> bool {
        self.result.verdict.outcome == Outcome::Fail
            && matches!(&self.case.body, Body::Codec(codec) if codec.reject)
    }
}

/// The input and outcomes of a case, as bytes that can be measured and compared.
fn spelled(case: &Case) -> Vec<u8> {
    serde_json::to_vec(&case.body).expect("a case can be printed")
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

fn found(finding: &mut CaseResult) -> &mut Found {
    finding.found.as_mut().expect("a finding has its case")
}

impl<'a> Fuzzer<'a> {
    /// Starts the clock.
    pub fn new(judge: &'a dyn Judge, generate: Generator<'a>, plan: Plan) -> Self {
        Self {
            judge,
            generate,
            plan,
            random: fastrand::Rng::with_seed(plan.seed),
            deadline: plan.time.map(|time| Instant::now() + time),
            seen: HashMap::new(),
            search: Search {
                seed: plan.seed,
                ..Search::default()
            },
            findings: Vec::new(),
        }
    }

    /// Whether the time or the cases are used up.
    pub fn is_done(&self) -> bool {
        (is_past(self.deadline) && self.tried() > 0)
            || self.plan.cases.is_some_and(|cases| self.tried() >= cases)
    }

    /// The report of the search so far.
    pub fn into_report(self) -> Report {
        Report {
            activity: Activity::Search(self.search),
            ..Report::new(vec![self.judge.subject()], self.findings)
        }
    }

    /// How many cases have been judged or skipped.
    pub fn tried(&self) -> u64 {
        self.search.executions + self.search.skipped
    }

    /// Tries a round of cases, and adds what failed to the findings, even if the subject breaks down.
    pub fn round(&mut self, progress: &dyn Fn(&Self)) -> Result<(), Unusable> {
        let mut failures = BTreeMap::new();
        let mut alive = self.look(&mut failures, progress);
        // The smallest go first, as they are the likeliest to explain the others.
        let mut failures: Vec<(Failed, u64)> = failures.into_values().collect();
        failures.sort_by_key(|(failed, _)| failed.size);
        let deadline = self
            .deadline
            .map(|deadline| deadline.max(Instant::now()) + GRACE);
        let has_time = || !is_past(deadline);
        for (mut failed, hits) in failures {
            let is_wanted =
                self.is_due(&failed.result, hits) || self.explanation(&failed).is_none();
            let shrinks = is_wanted && alive.is_ok() && has_time();
            if shrinks {
                alive = shrink::shrink(self.judge, self.generate, &mut failed, deadline);
            }
            // Until it is fully shrunk, the first rule of a case may have nothing to do with the fault.
            let place = match self.explanation(&failed) {
                Some(place) if !(shrinks && has_time()) => place,
                _ => self.record(failed),
            };
            found(&mut self.findings[place]).hits += hits;
            progress(self);
        }
        alive
    }

    /// Keeps the smallest failure of each kind, with the number of its kind.
    fn look(
        &mut self,
        failures: &mut BTreeMap<String, (Failed, u64)>,
        progress: &dyn Fn(&Self),
    ) -> Result<(), Unusable> {
        let end = (self.tried() + CASES_IN_A_ROUND).min(self.plan.cases.unwrap_or(u64::MAX));
        let at_once = if self.judge.is_parallel() {
            2 * self.plan.jobs.max(1) as u64
        } else {
            1
        };
        while self.tried() < end && !self.is_done() {
            let entropies: Vec<Vec<u8>> = (0..at_once.min(end - self.tried()))
                .map(|_| self.entropy())
                .collect();
            let cases: Vec<Case> = entropies
                .iter()
                .map(|entropy| (self.generate)(entropy))
                .collect();
            let results = match &cases[..] {
                [case] => vec![CaseResult::new(case, self.judge.judge(case)?)],
                _ => wireproof_runner::run(
                    self.judge,
                    &Vec::from_iter(&cases),
                    self.plan.jobs,
                    &|_| {},
                )?,
            };
            for ((entropy, case), result) in entropies.into_iter().zip(cases).zip(results) {
                self.count(&result);
                if !result.verdict.outcome.is_failure() {
                    continue;
                }
                let kind = finding_id(&result);
                let failed = Failed::new(entropy, case, result);
                let kept = match failures.remove(&kind) {
                    Some((smallest, hits)) if smallest.size <= failed.size => (smallest, hits + 1),
                    Some((_, hits)) => (failed, hits + 1),
                    None => (failed, 1),
                };
                failures.insert(kind, kept);
            }
            progress(self);
            if self.plan.short_rounds && !failures.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn entropy(&mut self) -> Vec<u8> {
        let mut entropy = vec![0; 256 << self.random.u32(..=4)];
        self.random.fill(&mut entropy);
        entropy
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
            *report.rules.entry(rule.clone()).or_default() += 1;
        }
    }

    /// The finding that a failure is probably a repeat of: one with its ID, or else one with its
    /// cause whose rules it all involves.
    fn explanation(&self, failed: &Failed) -> Option<usize> {
        let result = &failed.result;
        let id = finding_id(result);
        let findings = &self.findings;
        let covers = |finding: &CaseResult| {
            !failed.names_its_rule()
                && finding.cause() == result.cause()
                && finding.rules.iter().all(|rule| result.rules.contains(rule))
        };
        let same = findings.iter().position(|finding| finding.id == id);
        same.or_else(|| findings.iter().position(covers))
    }

    /// A probable repeat may hide another fault, so one is shrunk each time that its kind has doubled.
    fn is_due(&mut self, result: &CaseResult, hits: u64) -> bool {
        let (total, when_shrunk) = self.seen.entry(finding_id(result)).or_default();
        *total += hits;
        let is_due = *total > 2 * *when_shrunk;
        if is_due {
            *when_shrunk = *total;
        }
        is_due
    }

    /// Files a failure under its finding, which keeps the smaller case, and returns the finding's place.
    fn record(&mut self, failed: Failed) -> usize {
        let mut finding = finding(failed.case, failed.result);
        let findings = &mut self.findings;
        let Some(place) = findings.iter().position(|known| known.id == finding.id) else {
            findings.push(finding);
            return findings.len() - 1;
        };
        let known = &mut findings[place];
        if failed.size < spelled(&found(known).case).len() {
            found(&mut finding).hits = found(known).hits;
            *known = finding;
        }
        place
    }
}

#[cfg(test)]
mod tests;
