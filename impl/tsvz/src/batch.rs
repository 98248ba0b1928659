//! The operations that append: which lines each one adds to a store.

use std::borrow::Cow;

use crate::dialect::{BYTE_ORDER_MARK, is_white, line_end, lines_in};
use crate::query::Printer;
use crate::replay::{Extent, Keep, Row};
use crate::{
    Dialect, End, Error, Level, Markers, Operation, Outcome, Records, Replay, Status, limits,
    marker,
};

/// Lines to be appended in one write, and the marker state that they leave.
pub(crate) struct Batch<'a> {
    dialect: Dialect,
    markers: Markers,
    text: Cow<'a, str>,
}

impl<'a> Batch<'a> {
    pub fn after(replay: &Replay) -> Self {
        Self {
            dialect: replay.dialect,
            markers: replay.markers().clone(),
            text: Cow::default(),
        }
    }

    /// Adds whole lines, in the usual spelling of the store.
    fn push(&mut self, lines: &str, outcome: &mut Outcome) -> Result<(), Error> {
        lines_in(lines).try_for_each(|line| self.admit(line, outcome))?;
        self.text.to_mut().push_str(lines);
        Ok(())
    }

    fn set(&mut self, records: &'a Records, outcome: &mut Outcome) -> Result<(), Error> {
        let text = records.spelt_in(self.dialect);
        if !records.are_ordinary() || text.len() > limits::LINE {
            lines_in(&text).try_for_each(|line| self.admit(line, outcome))?;
        }
        self.text = text;
        Ok(())
    }

    /// Refuses a line that would not read back.
    fn admit(&mut self, line: &str, outcome: &mut Outcome) -> Result<(), Error> {
        let dialect = self.dialect;
        limits::check_line(line.len() + line_end(line).len())
            .map_err(|error| Error::Refused(error.to_string()))?;
        let mut fields = dialect.split(line);
        let key = fields.next().unwrap_or_default();
        if line.starts_with('#') {
            let is_snapshot = key.eq_ignore_ascii_case(marker::SNAPSHOT);
            if is_snapshot && dialect.draft.marks_snapshots() && !dialect.loose {
                return Err(Error::Refused(format!("only a snapshot may write {key}"))); // [TSVZ-REV-SNAPSHOT-APPEND]
            }
            if self.markers.apply(line, dialect).is_none() {
                let value = marker::first_value(line, dialect);
                let warning = format!("readers ignore {key} with the value {value:?}");
                outcome.say(Level::Warning, warning);
            }
        } else if key.chars().all(|next| self.markers.strip && is_white(next))
            && fields.next().is_some()
        {
            return Err(Error::Refused(format!(
                "readers strip the key {key:?} to nothing, and ignore its row"
            )));
        }
        Ok(())
    }

    /// Deletes the key that is encoded exactly so, even if stripping would name another.
    pub fn delete_exactly(&mut self, key: &str) {
        let (dialect, text) = (self.dialect, self.text.to_mut());
        let stripping_interferes =
            self.markers.strip && dialect.split(key).any(|key| key.ends_with(is_white));
        if stripping_interferes {
            dialect.push_marker(marker::STRIP, ["false"], text); // [TSVZ-REV-EXACT-TOMBSTONE]
        }
        text.extend([key, line_end(key)]); // §3.5
        if stripping_interferes {
            dialect.push_marker(marker::STRIP, ["true"], text);
        }
    }

    pub fn into_bytes(self) -> Cow<'a, [u8]> {
        match self.text {
            Cow::Borrowed(text) if !text.as_bytes().starts_with(BYTE_ORDER_MARK) => {
                text.as_bytes().into()
            }
            text => self.dialect.fit_to_open_a_part(text.into_owned()).into(),
        }
    }
}

/// Whether what an append writes depends on which keys are live.
fn depends_on_rows(operation: &Operation, dialect: Dialect) -> bool {
    let padded = |(key, _): (Cow<'_, str>, _)| dialect.stripped(&key) != key;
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
        return Some(match operation {
            Operation::Pop(key) => Keep::rows_of([key], dialect),
            Operation::SetDefault(record) => Keep::rows_of([&record.key], dialect),
            Operation::Delete(_) => Extent::Keys.into(),
            _ => Keep::default(),
        });
    }
    let blank = |(key, _): (Cow<'_, str>, _)| dialect.stripped(&key).is_empty();
    let needs_markers = matches!(operation, Operation::Set(records) if !records.are_ordinary() && records.keys().any(blank));
    // An open quote or a stop at damage would hide what is appended.
    let may_be_hidden = dialect.loose || dialect.draft.has_damage_policy();
    (needs_markers || may_be_hidden).then(|| Extent::Nothing.into())
}

/// Runs an operation that [appends](Operation::appends): its lines go into `replay` and onto
/// `pending`. On an error both are as they were.
pub(crate) fn apply<'a>(
    operation: &'a Operation,
    replay: &mut Replay,
    pending: &mut Cow<'a, [u8]>,
    printer: &mut Printer<'_>,
) -> Result<Outcome, Error> {
    let mut batch = Batch::after(replay);
    let mut outcome = Outcome::default();
    let needs_rows = depends_on_rows(operation, replay.dialect);
    if needs_rows {
        replay.require_whole()?; // [TSVZ-REV-STOPPED-READ]
        outcome = replay.outcome(Status::Done);
    }
    let mut key_to_print = None;
    match operation {
        Operation::Set(records) => batch.set(records, &mut outcome)?,
        // Such lines are tombstones as they stand.
        Operation::Delete(keys) if !needs_rows && keys.are_bare_keys() => {
            batch.set(keys, &mut outcome)?
        }
        Operation::Delete(keys) => keys
            .keys()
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
                let mut line = String::new();
                record.push_line(replay.dialect, &mut line);
                batch.push(&line, &mut outcome)?;
            }
            key_to_print = Some(key);
        }
        _ => {}
    }
    let lines = batch.into_bytes();
    // A replay without rows is only asked for markers.
    if replay.keep.extent != Extent::Nothing
        || matches!(operation, Operation::Set(records) if !records.are_ordinary())
    {
        replay.feed(&lines);
    }
    if pending.is_empty() {
        *pending = lines;
    } else {
        pending.to_mut().extend_from_slice(&lines);
    }
    if let Some(row) = key_to_print.and_then(|key| replay.row(key)) {
        printer.row(replay, row).map_err(Error::Output)?;
    }
    Ok(outcome)
}

fn delete(
    (key, is_marker): (Cow<'_, str>, bool),
    replay: &Replay,
    batch: &mut Batch<'_>,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let dialect = replay.dialect;
    if is_marker {
        return batch.push(&format!("{key}\n"), outcome);
    }
    if !dialect.draft.names_exact_keys() && !dialect.loose {
        dialect.push_row(&[key], batch.text.to_mut());
        return Ok(());
    }
    // The batch has not been replayed yet, so every key is named against the same store.
    let key = replay.key_named(&key); // [TSVZ-REV-DELETE-NAMING]
    // In a loose file, a tombstone that deletes nothing looks like a row that was misread.
    if !dialect.loose || replay.row(key).is_some() {
        let mut encoded = String::new();
        dialect.encode_key(key, &mut encoded);
        batch.delete_exactly(&encoded);
    }
    Ok(())
}

fn pop(
    row: Option<Row<'_>>,
    replay: &Replay,
    batch: &mut Batch<'_>,
    printer: &mut Printer<'_>,
) -> Result<Status, Error> {
    let Some(row) = row else {
        return Ok(Status::Missing);
    };
    printer.row(replay, row).map_err(Error::Output)?;
    batch.delete_exactly(row.encoded_key());
    Ok(Status::Done)
}
