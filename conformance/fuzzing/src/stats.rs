//! Keeping the figures that a campaign reports.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use wireproof_core::fuzz::{Probe, STATS_VARIABLE, Stats};

/// A fuzzer may end at any moment, so the file is saved after any input once it is this old.
const SAVE_EVERY: Duration = Duration::from_millis(250);

/// The figures of this process, and the file in which a campaign has asked for them.
#[derive(Debug)]
pub(crate) struct StatsFile {
    pub stats: Stats,
    path: Option<PathBuf>,
    next_save: Instant,
}

impl StatsFile {
    pub fn new() -> Self {
        Self {
            stats: Stats::default(),
            path: std::env::var_os(STATS_VARIABLE).map(Into::into),
            next_save: Instant::now(),
        }
    }

    /// Counts an input, and takes over the rules that the probe has seen so far.
    pub fn count(&mut self, is_useful: bool, probe: &Probe) {
        self.stats.inputs += 1;
        self.stats.useful += u64::from(is_useful);
        if probe.rules_seen().len() > self.stats.rules.len() || Instant::now() >= self.next_save {
            self.stats.rules = probe.rules_seen().map(Into::into).collect();
            self.save();
            self.next_save = Instant::now() + SAVE_EVERY;
        }
    }

    /// A failure here is no finding; it shows as figures missing from the report.
    fn save(&self) {
        if let (Some(path), Ok(json)) = (&self.path, serde_json::to_vec(&self.stats)) {
            let draft = path.with_extension("new");
            let _ = std::fs::write(&draft, json).and_then(|()| std::fs::rename(&draft, path));
        }
    }
}

impl Drop for StatsFile {
    fn drop(&mut self) {
        self.save();
    }
}
