//! A subject's command line.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value};

use crate::fuzz::Watch;
use crate::{Identity, Implementation, Reply, Secrets, Stop, Unusable};

/// The words that start a subject.
#[derive(Clone, Debug)]
pub struct Launcher {
    words: Vec<OsString>,
    /// The same words with the paths among them made absolute.
    anchored: Vec<OsString>,
    identity: Identity,
    watch: Option<Watch>,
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
            watch: None,
            identity: Identity {
                command: Secrets::among(words).masked_words(),
                ..Identity::default()
            },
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
            watch: None,
            identity: Identity {
                name: "the reference".into(),
                ..Identity::default()
            },
        })
    }

    /// The secrets among its words.
    pub fn secrets(&self) -> Secrets {
        Secrets::among(&self.words)
    }

    /// The command as the user typed it, with secrets masked; empty for the reference.
    pub fn typed(&self) -> Vec<String> {
        self.identity.command.clone()
    }

    /// The same command, asked for its coverage.
    pub fn watched(self, watch: Watch) -> Self {
        let watch = Some(watch);
        Self { watch, ..self }
    }

    /// Where its coverage goes, if that is wanted.
    pub fn watch(&self) -> Option<&Watch> {
        self.watch.as_ref()
    }

    /// The command just as it was typed, to run in the current folder.
    pub fn command_here(&self) -> Command {
        self.command_of(&self.words)
    }

    /// A command that still finds its files when it is run in another folder.
    pub fn command(&self) -> Command {
        self.command_of(&self.anchored)
    }

    fn command_of(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(words.first().cloned().unwrap_or_default());
        command.args(words.iter().skip(1));
        command.envs(self.watch.iter().flat_map(|it| it.variables.clone()));
        command
    }
}

impl Implementation for Launcher {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn ask(&mut self, op: &str, _: Map<String, Value>) -> Result<Reply, Stop> {
        Ok(Reply::Unsupported(format!(
            "a command line has no op `{op}`"
        )))
    }

    fn command_line(&self) -> Option<&Launcher> {
        Some(self)
    }
}

impl fmt::Display for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.secrets().masked_words().join(" "))
    }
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
