//! Streaming JSON output.

use std::io::{self, Write};

use crate::{Cell, Document, Error, Event, Events, Header, Kind, Row, Value};

/// Writes JSON as it reads. A fault in the document surfaces as an [`io::Error`] that wraps an
/// [`Error`], after partial output; validate first to print all or nothing.
#[derive(Debug)]
pub struct Printer<W> {
    out: W,
    plain: bool,
    lines: bool,
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

impl<W: Write> Printer<W> {
    /// A printer of the mapping, on one line.
    pub fn new(out: W) -> Self {
        Self {
            out,
            plain: false,
            lines: false,
        }
    }

    /// Leaves out the schemas, and prints every `i` and `f` value as a JSON number.
    pub fn plain(mut self, plain: bool) -> Self {
        self.plain = plain;
        self
    }

    /// Puts each schema and each outermost row on a line of its own.
    pub fn lines(mut self, lines: bool) -> Self {
        self.lines = lines;
        self
    }

    /// Prints a whole document.
    pub fn document(&mut self, document: &Document<'_>) -> io::Result<()> {
        if self.plain {
            return self.rows(document.events(), self.lines);
        }
        self.put("{\"schemas\":")?;
        self.header(document.header())?;
        self.put(",\"rows\":")?;
        self.rows(document.events(), self.lines)?;
        self.put("}")
    }

    /// Prints one row as an object.
    pub fn row(&mut self, row: &Row<'_>) -> io::Result<()> {
        for (index, (column, cell)) in row.schema().columns().iter().zip(row.cells()).enumerate() {
            self.put(if index == 0 { "{" } else { "," })?;
            self.key(column.name())?;
            match cell? {
                Cell::Value(value) => self.value(value)?,
                Cell::List(rows) => self.rows(rows.events(), false)?,
            }
        }
        self.put("}")
    }

    /// Prints a value, or a list as an array of rows.
    pub fn cell(&mut self, cell: &Cell<'_>) -> io::Result<()> {
        match cell {
            Cell::Value(value) => self.value(*value),
            Cell::List(rows) => self.rows(rows.events(), self.lines),
        }
    }

    fn header(&mut self, header: &Header<'_>) -> io::Result<()> {
        for (index, schema) in header.schemas().iter().enumerate() {
            self.put(if index == 0 { "[" } else { "," })?;
            self.put(if self.lines { "\n  " } else { "" })?;
            for (index, column) in schema.columns().iter().enumerate() {
                self.put(if index == 0 {
                    "[{\"name\":"
                } else {
                    ",{\"name\":"
                })?;
                serde_json::to_writer(&mut self.out, column.name())?;
                match column.kind() {
                    Kind::Sized(ty, size) => {
                        write!(self.out, r#","type":"{}","size":"{size}"}}"#, ty.letter())?
                    }
                    Kind::List(n) => write!(self.out, r#","type":"list","schema":"{n}"}}"#)?,
                }
            }
            self.put("]")?;
        }
        self.put(if self.lines { "\n]" } else { "]" })
    }

    fn rows(&mut self, events: Events<'_>, lines: bool) -> io::Result<()> {
        self.put("[")?;
        let (mut depth, mut first) = (0usize, true);
        for event in events {
            let event = event?;
            if !first && !matches!(event, Event::RowEnd | Event::ListEnd) {
                self.put(",")?;
            }
            first = matches!(event, Event::RowStart | Event::ListStart { .. });
            match event {
                Event::RowStart => self.put(if lines && depth == 0 { "\n  {" } else { "{" })?,
                Event::RowEnd => self.put("}")?,
                Event::Value { column, value, .. } => {
                    self.key(column.name())?;
                    self.value(value)?;
                }
                Event::ListStart { column } => {
                    depth += 1;
                    self.key(column.name())?;
                    self.put("[")?;
                }
                Event::ListEnd => {
                    depth -= 1;
                    self.put("]")?;
                }
            }
        }
        self.put(if lines && !first { "\n]" } else { "]" })
    }

    fn key(&mut self, name: &str) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, name)?;
        self.put(":")
    }

    fn value(&mut self, value: Value<'_>) -> io::Result<()> {
        match value {
            Value::Int(int) if self.plain => write!(self.out, "{int}"),
            Value::Float(float) if float == 0.0 && float.is_sign_negative() && !self.plain => {
                self.put("\"-0\"")
            }
            Value::Float(float) => Ok(serde_json::to_writer(&mut self.out, &float)?),
            Value::Text(text) => Ok(serde_json::to_writer(&mut self.out, text)?),
            Value::Bool(bool) => write!(self.out, "{bool}"),
            // Digits, hex and dates need no escapes.
            _ => write!(self.out, "\"{value}\""),
        }
    }

    fn put(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }
}
