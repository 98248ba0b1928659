//! The commands that read and write messages.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wireproof_tdbin::{Codec, Error, Value, Wire, explain_within, json, verify_structure};

use super::options::{Messages, refusal};
use crate::commands::tool::{self, STANDARD, name};
use crate::exit::{Exit, usage};
use crate::output;

#[derive(clap::Args)]
pub struct Encode {
    /// JSON text; `-` is standard input
    #[arg(default_value = STANDARD)]
    file: PathBuf,
    /// Write here, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: Messages,
}

impl Encode {
    pub fn run(&self) -> Result<Exit> {
        let (codec, wire) = (
            self.options.codec()?,
            self.options.wire.unwrap_or(Wire::Framed),
        );
        let mut bytes = json::parse(&tool::read(&self.file)?)
            .and_then(|json| codec.messages_from_json(wire, &json))
            .and_then(|messages| codec.write(wire, &messages))
            .map_err(|error| refusal(&self.file, &[], error))?;
        let target = self
            .output
            .as_deref()
            .filter(|&path| path != Path::new(STANDARD));
        let on_terminal = target.is_none() && io::stdout().is_terminal();
        if on_terminal && !self.options.hex {
            anstream::eprintln!("Shown as hex. For the bytes, use --output or a pipe.");
        }
        if on_terminal || self.options.hex {
            bytes = (hex::encode(bytes) + "\n").into_bytes();
        }
        match target {
            Some(path) => output::write(path, bytes)?,
            None => tool::print(|out| out.write_all(&bytes))?,
        }
        Ok(Exit::Success)
    }
}

#[derive(clap::Args)]
pub struct Decode {
    /// A message or a stream; `-` is standard input
    #[arg(default_value = STANDARD)]
    file: PathBuf,
    /// Print each message on one line
    #[arg(long, short)]
    compact: bool,
    #[command(flatten)]
    options: Messages,
}

impl Decode {
    pub fn run(&self) -> Result<Exit> {
        let codec = self.options.codec()?;
        let (input, wire) = self.options.input(&self.file)?;
        // Otherwise the JSON's shape would depend on how many frames there happen to be.
        if wire.is_stream() && self.options.wire.is_none() {
            return Err(usage(format!(
                "{} holds several frames: add --wire stream",
                name(&self.file)
            )));
        }
        let refused = |error| refusal(&self.file, &input, error);
        if !wire.is_stream() {
            let messages = codec.read(wire, &input).map_err(refused)?;
            tool::print(|out| {
                self.message(out, &codec, &messages[0])
                    .and_then(|()| writeln!(out))
            })?;
            return Ok(Exit::Success);
        }
        // Nothing is printed of a bad stream, and only one message of a good one is held at a time.
        count_sound(Some(&codec), &self.options, wire, &input).map_err(refused)?;
        tool::print(|out| {
            out.write_all(b"[")?;
            for (index, body) in codec.bodies(wire, &input).enumerate() {
                let message = body
                    .and_then(|body| codec.decode(&body))
                    .map_err(io::Error::other)?;
                out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                self.message(out, &codec, &message)?;
            }
            out.write_all(b"\n]\n")
        })?;
        Ok(Exit::Success)
    }

    fn message(&self, out: &mut impl Write, codec: &Codec, message: &Value) -> io::Result<()> {
        let out = Inert(out);
        Ok(match self.compact {
            true => serde_json::to_writer(out, &codec.json(message)),
            false => serde_json::to_writer_pretty(out, &codec.json(message)),
        }?)
    }
}

/// Escapes the control characters that JSON lets stand and a terminal may obey.
struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // The serializer never splits a character between two writes.
        let is_control = |at: &usize| matches!(text[*at..], [0x7f, ..] | [0xc2, 0x80..=0x9f, ..]);
        match ((0..text.len()).find(is_control), text) {
            (Some(0), [0xc2, code, ..]) => write!(self.0, "\\u{code:04x}").map(|()| 2),
            (Some(0), _) => self.0.write_all(b"\\u007f").map(|()| 1),
            (end, _) => {
                let plain = &text[..end.unwrap_or(text.len())];
                self.0.write_all(plain).map(|()| plain.len())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[derive(clap::Args)]
pub struct Verify {
    /// Messages or streams; `-` is standard input
    #[arg(default_value = STANDARD, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: Messages,
}

impl Verify {
    pub fn run(&self) -> Result<Exit> {
        let codec = self.options.optional_codec()?;
        let scope = if codec.is_some() {
            ""
        } else {
            " (structure only: no schema was given)"
        };
        let verify = |file: &Path| {
            let (input, wire) = self.options.input(file)?;
            let count = count_sound(codec.as_ref(), &self.options, wire, &input)
                .map_err(|error| refusal(file, &input, error))?;
            let plural = if count == 1 { "" } else { "s" };
            tool::print(|out| writeln!(out, "{}: ok, {count} message{plural}{scope}", name(file)))?;
            Ok(Exit::Success)
        };
        Ok(tool::each_file(&self.files, |file| {
            tool::conclude::<Error>(verify(file))
        }))
    }
}

/// Checks each message on its own, as decoding would, and counts them.
fn count_sound(
    codec: Option<&Codec>,
    options: &Messages,
    wire: Wire,
    input: &[u8],
) -> Result<usize, Error> {
    let check = |body: &[u8]| match codec {
        Some(codec) => codec.check(Wire::Bare, body),
        None => verify_structure(body),
    };
    let checked = wire.each_body(
        input,
        codec.map(Codec::hash),
        options.limits().output,
        check,
    )?;
    Ok(checked.len())
}

#[derive(clap::Args)]
pub struct Explain {
    /// A message or a stream; `-` is standard input
    #[arg(default_value = STANDARD)]
    file: PathBuf,
    /// Show this many words, and those around a fault
    #[arg(long, value_name = "N", default_value_t = 1000)]
    words: usize,
    #[command(flatten)]
    options: Messages,
}

impl Explain {
    pub fn run(&self) -> Result<Exit> {
        let codec = self.options.optional_codec()?;
        let (input, wire) = self.options.input(&self.file)?;
        let explanation = explain_within(
            self.options.limits(),
            codec.as_ref(),
            wire,
            &input,
            self.words,
        );
        output::print(&explanation.text)?;
        explanation.fault.map_or(Ok(Exit::Success), |fault| {
            Err(refusal(&self.file, &input, fault))
        })
    }
}
