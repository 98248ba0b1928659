//! The serving side of the adapter protocol, whatever the format.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use wireproof_vectors::Format;

/// The version of the protocol that is spoken here.
const PROTOCOL: u32 = 1;

/// A reference implementation, as the protocol sees it.
pub trait Speaker {
    const FORMAT: Format;
    /// The ops that `hello` offers.
    const OPS: &[&str];

    /// Answers a request whose op is one of [`Self::OPS`].
    fn answer(&mut self, op: &str, request: &Request<'_>) -> Answer;
}

/// The JSON text for `ok`, or why there is none.
pub type Answer = Result<String, Refusal>;

pub enum Refusal {
    /// The implementation refuses the input.
    Reject { message: String, code: &'static str },
    /// The request could not be put to it. A malformed request must not pass for a refused input.
    Unsupported(String),
}

impl Refusal {
    pub fn reject(message: impl Display, code: &'static str) -> Self {
        let message = message.to_string();
        Self::Reject { message, code }
    }

    pub fn unsupported(reason: impl Display) -> Self {
        Self::Unsupported(reason.to_string())
    }
}

/// The answer that holds this value.
pub fn ok(value: impl Serialize) -> Answer {
    serde_json::to_string(&value).map_err(Refusal::unsupported)
}

/// The fields of a request, each left as text until it is asked for.
#[derive(Deserialize)]
pub struct Request<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

impl<'a> Request<'a> {
    /// The JSON text of a field, at any depth.
    pub fn text(&self, name: &str) -> Result<&'a str, Refusal> {
        let value = self.0.get(name).map(|value| value.get());
        value.ok_or_else(|| Refusal::unsupported(format!("the request has no `{name}`")))
    }

    /// A field. An absent one reads as `null`, so an `Option` makes it optional.
    pub fn field<T: Deserialize<'a>>(&self, name: &str) -> Result<T, Refusal> {
        match self.text(name) {
            Ok(text) => serde_json::from_str(text).map_err(|error| malformed(name, error)),
            Err(absent) => serde_json::from_str("null").or(Err(absent)),
        }
    }

    /// The bytes in `hex`.
    pub fn bytes(&self) -> Result<Vec<u8>, Refusal> {
        hex::decode(self.field::<String>("hex")?).map_err(|error| malformed("hex", error))
    }
}

fn malformed(name: &str, error: impl Display) -> Refusal {
    Refusal::unsupported(format!("`{name}`: {error}"))
}

pub fn converse(
    mut speaker: impl Speaker,
    requests: impl BufRead,
    mut replies: impl Write,
) -> io::Result<()> {
    for line in requests.split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            replies.write_all(reply(&mut speaker, &line).as_bytes())?;
            replies.flush()?;
        }
    }
    Ok(())
}

fn reply(speaker: &mut impl Speaker, line: &[u8]) -> String {
    let (id, answer) = match serde_json::from_slice::<Request<'_>>(line) {
        Ok(request) => (request.text("id").ok(), dispatch(speaker, &request)),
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

fn dispatch<S: Speaker>(speaker: &mut S, request: &Request<'_>) -> Answer {
    match request.field::<String>("op")?.as_str() {
        "hello" => hello::<S>(request),
        op if S::OPS.contains(&op) => speaker.answer(op, request),
        op => Err(Refusal::unsupported(format!("there is no op `{op}`"))),
    }
}

fn hello<S: Speaker>(request: &Request<'_>) -> Answer {
    let protocol = request
        .field::<Option<u32>>("protocol")?
        .unwrap_or(PROTOCOL);
    let format = request
        .field::<Option<Format>>("format")?
        .unwrap_or(S::FORMAT);
    if (protocol, format) != (PROTOCOL, S::FORMAT) {
        let spoken = format!("this adapter speaks protocol {PROTOCOL} for {}", S::FORMAT);
        return Err(Refusal::Unsupported(spoken));
    }
    ok(json!({
        "name": format!("wireproof-{format}"),
        "version": env!("CARGO_PKG_VERSION"),
        "ops": S::OPS,
    }))
}
