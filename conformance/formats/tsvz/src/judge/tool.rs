//! Running a §20 tool.

use std::ffi::OsStr;
use std::process::Command;

use super::disk::Folder;
use wireproof_core::{Launcher, Limits, Stop, Unusable};
use wireproof_runner::process::Process;

/// A command-line tool under test.
#[derive(Clone, Debug)]
pub struct Tool {
    /// Its command line.
    pub launcher: Launcher,
    /// What one run of it, or one wait for its handler, may cost.
    pub limits: Limits,
}

/// What a command, a request or a library call gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The exit status.
    pub status: i32,
    /// Standard output, or a response's output lines.
    pub stdout: Vec<u8>,
    /// The end of standard error, or a response's diagnostics and message.
    pub stderr: String,
    /// Whether the handler closed the connection instead of replying.
    pub closed: bool,
}

impl Tool {
    /// A command that runs in `folder` and keeps its temporary files there.
    pub fn command(&self, folder: &Folder, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.launcher.command();
        command
            .args(arguments)
            .current_dir(folder.path())
            .env("PWD", folder.path());
        command
            .env("TMPDIR", folder.temporary())
            .env("XDG_RUNTIME_DIR", folder.temporary());
        command
    }

    /// Starts the tool without waiting for it.
    pub fn spawn(
        &self,
        folder: &Folder,
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Process, Unusable> {
        Process::spawn(self.command(folder, arguments), self.limits)
    }

    /// Runs the tool to its end.
    pub fn run(
        &self,
        folder: &Folder,
        arguments: &[impl AsRef<OsStr>],
        stdin: &[u8],
    ) -> Result<Output, Stop> {
        let mut process = self.spawn(folder, arguments)?;
        process.send(stdin);
        Output::of(&mut process)
    }
}

impl Output {
    /// Waits for a process to end.
    pub fn of(process: &mut Process) -> Result<Self, Stop> {
        let status = process.finish();
        let stderr = process.take_stderr();
        match status {
            Ok(status) => Ok(Self {
                status,
                stdout: process.take_stdout(),
                stderr,
                closed: false,
            }),
            Err(halt) => Err(Stop::from(halt).with(|failure| failure.stderr = stderr)),
        }
    }
}
