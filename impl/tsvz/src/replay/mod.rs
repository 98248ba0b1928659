//! Replays parts into the state of a store.

mod block;
mod digests;
mod finding;
mod framing;
mod index;
mod keep;
mod line;
mod loose;
mod resolve;
mod rows;
mod sheet;
mod tail;

use std::collections::BTreeSet;
use std::io::{self, Cursor};
use std::path::PathBuf;
use std::sync::Arc;

pub use digests::Mismatch;
pub use finding::{Finding, Problem};
pub(crate) use keep::{Extent, Keep};
pub(crate) use rows::Row;
pub(crate) use tail::CR_ALONE;
pub(crate) use tail::Tail;

use crate::{Codec, Dialect, Draft, Markers};

/// The state of a store after the parts that it has been given.
pub struct Replay {
    pub(crate) dialect: Dialect,
    pub(crate) keep: Keep,
    pub(crate) live: rows::Rows,
    /// Encoded keys, if they are kept.
    pub(crate) deleted: Option<BTreeSet<String>>,
    /// The comment that opens the store, as it is on disk.
    pub(crate) header: Option<Vec<u8>>,
    /// The lines of a loose file, if its spelling is kept.
    pub(crate) sheet: Option<sheet::Sheet>,
    /// Whether members are replayed before they have passed their checks, which spares a second
    /// decoding. Damage turns this off, and the replay is then of no use.
    pub(crate) is_trusting: bool,
    /// Whether stripping has ever been off, so that a cell may end in whitespace.
    pub(crate) was_unstripped: bool,
    pub(crate) has_byte_order_mark: bool,
    /// Whether the two drafts may read some line differently.
    pub(crate) divides_the_drafts: bool,
    /// Whether a line under a newer version has a marker or token that version 1 lacks.
    pub(crate) uses_newer_version: bool,
    pub(crate) declares_version: bool,
    pub(crate) declares_newer_version: bool,
    markers: Markers,
    binding: Option<Arc<rows::Binding>>,
    digests: digests::Digests,
    mismatches: Vec<Mismatch>,
    findings: Vec<Finding>,
    stopped: bool,
    has_begun: bool,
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
    open_record: Vec<u8>,
    /// How many lines come before the one that may be the header of the store.
    before_header: Option<u64>,
    past_start: bool,
    is_guard: bool,
    /// The rest of the part is not to be read.
    abandoned: bool,
}

impl Place {
    /// The number of the line that is being read, from 1.
    fn line(&self) -> u64 {
        self.lines + 1
    }

    fn is_at_header(&self) -> bool {
        self.before_header == Some(self.lines)
    }
}

impl Replay {
    /// An empty store.
    pub fn new(dialect: Dialect) -> Self {
        Self {
            sheet: dialect.loose.then(sheet::Sheet::default),
            ..Self::keeping(dialect, Keep::default()) // §4.6
        }
    }

    /// The store whose only part is `content`.
    pub fn of(dialect: Dialect, content: &[u8]) -> Self {
        let mut replay = Self::new(dialect);
        replay.add_part("input", None, content);
        replay
    }

    pub(crate) fn keeping(mut dialect: Dialect, keep: Keep) -> Self {
        dialect.keeps_tokens = keep.spelling && dialect.draft == Draft::Unnamed;
        Self {
            dialect,
            live: rows::Rows::default(),
            deleted: keep.deleted.then(BTreeSet::new),
            sheet: (keep.spelling && dialect.loose).then(sheet::Sheet::default),
            keep,
            is_trusting: false,
            was_unstripped: false,
            has_byte_order_mark: false,
            divides_the_drafts: false,
            uses_newer_version: false,
            header: None,
            declares_version: false,
            declares_newer_version: false,
            markers: Markers::default(),
            binding: None,
            digests: digests::Digests::default(),
            mismatches: Vec::new(),
            findings: Vec::new(),
            stopped: false,
            has_begun: false,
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
        // §15.7 §17.4 §17.5
        self.place = Place {
            part: name.into(),
            before_header: (!self.has_begun).then_some(0), // §11.3
            ..Place::default()
        };
        self.has_begun = true;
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
        finding::record(&mut self.findings, &self.place, problem, fatal);
    }

    pub(crate) fn give_up_part(&mut self, reason: io::Error) {
        let problem = match reason.kind() {
            io::ErrorKind::QuotaExceeded => Problem::PastLimit,
            _ => Problem::Unreadable,
        };
        self.note(problem(reason.to_string()), true);
        self.place.abandoned = true;
        self.place.pending = Vec::new();
    }
}
