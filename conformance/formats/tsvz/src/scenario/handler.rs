//! The parts of a step that concern a §21 handler.

use serde::{Deserialize, Serialize};

use wireproof_vectors::Bytes;

/// Something done to the handler's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    /// Run `serve`, and wait until it accepts a connection.
    Start,
    /// Kill it, so that it can't clean up.
    Kill,
    /// Wait until it exits; the step's `status` is its own.
    Wait,
}

/// A fact about a running handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inspection {
    /// The pointer file is UTF-8 lines of a name and an encoded value.
    PointerLines,
    /// Its names are the standard ones, or begin with `x-`.
    PointerNames,
    /// It names this host.
    Host,
    /// It names a running process.
    Pid,
    /// It is locked.
    Locked,
    /// It is a regular file that only its owner may write.
    OwnerOnly,
    /// Other users can't reach the socket.
    PrivateSocket,
}

/// Clients that send requests at the same time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Race {
    /// How many connections there are.
    pub clients: u8,
    /// How often each sends the requests.
    pub rounds: u8,
    /// The requests, in which `$CLIENT` and `$ROUND` are numbers from 0.
    pub requests: Vec<Vec<String>>,
    /// How many rows are printed in all, no two of them alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct: Option<usize>,
    /// Whether all rows that are printed for one key are alike.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub agree: bool,
}

impl Race {
    /// The fields of each request that one client sends, round by round.
    pub fn requests_of(&self, client: u8) -> impl Iterator<Item = Vec<Vec<u8>>> {
        (0..self.rounds).flat_map(move |round| {
            let fill = move |field: &String| {
                let field = field.replace("$CLIENT", &client.to_string());
                field.replace("$ROUND", &round.to_string()).into_bytes()
            };
            let requests = self.requests.iter();
            requests.map(move |fields| fields.iter().map(fill).collect())
        })
    }
}

/// A stand-in handler, run by the harness, that gives wrong answers to any tool that trusts its pointer file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoy {
    /// The pointer file, with `$SOCKET`, `$HOST` and `$PID` filled in.
    pub pointer: Bytes,
    /// Its permissions in octal; 600 if not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// Whether nobody listens on the socket.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dead: bool,
    /// Whether it answers rightly instead, as another maker's handler that takes one write to an empty store.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub foreign: bool,
}
