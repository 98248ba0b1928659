//! A note, on a part that is being rewritten, of where its guard is.
//!
//! The guard lies beside one name of the file. The note is an extended attribute, so it also shows
//! through another hard link, or after the file alone was renamed.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use xattr::FileExt;

const NAME: &str = "user.wireproof.guard";

/// The inode comes first, so that a copy with the file's attributes does not take it for its own.
fn prefix(inode: u64) -> Vec<u8> {
    format!("{inode} ").into_bytes()
}

/// Not every file system has such attributes, and a file with one name can do without.
pub(super) fn set(part: &File, guard: &Path) -> io::Result<()> {
    let (metadata, guard) = (part.metadata()?, std::path::absolute(guard)?);
    let note = [&prefix(metadata.ino()), guard.as_os_str().as_bytes()].concat();
    match part.set_xattr(NAME, &note) {
        Err(error) if metadata.nlink() > 1 => Err(io::Error::other(format!(
            "the part has another name, under which an interrupted rewrite would not show ({error})"
        ))),
        _ => Ok(()),
    }
}

/// A note whose guard is gone means nothing, so it does no harm if this fails.
pub(super) fn remove(part: &File) {
    let _ = part.remove_xattr(NAME);
}

/// Where a part's note says that its guard is, and where that would be had it moved with `path`.
pub(super) fn places(part: &File, inode: u64, path: &Path) -> Option<[PathBuf; 2]> {
    let note = part.get_xattr(NAME).ok()??;
    let guard = Path::new(OsStr::from_bytes(note.strip_prefix(&*prefix(inode))?));
    Some([guard.to_owned(), path.with_file_name(guard.file_name()?)])
}
