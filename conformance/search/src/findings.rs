//! From kinds of failure to findings, by the diagnoses that `run` makes too.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use wireproof_core::diagnosis::diagnose;
use wireproof_core::fuzz::{finding, finding_id};
use wireproof_core::{CaseResult, Judge, Suite};
use wireproof_vectors::Case;

use crate::kinds::{found, found_mut};
use crate::spelled;
use crate::stored::Stored;

/// How many passing cases are kept as evidence of what is innocent, and the longest of them.
const MOST_PASSES: usize = 2000;
const LONGEST_PASS: usize = 1 << 14;
/// The time for shrinking in one diagnosis, where the search has no limit.
const SHRINKING: Duration = Duration::from_secs(10);

/// What a search has found.
#[derive(Default)]
pub(crate) struct Findings {
    /// One result for each fault.
    pub results: Vec<CaseResult>,
    passes: Vec<(Case, CaseResult)>,
    stored: Stored,
    /// For the ID of each kind, its place in `faults`.
    fault_of: HashMap<String, usize>,
    faults: Vec<Fault>,
    /// The size of each kind's case, and the number of other results, when they were diagnosed.
    diagnosed: (Vec<usize>, usize),
}

struct Fault {
    rule: String,
    /// How it shows in the stored cases, if it does.
    stored: Option<CaseResult>,
}

impl Findings {
    pub fn note_pass(&mut self, mut case: Case, mut result: CaseResult) {
        if self.passes.len() < MOST_PASSES && spelled(&case).len() <= LONGEST_PASS {
            case.id = self.passes.len().to_string();
            result.id.clone_from(&case.id);
            self.passes.push((case, result));
        }
    }

    /// Puts the kinds together again, after a new diagnosis if there is new evidence.
    pub fn update(
        &mut self,
        suite: &dyn Suite,
        judge: &dyn Judge,
        kinds: &[CaseResult],
        deadline: Option<Instant>,
    ) {
        if kinds.is_empty() {
            return;
        }
        let time = || {
            deadline.map_or(SHRINKING, |it| {
                SHRINKING.min(it.duration_since(Instant::now()))
            })
        };
        // Only a codec's cases are quick enough.
        if found(&kinds[0]).case.body.codec().is_some() {
            self.stored.go_on(suite, judge, time());
        }
        let sizes = Vec::from_iter(kinds.iter().map(|it| spelled(&found(it).case).len()));
        let others = self.passes.len().next_power_of_two() + self.stored.results().len();
        let evidence = (sizes, others);
        if self.diagnosed != evidence {
            self.diagnose(suite, judge, kinds, time());
            self.diagnosed = evidence;
        }
        // An entry of a baseline for a wrong answer must not excuse a crash.
        let mut groups: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
        for kind in kinds {
            let key = (
                self.fault_of.get(&kind.id).ok_or(&kind.id),
                kind.verdict.outcome,
            );
            groups.entry(key).or_default().push(kind);
        }
        let before = std::mem::take(&mut self.results);
        for ((fault, _), kinds) in groups {
            let mut new = joined(&kinds, fault.ok().map(|&place| &self.faults[place]));
            let is_same = |old: &&CaseResult| {
                old.id == new.id && spelled(&found(old).case) == spelled(&found(&new).case)
            };
            let saved = before.iter().find(is_same).map(found);
            found_mut(&mut new).vector = saved.and_then(|it| it.vector.clone());
            add(&mut self.results, new);
        }
    }

    fn diagnose(
        &mut self,
        suite: &dyn Suite,
        judge: &dyn Judge,
        kinds: &[CaseResult],
        time: Duration,
    ) {
        let steady = kinds.iter().filter(|kind| !kind.verdict.is_unsteady());
        let failures = steady.map(|kind| (&*found(kind).case, kind.clone()));
        let others = self.passes.iter().chain(self.stored.results());
        let others = others.map(|(case, it)| (case, it.clone()));
        let (cases, mut results): (Vec<_>, Vec<_>) = failures.chain(others).unzip();
        let mut diagnoses = diagnose(suite, judge, &cases, &mut results, time);
        (self.fault_of, self.faults) = Default::default();
        // Each kind stands for many failures, so kinds that share nothing telling stay apart.
        diagnoses.retain(|it| it.cases.len() == 1 || !it.features.is_empty());
        for (place, diagnosis) in diagnoses.into_iter().enumerate() {
            let stored = self.stored.fault_of(&diagnosis.cases).cloned();
            let rule = stored
                .as_ref()
                .map_or(diagnosis.rule, |it| it.main_rule().to_owned());
            self.faults.push(Fault { rule, stored });
            self.fault_of
                .extend(diagnosis.cases.into_iter().map(|id| (id, place)));
        }
    }
}

/// Two faults with one rule and one cause have one ID, and so are one finding.
fn add(findings: &mut Vec<CaseResult>, new: CaseResult) {
    let Some(same) = findings.iter_mut().find(|it| it.id == new.id) else {
        return findings.push(new);
    };
    let (same, new) = (found_mut(same), found(&new));
    same.hits += new.hits;
    same.includes.extend_from_slice(&new.includes);
}

/// The smallest case with the cause that the stored cases show, or else with the commonest.
fn joined(kinds: &[&CaseResult], fault: Option<&Fault>) -> CaseResult {
    let stored = fault.and_then(|it| it.stored.as_ref());
    let stored = stored.filter(|it| it.verdict.outcome == kinds[0].verdict.outcome);
    let hits = |cause: Option<&str>| -> u64 {
        let alike = kinds
            .iter()
            .filter(|it| cause.is_none_or(|cause| it.cause() == cause));
        alike.map(|it| found(it).hits).sum()
    };
    let order = |it: &&&CaseResult| {
        let commonness = std::cmp::Reverse(hits(Some(it.cause())));
        let differs = stored.is_some_and(|stored| stored.cause() != it.cause());
        (differs, commonness, spelled(&found(it).case).len())
    };
    let mut shown = (*kinds.iter().min_by_key(order).expect("a group has a kind")).clone();
    fault.inspect(|fault| shown.hold_against(&fault.rule));
    let mut joined = finding((*found(&shown).case).clone(), shown);
    if let Some(stored) = stored {
        joined.id = finding_id(stored);
        found_mut(&mut joined).case.id = finding_id(stored);
    }
    let others = kinds
        .iter()
        .map(|it| it.id.clone())
        .filter(|id| *id != joined.id);
    let includes = others.collect();
    let all = found_mut(&mut joined);
    (all.hits, all.includes) = (hits(None), includes);
    joined
}
