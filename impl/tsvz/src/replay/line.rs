//! What one committed line does to the state.

use std::borrow::Cow;
use std::sync::Arc;

use super::digests::Accumulator;
use super::rows::Binding;
use super::{Keep, Mismatch, Problem, Replay};
use crate::dialect::{BYTE_ORDER_MARK, is_white, unframe};
use crate::marker;

impl Replay {
    /// Replays a line as it is on disk, terminator and all.
    pub(super) fn line(&mut self, mut raw: &[u8]) {
        if !std::mem::replace(&mut self.place.past_start, true) {
            raw = raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw); // [TSVZ-REV-BOM]
        }
        let Some(content) = self.undamaged(unframe(raw)) else {
            return self.digests.feed(raw);
        };
        let text = String::from_utf8_lossy(content); // §4.1 [TSVZ-REV-BAD-UTF8]

        // The first field decides as it is written, before stripping and decoding. §7.3 §10.4
        let first = text
            .split(self.dialect.delimiter)
            .next()
            .unwrap_or_default();
        let is_data = !first.starts_with('#'); // §11.1
        if !is_data && !marker::is_reserved(first) {
            // The header is only a comment, which rewrites keep.
            if self.place.is_at_header() {
                self.header = Some(content.to_vec());
            }
            return self.digests.feed(raw); // §7.5 §11.2
        }
        if matches!(text, Cow::Owned(_)) {
            self.note(Problem::IllFormedText, false);
        }
        if is_data {
            self.digests.feed(raw);
            self.data(&text);
        } else {
            self.marker(first, &self.dialect.fields(&text)[1..], raw);
        }
    }

    /// What counts of a line that may hold zero bytes.
    fn undamaged<'a>(&mut self, content: &'a [u8]) -> Option<&'a [u8]> {
        let zero_is_damage =
            self.dialect.draft.has_damage_policy() && self.dialect.delimiter != '\0';
        match memchr::memrchr(0, content).filter(|_| zero_is_damage) {
            Some(zero) => self
                .tolerates(Problem::ZeroByte)
                .then(|| &content[zero + 1..]), // [TSVZ-REV-ZERO-DAMAGE]
            None => Some(content),
        }
    }

    fn marker(&mut self, key: &str, values: &[String], raw: &[u8]) {
        if let Some(fresh) = Accumulator::for_marker(key).filter(|_| !self.dialect.loose) {
            return self.checksum(fresh, values.first().map_or("", String::as_str), raw);
        }
        self.digests.feed(raw);
        self.place.notice_guard(key);
        if self
            .markers
            .apply(key, values, self.dialect.draft)
            .is_none()
        {
            return self.note(Problem::InvalidMarker, false);
        }
        if key.eq_ignore_ascii_case(marker::VERSION) {
            self.declares_version = true;
            self.declares_newer_version |= self.markers.version != "1";
        } else if key.eq_ignore_ascii_case(marker::DEFAULTS)
            || key.eq_ignore_ascii_case(marker::FILL)
        {
            // Earlier rows keep the binding that they have. §12.4.4 §14.4
            let binding = Binding {
                defaults: self.markers.defaults.clone(),
                fill: self.markers.fill,
            };
            self.binding = (!binding.defaults.is_empty()).then(|| Arc::new(binding));
        }
    }

    fn checksum(&mut self, fresh: Accumulator, stated: &str, raw: &[u8]) {
        let algorithm = fresh.algorithm();
        // The first marker only arms, and one without a value only restarts. §15.3
        let Some(computed) = self
            .digests
            .restart(fresh, raw)
            .filter(|_| !stated.is_empty())
        else {
            return;
        };
        let expected = stated.to_ascii_lowercase(); // [TSVZ-REV-DIGEST-CASE]
        if expected != computed {
            let (part, line) = (self.place.part.clone(), self.place.line()); // [TSVZ-REV-VERIFY-LINE]
            self.mismatches.push(Mismatch {
                part,
                line,
                algorithm,
                expected,
                computed,
            });
            self.note(Problem::DigestMismatch, false);
        }
    }

    fn data(&mut self, line: &str) {
        if self.is_plain(line.as_bytes()) {
            self.store(line, self.plain_key_length(line));
        } else {
            self.encoded_row(line);
        }
    }

    /// The length of the key in a row that [`Self::is_plain`].
    pub(super) fn plain_key_length(&self, line: &str) -> usize {
        let delimiter = self.dialect.delimiter as u8;
        line.bytes()
            .position(|byte| byte == delimiter)
            .unwrap_or(line.len())
    }

    /// Replays any row, by way of the one spelling that its fields have in output.
    fn encoded_row(&mut self, line: &str) {
        if self.keep == Keep::Nothing {
            return;
        }
        let dialect = self.dialect;
        let mut row = String::with_capacity(line.len());
        let mut key_length = 0;
        for (column, field) in dialect.split(line).enumerate() {
            let field = if self.markers.strip {
                field.trim_end_matches(is_white)
            } else {
                &field
            }; // §10.1
            if column == 0 {
                dialect.encode_key(&dialect.decode(field), &mut row); // §7.7 §9.1
                key_length = row.len();
            } else {
                dialect.push_values([dialect.decode(field)], &mut row); // §7.9 §8.2
            }
        }
        if dialect.loose {
            self.note_misread_row(line, &row, key_length);
        }
        self.store(&row, key_length);
    }

    /// Applies a row that is stripped, and encoded as output is.
    pub(super) fn store(&mut self, row: &str, key_length: usize) {
        if key_length == 0 || self.keep == Keep::Nothing {
            return; // §8.4
        }
        // One delimiter makes a row, however empty; stripping never removes one. §7.6 §9.2 §9.5
        if key_length < row.len() {
            return self.live.set(row, key_length, self.binding.clone()); // §3.2 §7.10
        }
        // Defaults have no part in this, so they never bring a key back. §7.8 §9.4
        if self.live.remove(row)
            && let Some(deleted) = &mut self.deleted
        {
            deleted.insert(row.to_owned());
        }
    }
}
