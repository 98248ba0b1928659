//! Running another program, and measuring its time and memory.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};

use crate::race::wall_time;

/// Makes this program the go-between that measures the command after it.
const MEASURE: &str = "--measure";

#[derive(Clone)]
pub struct Program {
    pub words: Vec<OsString>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub peak_kib: f64,
}

impl Program {
    pub fn new(program: impl Into<OsString>) -> Self {
        let words = vec![program.into()];
        Self { words }
    }

    pub fn with(&self, more: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let mut words = self.words.clone();
        words.extend(more.into_iter().map(Into::into));
        Self { words }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }

    /// The output of a run that has to succeed.
    pub fn output(&self) -> Result<Vec<u8>> {
        let output = self.command().stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "{:?} failed", self.words);
        Ok(output.stdout)
    }

    /// Runs it with its output discarded.
    pub fn run(&self) -> Result<()> {
        let status = self.command().stdout(Stdio::null()).status()?;
        ensure!(status.success(), "{:?} failed", self.words);
        Ok(())
    }

    /// A child's peak memory starts at its parent's, so a small go-between starts it.
    fn cost(&self) -> Result<Cost> {
        let between = Self::new(std::env::current_exe()?).with([MEASURE]);
        Ok(serde_json::from_slice(
            &between.with(&self.words).output()?,
        )?)
    }
}

impl Cost {
    /// The ratios of time and of memory.
    pub fn over(self, base: Self) -> (f64, f64) {
        (self.seconds / base.seconds, self.peak_kib / base.peak_kib)
    }

    fn quicker(self, other: Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.seconds.total_cmp(&b.seconds))
    }
}

/// The quickest run of each of two programs, which take turns.
pub fn costs(one: &Program, other: &Program) -> Result<(Cost, Cost)> {
    const ROUNDS: usize = 3;
    let mut best = (one.cost()?, other.cost()?);
    for _ in 1..ROUNDS {
        best = (best.0.quicker(one.cost()?), best.1.quicker(other.cost()?));
    }
    Ok(best)
}

/// Acts as the go-between and exits, if that is why this process was started.
pub fn measure_if_asked() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|first| first == MEASURE) {
        let words = args.collect();
        let seconds = wall_time(|| Program { words }.run())?;
        let peak_kib = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64;
        println!("{}", serde_json::to_string(&Cost { seconds, peak_kib })?);
        std::process::exit(0);
    }
    Ok(())
}
