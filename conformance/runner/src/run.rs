//! Judging many cases, in parallel where the judge allows it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use wireproof_core::{CaseResult, Incomplete, Judge, Unusable, Verdict};
use wireproof_vectors::Case;

use crate::process::interrupt;

/// What came of a run that may have ended early.
#[derive(Debug)]
pub struct Ran {
    /// One for each case, in their order. A case that did not have its turn is an incomplete skip.
    pub results: Vec<CaseResult>,
    /// Why it could not go on: an interrupt, or a subject that does not start again.
    pub cut_short: Option<Unusable>,
}

/// Judges `cases` on up to `jobs` threads. `progress` hears of each result as it comes; the returned
/// ones are in the order of `cases`.
pub fn run(
    judge: &dyn Judge,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Vec<CaseResult>, Unusable> {
    let ran = run_until(judge, cases, jobs, progress, &AtomicBool::new(false));
    ran.cut_short.map_or(Ok(ran.results), Err)
}

/// Like [`run`], but it begins no case once `stop` is set, and keeps its results however it ends.
pub fn run_until(
    judge: &dyn Judge,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
    stop: &AtomicBool,
) -> Ran {
    let threads = if judge.is_parallel() { jobs.max(1) } else { 1 };
    // Cases that wait get threads of their own, so that no core idles meanwhile.
    let waits = |&(_, case): &(usize, &&Case)| threads > 1 && judge.mostly_waits(case);
    let (waiting, busy): (Vec<_>, Vec<_>) = cases.iter().enumerate().partition(waits);
    let queues = [waiting, busy].map(|queue| (queue, AtomicUsize::new(0)));
    let cut_short = OnceLock::new();
    let verdict_on = |case: &Case| {
        if stop.load(Ordering::Relaxed) || cut_short.get().is_some() {
            return None;
        }
        let verdict = judge.judge(case);
        // The signal may have reached the subject too.
        let verdict = interrupt().map_or(verdict, |interrupt| Err(interrupt.into()));
        verdict.map_err(|unusable| cut_short.set(unusable)).ok()
    };
    let work = |queue: &[(usize, &&Case)], next: &AtomicUsize| {
        let mut results = Vec::new();
        while let Some(&(index, case)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            let not_run = || Verdict::incomplete(Incomplete::NotRun, "the run was stopped early");
            let result = CaseResult::new(case, verdict_on(case).unwrap_or_else(not_run));
            progress(&result);
            results.push((index, result));
        }
        results
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let mut workers = Vec::new();
        for (queue, next) in &queues {
            let start = |_| scope.spawn(|| work(queue, next));
            workers.extend((0..threads.min(queue.len())).map(start));
        }
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    results.sort_by_key(|(index, _)| *index);
    Ran {
        results: results.into_iter().map(|(_, result)| result).collect(),
        cut_short: cut_short.into_inner(),
    }
}
