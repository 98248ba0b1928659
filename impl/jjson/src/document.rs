//! A document whose header has been read.

use crate::cursor::Cursor;
use crate::{Cell, Code, Error, Events, Header, Result, Rows};

/// A borrowed document. Opening it reads the header and no row.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    header: Header<'a>,
    count: usize,
    rows: Cursor<'a>,
}

impl<'a> Document<'a> {
    /// Reads the version, the schemas and the row count.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut rows = Cursor::new(bytes);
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
        let mut cell = Cell::List(self.rows()?);
        for (depth, &(row, name)) in path.iter().enumerate() {
            cell = match cell {
                Cell::List(rows) => rows.row(row).and_then(|row| row.get(name)),
                Cell::Value(_) => Err(Error::new(Code::NoSuchCell, "the column is not a list")),
            }
            .map_err(|error| error.in_lists(path[..depth].iter().copied()))?;
        }
        Ok(cell)
    }
}
