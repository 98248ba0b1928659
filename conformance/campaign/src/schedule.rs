//! Sharing the time among targets and cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Settings;
use crate::session::Session;

/// Each turn replays the corpus first, so a target's time is not cut finer than this.
const SHORTEST_TURN: usize = 5;
const MOST_TURNS_EACH: usize = 8;
/// How many turns a target that still finds edges gets for each of one that does not.
const FAVOUR: usize = 4;

/// The lengths of the turns that keep every core busy to the end.
fn turns(targets: usize, seconds: usize, jobs: usize) -> Vec<Duration> {
    let rounds = match targets {
        0 | 1 => targets,
        _ => {
            let once_each = targets.div_ceil(jobs);
            (seconds / SHORTEST_TURN).clamp(once_each, once_each * MOST_TURNS_EACH)
        }
    };
    let length = |round| seconds * (round + 1) / rounds - seconds * round / rounds;
    (0..rounds * jobs)
        .map(|turn| Duration::from_secs(length(turn / jobs).max(1) as u64))
        .collect()
}

#[derive(Clone, Copy, Default)]
struct Share {
    turns: usize,
    /// The second half of its last turn found no edge.
    is_exhausted: bool,
    is_broken: bool,
}

/// Whose turn it is. Among equals, the first from `offset` on. Slow starts can use up the time
/// early, and then only a target that has had no turn gets one.
fn next(shares: &[Share], offset: usize, is_time_up: bool) -> Option<usize> {
    let order = (0..shares.len()).map(|index| (index + offset) % shares.len());
    let had = |share: Share| share.turns * if share.is_exhausted { FAVOUR } else { 1 };
    order
        .filter(|&index| !shares[index].is_broken)
        .filter(|&index| !is_time_up || shares[index].turns == 0)
        .min_by_key(|&index| had(shares[index]))
}

/// Fuzzes every target, and those longest that still find new edges.
pub fn run(sessions: &[Session<'_>], settings: &Settings) -> Result<()> {
    in_parallel(sessions.len(), settings.jobs, |index| {
        sessions[index].run_long_inputs()
    })?;
    let turns = turns(sessions.len(), settings.time.get() as usize, settings.jobs);
    let deadline = Instant::now() + Duration::from_secs(settings.time.get().into());
    let shares = Mutex::new(vec![Share::default(); sessions.len()]);
    let shares = || shares.lock().unwrap_or_else(PoisonError::into_inner);
    in_parallel(turns.len(), settings.jobs, |turn| {
        let mut chosen = shares();
        let Some(index) = next(&chosen, settings.seed as usize, Instant::now() >= deadline) else {
            return Ok(());
        };
        chosen[index].turns += 1;
        drop(chosen);

        let start = Instant::now();
        sessions[index].fuzz(turns[turn], u64::from(settings.seed) << 32 | turn as u64)?;
        let (tally, share) = (sessions[index].tally(), &mut shares()[index]);
        share.is_exhausted = tally
            .last_edge
            .is_none_or(|moment| moment < start + start.elapsed() / 2);
        share.is_broken = tally.report.problem.is_some();
        Ok(())
    })
    .map(drop)
}

/// The results of `work` on `0..count`, in no order.
pub fn in_parallel<T: Send>(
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
        for (targets, seconds, jobs) in [(5, 60, 2), (1, 60, 8), (19, 40, 2), (2, 3600, 3)] {
            let turns = turns(targets, seconds, jobs);
            assert!(turns.len() >= targets.max(jobs));
            assert_eq!(
                turns.iter().sum::<Duration>().as_secs(),
                (seconds * jobs) as u64
            );
        }
        assert_eq!(turns(0, 60, 2), []);
    }

    #[test]
    fn a_target_that_finds_edges_gets_most_turns_and_a_broken_one_no_more() {
        let mut shares = [Share::default(); 3];
        for _ in 0..11 {
            let index = next(&shares, 7, false).unwrap();
            shares[index] = Share {
                turns: shares[index].turns + 1,
                is_exhausted: index == 1,
                is_broken: index == 2,
            };
        }
        assert_eq!(shares.map(|share| share.turns), [8, 2, 1]);
    }

    #[test]
    fn once_the_time_is_up_only_first_turns_are_given() {
        let mut shares = [Share::default(); 2];
        shares[0].turns = 1;
        assert_eq!(next(&shares, 0, true), Some(1));
        shares[1].turns = 1;
        assert_eq!(next(&shares, 0, true), None);
    }
}
