//! The text that stands for a store's state: after `scrub`, after `clear`, in a new part.

use std::borrow::Cow;

use crate::dialect::{BYTE_ORDER_MARK, is_white, line_end};
use crate::{Markers, Replay, marker};

/// What comes before the part that the text is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follows {
    Nothing,
    /// The parts that were replayed, or nothing.
    TheLog,
    /// Any beginning of them, so that no key can be assumed to be absent or in its place.
    AnyPrefix,
}

impl Replay {
    /// The part that `scrub` leaves: it reads as this store does, and so does any row appended.
    pub fn snapshot(&self) -> Vec<u8> {
        let keeps_header = self.dialect.loose || self.dialect.draft.snapshot_keeps_header(); // [TSVZ-REV-HEADER]
        self.under_header(keeps_header, &self.state(Follows::Nothing, true))
    }

    /// The part that `clear` leaves: the header and the active markers.
    pub fn cleared(&self) -> Vec<u8> {
        let mut text = String::new();
        let from = self.push_version(self.declares_version, &mut text);
        self.markers()
            .push_changes(Some(&from), self.dialect, &mut text);
        self.under_header(true, &text) // §19.8
    }

    /// A snapshot for a new part, which reads the same with the earlier parts and without.
    pub(crate) fn snapshot_part(&self) -> Vec<u8> {
        let mut text = String::new();
        if self.dialect.draft.has_added_markers() {
            self.dialect
                .push_marker(marker::SNAPSHOT, [""; 0], &mut text); // [TSVZ-REV-SNAPSHOT-MARKER]
        }
        text += &self.state(Follows::TheLog, true);
        self.under_header(self.dialect.draft.snapshot_keeps_header(), &text)
    }

    /// A part that keeps the store as it is, or empty, while the parts before it change.
    pub(crate) fn guard(&self, follows: Follows, with_rows: bool) -> Vec<u8> {
        let state = self.under_header(true, &self.state(follows, with_rows));
        [marker::GUARD.as_bytes(), b"\n", &state].concat()
    }

    fn under_header(&self, wanted: bool, text: &str) -> Vec<u8> {
        match self.header.as_deref().filter(|_| wanted) {
            Some(header) => [header, b"\n", text.as_bytes()].concat(),
            None if text.as_bytes().starts_with(BYTE_ORDER_MARK) => {
                [b"\n", text.as_bytes()].concat()
            }
            None => text.into(),
        }
    }

    /// Declares the version if `wanted`, and gives the state of a reader after that.
    fn push_version(&self, wanted: bool, text: &mut String) -> Markers {
        if !wanted {
            return Markers::default();
        }
        let version = self.markers().version.clone();
        self.dialect.push_marker(marker::VERSION, [&version], text); // §19.2
        Markers {
            version,
            ..Markers::default()
        }
    }

    fn state(&self, follows: Follows, with_rows: bool) -> String {
        let (dialect, last) = (self.dialect, self.markers());
        let live = || self.live.iter().filter(|_| with_rows);
        // Rows stay sparse if the final markers resolve them as their own did. §19.4
        let sparse = live().all(|row| self.is_bound_to_final_state(row));
        let lines = || {
            live().map(|row| {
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
        during.strip &= follows != Follows::AnyPrefix && !lines().any(padded);
        if !sparse {
            during.fill &= !lines().any(|line| dialect.split(&line).any(|cell| cell.is_empty()));
            if lines().any(|line| dialect.split(&line).count() <= last.defaults.len()) {
                during.defaults = Markers::default().defaults;
            }
        }

        let mut text = String::new();
        if follows == Follows::Nothing {
            let from = self.push_version(!dialect.loose || self.declares_version, &mut text);
            during.push_changes(Some(&from), dialect, &mut text);
        } else {
            during.push_changes(None, dialect, &mut text); // [TSVZ-REV-LATER-PART]
        }
        let mut push = |line: &str| text.extend([line, line_end(line)]);
        if follows == Follows::AnyPrefix {
            self.deleted.iter().for_each(|key| push(key));
            self.live.iter().for_each(|row| push(row.encoded_key()));
        }
        // Live rows in order, and nothing of their history. §19.1 §19.6
        lines().for_each(|line| push(&line));
        last.push_changes(Some(&during), dialect, &mut text); // [TSVZ-REV-FINAL-STATE]
        text
    }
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
            Keep::LiveAndDeleted,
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
                let guard = whole.guard(follows, with_rows);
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
