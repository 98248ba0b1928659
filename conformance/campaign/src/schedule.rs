//! Sharing the time among targets and cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::MultiProgress;
use wireproof_report::campaign::TargetReport;

use super::session::Session;
use crate::output;

/// Equal turns that keep every core busy to the end: how many, and how long each is.
fn turns(targets: usize, seconds: u32, jobs: usize) -> (usize, Duration) {
    let rounds = targets.div_ceil(jobs);
    (
        rounds * jobs,
        Duration::from_secs(seconds.into()) / rounds.max(1) as u32,
    )
}

/// Fuzzes every target, then minimises its findings and prunes its corpus.
pub fn run(
    sessions: &[Session<'_>],
    seconds: u32,
    jobs: usize,
    seed: u32,
) -> Result<Vec<TargetReport>> {
    let (count, length) = turns(sessions.len(), seconds, jobs);
    let bars = MultiProgress::new();
    let whole = bars.add(output::progress_bar("fuzzing", count as u64));
    whole.tick();
    in_parallel(count, jobs, |turn| {
        let line = bars.add(output::spinner());
        // The seed also picks the targets that get the spare turns.
        let session = &sessions[(turn + seed as usize) % sessions.len()];
        session.fuzz(length, u64::from(seed) << 32 | turn as u64, &line)?;
        whole.inc(1);
        Ok(())
    })?;
    whole.finish_and_clear();

    let whole = output::progress_bar("minimising and pruning", sessions.len() as u64);
    whole.tick();
    in_parallel(sessions.len(), jobs, |index| {
        sessions[index].finish().inspect(|_| whole.inc(1))
    })
}

fn in_parallel<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
    let worker = || std::iter::from_fn(take).map(&work).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..jobs.min(count)).map(|_| scope.spawn(worker)));
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("a worker panicked"))
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_gets_a_turn_and_no_core_idles() {
        assert_eq!(turns(5, 60, 2), (6, Duration::from_secs(20)));
        assert_eq!(turns(1, 60, 8), (8, Duration::from_secs(60)));
        assert_eq!(turns(0, 60, 2).0, 0);
    }
}
