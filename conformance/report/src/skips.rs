//! Why cases were not judged, and what would win them back.

use std::collections::BTreeMap;

use wireproof_vectors::Format;

use crate::text::counted;
use crate::{CaseResult, Outcome, Report};

/// The cases that were skipped for one reason.
#[derive(Clone, Debug)]
pub struct Skips<'a> {
    /// That reason.
    pub reason: &'a str,
    /// The cases; there is at least one.
    pub cases: Vec<&'a CaseResult>,
}

impl Skips<'_> {
    /// Whether they leave the run incomplete.
    pub fn are_incomplete(&self) -> bool {
        self.cases[0].verdict.incomplete.is_some()
    }

    /// What to do about them, where the reason does not say it.
    pub fn advice(&self) -> Option<String> {
        let verdict = &self.cases[0].verdict;
        let remedy = match &verdict.lacks[..] {
            [] if verdict.is_declined() => "answer `ok` or `reject`".to_owned(),
            [] => return None,
            lacks => format!("add {}", lacks.join(" and ")),
        };
        Some(format!(
            "{remedy} to win back {}",
            counted(self.cases.len(), "case")
        ))
    }
}

impl Report {
    /// For each reason given with an `unsupported` that has no excuse, the first case.
    pub fn declined(&self) -> Vec<&CaseResult> {
        let skips = self.subjects.iter().flat_map(|it| self.skips(it.format));
        let first = skips.filter_map(|it| it.cases.into_iter().find(|it| it.needs_mending()));
        first.collect()
    }

    /// The skips of one format by cause: those that leave the run incomplete, then the commonest.
    pub fn skips(&self, format: Format) -> Vec<Skips<'_>> {
        let mut reasons: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
        let results = self.results_of(format);
        for result in results.filter(|result| result.verdict.outcome == Outcome::Skip) {
            let reason = result.verdict.skipped.as_deref().unwrap_or_default();
            reasons.entry(reason).or_default().push(result);
        }
        let skips = reasons.into_iter();
        let mut skips = Vec::from_iter(skips.map(|(reason, cases)| Skips { reason, cases }));
        skips.sort_by_key(|it| std::cmp::Reverse((it.are_incomplete(), it.cases.len())));
        skips
    }
}
