//! Running a compiler or a fuzzer to its end, and keeping the end of its log.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wireproof_core::Limits;
use wireproof_runner::process::{Process, interrupt};

const KEPT_BYTES: usize = 4 << 20;
/// Of a longer line, only this much at each end is kept.
const LINE_END: usize = 4 << 10;
const TICK: Duration = Duration::from_millis(100);

/// A process that has ended.
#[derive(Default)]
pub struct Ended {
    /// How it ended, unless with status 0.
    pub failure: Option<String>,
    /// The end of what it printed.
    pub log: String,
    pub(crate) process: u32,
}

/// A command whose standard error, where these tools log, joins its standard output.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    shell(r#"exec "$0" "$@" 2>&1 </dev/null"#, program)
}

/// A command that runs `script`, with `first` as its `$0`.
pub fn shell(script: &str, first: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).arg(first);
    command
}

/// The output of a quick command that has to succeed.
pub fn ask(command: &mut Command) -> Result<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words = Vec::from_iter(words.map(OsStr::to_string_lossy)).join(" ");
    let output = command
        .output()
        .with_context(|| format!("cannot run `{words}`"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{words}` failed:\n{}",
        errors.trim_end()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Shows each line to `watch` as it comes. An interrupt ends the process, as does the end of `patience`.
pub fn run(
    command: Command,
    patience: Option<Duration>,
    mut watch: impl FnMut(&str),
) -> Result<Ended> {
    // libFuzzer keeps to its own limits, and can tell which input broke them.
    let limits = Limits {
        memory: u64::MAX,
        output: usize::MAX,
        ..Limits::default()
    };
    let mut process = match (Process::spawn(command, limits), interrupt()) {
        (Err(_), Some(interrupt)) => {
            return Ok(Ended {
                failure: Some(interrupt.to_string()),
                ..Ended::default()
            });
        }
        (process, _) => process?,
    };
    let (start, mut log) = (Instant::now(), Log::default());
    let failure = loop {
        let status = process.poll(TICK);
        log.add(&process.take_stdout(), &mut watch);
        match status {
            Ok(Some(0)) => break None,
            Ok(Some(status)) => break Some(format!("exited with status {status}")),
            Err(halt) => break Some(halt.to_string()),
            Ok(None) if patience.is_some_and(|patience| start.elapsed() > patience) => {
                break Some(format!(
                    "was still running after {} s",
                    start.elapsed().as_secs()
                ));
            }
            Ok(None) => {}
        }
    };
    let log = String::from_iter(log.lines) + &String::from_utf8_lossy(&log.unended);
    Ok(Ended {
        failure,
        log,
        process: process.id(),
    })
}

#[derive(Default)]
struct Log {
    lines: VecDeque<String>,
    bytes: usize,
    unended: Vec<u8>,
}

impl Log {
    fn add(&mut self, fresh: &[u8], watch: &mut impl FnMut(&str)) {
        for piece in fresh.split_inclusive(|&byte| byte == b'\n') {
            self.unended.extend(piece);
            if self.unended.len() > 2 * LINE_END {
                self.unended.drain(LINE_END..self.unended.len() - LINE_END);
            }
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.unended)).into_owned();
                watch(line.trim_end());
                self.bytes += line.len();
                self.lines.push_back(line);
            }
        }
        while self.bytes > KEPT_BYTES {
            self.bytes -= self.lines.pop_front().map_or(0, |line| line.len());
        }
    }
}

impl Ended {
    /// The last lines of the log.
    pub(crate) fn tail(&self) -> String {
        let lines: Vec<&str> = self.log.lines().collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_line_does_not_push_out_the_one_before_it() {
        let script = "echo before; head -c 9000000 /dev/zero; echo end";
        let log = run(shell(script, "sh"), None, |_| {}).unwrap().log;
        assert!(log.starts_with("before\n") && log.ends_with("end\n"));
        assert!(log.len() < 3 * LINE_END);
    }
}
