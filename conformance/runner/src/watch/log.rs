//! What the tracers of one folder share.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::mirror::Mirror;
use super::steering::Helm;
use super::{Call, Effect, Kind, Record};

/// A program that retries without end must not exhaust our memory.
const MOST_CALLS: usize = 50_000;

pub(super) struct Log {
    pub mirror: Mirror,
    pub helm: Helm,
    pub record: Record,
    /// How many calls that change files are under way.
    pub changing: usize,
    /// The program of each thread that is inside a call for a lock.
    pub locking: BTreeMap<i32, usize>,
    programs: usize,
}

impl Log {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let mirror = Mirror::new(folder)?;
        Ok(Self {
            record: Record {
                names: mirror.names.clone(),
                ..Record::default()
            },
            mirror,
            helm: Helm::default(),
            changing: 0,
            locking: BTreeMap::new(),
            programs: 0,
        })
    }

    pub fn next_program(&mut self) -> usize {
        self.programs += 1;
        self.programs - 1
    }

    pub fn add(&mut self, call: Call) {
        if self.record.calls.len() < MOST_CALLS {
            self.record.calls.push(call);
        } else {
            self.note_gap("makes too many calls");
        }
    }

    pub fn note_gap(&mut self, gap: &'static str) {
        self.record.gap.get_or_insert(gap);
    }

    /// What has changed in the folder since the last look.
    pub fn changes(&mut self) -> Vec<Effect> {
        self.mirror.update().unwrap_or_else(|_| {
            self.note_gap("makes files that are too large or cannot be read");
            Vec::new()
        })
    }

    /// Notes any change that no call accounts for.
    pub fn check_mirror(&mut self) {
        if self.changing == 0 && !self.changes().is_empty() {
            self.note_gap("changes its files by other means than system calls of its own");
        }
    }

    pub fn is_locked_out(&self, program: usize) -> bool {
        let is_refused = |call: &Call| {
            call.program == program
                && matches!(call.nth.kind, Kind::Share | Kind::Lock)
                && call.result.is_err()
        };
        let sleeps = |thread: &i32| {
            let stat = std::fs::read_to_string(format!("/proc/{thread}/stat")).unwrap_or_default();
            stat.rsplit_once(") ")
                .is_some_and(|(_, rest)| rest.starts_with('S'))
        };
        let mut locking = self.locking.iter();
        self.record.calls.iter().any(is_refused)
            || locking.any(|(thread, &owner)| owner == program && sleeps(thread))
    }
}
