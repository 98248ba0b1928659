//! Watching and steering the system calls by which programs use the files of one folder.
//!
//! It needs no privilege and no help from the program: ptrace follows every thread and child, and a
//! seccomp filter stops only the calls that may matter. What a call did is read from the folder
//! afterwards, so all ways of writing look alike. [`Disk`] then gives what a power cut may leave.

// Where there is no tracer, nothing feeds the log.
#![cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    allow(dead_code)
)]

mod disk;
mod log;
mod mirror;
mod record;
mod steering;
#[cfg_attr(
    all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    path = "linux/mod.rs"
)]
mod tracer;

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wireproof_core::{Limits, Secrets, Stop, Unusable};

pub use disk::{Disk, Grain};
pub use record::{Call, Content, Effect, FileId, Files, Group, Kind, Nth, Record};
pub use steering::{Disguise, Fault, Steering, Trouble};
pub(crate) use tracer::Tracer;

use crate::process::Process;
use log::Log;

/// The processes that work in one folder, and all that they have done there.
#[derive(Clone)]
pub struct Watch(Arc<Mutex<Log>>);

impl Watch {
    /// Takes the files that `folder` has now as being on disk. Its path must hold no link.
    pub fn new(folder: &Path) -> Result<Self, Unusable> {
        let failed = |error: io::Error| Unusable(format!("cannot read a scratch folder: {error}"));
        Ok(Self(Arc::new(Mutex::new(
            Log::new(folder).map_err(failed)?,
        ))))
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a program under watch. Programs are numbered from 0 as they are started.
    pub fn spawn(&self, mut command: Command, limits: Limits) -> Result<Process, Stop> {
        command.stdout(Stdio::piped());
        let secrets = Secrets::among(command.get_args());
        let program = self.log().next_program();
        let (child, tracer) = Tracer::start(command, self.clone(), program)
            .map_err(|error| Stop::Skip(format!("system calls cannot be traced here: {error}")))?;
        Ok(Process::of(child, None, Some(tracer), secrets, limits))
    }

    /// Steers the calls from now on, and counts them afresh.
    pub fn steer(&self, steering: Steering) {
        self.log().helm = steering.into();
    }

    /// Whether a call has been failed or cut short.
    pub fn has_struck(&self) -> bool {
        self.log().helm.has_struck()
    }

    /// Whether a thread stands before the call that was chosen for that.
    pub fn is_holding(&self) -> bool {
        self.log().helm.is_holding
    }

    /// Lets that thread go on, and holds no other.
    pub fn release(&self) {
        self.log().helm.release();
    }

    /// Whether a program has been refused a lock, or sleeps while it waits for one.
    pub fn is_locked_out(&self, program: usize) -> bool {
        self.log().is_locked_out(program)
    }

    /// How many calls have been recorded.
    pub fn position(&self) -> usize {
        self.log().record.calls.len()
    }

    /// The index of the last call of a kind.
    pub fn last(&self, kind: Kind) -> Option<usize> {
        self.log()
            .record
            .calls
            .iter()
            .rposition(|call| call.nth.kind == kind)
    }

    /// The files as the last call left them.
    pub fn files(&self) -> Files {
        self.log().mirror.files()
    }

    /// All that has happened so far.
    pub fn record(&self) -> Record {
        let mut log = self.log();
        log.check_mirror();
        Record {
            originals: log.mirror.originals(),
            left: log.mirror.files(),
            ..log.record.clone()
        }
    }
}
