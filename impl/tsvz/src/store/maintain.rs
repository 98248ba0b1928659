//! `scrub`, `clear` and the repair of a compressed tail, which rewrite a part in place.

use std::fs::File;
use std::io::{self, Write};
use std::time::Duration;

use super::guard::{self, Guard, is_guard, publish};
use super::lock::{Access, Hold};
use super::{Store, View, caution};
use crate::codec::{Members, Source};
use crate::error::At;
use crate::name::with_suffix;
use crate::replay::{Keep, Tail};
use crate::snapshot::Follows;
use crate::{Codec, Error, Level, Operation, Outcome, PartName, Replay, limits};

impl Store {
    /// Runs an operation that [maintains](Operation::maintains) the store.
    pub(super) fn maintain(&mut self, operation: &Operation) -> Result<Outcome, Error> {
        // A handler does not wait for locks, but maintenance cannot be tried again halfway.
        let wait = self.wait;
        self.wait = wait.max(self.exclusive_wait());
        let outcome = self.dispatch(operation);
        self.wait = wait;
        outcome
    }

    fn exclusive_wait(&self) -> Duration {
        self.options.lock_wait.unwrap_or(limits::EXCLUSIVE_WAIT)
    }

    fn dispatch(&mut self, operation: &Operation) -> Result<Outcome, Error> {
        let store = &self.listing.store;
        if store.ordinal.is_some() {
            let (part, base) = (store.path.display(), store.base.display());
            return Err(Error::Refused(format!(
                "{part} is only one part of the store {base}"
            ))); // §17.5
        }
        match operation {
            Operation::Clear => self.clear(),
            Operation::Scrub => self.rewrite(true)?.ok_or_else(|| {
                Error::Refused(format!(
                    "{} has several parts; x-snapshot compacts such a store",
                    self.path().display()
                ))
            }),
            _ => self.add_part(operation),
        }
    }

    fn clear(&mut self) -> Result<Outcome, Error> {
        self.create()?;
        match self.rewrite(false) {
            Ok(None) | Err(Error::Busy(_)) => self.clear_by_appending(), // §18.8
            Ok(Some(outcome)) => Ok(outcome),
            Err(error) => Err(error),
        }
    }

    pub(super) fn hold_exclusively(&mut self) -> Result<Hold, Error> {
        let wait = self.exclusive_wait();
        Hold::take(&mut self.listing, Access::Exclusive, wait) // §3.1 §19.8
    }

    pub(super) fn load(&mut self, hold: &Hold, keep: Keep) -> Result<View, Error> {
        self.view = None;
        View::load(hold, self.dialect, keep, false, self.wait)
    }

    /// Scrubs, or without rows clears, in place. `None` means that the store has several parts.
    fn rewrite(&mut self, with_rows: bool) -> Result<Option<Outcome>, Error> {
        // Guards that a crash left behind are folded back in.
        let is_one_part = |parts: &[PartName]| parts[1..].iter().all(is_guard);
        if !is_one_part(&self.listing.parts()?) {
            return Ok(None);
        }
        let hold = self.hold_exclusively()?;
        if !is_one_part(&hold.parts) {
            return Ok(None);
        }
        let replay = self.load(&hold, Guard::needs(&hold))?.replay;
        let mut outcome = self.approve_rewrite(&hold, &replay, with_rows)?;

        let (part, locked) = hold.part(0)?;
        let content = if with_rows {
            replay.snapshot()
        } else {
            replay.cleared()
        };
        let bytes = encode(content, part.codec, &replay).at(&part.path)?;
        guard::rewrite(&hold, &replay, with_rows, &bytes, &mut outcome)?;
        outcome.say(
            Level::Info,
            format!(
                "{}: {} bytes, from {}",
                part.path.display(),
                bytes.len(),
                locked.stamp.length
            ),
        );
        Ok(Some(outcome))
    }

    /// Refuses a rewrite that would destroy what could not be read, or else saves a copy of it.
    pub(super) fn approve_rewrite(
        &self,
        hold: &Hold,
        replay: &Replay,
        with_rows: bool,
    ) -> Result<Outcome, Error> {
        if replay.declares_newer_version && self.dialect.draft.protects_newer_versions() {
            let reason = format!("{} declares a version above 1", self.path().display());
            return Err(Error::Refused(reason)); // [TSVZ-REV-NEWER-VERSION]
        }
        let objection = replay
            .fault()
            .or_else(|| caution::objection(replay, with_rows));
        if let Some(finding) = objection.filter(|_| !self.options.force) {
            return Err(Error::Refused(format!(
                "{finding} (--x-force saves a copy and goes on)"
            )));
        }
        let mut outcome = Outcome::default();
        replay
            .findings()
            .iter()
            .for_each(|finding| outcome.say(Level::Warning, finding));
        for path in caution::worth_saving(replay, with_rows) {
            let copy = with_suffix(path, format!("damaged-{:08x}", fastrand::u32(..)));
            publish(&copy, File::open(path).at(path)?, &hold.active()?.1.file)?;
            outcome.say(
                Level::Warning,
                format!("saved {} as {}", path.display(), copy.display()),
            );
        }
        Ok(outcome)
    }

    /// Removes the uncommitted end of a compressed active part, which a new member would join.
    pub(super) fn repair_compressed_tail(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        let hold = self.hold_exclusively()?;
        let View { replay, tail, .. } = self.load(&hold, Keep::LiveAndDeleted)?;
        let (part, active) = hold.active()?;
        let (Tail::Torn { sound, holds_lines }, Some(codec)) = (tail, part.codec) else {
            return Ok(());
        };
        if !holds_lines {
            return replace_from(&active.file, sound, b"").at(&part.path);
        }
        replay.require_whole()?;
        let lines = committed_lines(&active.file, active.stamp.length, codec, sound);
        let bytes = lines
            .and_then(|lines| encode(lines, part.codec, &replay))
            .at(&part.path)?;
        let guard = Guard::raise(
            &hold,
            part.ordinal.as_ref(),
            &replay.guard(Follows::AnyPrefix, true),
        )?;
        replace_from(&active.file, sound, &bytes).at(&part.path)?; // §16.4
        guard.lower(part, &active.file, outcome)
    }
}

fn encode(lines: Vec<u8>, codec: Option<Codec>, replay: &Replay) -> io::Result<Vec<u8>> {
    match codec {
        Some(codec) => codec.compress_lines(&lines, replay.markers().member_size),
        None => Ok(lines),
    }
}

/// The file itself is kept, and with it every link, permission and open handle.
pub(super) fn replace_from(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.set_len(offset)?; // §18.7 §19.8
    file.write_all(bytes)?;
    file.sync_all()
}

fn committed_lines(file: &File, length: u64, codec: Codec, from: u64) -> io::Result<Vec<u8>> {
    let mut members = Members::new(Source::new(file, length)?, codec).starting_at(from);
    let mut lines = Vec::new();
    while let Some(member) = members.next()? {
        members.copy(&member, |bytes| lines.extend(bytes))?;
    }
    lines.truncate(memchr::memrchr(b'\n', &lines).map_or(0, |end| end + 1));
    Ok(lines)
}
