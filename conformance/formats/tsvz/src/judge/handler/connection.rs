//! One client of a handler.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Mutex, Weak};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::FdFlags;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use wireproof_core::{Failure, visible};

use super::GLANCE;
use crate::judge::tool::Output;
use crate::record::{Dialect, marker_name};
use wireproof_core::{Limits, Stop};
use wireproof_runner::process::{Halt, Process};

/// How long a wait may go without a look at the handler's process.
const TICK: Duration = Duration::from_millis(20);

/// A request with its fields encoded. A field with the reserved pattern stays a marker key.
pub fn request_line(fields: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let encode = |field: &[u8]| {
        if marker_name(field).is_some() {
            field.to_vec()
        } else {
            Dialect::tabs(None).encode(field)
        }
    };
    let fields: Vec<_> = fields.iter().map(|field| encode(field.as_ref())).collect();
    [fields.join(&b'\t'), vec![b'\n']].concat()
}

/// A blocking connect would wait for ever on a handler whose queue is full.
pub(super) fn connect(path: &Path) -> io::Result<UnixStream> {
    let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
    rustix::io::fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
    rustix::io::ioctl_fionbio(&socket, true)?;
    rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
    Ok(socket.into())
}

/// A connection on which no wait outlasts the time limit.
pub struct Connection {
    stream: UnixStream,
    limits: Limits,
    handler: Weak<Mutex<Process>>,
    received: Vec<u8>,
    ended: bool,
}

impl Connection {
    pub(super) fn open(
        socket: &Path,
        limits: Limits,
        handler: Weak<Mutex<Process>>,
    ) -> Result<Self, Stop> {
        let deadline = Instant::now() + limits.time;
        loop {
            match connect(socket) {
                Ok(stream) => {
                    return Ok(Self {
                        stream,
                        limits,
                        handler,
                        received: Vec::new(),
                        ended: false,
                    });
                }
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock && Instant::now() < deadline =>
                {
                    std::thread::sleep(GLANCE)
                }
                Err(error) => {
                    return Err(Failure::new(
                        "refused a connection",
                        format!("cannot connect to the handler: {error}"),
                    )
                    .into());
                }
            }
        }
    }

    /// Sends a whole request and reads its response.
    pub fn ask(&mut self, request: &[u8]) -> Result<Output, Stop> {
        self.send(request)?;
        self.response()
    }

    /// Sends a request in pieces, leaving the handler a moment to take each alone.
    pub fn ask_in_pieces<'a>(
        &mut self,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Output, Stop> {
        let deadline = Instant::now() + self.limits.time;
        for piece in pieces {
            self.send(piece)?;
            self.wait(PollFlags::IN, GLANCE / 2, deadline)?;
        }
        self.response()
    }

    /// Sends bytes. A handler that closes the connection meanwhile shows in the response.
    pub fn send(&mut self, mut bytes: &[u8]) -> Result<(), Stop> {
        let deadline = Instant::now() + self.limits.time;
        while !bytes.is_empty() {
            match self.stream.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) if is_temporary(&error) => {
                    self.wait(PollFlags::IN | PollFlags::OUT, TICK, deadline)?
                }
                Err(_) => break,
            }
        }
        Ok(())
    }

    /// Reads lines up to and including a status line.
    pub fn response(&mut self) -> Result<Output, Stop> {
        let deadline = Instant::now() + self.limits.time;
        let mut response = Output::default();
        let (mut start, mut searched) = (0, 0);
        loop {
            while let Some(end) =
                memchr::memchr(b'\n', &self.received[searched..]).map(|at| searched + at)
            {
                let is_last = take_line(&self.received[start..end], &mut response)?;
                (start, searched) = (end + 1, end + 1);
                if is_last {
                    self.received.drain(..start);
                    return Ok(response);
                }
            }
            if self.ended {
                return Ok(Output {
                    closed: true,
                    ..response
                });
            }
            searched = self.received.len();
            self.wait(PollFlags::IN, TICK, deadline)?;
        }
    }

    /// Whether a response begins within `patience`.
    pub fn answers_within(&mut self, patience: Duration) -> Result<bool, Stop> {
        let end = Instant::now() + patience;
        while self.received.is_empty() && !self.ended && Instant::now() < end {
            self.wait(PollFlags::IN, TICK.min(patience), end + self.limits.time)?;
        }
        Ok(!self.received.is_empty())
    }

    /// Whether the handler has closed it.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// What the handler has sent beyond the responses that were read.
    pub fn unread(&self) -> &[u8] {
        &self.received
    }

    /// Ends our side, and waits until the handler has seen that and ended its own.
    pub fn hang_up(mut self) -> Result<(), Stop> {
        // The handler may have closed it already.
        let _ = self.stream.shutdown(Shutdown::Write);
        let deadline = Instant::now() + self.limits.time;
        // No rule says when it must close its side, so running out of time is no fault.
        while !self.ended && Instant::now() < deadline {
            self.wait(PollFlags::IN, TICK, deadline + self.limits.time)?;
        }
        Ok(())
    }

    /// Waits for `events` or for `pause`, takes in what has come, and holds the handler to its limits.
    fn wait(&mut self, events: PollFlags, pause: Duration, deadline: Instant) -> Result<(), Halt> {
        // An interrupted poll is only a shorter one.
        let _ = rustix::event::poll(
            &mut [PollFd::new(&self.stream, events)],
            Timespec::try_from(pause).ok().as_ref(),
        );
        let mut chunk = [0; 16 << 10];
        match self.stream.read(&mut chunk) {
            Ok(length @ 1..) => self.received.extend(&chunk[..length]),
            Err(error) if is_temporary(&error) => {
                if let Some(Ok(mut process)) =
                    self.handler.upgrade().as_deref().map(Mutex::try_lock)
                {
                    process.poll(Duration::ZERO)?;
                }
            }
            Ok(0) | Err(_) => self.ended = true,
        }
        if self.received.len() > self.limits.output {
            return Err(Halt::Flood(self.limits.output));
        }
        if Instant::now() >= deadline {
            Err(Halt::Timeout(self.limits.time))
        } else {
            Ok(())
        }
    }
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// Adds a line to a response, and says whether it was the status line.
fn take_line(line: &[u8], response: &mut Output) -> Result<bool, Stop> {
    let Some(rest) = line.strip_prefix(b"#") else {
        response.stdout.extend([line, b"\n"].concat());
        return Ok(false);
    };
    let mut fields = rest.splitn(2, |&byte| byte == b'\t');
    let (kind, text) = (fields.next().unwrap_or_default(), fields.next());
    let status = std::str::from_utf8(kind)
        .ok()
        .filter(|_| kind.iter().all(u8::is_ascii_digit))
        .and_then(|digits| digits.parse().ok());
    let dialect = Dialect::tabs(None);
    let is_encoded =
        text.is_none_or(|text| !text.contains(&b'\t') && !dialect.has_bare_introducer(text));
    if !is_encoded || (status.is_none() && !line.starts_with(b"#!\t")) {
        let message = format!(
            "this is neither a diagnostic nor a status line with its text encoded: {}",
            visible::line(line)
        );
        return Err(Failure::under("§21.6.1", "sent a malformed response", message).into());
    }
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        response.stderr += &format!("{}\n", String::from_utf8_lossy(&dialect.decode(text)));
    }
    response.status = status.unwrap_or_default();
    Ok(status.is_some())
}
