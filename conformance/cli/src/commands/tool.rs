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
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let written = write(&mut out).and_then(|()| out.flush());
    output::written_to_stdout(written)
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
