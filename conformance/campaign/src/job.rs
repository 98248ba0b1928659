//! Running a compiler or a fuzzer to its end, and keeping the end of its log.

use std::ffi::OsStr;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use wireproof_core::Limits;
use wireproof_runner::process::Process;

const KEPT_BYTES: usize = 256 << 10;
const TICK: Duration = Duration::from_millis(100);

/// A process that has ended.
pub struct Ended {
    /// How it ended, unless with status 0.
    pub failure: Option<String>,
    /// The end of what it printed.
    pub log: String,
}

/// A command whose standard error, where these tools log, joins its standard output.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", r#"exec "$0" "$@" 2>&1 </dev/null"#])
        .arg(program);
    command
}

/// Shows each line to `watch` as it comes. With `patience`, ends a process that outlasts it.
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
    let mut process = Process::spawn(command, limits)?;
    let start = Instant::now();
    let (mut log, mut watched) = (Vec::new(), 0);
    let failure = loop {
        let status = process.poll(TICK);
        let fresh = process.take_stdout();
        if let Some(last) = fresh.iter().rposition(|&byte| byte == b'\n') {
            let text = [&log[watched..], &fresh[..last]].concat();
            String::from_utf8_lossy(&text).lines().for_each(&mut watch);
            watched = log.len() + last + 1;
        }
        log.extend(fresh);
        if log.len() > 2 * KEPT_BYTES {
            watched = watched.saturating_sub(log.drain(..log.len() - KEPT_BYTES).len());
        }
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
    let log = String::from_utf8_lossy(&log).into_owned();
    Ok(Ended { failure, log })
}

impl Ended {
    /// The last lines of the log.
    pub fn tail(&self) -> String {
        let lines: Vec<&str> = self.log.lines().collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }
}
