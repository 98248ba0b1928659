//! A child's standard streams, moved by one thread so that no full pipe can block another.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::{pty, termios};

const CHUNK: usize = 64 << 10;
/// This much is kept of the start of standard error, and as much of its end.
const KEPT_ERRORS: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Pipes {
    input: Option<OwnedFd>,
    unsent: VecDeque<u8>,
    close_when_sent: bool,
    output: Stream,
    /// How much of the output is known to hold no `\n`.
    searched: usize,
    errors: Stream,
    dropped_errors: usize,
    /// The next sleep, once there is nothing left to poll.
    idle: Duration,
}

#[derive(Default)]
struct Stream {
    source: Option<OwnedFd>,
    bytes: Vec<u8>,
}

impl Pipes {
    pub(super) fn of(child: &mut Child, terminal: Option<OwnedFd>) -> Self {
        let mut pipes = Self {
            input: child.stdin.take().map(Into::into),
            ..Self::default()
        };
        pipes.output.source = child.stdout.take().map(Into::into).or(terminal);
        pipes.errors.source = child.stderr.take().map(Into::into);
        for end in [&pipes.input, &pipes.output.source, &pipes.errors.source]
            .into_iter()
            .flatten()
        {
            rustix::io::ioctl_fionbio(end, true).expect("an open pipe can be made non-blocking");
        }
        pipes
    }

    pub(super) fn queue(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    pub(super) fn close_input_when_sent(&mut self) {
        self.close_when_sent = true;
    }

    pub(super) fn unread(&self) -> usize {
        self.output.bytes.len()
    }

    pub(super) fn take_line(&mut self) -> Option<Vec<u8>> {
        let start = std::mem::replace(&mut self.searched, self.output.bytes.len());
        let end = start + memchr::memchr(b'\n', &self.output.bytes[start..])?;
        let line = self.output.bytes[..end].to_vec();
        self.output.bytes.drain(..=end);
        self.searched = 0;
        Some(line)
    }

    pub(super) fn take_output(&mut self) -> Vec<u8> {
        self.searched = 0;
        std::mem::take(&mut self.output.bytes)
    }

    pub(super) fn take_errors(&mut self) -> String {
        let mut bytes = std::mem::take(&mut self.errors.bytes);
        if let dropped @ 1.. = std::mem::take(&mut self.dropped_errors) {
            let mark = format!("\n… {dropped} bytes …\n");
            bytes.splice(KEPT_ERRORS..KEPT_ERRORS, mark.into_bytes());
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Waits up to `wait` for a stream to move, and says whether one did.
    pub(super) fn pump(&mut self, wait: Duration) -> bool {
        self.write();
        let writable = self
            .input
            .iter()
            .filter(|_| !self.unsent.is_empty())
            .map(|end| PollFd::new(end, PollFlags::OUT));
        let readable = self
            .output
            .source
            .iter()
            .chain(&self.errors.source)
            .map(|end| PollFd::new(end, PollFlags::IN));
        let mut ends: Vec<PollFd<'_>> = readable.chain(writable).collect();
        if ends.is_empty() {
            // The streams close just before the exit, so the first sleeps are short.
            std::thread::sleep(self.idle.min(wait));
            self.idle = (self.idle * 2 + Duration::from_micros(20)).min(Duration::from_millis(10));
            return false;
        }
        let ready = rustix::event::poll(&mut ends, Timespec::try_from(wait).ok().as_ref());
        self.output.read();
        self.errors.read();
        if let Some(excess) = self.errors.bytes.len().checked_sub(2 * KEPT_ERRORS) {
            self.errors.bytes.drain(KEPT_ERRORS..KEPT_ERRORS + excess);
            self.dropped_errors += excess;
        }
        ready != Ok(0)
    }

    fn write(&mut self) {
        if let Some(input) = self.input.as_ref().filter(|_| !self.unsent.is_empty()) {
            match rustix::io::write(input, self.unsent.as_slices().0) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(Errno::AGAIN | Errno::INTR) => {}
                // A child need not read its input; its answer is what gets judged.
                Err(_) => self.unsent.clear(),
            }
        }
        if self.close_when_sent && self.unsent.is_empty() {
            self.input = None;
        }
    }
}

impl Stream {
    fn read(&mut self) {
        let Some(source) = &self.source else { return };
        self.bytes.reserve(CHUNK);
        match rustix::io::read(source, rustix::buffer::spare_capacity(&mut self.bytes)) {
            Ok(1..) | Err(Errno::AGAIN | Errno::INTR) => {}
            // A terminal reports its end as an error.
            Ok(0) | Err(_) => self.source = None,
        }
    }
}

/// Both ends of a raw pseudo-terminal: ours, then the child's.
pub(super) fn terminal() -> rustix::io::Result<(OwnedFd, OwnedFd)> {
    let ours = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let name = pty::ptsname(&ours, Vec::new())?;
    let theirs = rustix::fs::open(
        name,
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.make_raw();
    termios::tcsetattr(&theirs, termios::OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(
        &theirs,
        termios::Winsize {
            ws_row: 50,
            ws_col: 120,
            ws_xpixel: 0,
            ws_ypixel: 0,
        },
    )?;
    Ok((ours, theirs))
}
