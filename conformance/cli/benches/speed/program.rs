//! Running another program, and measuring its time and memory.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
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
    /// By the clock, and on the processors. The second changes little on a busy machine.
    pub seconds: f64,
    pub processor: f64,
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
    pub fn cost(&self, input: Stdio) -> Result<Cost> {
        let between = Self::new(std::env::current_exe()?).with([MEASURE]);
        let output = between.with(&self.words).command().stdin(input).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{said}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

impl Cost {
    /// The ratio of each part.
    pub fn over(self, base: Self) -> Self {
        self.combine(base, |ours, theirs| ours / theirs)
    }

    fn combine(self, other: Self, by: fn(f64, f64) -> f64) -> Self {
        Self {
            seconds: by(self.seconds, other.seconds),
            processor: by(self.processor, other.processor),
            peak_kib: by(self.peak_kib, other.peak_kib),
        }
    }
}

/// The least that each of two jobs costs. They take turns.
pub fn least_costs(
    mut one: impl FnMut() -> Result<Cost>,
    mut other: impl FnMut() -> Result<Cost>,
) -> Result<(Cost, Cost)> {
    const ROUNDS: usize = 3;
    let mut best = (one()?, other()?);
    for _ in 1..ROUNDS {
        best = (
            best.0.combine(one()?, f64::min),
            best.1.combine(other()?, f64::min),
        );
    }
    Ok(best)
}

/// As [`least_costs`], for programs that take no input.
pub fn costs(one: &Program, other: &Program) -> Result<(Cost, Cost)> {
    least_costs(|| one.cost(Stdio::null()), || other.cost(Stdio::null()))
}

/// Acts as the go-between and exits, if that is why this process was started.
pub fn measure_if_asked() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|first| first == MEASURE) {
        let words = args.collect();
        let seconds = wall_time(|| Program { words }.run())?;
        let cost = Cost {
            seconds,
            processor: time_of_children()?,
            peak_kib: getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64,
        };
        println!("{}", serde_json::to_string(&cost)?);
        std::process::exit(0);
    }
    Ok(())
}

/// The processor time of the children that have been waited for, in seconds.
pub fn time_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
