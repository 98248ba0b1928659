//! The operations that rewrite, add or remove parts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use super::guard::{Guard, publish, sync_folder};
use super::listing::is_guard;
use super::lock::{Access, Hold};
use super::{Store, View};
use crate::codec::{Members, Source};
use crate::error::At;
use crate::name::with_suffix;
use crate::replay::{Keep, Tail};
use crate::snapshot::Follows;
use crate::{
    Codec, Error, Finding, Level, Operation, Ordinal, Outcome, PartName, Problem, Replay, Rotate,
    limits,
};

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
            _ if !store.strict => Err(Error::Refused(format!(
                "{}: a loose file has only one part",
                store.path.display()
            ))),
            Operation::Snapshot(action) => self.snapshot(*action),
            _ => self.start_part(),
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

    fn hold_exclusively(&mut self) -> Result<Hold, Error> {
        let wait = self.exclusive_wait();
        Hold::take(&mut self.listing, Access::Exclusive, wait) // §3.1 §19.8
    }

    fn load(&mut self, hold: &Hold, keep: Keep) -> Result<View, Error> {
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
        let alone = hold.parts.len() == 1;
        let replay = self
            .load(
                &hold,
                if alone {
                    Keep::Live
                } else {
                    Keep::LiveAndDeleted
                },
            )?
            .replay;
        let mut outcome = self.approve_rewrite(&hold, &replay, with_rows)?;

        let (part, locked) = hold.part(0)?;
        let content = if with_rows {
            replay.snapshot()
        } else {
            replay.cleared()
        };
        let bytes = encode(content, part.codec, &replay).at(&part.path)?;
        let mut start = vec![0; bytes.len().min(locked.stamp.length as usize)];
        locked.file.read_exact_at(&mut start, 0).at(&part.path)?;
        if alone && start == bytes {
            replace_from(&locked.file, bytes.len() as u64, b"").at(&part.path)?;
        } else {
            // Half a snapshot holds only live keys, in order, so a guard with the same rows will do.
            let follows = if alone && with_rows && part.strict {
                Follows::TheLog
            } else {
                Follows::AnyPrefix
            };
            let guard = Guard::raise(
                &hold,
                hold.active()?.0.ordinal.as_ref(),
                &replay.guard(follows, with_rows),
            )?;
            rotate(&hold.parts[1..], Rotate::Delete)?;
            replace_from(&locked.file, 0, &bytes).at(&part.path)?;
            guard.lower(part, &locked.file, &mut outcome)?;
        }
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
    fn approve_rewrite(
        &self,
        hold: &Hold,
        replay: &Replay,
        with_rows: bool,
    ) -> Result<Outcome, Error> {
        if replay.declares_newer_version && self.dialect.draft.protects_newer_versions() {
            let reason = format!("{} declares a version above 1", self.path().display());
            return Err(Error::Refused(reason)); // [TSVZ-REV-NEWER-VERSION]
        }
        let is_lost = |finding: &Finding| finding.fatal || (with_rows && finding.is_inexact());
        let is_defined = |finding: &Finding| {
            let odd_bytes = matches!(finding.problem, Problem::ZeroByte | Problem::IllFormedText);
            odd_bytes && !finding.fatal && self.dialect.draft.defines_odd_bytes()
        };
        let objection = replay
            .findings()
            .iter()
            .find(|finding| is_lost(finding) && !is_defined(finding));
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
        let worth_saving = |finding: &&Finding| {
            is_lost(finding) || matches!(finding.problem, Problem::CorruptMember(_))
        };
        let mut damaged: Vec<_> = replay
            .findings()
            .iter()
            .filter(worth_saving)
            .map(|finding| &finding.part)
            .collect();
        damaged.dedup();
        for path in damaged {
            let copy = with_suffix(path, format!("damaged-{:08x}", fastrand::u32(..)));
            publish(&copy, File::open(path).at(path)?, &hold.active()?.1.file)?;
            outcome.say(
                Level::Warning,
                format!("saved {} as {}", path.display(), copy.display()),
            );
        }
        Ok(outcome)
    }

    /// Writes are held off meanwhile, so the snapshot can simply be the new last part.
    fn snapshot(&mut self, action: Option<Rotate>) -> Result<Outcome, Error> {
        let hold = self.hold_exclusively()?; // §19.9
        let several = hold.parts.len() > 1;
        let replay = self
            .load(
                &hold,
                if several {
                    Keep::LiveAndDeleted
                } else {
                    Keep::Live
                },
            )?
            .replay;
        let mut outcome = self.approve_rewrite(&hold, &replay, true)?;
        let mut action = action.unwrap_or(replay.markers().rotate);
        let mut names = std::collections::BTreeSet::new();
        let mut clashes = hold
            .parts
            .iter()
            .map(PartName::rotated_path)
            .filter(|path| path.exists() || !names.insert(path.clone()));
        if let Some(path) = clashes.next().filter(|_| action == Rotate::Rename) {
            outcome.say(
                Level::Warning,
                format!(
                    "the old parts keep their names, since {} is taken",
                    path.display()
                ),
            );
            action = Rotate::Keep; // §19.5
        }

        let (last, active) = hold.active()?;
        let part = last.numbered(Ordinal::fresh(last.ordinal.as_ref()));
        // With some old parts gone and some not, deleted keys would come back.
        let guard = (several && action != Rotate::Keep)
            .then(|| {
                Guard::raise(
                    &hold,
                    part.ordinal.as_ref(),
                    &replay.guard(Follows::AnyPrefix, true),
                )
            })
            .transpose()?;
        let file = publish(&part.path, replay.snapshot_part().as_slice(), &active.file)?; // §19.2
        rotate(&hold.parts, action)?;
        if let Some(guard) = guard {
            guard.lower(&part, &file, &mut outcome)?;
        }
        outcome.say(
            Level::Info,
            format!("{}: {} rows", part.path.display(), replay.len()),
        );
        Ok(outcome)
    }

    fn start_part(&mut self) -> Result<Outcome, Error> {
        self.view = None;
        let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?;
        let (last, active) = hold.active()?;
        let part = last.numbered(Ordinal::fresh(last.ordinal.as_ref())); // §17.7
        publish(&part.path, io::empty(), &active.file)?;
        let mut outcome = Outcome::default();
        outcome.say(
            Level::Info,
            format!("{} is the active part", part.path.display()),
        );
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
fn replace_from(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.set_len(offset)?; // §18.7 §19.8
    file.write_all(bytes)?;
    file.sync_all()
}

/// Goes from the last part to the first, so that what remains is always a beginning of the log.
fn rotate(parts: &[PartName], action: Rotate) -> Result<(), Error> {
    for part in parts.iter().rev() {
        match action {
            Rotate::Keep => return Ok(()),
            Rotate::Rename => fs::rename(&part.path, part.rotated_path()).at(&part.path)?, // §19.5
            Rotate::Delete => fs::remove_file(&part.path).at(&part.path)?,
        }
        sync_folder(&part.path)?;
    }
    Ok(())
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
