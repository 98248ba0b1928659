//! Replays parts into the state of a store.

mod digests;
mod finding;
mod framing;
mod index;
mod line;
mod resolve;
mod rows;

use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

pub use digests::Mismatch;
pub use finding::{Finding, Problem};
pub(crate) use framing::Tail;
pub(crate) use rows::Row;

use crate::{Codec, Dialect, Markers};

/// What a replay remembers of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    Nothing,
    Live,
    /// Also every key that was deleted, which takes memory in step with the log.
    LiveAndDeleted,
}

/// The state of a store after the parts that it has been given.
pub struct Replay {
    pub(crate) dialect: Dialect,
    pub(crate) keep: Keep,
    pub(crate) live: rows::Rows,
    /// Encoded keys.
    pub(crate) deleted: BTreeSet<String>,
    /// The comment that opens the store, as it is on disk.
    pub(crate) header: Option<Vec<u8>>,
    pub(crate) declares_version: bool,
    pub(crate) declares_newer_version: bool,
    markers: Markers,
    binding: Option<Arc<rows::Binding>>,
    digests: digests::Digests,
    mismatches: Vec<Mismatch>,
    findings: Vec<Finding>,
    stopped: bool,
    parts_begun: usize,
    place: Place,
}

/// Where in a part the replay is.
#[derive(Default)]
struct Place {
    part: PathBuf,
    /// How many lines are committed.
    lines: u64,
    /// Bytes after the last newline.
    pending: Vec<u8>,
    /// The lines of a loose record whose quotes are still open.
    open_record: String,
    past_start: bool,
    is_guard: bool,
    /// The rest of the part is not to be read.
    abandoned: bool,
}

impl Replay {
    /// An empty store.
    pub fn new(dialect: Dialect) -> Self {
        Self::keeping(dialect, Keep::Live) // §4.6
    }

    /// The store whose only part is `content`.
    pub fn of(dialect: Dialect, content: &[u8]) -> Self {
        let mut replay = Self::new(dialect);
        replay.add_part("input", None, content);
        replay
    }

    pub(crate) fn keeping(dialect: Dialect, keep: Keep) -> Self {
        Self {
            dialect,
            keep,
            live: rows::Rows::default(),
            deleted: BTreeSet::new(),
            header: None,
            declares_version: false,
            declares_newer_version: false,
            markers: Markers::default(),
            binding: None,
            digests: digests::Digests::default(),
            mismatches: Vec::new(),
            findings: Vec::new(),
            stopped: false,
            parts_begun: 0,
            place: Place::default(),
        }
    }

    /// Replays the next part from the bytes of its file. `name` appears in findings.
    pub fn add_part(&mut self, name: impl Into<PathBuf>, codec: Option<Codec>, bytes: &[u8]) {
        self.begin_part(name);
        self.read_part(Cursor::new(bytes), bytes.len() as u64, codec, true, |_| {});
    }

    /// Starts the next part, to be given in pieces to [`Self::feed`].
    pub fn begin_part(&mut self, name: impl Into<PathBuf>) {
        // Rows, markers and digests go on; only an unfinished line ends with its part.
        self.place = Place {
            part: name.into(),
            ..Place::default()
        }; // §15.7 §17.4 §17.5
        self.parts_begun += 1;
    }

    /// The number of live keys.
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Whether no key is live.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every live row, key first, in order.
    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> + '_ {
        self.live.iter().map(|row| self.resolved_fields(row))
    }

    /// The row of the live key that is spelt exactly so.
    pub fn get(&self, key: &str) -> Option<Vec<String>> {
        self.row(key).map(|row| self.resolved_fields(row))
    }

    /// The marker state at the end of what has been replayed.
    pub fn markers(&self) -> &Markers {
        &self.markers
    }

    /// The segments whose digests do not match.
    pub fn mismatches(&self) -> &[Mismatch] {
        &self.mismatches
    }

    /// What was irregular, tolerated or not.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The first finding that fails the read.
    pub fn fault(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.fatal)
    }

    /// Whether damage ended the read, so that nothing appended would be seen.
    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped || self.place.abandoned
    }

    /// Records a problem at the line being read.
    pub(crate) fn note(&mut self, problem: Problem, fatal: bool) {
        let Place { part, lines, .. } = &self.place;
        let mut of_this_part = self
            .findings
            .iter_mut()
            .rev()
            .take_while(|finding| finding.part == *part);
        match of_this_part
            .find(|finding| finding.problem.code() == problem.code() && finding.fatal == fatal)
        {
            Some(finding) => finding.count += 1,
            None => self.findings.push(Finding {
                problem,
                part: part.clone(),
                line: lines + 1,
                count: 1,
                fatal,
            }),
        }
    }

    pub(crate) fn give_up_part(&mut self, reason: impl ToString) {
        self.note(Problem::Unreadable(reason.to_string()), true);
        self.place.abandoned = true;
        self.place.pending = Vec::new();
    }

    /// Forgets the torn tail of the last part, which has been cut or completed since.
    pub(crate) fn forget_torn_tail(&mut self) {
        let part = &self.place.part;
        self.findings
            .retain(|finding| finding.problem != Problem::TornTail || finding.part != *part);
    }
}
