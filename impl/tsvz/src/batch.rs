//! The operations that append: which lines each one adds to a store.

use std::borrow::Cow;

use crate::query::Printer;
use crate::replay::{Keep, Row};
use crate::{
    Dialect, End, Error, Level, Markers, Operation, Outcome, Record, Replay, Status, limits, marker,
};

/// Lines to be appended in one write, and the marker state that they leave.
pub(crate) struct Batch {
    dialect: Dialect,
    markers: Markers,
    text: String,
}

impl Batch {
    pub fn after(replay: &Replay) -> Self {
        Self {
            dialect: replay.dialect,
            markers: replay.markers().clone(),
            text: String::new(),
        }
    }

    fn push(&mut self, record: &Record, outcome: &mut Outcome) -> Result<(), Error> {
        let Record { key, values, .. } = record;
        if record.is_marker() {
            if key.eq_ignore_ascii_case(marker::SNAPSHOT)
                && self.dialect.draft.has_added_markers()
                && !self.dialect.loose
            {
                return Err(Error::Refused(format!("only a snapshot may write {key}"))); // [TSVZ-REV-SNAPSHOT-APPEND]
            }
            if self
                .markers
                .apply(key, values, self.dialect.draft)
                .is_none()
            {
                outcome.say(
                    Level::Warning,
                    format!("readers ignore {key} with the value {:?}", values[0]),
                );
            }
        } else if !values.is_empty() && self.markers.key_as_written(key, self.dialect).is_empty() {
            return Err(Error::Refused(format!(
                "readers strip the key {key:?} to nothing, and ignore its row"
            )));
        }
        let start = self.text.len();
        record.push_line(self.dialect, &mut self.text);
        limits::check_line(self.text[start..].len())
            .map_err(|error| Error::Refused(error.to_string()))
    }

    /// Deletes the key that is spelt exactly so, even if stripping would name another.
    pub fn delete_exactly(&mut self, key: &str) {
        let stripping_interferes = self.markers.key_as_written(key, self.dialect) != key;
        if stripping_interferes {
            self.dialect
                .push_marker(marker::STRIP, ["false"], &mut self.text); // [TSVZ-REV-EXACT-TOMBSTONE]
        }
        self.dialect.push_row(&[key], &mut self.text); // §3.5
        if stripping_interferes {
            self.dialect
                .push_marker(marker::STRIP, ["true"], &mut self.text);
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.dialect.fit_to_open_a_part(self.text)
    }
}

/// Whether what an append writes depends on which keys are live.
fn depends_on_rows(operation: &Operation, dialect: Dialect) -> bool {
    let padded = |key: Cow<'_, str>| dialect.stripped(&key) != key;
    match operation {
        Operation::Set(_) => false,
        Operation::Delete(keys) => {
            dialect.loose || (dialect.draft.names_exact_keys() && keys.keys().any(padded))
        }
        _ => true,
    }
}

/// The least of the store that has to be read for an append; `None` is nothing.
pub(crate) fn least_to_read(operation: &Operation, dialect: Dialect) -> Option<Keep> {
    if depends_on_rows(operation, dialect) {
        return Some(Keep::Live);
    }
    let blank = |key: Cow<'_, str>| dialect.stripped(&key).is_empty();
    let needs_markers = matches!(operation, Operation::Set(records) if records.keys().any(blank));
    // An open quote or a stop at damage would hide what is appended.
    let may_be_hidden = dialect.loose || dialect.draft.has_damage_policy();
    (needs_markers || may_be_hidden).then_some(Keep::Nothing)
}

/// Runs an operation that [appends](Operation::appends): its lines go into `replay` and onto
/// `pending`. On an error both are as they were.
pub(crate) fn apply(
    operation: &Operation,
    replay: &mut Replay,
    pending: &mut Vec<u8>,
    printer: &mut Printer<'_>,
) -> Result<Outcome, Error> {
    let mut batch = Batch::after(replay);
    let mut outcome = Outcome::default();
    if depends_on_rows(operation, replay.dialect) {
        replay.require_whole()?; // [TSVZ-REV-STOPPED-READ]
        outcome = replay.outcome(Status::Done);
    }
    let mut key_to_print = None;
    match operation {
        Operation::Set(records) => records
            .iter()
            .try_for_each(|record| batch.push(&record, &mut outcome))?,
        Operation::Delete(keys) => keys
            .iter()
            .try_for_each(|key| delete(key, replay, &mut batch, &mut outcome))?,
        Operation::Pop(key) => {
            outcome.status = pop(
                replay.row(replay.key_named(key)),
                replay,
                &mut batch,
                printer,
            )?
        }
        Operation::PopItem(End::First) => {
            outcome.status = pop(replay.live.iter().next(), replay, &mut batch, printer)?
        }
        Operation::PopItem(End::Last) => {
            outcome.status = pop(replay.live.iter().next_back(), replay, &mut batch, printer)?
        }
        Operation::SetDefault(record) => {
            let key = replay.key_named(&record.key);
            if replay.row(key).is_none() {
                batch.push(record, &mut outcome)?;
            }
            key_to_print = Some(key);
        }
        _ => {}
    }
    let lines = batch.into_bytes();
    replay.feed(&lines);
    pending.extend(lines);
    if let Some(row) = key_to_print.and_then(|key| replay.row(key)) {
        printer.row(replay, row).map_err(Error::Output)?;
    }
    Ok(outcome)
}

fn delete(
    mut record: Record,
    replay: &Replay,
    batch: &mut Batch,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    record.values.clear();
    let exact = replay.dialect.draft.names_exact_keys();
    if record.is_marker() || !(exact || replay.dialect.loose) {
        return batch.push(&record, outcome);
    }
    // The batch has not been replayed yet, so every key is named against the same store.
    let key = replay.key_named(&record.key); // [TSVZ-REV-DELETE-NAMING]
    // In a loose file, a tombstone that deletes nothing looks like a row that was misread.
    if !replay.dialect.loose || replay.row(key).is_some() {
        batch.delete_exactly(key);
    }
    Ok(())
}

fn pop(
    row: Option<Row<'_>>,
    replay: &Replay,
    batch: &mut Batch,
    printer: &mut Printer<'_>,
) -> Result<Status, Error> {
    let Some(row) = row else {
        return Ok(Status::Missing);
    };
    printer.row(replay, row).map_err(Error::Output)?;
    batch.delete_exactly(&replay.key_of(row));
    Ok(Status::Done)
}
