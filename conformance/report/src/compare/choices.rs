//! Where the text allows several answers: which ones the implementations gave.
//!
//! Answers are compared case by case. A skipped or failed case is no answer, so an implementation
//! never differs only because it lacks a feature or ran a different share of the corpus.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wireproof_vectors::{Catalogue, Format};

use super::Cases;
use crate::CaseResult;

/// An open point, or a rule on which the drafts differ, with the answers seen.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    /// The open point or the rule.
    pub id: String,
    /// What is open.
    pub summary: String,
    /// The rules that leave it open.
    pub rules: Vec<String>,
    /// Each implementation's answers: in the cases that split them, or in all if none does.
    pub seen: Vec<BTreeSet<String>>,
    /// The cases in which two of them answered differently.
    pub splits: Vec<Split>,
}

/// A case in which two implementations answered differently.
#[derive(Clone, Debug, Serialize)]
pub struct Split {
    /// The case.
    pub case: String,
    /// What it is about.
    pub why: String,
    /// Each implementation's answers; several in a family of inputs, and none if it was not seen.
    pub seen: Vec<BTreeSet<String>>,
}

impl Choice {
    pub(super) fn differs(&self) -> bool {
        !self.splits.is_empty()
    }
}

pub(super) fn open_points(format: Format, cases: &Cases) -> Vec<Choice> {
    let answers = |result: &CaseResult| {
        result
            .verdict
            .observed
            .iter()
            .map(|it| (it.point.clone(), it.seen.clone()))
            .collect()
    };
    let mut choices = gather(cases, answers);
    for choice in &mut choices {
        if let Some(point) = Catalogue::builtin(format).open_point(&choice.id) {
            (choice.summary, choice.rules) = (point.summary.clone(), point.rules.clone());
        }
    }
    choices
}

pub(super) fn drafts(format: Format, cases: &Cases) -> Vec<Choice> {
    let answers = |result: &CaseResult| {
        let revised = result
            .rules
            .iter()
            .find(|rule| !rule.starts_with('§'))
            .or(result.rules.first());
        revised
            .cloned()
            .zip(result.verdict.follows.map(|draft| draft.to_string()))
            .into_iter()
            .collect()
    };
    let mut choices = gather(cases, answers);
    for choice in &mut choices {
        choice.summary = Catalogue::builtin(format)
            .rule(&choice.id)
            .map(|rule| rule.summary.clone())
            .unwrap_or_default();
        choice.rules = vec![choice.id.clone()];
    }
    choices
}

/// `answers` gives the pairs of point and answer that a result holds.
fn gather(cases: &Cases, answers: impl Fn(&CaseResult) -> Vec<(String, String)>) -> Vec<Choice> {
    let mut choices: BTreeMap<String, Choice> = BTreeMap::new();
    for (case, results) in cases {
        let unseen = || vec![BTreeSet::new(); results.len()];
        let mut points: BTreeMap<String, Vec<BTreeSet<String>>> = BTreeMap::new();
        for (column, result) in results.iter().enumerate() {
            for (point, answer) in result
                .filter(|result| !result.verdict.outcome.is_failure())
                .map(&answers)
                .unwrap_or_default()
            {
                points.entry(point).or_insert_with(unseen)[column].insert(answer);
            }
        }
        for (id, seen) in points {
            let members =
                |column: usize| results[column].map_or(0, |result| result.verdict.members.judged);
            let answered: Vec<usize> = (0..seen.len())
                .filter(|&column| !seen[column].is_empty())
                .collect();
            if answered.len() < 2 {
                continue;
            }
            // One that ran more of a family may have met more answers without differing on any input.
            let differ = |a: usize, b: usize| {
                seen[a].is_disjoint(&seen[b]) || (seen[a] != seen[b] && members(a) == members(b))
            };
            let splits = answered
                .iter()
                .any(|&a| answered.iter().any(|&b| differ(a, b)));
            let new = || Choice {
                id: id.clone(),
                summary: String::new(),
                rules: Vec::new(),
                seen: unseen(),
                splits: Vec::new(),
            };
            let choice = choices.entry(id.clone()).or_insert_with(new);
            if splits && !choice.differs() {
                choice.seen = unseen();
            }
            if splits || !choice.differs() {
                choice
                    .seen
                    .iter_mut()
                    .zip(&seen)
                    .for_each(|(all, here)| all.extend(here.iter().cloned()));
            }
            if splits {
                let why = results
                    .iter()
                    .flatten()
                    .next()
                    .map(|result| result.why.clone())
                    .unwrap_or_default();
                choice.splits.push(Split {
                    case: case.to_string(),
                    why,
                    seen,
                });
            }
        }
    }
    choices.into_values().collect()
}
