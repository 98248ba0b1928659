//! The thread that starts a program, and attends to each stop of each of its threads.

mod calls;
mod decode;
mod disguise;
mod sys;
mod thread;

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions};

use super::Watch;
use crate::process::cleanup;
use calls::Calls;

/// How often a thread that is held is looked at.
const GLANCE: Duration = Duration::from_micros(200);

pub(crate) struct Tracer {
    family: Arc<Mutex<Family>>,
    thread: JoinHandle<()>,
}

/// A program and all that it has started.
#[derive(Default)]
struct Family {
    threads: BTreeSet<i32>,
    status: Option<ExitStatus>,
    is_ending: bool,
}

fn lock(family: &Mutex<Family>) -> MutexGuard<'_, Family> {
    family.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill(thread: i32) {
    // It may be gone already.
    let _ = Pid::from_raw(thread).map(|pid| rustix::process::kill_process(pid, Signal::KILL));
}

impl Tracer {
    pub(super) fn start(
        mut command: Command,
        watch: Watch,
        program: usize,
    ) -> io::Result<(Child, Self)> {
        let disguise = watch.log().helm.steering.disguise.clone();
        let more = disguise::numbers().filter(|_| disguise.is_some());
        sys::trace_on_start(
            &mut command,
            decode::filter(more).map_err(io::Error::other)?,
        );
        let family = Arc::<Mutex<Family>>::default();
        let (started, child) = mpsc::channel();
        let shared = Arc::clone(&family);
        // Only the thread that started a program can trace it.
        let thread = std::thread::Builder::new().spawn(move || {
            let child = cleanup::spawn(&mut command);
            let root = child.as_ref().map(|child| child.id() as i32).ok();
            if let (Ok(()), Some(root)) = (started.send(child), root) {
                attend(root, &shared, Calls::new(watch, program, root, disguise));
            }
        })?;
        let child = child.recv().map_err(io::Error::other)??;
        Ok((child, Self { family, thread }))
    }

    pub(crate) fn status(&self) -> Option<ExitStatus> {
        lock(&self.family).status
    }

    /// Kills the whole family, and waits until it is gone.
    pub(crate) fn end(self) {
        let mut family = lock(&self.family);
        family.is_ending = true;
        family.threads.iter().copied().for_each(kill);
        drop(family);
        let _ = self.thread.join();
    }
}

/// Runs until no thread is left. A request to a thread that has just been killed fails, and is moot.
fn attend(root: i32, family: &Mutex<Family>, mut calls: Calls) {
    // Without `__WNOTHREAD` this would take the children of our other threads.
    let ours = WaitOptions::from_bits_retain((libc::__WALL | libc::__WNOTHREAD) as u32);
    loop {
        let options = match calls.admit_waiting() {
            true => ours | WaitOptions::NOHANG,
            false => ours,
        };
        let (thread, status) = match rustix::process::wait(options) {
            Ok(Some((thread, status))) => (thread.as_raw_nonzero().get(), status.as_raw()),
            Ok(None) | Err(Errno::INTR) => {
                std::thread::sleep(GLANCE);
                continue;
            }
            Err(_) => return,
        };
        let mut family = lock(family);
        if !libc::WIFSTOPPED(status) {
            family.threads.remove(&thread);
            calls.forget(thread);
            if thread == root {
                family.status = Some(ExitStatus::from_raw(status));
            }
            continue;
        }
        let is_new = family.threads.insert(thread);
        if family.is_ending {
            kill(thread);
            continue;
        }
        drop(family);
        let _ = match (libc::WSTOPSIG(status), status >> 16) {
            // The first stop of each thread is ptrace's own doing.
            _ if is_new => sys::follow_all(thread).and_then(|()| sys::resume(thread, 0)),
            (_, libc::PTRACE_EVENT_SECCOMP) => calls.enter(thread),
            (signal, 0) if signal == libc::SIGTRAP | 0x80 => calls.leave(thread),
            (signal, 0) => sys::resume(thread, signal),
            _ => sys::resume(thread, 0),
        };
    }
}
