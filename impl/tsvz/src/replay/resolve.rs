//! Finds the row that a key names, and fills in its defaults.

use std::borrow::Cow;

use super::{Replay, Row};
use crate::dialect::is_white;

impl Replay {
    /// The row of the live key that is spelt exactly so.
    pub(crate) fn row(&self, key: &str) -> Option<Row<'_>> {
        let mut encoded = String::with_capacity(key.len());
        self.dialect.encode_key(key, &mut encoded);
        self.live.get(&encoded)
    }

    /// The key that an argument names: itself if that is live, or else what a write makes of it.
    pub(crate) fn key_named<'a>(&self, key: &'a str) -> &'a str {
        let written = self.markers.key_as_written(key, self.dialect);
        // [TSVZ-REV-KEY-NAMING]
        if written != key && self.row(key).is_some() {
            key
        } else {
            written
        }
    }

    /// The key that `get` looks up.
    pub(crate) fn key_to_get<'a>(&self, key: &'a str) -> &'a str {
        if self.dialect.draft.names_exact_keys() {
            return self.key_named(key);
        }
        // The advice is to strip tabs too, but one that was stored as a token has to read back.
        let written = self.markers.key_as_written(key, self.dialect);
        if self.markers.strip && self.row(written).is_none() {
            key.trim_end_matches(is_white)
        } else {
            written
        }
    }

    /// A row as `read` prints it, without a line end.
    pub(crate) fn resolved<'a>(&self, row: Row<'a>) -> Cow<'a, str> {
        let Some(binding) = row.binding else {
            return Cow::Borrowed(row.line); // §3.6
        };
        let (dialect, defaults) = (self.dialect, binding.defaults.cells());
        let mut line = String::with_capacity(row.line.len() + defaults.len().min(64));
        line += row.encoded_key();
        let mut push = |cell: &str| {
            line.push(dialect.delimiter);
            match dialect.loose {
                true => dialect.respell_field(cell, dialect, &mut line),
                false => line.push_str(cell),
            }
        };
        let mut defaults = dialect.split(defaults).skip(1);
        for cell in dialect.split(&row.line[row.key_length..]).skip(1) {
            // A written cell takes its default only if it is empty and filling is on. §14.2 §14.7
            let default = defaults.next().filter(|_| binding.fill && cell.is_empty());
            push(&default.unwrap_or(cell));
        }
        defaults.for_each(|default| push(&default)); // §14.3
        Cow::Owned(line)
    }

    pub(crate) fn resolved_fields(&self, row: Row<'_>) -> Vec<String> {
        self.dialect.fields(&self.resolved(row))
    }

    /// Whether a row would read the same if it were appended now, stripping aside.
    pub(crate) fn is_bound_to_final_state(&self, row: Row<'_>) -> bool {
        let last = self.binding.as_deref();
        row.binding.map(std::ptr::from_ref) == last.map(std::ptr::from_ref) || row.binding == last
    }
}
