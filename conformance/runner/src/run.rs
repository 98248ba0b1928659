//! Judging many cases, in parallel where the judge allows it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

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
/// It begins no case once `stop` is set, and keeps its results however it ends.
pub(crate) fn run_until(
    judge: &dyn Judge,
    cases: &[&Case],
    jobs: usize,
    progress: &(dyn Fn(&CaseResult) + Sync),
    stop: &AtomicBool,
) -> Ran {
    let threads = if judge.is_parallel() { jobs.max(1) } else { 1 };
    // Cases that wait get threads of their own, so that no core idles meanwhile.
    let waits = |case: &&Case| threads > 1 && judge.mostly_waits(case);
    let (waiting, busy): (Vec<_>, Vec<_>) = (0..cases.len()).partition(|&at| waits(&cases[at]));
    let shares = [waiting, busy].map(|share| (share, AtomicUsize::new(0)));
    let queue = Queue::new(cases, progress, stop);
    std::thread::scope(|scope| {
        for share in &shares {
            for _ in 0..threads.min(share.0.len()) {
                scope.spawn(|| queue.work(judge, Some(share)));
            }
        }
    });
    queue.finish()
}

/// Some of the cases by their index, and how many of those have been taken.
type Share = (Vec<usize>, AtomicUsize);

/// Cases that several threads take their turns from.
pub(crate) struct Queue<'a> {
    cases: &'a [&'a Case],
    all: Share,
    results: Vec<OnceLock<CaseResult>>,
    progress: &'a (dyn Fn(&CaseResult) + Sync),
    stop: &'a AtomicBool,
    cut_short: OnceLock<Unusable>,
}

impl<'a> Queue<'a> {
    pub(crate) fn new(
        cases: &'a [&'a Case],
        progress: &'a (dyn Fn(&CaseResult) + Sync),
        stop: &'a AtomicBool,
    ) -> Self {
        Self {
            cases,
            all: ((0..cases.len()).collect(), AtomicUsize::new(0)),
            results: cases.iter().map(|_| OnceLock::new()).collect(),
            progress,
            stop,
            cut_short: OnceLock::new(),
        }
    }

    /// Judges cases of a share, or of all, until none is left. It gives those that it judged.
    pub(crate) fn work(&self, judge: &dyn Judge, share: Option<&Share>) -> Vec<usize> {
        let (indices, taken) = share.unwrap_or(&self.all);
        let mut judged = Vec::new();
        while !self.stop.load(Ordering::Relaxed)
            && self.cut_short.get().is_none()
            && let Some(&index) = indices.get(taken.fetch_add(1, Ordering::Relaxed))
        {
            let (case, started) = (self.cases[index], Instant::now());
            let verdict = judge.judge(case);
            // The signal may have reached the subject too.
            match interrupt().map_or(verdict, |interrupt| Err(interrupt.into())) {
                Ok(verdict) => {
                    let mut result = CaseResult::new(case, verdict);
                    result.seconds = Some(started.elapsed().as_secs_f64());
                    (self.progress)(self.results[index].get_or_init(|| result));
                    judged.push(index);
                }
                Err(unusable) => _ = self.cut_short.set(unusable),
            }
        }
        judged
    }

    pub(crate) fn finish(self) -> Ran {
        let not_run = || Verdict::incomplete(Incomplete::NotRun, "the run was stopped early");
        let result = |(result, case): (OnceLock<_>, &&Case)| {
            result
                .into_inner()
                .unwrap_or_else(|| CaseResult::new(case, not_run()))
        };
        Ran {
            results: self
                .results
                .into_iter()
                .zip(self.cases)
                .map(result)
                .collect(),
            cut_short: self.cut_short.into_inner(),
        }
    }
}
