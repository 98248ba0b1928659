//! The commands that read and write messages.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use wireproof_tdbin::{Codec, Error, Wire, explain, verify_structure};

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
        let mut bytes = codec
            .write_json(wire, &tool::read(&self.file)?)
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
            for body in codec.bodies(wire, &input) {
                let body = body.map_err(refused)?;
                let json = message_json(&codec, &body).map_err(refused)?;
                tool::print_json(|out| self.write(out, &json).and_then(|()| writeln!(out)))?;
            }
            return Ok(Exit::Success);
        }
        // Nothing is printed of a bad stream, and only one message of a good one is held at a time.
        count_sound(Some(&codec), &self.options, wire, &input).map_err(refused)?;
        tool::print_json(|out| {
            out.write_all(b"[")?;
            for (index, body) in codec.bodies(wire, &input).enumerate() {
                let body = body.map_err(io::Error::other)?;
                out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                self.write(out, &message_json(&codec, &body).map_err(io::Error::other)?)?;
            }
            out.write_all(b"\n]\n")
        })?;
        Ok(Exit::Success)
    }

    fn write(&self, out: &mut impl Write, json: &impl Serialize) -> io::Result<()> {
        Ok(match self.compact {
            true => serde_json::to_writer(out, json),
            false => serde_json::to_writer_pretty(out, json),
        }?)
    }
}

fn message_json<'a>(codec: &'a Codec, body: &'a [u8]) -> Result<impl Serialize + 'a, Error> {
    let memory = codec.limits().memory_for(body.len());
    codec.verify(body)?.json(memory)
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
        options.limits().output_for(input.len()),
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
        let explanation = explain(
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
