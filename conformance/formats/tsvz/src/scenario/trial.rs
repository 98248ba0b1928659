//! The body of a case of the class `durability`. `docs/formats/tsvz-durability.md` is the reference.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wireproof_runner::watch::Group;
use wireproof_vectors::Bytes;

use super::{DEFAULT_STORE, File, check_name, file};

/// Operations that are run while their system calls are watched. What must hold follows from them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// What the operations are put through.
    pub trial: Method,
    /// The store's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store: Option<String>,
    /// The file at the store's path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<File>,
    /// More files, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, File>,
    /// The other layouts to run it in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Layout>,
    /// Whether the operations are requests to the tool's handler.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub served: bool,
    /// Each operation: its words with spaces between, and on further lines its bulk input.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<Bytes>,
    /// The calls that are made to fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Group>,
    /// Commands of which one at a time runs while the operation is held.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<Bytes>,
    /// The same, as requests of a second client.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rival_requests: Vec<Bytes>,
    /// Who seems to own what.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub users: Option<Users>,
}

/// What the operations of a trial are put through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Each call fails in turn.
    FailingCalls,
    /// The power goes at each point.
    PowerLoss,
    /// A rival runs before each call.
    Interleavings,
    /// Each append has to end between records.
    WholeRecords,
    /// `stop` meets a handler that seems to be someone else's.
    OtherUsers,
}

/// Another way to keep the same log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// In gzip, and in an exhaustive run in each codec.
    Compressed,
    /// In three parts.
    Parts,
}

/// User IDs as a client is told them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Users {
    /// Its own.
    pub client: u32,
    /// The owner of the store and its folder.
    pub store: u32,
    /// The owner of the pointer file.
    pub pointer: u32,
    /// The owner of the socket.
    pub socket: u32,
    /// The user that the handler runs as.
    pub handler: u32,
}

impl Trial {
    /// The store's name.
    pub fn store(&self) -> &str {
        self.store.as_deref().unwrap_or(DEFAULT_STORE)
    }

    /// Refuses a trial that could not be run, or would judge nothing.
    pub fn validate(&self) -> Result<(), String> {
        check_name(self.store())?;
        self.log.iter().try_for_each(file::validate)?;
        file::validate_all(&self.files)?;
        let is = |method| self.trial == method;
        let has_rivals = !self.rivals.is_empty() || !self.rival_requests.is_empty();
        let is_plain = self.store.is_none()
            && self.files.is_empty()
            && !matches!(self.log, Some(File::Table(_)));
        let mut names = self.files.keys().map(String::as_str).chain([self.store()]);
        let mistakes = [
            (
                is(Method::OtherUsers) != self.users.is_some(),
                "`users` goes with `other-users`",
            ),
            (
                is(Method::OtherUsers) != self.run.is_empty(),
                "every trial but `other-users` needs `run`",
            ),
            (
                is(Method::OtherUsers) && !self.served,
                "`other-users` needs `served`",
            ),
            (
                is(Method::FailingCalls) == self.calls.is_empty(),
                "`calls` goes with `failing-calls`",
            ),
            (
                is(Method::Interleavings) != has_rivals,
                "rivals go with `interleavings`",
            ),
            (
                has_rivals && self.run.len() != 1,
                "`interleavings` holds one operation",
            ),
            (
                !self.rival_requests.is_empty() && !self.served,
                "`rival_requests` needs `served`",
            ),
            (
                !self.also.is_empty() && !is_plain,
                "`also` takes a `log` of plain bytes, and no `store` or `files`",
            ),
            (
                self.also.contains(&Layout::Parts) && self.log.is_none(),
                "`parts` needs a `log`",
            ),
            (
                names.any(|name| name.contains('/')),
                "the files of a trial lie in one folder",
            ),
        ];
        match mistakes.into_iter().find(|&(found, _)| found) {
            Some((_, message)) => Err(message.into()),
            None => Ok(()),
        }
    }
}
