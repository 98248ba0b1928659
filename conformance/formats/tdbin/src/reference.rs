//! The TDBIN reference behind the ops of the adapter protocol.

use std::io::{self, Write};

use serde::Serialize;
use wireproof_core::hex_of;
use wireproof_core::{Answer, LONGEST_ANSWER, Library, Refusal, Request, ok};
use wireproof_tdbin::{Code, Codec, Error, Layout, Limits, Wire};
use wireproof_vectors::schemas;

#[derive(Default)]
struct Reference {
    /// Cases come in runs that share a schema.
    last: Option<(Choice, Codec)>,
}

#[derive(PartialEq)]
struct Choice {
    source: String,
    root: String,
    layout: Layout,
}

pub(crate) fn library() -> Library {
    let mut reference = Reference::default();
    let ops = ["check", "decode", "encode", "recode", "hash", "manifest"];
    Library::new("wireproof-tdbin", env!("CARGO_PKG_VERSION"))
        .ops(&ops, move |op, request| reference.answer(op, request))
}

impl Reference {
    fn answer(&mut self, op: &str, request: &Request<'_>) -> Answer {
        let codec = self.codec(request)?;
        if op == "hash" {
            return ok(format!("{:016x}", codec.hash()));
        }
        if op == "manifest" {
            return ok(codec.manifest());
        }
        let wire = request.field::<String>("wire")?;
        let wire = Wire::from_name(&wire)
            .ok_or_else(|| Refusal::unsupported(format!("there is no wire `{wire}`")))?;
        let messages = match op {
            "check" => return ok(codec.check(wire, &request.bytes()?).map_err(reject)?),
            "encode" => codec.parse_json(wire, request.text("value")?.as_bytes()),
            _ => codec.read(wire, &request.bytes()?),
        };
        let messages = messages.map_err(reject)?;
        match op {
            "decode" if wire.is_stream() => {
                bounded(messages.iter().map(|it| codec.json(it)).collect::<Vec<_>>())
            }
            "decode" => bounded(codec.json(&messages[0])),
            _ => {
                let bytes = codec.write(wire, &messages).map_err(reject)?;
                drop(messages);
                bounded(hex_of(&bytes))
            }
        }
    }

    fn codec(&mut self, request: &Request<'_>) -> Result<&Codec, Refusal> {
        let published = request
            .field::<Option<String>>("schema")?
            .and_then(|name| schemas::source(&name));
        let source = request
            .field::<Option<String>>("source")?
            .or(published.map(str::to_owned));
        let layout = Layout::from_number(request.field::<Option<u64>>("layout")?.unwrap_or(1));
        let choice = Choice {
            source: source.ok_or_else(|| Refusal::unsupported("the request has no `source`"))?,
            root: request.field("root")?,
            layout: layout.ok_or_else(|| Refusal::unsupported("`layout` is 1 or 2"))?,
        };
        let codec = match self.last.take() {
            Some((last, codec)) if last == choice => codec,
            _ => Codec::new(&choice.source, &choice.root, choice.layout)
                .map_err(reject)?
                .with_limits(Limits::SMALL),
        };
        Ok(&self.last.insert((choice, codec)).1)
    }
}

fn reject(error: Error) -> Refusal {
    Refusal::reject(&error, error.code().as_str())
}

fn bounded(value: impl Serialize) -> Answer {
    let mut text = Bounded(Vec::new());
    serde_json::to_writer(&mut text, &value)
        .map_err(|error| Refusal::reject(error, Code::OutputLimit.as_str()))?;
    String::from_utf8(text.0).map_err(Refusal::unsupported)
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LONGEST_ANSWER {
            return Err(io::Error::other(format!(
                "the answer would pass {LONGEST_ANSWER} bytes"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
