//! The text that stands for a store's state: after `scrub`, after `clear`, in a new part.

use std::borrow::Cow;

use crate::dialect::{BYTE_ORDER_MARK, is_white, line_end};
use crate::{Markers, Replay, marker};

/// What comes before a guard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follows {
    /// The parts that were replayed, or nothing.
    TheLog,
    /// Any beginning of them, so that no key can be assumed to be absent or in its place.
    AnyPrefix,
}

impl Replay {
    /// The part that `scrub` leaves: it reads as this store does, and so does any row appended.
    pub fn snapshot(&self) -> Vec<u8> {
        if let Some(sheet) = &self.sheet {
            return self.under_header(true, sheet.text(true));
        }
        let keeps_header = self.dialect.loose || self.dialect.draft.snapshot_keeps_header(); // [TSVZ-REV-HEADER]
        let start = start_of_store(!self.dialect.loose || self.declares_version); // §19.2
        self.under_header(keeps_header, self.state(Some(&start)))
    }

    /// The part that `clear` leaves: the header and the active markers.
    pub fn cleared(&self) -> Vec<u8> {
        if let Some(sheet) = &self.sheet {
            return self.under_header(true, sheet.text(false));
        }
        let (start, mut text) = (start_of_store(self.declares_version), String::new());
        self.markers()
            .push_changes(Some(&start), self.dialect, &mut text);
        self.under_header(true, text) // §19.8
    }

    /// A snapshot for a new part, which reads the same with the earlier parts and without.
    pub(crate) fn snapshot_part(&self) -> Vec<u8> {
        let mut text = String::new();
        if self.dialect.draft.marks_snapshots() {
            self.dialect
                .push_marker(marker::SNAPSHOT, [""; 0], &mut text); // [TSVZ-REV-SNAPSHOT-MARKER]
        }
        text += &self.state(None);
        self.under_header(self.dialect.draft.snapshot_keeps_header(), text)
    }

    /// The lines after which the content of a whole store reads in a guard as it does alone.
    pub(crate) fn guard_opening(&self, follows: Follows) -> Vec<u8> {
        // The guard of a loose file takes the place of all that is before it.
        if self.dialect.loose {
            return Vec::new();
        }
        let mut text = String::new();
        if follows == Follows::AnyPrefix {
            self.dialect
                .push_marker(marker::STRIP, ["false"], &mut text);
            let deleted = self.deleted.iter().flatten().map(String::as_str);
            for key in deleted.chain(self.live.iter().map(|row| row.encoded_key())) {
                text.extend([key, line_end(key)]);
            }
        }
        Markers::default().push_changes(None, self.dialect, &mut text);
        self.under_header(true, text)
    }

    fn under_header(&self, wanted: bool, text: impl Into<Vec<u8>>) -> Vec<u8> {
        let mut text = match self.header.as_deref().filter(|_| wanted) {
            Some(header) => [header, b"\n", &text.into()].concat(),
            None => self.dialect.fit_to_open_a_part(text),
        };
        // Spreadsheets tell UTF-8 by it.
        if self.dialect.loose && self.has_byte_order_mark {
            text.splice(..0, BYTE_ORDER_MARK.iter().copied());
        }
        text
    }

    /// The markers and rows that bring a reader from the state `from`, or from any, to this one.
    fn state(&self, from: Option<&Markers>) -> String {
        let (dialect, last) = (self.dialect, self.markers());
        // Rows stay sparse if the final markers resolve them as their own did. §19.4
        let sparse = self
            .live
            .iter()
            .all(|row| self.is_bound_to_final_state(row));
        let lines = || {
            self.live.iter().map(|row| {
                if sparse {
                    Cow::Borrowed(row.line)
                } else {
                    self.resolved(row)
                }
            })
        };

        let mut during = last.clone();
        let padded =
            |line: Cow<'_, str>| dialect.split(&line).any(|field| field.ends_with(is_white));
        during.strip &= (sparse && !self.was_unstripped) || !lines().any(padded);
        if !sparse {
            during.fill &= !lines().any(|line| dialect.split(&line).any(|cell| cell.is_empty()));
            let width = dialect.split(last.defaults.cells()).count();
            if lines().any(|line| dialect.split(&line).count() < width) {
                during.defaults = Markers::default().defaults;
            }
        }

        let mut text = String::new();
        during.push_changes(from, dialect, &mut text); // [TSVZ-REV-LATER-PART]
        // Live rows in order, and nothing of their history. §19.1 §19.6
        lines().for_each(|line| text.extend([&line, line_end(&line)]));
        last.push_changes(Some(&during), dialect, &mut text); // [TSVZ-REV-FINAL-STATE]
        text
    }
}

/// The state before a store's first line. Without a version, any differs from it and is written.
fn start_of_store(declares_version: bool) -> Markers {
    let mut markers = Markers::default();
    if declares_version {
        markers.version.clear();
    }
    markers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::Keep;
    use crate::{Dialect, Draft, Variant};

    const LINES: [&str; 14] = [
        "a\t1",
        "b\t\t2",
        "c\t3 ",
        "a \t4",
        "a",
        "b",
        "a ",
        "#header",
        "#_defaults_#\tx\ty\tz",
        "#_defaults_#",
        "#_strip_trailing_whites_#\tfalse",
        "#_strip_trailing_whites_#",
        "#_fill_empty_with_default_#\ttrue",
        "#_return_defaults_when_missing_#\tfalse",
    ];

    fn replay(parts: &[&[u8]]) -> Replay {
        let mut replay = Replay::keeping(
            Dialect::strict(Variant::Tab, Draft::Original),
            Keep::for_rewrite(true, true),
        );
        parts
            .iter()
            .for_each(|part| replay.add_part("part", None, part));
        replay
    }

    /// These are all the states that a kill in the middle of a write can leave.
    #[test]
    fn a_guard_holds_the_state_over_any_beginning_of_the_part_before_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let log =
                Vec::from_iter((0..12).flat_map(|_| [LINES[random.usize(..LINES.len())], "\n"]))
                    .concat()
                    .into_bytes();
            let whole = replay(&[&log]);
            let (snapshot, cleared) = (whole.snapshot(), whole.cleared());
            let rewrites = [
                (&snapshot, Follows::TheLog, true),
                (&cleared, Follows::AnyPrefix, false),
                (&log, Follows::AnyPrefix, true),
            ];
            for (content, follows, with_rows) in rewrites {
                let state = if with_rows { &snapshot } else { &cleared };
                let first = format!("{}\n", marker::GUARD).into_bytes();
                let guard = [first, whole.guard_opening(follows), state.clone()].concat();
                for part in (0..=content.len())
                    .map(|end| &content[..end])
                    .chain([log.as_slice()])
                {
                    let after_crash = replay(&[part, &guard]);
                    assert!(after_crash.rows().eq(whole.rows().filter(|_| with_rows)));
                    assert_eq!(
                        (after_crash.markers(), &after_crash.header),
                        (whole.markers(), &whole.header)
                    );
                }
            }
        }
    }
}
