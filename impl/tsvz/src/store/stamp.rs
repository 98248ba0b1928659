//! Tells from a file's metadata whether it has changed.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// What changes whenever a file or folder does, but for a second change within one clock tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub file: (u64, u64),
    pub length: u64,
    pub changed: Duration,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Self {
            file: (metadata.dev(), metadata.ino()),
            length: metadata.len(),
            changed,
        }
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    /// Whether any change after `time` has to give another stamp.
    pub fn is_settled_at(self, time: SystemTime) -> bool {
        // Some file systems keep whole seconds, or pairs of them.
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 {
            2_000
        } else {
            25
        });
        time.duration_since(UNIX_EPOCH)
            .is_ok_and(|time| time.abs_diff(self.changed) > tick)
    }
}
