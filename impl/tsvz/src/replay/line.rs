//! What one committed line does to the state.

use std::borrow::Cow;
use std::sync::Arc;

use super::digests::Accumulator;
use super::rows::Binding;
use super::{Extent, Mismatch, Problem, Replay};
use crate::dialect::{BYTE_ORDER_MARK, has_added_token, unframe};
use crate::{Draft, marker};

impl Replay {
    /// Replays a line as it is on disk, terminator and all.
    pub(super) fn line(&mut self, mut raw: &[u8]) {
        if !std::mem::replace(&mut self.place.past_start, true)
            && let Some(rest) = raw.strip_prefix(BYTE_ORDER_MARK)
        // [TSVZ-REV-BOM]
        {
            (raw, self.has_byte_order_mark) = (rest, true);
        }
        let Some(content) = self.undamaged(unframe(raw)) else {
            return self.digests.feed(raw);
        };
        let mut text = String::from_utf8_lossy(content); // §4.1 [TSVZ-REV-BAD-UTF8]
        let is_ill_formed = matches!(text, Cow::Owned(_));
        if self.dialect.loose && text.contains("\r\n") {
            text = text.replace("\r\n", "\n").into();
        }

        // The first field decides as it is written, before stripping and decoding. §7.3 §10.4
        let first = self.dialect.cut(&text).0;
        let is_data = !first.starts_with('#'); // §11.1
        let is_comment = !is_data && !marker::is_reserved(first);
        self.notice_other_readings(&text, is_comment);
        if is_comment && self.place.is_at_header() {
            // The header is only a comment, which rewrites keep.
            self.header = Some(content.to_vec());
        } else if let Some(sheet) = &mut self.sheet {
            sheet.push(raw, !is_data && !is_comment);
        }
        if is_comment {
            return self.digests.feed(raw); // §7.5 §11.2
        }
        if is_ill_formed {
            self.note(Problem::IllFormedText, false);
        }
        if is_data {
            self.digests.feed(raw);
            self.data(&text);
        } else {
            self.marker(first, &text, raw);
        }
    }

    /// Takes note of what a reader of the other draft, or of a later version, sees differently.
    fn notice_other_readings(&mut self, line: &str, is_comment: bool) {
        if self.dialect.draft != Draft::Unnamed {
            return;
        }
        self.divides_the_drafts |= self.dialect.divides_the_drafts(line);
        if is_comment {
            return;
        }
        if !self.dialect.keeps_tokens && has_added_token(line) {
            self.note(Problem::RevisedToken, false);
        }
        self.uses_newer_version |=
            self.markers.version != "1" && !self.dialect.has_only_usual_tokens(line);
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

    fn marker(&mut self, key: &str, line: &str, raw: &[u8]) {
        if let Some(fresh) = Accumulator::for_marker(key).filter(|_| !self.dialect.loose) {
            return self.checksum(fresh, &marker::first_value(line, self.dialect), raw);
        }
        self.digests.feed(raw);
        if key == marker::GUARD && self.place.lines == 0 {
            return self.begin_guard(key != line);
        }
        let Some(is_known) = self.markers.apply(line, self.dialect) else {
            return self.note(Problem::InvalidMarker, false);
        };
        self.uses_newer_version |= !is_known && self.markers.version != "1";
        self.was_unstripped |= !self.markers.strip;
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

    /// A guard says so in its first line, and carries the header on its second.
    fn begin_guard(&mut self, has_journal: bool) {
        let is_first_part = self.place.is_at_header();
        if self.dialect.loose && has_journal {
            // What follows is the whole file, and what came before may be half overwritten.
            let mut fresh = Self::keeping(self.dialect, self.keep.clone());
            fresh.is_trusting = self.is_trusting;
            std::mem::swap(&mut fresh.place, &mut self.place);
            (fresh.has_begun, fresh.place.past_start) = (true, false);
            *self = fresh;
        } else {
            self.sheet = None;
        }
        (self.place.is_guard, self.place.before_header) = (true, Some(1));
        if !is_first_part {
            self.note(Problem::Guard, false);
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

    /// Replays any row, by way of the one spelling that its fields have in output.
    pub(super) fn data(&mut self, line: &str) {
        if self.keep.extent == Extent::Nothing {
            return;
        }
        let mut row = String::with_capacity(line.len());
        let key_length = self
            .dialect
            .respell(line, self.dialect, self.markers.strip, &mut row);
        if self.dialect.loose {
            self.note_misread_row(line, &row, key_length);
        }
        if let Some(sheet) = self.sheet.as_mut().filter(|_| key_length > 0) {
            sheet.supersede(&row[..key_length], key_length == row.len());
        }
        self.store(&row, key_length);
    }

    /// Applies a row that is stripped, and encoded as output is.
    pub(super) fn store(&mut self, row: &str, key_length: usize) {
        if key_length == 0 {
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
