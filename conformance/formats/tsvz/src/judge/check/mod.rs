//! Holding what a step gave against what it had to give.

mod files;
mod rows;

use std::borrow::Cow;
use std::path::Path;

use crate::scenario::{Expect, Text, TextMatch};
use wireproof_core::{Failure, visible};
use wireproof_vectors::Bytes;

use super::disk::Snapshot;
use super::tool::Output;
use crate::record::Dialect;

/// Either all is well, or the first thing that is not.
pub(super) type Checked = Result<(), Box<Failure>>;

/// Everything that is known of one step.
pub(super) struct Evidence<'a> {
    /// What acted, for messages: `` `get` `` or `the handler`.
    pub actor: &'a str,
    pub store: &'a str,
    pub folder: &'a Path,
    /// How the output is spelt.
    pub dialect: Dialect,
    pub output: &'a Output,
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
}

impl Evidence<'_> {
    /// Checks what must hold; silence means status 0 and no output.
    pub(super) fn must(&self, expect: &Expect) -> Checked {
        self.status(expect)?;
        let is_silent =
            expect.rows.is_none() && expect.rows_begin.is_none() && expect.stdout.is_none();
        // A failed read may still print what it could.
        if is_silent && self.output.status != 1 && !self.output.closed {
            self.stream("standard output", &"".into(), &self.output.stdout)?;
        }
        self.stated(expect)
    }

    /// Checks only what is spelt out.
    pub(super) fn stated(&self, expect: &Expect) -> Checked {
        if expect.status.is_some() {
            self.status(expect)?;
        }
        self.printed_rows(expect)?;
        expect
            .stdout
            .iter()
            .try_for_each(|text| self.stream("standard output", text, &self.output.stdout))?;
        expect.stderr.iter().try_for_each(|text| {
            self.stream("standard error", text, self.output.stderr.as_bytes())
        })?;
        self.files(expect)
    }

    pub(super) fn status(&self, expect: &Expect) -> Checked {
        let Output { status, closed, .. } = *self.output;
        if closed == expect.closed
            && (closed
                || expect
                    .statuses()
                    .iter()
                    .any(|&allowed| i32::from(allowed) == status))
        {
            return Ok(());
        }
        let allowed: Vec<String> = expect.statuses().iter().map(u8::to_string).collect();
        let wanted = if expect.closed {
            "a closed connection".into()
        } else {
            format!("status {}", allowed.join(" or "))
        };
        let got = if closed {
            "a closed connection".into()
        } else {
            format!("status {status}")
        };
        Err(Box::new(Failure::new(
            format!("{got} instead of {wanted}"),
            format!("{} gave {got}, not {wanted}", self.actor),
        )))
    }

    fn stream(&self, name: &str, text: &Text, actual: &[u8]) -> Checked {
        match_text(
            text,
            actual,
            &format!("wrong {name}"),
            &format!("{name} of {}", self.actor),
        )
    }
}

fn match_text(text: &Text, actual: &[u8], cause: &str, what: &str) -> Checked {
    let failed = |problem: String, expected: String| {
        Err(Box::new(Failure {
            expected,
            actual: visible::bytes(actual),
            ..Failure::new(cause, format!("{what} {problem}"))
        }))
    };
    let conditions = match text {
        Text::Bytes(exact) if exact.to_vec() == actual => return Ok(()),
        Text::Bytes(exact) => {
            return failed("is not as expected".into(), visible::bytes(&exact.to_vec()));
        }
        Text::Table(conditions) => conditions,
    };
    unmet(conditions, actual).map_or(Ok(()), |problem| failed(problem, String::new()))
}

/// The first condition that some bytes do not meet.
fn unmet(conditions: &TextMatch, actual: &[u8]) -> Option<String> {
    if conditions.utf8 && str::from_utf8(actual).is_err() {
        return Some("must be UTF-8".into());
    }
    let mut actual = Cow::from(actual);
    if conditions.unquoted {
        actual.to_mut().retain(|byte| !b"\"'".contains(byte));
    }
    type Test = fn(&[u8], &[u8]) -> bool;
    let tests: [(&str, &[Bytes], Test); 5] = [
        (
            "must not be",
            conditions.is_not.as_slice(),
            |actual, piece| actual != piece,
        ),
        (
            "must begin with",
            conditions.begins.as_slice(),
            |actual, piece| actual.starts_with(piece),
        ),
        (
            "must end with",
            conditions.ends.as_slice(),
            |actual, piece| actual.ends_with(piece),
        ),
        ("must hold", &conditions.has, |actual, piece| {
            memchr::memmem::find(actual, piece).is_some()
        }),
        ("must not hold", &conditions.lacks, |actual, piece| {
            memchr::memmem::find(actual, piece).is_none()
        }),
    ];
    for (demand, pieces, holds) in tests {
        if let Some(piece) = pieces
            .iter()
            .map(Bytes::to_vec)
            .find(|piece| !holds(&actual, piece))
        {
            let piece = if piece.is_empty() {
                "empty".into()
            } else {
                format!("\"{}\"", visible::line(&piece))
            };
            return Some(format!("{demand} {piece}"));
        }
    }
    None
}
