//! Full reading: one pass in document order, with the open lists on a heap stack.

use std::mem;

use crate::cursor::Cursor;
use crate::{Code, Column, Error, Header, Kind, Result, Schema, Value};

/// One step of a full read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'d> {
    /// A row begins.
    RowStart,
    /// A sized column of the current row.
    Value {
        /// Its declaration.
        column: &'d Column<'d>,
        /// The field as written, with its break byte and whatever follows that.
        field: &'d [u8],
        /// What the field holds.
        value: Value<'d>,
    },
    /// A list column of the current row. Its rows follow.
    ListStart {
        /// Its declaration.
        column: &'d Column<'d>,
    },
    /// The innermost list ends.
    ListEnd,
    /// The innermost row ends.
    RowEnd,
}

/// An iterator of [`Event`]s. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Events<'d> {
    header: &'d Header<'d>,
    list: List<'d>,
    /// The enclosing lists, each with the column that leads inward.
    outer: Vec<(List<'d>, &'d Column<'d>)>,
    failed: bool,
}

#[derive(Clone, Debug)]
struct List<'d> {
    schema: &'d Schema<'d>,
    cursor: Cursor<'d>,
    count: usize,
    row: usize,
    /// The unread columns of the row, or `None` between rows.
    columns: Option<std::slice::Iter<'d, Column<'d>>>,
}

impl<'d> List<'d> {
    #[inline]
    fn new(schema: &'d Schema<'d>, count: usize, cursor: Cursor<'d>) -> Self {
        Self {
            schema,
            cursor,
            count,
            row: 0,
            columns: None,
        }
    }
}

impl<'d> Events<'d> {
    pub(crate) fn new(
        header: &'d Header<'d>,
        schema: &'d Schema<'d>,
        count: usize,
        cursor: Cursor<'d>,
    ) -> Self {
        Self {
            header,
            list: List::new(schema, count, cursor),
            outer: Vec::new(),
            failed: false,
        }
    }

    #[inline(always)]
    fn step(&mut self) -> Result<Option<Event<'d>>> {
        let list = &mut self.list;
        let Some(columns) = &mut list.columns else {
            return self.between_rows();
        };
        let row = list.row;
        // [JJSON-ROW-ORDER]
        let Some(column) = columns.next() else {
            list.cursor.separator().map_err(|error| error.in_row(row))?;
            list.columns = None;
            list.row += 1;
            return Ok(Some(Event::RowEnd));
        };
        match column.kind() {
            Kind::Sized(ty, size) => list.cursor.value(*ty, size).map(|(field, value)| {
                Some(Event::Value {
                    column,
                    field,
                    value,
                })
            }),
            Kind::List(schema) => self.enter(column, *schema).map(Some),
        }
        .map_err(|error| error.in_row(row).in_column(column.name()))
    }

    #[inline]
    fn between_rows(&mut self) -> Result<Option<Event<'d>>> {
        let list = &mut self.list;
        if list.row < list.count {
            if list.cursor.rest().is_empty() {
                // [JJSON-COUNT-MATCH]
                let error = Error::new(Code::CountMismatch, "no bytes are left for this row");
                return Err(error.at(list.cursor.position()).in_row(list.row));
            }
            list.cursor.look_ahead();
            list.columns = Some(list.schema.columns().iter());
            return Ok(Some(Event::RowStart));
        }
        list.cursor.finish()?;
        // [JJSON-LIST-MANY] The enclosing row goes on with its own schema and count.
        Ok(self.outer.pop().map(|(outer, _)| {
            self.list = outer;
            Event::ListEnd
        }))
    }

    fn enter(&mut self, column: &'d Column<'d>, schema: usize) -> Result<Event<'d>> {
        let mut cursor = self.list.cursor.list()?;
        let count = cursor.count()?;
        // [JJSON-LIST]
        let inner = List::new(self.header.numbered(schema), count, cursor);
        let outer = mem::replace(&mut self.list, inner);
        // [JJSON-DEPTH]
        self.outer.push((outer, column));
        Ok(Event::ListStart { column })
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        self.failed = true;
        error.in_lists(
            self.outer
                .iter()
                .map(|(list, column)| (list.row, column.name())),
        )
    }
}

impl<'d> Iterator for Events<'d> {
    type Item = Result<Event<'d>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        self.step().map_err(|error| self.fail(error)).transpose()
    }
}
