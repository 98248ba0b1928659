//! The client side of the adapter protocol: one JSON object per line each way.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wireproof_report::{Failure, Subject, visible};
use wireproof_vectors::Format;

use crate::process::{Launcher, Limits, Process};
use crate::{Stop, Unusable};

/// The version of the protocol that `hello` announces.
pub const PROTOCOL: u32 = 1;

/// An adapter process, which is started again after it crashes, hangs or loses step.
pub struct Adapter {
    launcher: Launcher,
    format: Format,
    /// The limits of the next request.
    pub limits: Limits,
    process: Option<Process>,
    last_id: u64,
    hello: Hello,
    stderr: String,
}

#[derive(Default, Deserialize)]
struct Hello {
    name: Option<String>,
    version: Option<Value>,
    ops: Vec<String>,
}

/// A well-formed reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The op succeeded.
    Ok(Value),
    /// The implementation refused the input.
    Reject(String),
    /// The adapter cannot put this request to it.
    Unsupported(String),
}

impl Adapter {
    /// Starts the process and greets it.
    pub fn start(launcher: Launcher, format: Format, limits: Limits) -> Result<Self, Unusable> {
        let mut adapter = Self {
            launcher,
            format,
            limits,
            process: None,
            last_id: 0,
            hello: Hello::default(),
            stderr: String::new(),
        };
        adapter.process = Some(adapter.greet()?);
        Ok(adapter)
    }

    /// Whether `hello` listed this op.
    pub fn offers(&self, op: &str) -> bool {
        self.hello.ops.iter().any(|offered| offered == op)
    }

    /// Who the adapter says it is, and which of the `known` ops it has.
    pub fn subject(&self, known: &[&str]) -> Subject {
        let ops = |offered| {
            known
                .iter()
                .filter(|op| self.offers(op) == offered)
                .map(|op| op.to_string())
                .collect()
        };
        let version = self.hello.version.as_ref().map(|version| {
            version
                .as_str()
                .map_or_else(|| version.to_string(), Into::into)
        });
        Subject {
            format: self.format,
            name: self
                .hello
                .name
                .clone()
                .unwrap_or_else(|| self.launcher.typed().join(" ")),
            version: version.unwrap_or_default(),
            command: self.launcher.typed(),
            features: ops(true),
            absent: ops(false),
            draft: None,
        }
    }

    /// The end of what the adapter logged during the last request.
    pub fn stderr(&self) -> &str {
        &self.stderr
    }

    /// Sends one request, with `fields` beside its `id` and `op`.
    pub fn ask(&mut self, op: &str, fields: Map<String, Value>) -> Result<Reply, Stop> {
        let mut process = self.process.take().map_or_else(|| self.greet(), Ok)?;
        let reply = self.exchange(&mut process, op, fields)?;
        self.process = Some(process);
        Ok(reply)
    }

    /// Ends the process, so that the next request goes to a new one.
    pub fn restart(&mut self) {
        self.process = None;
    }

    /// Ends the run because the adapter went wrong at `task`, which any adapter must manage.
    pub fn give_up(&self, task: &str, stop: Stop) -> Unusable {
        let problem = match stop {
            Stop::Unusable(unusable) => return unusable,
            Stop::Skip(reason) => reason,
            Stop::Wrong(_, failure) => failure.message,
        };
        let log = visible::shorten(&self.stderr, 12)
            .lines()
            .map(|line| format!("\n  │ {line}"))
            .collect::<String>();
        Unusable(format!(
            "the adapter {} failed at {task}: {}{log}",
            self.launcher,
            visible::text_line(&problem)
        ))
    }

    fn greet(&mut self) -> Result<Process, Unusable> {
        let mut process = Process::spawn(self.launcher.command_here(), self.limits)?;
        let fields = Map::from_iter([
            ("protocol".into(), json!(PROTOCOL)),
            ("format".into(), json!(self.format)),
        ]);
        // A short limit on requests is not meant to rule out a runtime that starts slowly.
        let limits = self.limits;
        self.limits.time = limits.time.max(Duration::from_secs(5));
        let reply = self.exchange(&mut process, "hello", fields);
        self.limits = limits;
        let hello = reply.and_then(|reply| match reply {
            Reply::Ok(hello) => Hello::deserialize(hello).map_err(|error| {
                bad_reply(format!("`ok` is not as the protocol says: {error}")).into()
            }),
            Reply::Reject(reason) | Reply::Unsupported(reason) => {
                Err(Stop::Skip(format!("it refused: {reason}")))
            }
        });
        self.hello = hello.map_err(|stop| self.give_up("`hello`", stop))?;
        Ok(process)
    }

    fn exchange(
        &mut self,
        process: &mut Process,
        op: &str,
        fields: Map<String, Value>,
    ) -> Result<Reply, Stop> {
        self.last_id += 1;
        let mut request =
            Map::from_iter([("id".into(), json!(self.last_id)), ("op".into(), json!(op))]);
        request.extend(fields);
        let request = serde_json::to_vec(&request).expect("a JSON object can be printed");
        process.limits = self.limits;
        // A large request is honest work for a slow language on a busy machine, not a hang.
        process.limits.time *= 1 + (request.len() >> 20) as u32;
        process.send(&request);
        process.send(b"\n");
        let line = process.read_line();
        self.stderr = process.take_stderr();
        let reply = line.map_err(Stop::from).and_then(|line| {
            parse_reply(&line, self.last_id)
                .map_err(|problem| bad_reply(format!("{problem}: {}", visible::line(&line))).into())
        });
        reply.map_err(|stop| stop.with(|failure| failure.stderr.clone_from(&self.stderr)))
    }
}

/// A failure to keep to the protocol.
pub fn bad_reply(message: impl Into<String>) -> Failure {
    Failure::new("broke the protocol", message)
}

fn parse_reply(line: &[u8], id: u64) -> Result<Reply, String> {
    let mut reply: Map<String, Value> =
        serde_json::from_slice(line).map_err(|error| match line.trim_ascii_start() {
            // Such as a bare NaN or a lone surrogate, which some JSON libraries print.
            [b'{', ..] => format!("the reply is not a JSON object ({error})"),
            _ => "the reply is not a JSON object (logs belong on stderr)".into(),
        })?;
    if reply.get("id").and_then(Value::as_f64) != Some(id as f64) {
        return Err(format!("the reply does not echo id {id}"));
    }
    match (
        reply.remove("ok"),
        reply.remove("reject"),
        reply.remove("unsupported"),
    ) {
        (Some(value), None, None) => Ok(Reply::Ok(value)),
        (None, Some(Value::String(reason)), None) => Ok(Reply::Reject(reason)),
        (None, None, Some(Value::String(reason))) => Ok(Reply::Unsupported(reason)),
        _ => Err(
            "the reply must hold exactly one of `ok`, `reject` (text) and `unsupported` (text)"
                .into(),
        ),
    }
}
