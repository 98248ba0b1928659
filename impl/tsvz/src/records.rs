//! Records on their way to a store, from arguments, standard input or a request.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use crate::dialect::{BYTE_ORDER_MARK, is_white, line_end, lines_in, unframe};
use crate::{Dialect, Draft, Error, Level, Outcome, Variant, limits, marker};

/// A row, a tombstone or a marker line, with its fields as a reader should return them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The first field.
    pub key: String,
    /// The other fields. A data key without any is a tombstone.
    pub values: Vec<String>,
    is_marker: bool,
}

impl Record {
    /// A record from literal fields. A key of the reserved pattern makes it a marker line.
    pub fn new(
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let record = Self::data(key, values);
        Self {
            is_marker: marker::is_reserved(&record.key), // §20.2.1
            ..record
        }
    }

    /// A row or tombstone, whatever its key looks like.
    pub fn data(
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            key: key.into(),
            values: values.into_iter().map(Into::into).collect(),
            is_marker: false,
        }
    }

    /// Whether this is a marker line.
    pub fn is_marker(&self) -> bool {
        self.is_marker
    }

    /// The record that an encoded line holds.
    pub(crate) fn decode(line: &str, dialect: Dialect) -> Self {
        let mut values = dialect.fields(line);
        let key = values.remove(0);
        // The key as written decides, so `<#>` keeps a lookalike a data key. §21.4.3
        let is_marker = marker::is_reserved(dialect.cut(line).0);
        Self {
            key,
            values,
            is_marker,
        }
    }

    /// Appends the record as a line.
    pub fn push_line(&self, dialect: Dialect, text: &mut String) {
        if self.is_marker {
            text.push_str(&self.key);
        } else {
            dialect.encode_key(&self.key, text);
        }
        dialect.push_values(&self.values, text);
        text.push_str(line_end(text));
    }
}

/// A list of records, kept as text so that a bulk write costs little more than its size.
#[derive(Clone, Debug)]
pub struct Records {
    /// A strict one, in whose usual spelling the lines are.
    dialect: Dialect,
    text: String,
    /// Whether a line may be a marker, or have a key that strips to nothing.
    has_odd_key: bool,
}

impl Default for Records {
    fn default() -> Self {
        Self::for_input(Dialect::tabs(Draft::Revised))
    }
}

impl PartialEq for Records {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Records {}

impl Records {
    /// An empty list that takes lines of `dialect` with the least work.
    pub(crate) fn for_input(dialect: Dialect) -> Self {
        Self {
            dialect: match dialect.loose {
                true => Dialect::tabs(dialect.draft),
                false => dialect,
            },
            text: String::new(),
            has_odd_key: false,
        }
    }

    /// Adds a record at the end.
    pub fn push(&mut self, record: &Record) {
        let start = self.text.len();
        record.push_line(self.dialect, &mut self.text);
        self.notice_key(start);
    }

    fn notice_key(&mut self, start: usize) {
        let key = self.dialect.cut(&self.text[start..]).0;
        self.has_odd_key |= key.is_empty()
            || key.starts_with('#')
            || key.starts_with(is_white)
            || key.starts_with("<sep>");
    }

    /// The records in order.
    pub fn iter(&self) -> impl Iterator<Item = Record> + '_ {
        lines_in(&self.text).map(|line| Record::decode(line, self.dialect))
    }

    /// Each record's key, and whether it is a marker's, at a fraction of the whole record's cost.
    pub(crate) fn keys(&self) -> impl Iterator<Item = (Cow<'_, str>, bool)> {
        let keys = lines_in(&self.text).map(|line| self.dialect.cut(line).0);
        keys.map(|key| (self.dialect.decode(key), key.starts_with('#')))
    }

    /// Whether every record is a row or tombstone that counts, whatever the markers say.
    pub(crate) fn are_ordinary(&self) -> bool {
        !self.has_odd_key
    }

    /// Whether every record is an ordinary one without values.
    pub(crate) fn are_bare_keys(&self) -> bool {
        self.are_ordinary() && !self.text.contains(self.dialect.delimiter)
    }

    /// The records as lines of a part.
    pub fn encode(&self, dialect: Dialect) -> String {
        self.spelt_in(dialect).into_owned()
    }

    pub(crate) fn spelt_in(&self, dialect: Dialect) -> Cow<'_, str> {
        if dialect == self.dialect {
            return Cow::Borrowed(&self.text);
        }
        let mut text = String::new();
        for line in lines_in(&self.text) {
            self.dialect.respell(line, dialect, false, &mut text);
            text.push_str(line_end(&text));
        }
        Cow::Owned(text)
    }

    /// Takes one line of bulk input. Comments and lines without a key give no record.
    pub(crate) fn push_input(&mut self, line: &[u8], dialect: Dialect) -> Result<(), &'static str> {
        let text = String::from_utf8_lossy(line);
        if is_skipped(&text, dialect) {
            return Ok(()); // §20.3.1
        }
        if text.as_bytes() != line {
            return Err("not UTF-8");
        }
        if dialect.ends_in_quotes(&text) {
            return Err("a quoted field is not closed; write a line break as <LF>");
        }
        let start = self.text.len();
        dialect.respell(&text, self.dialect, false, &mut self.text);
        self.text.push_str(line_end(&self.text));
        self.notice_key(start);
        Ok(())
    }

    /// Takes whole lines at once if they can stay as they are, and gives their number.
    fn push_block(&mut self, block: &[u8], dialect: Dialect) -> Option<usize> {
        let text = simdutf8::basic::from_utf8(block).ok()?;
        let is_ordinary = |line: &str| {
            let first = line
                .bytes()
                .next()
                .filter(|&first| first != dialect.delimiter as u8);
            first.is_some_and(|first| !b"# \t".contains(&first)) && !line.starts_with("<sep>")
        };
        let count =
            lines_in(text).try_fold(0, |count, line| is_ordinary(line).then_some(count + 1))?;
        (text.ends_with('\n') && dialect.is_usual(text)).then(|| self.text.push_str(text))?;
        Some(count)
    }

    /// Reads the bulk input of `set -` or `delete -` to its end. Warnings go to `outcome`.
    pub fn read(
        input: &mut dyn BufRead,
        dialect: Dialect,
        outcome: &mut Outcome,
    ) -> Result<Self, Error> {
        let mut records = Self::for_input(dialect);
        let (mut block, mut number) = (Vec::new(), 1);
        let refuse = |number: usize, why: &str| {
            Error::Refused(format!("standard input, line {number}: {why}"))
        };
        loop {
            block.clear();
            let read = input.take(limits::BUFFER as u64).read_to_end(&mut block);
            let has_more =
                read.map_err(|error| refuse(number, &error.to_string()))? == limits::BUFFER;
            if has_more && let Err(error) = limits::finish_line(input, &mut block) {
                let whole = memchr::memchr_iter(b'\n', &block[..limits::BUFFER]).count();
                return Err(refuse(number + whole, &error.to_string()));
            }
            let unmarked = block.strip_prefix(BYTE_ORDER_MARK).filter(|_| number == 1);
            let mut lines = unmarked.unwrap_or(&block);
            if let Some(count) = records.push_block(lines, dialect) {
                (number, lines) = (number + count, &[]);
            }
            for line in lines.split_inclusive(|&byte| byte == b'\n') {
                if !line.ends_with(b"\n") {
                    let warning =
                        format!("standard input, line {number}: ignored, since no newline ends it");
                    outcome.say(Level::Warning, warning); // §20.3.1
                    return Ok(records);
                }
                let line = unframe(line);
                let is_hint = number == 1 && dialect.is_separator_hint(line);
                if number == 1 && dialect.loose && line.contains(&b'\r') {
                    return Err(refuse(number, crate::replay::CR_ALONE));
                } else if let Some(why) = lost_row(line, dialect) {
                    outcome.say(
                        Level::Warning,
                        format!("standard input, line {number}: ignored, since {why}"),
                    );
                } else if !is_hint {
                    let pushed = records.push_input(line, dialect);
                    pushed.map_err(|why| refuse(number, why))?;
                }
                number += 1;
            }
            if !has_more {
                return Ok(records);
            }
        }
    }

    /// The other variant that the first lines look like, as rows that `read` printed.
    pub(crate) fn likely_variant(&self, read_as: Dialect) -> Option<Variant> {
        let mut rows = lines_in(&self.text)
            .filter(|line| !line.starts_with('#'))
            .take(1000);
        rows.find_map(|line| {
            let (key, values) = self.dialect.cut(line);
            let key = self.dialect.decode(key);
            // Keys may well hold commas and pipes.
            let is_telling = |other: char| values.is_empty() || other.is_control();
            Variant::ALL.into_iter().find(|variant| {
                let other = variant.delimiter();
                other != read_as.delimiter && key.contains(other) && is_telling(other)
            })
        })
    }
}

/// Why a line of a loose file gives no record, if it looks like a row.
fn lost_row(line: &[u8], dialect: Dialect) -> Option<&'static str> {
    let line = str::from_utf8(line)
        .ok()
        .filter(|it| dialect.loose && is_skipped(it, dialect))?;
    let (key, values) = line.split_once(dialect.delimiter)?;
    match key.starts_with('#') {
        true => (!key.starts_with("# ")).then_some("a line that begins with # is a comment"),
        false => values
            .contains(|it| it != dialect.delimiter)
            .then_some("its key is empty"),
    }
}

fn is_skipped(line: &str, dialect: Dialect) -> bool {
    match line.starts_with('#') {
        true => !marker::is_reserved(dialect.cut(line).0),
        false => dialect.split(line).next().is_none_or(|key| key.is_empty()),
    }
}

impl FromIterator<Record> for Records {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut list = Self::default();
        records.into_iter().for_each(|record| list.push(&record));
        list
    }
}
