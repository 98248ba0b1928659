//! What a judge sees of the code under test.

use serde_json::{Map, Value};
use wireproof_vectors::Format;

use crate::{Launcher, Stop, Subject, Unusable, visible};

/// Code under test: functions in this process, an adapter, or a command line.
pub trait Implementation: Send {
    /// Who it says it is, and which ops it answers.
    fn identity(&self) -> &Identity;

    /// Puts one request of the adapter protocol to it: `op`, and `fields` beside that.
    fn ask(&mut self, op: &str, fields: Map<String, Value>) -> Result<Reply, Stop>;

    /// Drops its state where that is possible, so that the next request meets a fresh one.
    fn restart(&mut self) {}

    /// Lets it exit, and says whether it did so cleanly. Another request would meet a fresh one.
    fn finish(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// What it logged during the last request.
    fn log(&self) -> &str {
        ""
    }

    /// Its command line, if it is a tool that is started for each operation. It then has no ops:
    /// its format's specification says what to type.
    fn command_line(&self) -> Option<&Launcher> {
        None
    }
}

/// Who an implementation says it is.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// Its name.
    pub name: String,
    /// Its version, if it gives one.
    pub version: String,
    /// Its command line, with secrets masked; empty for a reference, and for code in this process.
    pub command: Vec<String>,
    /// The ops that it answers.
    pub ops: Vec<String>,
}

/// A well-formed reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The op succeeded.
    Ok(Value),
    /// The implementation refused the input.
    Reject(String),
    /// The request cannot be put to it.
    Unsupported(String),
}

impl dyn Implementation + '_ {
    /// Whether it answers this op.
    pub fn offers(&self, op: &str) -> bool {
        self.identity().ops.iter().any(|offered| offered == op)
    }

    /// Who it is, and which of the `known` ops it has.
    pub fn subject(&self, format: Format, known: &[&str]) -> Subject {
        let ops = known.iter().map(|&op| op.to_owned());
        let (features, absent) = ops.partition(|op| self.offers(op));
        let identity = self.identity().clone();
        Subject {
            format,
            name: identity.name,
            version: identity.version,
            command: identity.command,
            features,
            absent,
            draft: None,
        }
    }

    /// Ends the run because it went wrong at `task`, which any implementation must manage.
    pub fn give_up(&self, task: &str, stop: Stop) -> Unusable {
        let problem = match stop {
            Stop::Unusable(unusable) => return unusable,
            Stop::Skip(reason) | Stop::Declined(reason) => reason,
            Stop::Lacks(lacks) => format!("it lacks {}", lacks.join(" and ")),
            Stop::Wrong(_, failure) => failure.message,
        };
        let log = visible::shorten(self.log(), 30)
            .lines()
            .map(|line| format!("\n  │ {line}"))
            .collect::<String>();
        let Identity { name, command, .. } = self.identity();
        let who = match &command[..] {
            [] => format!("`{name}`"),
            _ => format!("the adapter `{}`", command.join(" ")),
        };
        let problem = visible::text_line(&problem);
        Unusable(format!("{who} failed at {task}: {problem}{log}"))
    }
}
