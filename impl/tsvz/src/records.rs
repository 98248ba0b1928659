//! Records on their way to a store, from arguments, standard input or a request.

use std::borrow::Cow;
use std::io::BufRead;

use crate::dialect::{BYTE_ORDER_MARK, unframe};
use crate::{Dialect, Draft, Error, Level, Outcome, limits, marker};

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
            is_marker: marker::is_reserved(&record.key),
            ..record
        } // §20.2.1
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
        let is_marker = line
            .split(dialect.delimiter)
            .next()
            .is_some_and(marker::is_reserved);
        Self {
            key,
            values,
            is_marker,
        }
    }

    /// Appends the encoded first field.
    pub(crate) fn push_key(&self, dialect: Dialect, text: &mut String) {
        if self.is_marker {
            text.push_str(&self.key);
        } else {
            dialect.encode_key(&self.key, text);
        }
    }

    /// Appends the record as a line.
    pub fn push_line(&self, dialect: Dialect, text: &mut String) {
        self.push_key(dialect, text);
        dialect.push_values(&self.values, text);
        text.push_str(crate::dialect::line_end(text));
    }
}

/// A list of records, kept as text so that a bulk write costs little more than its size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Records {
    lines: String,
}

impl Records {
    /// Its tokens leave no raw CR to be mistaken for a line end.
    fn storage() -> Dialect {
        Dialect::tabs(Draft::Revised)
    }

    /// Adds a record at the end.
    pub fn push(&mut self, record: &Record) {
        record.push_line(Self::storage(), &mut self.lines);
    }

    /// The records in order.
    pub fn iter(&self) -> impl Iterator<Item = Record> + '_ {
        self.lines
            .lines()
            .map(|line| Record::decode(line, Self::storage()))
    }

    /// Each record's key, at a fraction of the cost of the whole record.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let keys = self
            .lines
            .lines()
            .filter_map(|line| line.split('\t').next());
        keys.map(|key| Self::storage().decode(key))
    }

    /// The records as lines of a part.
    pub fn encode(&self, dialect: Dialect) -> String {
        let mut text = String::new();
        self.iter()
            .for_each(|record| record.push_line(dialect, &mut text));
        text
    }

    /// Takes one line of bulk input. Comments and lines without a key give no record.
    pub(crate) fn push_input(&mut self, line: &[u8], dialect: Dialect) -> Result<(), &'static str> {
        let text = String::from_utf8_lossy(line);
        let record = Record::decode(&text, dialect);
        if !record.is_marker && (text.starts_with('#') || record.key.is_empty()) {
            return Ok(()); // §20.3.1
        }
        if text.as_bytes() != line {
            return Err("not UTF-8");
        }
        if dialect.ends_in_quotes(&text) {
            return Err("a quoted field is not closed; write a line break as <LF>");
        }
        self.push(&record);
        Ok(())
    }

    /// Reads the bulk input of `set -` or `delete -` to its end. Warnings go to `outcome`.
    pub fn read(
        input: &mut dyn BufRead,
        dialect: Dialect,
        outcome: &mut Outcome,
    ) -> Result<Self, Error> {
        let mut records = Self::default();
        let mut line = Vec::new();
        for number in 1_u64.. {
            let refuse =
                |why: &str| Error::Refused(format!("standard input, line {number}: {why}"));
            limits::read_line(input, &mut line).map_err(|error| refuse(&error.to_string()))?;
            if !line.ends_with(b"\n") {
                if !line.is_empty() {
                    let warning =
                        format!("standard input, line {number}: ignored, since no newline ends it");
                    outcome.say(Level::Warning, warning); // §20.3.1
                }
                break;
            }
            let content = line
                .strip_prefix(BYTE_ORDER_MARK)
                .filter(|_| number == 1)
                .unwrap_or(&line);
            records
                .push_input(unframe(content), dialect)
                .map_err(refuse)?;
        }
        Ok(records)
    }
}

impl FromIterator<Record> for Records {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut list = Self::default();
        records.into_iter().for_each(|record| list.push(&record));
        list
    }
}
