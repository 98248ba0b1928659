//! The pointer file, by which clients find a store's handler.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::libc;
use rustix::fs::{AtFlags, CWD, Stat, fstat, statat, unlinkat};

use crate::dialect::unframe;
use crate::error::{At, none_if};
use crate::name::{folder_of, with_suffix};
use crate::{Dialect, Draft, Error, Store, limits};

const FIRST_LINE: &str = "tsvz-handler\t1";
const SERVES: &str = "x-wireproof-serves";

/// What a pointer file says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pointer {
    /// The handler's socket.
    pub socket: PathBuf,
    /// The host that it runs on.
    pub host: String,
    /// The store, draft and delimiter that it serves, which only this implementation states.
    pub serves: Option<String>,
}

impl Pointer {
    /// Reads the content of a pointer file.
    pub fn parse(content: &[u8]) -> Result<Self, Error> {
        let reject = |reason: &str| Error::Handler(reason.to_owned());
        let mut lines = content
            .split(|&byte| byte == b'\n')
            .map(|line| str::from_utf8(unframe(line)));
        if lines.next() != Some(Ok(FIRST_LINE)) {
            return Err(reject("it is not a pointer file of version 1")); // §21.2.4
        }
        let (mut address, mut host, mut serves) = (None, None, None);
        for line in lines {
            let Some((name, value)) = line
                .map_err(|_| reject("it is not UTF-8"))?
                .split_once('\t')
            else {
                continue;
            };
            let value = encoding().decode(value).into_owned();
            if value.contains(char::is_control) {
                return Err(reject("a value has control characters")); // §21.2.4
            }
            match name {
                "address" => address = Some(value),
                "host" => host = Some(value),
                SERVES => serves = Some(value),
                _ => {} // §21.2.2
            }
        }
        let socket = address
            .as_deref()
            .and_then(|address| address.strip_prefix("unix:"));
        Ok(Self {
            socket: socket
                .ok_or_else(|| reject("it names no Unix socket"))? // §21.2.4
                .into(),
            host: host.ok_or_else(|| reject("it names no host"))?,
            serves,
        })
    }

    pub(super) fn new(socket: PathBuf, serves: String) -> Self {
        Self {
            socket,
            host: this_host(),
            serves: Some(serves),
        }
    }

    fn text(&self) -> String {
        let mut text = format!("{FIRST_LINE}\n");
        let mut line = |name, value: &str| encoding().push_marker(name, [value], &mut text);
        line("address", &format!("unix:{}", self.socket.display())); // §21.2.2
        line("host", &self.host);
        line("pid", &std::process::id().to_string());
        self.serves.iter().for_each(|serves| line(SERVES, serves));
        text
    }

    /// Reads a pointer file that only one of `owners` can have written, and gives its owner too.
    pub(super) fn read(file: &File, owners: &[u32]) -> io::Result<(Self, u32)> {
        let metadata = file.metadata()?;
        let objection = if !owners.contains(&metadata.uid()) {
            "it belongs to another user" // §21.2.4
        } else if metadata.mode() & 0o022 != 0 {
            "other users may write to it"
        } else {
            let mut content = Vec::new();
            file.take(limits::POINTER_FILE).read_to_end(&mut content)?;
            let pointer = Self::parse(&content).map_err(io::Error::other)?;
            if pointer.host == this_host() {
                return Ok((pointer, metadata.uid()));
            }
            "it names another host"
        };
        Err(io::Error::other(objection))
    }
}

fn encoding() -> Dialect {
    Dialect::tabs(Draft::Original)
}

fn this_host() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

/// What has to be the same in a command and a handler for them to give the same result. No copy
/// of a folder has its device and inode, and the store is held to this one from now on.
pub(super) fn describe(store: &mut Store) -> Result<String, Error> {
    let ((device, inode), dialect) = (store.pin_folder()?, store.dialect());
    let name = hex::encode(
        store
            .path()
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes(),
    );
    let (draft, delimiter) = (dialect.draft.name(), u32::from(dialect.delimiter));
    Ok(format!("{device} {inode} {name} {draft} U+{delimiter:04X}"))
}

pub(super) fn path_for(store: &Path) -> PathBuf {
    with_suffix(store, "serve") // §21.2.1
}

/// Opens a pointer file for reading, without following a link or waiting on a pipe.
pub(super) fn open(path: &Path) -> io::Result<File> {
    let irregular = || io::Error::other("it is not a regular file"); // §21.2.4
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(path)
        .map_err(|error| {
            if path.is_symlink() {
                irregular()
            } else {
                error
            }
        })?;
    file.metadata()?
        .is_file()
        .then_some(file)
        .ok_or_else(irregular)
}

/// A pointer file that this process made, and holds the lock of. Dropping it removes the file.
pub(super) struct Claim {
    /// The folder may have moved by then.
    folder: File,
    name: OsString,
    file: File,
}

impl Claim {
    /// Publishes `pointer`, unless another handler is serving the store.
    pub fn take(store: &Path, pointer: &Pointer) -> Result<Self, Error> {
        let path = path_for(store);
        loop {
            remove_if_stale(&path)?;
            // It is locked and whole before it has its name, and never replaces a rival's.
            let mut staged = tempfile::NamedTempFile::new_in(folder_of(&path)).at(&path)?;
            staged.as_file().lock().at(&path)?; // §21.2.3
            staged.write_all(pointer.text().as_bytes()).at(&path)?;
            staged
                .as_file()
                .set_permissions(Permissions::from_mode(0o644))
                .at(&path)?;
            let named = staged.persist_noclobber(&path).map_err(io::Error::from);
            if let Some(file) = none_if(ErrorKind::AlreadyExists, named).at(&path)? {
                let folder = File::open(folder_of(&path)).at(&path)?;
                let name = path.file_name().unwrap_or_default().to_owned();
                return Ok(Self { folder, name, file });
            }
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Someone may have removed the file and started another handler.
        if is_named(&self.file, &self.folder, self.name.as_ref()) {
            let _ = unlinkat(&self.folder, &self.name, AtFlags::empty()); // §21.2.3
        }
    }
}

fn remove_if_stale(path: &Path) -> Result<(), Error> {
    let Some(file) = none_if(ErrorKind::NotFound, open(path)).at(path)? else {
        return Ok(());
    };
    match file.try_lock() {
        // §21.13.1
        Err(TryLockError::WouldBlock) => {
            return Err(Error::Handler(format!(
                "{}: another handler holds the lock",
                path.display()
            )));
        }
        locked => locked.at(path)?,
    }
    if is_named(&file, CWD, path) {
        if let Ok((stale, _)) = Pointer::read(&file, &[super::socket::this_user()]) {
            super::socket::remove_abandoned(&stale.socket);
        }
        fs::remove_file(path).at(path)?; // §21.2.3
    }
    Ok(())
}

fn is_named(file: &File, folder: impl AsFd, path: &Path) -> bool {
    let identity = |stat: Stat| (stat.st_dev, stat.st_ino);
    let named = statat(folder, path, AtFlags::SYMLINK_NOFOLLOW).map(identity);
    named.is_ok() && named == fstat(file).map(identity)
}
