//! The access and append locks, and a hold on a whole store.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;

use super::listing::Listing;
use super::stamp::Stamp;
use crate::error::At;
use crate::{Error, PartName};

/// Each lock is one byte of the part, so that an append never waits for a reader.
const ACCESS_BYTE: libc::off_t = 0; // §18.6
const APPEND_BYTE: libc::off_t = 1;

/// How often the parts may change under a process that is trying to lock them.
const ATTEMPTS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Append,
    Exclusive,
}

/// An open part. Closing it releases its locks.
pub(super) struct Locked {
    pub file: File,
    /// As of the moment that the locks were had.
    pub stamp: Stamp,
}

impl Locked {
    pub fn open(path: &Path, access: Access, wait: Duration) -> Result<Self, Error> {
        let file = open(path, access != Access::Read).at(path)?;
        acquire(&file, path, access, wait)?;
        let metadata = file.metadata().at(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file")).at(path);
        }
        if metadata.nlink() == 0 {
            return Err(ErrorKind::NotFound).at(path);
        }
        Ok(Self {
            file,
            stamp: Stamp::of(&metadata),
        })
    }
}

/// Opens a part without waiting, should it be a pipe. Every write goes to its end.
pub(super) fn open(path: &Path, writable: bool) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .append(writable)
        .custom_flags(libc::O_NONBLOCK)
        .open(path) // §3.1
}

pub(super) fn acquire(
    file: &File,
    path: &Path,
    access: Access,
    wait: Duration,
) -> Result<(), Error> {
    let locks: &[_] = match access {
        Access::Read => &[(ACCESS_BYTE, libc::F_RDLCK)],
        Access::Append => &[(ACCESS_BYTE, libc::F_RDLCK), (APPEND_BYTE, libc::F_WRLCK)],
        Access::Exclusive => &[(ACCESS_BYTE, libc::F_WRLCK), (APPEND_BYTE, libc::F_WRLCK)],
    };
    let started = Instant::now();
    for &(byte, kind) in locks {
        while !try_lock(file, byte, kind as _, access).at(path)? {
            if started.elapsed() >= wait {
                return Err(Error::Busy(path.to_owned())); // §18.8
            }
            pause(started.elapsed());
        }
    }
    Ok(())
}

/// Tells whether the lock was had.
fn try_lock(
    file: &File,
    byte: libc::off_t,
    kind: libc::c_short,
    access: Access,
) -> nix::Result<bool> {
    match (set(file, byte, kind), access) {
        (Err(Errno::EAGAIN | Errno::EACCES | Errno::EINTR), _) => Ok(false),
        // A file system without locks can still be read.
        (Ok(()), _) | (Err(_), Access::Read) => Ok(true),
        (Err(error), _) => Err(error),
    }
}

fn pause(waited: Duration) {
    std::thread::sleep((waited / 4).clamp(Duration::from_micros(50), Duration::from_millis(2)));
}

pub(super) fn release(file: &File) -> io::Result<()> {
    Ok([APPEND_BYTE, ACCESS_BYTE]
        .into_iter()
        .try_for_each(|byte| set(file, byte, libc::F_UNLCK as _))?)
}

fn set(file: &File, byte: libc::off_t, kind: libc::c_short) -> nix::Result<()> {
    let lock = libc::flock {
        l_type: kind,
        l_whence: libc::SEEK_SET as _,
        l_start: byte,
        l_len: 1,
        l_pid: 0,
    };
    #[cfg(target_os = "linux")]
    let request = FcntlArg::F_OFD_SETLK(&lock);
    #[cfg(not(target_os = "linux"))]
    let request = FcntlArg::F_SETLK(&lock);
    fcntl(file, request).map(drop)
}

/// Locks on the first and the last part, taken in that order. Every rewrite takes both, so they
/// stand for the whole store, however many parts it has.
pub(super) struct Hold {
    pub parts: Arc<[PartName]>,
    first: Option<Locked>,
    /// Only a reader goes on without it, to report it as unreadable.
    active: Option<Locked>,
}

impl Hold {
    pub fn take(listing: &mut Listing, access: Access, wait: Duration) -> Result<Self, Error> {
        let mut parts = listing.parts()?;
        for _ in 0..ATTEMPTS {
            let hold = Self::lock(parts.clone(), access, wait);
            if matches!(hold, Err(Error::Busy(_))) {
                return hold;
            }
            // Whoever had the lock may have added, rotated or replaced parts.
            let before = std::mem::replace(&mut parts, listing.parts()?);
            let replaced = matches!(&hold, Err(Error::Io { path, source }) if source.kind() == ErrorKind::NotFound && path.exists());
            if parts == before && !replaced {
                return hold;
            }
        }
        Err(Error::Busy(listing.store.path.clone()))
    }

    fn lock(parts: Arc<[PartName]>, access: Access, wait: Duration) -> Result<Self, Error> {
        let if_possible = |part: &PartName, access| match Locked::open(&part.path, access, wait) {
            Err(Error::Io { .. }) => Ok(None),
            other => other.map(Some),
        };
        let mut first = None;
        if let [oldest, _, ..] = &*parts {
            if access == Access::Exclusive {
                first = if_possible(oldest, access)?;
            }
            // An old part may well be read-only.
            if first.is_none() {
                first = if_possible(oldest, Access::Read)?;
            }
        }
        let last = &parts[parts.len() - 1]; // §17.7 §19.9 [TSVZ-REV-ACTIVE-PART]
        let active = match access {
            Access::Read => if_possible(last, access)?,
            _ => Some(Locked::open(&last.path, access, wait)?),
        };
        Ok(Self {
            parts,
            first,
            active,
        })
    }

    pub fn is_last(&self, index: usize) -> bool {
        index + 1 == self.parts.len()
    }

    /// The part at `index`, if it is one of the two that are open.
    pub fn locked(&self, index: usize) -> Option<&Locked> {
        if self.is_last(index) {
            self.active.as_ref()
        } else {
            self.first.as_ref().filter(|_| index == 0)
        }
    }

    pub fn part(&self, index: usize) -> Result<(&PartName, &Locked), Error> {
        let part = &self.parts[index];
        Ok((
            part,
            self.locked(index)
                .ok_or(ErrorKind::PermissionDenied)
                .at(&part.path)?,
        ))
    }

    /// The part that appends go to.
    pub fn active(&self) -> Result<(&PartName, &Locked), Error> {
        self.part(self.parts.len() - 1)
    }
}
