//! `scrub` and `clear`, which rewrite a part in place.

use std::os::unix::fs::FileExt;

use super::disk::{overwrite, replace_from, rotate};
use super::guard::{Cover, Guard};
use super::journal::Change;
use super::listing::Parts;
use super::losses::Rewrite;
use super::state::Store;
use crate::error::At;
use crate::snapshot::Follows;
use crate::{Codec, Error, Level, Outcome, Rotate, limits};

impl Store {
    pub(super) fn scrub(&mut self) -> Result<Outcome, Error> {
        self.rewrite(true)?.ok_or_else(|| {
            let path = self.path().display();
            Error::Refused(format!(
                "{path} has several parts; x-snapshot compacts such a store"
            ))
        })
    }

    pub(super) fn clear(&mut self) -> Result<Outcome, Error> {
        self.create()?;
        match self.rewrite(false) {
            Ok(None) | Err(Error::Busy(_)) => self.clear_by_appending(), // §18.8
            Ok(Some(outcome)) => Ok(outcome),
            Err(error) => Err(error),
        }
    }

    /// Scrubs, or without rows clears, in place. `None` means that the store has several parts.
    fn rewrite(&mut self, with_rows: bool) -> Result<Option<Outcome>, Error> {
        // Guards that a crash left behind are folded back in.
        let is_one_part = |parts: &Parts| parts.len() <= parts.guards + 1;
        if !is_one_part(&*self.listing.parts()?) {
            return Ok(None);
        }
        let hold = &self.hold_exclusively()?;
        if !is_one_part(&hold.parts) {
            return Ok(None);
        }
        let replay = &self.view_under(hold, Guard::needs(hold, with_rows))?.replay;
        let text = if with_rows {
            replay.snapshot()
        } else {
            replay.cleared()
        };
        let rewrite = Rewrite {
            hold,
            replay,
            with_rows,
        };
        let mut outcome = rewrite.approve(&text, self.options.force, self.wait)?;

        let (part, _) = hold.part(0)?;
        let compress = |codec: Codec| codec.compress_lines(&text, replay.markers().member_size);
        let members = part.codec.map(compress).transpose().at(&part.path)?;
        replace(
            &rewrite,
            &text,
            members.as_deref().unwrap_or(&text),
            &mut outcome,
        )?;
        Ok(Some(outcome))
    }
}

/// Makes `bytes`, which hold `text`, the content of the first part, and removes any guards.
fn replace(
    rewrite: &Rewrite<'_>,
    text: &[u8],
    bytes: &[u8],
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let &Rewrite {
        hold,
        replay,
        with_rows,
    } = rewrite;
    let ((part, locked), alone) = (hold.part(0)?, hold.parts.len() == 1);
    let (path, length) = (part.path.display(), locked.stamp.length);
    outcome.say(
        Level::Info,
        format!("{path}: {} bytes, from {length}", bytes.len()),
    );
    let mut start = vec![0; limits::BUFFER];
    let is_there = |(offset, piece): (u64, &[u8])| {
        let start = &mut start[..piece.len()];
        locked.file.read_exact_at(start, offset).is_ok() && start == piece
    };
    // A cut is one step, and so needs no guard.
    if alone
        && (0..)
            .step_by(limits::BUFFER)
            .zip(bytes.chunks(limits::BUFFER))
            .all(is_there)
    {
        return replace_from(&locked.file, bytes.len() as u64, b"").at(&part.path);
    }
    let cover = Cover {
        replay,
        // Half a snapshot holds only live keys, in order, so a guard with the same rows will do.
        follows: if alone && with_rows {
            Follows::TheLog
        } else {
            Follows::AnyPrefix
        },
        text: [text, b""],
        change: Some((0, Change { kept: 0, bytes })),
    };
    let guard = Guard::raise(hold, hold.active()?.0.ordinal.as_ref(), &cover)?;
    rotate(&hold.parts[1..], Rotate::Delete)?;
    match part.strict || part.codec.is_some() {
        true => replace_from(&locked.file, 0, bytes).at(&part.path)?,
        false => overwrite(locked, bytes).at(&part.path)?,
    }
    guard.lower(part, &locked.file, outcome)
}
