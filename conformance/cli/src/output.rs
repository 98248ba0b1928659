//! Where results go: the terminal, and files.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use wireproof_report::text::DOUBTFUL;

/// Prints styled text, without the styles where they do not belong.
pub fn print(text: &str) -> Result<()> {
    written_to_stdout(anstream::stdout().write_all(text.as_bytes()))
}

/// Tells the user of something that changes no verdict.
pub fn note(text: &str) {
    anstream::eprintln!("{DOUBTFUL}note:{DOUBTFUL:#} {text}");
}

/// A reader that has seen enough, such as `head`, must not change the verdict.
pub fn written_to_stdout(result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// Parses the name of a report, for a command whose standard output is taken by its verdict.
pub fn report_file(name: &str) -> Result<PathBuf, &'static str> {
    match name {
        "-" => Err("standard output holds the verdict, so name a file"),
        _ => Ok(name.into()),
    }
}

/// Writes a file whole or not at all, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    wireproof_runner::files::write(path, content)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file if it was asked for.
pub fn write_if_asked(path: Option<&Path>, make: impl FnOnce() -> String) -> Result<()> {
    path.map_or(Ok(()), |path| write(path, make()))
}

/// A value as the text of a JSON file.
pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our maps have strings as keys") + "\n"
}

/// Writes a value as a JSON file.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write(path, json(value))
}

/// Whether workflow commands on standard output become annotations.
pub fn under_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A bar that shows only where standard error is a terminal, and goes when it is dropped.
pub fn progress_bar(prefix: impl ToString, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style.progress_chars("=> "))
        .with_prefix(prefix.to_string())
}
