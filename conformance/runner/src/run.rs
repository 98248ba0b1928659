//! Judging many cases, in parallel where the judge allows it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use wireproof_core::{CaseResult, Judge, Unusable, Verdict};
use wireproof_vectors::Case;

/// Judges `cases` on up to `jobs` threads. `progress` hears of each result as it comes; the returned
/// ones are in the order of `cases`.
pub fn run(
    judge: &dyn Judge,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Vec<CaseResult>, Unusable> {
    run_until(judge, cases, jobs, progress, &AtomicBool::new(false))
}

/// Like [`run`], but each case that has not begun when `stop` is set counts as a skip.
pub fn run_until(
    judge: &dyn Judge,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
    stop: &AtomicBool,
) -> Result<Vec<CaseResult>, Unusable> {
    let threads = if judge.is_parallel() { jobs.max(1) } else { 1 };
    // Cases that wait get threads of their own, so that no core idles meanwhile.
    let waits = |&(_, case): &(usize, &&Case)| threads > 1 && judge.mostly_waits(case);
    let (waiting, busy): (Vec<_>, Vec<_>) = cases.iter().enumerate().partition(waits);
    let queues = [waiting, busy].map(|queue| (queue, AtomicUsize::new(0)));
    let unusable = AtomicBool::new(false);
    let work = |queue: &[(usize, &&Case)], next: &AtomicUsize| {
        let mut results = Vec::new();
        while !unusable.load(Ordering::Relaxed)
            && let Some(&(index, case)) = queue.get(next.fetch_add(1, Ordering::Relaxed))
        {
            let verdict = match stop.load(Ordering::Relaxed) {
                true => Verdict::skip("the run was stopped early"),
                false => judge
                    .judge(case)
                    .inspect_err(|_| unusable.store(true, Ordering::Relaxed))?,
            };
            let result = CaseResult::new(case, verdict);
            progress(&result);
            results.push((index, result));
        }
        Ok(results)
    };
    let shares: Result<Vec<_>, Unusable> = std::thread::scope(|scope| {
        let mut workers = Vec::new();
        for (queue, next) in &queues {
            let start = |_| scope.spawn(|| work(queue, next));
            workers.extend((0..threads.min(queue.len())).map(start));
        }
        workers
            .into_iter()
            .map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    let mut results: Vec<_> = shares?.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
