//! A case's folder: making its files, and seeing what the subject did to them.

pub mod compress;
mod snapshot;

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::scenario::{Codec, DEFAULT_STORE, File, FileSpec, Member};
use tempfile::TempDir;
use wireproof_vectors::Bytes;

pub(crate) use snapshot::part_order;
pub use snapshot::{Entry, Part, Snapshot};

use wireproof_core::Unusable;
use wireproof_runner::process::scratch_dir;

/// The most that is read of a file, or of a whole folder, so that a runaway writer can't exhaust our memory.
const LARGEST_FILE: u64 = 96 << 20;

/// A fresh working folder, with another beside it for the subject's temporary files.
pub struct Folder {
    work: PathBuf,
    temporary: PathBuf,
    _root: TempDir,
}

impl Folder {
    /// Makes both; they go when this is dropped.
    pub fn new() -> Result<Self, Unusable> {
        let root = scratch_dir()?;
        let failed = |error| Unusable(format!("cannot make a scratch folder: {error}"));
        let real_root = root.path().canonicalize().map_err(failed)?;
        let make = |name| {
            let path = real_root.join(name);
            fs::create_dir(&path).map(|()| path)
        };
        Ok(Self {
            work: make("w").map_err(failed)?,
            temporary: make("t").map_err(failed)?,
            _root: root,
        })
    }

    /// A folder whose `s.tsvz` has this text.
    pub(crate) fn with_log(text: &str) -> Result<Self, Unusable> {
        let folder = Self::new()?;
        let failed = |error| Unusable(format!("cannot write a scratch file: {error}"));
        folder.write(DEFAULT_STORE, &text.into()).map_err(failed)?;
        Ok(folder)
    }

    /// Where the subject runs.
    pub fn path(&self) -> &Path {
        &self.work
    }

    /// Where its sockets and temporary files go.
    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    /// An argument with `$STORE` and `$DIR` filled in.
    pub(crate) fn argument(&self, word: &[u8], store: &str) -> OsString {
        let word = replace(word, "$STORE", store.as_bytes());
        OsString::from_vec(replace(
            &word,
            "$DIR",
            self.work.as_os_str().as_encoded_bytes(),
        ))
    }

    /// Creates a file, or replaces its bytes in place.
    pub fn write(&self, name: &str, file: &File) -> io::Result<()> {
        self.put(name, file, OpenOptions::new().write(true).truncate(true))
    }

    /// Adds to a file in one write.
    pub fn append(&self, name: &str, file: &File) -> io::Result<()> {
        self.put(name, file, OpenOptions::new().append(true))
    }

    fn put(&self, name: &str, file: &File, options: &mut OpenOptions) -> io::Result<()> {
        let path = self.work.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        match file {
            File::Table(FileSpec { dir: true, .. }) => fs::create_dir_all(&path)?,
            File::Table(FileSpec {
                symlink: Some(target),
                ..
            }) => std::os::unix::fs::symlink(target, &path)?,
            File::Table(FileSpec {
                hardlink: Some(target),
                ..
            }) => fs::hard_link(self.work.join(target), &path)?,
            _ => options
                .create(true)
                .open(&path)?
                .write_all(&stored(name, file))?,
        }
        match file {
            File::Table(FileSpec {
                mode: Some(mode), ..
            }) => set_mode(&path, mode),
            _ => Ok(()),
        }
    }
}

/// The start of a file that ought to be small. Anything but a regular file could block.
pub(crate) fn read_small(path: &Path) -> Option<Vec<u8>> {
    let file = fs::File::open(path.is_file().then_some(path)?).ok()?;
    let mut bytes = Vec::new();
    file.take(1 << 20)
        .read_to_end(&mut bytes)
        .ok()
        .map(|_| bytes)
}

/// Sets permissions that are given in octal.
pub(crate) fn set_mode(path: &Path, mode: &str) -> io::Result<()> {
    fs::set_permissions(
        path,
        PermissionsExt::from_mode(u32::from_str_radix(mode, 8).map_err(io::Error::other)?),
    )
}

/// A case's name for a file as a path within the folder.
pub(crate) fn file_name(name: &str, store: &str) -> String {
    let name = name.replace("$STORE", store);
    name.trim_start_matches("$DIR/")
        .trim_start_matches("./")
        .to_owned()
}

/// Replaces every occurrence of a placeholder.
pub(crate) fn replace(text: &[u8], placeholder: &str, with: &[u8]) -> Vec<u8> {
    let (mut replaced, mut done) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(text, placeholder) {
        replaced.extend([&text[done..at], with].concat());
        done = at + placeholder.len();
    }
    [&replaced, &text[done..]].concat()
}

/// The bytes on disk of a file with this name.
pub(crate) fn stored(name: &str, file: &File) -> Vec<u8> {
    let pack = |codec: Option<Codec>, text: &Bytes| {
        codec.map_or_else(
            || text.to_vec(),
            |codec| compress::compress(codec, &text.to_vec()),
        )
    };
    let spec = match file {
        File::Bytes(text) => return pack(Codec::of(name), text),
        File::Table(spec) => spec,
    };
    let codec = spec.codec.or(Codec::of(name));
    let member = |member: &Member| match member {
        Member::Bytes(text) => pack(codec, text),
        Member::Table(spec) => {
            let mut bytes = spec.text.as_ref().map_or_else(
                || spec.raw.clone().unwrap_or_default().to_vec(),
                |text| pack(codec, text),
            );
            if let (Some(codec), Some(place), Some(_)) = (codec, spec.corrupt, &spec.text) {
                compress::corrupt(codec, &mut bytes, place);
            }
            bytes.truncate(
                spec.keep
                    .unwrap_or(bytes.len().saturating_sub(spec.cut.unwrap_or(0))),
            );
            bytes
        }
    };
    let texts = spec.text.iter().map(|text| pack(codec, text));
    texts
        .chain(spec.raw.iter().map(Bytes::to_vec))
        .chain(spec.members.iter().flatten().map(member))
        .flatten()
        .collect()
}
