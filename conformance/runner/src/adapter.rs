//! An implementation in a process of its own, behind the adapter protocol.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wireproof_core::protocol::{self, bad_reply};
use wireproof_core::{
    Failure, Identity, Implementation, Launcher, Limits, Outcome, Reply, Secrets, Stop, Unusable,
};
use wireproof_vectors::Format;

use crate::process::{Halt, Process};

/// How long an adapter may take to exit, unless the limit on requests is shorter.
const TIME_TO_EXIT: Duration = Duration::from_secs(5);
/// Set once an adapter has had to be killed, so that those which follow it cost no wait.
static LINGERS: AtomicBool = AtomicBool::new(false);

/// An adapter process, which is started again after it crashes, hangs or loses step.
pub struct Adapter {
    launcher: Launcher,
    secrets: Secrets,
    format: Format,
    limits: Limits,
    process: Option<Process>,
    last_id: u64,
    identity: Identity,
    stderr: String,
    /// The first process that was asked to exit, and did so badly.
    bad_exit: Option<Failure>,
}

#[derive(Deserialize)]
struct Hello {
    name: Option<String>,
    version: Option<Value>,
    ops: Vec<String>,
}

impl Implementation for Adapter {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn ask(&mut self, op: &str, fields: Map<String, Value>) -> Result<Reply, Stop> {
        let mut process = self.process.take().map_or_else(|| self.greet(), Ok)?;
        let reply = self.exchange(&mut process, op, fields, self.limits.time)?;
        self.process = Some(process);
        Ok(reply)
    }

    fn restart(&mut self) {
        let bad_exit = self
            .process
            .take()
            .and_then(|it| let_exit(it, self.limits.time));
        self.bad_exit = self.bad_exit.take().or(bad_exit);
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.restart();
        let crash = |failure| Err(Stop::Wrong(Outcome::Crash, Box::new(failure)));
        self.bad_exit.take().map_or(Ok(()), crash)
    }

    fn log(&self) -> &str {
        &self.stderr
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.restart();
    }
}

/// Closes its input and waits, since coverage tools and leak checkers do their work at the exit.
fn let_exit(mut process: Process, time: Duration) -> Option<Failure> {
    if LINGERS.load(Ordering::Relaxed) {
        return None;
    }
    process.limits.time = time.min(TIME_TO_EXIT);
    let how = match process.finish() {
        Ok(0) => return None,
        Ok(status) => format!("exited with status {status}"),
        Err(halt @ Halt::Signal(_)) => halt.to_string(),
        Err(_) => {
            LINGERS.store(true, Ordering::Relaxed);
            return None;
        }
    };
    let message = format!("at the end of its input, the adapter {how}");
    Some(Failure {
        stderr: process.take_stderr(),
        ..Failure::new("exited badly", message)
    })
}

impl Adapter {
    /// Starts the process and greets it.
    pub fn start(launcher: Launcher, format: Format, limits: Limits) -> Result<Self, Unusable> {
        let mut adapter = Self {
            identity: launcher.identity().clone(),
            secrets: launcher.secrets(),
            launcher,
            format,
            limits,
            process: None,
            last_id: 0,
            stderr: String::new(),
            bad_exit: None,
        };
        adapter.process = Some(adapter.greet()?);
        Ok(adapter)
    }

    fn greet(&mut self) -> Result<Process, Unusable> {
        let mut process = Process::spawn(self.launcher.command_here(), self.limits)?;
        let mut fields = Map::from_iter([
            ("protocol".into(), json!(protocol::VERSION)),
            ("format".into(), json!(self.format)),
        ]);
        if self.launcher.watch().is_some() {
            fields.insert("coverage".into(), json!(true));
        }
        // A short limit on requests is not meant to rule out a runtime that starts slowly.
        let time = self.limits.time.max(Duration::from_secs(5));
        let reply = self.exchange(&mut process, "hello", fields, time);
        let hello = reply.and_then(|reply| match reply {
            Reply::Ok(hello) => Hello::deserialize(hello).map_err(|error| {
                bad_reply(format!("`ok` is not as the protocol says: {error}")).into()
            }),
            Reply::Reject(reason) | Reply::Unsupported(reason) => {
                Err(Stop::Skip(format!("it refused: {reason}")))
            }
        });
        let hello = hello.map_err(|stop| match stop {
            Stop::Wrong(Outcome::Timeout, _) => {
                stop.with(|failure| failure.message += "; if it starts slowly, raise --timeout")
            }
            _ => stop,
        });
        let hello = hello.map_err(|stop| <dyn Implementation>::give_up(self, "`hello`", stop))?;
        let identity = &mut self.identity;
        identity.ops = hello.ops;
        identity.name = self
            .secrets
            .mask(&hello.name.unwrap_or_else(|| identity.command.join(" ")));
        let version = match hello.version {
            Some(Value::String(version)) => version,
            other => other.map(|version| version.to_string()).unwrap_or_default(),
        };
        identity.version = self.secrets.mask(&version);
        Ok(process)
    }

    fn exchange(
        &mut self,
        process: &mut Process,
        op: &str,
        fields: Map<String, Value>,
        time: Duration,
    ) -> Result<Reply, Stop> {
        self.last_id += 1;
        let request = protocol::request_line(self.last_id, op, fields);
        // A large request is honest work for a slow language on a busy machine, not a hang.
        process.limits.time = time * (1 + (request.len() >> 20) as u32);
        process.send(&request);
        process.send(b"\n");
        let line = process.read_line();
        if let (Some(watch), Ok(line)) = (self.launcher.watch(), &line) {
            watch.note(line);
        }
        self.stderr = process.take_stderr();
        line.map_err(Stop::from)
            .and_then(|line| protocol::read_reply(&line, self.last_id))
            .map(|reply| match reply {
                Reply::Reject(reason) => Reply::Reject(self.secrets.mask(&reason)),
                Reply::Unsupported(reason) => Reply::Unsupported(self.secrets.mask(&reason)),
                ok => ok,
            })
            .map_err(|stop| {
                stop.with(|failure| failure.message = self.secrets.mask(&failure.message))
            })
            .map_err(|stop| stop.with(|failure| failure.stderr.clone_from(&self.stderr)))
    }
}
