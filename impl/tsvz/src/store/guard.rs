//! The guard that makes a rewrite survive a crash.
//!
//! A part cannot be rewritten in one step, nor replaced. So the state that the store is to have
//! first goes into a new last part, the guard, which overrides whatever the earlier parts say.
//! They can then be cut and refilled at leisure, and the guard goes once they say the same. After
//! a crash it is an ordinary part, which any conformant tool reads.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::signal::{SigSet, SigmaskHow, Signal};

use super::disk::{publish, sync_folder, write_whole};
use super::hold::Hold;
use super::journal::{self, Change};
use super::lock::{self, Access};
use super::mark;
use crate::error::At;
use crate::replay::Keep;
use crate::snapshot::Follows;
use crate::{Error, Level, Ordinal, Outcome, PartName, Replay};

/// How long another process may keep a guard open before the guard is left to it.
const LOWERING_WAIT: Duration = Duration::from_secs(1);

/// The time given to a writer that has opened the guard and not yet locked it.
const STRAGGLER_WAIT: Duration = Duration::from_millis(10);

pub(super) struct Guard {
    path: PathBuf,
    file: File,
    length: u64,
    _signals: DeferredSignals,
}

/// Until it is dropped, Ctrl-C and the like wait.
struct DeferredSignals(Option<SigSet>);

impl DeferredSignals {
    fn new() -> Self {
        let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
        Self(signals.thread_swap_mask(SigmaskHow::SIG_BLOCK).ok())
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        let _ = self.0.map(|before| before.thread_set_mask());
    }
}

/// What a guard is to stand for.
pub(super) struct Cover<'a> {
    pub replay: &'a Replay,
    pub follows: Follows,
    /// The text of a store that has the state, in pieces.
    pub text: [&'a [u8]; 2],
    /// What becomes of the held part with this index.
    pub change: Option<(usize, Change<'a>)>,
}

impl Guard {
    /// What a replay has to keep for a guard that outlasts the removal of the held parts.
    pub fn needs(hold: &Hold, with_rows: bool) -> Keep {
        Keep::for_rewrite(with_rows, hold.parts.len() > 1)
    }

    /// Adds the guard as the part that follows the ordinal `last`.
    pub fn raise(hold: &Hold, last: Option<&Ordinal>, cover: &Cover<'_>) -> Result<Self, Error> {
        let path = hold.active()?.0.numbered(Ordinal::after(last)).path;
        let (opening, [text, more]) = (cover.replay.guard_opening(cover.follows), cover.text);
        let length = opening.len() + text.len() + more.len();
        let change = match &cover.change {
            Some((index, change)) => Some((&hold.part(*index)?.1.file, change)),
            None => None,
        };
        // The guard will vouch for the part as it is now, so no power cut may leave less of it.
        change
            .iter()
            .try_for_each(|(file, _)| mark::set(file, &path).and_then(|()| file.sync_all()))
            .at(&path)?;
        let first =
            journal::first_line(&hold.parts, cover.replay.dialect, length, change).at(&path)?;
        let content = first.as_bytes().chain(&opening[..]).chain(text).chain(more);
        Ok(Self {
            _signals: DeferredSignals::new(),
            file: publish(&path, content, hold.active()?)?,
            length: (first.len() + length) as u64,
            path,
        })
    }

    /// Removes the guard, so that `heir` is the active part again. It stays if another process
    /// has taken it for the active part meanwhile.
    pub fn lower(
        mut self,
        heir: &PartName,
        heir_file: &File,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        #[cfg(test)]
        if super::tests::CRASHES.get() {
            return Ok(());
        }
        mark::remove(heir_file);
        let path = &self.path;
        let locked = lock::acquire(&self.file, path, Access::Exclusive, LOWERING_WAIT).is_ok();
        if !locked || self.file.metadata().at(path)?.len() != self.length {
            let warning = format!(
                "{}: stays as a part until the next scrub, since another process used it",
                path.display()
            );
            outcome.say(Level::Warning, warning);
            return Ok(());
        }
        fs::remove_file(path)
            .and_then(|()| lock::release(&self.file))
            .at(path)?;
        sync_folder(path)?;

        // Not every tool checks that the file it has locked still has a name.
        std::thread::sleep(STRAGGLER_WAIT);
        lock::acquire(&self.file, path, Access::Exclusive, LOWERING_WAIT)?;
        let mut late = Vec::new();
        self.file
            .seek(SeekFrom::Start(self.length))
            .and_then(|_| self.file.read_to_end(&mut late))
            .at(path)?;
        if !late.ends_with(b"\n") {
            return Ok(());
        }
        if let Some(codec) = heir.codec {
            late = codec.compress(&late).at(path)?;
        }
        heir_file
            .metadata()
            .and_then(|heir| write_whole(heir_file, &late, heir.len(), true))
            .at(&heir.path)
    }
}
