//! Writing a document one value at a time.

use std::mem;

use crate::encoded::RowsStart;
use crate::field::BREAK;
use crate::{Code, Column, Encoded, Error, Header, Kind, Result, Schema, Size, Value};

/// Takes the values of each row in column order. A call that fails changes nothing.
///
/// ```
/// use wireproof_jjson::{Column, Encoder, Header, Kind};
///
/// let header = Header::new(vec![vec![Column::new("children", Kind::List(1))?]])?;
/// let mut encoder = Encoder::new(&header);
/// encoder.begin_list()?;
/// encoder.end_list()?;
/// encoder.end_row()?;
/// assert_eq!(encoder.finish()?.to_vec()?, b"0.6\n#children:1\n1\n2\n0\n\n");
/// # Ok::<(), wireproof_jjson::Error>(())
/// ```
#[derive(Debug)]
pub struct Encoder<'h> {
    header: &'h Header<'h>,
    out: Encoded,
    list: List<'h>,
    outer: Vec<List<'h>>,
    spelling: String,
}

#[derive(Debug)]
struct List<'h> {
    schema: &'h Schema<'h>,
    start: RowsStart,
    row: usize,
    column: usize,
}

impl<'h> List<'h> {
    fn begin(schema: &'h Schema<'h>, out: &mut Encoded) -> Self {
        Self {
            schema,
            start: out.begin_rows(),
            row: 0,
            column: 0,
        }
    }

    fn next_column(&self) -> Option<&'h Column<'h>> {
        self.schema.columns().get(self.column)
    }
}

impl<'h> Encoder<'h> {
    /// Starts a document with no rows.
    pub fn new(header: &'h Header<'h>) -> Self {
        let mut out = Encoded::default();
        out.push(header.to_string().as_bytes());
        Self {
            header,
            list: List::begin(header.numbered(1), &mut out),
            out,
            outer: Vec::new(),
            spelling: String::new(),
        }
    }

    /// The schema of the row being written.
    pub fn schema(&self) -> &'h Schema<'h> {
        self.list.schema
    }

    /// The column to be written next, or `None` if the row is full.
    pub fn next_column(&self) -> Option<&'h Column<'h>> {
        self.list.next_column()
    }

    /// Writes the next column, which must be sized and of the value's type.
    pub fn value(&mut self, value: Value<'_>) -> Result<()> {
        match self.next_column().map(Column::kind) {
            Some(Kind::Sized(ty, size)) if *ty == value.type_of() => self.field(value, size),
            Some(_) => Err(Code::WrongType.into()),
            None => Err(Code::ExtraValue.into()),
        }
        .map_err(|error| self.in_cell(error))?;
        self.list.column += 1;
        Ok(())
    }

    fn field(&mut self, value: Value<'_>, size: &Size) -> Result<()> {
        let bytes = match value {
            // [JJSON-BYTES-EXACT]
            Value::Bytes(bytes) if bytes.len() != size.bytes() => {
                return Err(wrong_length(Code::BytesLength, bytes, size));
            }
            // [JJSON-BREAK-IN-VALUE]
            Value::Text(text) if memchr::memchr(BREAK, text.as_bytes()).is_some() => {
                return Err(Error::found(Code::BreakInValue, text));
            }
            // [JJSON-FLOAT-FINITE]
            Value::Float(float) if !float.is_finite() => return Err(Code::FloatRange.into()),
            Value::Bytes(bytes) => bytes,
            Value::Text(text) => text.as_bytes(),
            _ => value.spell(&mut self.spelling).as_bytes(),
        };
        // [JJSON-TOO-LONG]
        if bytes.len() > size.bytes() {
            return Err(wrong_length(Code::TooLong, bytes, size));
        }
        self.out.push_field(bytes, size.bytes())
    }

    /// Enters the next column, which must be a list. Rows then go into that list.
    pub fn begin_list(&mut self) -> Result<()> {
        let schema = match self.next_column().map(Column::kind) {
            Some(Kind::List(schema)) => self.header.numbered(*schema),
            Some(_) => return Err(self.in_cell(Code::WrongType.into())),
            None => return Err(self.in_cell(Code::ExtraValue.into())),
        };
        let inner = List::begin(schema, &mut self.out);
        // [JJSON-DEPTH]
        self.outer.push(mem::replace(&mut self.list, inner));
        Ok(())
    }

    /// Leaves the innermost list, whose last row must have ended.
    pub fn end_list(&mut self) -> Result<()> {
        self.between_rows()?;
        let outer = self.outer.pop().ok_or(Code::Unbalanced)?;
        let inner = mem::replace(&mut self.list, outer);
        self.out.end_rows(inner.start, inner.row, true);
        self.list.column += 1;
        Ok(())
    }

    /// Ends a row, every column of which must have been written.
    pub fn end_row(&mut self) -> Result<()> {
        // [JJSON-MISSING-VALUE]
        if self.next_column().is_some() {
            return Err(self.in_cell(Code::MissingValue.into()));
        }
        // [JJSON-SEPARATOR]
        self.out.push(b"\n");
        self.list.row += 1;
        self.list.column = 0;
        Ok(())
    }

    /// Ends the document. Every row and list must have ended.
    pub fn finish(mut self) -> Result<Encoded> {
        self.between_rows()?;
        if !self.outer.is_empty() {
            return Err(self.in_row(Code::Unbalanced.into()));
        }
        self.out.end_rows(self.list.start, self.list.row, false);
        Ok(self.out)
    }

    fn between_rows(&self) -> Result<()> {
        match self.list.column {
            0 => Ok(()),
            _ => Err(self.in_cell(Error::new(Code::Unbalanced, "a row has not ended"))),
        }
    }

    /// Gives an error the position of the row being written.
    pub(crate) fn in_row(&self, error: Error) -> Error {
        let place = |list: &List<'h>| (list.row, list.next_column().map_or("", Column::name));
        error
            .in_row(self.list.row)
            .in_lists(self.outer.iter().map(place))
    }

    /// Gives an error the position of the column to be written next.
    pub(crate) fn in_cell(&self, error: Error) -> Error {
        match self.next_column() {
            Some(column) => self.in_row(error).in_column(column.name()),
            None => self.in_row(error),
        }
    }
}

fn wrong_length(code: Code, value: &[u8], size: &Size) -> Error {
    Error::new(code, format!("{} bytes in a column of {size}", value.len()))
}
