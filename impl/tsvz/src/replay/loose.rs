//! Reads loose files as people save them, which the format leaves to each implementation.

use std::io;

use super::tail::{CR_ALONE, other_format};
use super::{Problem, Replay, Tail};
use crate::dialect::{BYTE_ORDER_MARK, unframe};
use crate::marker;

impl Replay {
    /// Replays a line of a loose file, where a quoted field may run over several.
    pub(super) fn loose_line(&mut self, raw: &[u8]) {
        if !self.place.open_record.is_empty() {
            let rest = format!("\"{}", String::from_utf8_lossy(unframe(raw)));
            if self.dialect.ends_in_quotes(&rest) {
                return self.hold_open(raw);
            }
            let record = [&std::mem::take(&mut self.place.open_record), raw].concat();
            return self.line(&record);
        }
        let mut content = unframe(raw);
        if !self.place.past_start {
            if let Some(other) = other_format(content) {
                return self.give_up_part(io::Error::other(other));
            }
            content = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
        }
        let text = String::from_utf8_lossy(content);
        if self.place.is_at_header() && self.dialect.is_separator_hint(content) {
            self.has_byte_order_mark = raw.starts_with(BYTE_ORDER_MARK);
            (self.header, self.place.past_start) = (Some(content.to_vec()), true);
            return;
        }
        if text.starts_with('#') {
            self.note_commented_row(&text);
        }
        if self.dialect.ends_in_quotes(&text) {
            self.hold_open(raw);
        } else {
            self.line(raw);
        }
    }

    fn hold_open(&mut self, raw: &[u8]) {
        if self.may_read(self.place.open_record.len() + raw.len()) {
            self.place.open_record.extend_from_slice(raw);
        }
    }

    fn note_commented_row(&mut self, line: &str) {
        let is_a_row =
            |(first, _): (&str, _)| !first.starts_with("# ") && !marker::is_reserved(first);
        if !self.place.is_at_header()
            && line
                .split_once(self.dialect.delimiter)
                .is_some_and(is_a_row)
        {
            self.note(Problem::CommentedRow, false);
        }
    }

    /// Warns of a line that was likely meant otherwise than as the `row` that it gives.
    pub(super) fn note_misread_row(&mut self, line: &str, row: &str, key_length: usize) {
        if self.dialect.mistakes_quotes(line) {
            self.note(Problem::QuotesAsText, false);
        }
        if key_length == 0 {
            if row.contains(|other| other != self.dialect.delimiter) {
                self.note(Problem::EmptyKey, false);
            }
        } else if key_length == row.len() && self.live.get(row).is_none() && !self.place.is_guard {
            self.note(Problem::LoneField, false);
        }
    }

    /// Editors and spreadsheets often save the last line without a newline.
    pub(super) fn end_loose_file(&mut self, mut tail: Tail) -> Tail {
        // With no line feed in the file, all of its rows would read as one.
        if self.place.lines == 0 && self.place.pending.trim_ascii_end().contains(&b'\r') {
            self.give_up_part(io::Error::other(CR_ALONE));
        }
        if !self.place.pending.is_empty() {
            let has_text = self.place.pending != BYTE_ORDER_MARK || self.place.past_start;
            self.feed(b"\n");
            if !matches!(tail, Tail::Unappendable { .. }) {
                tail = if has_text || tail != Tail::Clean {
                    Tail::Unterminated
                } else {
                    tail
                };
            }
        }
        if !self.place.open_record.is_empty() {
            self.place.lines -= memchr::memchr_iter(b'\n', &self.place.open_record).count() as u64;
            self.give_up_part(io::Error::other("a quoted field is never closed"));
        }
        tail
    }
}
