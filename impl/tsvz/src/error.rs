//! Why an operation was refused or failed.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Finding, Status};

/// Why an operation was refused or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command line or request is wrong.
    #[error("{0}")]
    Usage(String),
    /// The path has none of the eight extensions.
    #[error("{}: not a store: the extension must be .tsvz, .csvz, .nsvz or .psvz, or one of these without the z", .0.display())]
    UnknownExtension(PathBuf),
    /// The store has no part.
    #[error("{}: no such store", .0.display())]
    NoStore(PathBuf),
    /// Another process kept a lock for too long.
    #[error("{}: locked by another process; nothing was written", .0.display())]
    Busy(PathBuf),
    /// The operation needs the whole store, and some of it could not be read.
    #[error("{0}; nothing was written")]
    Damaged(Finding),
    /// The operation would lose data or break a rule of the format.
    #[error("{0}; nothing was written")]
    Refused(String),
    /// A handler's path has come to mean another store than the one that it was started for.
    #[error("{}: its folder was moved or replaced, so this handler serves it no more", .0.display())]
    Moved(PathBuf),
    /// A handler could not be started or did not answer.
    #[error("{0}")]
    Handler(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The operation's output could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
}

impl Error {
    /// A name for the kind of error that does not change between releases.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Usage(_) => "usage",
            Self::UnknownExtension(_) => "unknown-extension",
            Self::NoStore(_) => "no-store",
            Self::Busy(_) => "busy",
            Self::Damaged(_) => "damaged",
            Self::Refused(_) => "refused",
            Self::Moved(_) => "moved",
            Self::Handler(_) => "handler",
            Self::Io { .. } => "io",
            Self::Output(_) => "output",
        }
    }

    /// The exit status that reports this error.
    pub fn status(&self) -> Status {
        match self {
            Self::Usage(_) => Status::Usage,
            Self::Moved(_) => Status::Moved,
            _ => Status::Failed,
        }
    }
}

pub(crate) fn usage(message: impl Into<String>) -> Error {
    Error::Usage(message.into())
}

/// Takes one kind of failure for the answer that there is no such thing.
pub(crate) fn none_if<T>(kind: io::ErrorKind, result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == kind => Ok(None),
        other => other.map(Some),
    }
}

/// Names the file in a system error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|source| Error::Io {
            path: path.to_owned(),
            source: source.into(),
        })
    }
}
