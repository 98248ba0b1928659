//! Which rows a store may hold, given what has been acknowledged.
//!
//! Each key is judged alone: it has the value of its last write that is owed, or of any later one.

use std::collections::{BTreeMap, BTreeSet};

use wireproof_core::{Failure, visible};
use wireproof_runner::watch::Files;

use super::Bench;
use super::operation::Rows;
use super::run::Run;
use crate::record::{Row, trimmed};
use crate::scenario::Marker;

/// Live rows by key, without their trailing empty cells.
pub(super) type Table = BTreeMap<Vec<u8>, Row>;

pub(super) fn by_key(rows: &Rows) -> Table {
    rows.iter()
        .map(|row| (row[0].clone(), trimmed(row.clone())))
        .collect()
}

/// How an operation's writes stand at some moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    NotBegun,
    /// Each may be there or not.
    Possible,
    /// They are owed under this rule.
    Owed(&'static str),
}

/// The rows that each key may have; `None` stands for no row.
pub(super) struct Promises(BTreeMap<Vec<u8>, Allowed>);

struct Allowed {
    rows: Vec<Option<Row>>,
    /// The operation that the first of them is owed to, with the rule.
    owed: Option<(usize, &'static str)>,
}

/// A key whose row is not allowed.
pub(super) struct Departure {
    pub owed: Option<(usize, &'static str)>,
    pub key: Vec<u8>,
    pub found: Option<Row>,
    allowed: Vec<Option<Row>>,
}

impl Promises {
    /// The worst departure: a row that is missing or wrong comes before one too many.
    pub fn departure(&self, table: &Table) -> Option<Departure> {
        let strays = table.keys().filter(|key| !self.0.contains_key(*key));
        let nothing = Allowed {
            rows: vec![None],
            owed: None,
        };
        let mut keys = self.0.iter().chain(strays.map(|key| (key, &nothing)));
        let (key, allowed) = keys.find(|(key, allowed)| {
            !allowed
                .rows
                .iter()
                .any(|row| row.as_ref() == table.get(*key))
        })?;
        Some(Departure {
            owed: allowed.owed,
            key: key.clone(),
            found: table.get(key).cloned(),
            allowed: allowed.rows.clone(),
        })
    }
}

pub(super) fn show(row: Option<&Row>) -> String {
    row.map_or("no row".into(), |row| visible::line(&row.join(&b'\t')))
}

impl Departure {
    /// Whether a key has a row that should have none at all.
    pub fn is_stray(&self) -> bool {
        self.owed.is_none() && self.allowed == [None]
    }

    /// A failure that says what was found.
    pub fn under(&self, rule: &str, cause: &str, when: &str) -> Failure {
        let allowed = Vec::from_iter(self.allowed.iter().map(|row| show(row.as_ref())));
        let (key, found) = (visible::line(&self.key), show(self.found.as_ref()));
        Failure::under(
            rule,
            cause,
            format!(
                "{when}, the key {key} has {found}, where {} is due",
                allowed.join(" or ")
            ),
        )
    }

    /// The failure, where nothing excuses it. `how` ends its cause.
    pub fn failure(&self, how: &str, when: &str) -> Failure {
        let (rule, what) = match self.owed {
            Some((_, "§21.9.3")) => ("§21.9.3", "stopped cleanly without an acknowledged write"),
            Some((_, "§21.9.2")) => ("§21.9.2", "lost a write that it acknowledged as durable"),
            Some((_, rule)) => (rule, "claimed success for a write that is not there"),
            None if self.found.is_none() => ("§3.1", "lost an earlier row"),
            None => ("§4.5", "left a row that was never written"),
        };
        self.under(rule, &format!("{what} {how}"), when)
    }
}

impl Bench<'_> {
    pub(super) fn read(&self, files: &Files) -> Table {
        by_key(&self.form.model(files, self.settings).rows())
    }

    pub(super) fn promises(&self, standings: &[Standing]) -> Promises {
        let tables: Vec<Table> = self.states.iter().map(by_key).collect();
        let keys = BTreeSet::from_iter(tables.iter().flat_map(Table::keys));
        let allowed = |key: &Vec<u8>| {
            let mut allowed = Allowed {
                rows: vec![tables[0].get(key).cloned()],
                owed: None,
            };
            for (index, standing) in standings.iter().enumerate() {
                let row = tables[index + 1].get(key);
                match *standing {
                    _ if row == tables[index].get(key) => {}
                    Standing::NotBegun => {}
                    Standing::Possible => allowed.rows.push(row.cloned()),
                    Standing::Owed(rule) => {
                        allowed = Allowed {
                            rows: vec![row.cloned()],
                            owed: Some((index, rule)),
                        }
                    }
                }
            }
            (key.clone(), allowed)
        };
        Promises(keys.into_iter().map(allowed).collect())
    }

    /// How the operations stand at a position, as far as durability goes. Only a handler promises any.
    pub(super) fn standings(&self, run: &Run, position: usize) -> Vec<Standing> {
        let is_acknowledged = |index: usize| {
            let answer = run.answers.get(index);
            self.trial.served
                && answer.is_some_and(|answer| answer.is_success() && answer.ended <= position)
        };
        let has_stopped = (0..self.operations.len())
            .any(|index| self.operations[index].stops() && is_acknowledged(index));
        let model = self.form.model(&self.form.stored(), self.settings);
        let mut acks_on_disk = model.marker(Marker::WriteAck) == [b"disk"];
        let mut standings = Vec::new();
        for (index, operation) in self.operations.iter().enumerate() {
            standings.push(match run.answers.get(index) {
                Some(answer) if answer.began > position => Standing::NotBegun,
                None => Standing::NotBegun,
                _ if !is_acknowledged(index) => Standing::Possible,
                _ if acks_on_disk || operation.asks_for_sync => Standing::Owed("§21.9.2"),
                _ if has_stopped => Standing::Owed("§21.9.3"),
                _ => Standing::Possible,
            });
            if let ["set", _, "#_write_ack_#", value] = operation.arguments("")[..] {
                acks_on_disk = value == "disk" && is_acknowledged(index);
            }
        }
        standings
    }

    /// The same at the end, for files that no power cut has touched.
    pub(super) fn standings_at_end(&self, run: &Run) -> Vec<Standing> {
        let mut standings = self.standings(run, usize::MAX);
        for (standing, answer) in standings.iter_mut().zip(&run.answers) {
            if !self.trial.served && answer.is_success() {
                *standing = Standing::Owed("§20.6");
            }
        }
        standings
    }

    pub(super) fn departure_at_end(&self, run: &Run) -> Option<Departure> {
        self.promises(&self.standings_at_end(run))
            .departure(&self.read(&run.record.left))
    }
}
