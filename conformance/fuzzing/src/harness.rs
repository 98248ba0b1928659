//! Running a target within its bounds.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::stats::StatsFile;
use crate::{Meter, Probe, Stats, Target};

/// Runs one target on many inputs, and keeps the figures that a campaign reports.
#[derive(Debug)]
pub struct Harness {
    target: Target,
    meter: Meter,
    probe: Probe,
    stats: StatsFile,
}

impl Harness {
    /// A harness that has seen no input.
    pub fn new(target: Target, meter: Meter) -> Self {
        Self {
            target,
            meter,
            probe: Probe::default(),
            stats: StatsFile::new(),
        }
    }

    /// Judges one input.
    ///
    /// # Panics
    ///
    /// On a finding: the oracle's, or a broken bound.
    pub fn run(&mut self, input: &[u8]) {
        let start = Instant::now();
        let heap = (self.meter)(&mut || self.target.judge(input, &mut self.probe));
        self.target.bounds.enforce_heap(self.probe.size(), heap);
        let allowed = self.target.bounds.time_for(self.probe.size());
        if start.elapsed() > allowed {
            self.enforce_processor_time(input, allowed);
        }
        self.stats.count(self.probe.was_useful(), &self.probe);
    }

    /// The figures so far.
    pub fn stats(&self) -> &Stats {
        &self.stats.stats
    }

    /// The wall clock is cheap to read, but also counts a busy machine, so it only raises suspicion.
    fn enforce_processor_time(&mut self, input: &[u8], allowed: Duration) {
        let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let start = now();
        self.target.judge(input, &mut self.probe);
        let used = now() - start;
        assert!(
            used <= allowed,
            "time bound: {used:?} used, and {allowed:?} allowed"
        );
    }
}
