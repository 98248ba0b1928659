//! Judging many cases, in parallel where the driver allows it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use wireproof_report::{CaseResult, Verdict};
use wireproof_vectors::Case;

use crate::{Driver, Unusable};

/// Judges `cases` on up to `jobs` threads. `progress` hears of each result as it comes; the returned
/// ones are in the order of `cases`.
pub fn run(
    driver: &dyn Driver,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Vec<CaseResult>, Unusable> {
    run_until(driver, cases, jobs, progress, &AtomicBool::new(false))
}

/// Like [`run`], but each case that has not begun when `stop` is set counts as a skip.
pub fn run_until(
    driver: &dyn Driver,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
    stop: &AtomicBool,
) -> Result<Vec<CaseResult>, Unusable> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(case) = cases.get(index) else {
                return Ok(results);
            };
            let verdict = match stop.load(Ordering::Relaxed) {
                true => Verdict::skip("the run was stopped early"),
                false => driver
                    .judge(case)
                    .inspect_err(|_| next.store(cases.len(), Ordering::Relaxed))?,
            };
            let result = CaseResult::new(case, verdict);
            progress(&result);
            results.push((index, result));
        }
    };
    let threads = if driver.is_parallel() {
        jobs.min(cases.len()).max(1)
    } else {
        1
    };
    let shares: Result<Vec<_>, Unusable> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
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
