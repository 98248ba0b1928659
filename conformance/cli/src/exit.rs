//! The exit statuses of every command but `tsvz`, which has those of its specification.

use std::fmt;
use std::process::ExitCode;

use wireproof_report::text::BAD;
use wireproof_report::visible;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// All is well.
    Success = 0,
    /// There are failures or findings.
    Findings = 1,
    /// The command line is wrong.
    Usage = 2,
    /// Nothing could be judged. Any error but [`Usage`] ends this way.
    Unjudged = 3,
}

impl Exit {
    /// The status of a command that set out to judge something.
    pub fn of(judged_anything: bool, succeeded: bool) -> Self {
        match (judged_anything, succeeded) {
            (false, _) => Self::Unjudged,
            (true, false) => Self::Findings,
            (true, true) => Self::Success,
        }
    }
}

/// A mistake on the command line that the argument parser cannot see.
#[derive(Debug)]
pub struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// An error that ends the program with [`Exit::Usage`].
pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// Prints the error, if there is one, and gives the status.
pub fn conclude(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        anstream::eprintln!(
            "{BAD}error:{BAD:#} {}",
            visible::text(&format!("{error:#}"))
        );
        if error.is::<Usage>() {
            Exit::Usage
        } else {
            Exit::Unjudged
        }
    });
    let interrupt = wireproof_runner::process::interrupt();
    ExitCode::from(interrupt.map_or(exit as u8, |interrupt| interrupt.status()))
}
