//! One libFuzzer binary: fuzzing with it, replaying an input, and merging a corpus.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use wireproof_core::fuzz::{STATS_VARIABLE, Stats};
use wireproof_runner::process::scratch_dir;

use super::job::{self, Ended};
use super::project::Project;
use super::{Settings, corpus};

/// How long a process may overstay. libFuzzer runs its whole corpus before it looks at the clock.
const GRACE: Duration = Duration::from_secs(600);

pub struct Fuzzer {
    pub name: String,
    binary: PathBuf,
    home: PathBuf,
    dictionary: Option<PathBuf>,
    timeout: u32,
    memory: u32,
}

/// How far a process has come, by its status lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub executions: u64,
    pub edges: u64,
    /// It has run every starting input.
    pub started: bool,
    /// It has used up its time.
    pub done: bool,
}

/// One process of fuzzing.
pub struct Attempt {
    pub ended: Ended,
    pub progress: Progress,
    pub stats: Option<Stats>,
    /// The input that ended it.
    pub input: Option<Vec<u8>>,
}

impl Progress {
    fn note(&mut self, line: &str) {
        let number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
        if let Some(count) = line
            .strip_prefix("stat::number_of_executed_units:")
            .and_then(number)
        {
            self.executions = count;
        } else if let Some((count, rest)) = line
            .strip_prefix('#')
            .and_then(|line| line.split_once('\t'))
            && let Some(count) = number(count)
        {
            self.executions = count;
            self.edges = rest
                .split_once("cov: ")
                .and_then(|(_, edges)| number(edges))
                .unwrap_or(self.edges);
            self.started |= rest.starts_with("INITED");
            self.done |= rest.starts_with("DONE");
        }
    }
}

impl Fuzzer {
    pub fn new(settings: &Settings, project: &Project, name: &str, binary: PathBuf) -> Self {
        Self {
            name: name.to_owned(),
            binary,
            home: project.home.clone(),
            dictionary: project.dictionary(name),
            timeout: settings.timeout.get(),
            memory: settings.memory.get(),
        }
    }

    /// Everything that the process writes goes to `scratch`.
    fn command(&self, scratch: &Path) -> Command {
        // Rust's generics define the same symbol many times over.
        let sanitizer = format!(
            "detect_odr_violation=0:{}",
            std::env::var("ASAN_OPTIONS").unwrap_or_default()
        );
        let mut command = job::command(&self.binary);
        command
            .arg(format!("-timeout={}", self.timeout))
            .arg(format!("-rss_limit_mb={}", self.memory))
            .arg(format!("-artifact_prefix={}/found-", scratch.display()))
            .env("ASAN_OPTIONS", sanitizer)
            .env("RUST_BACKTRACE", "0")
            .env("TMPDIR", scratch)
            .env(STATS_VARIABLE, scratch.join("stats.json"))
            .current_dir(&self.home);
        command
    }

    fn patience(&self, seconds: u64) -> Option<Duration> {
        Some(GRACE + Duration::from_secs(seconds + u64::from(self.timeout)))
    }

    /// Fuzzes from the inputs in `corpus`, and adds to them, until the time is up or an input fails.
    pub fn fuzz(
        &self,
        corpus: &Path,
        seconds: u64,
        seed: u32,
        watch: impl Fn(Progress),
    ) -> Result<Attempt> {
        let scratch = scratch_dir()?;
        let mut command = self.command(scratch.path());
        command
            .arg(format!("-max_total_time={seconds}"))
            .arg(format!("-seed={seed}"))
            .args(["-print_final_stats=1", "-print_funcs=0"])
            .args(
                self.dictionary
                    .iter()
                    .map(|path| format!("-dict={}", path.display())),
            )
            .args(
                wireproof_harness::target(&self.name)
                    .map(|target| format!("-max_len={}", target.max_len)),
            )
            .arg(corpus);
        let mut progress = Progress::default();
        let ended = job::run(command, self.patience(seconds), |line| {
            progress.note(line);
            watch(progress);
        })?;
        let failing = corpus::files(scratch.path())?.into_iter().find(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("found-") && !name.starts_with("found-slow-unit")
        });
        let stats = std::fs::read(scratch.path().join("stats.json")).ok();
        Ok(Attempt {
            ended,
            progress,
            stats: stats.and_then(|json| serde_json::from_slice(&json).ok()),
            input: failing.map(std::fs::read).transpose()?,
        })
    }

    /// Runs one input. Stack traces get their names only `for_reading`, since that is slow.
    pub fn replay(&self, input: &[u8], for_reading: bool) -> Result<Ended> {
        let scratch = scratch_dir()?;
        let path = scratch.path().join("input");
        std::fs::write(&path, input)?;
        let mut command = self.command(scratch.path());
        command
            .arg(path)
            .env("RUST_BACKTRACE", if for_reading { "1" } else { "0" });
        job::run(command, self.patience(0), |_| {})
    }

    /// Fills the empty folder `into` with enough of the inputs in `from` to keep their coverage.
    pub fn merge(&self, into: &Path, from: &Path) -> Result<bool> {
        let scratch = scratch_dir()?;
        let mut command = self.command(scratch.path());
        command.arg("-merge=1").args([into, from]);
        Ok(job::run(command, self.patience(0), |_| {})?
            .failure
            .is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_lines_are_told_from_stack_frames() {
        let mut progress = Progress::default();
        for line in [
            "#2\tINITED cov: 14 ft: 15 corp: 1/1b exec/s: 0 rss: 31Mb",
            "#512\tpulse  cov: 20 ft: 31 corp: 4/9b lim: 8 exec/s: 256 rss: 32Mb",
            "    #7 0x55d0 in main",
            "stat::number_of_executed_units: 600",
        ] {
            progress.note(line);
        }
        assert_eq!(
            progress,
            Progress {
                executions: 600,
                edges: 20,
                started: true,
                done: false
            }
        );
    }
}
