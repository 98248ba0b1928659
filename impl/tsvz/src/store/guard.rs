//! New parts that appear all at once, and the guard that makes a rewrite survive a crash.
//!
//! A part cannot be rewritten in one step, nor replaced. So the state that the store is to have
//! first goes into a new last part, the guard, which overrides whatever the earlier parts say.
//! They can then be cut and refilled at leisure, and the guard goes once they say the same. After
//! a crash it is an ordinary part, which any conformant tool reads.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileExt as _, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};
use xattr::FileExt;

use super::append::write_whole;
use super::lock::{self, Access, Hold};
use super::maintain::replace_from;
use super::new_part::rotate;
use crate::error::At;
use crate::name::{folder_of, with_suffix};
use crate::replay::Keep;
use crate::snapshot::Follows;
use crate::{Error, Level, Ordinal, Outcome, PartName, Replay, Rotate, marker};

/// How long another process may keep a guard open before the guard is left to it.
const LOWERING_WAIT: Duration = Duration::from_secs(1);

/// The time given to a writer that has opened the guard and not yet locked it.
const STRAGGLER_WAIT: Duration = Duration::from_millis(10);

pub(super) struct Guard {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Guard {
    /// What a replay has to keep for a guard that outlasts the removal of the held parts.
    pub fn needs(hold: &Hold) -> Keep {
        if hold.parts.len() == 1 {
            Keep::Live
        } else {
            Keep::LiveAndDeleted
        }
    }

    /// Adds `content` as the part that follows the ordinal `last`.
    pub fn raise(hold: &Hold, last: Option<&Ordinal>, content: &[u8]) -> Result<Self, Error> {
        let (part, active) = hold.active()?;
        let path = part.numbered(Ordinal::after(last)).path;
        let file = publish(&path, content, &active.file)?;
        Ok(Self {
            path,
            file,
            length: content.len() as u64,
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

/// Makes `bytes` the content of the first part under a guard, and removes any earlier guards.
pub(super) fn rewrite(
    hold: &Hold,
    replay: &Replay,
    with_rows: bool,
    bytes: &[u8],
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let (part, locked) = hold.part(0)?;
    let alone = hold.parts.len() == 1;
    let mut start = vec![0; bytes.len().min(locked.stamp.length as usize)];
    locked.file.read_exact_at(&mut start, 0).at(&part.path)?;
    // A cut is one step, and so needs no guard.
    if alone && start == bytes {
        return replace_from(&locked.file, bytes.len() as u64, b"").at(&part.path);
    }
    // Half a snapshot holds only live keys, in order, so a guard with the same rows will do.
    let follows = if alone && with_rows && part.strict {
        Follows::TheLog
    } else {
        Follows::AnyPrefix
    };
    let last = hold.active()?.0.ordinal.as_ref();
    let guard = Guard::raise(hold, last, &replay.guard(follows, with_rows))?;
    rotate(&hold.parts[1..], Rotate::Delete)?;
    replace_from(&locked.file, 0, bytes).at(&part.path)?;
    guard.lower(part, &locked.file, outcome)
}

/// Whether a part is one that a rewrite puts up for its duration.
pub(super) fn is_guard(part: &PartName) -> bool {
    let mut head = [0; marker::GUARD.len()];
    let read = lock::open(&part.path, false).and_then(|mut file| file.read_exact(&mut head));
    read.is_ok() && head == marker::GUARD.as_bytes()
}

/// Creates a file that is whole and durable from the moment it has its name, and as private as
/// the part that it continues.
pub(super) fn publish(path: &Path, content: impl Read, like: &File) -> Result<File, Error> {
    let stage = |mut content| {
        // The name is always the same, so the next attempt clears away what a crash left.
        let staging = std::path::absolute(with_suffix(path, "staging"))?;
        let _ = fs::remove_file(&staging);
        let file = OpenOptions::new()
            .read(true)
            .append(true)
            .create_new(true)
            .mode(0o600)
            .open(&staging)?;
        let mut staged = NamedTempFile::from_parts(file, TempPath::try_from_path(staging)?);
        io::copy(&mut content, staged.as_file_mut())?;
        staged.flush()?;
        copy_attributes(like, staged.as_file())?;
        staged.as_file().sync_all()?;
        io::Result::Ok(staged.persist_noclobber(path)?) // §18.7
    };
    let file = stage(content).at(path)?;
    sync_folder(path).map(|()| file)
}

/// Only root can give a file away, and not every attribute can be set, so those may fail.
fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    let metadata = from.metadata()?;
    let _ = fchown(to, Some(metadata.uid()), None); // §18.7
    for name in from.list_xattr().into_iter().flatten() {
        if let Ok(Some(value)) = from.get_xattr(&name) {
            let _ = to.set_xattr(&name, &value);
        }
    }
    // The group's rights are not for some other group.
    let rights = if fchown(to, None, Some(metadata.gid())).is_ok() {
        0o777
    } else {
        0o707
    };
    to.set_permissions(Permissions::from_mode(metadata.mode() & rights))
}

pub(super) fn sync_folder(file: &Path) -> Result<(), Error> {
    let folder = folder_of(file);
    File::open(folder)
        .and_then(|folder| folder.sync_all())
        .at(folder)
}
