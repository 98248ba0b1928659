//! The options that say what to judge, and within which limits.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use wireproof_core::{Launcher, Limits, Settings, shell};
use wireproof_runner::Program;
use wireproof_vectors::{Draft, Format};

use crate::exit::usage;
use crate::{options, output, suites};

#[derive(clap::Args)]
#[command(next_help_heading = "Subject")]
pub struct SubjectArgs {
    /// COMMAND is an adapter for a TSVZ library, not a command-line tool
    #[arg(long)]
    pub adapter: bool,
    /// Accept only this TSVZ draft's answers: original or revised [default: either]
    #[arg(long)]
    pub draft: Option<Draft>,
    /// Seconds that one request or one command may take [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    timeout: Option<Duration>,
    /// Memory that the subject may use, in MiB [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    /// The implementation: a TSVZ tool as it ships, or an adapter [default: the reference]
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

/// Options of ours that a subject is unlikely to have.
const OURS: [&str; 10] = [
    "--adapter",
    "--baseline",
    "--case",
    "--draft",
    "--junit",
    "--last-failed",
    "--require",
    "--rule",
    "--shard",
    "--vectors",
];

pub fn check_draft(format: Format, draft: Option<Draft>) -> Result<()> {
    if draft.is_none() || suites::of(format).has_drafts() {
        return Ok(());
    }
    let names = suites::names(|suite| suite.has_drafts());
    Err(usage(format!("--draft is only for {names}")))
}

impl SubjectArgs {
    pub fn settings(&self) -> Settings {
        let defaults = Limits::default();
        let limits = Limits {
            time: self.timeout.unwrap_or(defaults.time),
            memory: self
                .memory
                .map_or(defaults.memory, |mib| u64::from(mib) << 20),
            ..defaults
        };
        Settings {
            limits,
            draft: self.draft,
            ..Settings::default()
        }
    }

    /// The user's command; none stands for the reference.
    pub fn launcher(&self) -> Option<Launcher> {
        (!self.command.is_empty()).then(|| Launcher::new(&self.command))
    }

    pub fn program(&self) -> Program {
        Program {
            launcher: self.launcher(),
            is_adapter: self.adapter,
        }
    }

    /// Refuses options that make no sense for the format named, or for none.
    pub fn check(&self, format: Option<Format>) -> Result<()> {
        let is_misplaced = |option: &&str| self.command.iter().any(|word| word == option);
        for option in OURS.into_iter().filter(is_misplaced) {
            output::note(&format!(
                "{option} stands after `--`, so it goes to COMMAND"
            ));
        }
        match format {
            None if !self.command.is_empty() => Err(usage(format!(
                "name the format that COMMAND implements: {}",
                suites::names(|_| true)
            ))),
            Some(format) => check_draft(format, self.draft),
            None => Ok(()),
        }
    }

    /// The shell command of a `wireproof run` with these options and `more`.
    pub fn run_command(&self, format: Format, more: &[String]) -> String {
        self.shell_command("run", format, more)
    }

    /// The same for any of our commands.
    pub fn shell_command(&self, command: &str, format: Format, more: &[String]) -> String {
        let mut words = vec![
            "wireproof".to_owned(),
            command.to_owned(),
            format.to_string(),
        ];
        words.extend_from_slice(more);
        words.extend(self.adapter.then(|| "--adapter".to_owned()));
        let values = [
            (
                "--draft",
                self.draft
                    .filter(|_| suites::of(format).has_drafts())
                    .map(|draft| draft.to_string()),
            ),
            (
                "--timeout",
                self.timeout.map(|time| time.as_secs_f64().to_string()),
            ),
            ("--memory", self.memory.map(|mib| mib.to_string())),
        ];
        words.extend(options::words(values));
        let subject = self
            .launcher()
            .map(|launcher| launcher.secrets().shell_command());
        shell::join(words) + &subject.map_or(String::new(), |words| format!(" -- {words}"))
    }
}
