//! One step of a scenario: changes to files, one action, and expectations.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Alternative, Check, Control, Decoy, Expect, File, Inspection, Race, check_name, file};
use wireproof_vectors::Bytes;

/// Changes files, does one thing, then checks its expectations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Step {
    /// Files to create, or to replace in place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub write: BTreeMap<String, File>,
    /// Whether those that it replaces keep their modification times.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_time: bool,
    /// Files to add to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub append: BTreeMap<String, File>,
    /// Files to rename.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<String, String>,
    /// Files to remove.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<String>,

    /// An operation and its arguments, without the store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<Vec<Bytes>>,
    /// A whole command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<Bytes>>,
    /// Standard input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdin: Option<Bytes>,
    /// Whether standard input is the previous step's output.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pipe: bool,
    /// Whether standard output is a terminal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub terminal: bool,
    /// This step's store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store: Option<String>,
    /// A lock that is held while the tool runs, or until a response is held up by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<Lock>,
    /// A stand-in handler that is there while the tool runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoy: Option<Decoy>,

    /// Something done to the handler's process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handler: Option<Control>,
    /// Bytes for the handler, whose response is then read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send: Option<Bytes>,
    /// The connection's name, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
    /// Whether the request is repeated: cut in two at every byte, then a byte at a time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub split: bool,
    /// Whether the bytes are only the start of a request, so that no response is read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Whether the connection is ended after the bytes, with no response read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hang_up: bool,
    /// Requests from parallel clients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub race: Option<Race>,
    /// Facts to check about the running handler.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inspect: Vec<Inspection>,
    /// Whether the checks on files may take a while to come true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub eventually: bool,

    /// What must hold.
    #[serde(flatten)]
    pub expect: Expect,
    /// The allowed outcomes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub either: Vec<Alternative>,
    /// What should hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub should: Option<Expect>,
}

/// An advisory lock that the harness holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lock {
    /// The file, if not the store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The byte locked. Without one the lock is an `flock`, and is held until the tool exits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byte: Option<u8>,
    /// Whether others may share it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// Whether the subject has to get done while it is held.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub harmless: bool,
    /// What holds for the file just before the release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meanwhile: Option<Check>,
    /// A byte on which, just before the release, no process may own a record lock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_process_lock_at: Option<u8>,
}

impl Step {
    /// A plain operation that succeeds and prints nothing.
    pub fn op<Word: Into<Bytes>>(words: impl IntoIterator<Item = Word>) -> Self {
        Self {
            op: Some(words.into_iter().map(Into::into).collect()),
            ..Self::default()
        }
    }

    /// Whether it changes files before it acts.
    pub fn changes_files(&self) -> bool {
        !(self.write.is_empty()
            && self.append.is_empty()
            && self.rename.is_empty()
            && self.remove.is_empty())
    }

    /// The files that it writes or adds to, by name.
    pub fn written(&self) -> impl Iterator<Item = (&String, &File)> {
        self.write.iter().chain(&self.append)
    }

    /// The words of its `op` or `args`.
    pub fn words(&self) -> impl Iterator<Item = Vec<u8>> {
        self.op
            .iter()
            .chain(&self.args)
            .flatten()
            .map(Bytes::to_vec)
    }

    /// Whether it involves the subject.
    pub fn acts(&self) -> bool {
        self.actions() > 0
    }

    /// Its own expectations, those of its alternatives, and what it should give.
    pub fn expectations(&self) -> impl Iterator<Item = &Expect> {
        std::iter::once(&self.expect)
            .chain(self.either.iter().map(|outcome| &outcome.expect))
            .chain(&self.should)
    }

    /// The outcomes that it allows, each with all of its expectations.
    pub fn outcomes(&self) -> Vec<Alternative> {
        if self.either.is_empty() {
            return vec![Alternative {
                expect: self.expect.clone(),
                ..Alternative::default()
            }];
        }
        self.either
            .iter()
            .map(|outcome| Alternative {
                expect: outcome.expect.over(&self.expect),
                ..outcome.clone()
            })
            .collect()
    }

    fn actions(&self) -> usize {
        let commands = [self.op.is_some(), self.args.is_some()];
        let others = [
            self.handler.is_some(),
            self.send.is_some(),
            self.race.is_some(),
            !self.inspect.is_empty(),
        ];
        commands
            .into_iter()
            .chain(others)
            .filter(|&given| given)
            .count()
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        file::validate_all(&self.write)?;
        file::validate_all(&self.append)?;
        let renamed = self.rename.iter().flat_map(|(old, new)| [old, new]);
        let locked = self.lock.iter().flat_map(|lock| &lock.file);
        let checked = self.expectations().flat_map(|expect| expect.after.keys());
        renamed
            .chain(&self.remove)
            .chain(&self.store)
            .chain(locked)
            .chain(checked)
            .try_for_each(|name| check_name(name))?;

        let runs = self.op.is_some() || self.args.is_some();
        let for_a_command =
            self.stdin.is_some() || self.pipe || self.terminal || self.decoy.is_some();
        let for_a_request = self.split || self.partial || self.hang_up || self.connection.is_some();
        let mistakes = [
            (
                self.actions() > 1,
                "a step has one of `op`, `args`, `handler`, `send`, `race` and `inspect`",
            ),
            (
                self.op.as_ref().is_some_and(Vec::is_empty),
                "`op` names no operation",
            ),
            (
                self.words().any(|word| word.contains(&0)),
                "an argument can't hold a zero byte: use `stdin`",
            ),
            (
                for_a_command && !runs,
                "`stdin`, `pipe`, `terminal` and `decoy` need `op` or `args`",
            ),
            (
                self.lock.is_some() && !runs && self.send.is_none(),
                "`lock` needs `op`, `args` or `send`",
            ),
            (
                for_a_request && self.send.is_none(),
                "`split`, `partial`, `hang_up` and `connection` need `send`",
            ),
            (
                self.either.iter().any(|outcome| outcome.name().is_empty()),
                "an outcome needs a `name` or a `draft`",
            ),
        ];
        mistakes
            .into_iter()
            .find(|&(made, _)| made)
            .map_or(Ok(()), |(_, message)| Err(message.into()))
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Takes a bare array as a plain operation.
impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        let step = if value.is_array() {
            Vec::<Bytes>::deserialize(value).map(Self::op)
        } else {
            Self::deserialize(value)
        };
        step.map_err(D::Error::custom)
    }
}
