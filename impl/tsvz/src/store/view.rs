//! A replay of a store's files.

use std::time::Duration;

use super::cache::Seen;
use super::lock::{Access, Hold, Locked};
use crate::replay::{Keep, Tail};
use crate::{Dialect, Error, Problem, Replay};

pub(super) struct View {
    pub replay: Replay,
    pub tail: Tail,
    /// `None` if the view is good for one operation only.
    pub seen: Option<Seen>,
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
        let mut seen = follow.then(|| Seen::begin(hold)).flatten();
        let mut replay = Replay::keeping(dialect, keep);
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
        let mut view = Self { replay, tail, seen };
        // Whatever kept a part from being read may be gone next time.
        if view.lacks_a_part() {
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
}
