//! How one implementation stands on one rule.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use wireproof_vectors::{Catalogue, Format, Level, Rule};

use crate::{CaseResult, Outcome};

/// The cases of one rule, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RuleTally {
    /// The worst of its judged cases: `fail`, `warn` or `pass`; `skip` if none was judged.
    pub outcome: &'static str,
    /// Cases that passed.
    pub passed: usize,
    /// Cases that broke this rule.
    pub failed: usize,
    /// Cases that missed it as a SHOULD.
    pub warned: usize,
    /// Cases that were skipped, or went wrong under another rule.
    pub unjudged: usize,
}

impl RuleTally {
    pub(crate) fn of(rule: &str, results: &[&CaseResult]) -> Self {
        let mut tally = Self::default();
        for result in results {
            let shown = result.outcomes().find(|(shown_of, _)| *shown_of == rule);
            match shown.map_or(Outcome::Skip, |(_, outcome)| outcome) {
                Outcome::Pass => tally.passed += 1,
                Outcome::Skip => tally.unjudged += 1,
                Outcome::Warn => tally.warned += 1,
                _ => tally.failed += 1,
            }
        }
        let worst_first = [
            (tally.failed, "fail"),
            (tally.warned, "warn"),
            (tally.passed, "pass"),
        ];
        tally.outcome = worst_first
            .iter()
            .find(|(count, _)| *count > 0)
            .map_or("skip", |(_, word)| word);
        tally
    }

    /// The outcome with its share of the judged cases: `fail 2/7`.
    pub fn words(&self) -> String {
        let judged = self.passed + self.failed + self.warned;
        match (self.failed, self.warned) {
            _ if judged == 0 => "not judged".to_owned(),
            (0, 0) => "pass".to_owned(),
            (0, count) | (count, _) => format!("{} {count}/{judged}", self.outcome),
        }
    }
}

/// The results that bear on each rule.
pub(crate) fn by_rule<'a>(
    results: impl Iterator<Item = &'a CaseResult>,
) -> HashMap<&'a str, Vec<&'a CaseResult>> {
    let mut index: HashMap<&str, Vec<&CaseResult>> = HashMap::new();
    for result in results {
        for (rule, _) in result.outcomes() {
            index.entry(rule).or_default().push(result);
        }
    }
    index
}

/// A rule as a report on runs shows it.
#[derive(Clone, Debug, Serialize)]
pub struct RuleHead {
    /// Its ID.
    pub id: String,
    /// Its section.
    pub section: String,
    /// Its level, if this release knows the rule.
    pub level: Option<Level>,
    /// What it says.
    pub summary: String,
}

/// The rules with these IDs in the catalogue's order, then those that this release does not know.
pub(crate) fn heads<'a>(format: Format, ids: impl Iterator<Item = &'a str>) -> Vec<RuleHead> {
    let mut ids: BTreeSet<&str> = ids.collect();
    let known = Catalogue::builtin(format)
        .rules
        .iter()
        .filter(|rule| ids.remove(rule.id.as_str()));
    let head = |rule: &Rule| RuleHead {
        id: rule.id.clone(),
        section: rule.section.clone(),
        level: Some(rule.level),
        summary: rule.summary.clone(),
    };
    let mut heads: Vec<RuleHead> = known.map(head).collect();
    let unknown = |id: &str| RuleHead {
        id: id.to_owned(),
        section: "Other rules".to_owned(),
        level: None,
        summary: String::new(),
    };
    heads.extend(ids.into_iter().map(unknown));
    heads
}
