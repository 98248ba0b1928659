//! A subject's command line.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use crate::Unusable;

/// The words that start a subject.
#[derive(Clone, Debug)]
pub struct Launcher {
    words: Vec<OsString>,
    /// The same words with the paths among them made absolute.
    anchored: Vec<OsString>,
    is_reference: bool,
}

impl Launcher {
    /// A user's command. `words` holds at least the program.
    pub fn new(words: &[OsString]) -> Self {
        let anchored = words
            .iter()
            .enumerate()
            .map(|(index, word)| anchor(word, index == 0))
            .collect();
        Self {
            words: words.to_vec(),
            anchored,
            is_reference: false,
        }
    }

    /// The current program, with these arguments.
    pub fn reference(arguments: &[&str]) -> Result<Self, Unusable> {
        let program = std::env::current_exe()
            .map_err(|error| Unusable(format!("cannot find the reference: {error}")))?;
        let words: Vec<OsString> = std::iter::once(program.into())
            .chain(arguments.iter().map(OsString::from))
            .collect();
        Ok(Self {
            anchored: words.clone(),
            words,
            is_reference: true,
        })
    }

    /// The command as the user typed it; empty for the reference.
    pub fn typed(&self) -> Vec<String> {
        self.words
            .iter()
            .filter(|_| !self.is_reference)
            .map(|word| word.to_string_lossy().into_owned())
            .collect()
    }

    /// The command just as it was typed, to run in the current folder.
    pub fn command_here(&self) -> Command {
        command_of(&self.words)
    }

    /// A command that still finds its files when it is run in another folder.
    pub fn command(&self) -> Command {
        command_of(&self.anchored)
    }
}

impl fmt::Display for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.words.join(" ".as_ref()).display())
    }
}

/// What to add to the error of a program that did not start, for the usual mistakes.
pub(super) fn advice(program: &OsStr, error: &io::Error) -> &'static str {
    let has = |byte| program.as_encoded_bytes().contains(&byte);
    match (error.kind(), Path::new(program).is_file()) {
        (ErrorKind::PermissionDenied, true) => {
            "; make it executable, or name its interpreter first"
        }
        (ErrorKind::NotFound, true) if has(b'/') => {
            "; its #! line names no program here, or ends in CRLF"
        }
        (ErrorKind::NotFound, true) => "; for the file in this folder, put ./ before its name",
        (ErrorKind::NotFound, false) if has(b' ') => "; write the command without quotes around it",
        _ => "",
    }
}

fn command_of(words: &[OsString]) -> Command {
    let mut command = Command::new(words.first().cloned().unwrap_or_default());
    command.args(words.iter().skip(1));
    command
}

/// A bare word stays: it may be a program on the search path, a module or a subcommand.
fn anchor(word: &OsString, is_program: bool) -> OsString {
    let has = |byte| word.as_encoded_bytes().contains(&byte);
    let is_path = has(b'/') || (!is_program && has(b'.'));
    if is_path && Path::new(word).exists() {
        std::path::absolute(word).map_or_else(|_| word.clone(), Into::into)
    } else {
        word.clone()
    }
}
