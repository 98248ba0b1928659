//! Appending a batch so that it reads back, whatever the part ended with.

use std::borrow::Cow;
use std::fs::OpenOptions;
use std::io::Write;

use super::disk::{sync_folder, write_whole};
use super::guard::{Cover, Guard};
use super::hold::Hold;
use super::journal::Change;
use super::lock::Access;
use super::state::Store;
use crate::batch::{self, Batch};
use crate::codec::Source;
use crate::error::At;
use crate::query::Reply;
use crate::replay::{Extent, Keep, Tail};
use crate::snapshot::Follows;
use crate::{Codec, Dialect, Error, Level, Operation, Outcome, Replay};

/// An operation, and whether its writes have to be on disk before it is acknowledged.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub operation: &'a Operation,
    pub sync: bool,
}

/// What is to be appended, once the state of the store is known.
#[derive(Default)]
struct Plan<'a> {
    lines: Cow<'a, [u8]>,
    sync: bool,
    /// The rows that the lines delete, which have to reach their reader first.
    popped: Vec<u8>,
    /// The text of the emptied store, for lines that must not be seen in half.
    cleared: Option<Vec<u8>>,
}

impl Store {
    /// Creates the store unless it has a part.
    pub(crate) fn create(&mut self) -> Result<(), Error> {
        let parts = self.listing.parts_if_any()?;
        if !parts.is_empty() {
            return Ok(());
        }
        parts.require_writable()?;
        let path = &parts.name.path;
        OpenOptions::new()
            .append(true)
            .create(true)
            .open(path)
            .at(path)?; // §20.2.2
        sync_folder(path)?;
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

    /// Runs jobs as one batch. An inner error is one job's refusal; the outer one is for all.
    /// A popped row goes to `reader`, if there is one, and is only deleted once that has it.
    pub(super) fn append_all<'a>(
        &mut self,
        jobs: &[Job<'a>],
        dialect: Dialect,
        mut reader: Option<&mut dyn Write>,
    ) -> Result<Vec<Result<Reply, Error>>, Error> {
        let keep = match jobs {
            [job] if !self.follows => batch::least_to_read(job.operation, self.dialect),
            _ => Some(Keep::default()),
        };
        let (mut replies, has_reader) = (Vec::new(), reader.is_some());
        // The append lock is held from the read to the write. §21.8.2 [TSVZ-REV-ATOMIC-DELETE]
        let mut compose = |replay: &mut Replay| {
            let mut plan = Plan {
                sync: replay.markers().ack_on_disk, // §18.4
                ..Plan::default()
            };
            replies.clear();
            for job in jobs {
                let mut run = Reply::capture(dialect, |printer| {
                    batch::apply(job.operation, replay, &mut plan.lines, printer)
                });
                if let (Ok(reply), true) = (&mut run, has_reader && job.operation.pops()) {
                    plan.popped.append(&mut reply.output);
                }
                replies.push(run);
                plan.sync |= job.sync || replay.markers().ack_on_disk; // §21.9.2
            }
            Ok(plan)
        };
        let outcome = match self.append(keep.clone(), &mut compose, &mut reader) {
            Err(Error::NoStore(_)) if jobs.iter().all(|job| job.operation.creates()) => {
                // A write that is refused does not create the store either.
                let empty = &mut Replay::keeping(self.dialect, Extent::Nothing.into());
                for job in jobs {
                    Reply::capture(dialect, |printer| {
                        batch::apply(job.operation, empty, &mut Cow::default(), printer)
                    })?;
                }
                self.create()?;
                self.append(keep, &mut compose, &mut reader)?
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
        let mut compose = |replay: &mut Replay| {
            replay.require_whole()?;
            let mut batch = Batch::after(replay);
            for row in replay.live.iter() {
                batch.delete_exactly(row.encoded_key()); // §18.8
            }
            Ok(Plan {
                lines: batch.into_bytes(),
                sync: true,
                // The guard of a loose file would stand for its comments too.
                cleared: (!replay.dialect.loose).then(|| replay.cleared()),
                ..Plan::default()
            })
        };
        self.append(
            Some(Keep::for_rewrite(false, false)),
            &mut compose,
            &mut None,
        )
    }

    fn append<'a>(
        &mut self,
        keep: Option<Keep>,
        compose: &mut dyn FnMut(&mut Replay) -> Result<Plan<'a>, Error>,
        reader: &mut Option<&mut dyn Write>,
    ) -> Result<Outcome, Error> {
        let mut outcome = Outcome::default();
        loop {
            let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?; // §21.8.4
            let (part, active) = hold.active()?;
            let glimpse =
                || Tail::glimpse(Source::new(&active.file, active.stamp.length)?, part.codec);
            let seen = keep
                .is_none()
                .then(glimpse)
                .transpose()
                .at(&part.path)?
                .flatten();
            let (mut view, mut blind) = (None, None);
            let (tail, replay) = match seen {
                Some(tail) => (
                    tail,
                    blind.insert(Replay::keeping(self.dialect, Extent::Nothing.into())),
                ),
                None => {
                    let view = view.insert(
                        self.view_under(&hold, keep.clone().unwrap_or(Extent::Nothing.into()))?,
                    );
                    (view.tail, &mut view.replay)
                }
            };
            if replay.is_stopped() || tail == Tail::Damaged {
                replay.require_whole()?;
            }
            let plan = compose(replay)?;
            if plan.lines.is_empty() {
                self.view = view;
                plan.sync.then(|| self.sync()).transpose()?;
                return Ok(outcome);
            }
            let path = part.path.display();
            if let Tail::NotALog(reason) = tail {
                return Err(Error::Refused(format!("{path}: {reason}")));
            }
            if let Tail::Torn { .. } = tail {
                outcome.say(
                    Level::Warning,
                    format!("{path}: removed bytes that were never committed"),
                );
            }
            if part.codec.is_some() && matches!(tail, Tail::Torn { .. } | Tail::Unappendable { .. })
            {
                drop(hold);
                self.repair_compressed_tail(&mut outcome)?;
                continue;
            }
            if let Some(reader) = reader.as_mut().filter(|_| !plan.popped.is_empty()) {
                let delivered = reader.write_all(&plan.popped).and_then(|()| reader.flush());
                delivered.map_err(Error::Output)?;
            }
            let written = self.write(&hold, tail, plan, replay, &mut outcome)?;
            self.view = view.and_then(|view| view.appended(&written, &active.file));
            return Ok(outcome);
        }
    }

    /// Adds the plan's lines to the active part, and gives the bytes that the file grew by.
    fn write<'a>(
        &mut self,
        hold: &Hold,
        tail: Tail,
        plan: Plan<'a>,
        replay: &Replay,
        outcome: &mut Outcome,
    ) -> Result<Cow<'a, [u8]>, Error> {
        let (part, active) = hold.active()?;
        let (mut lines, mut kept) = (plan.lines, active.stamp.length);
        match tail {
            Tail::Torn { sound, .. } => {
                active.file.set_len(sound).at(&part.path)?;
                kept = sound;
            }
            Tail::Unterminated => lines.to_mut().insert(0, b'\n'),
            _ => {}
        }
        let compress = |codec: Codec| codec.compress_lines(&lines, replay.markers().member_size);
        let members = part.codec.map(compress).transpose().at(&part.path)?; // §16.4 [TSVZ-REV-MEMBER-APPEND]
        let bytes = members.as_deref().unwrap_or(&lines);
        if !plan.sync {
            self.unsynced.add(part, active).at(&part.path)?;
        }
        let raise = |cleared: Vec<u8>| {
            let cover = Cover {
                replay,
                follows: Follows::TheLog,
                text: [&cleared, &lines],
                change: Some((hold.parts.len() - 1, Change { kept, bytes })),
            };
            Guard::raise(hold, part.ordinal.as_ref(), &cover)
        };
        let guard = plan.cleared.map(raise).transpose()?;
        let written = write_whole(&active.file, bytes, kept, plan.sync).at(&part.path);
        let lowered = guard.map(|guard| guard.lower(part, &active.file, outcome));
        lowered.transpose().and(written)?;
        Ok(members.map_or(lines, Cow::Owned))
    }
}
