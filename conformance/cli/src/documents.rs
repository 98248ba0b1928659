//! The matrices that `trace` and `compare` write, and the JSON reports that commands read.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wireproof_report::FORMAT_VERSION;

use crate::exit::usage;
use crate::output;

#[derive(clap::Args)]
pub struct Documents {
    /// Write the matrix as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the matrix as Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write the matrix as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write the matrix as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// A file that may have been asked for, and how to make it.
pub type Wanted<'a> = (&'a Option<PathBuf>, &'a dyn Fn() -> String);

/// Writes the files that were asked for, and prints `text` unless one of them is `-`.
pub fn publish(text: &str, wanted: &[Wanted]) -> Result<()> {
    let asked = wanted
        .iter()
        .filter_map(|(path, make)| Some((path.as_ref()?, make)));
    let (printed, files): (Vec<_>, Vec<_>) = asked.partition(|(path, _)| path.as_os_str() == "-");
    match printed[..] {
        [] => output::print(text)?,
        [(_, make)] => output::written_to_stdout(std::io::stdout().write_all(make().as_bytes()))?,
        _ => return Err(usage("only one FILE can be `-`")),
    }
    files
        .into_iter()
        .try_for_each(|(path, make)| output::write(path, make()))
}

/// Reads the JSON report that `wireproof COMMAND` wrote.
pub fn read<T: serde::de::DeserializeOwned>(path: &Path, command: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Stamp {
        format_version: u32,
    }
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = text.trim_start_matches('\u{feff}');
    let wrong = || {
        format!(
            "{} is not from `wireproof {command} --json`",
            path.display()
        )
    };
    let Stamp { format_version } = serde_json::from_str(text).with_context(wrong)?;
    ensure!(
        format_version <= FORMAT_VERSION,
        "{}: this release cannot read reports of format {format_version}",
        path.display()
    );
    serde_json::from_str(text).with_context(wrong)
}
