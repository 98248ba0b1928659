//! Timing two jobs in turns, so that a busy moment slows both alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};

/// The least of each of two measurements.
pub fn best_of(
    rounds: usize,
    mut one: impl FnMut() -> Result<f64>,
    mut other: impl FnMut() -> Result<f64>,
) -> Result<(f64, f64)> {
    let mut best = (f64::INFINITY, f64::INFINITY);
    for _ in 0..rounds {
        best = (best.0.min(one()?), best.1.min(other()?));
    }
    Ok(best)
}

/// The seconds that a job takes by the wall clock.
pub fn wall_time(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    job()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The processor time of one job over that of another, both on this thread.
pub fn ratio<A, B>(mut one: impl FnMut() -> A, mut other: impl FnMut() -> B) -> Result<f64> {
    const ROUNDS: usize = 15;
    let (one, other) = best_of(
        ROUNDS,
        || processor_time(&mut one),
        || processor_time(&mut other),
    )?;
    Ok(one / other)
}

/// The seconds that a job takes on this thread.
pub fn processor_time<T>(job: impl FnOnce() -> T) -> Result<f64> {
    let now = || clock_gettime(ClockId::ThreadCPUTime);
    let start = now();
    drop(black_box(job()));
    Ok(Duration::try_from(now() - start)?.as_secs_f64())
}
