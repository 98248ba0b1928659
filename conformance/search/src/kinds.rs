//! From failing cases to their kinds: each is shrunk, named, and counted with its like.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use wireproof_core::fuzz::{finding, finding_id};
use wireproof_core::{CaseResult, Found, Judge, Outcome, Unusable};
use wireproof_vectors::{Body, Case};

use crate::inputs::{Maker, Source};
use crate::{is_past, shrink, spelled};

/// The kinds of failure that a search has met.
#[derive(Default)]
pub(crate) struct Kinds {
    /// The smallest of each rule and cause.
    pub results: Vec<CaseResult>,
    /// The smallest failure of each kind in this round, with the number of its kind.
    waiting: BTreeMap<String, (Failed, u64)>,
    /// How often each kind of failure has been seen before shrinking, and how often when it was last shrunk.
    seen: HashMap<String, (u64, u64)>,
    /// How the subject first exited badly, when it was started afresh.
    pub bad_exit: Option<CaseResult>,
}

/// A case that failed.
pub(crate) struct Failed {
    /// What made it, unless a model did.
    pub entropy: Option<Vec<u8>>,
    pub case: Case,
    pub result: CaseResult,
    pub size: usize,
}

impl Failed {
    /// Accepting an input with one aimed fault breaks that fault's rule, whatever else the input holds.
    pub fn names_its_rule(&self) -> bool {
        self.result.verdict.outcome == Outcome::Fail
            && matches!(&self.case.body, Body::Codec(codec) if codec.reject)
    }
}

pub(crate) fn found(finding: &CaseResult) -> &Found {
    finding.found.as_ref().expect("a finding has its case")
}

pub(crate) fn found_mut(finding: &mut CaseResult) -> &mut Found {
    finding.found.as_mut().expect("a finding has its case")
}

impl Kinds {
    pub(crate) fn note(&mut self, source: Option<Source>, case: Case, result: CaseResult) {
        let kind = finding_id(&result);
        let failed = Failed {
            entropy: match source {
                Some(Source::Entropy(entropy)) => Some(entropy),
                _ => None,
            },
            size: spelled(&case).len(),
            case,
            result,
        };
        let kept = match self.waiting.remove(&kind) {
            Some((smallest, hits)) if smallest.size <= failed.size => (smallest, hits + 1),
            Some((_, hits)) => (failed, hits + 1),
            None => (failed, 1),
        };
        self.waiting.insert(kind, kept);
    }

    /// Drops the round's new failures that do not recur when they are tried alone, and says whether there were any.
    pub(crate) fn drop_clashes(&mut self, judge: &dyn Judge) -> bool {
        let before = self.waiting.len();
        self.waiting.retain(|kind, (failed, _)| {
            let passes = || judge.judge(&failed.case).is_ok_and(|it| !it.is_finding());
            self.seen.contains_key(kind) || !passes()
        });
        self.waiting.len() < before
    }

    /// Puts each failure of the round down to a kind, and shrinks those that may be new.
    pub(crate) fn file(
        &mut self,
        judge: &dyn Judge,
        maker: &Maker<'_>,
        deadline: Option<Instant>,
    ) -> Result<(), Unusable> {
        // The smallest go first, as they are the likeliest to explain the others.
        let mut failures = Vec::from_iter(std::mem::take(&mut self.waiting).into_values());
        failures.sort_by_key(|(failed, _)| failed.size);
        let mut alive = Ok(());
        for (mut failed, hits) in failures {
            let is_wanted =
                self.is_due(&failed.result, hits) || self.explanation(&failed).is_none();
            if is_wanted && alive.is_ok() && self.is_unsteady(judge, &mut failed) {
                let place = self.record(failed);
                found_mut(&mut self.results[place]).hits += hits;
                continue;
            }
            let shrinks = is_wanted && alive.is_ok() && !is_past(deadline);
            if shrinks {
                alive = shrink::shrink(judge, maker, &mut failed, deadline);
            }
            // Until it is fully shrunk, the first rule of a case may have nothing to do with the fault.
            let place = match self.explanation(&failed) {
                Some(place) if !shrinks || is_past(deadline) => place,
                _ => self.record(failed),
            };
            found_mut(&mut self.results[place]).hits += hits;
        }
        alive
    }

    /// Marks a failure that a fresh process does not show. Its input says nothing of the fault.
    fn is_unsteady(&mut self, judge: &dyn Judge, failed: &mut Failed) -> bool {
        let verdict = &mut failed.result.verdict;
        // Another hang would cost the whole time limit.
        let Some(failure) = verdict
            .failure
            .as_mut()
            .filter(|_| verdict.outcome != Outcome::Timeout)
        else {
            return false;
        };
        self.bad_exit = self.bad_exit.take().or(CaseResult::of_exit(judge));
        failure.is_unsteady = judge
            .judge(&failed.case)
            .is_ok_and(|it| it.outcome == Outcome::Pass);
        if failure.is_unsteady {
            failure.message +=
                "; a fresh process passes this case, so the fault needs earlier requests or luck";
        }
        failure.is_unsteady
    }

    /// The kind that a failure is probably a repeat of: one with its ID, or else one with its
    /// cause whose rules it all involves.
    fn explanation(&self, failed: &Failed) -> Option<usize> {
        let result = &failed.result;
        let id = finding_id(result);
        let covers = |finding: &CaseResult| {
            !failed.names_its_rule()
                && !finding.verdict.is_unsteady()
                && finding.cause() == result.cause()
                && finding.rules.iter().all(|rule| result.rules.contains(rule))
        };
        let same = self.results.iter().position(|finding| finding.id == id);
        same.or_else(|| self.results.iter().position(covers))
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

    /// Files a failure under its kind, which keeps the smaller case, and returns the kind's place.
    fn record(&mut self, failed: Failed) -> usize {
        let mut finding = finding(failed.case, failed.result);
        let findings = &mut self.results;
        let Some(place) = findings.iter().position(|known| known.id == finding.id) else {
            findings.push(finding);
            return findings.len() - 1;
        };
        let known = &mut findings[place];
        if failed.size < spelled(&found(known).case).len() {
            found_mut(&mut finding).hits = found(known).hits;
            *known = finding;
        }
        place
    }
}
