//! The access and append locks.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;

use super::stamp::Stamp;
use crate::Error;
use crate::error::At;

/// Each lock is one byte of the part, so that an append never waits for a reader.
const ACCESS_BYTE: libc::off_t = 0; // §18.6
const APPEND_BYTE: libc::off_t = 1;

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
        .append(writable) // §3.1
        .custom_flags(libc::O_NONBLOCK)
        .open(path)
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
        #[cfg(target_os = "freebsd")]
        l_sysid: 0,
    };
    #[cfg(target_os = "linux")]
    let request = FcntlArg::F_OFD_SETLK(&lock);
    #[cfg(not(target_os = "linux"))]
    let request = FcntlArg::F_SETLK(&lock);
    fcntl(file, request).map(drop)
}
