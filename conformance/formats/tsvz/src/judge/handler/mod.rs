//! Starting a tool's own `serve`, and talking to it.
//!
//! ```no_run
//! use wireproof_suite_tsvz::judge::handler::{Handler, request_line};
//! use wireproof_suite_tsvz::judge::{Folder, Tool};
//! # fn talk(tool: &Tool) -> Result<(), wireproof_core::Stop> {
//! let folder = Folder::new()?;
//! if let Ok(handler) = Handler::start(tool, &folder, "s.tsvz")? {
//!     let response = handler.connect()?.ask(&request_line(&["--sync", "set", "k", "v"]))?;
//!     assert_eq!(response.status, 0);
//! }
//! # Ok(()) }
//! ```

mod connection;
pub(crate) mod decoy;
pub(crate) mod inspect;
pub(crate) mod race;
mod relief;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use wireproof_core::{Failure, Outcome, visible};

pub use connection::{Connection, request_line};

use relief::Relief;

use super::disk::Folder;
use super::tool::{Output, Tool};
use crate::record::{Dialect, lines};
use wireproof_core::{Limits, Stop};
use wireproof_runner::process::Process;

/// How often a state that sends no signal is looked at again.
pub(crate) const GLANCE: Duration = Duration::from_millis(2);

const POINTER_HEADER: &[u8] = b"tsvz-handler\t1\n";

/// A running handler. Dropping it kills it.
pub struct Handler {
    /// It comes first, so that it has let go of the process when that is dropped.
    _relief: Relief,
    process: Arc<Mutex<Process>>,
    pointer: PathBuf,
    socket: PathBuf,
    limits: Limits,
}

impl Handler {
    /// Runs `serve` until its socket takes a connection. If it exits instead, gives its output.
    pub fn start(tool: &Tool, folder: &Folder, store: &str) -> Result<Result<Self, Output>, Stop> {
        Self::await_socket(tool.spawn(folder, &["serve", store])?, folder, store)
    }

    /// The same for a `serve` that is running already.
    pub(crate) fn await_socket(
        mut process: Process,
        folder: &Folder,
        store: &str,
    ) -> Result<Result<Self, Output>, Stop> {
        let limits = process.limits;
        let pointer = folder.path().join(format!("{store}.serve"));
        let started = Instant::now();
        loop {
            // A slow starter is looked at less often.
            if !matches!(process.poll(GLANCE.max(started.elapsed() / 8)), Ok(None)) {
                return Output::of(&mut process).map(Err);
            }
            match listening_socket(&pointer, folder) {
                Ok(socket) => {
                    let process = Arc::new(Mutex::new(process));
                    return Ok(Ok(Self {
                        _relief: Relief::of(process.clone()),
                        process,
                        pointer,
                        socket,
                        limits,
                    }));
                }
                Err(problem) if started.elapsed() >= limits.time => {
                    let failure = Failure::new("never began to serve", problem);
                    let failure = Failure {
                        rule: Some("§21.2.2".into()),
                        stderr: process.take_stderr(),
                        ..failure
                    };
                    return Err(Stop::Wrong(Outcome::Timeout, Box::new(failure)));
                }
                Err(_) => {}
            }
        }
    }

    /// The path of its socket.
    pub(crate) fn socket(&self) -> &Path {
        &self.socket
    }

    /// Opens a connection.
    pub fn connect(&self) -> Result<Connection, Stop> {
        Connection::open(&self.socket, self.limits, Arc::downgrade(&self.process))
    }

    /// Waits until it exits.
    pub fn wait(self) -> Result<Output, Stop> {
        Output::of(&mut self.process())
    }

    /// Its process: to signal it, or to take what it has logged.
    pub fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The value that a pointer file gives for a name.
fn pointer_value(pointer: &[u8], name: &str) -> Option<String> {
    let value =
        lines(pointer).find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b"\t"))?;
    Some(String::from_utf8_lossy(&Dialect::tabs(None).decode(value)).into_owned())
}

fn listening_socket(pointer: &Path, folder: &Folder) -> Result<PathBuf, String> {
    let text = super::disk::read_small(pointer).ok_or("there is no pointer file")?;
    let address = pointer_value(&text, "address").filter(|_| text.starts_with(POINTER_HEADER));
    let Some(path) = address
        .as_ref()
        .and_then(|address| address.strip_prefix("unix:"))
    else {
        return Err(format!(
            "the pointer file lacks its first line or a `unix:` address: {}",
            visible::line(&text)
        ));
    };
    let socket = folder.path().join(path);
    connection::connect(&socket)
        .map(|_| socket)
        .map_err(|error| format!("cannot connect to {path}: {error}"))
}
