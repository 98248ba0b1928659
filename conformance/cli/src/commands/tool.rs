//! What the references' everyday tools share: their files, their output and how they end.

use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wireproof_report::text::BAD;
use wireproof_report::visible;

use crate::exit::Exit;
use crate::output;

/// The file name that stands for standard input or output.
pub const STANDARD: &str = "-";

/// What to call an input file in a message.
pub fn name(file: &Path) -> String {
    match file == Path::new(STANDARD) {
        true => "standard input".to_owned(),
        false => visible::text_line(&file.to_string_lossy()),
    }
}

pub fn read(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let result = match file == Path::new(STANDARD) {
        true => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        false => std::fs::read(file),
    };
    result.with_context(|| format!("cannot read {}", name(file)))
}

pub fn print(write: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>) -> Result<()> {
    print_to(io::stdout(), write)
}

/// As [`print`], for JSON whose strings come from the input.
pub fn print_json(
    write: impl FnOnce(&mut BufWriter<EscapeControls>) -> io::Result<()>,
) -> Result<()> {
    print_to(EscapeControls(io::stdout()), write)
}

fn print_to<W: Write>(
    out: W,
    write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = write(&mut out).and_then(|()| out.flush());
    output::written_to_stdout(written)
}

/// Escapes the control characters that JSON lets stand and a terminal may obey.
pub struct EscapeControls(io::Stdout);

impl Write for EscapeControls {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // Neither a serializer nor a buffer splits a character between two writes.
        let is_control = |at: &usize| matches!(text[*at..], [0x7f, ..] | [0xc2, 0x80..=0x9f, ..]);
        match (
            memchr::memchr2_iter(0x7f, 0xc2, text).find(is_control),
            text,
        ) {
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

/// An error that says nothing against the input, and so is no finding.
pub fn past_limit(file: &Path, limit: impl std::fmt::Display) -> anyhow::Error {
    anyhow::anyhow!(
        "{} was not judged, since it passes a limit of this tool: {limit}",
        name(file)
    )
}

/// Reports a `Refusal`, which is a finding. Any other error means that nothing was judged.
pub fn conclude<Refusal>(result: Result<Exit>) -> Result<Exit>
where
    Refusal: std::error::Error + Send + Sync + 'static,
{
    match result {
        Err(error) if error.is::<Refusal>() => {
            let message = visible::text_line(&format!("{error:#}"));
            anstream::eprintln!("{BAD}error:{BAD:#} {message}");
            Ok(Exit::Findings)
        }
        other => other,
    }
}

/// Goes on past a bad or unreadable file, and ends with the gravest status.
pub fn each_file(files: &[PathBuf], judge: impl Fn(&Path) -> Result<Exit>) -> Exit {
    let exits = files.iter().map(|file| {
        judge(file).unwrap_or_else(|error| {
            crate::exit::conclude(Err(error));
            Exit::Unjudged
        })
    });
    exits
        .max_by_key(|&exit| exit as u8)
        .unwrap_or(Exit::Success)
}
