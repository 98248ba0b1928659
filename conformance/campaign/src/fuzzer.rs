//! One libFuzzer binary: fuzzing with it, replaying an input, and merging a corpus.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use wireproof_core::fuzz::{STATS_VARIABLE, Stats};
use wireproof_runner::process::scratch_dir;

use crate::builder::STACKS;
use crate::cause::{Cause, FRAME_FORMAT, Samples, Symbols};
use crate::job::{self, Ended};
use crate::project::Project;
use crate::status::Status;
use crate::{Settings, files};

/// How long a process may overstay. libFuzzer runs its whole corpus before it looks at the clock.
const GRACE: Duration = Duration::from_secs(600);

/// Where libFuzzer cuts an input, unless it is given a length.
pub const LONGEST_INPUT: usize = 1 << 20;

#[derive(Clone)]
pub struct Fuzzer<'a> {
    pub name: String,
    pub binary: PathBuf,
    pub settings: &'a Settings,
    pub project: &'a Project,
    /// The length for libFuzzer, if one was chosen.
    pub max_len: Option<usize>,
}

/// What one process spends on a failure. Less will do to recognise one that was met before.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Seconds for one input.
    pub timeout: u32,
    /// Whether the sanitizer looks up the names in a stack, which is slow.
    pub names: bool,
}

/// One process of fuzzing.
pub struct Attempt {
    pub ended: Ended,
    pub status: Status,
    pub stats: Option<Stats>,
    /// The input that ended it.
    pub input: Option<Vec<u8>>,
}

impl<'a> Fuzzer<'a> {
    pub fn new(settings: &'a Settings, project: &'a Project, name: &str, binary: PathBuf) -> Self {
        let max_len = settings
            .libfuzzer_value("max_len")
            .and_then(|length| length.parse().ok());
        Self {
            name: name.to_owned(),
            binary,
            settings,
            project,
            max_len: max_len.filter(|&length| length > 0),
        }
    }

    pub fn full_effort(&self) -> Effort {
        Effort {
            timeout: self.settings.timeout.get(),
            names: true,
        }
    }

    /// Everything that the process writes goes to `scratch`, and its standard output to `stdout`.
    fn command(&self, scratch: &Path, effort: Effort, stdout: &str) -> Command {
        // Rust's generics define the same symbol many times over.
        let sanitizer = format!(
            "detect_odr_violation=0:{}:log_path=stderr:color=never:stack_trace_format='{FRAME_FORMAT}'{}",
            self.project.variable("ASAN_OPTIONS"),
            if effort.names { "" } else { ":symbolize=0" }
        );
        // The helper is found by its name, since LD_PRELOAD cannot hold a path with a space.
        let script = format!(
            r#"export LD_PRELOAD="{STACKS} $LD_PRELOAD" LD_LIBRARY_PATH="${{0%/*}}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
            exec "$0" "$@" 2>&1 >{stdout} </dev/null"#
        );
        let mut command = job::shell(&script, &self.binary);
        command
            .arg(format!("-timeout={}", effort.timeout))
            .arg(format!("-rss_limit_mb={}", self.settings.memory))
            .arg(format!("-artifact_prefix={}/found-", scratch.display()))
            .args(
                self.project
                    .dictionary(&self.name)
                    .map(|path| format!("-dict={}", path.display())),
            )
            .args(&self.settings.libfuzzer)
            .envs(&self.project.environment)
            .env("ASAN_OPTIONS", sanitizer)
            .env("RUST_BACKTRACE", "0")
            .env("TMPDIR", scratch)
            .env("WIREPROOF_STACKS", "on-failure")
            .env(STATS_VARIABLE, scratch.join("stats.json"))
            .current_dir(&self.project.home);
        // The user means a path from where they stand.
        if let Some(Ok(path)) = self
            .settings
            .libfuzzer_value("dict")
            .map(std::path::absolute)
        {
            command.arg(format!("-dict={}", path.display()));
        }
        command
    }

    fn patience(&self, seconds: u64) -> Option<Duration> {
        Some(GRACE + Duration::from_secs(seconds + u64::from(self.settings.timeout.get())))
    }

    /// Fuzzes from the inputs in `corpus`, and adds to them, until the time is up or an input fails.
    pub fn fuzz(
        &self,
        corpus: &Path,
        seconds: u64,
        seed: u32,
        effort: Effort,
        mut watch: impl FnMut(&Status),
    ) -> Result<Attempt> {
        let scratch = scratch_dir()?;
        let mut command = self.command(scratch.path(), effort, "/dev/null");
        command
            .arg(format!("-max_total_time={seconds}"))
            .arg(format!("-seed={seed}"))
            .args(["-print_final_stats=1", "-print_funcs=0"])
            .args(self.max_len.map(|length| format!("-max_len={length}")))
            .arg(corpus);
        let mut status = Status::default();
        let ended = job::run(command, self.patience(seconds), |line| {
            status.note(line);
            watch(&status);
        })?;
        let is_failing = |path: &PathBuf| {
            let kinds = [
                "found-crash-",
                "found-leak-",
                "found-oom-",
                "found-timeout-",
            ];
            kinds.iter().any(|kind| files::name(path).starts_with(kind))
        };
        let mut written = scratch
            .path()
            .read_dir()?
            .flatten()
            .map(|entry| entry.path());
        let stats = std::fs::read(scratch.path().join("stats.json")).ok();
        Ok(Attempt {
            ended,
            status,
            stats: stats.and_then(|json| serde_json::from_slice(&json).ok()),
            input: written.find(is_failing).map(std::fs::read).transpose()?,
        })
    }

    fn one_input(
        &self,
        scratch: &Path,
        input: &[u8],
        effort: Effort,
        stdout: &str,
    ) -> Result<Command> {
        let path = scratch.join("input");
        std::fs::write(&path, input)?;
        let mut command = self.command(scratch, effort, stdout);
        command.args(["-max_len=0", "-runs=1"]).arg(path);
        Ok(command)
    }

    /// Runs one input, whole.
    pub fn replay(&self, input: &[u8], effort: Effort) -> Result<Ended> {
        let scratch = scratch_dir()?;
        let command = self.one_input(scratch.path(), input, effort, "/dev/null")?;
        job::run(command, self.patience(0), |_| {})
    }

    /// Like [`Self::replay`], for a person: with all that the target prints, and names in the stacks.
    pub fn show(&self, input: &[u8]) -> Result<Ended> {
        let scratch = scratch_dir()?;
        let command = self.one_input(scratch.path(), input, self.full_effort(), "&2")?;
        let ended = job::run(command, self.patience(0), |_| {})?;
        let log = Symbols::of(self).spell_out(ended.log.lines(), usize::MAX) + "\n";
        Ok(Ended { log, ..ended })
    }

    /// Why `input` failed. If the log cannot tell where, the input runs once more and is watched.
    pub fn cause(&self, ended: &Ended, input: &[u8]) -> Result<Cause> {
        let symbols = Symbols::of(self);
        let mut cause = Cause::of(ended, &symbols);
        if cause.is_slow {
            let (scratch, mut samples) = (scratch_dir()?, Samples::default());
            let effort = Effort {
                names: false,
                ..self.full_effort()
            };
            let mut command = self.one_input(scratch.path(), input, effort, "/dev/null")?;
            command.env("WIREPROOF_STACKS", "sampled");
            job::run(command, self.patience(0), |line| {
                samples.note(line, &symbols)
            })?;
            cause.place(&samples);
        }
        Ok(cause)
    }

    /// Fills the empty folder `into` with enough of the inputs in `from` to keep their coverage.
    pub fn merge(&self, into: &Path, from: &Path) -> Result<bool> {
        let scratch = scratch_dir()?;
        let mut command = self.command(scratch.path(), self.full_effort(), "/dev/null");
        command.args(["-merge=1", "-max_len=0"]).args([into, from]);
        Ok(job::run(command, self.patience(0), |_| {})?
            .failure
            .is_none())
    }

    /// Runs each of `inputs` whole, with a binary that writes its line counts to a file in `profiles`.
    pub fn profile(&self, inputs: &[PathBuf], profiles: &Path) -> Result<Ended> {
        let scratch = scratch_dir()?;
        let mut command = self.command(scratch.path(), self.full_effort(), "/dev/null");
        command
            .args(["-max_len=0", "-runs=1"])
            .args(inputs)
            .env("LLVM_PROFILE_FILE", profiles.join("%m.profraw"));
        job::run(command, self.patience(0), |_| {})
    }
}
