//! What a test of races and kills is asked to do, and what it did.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::{CaseResult, Launcher, Settings, Subject, Unusable};

/// Stresses a command-line tool. The last argument hears the number of kills so far.
pub type Stress = fn(Launcher, &Settings, &Plan, &dyn Fn(u64)) -> Result<Stressed, Unusable>;

/// How long and how hard to try.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Decides each client's operations and the moments of the kills; the scheduler decides the rest.
    pub seed: u64,
    /// No round starts after this long, once each mode has had one.
    pub time: Option<Duration>,
    /// Likewise, after this many kills.
    pub kills: Option<u64>,
    /// How many clients work at once.
    pub clients: usize,
    /// Whether to fail on what the text only recommends.
    pub strict: bool,
}

/// What was done and found.
#[derive(Debug)]
pub struct Stressed {
    /// What was judged.
    pub subject: Subject,
    /// The work done in each mode.
    pub modes: BTreeMap<&'static str, Work>,
    /// One result for each mode and property.
    pub results: Vec<CaseResult>,
    /// Why it ended early, if it did.
    pub cut_short: Option<Unusable>,
}

/// Counts of the work done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Work {
    /// Fresh stores.
    pub rounds: usize,
    /// Processes killed while they ran.
    pub kills: u64,
    /// Commands or requests begun.
    pub operations: u64,
    /// Rows and tombstones acknowledged as durable.
    pub durable_writes: u64,
}
