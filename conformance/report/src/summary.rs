//! Counts and groups that are derived from a run's results.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wireproof_vectors::{Class, Draft, Format};

use crate::{CaseResult, Outcome, Report};

/// How many of some cases ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Tally {
    /// Passes.
    pub passed: usize,
    /// Failures, crashes and timeouts that no baseline lists.
    pub failed: usize,
    /// Those that the baseline lists.
    pub known: usize,
    /// Missed SHOULDs.
    pub warned: usize,
    /// Skips.
    pub skipped: usize,
    /// Cases that should have been judged and were not, whether or not a baseline lists them.
    pub incomplete: usize,
}

/// A diagnosis as it is shown.
#[derive(Clone, Debug)]
pub struct Cause<'a> {
    /// The case that stands for it, with its smallest input.
    pub first: &'a CaseResult,
    /// The rest.
    pub others: Vec<&'a CaseResult>,
    /// What their inputs have in common, and few that passed have.
    pub features: &'a [String],
}

impl Tally {
    /// Counts some results.
    pub fn of<'a>(results: impl IntoIterator<Item = &'a CaseResult>) -> Self {
        let mut tally = Self::default();
        for result in results {
            match result.verdict.outcome {
                Outcome::Pass => tally.passed += 1,
                Outcome::Warn => tally.warned += 1,
                Outcome::Skip if result.verdict.incomplete.is_some() => tally.incomplete += 1,
                Outcome::Skip => tally.skipped += 1,
                _ if result.known => tally.known += 1,
                _ => tally.failed += 1,
            }
        }
        tally
    }

    /// The verdict in words. A baseline excuses a run, but does not make a subject conform.
    pub fn verdict(&self) -> &'static str {
        if self.failed + self.known > 0 {
            "fails"
        } else if self.incomplete > 0 {
            "incomplete"
        } else if self.passed + self.warned == 0 {
            "not judged"
        } else {
            "passes"
        }
    }
}

impl Report {
    /// The results of one format.
    pub fn results_of(&self, format: Format) -> impl Iterator<Item = &CaseResult> {
        self.results
            .iter()
            .filter(move |result| result.format == format)
    }

    /// The tally of each conformance class that a format's results fall in.
    pub fn classes(&self, format: Format) -> Vec<(Class, Tally)> {
        let tally = |class: Class| {
            Tally::of(
                self.results_of(format)
                    .filter(|result| result.class == class),
            )
        };
        Class::ALL
            .iter()
            .map(|&class| (class, tally(class)))
            .filter(|(_, tally)| *tally != Tally::default())
            .collect()
    }

    /// The diagnoses, less what the baseline lists, the largest first.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let is_new = |it: &&CaseResult| !(it.known && it.verdict.outcome.is_failure());
        let new = self.results.iter().filter(is_new);
        let new = BTreeMap::from_iter(new.map(|result| (&result.id, result)));
        let mut causes = Vec::new();
        for diagnosis in &self.diagnoses {
            let ids = diagnosis.cases.iter().chain(&diagnosis.warned);
            let mut others = Vec::from_iter(ids.filter_map(|id| new.get(id).copied()));
            let first = match others.iter().position(|it| it.id == diagnosis.smallest.id) {
                Some(place) => {
                    others.remove(place);
                    &diagnosis.smallest
                }
                None if others.is_empty() => continue,
                None => others.remove(0),
            };
            let features = &diagnosis.features;
            causes.push(Cause {
                first,
                others,
                features,
            });
        }
        let is_advice = |cause: &Cause<'_>| cause.first.verdict.outcome == Outcome::Warn;
        causes.sort_by_key(|cause| (is_advice(cause), Reverse(cause.others.len())));
        causes
    }

    /// The choices seen on each open point of a format.
    pub fn open_points(&self, format: Format) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut points: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for observation in self
            .results_of(format)
            .flat_map(|result| &result.verdict.observed)
        {
            points
                .entry(&observation.point)
                .or_default()
                .insert(&observation.seen);
        }
        points
    }

    /// In how many of the cases that tell the drafts apart the subject followed `draft`.
    pub fn cases_following(&self, format: Format, draft: Draft) -> usize {
        self.results_of(format)
            .filter(|result| result.verdict.follows == Some(draft))
            .count()
    }
}
