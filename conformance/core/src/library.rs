//! Functions in this process as an implementation, which can also serve as an adapter.

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use serde_json::{Map, Value, json};
use wireproof_vectors::Format;

use crate::{
    Answer, Failure, Identity, Implementation, Outcome, Refusal, Reply, Request, Stop, ok, protocol,
};

type Function = Box<dyn FnMut(&str, &Request<'_>) -> Answer + Send>;

/// A Rust library under test: one function for each op of the adapter protocol that it offers.
///
/// ```
/// use wireproof_core::{Hex, Library};
///
/// let library = Library::new("mine", "1.0")
///     .op("check", |request| Ok(drop(String::from_utf8(request.bytes()?)?)))
///     .op("recode", |request| Ok(Hex(request.bytes()?)));
/// ```
pub struct Library {
    identity: Identity,
    functions: Vec<(Vec<&'static str>, Function)>,
}

impl Library {
    /// A library that offers no op yet.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            identity: Identity {
                name: name.into(),
                version: version.into(),
                ..Identity::default()
            },
            functions: Vec::new(),
        }
    }

    /// Offers an op. An error is a refusal of the input, and a panic is a crash.
    pub fn op<T: Serialize>(
        self,
        name: &'static str,
        mut function: impl FnMut(&Request<'_>) -> Result<T, Refusal> + Send + 'static,
    ) -> Self {
        self.ops(&[name], move |_, request| ok(function(request)?))
    }

    /// Offers several ops through one function, which is told the op and answers in JSON text.
    pub fn ops(
        mut self,
        names: &[&'static str],
        function: impl FnMut(&str, &Request<'_>) -> Answer + Send + 'static,
    ) -> Self {
        self.identity.ops.extend(names.iter().map(|&op| op.into()));
        self.functions.push((names.to_vec(), Box::new(function)));
        self
    }

    /// Acts as an adapter: answers each line of `requests` until it ends.
    pub fn serve(
        mut self,
        format: Format,
        requests: impl BufRead,
        mut replies: impl Write,
    ) -> io::Result<()> {
        let Identity {
            name, version, ops, ..
        } = &self.identity;
        let identity = json!({"name": name, "version": version, "ops": ops});
        self = self.op("hello", move |request| {
            hello(request, format).map(|()| identity.clone())
        });
        for line in requests.split(b'\n') {
            let line = line?;
            if !line.trim_ascii().is_empty() {
                replies.write_all(self.reply(&line).as_bytes())?;
                replies.flush()?;
            }
        }
        Ok(())
    }

    fn reply(&mut self, line: &[u8]) -> String {
        let (id, answer) = match serde_json::from_slice::<Request<'_>>(line) {
            Ok(request) => (request.text("id").ok(), self.answer(&request)),
            Err(error) => (
                None,
                Err(Refusal::unsupported(format!("not a request: {error}"))),
            ),
        };
        let body = match answer {
            Ok(value) => format!(r#""ok":{value}"#),
            Err(Refusal::Reject { message, code }) => {
                format!(r#""reject":{},"code":{}"#, json!(message), json!(code))
            }
            Err(Refusal::Unsupported(reason)) => format!(r#""unsupported":{}"#, json!(reason)),
        };
        format!("{{\"id\":{},{body}}}\n", id.unwrap_or("null"))
    }

    fn answer(&mut self, request: &Request<'_>) -> Answer {
        let op: String = request.field("op")?;
        let mut functions = self.functions.iter_mut();
        match functions.find(|(ops, _)| ops.contains(&op.as_str())) {
            Some((_, function)) => function(&op, request),
            None => Err(Refusal::unsupported(format!("there is no op `{op}`"))),
        }
    }
}

fn hello(request: &Request<'_>, format: Format) -> Result<(), Refusal> {
    let spoken = (protocol::VERSION, format);
    let asked = (
        request.field::<Option<_>>("protocol")?.unwrap_or(spoken.0),
        request.field::<Option<_>>("format")?.unwrap_or(format),
    );
    if asked == spoken {
        return Ok(());
    }
    let reason = format!("this adapter speaks protocol {} for {format}", spoken.0);
    Err(Refusal::Unsupported(reason))
}

/// Requests and replies take the form that they have on a pipe, so the verdict is an adapter's.
impl Implementation for Library {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn ask(&mut self, op: &str, fields: Map<String, Value>) -> Result<Reply, Stop> {
        let request = protocol::request_line(1, op, fields);
        let reply = catch_unwind(AssertUnwindSafe(|| self.reply(&request))).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            let message = format!("the subject panicked: {}", text.unwrap_or_default());
            Stop::Wrong(Outcome::Crash, Box::new(Failure::new("crashed", message)))
        })?;
        protocol::read_reply(reply.trim_end().as_bytes(), 1)
    }
}
