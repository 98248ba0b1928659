//! The steps by which files change, and the syncs that make them durable.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt as _, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use tempfile::{NamedTempFile, TempPath};
use xattr::FileExt;

use super::lock::Locked;
use crate::error::At;
use crate::name::{folder_of, with_suffix};
use crate::{Error, PartName, Rotate};

/// Appends in one write to a file of this length. If that fails, none of the bytes stay.
pub(super) fn write_whole(
    mut file: &File,
    bytes: &[u8],
    length: u64,
    sync: bool,
) -> io::Result<()> {
    let written = file.write_all(bytes); // §18.2
    let synced = written.and_then(|()| if sync { file.sync_data() } else { Ok(()) });
    synced.or_else(|error| file.set_len(length).and(Err(error)))
}

/// The file itself is kept, and with it every link, permission and open handle.
pub(super) fn replace_from(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.set_len(offset)?; // §18.7 §19.8
    file.write_all(bytes)?;
    file.sync_all()
}

/// Replaces the text of a file that other programs read without its guard. Between any two
/// steps it has all of its rows, and at worst blank lines after them.
pub(super) fn overwrite(part: &Locked, text: &[u8]) -> io::Result<()> {
    let (file, flags) = (&part.file, fcntl_getfl(&part.file)?);
    let mut padded = text.to_vec();
    padded.resize(text.len().max(part.stamp.length as usize), b'\n');
    fcntl_setfl(file, flags - OFlags::APPEND)?;
    file.write_all_at(&padded, 0)?; // §19.8
    fcntl_setfl(file, flags)?;
    file.sync_data()?;
    replace_from(file, text.len() as u64, b"")
}

/// Creates a file that is whole and durable from the moment it has its name, and as private as
/// the part that it continues.
pub(super) fn publish(
    path: &Path,
    content: impl Read,
    (part, like): (&PartName, &Locked),
) -> Result<File, Error> {
    let stage = |mut content| {
        // The name goes with the part's lock, and the next attempt clears away what a crash left.
        let staging = std::path::absolute(with_suffix(&part.path, "staging"))?;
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
        copy_attributes(&like.file, staged.as_file())?;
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

/// Goes from the last part to the first, so that what remains is always a beginning of the log.
pub(super) fn rotate(parts: &[PartName], action: Rotate) -> Result<(), Error> {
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
