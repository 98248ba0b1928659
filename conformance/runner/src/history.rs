//! Finding the earlier cases that a failure needs, in an adapter that carries state between requests.

use std::collections::BTreeSet;
use std::time::Instant;

use wireproof_core::{CaseResult, Outcome};

/// Puts these cases, by their index, to a fresh process. `None` if none starts.
pub(crate) type Replay<'a> = &'a dyn Fn(&[usize]) -> Option<Vec<CaseResult>>;

pub(crate) struct History<'a> {
    pub results: &'a mut [CaseResult],
    /// The cases that each process was given, in order.
    pub lanes: &'a [Vec<usize>],
    pub replay: Replay<'a>,
    /// No replay begins after this.
    pub deadline: Instant,
}

impl History<'_> {
    /// Fills in `after` for those of the `wrong` cases that do not go wrong alone. It gives those that
    /// did not go wrong again even after all the cases that had come before them.
    pub(crate) fn explain(&mut self, wrong: &[usize]) -> Vec<usize> {
        let mut kinds = BTreeSet::new();
        let (mut leaders, others): (Vec<usize>, Vec<usize>) = wrong.iter().partition(|&&index| {
            let result = &self.results[index];
            kinds.insert((result.verdict.outcome, result.main_rule(), result.cause()))
        });
        // Each hang costs the whole time limit.
        let hangs = |index: &usize| self.results[*index].verdict.outcome == Outcome::Timeout;
        leaders.sort_by_key(hangs);
        let others = Vec::from_iter(others.into_iter().filter(|index| !hangs(index)));
        // One process for all the others is cheap, and backwards each has another history.
        let backwards = Vec::from_iter(others.iter().rev().copied());
        let steady = self.recurring(&[], &backwards).unwrap_or(backwards);
        let alone = |&index: &usize| self.recurs(&[], index) != Some(false);
        let (_, mut suspects): (Vec<usize>, Vec<usize>) = leaders.into_iter().partition(alone);
        if suspects.is_empty() && steady.len() == others.len() {
            return Vec::new();
        }
        // An adapter with state may have spoilt that replay too, so now each gets a process.
        let unsteady = Vec::from_iter(others.iter().copied().filter(|it| !steady.contains(it)));
        suspects.extend(unsteady.iter().chain(steady.iter().rev()));
        let (mut needs, mut unrepeatable) = (Vec::<Vec<usize>>::new(), Vec::new());
        for index in suspects {
            let is_late = Instant::now() >= self.deadline;
            let mut known = needs.iter().rev().filter(|need| need.last() < Some(&index));
            let need = match self.recurs(&[], index) {
                Some(false) => known
                    .find(|need| self.recurs(need, index) != Some(false))
                    .cloned(),
                // It is known not to go wrong in a fresh process, and there is no time to learn more.
                None if is_late && unsteady.contains(&index) => known.next().cloned(),
                _ => continue,
            };
            match need.map_or_else(|| self.fewest_before(index), Some) {
                Some(need) => {
                    let ids = need.iter().map(|&other| self.results[other].id.clone());
                    self.results[index].after = ids.collect();
                    needs.retain(|other| *other != need);
                    needs.push(need);
                }
                None => unrepeatable.push(index),
            }
        }
        unrepeatable
    }

    /// Drops ever shorter stretches of the case's history, for as long as it still goes wrong.
    fn fewest_before(&self, index: usize) -> Option<Vec<usize>> {
        let lane = self.lanes.iter().find(|lane| lane.contains(&index))?;
        let mut before = Vec::from_iter(lane.iter().copied().take_while(|&other| other != index));
        // Most often the cause is close by, and a short replay is quick.
        let lengths = (0..)
            .map(|power| 1 << (2 * power))
            .take_while(|&it| it < before.len());
        let start = (lengths.map(|length| before.len() - length))
            .find(|&start| self.recurs(&before[start..], index) == Some(true));
        match start {
            Some(start) => drop(before.drain(..start)),
            None if before.is_empty() || self.recurs(&before, index) == Some(false) => return None,
            None => {}
        }
        let mut stretch = before.len();
        while stretch > 1 {
            stretch = stretch.min(before.len()).div_ceil(2);
            let mut start = 0;
            while start < before.len() {
                let end = before.len().min(start + stretch);
                let fewer = [&before[..start], &before[end..]].concat();
                match !fewer.is_empty() && self.recurs(&fewer, index) == Some(true) {
                    true => before = fewer,
                    false => start = end,
                }
            }
        }
        Some(before)
    }

    fn recurs(&self, before: &[usize], index: usize) -> Option<bool> {
        Some(!self.recurring(before, &[index])?.is_empty())
    }

    /// Those of `cases` that go wrong as they did, in one fresh process. `None` if that is unknown.
    fn recurring(&self, before: &[usize], cases: &[usize]) -> Option<Vec<usize>> {
        if cases.is_empty() || Instant::now() >= self.deadline {
            return None;
        }
        let again = (self.replay)(&[before, cases].concat())?;
        let kind = |it: &CaseResult| {
            (
                it.verdict.outcome,
                it.verdict.incomplete,
                it.cause().to_owned(),
            )
        };
        let pairs = cases.iter().zip(&again[before.len()..]);
        let same = pairs.filter(|(index, again)| kind(&self.results[**index]) == kind(again));
        Some(same.map(|(index, _)| *index).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Runs 200 cases against a subject that fails the last of those so far if `fails` says so.
    fn explained(
        fails: fn(&[usize]) -> bool,
        again: fn(&[usize]) -> bool,
    ) -> (Vec<CaseResult>, Vec<usize>) {
        let run = |cases: &[usize], fails: fn(&[usize]) -> bool| {
            let result = |end: usize| {
                let outcome = if fails(&cases[..=end]) {
                    "fail"
                } else {
                    "pass"
                };
                let json = serde_json::json!({
                    "id": cases[end].to_string(), "format": "jjson", "class": "reader",
                    "level": "must", "rules": [], "why": "", "outcome": outcome,
                });
                serde_json::from_value::<CaseResult>(json).unwrap()
            };
            Vec::from_iter((0..cases.len()).map(result))
        };
        let lanes = [Vec::from_iter(0..200)];
        let mut results = run(&lanes[0], fails);
        let wrong = Vec::from_iter((0..200).filter(|&it| results[it].is_new_failure()));
        let mut history = History {
            results: &mut results,
            lanes: &lanes,
            replay: &|cases| Some(run(cases, again)),
            deadline: Instant::now() + Duration::from_secs(600),
        };
        let unrepeatable = history.explain(&wrong);
        (results, unrepeatable)
    }

    #[test]
    fn only_the_cases_that_a_failure_needs_are_kept() {
        let fails = |cases: &[usize]| match cases[cases.len() - 1] {
            3 => true,
            150 | 160 => cases.contains(&17) && cases.contains(&90),
            _ => false,
        };
        let (results, unrepeatable) = explained(fails, fails);
        assert!(unrepeatable.is_empty() && results[3].after.is_empty());
        assert_eq!(results[150].after, ["17", "90"]);
        assert_eq!(results[160].after, ["17", "90"]);
    }

    #[test]
    fn a_fault_that_needs_only_a_number_of_requests_gets_that_many() {
        let fails = |cases: &[usize]| cases.len() > 20;
        let (results, _) = explained(fails, fails);
        assert!(results[20..].iter().all(|result| result.after.len() == 20));
    }

    #[test]
    fn a_failure_that_never_comes_again_is_named() {
        let (results, unrepeatable) = explained(|cases| cases.len() == 9, |_| false);
        assert_eq!((unrepeatable, results[8].after.len()), (vec![8], 0));
    }
}
