//! How an operation ended.

use crate::Error;

/// An exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    /// The operation completed.
    #[default]
    Done = 0, // §20.6
    /// The operation failed or was refused.
    Failed = 1,
    /// The command line or request is wrong.
    Usage = 2,
    /// A requested key is not live.
    Missing = 3,
    /// A digest does not match.
    Mismatch = 4,
    /// Only from a handler: its store has moved, and the request was not carried out.
    Moved = 64,
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Why the operation failed.
    Error,
    /// Something that was tolerated.
    Warning,
    /// What was done.
    Info,
}

/// A message for standard error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub level: Level,
    /// The message.
    pub text: String,
}

/// The status and diagnostics of one operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The exit status.
    pub status: Status,
    /// The messages, in order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Outcome {
    pub(crate) fn say(&mut self, level: Level, text: impl ToString) {
        self.diagnostics.push(Diagnostic {
            level,
            text: text.to_string(),
        });
    }
}

impl From<&Error> for Outcome {
    fn from(error: &Error) -> Self {
        let mut outcome = Self {
            status: error.status(),
            ..Self::default()
        };
        // A reader that has seen enough, such as `head`, is owed no message.
        if !matches!(error, Error::Output(cause) if cause.kind() == std::io::ErrorKind::BrokenPipe)
        {
            outcome.say(Level::Error, error);
        }
        outcome
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}
