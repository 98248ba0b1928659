//! Lazy reading: rows by arithmetic where the schema allows, and lists opened only on request.
//! A fault in a part that is never asked for goes unreported.

use crate::cursor::Cursor;
use crate::error::quote;
use crate::{Code, Column, Error, Events, Header, Kind, Result, Schema, Value};

/// The rows of a document or of a list.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'d> {
    header: &'d Header<'d>,
    schema: &'d Schema<'d>,
    count: usize,
    cursor: Cursor<'d>,
}

/// One row, whose extent and separator have been checked.
#[derive(Clone, Copy, Debug)]
pub struct Row<'d> {
    header: &'d Header<'d>,
    schema: &'d Schema<'d>,
    index: usize,
    cursor: Cursor<'d>,
}

/// What a row holds in one column.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'d> {
    /// The value of a sized column.
    Value(Value<'d>),
    /// The unread rows of a list column.
    List(Rows<'d>),
}

impl<'d> Cell<'d> {
    /// A row of this cell, which must be a list.
    pub fn row(&self, index: usize) -> Result<Row<'d>> {
        match self {
            Self::List(rows) => rows.row(index),
            Self::Value(_) => Err(Error::new(Code::NoSuchCell, "the column is not a list")),
        }
    }
}

impl<'d> Rows<'d> {
    #[inline(always)]
    pub(crate) fn new(
        header: &'d Header<'d>,
        schema: usize,
        count: usize,
        cursor: Cursor<'d>,
    ) -> Result<Self> {
        let schema = header.numbered(schema);
        let start = cursor.position();
        let bytes = start..start + cursor.rest().len();
        schema.layout.check_fit(count, bytes)?;
        Ok(Self {
            header,
            schema,
            count,
            cursor,
        })
    }

    /// The number of rows. It is at most half the bytes present, so it is safe to allocate by.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The schema of each row.
    pub fn schema(&self) -> &'d Schema<'d> {
        self.schema
    }

    /// A row, counted from 0: in constant time if the schema has a stride, and otherwise by
    /// stepping over the rows before it.
    pub fn row(&self, index: usize) -> Result<Row<'d>> {
        check_index(index, self.count)?;
        let mut rows = self.iter();
        if let Some(stride) = self.schema.stride() {
            // [JJSON-STRIDE]
            rows.cursor.skip(index * stride)?;
            rows.index = index;
        }
        while rows.index < index {
            rows.step()?;
        }
        rows.step()
    }

    /// Each row in turn. The iterator ends after the first error.
    #[inline]
    pub fn iter(&self) -> RowIter<'d> {
        RowIter {
            header: self.header,
            schema: self.schema,
            count: self.count,
            cursor: self.cursor,
            index: 0,
        }
    }

    /// A full read of these rows and all that they hold.
    pub fn events(&self) -> Events<'d> {
        Events::new(self.header, self.schema, self.count, self.cursor)
    }
}

pub(crate) fn check_index(index: usize, count: usize) -> Result<()> {
    if index < count {
        return Ok(());
    }
    let detail = format!("the row count is {count}, and rows count from 0");
    Err(Error::new(Code::NoSuchCell, detail).in_row(index))
}

/// The iterator of [`Rows::iter`].
#[derive(Clone, Debug)]
pub struct RowIter<'d> {
    header: &'d Header<'d>,
    schema: &'d Schema<'d>,
    count: usize,
    cursor: Cursor<'d>,
    index: usize,
}

impl<'d> RowIter<'d> {
    #[inline(always)]
    fn step(&mut self) -> Result<Row<'d>> {
        let row = Row::read_from(self.header, self.schema, self.index, &mut self.cursor)?;
        self.index += 1;
        if self.index == self.count {
            self.cursor.finish()?;
        }
        Ok(row)
    }
}

impl<'d> Iterator for RowIter<'d> {
    type Item = Result<Row<'d>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let count = self.count;
        if self.index == count {
            return None;
        }
        self.cursor.look_ahead();
        Some(self.step().inspect_err(|_| self.index = count))
    }
}

#[inline(always)]
fn skip_columns(cursor: &mut Cursor<'_>, columns: &[Column<'_>]) -> Result<()> {
    for column in columns {
        match column.kind() {
            Kind::Sized(_, size) => cursor.skip(size.bytes()),
            // [JJSON-LIST-SKIP]
            Kind::List(_) => cursor.list().map(drop),
        }
        .map_err(|error| error.in_column(column.name()))?;
    }
    Ok(())
}

impl<'d> Row<'d> {
    /// Steps over the row under the cursor.
    #[inline(always)]
    pub(crate) fn read_from(
        header: &'d Header<'d>,
        schema: &'d Schema<'d>,
        index: usize,
        cursor: &mut Cursor<'d>,
    ) -> Result<Self> {
        let row = Self {
            header,
            schema,
            index,
            cursor: *cursor,
        };
        match schema.stride() {
            Some(stride) => cursor.skip(stride - 1),
            None => skip_columns(cursor, schema.columns()),
        }
        .and_then(|()| cursor.separator())
        .map_err(|error| error.in_row(index))?;
        Ok(row)
    }

    /// Its schema.
    pub fn schema(&self) -> &'d Schema<'d> {
        self.schema
    }

    /// The cell of the column with this name.
    pub fn get(&self, name: &str) -> Result<Cell<'d>> {
        match self.schema.index_of(name) {
            Some(index) => self.cell(index),
            None => Err(self.no_column(&quote(name.as_bytes()))),
        }
    }

    /// Goes from the column with this name down a path of rows and column names.
    pub fn follow(&self, name: &str, path: &[(usize, &str)]) -> Result<Cell<'d>> {
        let mut cell = self.get(name)?;
        for (depth, &(row, column)) in path.iter().enumerate() {
            cell = cell
                .row(row)
                .and_then(|row| row.get(column))
                .map_err(|error| {
                    error.in_lists([&[(self.index, name)], &path[..depth]].concat().into_iter())
                })?;
        }
        Ok(cell)
    }

    /// The cell of a column, counted from 0: in constant time up to the row's first list.
    pub fn cell(&self, index: usize) -> Result<Cell<'d>> {
        let columns = self.schema.columns();
        let column = columns.get(index);
        let column = column.ok_or_else(|| self.no_column(&index.to_string()))?;
        let (fixed, offset) = self.schema.layout.fixed_offset(index);
        let mut row = *self;
        // [JJSON-STRIDE]
        row.cursor.skip(offset)?;
        skip_columns(&mut row.cursor, &columns[fixed..index])?;
        row.read(column)
    }

    /// Each cell in turn. A bad value does not hide the cells after it.
    #[inline(always)]
    pub fn cells(&self) -> Cells<'d> {
        Cells {
            row: *self,
            columns: self.schema.columns().iter(),
        }
    }

    fn no_column(&self, name: &str) -> Error {
        Error::new(Code::NoSuchCell, format!("there is no column {name}")).in_row(self.index)
    }

    /// Reads the cell under the cursor, and moves past it.
    #[inline(always)]
    fn read(&mut self, column: &Column<'_>) -> Result<Cell<'d>> {
        match column.kind() {
            Kind::Sized(ty, size) => self.cursor.value(*ty, size).map(|(_, v)| Cell::Value(v)),
            Kind::List(schema) => self.open_list(*schema).map(Cell::List),
        }
        .map_err(|error| error.in_row(self.index).in_column(column.name()))
    }

    #[inline(always)]
    fn open_list(&mut self, schema: usize) -> Result<Rows<'d>> {
        let mut cursor = self.cursor.list()?;
        let count = cursor.count()?;
        Rows::new(self.header, schema, count, cursor)
    }
}

/// The iterator of [`Row::cells`].
#[derive(Clone, Debug)]
pub struct Cells<'d> {
    row: Row<'d>,
    columns: std::slice::Iter<'d, Column<'d>>,
}

impl<'d> Iterator for Cells<'d> {
    type Item = Result<Cell<'d>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let column = self.columns.next()?;
        Some(self.row.read(column))
    }
}
