//! Running a target within its bounds, and keeping the figures that a campaign reports.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::{Meter, Probe, Target};

/// The environment variable that names the file in which a [`Harness`] keeps its [`Stats`].
pub const STATS_VARIABLE: &str = "WIREPROOF_FUZZ_STATS";

/// A fuzzer may end at any moment, so the file is never older than this.
const SAVE_EVERY: Duration = Duration::from_millis(250);

/// What the inputs of one process amounted to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// The inputs judged.
    pub inputs: u64,
    /// Those that were useful.
    pub useful: u64,
    /// The rules that they exercised.
    pub rules: Vec<String>,
}

/// Runs one target on many inputs.
#[derive(Debug)]
pub struct Harness {
    target: Target,
    meter: Meter,
    probe: Probe,
    stats: Stats,
    stats_file: Option<PathBuf>,
    /// When the latest input ended.
    latest: Instant,
    next_review: Instant,
}

impl Harness {
    /// A harness that has seen no input.
    pub fn new(target: Target, meter: Meter) -> Self {
        Self {
            target,
            meter,
            probe: Probe::default(),
            stats: Stats::default(),
            stats_file: std::env::var_os(STATS_VARIABLE).map(Into::into),
            latest: Instant::now(),
            next_review: Instant::now(),
        }
    }

    /// Judges one input.
    ///
    /// # Panics
    ///
    /// On a finding: the oracle's, or a broken bound.
    pub fn run(&mut self, input: &[u8]) {
        let heap = (self.meter)(&mut || self.target.judge(input, &mut self.probe));
        self.target.bounds.enforce_heap(self.probe.size(), heap);
        self.stats.inputs += 1;
        self.stats.useful += u64::from(self.probe.was_useful());

        let start = std::mem::replace(&mut self.latest, Instant::now());
        if self.latest >= self.next_review || self.probe.rules_seen().len() > self.stats.rules.len()
        {
            self.review(input, self.latest - start);
        }
    }

    /// What the oracle has noted.
    pub fn probe(&self) -> &Probe {
        &self.probe
    }

    /// The figures so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// What most inputs can do without. Each branch that they take costs the fuzzer time.
    #[cold]
    fn review(&mut self, input: &[u8], elapsed: Duration) {
        let allowed = self.target.bounds.time_for(self.probe.size());
        if elapsed > allowed {
            self.enforce_processor_time(input, allowed);
        }
        self.stats.rules = self.probe.rules_seen().map(Into::into).collect();
        self.save();
        self.latest = Instant::now();
        // No input can break the time bound and end before then.
        self.next_review = self.latest + SAVE_EVERY.min(self.target.bounds.time);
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

    /// A failure here is no finding; it shows as figures missing from the report.
    fn save(&self) {
        if let (Some(path), Ok(json)) = (&self.stats_file, serde_json::to_vec(&self.stats)) {
            let draft = path.with_extension("new");
            let _ = std::fs::write(&draft, json).and_then(|()| std::fs::rename(&draft, path));
        }
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        self.save();
    }
}
