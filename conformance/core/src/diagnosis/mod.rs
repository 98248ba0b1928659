//! From failing cases to the faults behind them.
//!
//! Each failing case is shrunk against the subject. Failures whose remaining features few passing
//! cases share are one fault, and all of them are then held against that fault's rule.

mod evidence;
mod features;
mod group;
mod shrink;
mod witness;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Serialize;
use wireproof_vectors::Case;

use crate::{CaseResult, Judge, Outcome, Suite};
use evidence::Evidence;
pub use features::Features;
use group::Group;
pub use shrink::{Simpler, without_stretches};
use witness::Witness;

/// One fault of a subject.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// The rule that it breaks.
    pub rule: String,
    /// The failed cases that it explains.
    pub cases: Vec<String>,
    /// The cases that it makes miss a SHOULD.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warned: Vec<String>,
    /// What those inputs have in common, and few that passed have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// Its smallest input, under the ID of the case that this was shrunk from.
    pub smallest: CaseResult,
}

impl Diagnosis {
    fn new(rule: &str, smallest: CaseResult, members: &[&CaseResult]) -> Self {
        let ids = |failed: bool| {
            let members = members.iter();
            let members = members.filter(|it| it.verdict.outcome.is_failure() == failed);
            members.map(|it| it.id.clone()).collect()
        };
        Self {
            rule: rule.to_owned(),
            cases: ids(true),
            warned: ids(false),
            features: Vec::new(),
            smallest,
        }
    }
}

/// Works out the faults behind the `results` of some `cases`, and holds each failure against the
/// rule of its fault. The subject is given smaller inputs for at most `time`.
pub fn diagnose(
    suite: &dyn Suite,
    judge: &dyn Judge,
    cases: &[&Case],
    results: &mut [CaseResult],
    time: Duration,
) -> Vec<Diagnosis> {
    let cases: HashMap<&str, &Case> = cases.iter().map(|&case| (&*case.id, case)).collect();
    let case_of = |result: &CaseResult| cases.get(&*result.id).copied();
    let witness = |(place, result): (usize, &CaseResult)| {
        Witness::new(suite, place, case_of(result)?, result)
    };
    let mut witnesses = Vec::from_iter(results.iter().enumerate().filter_map(witness));
    if witnesses.is_empty() {
        return Vec::new();
    }
    let mut evidence = Evidence::default();
    let passed = results
        .iter()
        .filter(|it| it.verdict.outcome == Outcome::Pass);
    for case in passed.filter_map(case_of) {
        evidence.add(&Features::of(suite, case));
    }
    shrink::shrink_all(suite, judge, &evidence, &mut witnesses, time);

    let diagnosis = |group: Group| {
        let places = Vec::from_iter(group.members.iter().map(|witness| witness.place));
        for &place in &places {
            results[place].hold_against(&group.rule);
        }
        let mut smallest = group.smallest().result.clone();
        smallest.hold_against(&group.rule);
        let members = Vec::from_iter(places.iter().map(|&place| &results[place]));
        Diagnosis {
            features: group.telling_features(&evidence),
            ..Diagnosis::new(&group.rule, smallest, &members)
        }
    };
    let groups = group::groups(&witnesses, &evidence);
    largest_first(groups.into_iter().map(diagnosis).collect())
}

/// Where the subject cannot be asked again: one fault for each rule and cause.
pub fn by_rule_and_cause(results: &[CaseResult]) -> Vec<Diagnosis> {
    let mut groups: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
    for result in results.iter().filter(|it| it.verdict.failure.is_some()) {
        let kind = (result.verdict.outcome, result.main_rule(), result.cause());
        groups.entry(kind).or_default().push(result);
    }
    let diagnosis = |members: &Vec<&CaseResult>| {
        Diagnosis::new(members[0].main_rule(), members[0].clone(), members)
    };
    largest_first(groups.values().map(diagnosis).collect())
}

/// Those that explain the most failures, then the most warnings, come first.
pub fn largest_first(mut diagnoses: Vec<Diagnosis>) -> Vec<Diagnosis> {
    diagnoses.sort_by_key(|it| std::cmp::Reverse((it.cases.len(), it.warned.len())));
    diagnoses
}
