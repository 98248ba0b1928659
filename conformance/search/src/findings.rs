//! From kinds of failure to findings, by the diagnoses that `run` makes too.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use wireproof_core::diagnosis::diagnose;
use wireproof_core::fuzz::finding;
use wireproof_core::{CaseResult, Found, Judge, Suite};
use wireproof_vectors::Case;

use crate::spelled;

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
    /// For the ID of each kind, the number of its fault and that fault's rule.
    faults: HashMap<String, (usize, String)>,
    /// The size of each kind's case, and the number of passes, when they were diagnosed.
    diagnosed: (Vec<usize>, usize),
}

fn found(kind: &CaseResult) -> &Found {
    kind.found.as_ref().expect("a kind has its case")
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
        let sizes = Vec::from_iter(kinds.iter().map(|it| spelled(&found(it).case).len()));
        let evidence = (sizes, self.passes.len().next_power_of_two());
        if self.diagnosed != evidence && !kinds.is_empty() {
            let time = deadline.map_or(SHRINKING, |it| it.duration_since(Instant::now()));
            self.diagnose(suite, judge, kinds, time.min(SHRINKING));
            self.diagnosed = evidence;
        }
        // An entry of a baseline for a wrong answer must not excuse a crash.
        let mut groups: BTreeMap<_, Vec<&CaseResult>> = BTreeMap::new();
        for kind in kinds {
            let key = (
                self.faults.get(&kind.id).ok_or(&kind.id),
                kind.verdict.outcome,
            );
            groups.entry(key).or_default().push(kind);
        }
        let before = std::mem::take(&mut self.results);
        for ((fault, _), kinds) in groups {
            let mut new = joined(&kinds, fault.ok().map(|(_, rule)| rule.as_str()));
            let is_same = |old: &&CaseResult| {
                old.id == new.id && spelled(&found(old).case) == spelled(&found(&new).case)
            };
            let saved = before.iter().find(is_same).map(found);
            crate::kinds::found(&mut new).vector = saved.and_then(|it| it.vector.clone());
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
        let failures = kinds.iter().map(|kind| (&*found(kind).case, kind.clone()));
        let passes = self.passes.iter().map(|(case, it)| (case, it.clone()));
        let (cases, mut results): (Vec<_>, Vec<_>) = failures.chain(passes).unzip();
        let mut diagnoses = diagnose(suite, judge, &cases, &mut results, time);
        self.faults.clear();
        // Each kind stands for many failures, so kinds that share nothing telling stay apart.
        diagnoses.retain(|it| it.cases.len() == 1 || !it.features.is_empty());
        for (number, diagnosis) in diagnoses.into_iter().enumerate() {
            let members = diagnosis.cases.into_iter();
            self.faults
                .extend(members.map(|id| (id, (number, diagnosis.rule.clone()))));
        }
    }
}

/// Two faults with one rule and one cause have one ID, and so are one finding.
fn add(findings: &mut Vec<CaseResult>, new: CaseResult) {
    let Some(same) = findings.iter_mut().find(|it| it.id == new.id) else {
        return findings.push(new);
    };
    let (same, new) = (crate::kinds::found(same), found(&new));
    same.hits += new.hits;
    same.includes.extend_from_slice(&new.includes);
}

/// The smallest case of the commonest cause, which is the one that every seed meets.
fn joined(kinds: &[&CaseResult], rule: Option<&str>) -> CaseResult {
    let hits = |cause: Option<&str>| -> u64 {
        let alike = kinds
            .iter()
            .filter(|it| cause.is_none_or(|cause| it.cause() == cause));
        alike.map(|it| found(it).hits).sum()
    };
    let order = |it: &&&CaseResult| {
        let commonness = std::cmp::Reverse(hits(Some(it.cause())));
        (commonness, spelled(&found(it).case).len())
    };
    let mut shown = (*kinds.iter().min_by_key(order).expect("a group has a kind")).clone();
    rule.inspect(|rule| shown.hold_against(rule));
    let mut joined = finding((*found(&shown).case).clone(), shown);
    let others = kinds
        .iter()
        .map(|it| it.id.clone())
        .filter(|id| *id != joined.id);
    let includes = others.collect();
    let all = crate::kinds::found(&mut joined);
    (all.hits, all.includes) = (hits(None), includes);
    joined
}
