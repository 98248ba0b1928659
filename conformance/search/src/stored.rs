//! What the stored cases say of a subject. They are the same for every seed, so a fault that they
//! show too is named after them, as `run` names it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use wireproof_core::diagnosis::diagnose;
use wireproof_core::fuzz::finding_id;
use wireproof_core::{CaseResult, Judge, Outcome, Suite};
use wireproof_vectors::Case;

use crate::inputs::LONGEST;

#[derive(Default)]
pub(crate) struct Stored {
    /// The cases that are still to be judged, once they are loaded.
    waiting: Option<Vec<Case>>,
    judged: Vec<(Case, CaseResult)>,
    /// For each case that failed, the smallest failure of its fault. It is there once all are judged.
    faults: Option<HashMap<String, CaseResult>>,
}

/// Whether a case is one short, valid input. An invalid one may be a bomb, and names its own rule anyway.
fn is_quick(suite: &dyn Suite, case: &Case) -> bool {
    let is_modelled = |input: Vec<u8>| suite.with_input(case, &input).is_some();
    let is_plain = case.body.codec().is_some_and(|it| {
        let is_short = it
            .input
            .as_ref()
            .is_some_and(|input| input.cost() <= LONGEST);
        is_short && it.family.is_none() && it.either.is_empty() && !it.reject
    });
    is_plain && suite.input_of(case).is_some_and(is_modelled)
}

impl Stored {
    /// Judges more of the cases, for about `time`.
    pub fn go_on(&mut self, suite: &dyn Suite, judge: &dyn Judge, time: Duration) {
        let deadline = Instant::now() + time;
        let waiting = self.waiting.get_or_insert_with(|| {
            let cases = suite.cases().unwrap_or_default().into_iter();
            cases.filter(|case| is_quick(suite, case)).rev().collect()
        });
        while let Some(case) = waiting.pop_if(|_| Instant::now() < deadline) {
            match judge.judge(&case) {
                Ok(verdict) if verdict.outcome != Outcome::Timeout => {
                    let result = CaseResult::new(&case, verdict);
                    self.judged.push((case, result));
                }
                // More hangs would take the search's time.
                _ => waiting.clear(),
            }
        }
        if waiting.is_empty() && self.faults.is_none() {
            let judged = self.judged.iter().map(|(case, it)| (case, it.clone()));
            let (cases, mut results): (Vec<_>, Vec<_>) = judged.unzip();
            let diagnoses = diagnose(suite, judge, &cases, &mut results, time);
            let faults = diagnoses.iter().flat_map(|diagnosis| {
                let fault = |id: &String| (id.clone(), diagnosis.smallest.clone());
                diagnosis.cases.iter().map(fault)
            });
            self.faults = Some(faults.collect());
        }
    }

    /// The cases with their results; none until all are judged.
    pub fn results(&self) -> &[(Case, CaseResult)] {
        self.faults.as_ref().map_or(&[], |_| &self.judged)
    }

    /// The smallest failure of the fault that most of these cases show.
    pub fn fault_of(&self, ids: &[String]) -> Option<&CaseResult> {
        let faults = self.faults.as_ref()?;
        let shown = Vec::from_iter(ids.iter().filter_map(|id| faults.get(id)));
        let count = |fault: &CaseResult| shown.iter().filter(|it| it.id == fault.id).count();
        let commonest = shown.iter().max_by_key(|it| (count(it), finding_id(it)));
        commonest.copied()
    }
}
