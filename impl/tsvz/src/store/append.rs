//! Appending a batch so that it reads back, whatever the part ended with.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};

use super::guard::{Guard, sync_folder};
use super::lock::{self, Access, Hold, Locked};
use super::{Job, Reply, Store};
use crate::batch::{self, Batch};
use crate::codec::Source;
use crate::error::At;
use crate::replay::{Keep, Tail};
use crate::snapshot::Follows;
use crate::{Dialect, Error, Level, Outcome, PartName, Replay};

/// What is to be appended, once the state of the store is known.
#[derive(Default)]
struct Plan {
    lines: Vec<u8>,
    sync: bool,
    /// A part with the same effect, for a batch that must not be seen in half.
    guard: Option<Vec<u8>>,
}

/// The part that has acknowledged writes which are not yet on disk.
#[derive(Default)]
pub(super) struct Unsynced(Option<((u64, u64), File)>);

impl Unsynced {
    fn add(&mut self, part: &PartName, locked: &Locked) -> io::Result<()> {
        if self
            .0
            .as_ref()
            .is_none_or(|(file, _)| *file != locked.stamp.file)
        {
            self.sync()?;
            // A duplicate of the descriptor would keep its locks alive.
            self.0 = Some((locked.stamp.file, lock::open(&part.path, false)?));
        }
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.0.iter().try_for_each(|(_, file)| file.sync_data())?;
        self.0 = None;
        Ok(())
    }
}

impl Store {
    /// Puts every acknowledged write on disk.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.unsynced.sync().at(&self.listing.store.path)
    }

    /// Creates the store unless it has a part.
    pub(crate) fn create(&mut self) -> Result<(), Error> {
        match self.listing.parts() {
            Err(Error::NoStore(_)) => self.create_empty_file()?,
            other => return other.map(drop),
        }
        // Programs such as gzip reject a file of no bytes.
        let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?;
        let (part, active) = hold.active()?;
        if let (Some(codec), 0) = (part.codec, active.stamp.length) {
            codec
                .compress(b"")
                .and_then(|member| write_whole(&active.file, &member, 0, false))
                .at(&part.path)?;
        }
        Ok(())
    }

    fn create_empty_file(&self) -> Result<(), Error> {
        OpenOptions::new()
            .append(true)
            .create(true)
            .open(self.path())
            .at(self.path())?; // §20.2.2
        sync_folder(self.path())
    }

    pub(super) fn append_one(&mut self, job: Job<'_>, dialect: Dialect) -> Result<Reply, Error> {
        self.append_all(&[job], dialect)?.remove(0)
    }

    /// Runs jobs as one batch. An inner error is one job's refusal; the outer one is for all.
    pub(super) fn append_all(
        &mut self,
        jobs: &[Job<'_>],
        dialect: Dialect,
    ) -> Result<Vec<Result<Reply, Error>>, Error> {
        let needs = || {
            jobs.iter()
                .filter_map(|job| batch::least_to_read(job.operation, self.dialect))
                .max()
        };
        let keep = if self.follows {
            Some(Keep::Live)
        } else {
            needs()
        };
        let mut replies = Vec::new();
        // The append lock is held from the read to the write. §21.8.2 [TSVZ-REV-ATOMIC-DELETE]
        let mut compose = |replay: &mut Replay| {
            let mut plan = Plan::default();
            let mut on_disk = replay.markers().ack_on_disk; // §18.4
            replies.clear();
            for job in jobs {
                let run = Reply::capture(dialect, |printer| {
                    batch::apply(job.operation, replay, &mut plan.lines, printer)
                });
                replies.push(run);
                on_disk |= job.sync || replay.markers().ack_on_disk; // §21.9.2
            }
            plan.sync = on_disk;
            Ok(plan)
        };
        let outcome = match self.append(keep, &mut compose) {
            Err(Error::NoStore(_)) if jobs.iter().all(|job| job.operation.creates()) => {
                // A write that is refused does not create the store either.
                let empty = &mut Replay::keeping(self.dialect, Keep::Nothing);
                for job in jobs {
                    Reply::capture(dialect, |printer| {
                        batch::apply(job.operation, empty, &mut Vec::new(), printer)
                    })?;
                }
                self.create()?;
                self.append(keep, &mut compose)?
            }
            other => other?,
        };
        if let Some(Ok(first)) = replies.first_mut() {
            first.outcome.diagnostics.extend(outcome.diagnostics);
        }
        Ok(replies)
    }

    /// Empties the store with a tombstone for every live key.
    pub(super) fn clear_by_appending(&mut self) -> Result<Outcome, Error> {
        self.append(Some(Keep::Live), &mut |replay| {
            replay.require_whole()?;
            let guard = Some(replay.guard(Follows::AnyPrefix, false));
            let mut batch = Batch::after(replay);
            replay
                .live
                .iter()
                .for_each(|row| batch.delete_exactly(&replay.key_of(row))); // §18.8
            let lines = batch.into_bytes();
            replay.feed(&lines);
            Ok(Plan {
                lines,
                sync: true,
                guard,
            })
        })
    }

    fn append(
        &mut self,
        keep: Option<Keep>,
        compose: &mut dyn FnMut(&mut Replay) -> Result<Plan, Error>,
    ) -> Result<Outcome, Error> {
        let mut outcome = Outcome::default();
        loop {
            let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?; // §21.8.4
            let (part, active) = hold.active()?;
            // Only decoding tells how a compressed part ends.
            let mut view = keep
                .or(part.codec.map(|_| Keep::Nothing))
                .map(|keep| self.view_under(&hold, keep))
                .transpose()?;
            let mut blind = Replay::keeping(self.dialect, Keep::Nothing);
            let (replay, tail) = match &mut view {
                Some(view) => (&mut view.replay, view.tail),
                None => (&mut blind, plain_tail(active).at(&part.path)?),
            };
            if replay.is_stopped() || tail == Tail::Damaged {
                replay.require_whole()?;
            }
            let plan = compose(replay)?;
            if plan.lines.is_empty() {
                self.view = view;
                return if plan.sync {
                    self.sync().map(|()| outcome)
                } else {
                    Ok(outcome)
                };
            }
            if let Tail::Torn { .. } = tail {
                outcome.say(
                    Level::Warning,
                    format!(
                        "{}: removed bytes that were never committed",
                        part.path.display()
                    ),
                );
                if part.codec.is_some() {
                    drop(hold);
                    self.repair_compressed_tail(&mut outcome)?;
                    continue;
                }
            }
            let member_size = replay.markers().member_size;
            let guard = plan
                .guard
                .as_ref()
                .map(|content| Guard::raise(&hold, part.ordinal.as_ref(), content))
                .transpose()?;
            let written = self.write(&hold, tail, plan, member_size);
            let written = match (guard, written) {
                (Some(guard), written) => {
                    guard.lower(part, &active.file, &mut outcome).and(written)
                }
                (None, written) => written,
            }?;
            self.view = view.and_then(|view| view.appended(&written, &active.file));
            return Ok(outcome);
        }
    }

    /// Adds the plan's lines to the active part, and gives the bytes that the file grew by.
    fn write(
        &mut self,
        hold: &Hold,
        tail: Tail,
        plan: Plan,
        member_size: usize,
    ) -> Result<Vec<u8>, Error> {
        let (part, active) = hold.active()?;
        let (mut bytes, mut length) = (plan.lines, active.stamp.length);
        let write = || {
            match tail {
                Tail::Torn { sound, .. } => {
                    active.file.set_len(sound)?;
                    length = sound;
                }
                Tail::Unterminated => bytes.insert(0, b'\n'),
                Tail::Clean | Tail::Damaged => {}
            }
            if let Some(codec) = part.codec {
                bytes = codec.compress_lines(&bytes, member_size)?; // §16.4 [TSVZ-REV-MEMBER-APPEND]
            }
            if !plan.sync {
                self.unsynced.add(part, active)?;
            }
            write_whole(&active.file, &bytes, length, plan.sync).map(|()| bytes)
        };
        write().at(&part.path)
    }
}

/// Appends in one write to a file of this length. If that fails, none of the bytes stay.
pub(super) fn write_whole(
    mut file: &File,
    bytes: &[u8],
    length: u64,
    sync: bool,
) -> io::Result<()> {
    let written = file
        .write_all(bytes)
        .and_then(|()| if sync { file.sync_data() } else { Ok(()) }); // §18.2
    written.or_else(|error| file.set_len(length).and(Err(error)))
}

fn plain_tail(part: &Locked) -> io::Result<Tail> {
    let length = part.stamp.length;
    let sound = Source::new(&part.file, length)?.after_last(0..length, |byte| byte == b'\n')?;
    Ok(if sound == length {
        Tail::Clean
    } else {
        Tail::Torn {
            sound,
            holds_lines: false,
        }
    })
}
