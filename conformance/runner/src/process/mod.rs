//! Child processes: each in a process group of its own, within limits, and gone when dropped.

pub(crate) mod cleanup;
mod interrupt;
mod pipes;
mod table;

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use wireproof_core::{Failure, Limits, Outcome, Secrets, Stop, Unusable};

pub use cleanup::{Janitor, scratch_dir};
pub use interrupt::{Interrupt, interrupt};
use pipes::Pipes;

use crate::watch::Tracer;

/// How long a wait may go without a look at the process's state and memory.
const TICK: Duration = Duration::from_millis(50);

/// Why a process gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Halt {
    /// It took too long.
    #[error("gave no answer within {} s", .0.as_secs_f64())]
    Timeout(Duration),
    /// It passed the memory limit.
    #[error("used more than {} MiB of memory", .0 >> 20)]
    Memory(u64),
    /// It passed the output limit.
    #[error("printed more than {} MiB", .0 >> 20)]
    Flood(usize),
    /// A signal ended it.
    #[error("was ended by signal {0}{name}", name = signal_name(*.0))]
    Signal(i32),
    /// It ended when a line was due.
    #[error("exited with status {0} before it answered")]
    Exit(i32),
    /// This program was asked to stop, which says nothing about the process.
    #[error(transparent)]
    Interrupted(Interrupt),
}

fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal)
        .map(|name| format!(" ({name})"))
        .unwrap_or_default()
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        let (outcome, cause) = match halt {
            Halt::Interrupted(interrupt) => return Self::Unusable(interrupt.into()),
            Halt::Timeout(_) => (Outcome::Timeout, "hung"),
            Halt::Memory(_) => (Outcome::Crash, "ran out of memory"),
            Halt::Flood(_) => (Outcome::Fail, "flooded its output"),
            Halt::Signal(_) | Halt::Exit(_) => (Outcome::Crash, "crashed"),
        };
        Self::Wrong(
            outcome,
            Box::new(Failure::unconditional(cause, format!("the subject {halt}"))),
        )
    }
}

/// A running child. Dropping it kills its whole process group.
pub struct Process {
    child: Child,
    /// The thread that watches it. No other may wait for it.
    tracer: Option<Tracer>,
    pipes: Pipes,
    /// The limits of the next wait.
    pub limits: Limits,
    next_memory_check: Instant,
    secrets: Secrets,
}

impl Process {
    /// Starts `command` with all three standard streams on pipes.
    pub fn spawn(mut command: Command, limits: Limits) -> Result<Self, Unusable> {
        command.stdout(Stdio::piped());
        Self::start(command, None, limits)
    }

    /// Like [`Self::spawn`], with standard output on a terminal that passes bytes unchanged.
    pub fn spawn_on_terminal(mut command: Command, limits: Limits) -> Result<Self, Unusable> {
        let (ours, theirs) = pipes::terminal()
            .map_err(|error| Unusable(format!("cannot open a terminal: {error}")))?;
        command.stdout(theirs);
        Self::start(command, Some(ours), limits)
    }

    fn start(
        mut command: Command,
        terminal: Option<OwnedFd>,
        limits: Limits,
    ) -> Result<Self, Unusable> {
        if let Some(interrupt) = interrupt() {
            return Err(interrupt.into());
        }
        let secrets = Secrets::among(command.get_args());
        let child = cleanup::spawn(&mut command).map_err(|error| {
            let program = command.get_program();
            let advice = advice(program, &error);
            let program = Secrets::among([program]).masked_words().concat();
            Unusable(format!("cannot start {program}: {error}{advice}"))
        })?;
        Ok(Self::of(child, terminal, None, secrets, limits))
    }

    pub(crate) fn of(
        mut child: Child,
        terminal: Option<OwnedFd>,
        tracer: Option<Tracer>,
        secrets: Secrets,
        limits: Limits,
    ) -> Self {
        Self {
            pipes: Pipes::of(&mut child, terminal),
            child,
            tracer,
            limits,
            next_memory_check: Instant::now() + TICK,
            secrets,
        }
    }

    fn status(&mut self) -> Option<ExitStatus> {
        match &self.tracer {
            Some(tracer) => tracer.status(),
            None => self.child.try_wait().ok().flatten(),
        }
    }

    /// The id of the process, and of its group.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Queues bytes for standard input. They go out during the next wait.
    pub fn send(&mut self, bytes: &[u8]) {
        self.pipes.queue(bytes);
    }

    /// Closes standard input once all that is queued has gone out.
    pub fn close_input(&mut self) {
        self.pipes.close_input_when_sent();
    }

    /// Signals the whole process group.
    pub fn signal(&self, signal: Signal) {
        // The group may be gone already.
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), signal);
    }

    /// Waits for the next line of standard output, and gives it without its `\n`.
    pub fn read_line(&mut self) -> Result<Vec<u8>, Halt> {
        let deadline = Instant::now() + self.limits.time;
        loop {
            if let Some(line) = self.pipes.take_line() {
                return Ok(line);
            }
            if let Some(status) = self.advance_before(deadline)? {
                return self
                    .pipes
                    .take_line()
                    .ok_or_else(|| exit_code(status).map_or_else(|halt| halt, Halt::Exit));
            }
        }
    }

    /// Sends what is queued, closes standard input and waits for the exit status.
    pub fn finish(&mut self) -> Result<i32, Halt> {
        self.close_input();
        let deadline = Instant::now() + self.limits.time;
        loop {
            if let Some(status) = self.advance_before(deadline)? {
                return exit_code(status);
            }
        }
    }

    /// Keeps the streams moving for up to `wait`, and gives the exit status if the process has ended.
    pub fn poll(&mut self, wait: Duration) -> Result<Option<i32>, Halt> {
        self.advance(wait)?;
        self.status()
            .map(|status| self.drain(status).and_then(exit_code))
            .transpose()
    }

    /// Takes in what it has logged, so that it is not held up while nothing waits for it.
    pub fn relieve(&mut self) {
        if self.check_output().is_ok() {
            self.pipes.pump(Duration::ZERO);
        }
    }

    /// Takes the standard output that has come so far.
    pub fn take_stdout(&mut self) -> Vec<u8> {
        self.pipes.take_output()
    }

    /// Takes the start and the end of the standard error that has come so far.
    pub fn take_stderr(&mut self) -> String {
        self.secrets.mask(&self.pipes.take_errors())
    }

    /// Like [`Self::advance`], for a process that has until `deadline`.
    fn advance_before(&mut self, deadline: Instant) -> Result<Option<ExitStatus>, Halt> {
        match self.advance(TICK)? {
            None if Instant::now() >= deadline => Err(Halt::Timeout(self.limits.time)),
            status => Ok(status),
        }
    }

    /// One round of waiting. Gives the status once the process has ended and its output is in.
    fn advance(&mut self, wait: Duration) -> Result<Option<ExitStatus>, Halt> {
        let moved = self.pipes.pump(wait);
        if let Some(interrupt) = interrupt() {
            return Err(Halt::Interrupted(interrupt));
        }
        self.check_output()?;
        let check_is_due = Instant::now() >= self.next_memory_check;
        // A grandchild may hold the pipes open, so their end is not the only sign of an exit.
        if (!moved || check_is_due)
            && let Some(status) = self.status()
        {
            return self.drain(status).map(Some);
        }
        if check_is_due {
            if table::resident_bytes(self.id()) > self.limits.memory {
                return Err(Halt::Memory(self.limits.memory));
            }
            self.next_memory_check = Instant::now() + TICK;
        }
        Ok(None)
    }

    /// Reads what an ended process left in its pipes, but not a grandchild's chatter without end.
    fn drain(&mut self, status: ExitStatus) -> Result<ExitStatus, Halt> {
        const MOST_ROUNDS: usize = 1024;
        for _ in 0..MOST_ROUNDS {
            if !self.pipes.pump(Duration::ZERO) {
                break;
            }
        }
        self.check_output().map(|()| status)
    }

    fn check_output(&self) -> Result<(), Halt> {
        if self.pipes.unread() > self.limits.output {
            Err(Halt::Flood(self.limits.output))
        } else {
            Ok(())
        }
    }
}

/// What to add to the error of a program that did not start, for the usual mistakes.
fn advice(program: &OsStr, error: &io::Error) -> &'static str {
    let has = |byte| program.as_encoded_bytes().contains(&byte);
    match (error.kind(), Path::new(program).is_file()) {
        (ErrorKind::PermissionDenied, true) => {
            "; make it executable, or name its interpreter first"
        }
        (ErrorKind::PermissionDenied, false) if Path::new(program).is_dir() => "; it is a folder",
        (ErrorKind::NotFound, true) if has(b'/') => {
            "; its #! line names no program here, or ends in CRLF"
        }
        (ErrorKind::NotFound, true) => "; for the file in this folder, put ./ before its name",
        (ErrorKind::NotFound, false) if has(b' ') => "; write the command without quotes around it",
        _ => "",
    }
}

fn exit_code(status: ExitStatus) -> Result<i32, Halt> {
    status
        .code()
        .ok_or_else(|| Halt::Signal(status.signal().unwrap_or_default()))
}

impl Drop for Process {
    fn drop(&mut self) {
        cleanup::end(Pid::from_child(&self.child), || match self.tracer.take() {
            Some(tracer) => tracer.end(),
            None => {
                let _ = self.child.kill();
                let _ = self.child.wait();
            }
        });
    }
}
