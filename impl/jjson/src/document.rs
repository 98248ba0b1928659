//! A document whose header has been read.

use crate::cursor::Cursor;
use crate::{Cell, Events, Header, Result, Rows};

/// A borrowed document. Opening it reads the header and no row.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    header: Header<'a>,
    pub(crate) count: usize,
    pub(crate) rows: Cursor<'a>,
}

impl<'a> Document<'a> {
    /// Reads the version, the schemas and the row count.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut rows = Cursor::at(0, bytes);
        let header = Header::read(&mut rows)?;
        let count = rows.count()?;
        Ok(Self {
            header,
            count,
            rows,
        })
    }

    /// Its schemas.
    pub fn header(&self) -> &Header<'a> {
        &self.header
    }

    /// The rows, for lazy reading. Fails at once if their count cannot fit the bytes.
    pub fn rows(&self) -> Result<Rows<'_>> {
        Rows::new(&self.header, 1, self.count, self.rows)
    }

    /// Every row, value and list in document order, each checked as it is reached.
    pub fn events(&self) -> Events<'_> {
        Events::new(&self.header, self.header.numbered(1), self.count, self.rows)
    }

    /// Reads every value, and fails at the first fault.
    pub fn validate(&self) -> Result<()> {
        self.events().try_for_each(|event| event.map(drop))
    }

    /// Follows a path of rows and column names, reading only what lies on it. The empty path
    /// gives the document's own rows.
    pub fn get(&self, path: &[(usize, &str)]) -> Result<Cell<'_>> {
        match path {
            [] => self.rows().map(Cell::List),
            [(row, name), rest @ ..] => self.rows()?.row(*row)?.follow(name, rest),
        }
    }
}
