//! What the clients did and saw, and whether a sound store could have produced it.
//!
//! Every row written is unique, so a read names the write that it saw. It is stale only if another write
//! began after that one ended, and was acknowledged as durable before the read began.

use wireproof_core::{Failure, Outcome, visible};

use super::action::{Action, KEYS, Row};
use super::{Fault, Property};
use crate::judge::Output;
use crate::record::lines;

/// One operation. The times are ticks of a counter that all clients share.
#[derive(Debug)]
pub(super) struct Event {
    pub client: usize,
    pub action: Action,
    pub began: u64,
    pub ended: u64,
    /// Whether success promises that the write survives a kill.
    pub is_durable: bool,
    /// None if the subject was killed first.
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub(super) struct Answer {
    pub status: i32,
    rows: Vec<Row>,
    /// The first line that is no whole row.
    garbled: Option<String>,
}

impl Answer {
    pub(super) fn of(output: &Output) -> Self {
        let printed = || lines(&output.stdout).filter(|_| output.status == 0);
        Self {
            status: output.status,
            rows: printed().filter_map(Row::parse).collect(),
            garbled: printed()
                .find(|line| Row::parse(line).is_none())
                .map(visible::line),
        }
    }
}

impl Event {
    fn succeeded(&self) -> bool {
        self.answer
            .as_ref()
            .is_some_and(|answer| answer.status == 0)
    }

    /// Whether it took effect for good. Any other write did so before it ended, or never.
    pub(super) fn is_settled(&self) -> bool {
        self.is_durable && self.succeeded()
    }

    /// The row or tombstone that it writes for a key.
    pub(super) fn write(&self, key: usize) -> Option<Option<Row>> {
        let found_nothing = self
            .answer
            .as_ref()
            .is_some_and(|answer| answer.status == 3);
        match &self.action {
            Action::Set(row) if row.key == key => Some(Some(*row)),
            Action::SetMany(rows) => rows.iter().find(|row| row.key == key).map(|row| Some(*row)),
            Action::Delete(deleted) if *deleted == key => Some(None),
            Action::Pop(popped) if *popped == key && !found_nothing => Some(None),
            _ => None,
        }
    }

    /// The row that it saw under a key, or the key's absence.
    fn read(&self, key: usize) -> Option<Option<Row>> {
        let answer = self.answer.as_ref()?;
        let saw_key = match self.action {
            Action::Get(asked) | Action::Pop(asked) => {
                asked == key && matches!(answer.status, 0 | 3)
            }
            Action::Read => answer.status == 0,
            _ => false,
        };
        saw_key.then(|| answer.rows.iter().find(|row| row.key == key).copied())
    }
}

/// The first breach of each property, and perhaps some more.
pub(super) fn check(events: &[Event], pops_are_atomic: bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Some((event, line)) = events
        .iter()
        .find_map(|event| Some((event, event.answer.as_ref()?.garbled.as_ref()?)))
    {
        let failure = Failure::new(
            "showed a damaged row",
            format!("`{}` printed {line}", event.action),
        );
        faults.push((Property::NothingInvented, Outcome::Fail, Box::new(failure)));
    }
    for key in 0..KEYS {
        let writes: Vec<&Event> = events
            .iter()
            .filter(|event| event.write(key).is_some())
            .collect();
        for event in events {
            let breaches = check_read(key, event, &writes)
                .into_iter()
                .chain(check_pop(key, event, &writes).filter(|_| pops_are_atomic));
            for (property, mut failure) in breaches {
                if faults.iter().all(|(known, ..)| *known != property) {
                    failure.transcript = transcript(key, event, events);
                    faults.push((property, Outcome::Fail, Box::new(failure)));
                }
            }
        }
    }
    faults
}

fn check_read(key: usize, read: &Event, writes: &[&Event]) -> Option<(Property, Failure)> {
    let seen = read.read(key)?;
    let settled_before = |write: &&&Event| write.is_settled() && write.ended < read.began;
    let newest = writes
        .iter()
        .filter(settled_before)
        .max_by_key(|write| write.began);
    let is_source = |write: &&&Event| {
        write.write(key) == Some(seen) && write.began < read.ended && write.began != read.began
    };
    let mut sources = writes.iter().filter(is_source).peekable();
    let shown = seen.map_or_else(|| format!("no k{key}"), |row| row.to_string());
    if seen.is_some() && sources.peek().is_none() {
        return Some((
            Property::NothingInvented,
            Failure::new(
                "showed a row that was never written",
                format!("`{}` saw {shown}", read.action),
            ),
        ));
    }
    let newest = newest?;
    if sources.any(|source| source.ended > newest.began) {
        return None;
    }
    let message = format!(
        "`{}` saw {shown} after `{}` was acknowledged as durable",
        read.action, newest.action
    );
    Some((
        Property::NothingLost,
        Failure::new("lost an acknowledged write", message),
    ))
}

fn check_pop(key: usize, event: &Event, writes: &[&Event]) -> Option<(Property, Failure)> {
    let popped = |event: &Event| {
        event
            .read(key)
            .flatten()
            .filter(|_| matches!(event.action, Action::Pop(_)) && event.is_settled())
    };
    let row = popped(event)?;
    let other = writes
        .iter()
        .find(|other| other.began < event.began && popped(other) == Some(row))?;
    let message = format!(
        "clients {} and {} were both given {row}",
        other.client, event.client
    );
    Some((
        Property::PoppedOnce,
        Failure::new("popped a row twice", message),
    ))
}

/// The last writes of a key, up to the operation that went wrong.
fn transcript(key: usize, wrong: &Event, events: &[Event]) -> String {
    const SHOWN: usize = 12;
    let matters = |event: &&Event| event.began == wrong.began || event.write(key).is_some();
    let mut shown: Vec<&Event> = events
        .iter()
        .filter(|event| event.began < wrong.ended)
        .filter(matters)
        .collect();
    shown.sort_by_key(|event| event.began);
    let line = |event: &&Event| {
        let end = match &event.answer {
            None => "killed".to_owned(),
            Some(answer) if event.is_durable => format!("status {}", answer.status),
            Some(answer) => format!("status {}, without --sync", answer.status),
        };
        format!(
            "ticks {}-{}, client {}: {} → {end}\n",
            event.began, event.ended, event.client, event.action
        )
    };
    shown[shown.len().saturating_sub(SHOWN)..]
        .iter()
        .map(line)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(serial: u64) -> Row {
        Row {
            key: 0,
            serial,
            padding: 2,
        }
    }

    fn event(action: Action, began: u64, ended: u64, status: Option<i32>, stdout: &str) -> Event {
        let answer = status.map(|status| {
            Answer::of(&Output {
                status,
                stdout: stdout.into(),
                ..Output::default()
            })
        });
        Event {
            client: 0,
            action,
            began,
            ended,
            is_durable: true,
            answer,
        }
    }

    fn set(serial: u64, began: u64, ended: u64) -> Event {
        event(Action::Set(row(serial)), began, ended, Some(0), "")
    }

    fn sees(action: Action, serial: u64, began: u64, ended: u64) -> Event {
        event(
            action,
            began,
            ended,
            Some(0),
            &format!("k0\tv{serial}\txx.\t\n"),
        )
    }

    fn breached(events: &[Event]) -> Vec<Property> {
        check(events, true)
            .into_iter()
            .map(|(property, ..)| property)
            .collect()
    }

    #[test]
    fn overlapping_and_unanswered_writes_may_land_either_way() {
        for serial in [1, 2] {
            assert_eq!(
                breached(&[set(1, 1, 3), set(2, 2, 4), sees(Action::Read, serial, 5, 6)]),
                []
            );
            let killed = event(Action::Set(row(2)), 3, 4, None, "");
            assert_eq!(
                breached(&[set(1, 1, 2), killed, sees(Action::Read, serial, 5, 6)]),
                []
            );
            let unsynced = Event {
                is_durable: false,
                ..set(2, 3, 4)
            };
            assert_eq!(
                breached(&[set(1, 1, 2), unsynced, sees(Action::Read, serial, 5, 6)]),
                []
            );
        }
    }

    #[test]
    fn a_stale_or_missing_row_is_a_lost_write() {
        assert_eq!(
            breached(&[set(1, 1, 2), set(2, 3, 4), sees(Action::Get(0), 1, 5, 6)]),
            [Property::NothingLost]
        );
        assert_eq!(
            breached(&[set(1, 1, 2), event(Action::Pop(0), 3, 4, Some(3), "")]),
            [Property::NothingLost]
        );
        let deleted = event(Action::Delete(0), 3, 4, Some(0), "");
        assert_eq!(
            breached(&[set(1, 1, 2), deleted, sees(Action::Read, 1, 5, 6)]),
            [Property::NothingLost]
        );
    }

    #[test]
    fn a_torn_or_unwritten_row_is_invented() {
        assert_eq!(
            breached(&[event(Action::Read, 1, 2, Some(0), "k0\tv1\tx\n")]),
            [Property::NothingInvented]
        );
        assert_eq!(
            breached(&[sees(Action::Read, 1, 1, 2), set(1, 3, 4)]),
            [Property::NothingInvented]
        );
    }

    #[test]
    fn two_pops_may_share_a_row_only_on_the_files() {
        let events = [
            set(1, 1, 2),
            sees(Action::Pop(0), 1, 3, 5),
            sees(Action::Pop(0), 1, 4, 6),
        ];
        assert_eq!(breached(&events), [Property::PoppedOnce]);
        assert!(check(&events, false).is_empty());
    }
}
