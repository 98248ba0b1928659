//! A replay of a store's files, kept for as long as a fresh one would give the same.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::hold::Hold;
use super::listing::Parts;
use super::lock::{self, Access, Locked};
use super::stamp::Stamp;
use crate::codec::Source;
use crate::replay::{Keep, Tail};
use crate::{Dialect, Error, PartName, Problem, Replay};

/// How many of the active part's last bytes are compared while its stamp cannot be relied on.
const WINDOW: usize = 1024;

pub(super) struct View {
    pub replay: Replay,
    pub tail: Tail,
    /// `None` if the view is good for one operation only.
    seen: Option<Seen>,
}

impl View {
    /// Replays every part. With `follow`, the view can later be brought up to date.
    pub fn load(
        hold: &Hold,
        dialect: Dialect,
        keep: Keep,
        follow: bool,
        wait: Duration,
    ) -> Result<Self, Error> {
        let attempt = |is_trusting| {
            let mut replay = Replay::keeping(dialect, keep.clone());
            replay.is_trusting = is_trusting;
            Self::read(hold, replay, follow, wait)
        };
        match attempt(true)? {
            view if view.replay.is_trusting => Ok(view),
            misled => {
                drop(misled);
                attempt(false)
            }
        }
    }

    fn read(hold: &Hold, mut replay: Replay, follow: bool, wait: Duration) -> Result<Self, Error> {
        let mut seen = follow.then(|| Seen::begin(hold)).flatten();
        let mut tail = Tail::Clean;
        // A snapshot part is no shortcut: the parts before it are replayed too. [TSVZ-REV-SNAPSHOT-START]
        for (index, part) in hold.parts.iter().enumerate() {
            replay.begin_part(&part.path);
            if replay.is_stopped() {
                break;
            }
            let opened;
            let locked = match hold.locked(index) {
                Some(locked) => locked,
                None => match Locked::open(&part.path, Access::Read, wait) {
                    Err(Error::Io { source, .. }) => {
                        replay.give_up_part(source);
                        continue;
                    }
                    other => {
                        opened = other?;
                        &opened
                    }
                },
            };
            let is_last = hold.is_last(index);
            let observe = |bytes: &[u8]| {
                seen.iter_mut()
                    .filter(|_| is_last)
                    .for_each(|seen| seen.add(bytes))
            };
            tail = replay.read_part(
                &locked.file,
                locked.stamp.length,
                part.codec,
                is_last,
                observe,
            );
        }
        if let Some(doubt) = &hold.doubt {
            replay.note(Problem::UnclearParts(doubt.clone()), true);
        }
        let mut view = Self { replay, tail, seen };
        // Whatever kept a part from being read may be gone next time.
        if view.lacks_a_part() || hold.doubt.is_some() {
            view.seen = None;
        }
        Ok(view)
    }

    pub fn lacks_a_part(&self) -> bool {
        self.replay
            .findings()
            .iter()
            .any(|finding| matches!(finding.problem, Problem::Unreadable(_)))
    }

    /// Whether a fresh replay would give this view. `active` is the last part's stamp.
    pub fn is_current(&mut self, parts: &Arc<Parts>, active: Option<Stamp>) -> bool {
        let Some(seen) = &mut self.seen else {
            return false;
        };
        if Some(seen.stamp) != active || !seen.earlier_parts_are(parts) {
            return false;
        }
        if seen.stamp.is_settled_at(seen.checked_at) {
            return true;
        }
        seen.checked_at = SystemTime::now();
        window(&seen.file, seen.stamp.length).is_ok_and(|window| window == seen.window)
    }

    /// Replays what others have appended, or gives `None` if they did more than append.
    pub fn catch_up(mut self, hold: &Hold) -> Option<Self> {
        let (part, active) = hold.active().ok()?;
        let old = self
            .seen
            .take()
            .filter(|seen| seen.stamp.file == active.stamp.file)?;
        let resumable =
            part.codec.is_none() && !self.replay.dialect.loose && !self.replay.is_stopped();
        if !resumable
            || !old.earlier_parts_are(&hold.parts)
            || active.stamp.length < old.committed.length
        {
            return None;
        }
        // A part that was scrubbed and has grown again looks from outside like one that only grew.
        let mut seen = Seen::begin(hold)?;
        let mut source = Source::new(&active.file, active.stamp.length).ok()?;
        source
            .copy(0..old.committed.length, |bytes| seen.committed.add(bytes))
            .ok()?;
        if seen.committed.crc.clone().finalize() != old.committed.crc.finalize() {
            return None;
        }
        self.replay.forget_torn_tail();
        self.tail = self
            .replay
            .read_plain(source, old.committed.length, |bytes| {
                seen.committed.add(bytes)
            })
            .ok()?;
        Some(Self {
            seen: Some(seen),
            ..self
        })
    }

    /// Takes note of this process's own append, whose lines the replay has already.
    pub fn appended(mut self, bytes: &[u8], file: &File) -> Option<Self> {
        let seen = self.seen.as_mut().filter(|_| self.tail == Tail::Clean)?;
        seen.checked_at = SystemTime::now();
        let stamp = Stamp::of(&file.metadata().ok()?);
        // Anything else means that a writer who takes no locks got in between.
        if stamp.length != seen.stamp.length + bytes.len() as u64 {
            return None;
        }
        seen.stamp = stamp;
        seen.committed.add(bytes);
        seen.window
            .extend(&bytes[bytes.len().saturating_sub(WINDOW)..]);
        seen.window
            .drain(..seen.window.len().saturating_sub(WINDOW));
        Some(self)
    }
}

/// The files as they were when they were replayed.
struct Seen {
    parts: Arc<Parts>,
    earlier: Vec<Stamp>,
    /// The active part, open but not locked, so that other processes can still rewrite it.
    file: File,
    stamp: Stamp,
    checked_at: SystemTime,
    window: Vec<u8>,
    committed: Committed,
}

/// The bytes of an uncompressed part that have been replayed.
#[derive(Default)]
struct Committed {
    length: u64,
    crc: crc32fast::Hasher,
}

impl Committed {
    fn add(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.crc.update(bytes);
    }
}

impl Seen {
    /// Looks at the files before they are read, so that a change meanwhile is noticed later.
    fn begin(hold: &Hold) -> Option<Self> {
        let checked_at = SystemTime::now();
        let (part, active) = hold.active().ok()?;
        let earlier = &hold.parts[..hold.parts.len() - 1];
        let settled =
            |part: &PartName| Stamp::at(&part.path).filter(|stamp| stamp.is_settled_at(checked_at));
        Some(Self {
            parts: hold.parts.clone(),
            earlier: earlier.iter().map(settled).collect::<Option<_>>()?,
            file: lock::open(&part.path, false).ok()?,
            stamp: active.stamp,
            checked_at,
            window: window(&active.file, active.stamp.length).ok()?,
            committed: Committed::default(),
        })
    }

    /// Takes note of the next committed bytes of the active part.
    fn add(&mut self, bytes: &[u8]) {
        self.committed.add(bytes);
    }

    fn earlier_parts_are(&self, parts: &Arc<Parts>) -> bool {
        self.parts == *parts
            && parts
                .iter()
                .zip(&self.earlier)
                .all(|(part, stamp)| Stamp::at(&part.path) == Some(*stamp))
    }
}

fn window(file: &File, length: u64) -> io::Result<Vec<u8>> {
    let start = length.saturating_sub(WINDOW as u64);
    let mut bytes = vec![0; (length - start) as usize];
    file.read_exact_at(&mut bytes, start).map(|()| bytes)
}
