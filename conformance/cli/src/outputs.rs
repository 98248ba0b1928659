//! What holds for the files of every command: an output replaces no input, and no verdict goes stale.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ArgMatches;
use wireproof_report::{Report, html, junit, svg};
use wireproof_runner::files;

use crate::exit::{Exit, usage};
use crate::output;

/// The options that name a file to write. Any other path on a command line is taken for an input.
const OUTPUTS: [&str; 10] = [
    "badge", "csv", "freeze", "html", "json", "junit", "lcov", "markdown", "output", "svg",
];
/// The commands whose reports are a verdict.
const JUDGES: [&str; 4] = ["campaign", "fuzz", "run", "stress"];
/// The commands that read every case file or source file of a folder.
const SCANNERS: [&str; 3] = ["run", "export", "trace"];
/// In such a folder, a file with any other extension may be one of those.
const REPORT_EXTENSIONS: [&str; 9] = [
    "csv", "htm", "html", "info", "json", "lcov", "md", "svg", "xml",
];

/// The paths on a command line.
pub struct Paths {
    command: String,
    inputs: Vec<PathBuf>,
    /// Each with the name of its option.
    outputs: Vec<(String, PathBuf)>,
}

impl Paths {
    pub fn of(matches: &ArgMatches) -> Self {
        let (command, mut matches) = matches.subcommand().unwrap_or(("", matches));
        while let Some((_, inner)) = matches.subcommand() {
            matches = inner;
        }
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for id in matches.ids().map(clap::Id::as_str) {
            let words = matches.try_get_many::<OsString>(id).ok().flatten();
            inputs.extend(words.into_iter().flatten().map(PathBuf::from));
            let paths = matches.try_get_many::<PathBuf>(id).ok().flatten();
            for path in paths.into_iter().flatten() {
                match (OUTPUTS.contains(&id), path.as_os_str() == "-") {
                    (true, false) if !files::is_stream(path) => {
                        outputs.push((id.to_owned(), path.clone()));
                    }
                    (true, _) => {}
                    (false, true) => inputs.push("/dev/stdin".into()),
                    (false, false) => inputs.push(path.clone()),
                }
            }
        }
        if command == "trace" && !matches.contains_id("paths") {
            inputs.push(".".into());
        }
        Self {
            command: command.into(),
            inputs,
            outputs,
        }
    }

    /// Runs the command, unless it would harm a file.
    pub fn guard(&self, run: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
        for (index, (option, path)) in self.outputs.iter().enumerate() {
            if let Some(harm) = self.harm(index) {
                let path = path.display();
                return Err(usage(format!(
                    "--{option} would replace {path}, which {harm}"
                )));
            }
        }
        if !JUDGES.contains(&self.command.as_str()) {
            return run();
        }
        // Written first, these stand even if this program is killed.
        let unfinished = "the run has not finished";
        self.void(unfinished, |_, old| is_ours(old))?;
        for (_, path) in &self.outputs {
            files::check_writable(path)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        run().inspect_err(|error| {
            let is_unfinished = |option: &str, old: &str| {
                void_report(option, unfinished).is_some_and(|text| text == old)
            };
            let _ = self.void(&format!("{error:#}"), is_unfinished);
        })
    }

    fn harm(&self, index: usize) -> Option<String> {
        let (option, path) = &self.outputs[index];
        let mut earlier = self.outputs[..index].iter();
        if let Some((other, _)) = earlier.find(|(_, other)| is_same(path, other)) {
            return Some(format!("--{other} writes"));
        }
        if self.inputs.iter().any(|input| is_same(path, input)) {
            return Some("this command reads".into());
        }
        let real = path.canonicalize().ok()?;
        let holds = |input: &PathBuf| input.canonicalize().is_ok_and(|it| real.starts_with(it));
        let extension = real.extension().map(|it| it.to_ascii_lowercase());
        let is_source = extension.is_some_and(|it| !REPORT_EXTENSIONS.iter().any(|own| it == *own));
        let may_be_verdict = !JUDGES.contains(&self.command.as_str()) && option != "output";
        let is_scanned = SCANNERS.contains(&self.command.as_str()) && self.inputs.iter().any(holds);
        let old = (may_be_verdict || is_scanned).then(|| std::fs::read_to_string(path).ok())??;
        if is_scanned && is_source && !old.is_empty() && !is_ours(&old) {
            return Some("lies in a folder that this command reads".into());
        }
        // As in `compare --json *.json`, where the shell hands the option the first input.
        (may_be_verdict && serde_json::from_str::<Report>(&old).is_ok())
            .then(|| "is the report of a run; name another file".into())
    }

    /// Puts a red report that says `reason` in place of each existing one that is `wanted`.
    fn void(&self, reason: &str, wanted: impl Fn(&str, &str) -> bool) -> Result<()> {
        self.outputs.iter().try_for_each(|(option, path)| {
            let old = std::fs::read_to_string(path).ok();
            let old = old.filter(|old| wanted(option, old));
            match old.and_then(|_| void_report(option, reason)) {
                // Where there is no room for a new file, the old one still has to go.
                Some(text) => {
                    output::write(path, text).inspect_err(|_| _ = std::fs::remove_file(path))
                }
                None => Ok(()),
            }
        })
    }
}

fn void_report(option: &str, reason: &str) -> Option<String> {
    let report = Report {
        cut_short: Some(reason.into()),
        ..Report::default()
    };
    match option {
        "json" => Some(output::json(&report)),
        "junit" => Some(junit::render(&report)),
        "html" => Some(html::run(&report, &[])),
        "badge" => Some(svg::run_badge(&report)),
        _ => None,
    }
}

fn is_ours(text: &str) -> bool {
    text.starts_with('{') && text.contains("\"format_version\"")
        || text.starts_with('<') && text.contains("wireproof")
}

fn is_same(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => (one.dev(), one.ino()) == (other.dev(), other.ino()),
        _ => files::followed(one).is_ok_and(|one| files::followed(other).is_ok_and(|it| it == one)),
    }
}
