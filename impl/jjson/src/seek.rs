//! Reading one row of a file that is never loaded.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use crate::cursor::Cursor;
use crate::lazy::check_index;
use crate::{Document, Row};

/// Reads the lines up to the row count, which is all that [`Document::open`] needs.
pub fn read_header(mut source: impl BufRead) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    source.read_until(b'\n', &mut header)?;
    loop {
        let start = header.len();
        source.read_until(b'\n', &mut header)?;
        if header.get(start) != Some(&b'#') {
            return Ok(header);
        }
    }
}

impl Document<'_> {
    /// Fetches one row from `source`, the whole document of which this is the header. Gives `None`
    /// if the rows have no stride. A refusal is an [`io::Error`] that wraps an [`crate::Error`].
    pub fn seek_row<'d>(
        &'d self,
        mut source: impl Read + Seek,
        index: usize,
        buffer: &'d mut Vec<u8>,
    ) -> io::Result<Option<Row<'d>>> {
        let schema = self.header().numbered(1);
        let Some(stride) = schema.stride() else {
            return Ok(None);
        };
        let first = self.rows.position();
        let length = usize::try_from(source.seek(SeekFrom::End(0))?).map_err(io::Error::other)?;
        schema.layout.check_fit(self.count, first..length)?;
        check_index(index, self.count)?;

        // [JJSON-STRIDE]
        let start = first + index * stride;
        source.seek(SeekFrom::Start(start as u64))?;
        buffer.resize(stride, 0);
        source.read_exact(buffer)?;
        let mut cursor = Cursor::at(start, buffer);
        Ok(Some(Row::read_from(
            self.header(),
            schema,
            index,
            &mut cursor,
        )?))
    }
}
