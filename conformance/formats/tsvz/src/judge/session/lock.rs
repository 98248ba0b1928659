//! Advisory locks that the harness holds against the subject.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

// Closing any descriptor of a file releases a classic record lock, and snapshots open every file.
use crate::scenario::{Lock, Step};
#[cfg(target_os = "linux")]
use nix::fcntl::FcntlArg::F_OFD_SETLK as SET_LOCK;
#[cfg(not(target_os = "linux"))]
use nix::fcntl::FcntlArg::F_SETLK as SET_LOCK;
use nix::libc;
use rustix::fs::FlockOperation;

use super::{Session, actor, cannot_stage};
use crate::judge::disk::file_name;
use crate::judge::handler::GLANCE;
use wireproof_core::{Failure, Stop};

/// How long a subject may be kept waiting for a lock. On a slow machine a fault can go unseen in
/// that time, but none can appear.
const LOCK_HELD_FOR: Duration = Duration::from_secs(1);

pub(super) fn locked_file(lock: &Lock, store: &str) -> String {
    file_name(lock.file.as_deref().unwrap_or("$STORE"), store)
}

/// The failure of a step whose lock should have held up nobody, if it did.
pub(super) fn held_up(step: &Step) -> Result<(), Stop> {
    let message = format!("{} waited for a lock that is shared", actor(step));
    match step.lock.as_ref().is_some_and(|lock| lock.harmless) {
        true => Err(Failure::new("waited for a reader", message).into()),
        false => Ok(()),
    }
}

impl Session<'_> {
    /// How long the step's lock is held at most. Where waiting is the fault, a subject that is
    /// merely slow gets many times as long as it has needed before.
    pub(super) fn patience(&self, step: &Step) -> Duration {
        match step.lock.as_ref().is_some_and(|lock| lock.harmless) {
            true => LOCK_HELD_FOR + (10 * self.slowest).min(self.settings.limits.time),
            false => LOCK_HELD_FOR,
        }
    }

    /// Takes the step's lock, if it has one.
    pub(super) fn take_lock(&mut self, step: &Step) -> Result<(), Stop> {
        let Some(lock) = &step.lock else {
            return Ok(());
        };
        self.transcript
            .note(&format!("hold the lock {}", serde_json::json!(lock)));
        self.lock = None;
        let path = self
            .folder
            .path()
            .join(locked_file(lock, &self.store_of(step)));
        let deadline = Instant::now() + self.settings.limits.time;
        // A running handler may have it for a moment.
        while self.lock.is_none() {
            match take(lock, &path) {
                Ok(file) => self.lock = Some(file),
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                    return Err(cannot_stage(error));
                }
                Err(_) if Instant::now() < deadline => std::thread::sleep(GLANCE),
                Err(_) => {
                    return Err(Stop::Skip(
                        "the subject keeps a lock that the case needs".into(),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// The lock lasts until the file is closed.
fn take(lock: &Lock, path: &Path) -> io::Result<File> {
    let file = OpenOptions::new().read(true).write(true).open(path)?;
    match lock.byte {
        None if lock.shared => rustix::fs::flock(&file, FlockOperation::NonBlockingLockShared)?,
        None => rustix::fs::flock(&file, FlockOperation::NonBlockingLockExclusive)?,
        Some(byte) => {
            let kind = if lock.shared {
                libc::F_RDLCK
            } else {
                libc::F_WRLCK
            };
            nix::fcntl::fcntl(&file, SET_LOCK(&range(byte, kind as _)))?;
        }
    }
    Ok(file)
}

fn range(byte: u8, kind: libc::c_int) -> libc::flock {
    libc::flock {
        l_type: kind as _,
        l_whence: libc::SEEK_SET as _,
        l_start: byte.into(),
        l_len: 1,
        l_pid: 0,
        #[cfg(target_os = "freebsd")]
        l_sysid: 0,
    }
}

/// Linux names no process as the owner of a lock that an open file description holds.
pub(super) fn has_process_lock(file: &File, byte: u8) -> bool {
    let mut found = range(byte, libc::F_WRLCK as _);
    cfg!(target_os = "linux")
        && nix::fcntl::fcntl(file, nix::fcntl::FcntlArg::F_GETLK(&mut found)).is_ok()
        && found.l_pid > 0
}
