//! How loose files spell their fields, which the format leaves to each implementation.

use super::{Dialect, Variant};
use crate::error::usage;
use crate::{Draft, Error};

enum Quoted<'a> {
    No,
    Open,
    /// What the quotes hold, and what follows the next delimiter.
    Closed(&'a str, Option<&'a str>),
}

impl Dialect {
    /// The dialect of a loose extension, with its own delimiter unless another is given.
    pub fn loose(variant: Variant, delimiter: Option<char>, draft: Draft) -> Self {
        let delimiter = delimiter.unwrap_or(variant.delimiter());
        Self {
            delimiter,
            draft,
            loose: true,
            quoted: variant == Variant::Comma,
        } // §20.2.4
    }

    /// Refuses a delimiter with which lines would not read back.
    pub(crate) fn usable(self) -> Result<Self, Error> {
        let delimiter = self.delimiter;
        if delimiter.is_ascii_alphabetic() || "<>#_\"\r\n".contains(delimiter) {
            return Err(usage(format!(
                "{delimiter:?} cannot be the delimiter, since tokens, markers or lines use it"
            )));
        }
        Ok(self)
    }

    /// Whether `text` opens with a line such as `sep=,`, which tells a spreadsheet the delimiter.
    pub(crate) fn is_separator_hint(self, text: &str) -> bool {
        let rest = text.strip_prefix("sep=").filter(|_| self.loose);
        rest.and_then(|rest| rest.strip_prefix(self.delimiter))
            .is_some_and(|rest| rest.lines().next().is_none_or(str::is_empty))
    }

    /// Whether a line has quotes that are text here, but that a spreadsheet would have put around
    /// its key, or around a delimiter or line break.
    pub(crate) fn mistakes_quotes(self, line: &str) -> bool {
        let quoting = Self {
            quoted: true,
            ..self
        };
        let is_quoted = |(column, field): (usize, &str)| match quoting.quoted_field(field) {
            Quoted::No => false,
            Quoted::Open => true,
            Quoted::Closed(..) => column == 0,
        };
        !self.quoted && line.contains('"') && line.split(self.delimiter).enumerate().any(is_quoted)
    }

    /// The quoted field that opens `text`, and what follows the next delimiter.
    pub(super) fn unquote(self, text: &str) -> Option<(String, Option<&str>)> {
        match self.quoted_field(text) {
            Quoted::Closed(inner, after) => Some((inner.replace("\"\"", "\""), after)),
            Quoted::No | Quoted::Open => None,
        }
    }

    /// Whether a quoted field is still open at the end of `text`.
    pub(crate) fn ends_in_quotes(self, mut text: &str) -> bool {
        if !self.quoted || !text.contains('"') {
            return false;
        }
        loop {
            let after = match self.quoted_field(text) {
                Quoted::Open => return true,
                Quoted::Closed(_, after) => after,
                Quoted::No => text.split_once(self.delimiter).map(|(_, after)| after),
            };
            let Some(after) = after else { return false };
            text = after;
        }
    }

    fn quoted_field(self, text: &str) -> Quoted<'_> {
        let Some(body) = text.strip_prefix('"').filter(|_| self.quoted) else {
            return Quoted::No;
        };
        let mut from = 0;
        while let Some(found) = body[from..].find('"') {
            let (inner, after) = (&body[..from + found], &body[from + found + 1..]);
            match after.chars().next() {
                Some('"') => from += found + 2,
                Some(next) if next != self.delimiter => return Quoted::No,
                _ => return Quoted::Closed(inner, after.strip_prefix(self.delimiter)),
            }
        }
        Quoted::Open
    }

    /// Other programs read loose files, so their text changes as little as it can.
    pub(super) fn encode_loosely(self, field: &str, line: &mut String) {
        let in_quotes = self.quoted && field.contains([self.delimiter, '"']);
        let is_needed = |rest: &str| match rest.chars().next() {
            Some('<') => self.token_at(rest).is_some(),
            first => !in_quotes || first != Some(self.delimiter),
        };
        if !in_quotes {
            return self.escape(field, is_needed, line);
        }
        line.push('"');
        self.escape(&field.replace('"', "\"\""), is_needed, line);
        line.push('"');
    }
}
