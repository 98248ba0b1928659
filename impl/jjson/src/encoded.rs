//! The encoder's output. Length lines and long padding are kept aside until the bytes are asked
//! for, so that deep nesting moves no bytes and a wide column costs no memory.

use std::io::{self, Read, Write};

use crate::field::BREAK;
use crate::{Code, Error, Result};

/// Padding longer than this is recorded instead of stored.
const INLINE_PADDING: usize = 256;

/// A finished document.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    stored: Vec<u8>,
    /// What belongs at each offset of `stored`, in order.
    inserts: Vec<(usize, Insert)>,
    /// The length of the document so far, inserts included.
    length: usize,
}

#[derive(Clone, Copy, Debug)]
enum Insert {
    Padding(usize),
    /// A count line, after a length line unless the rows are the document's own.
    Lines(Option<usize>, usize),
}

impl Insert {
    fn size(self) -> usize {
        match self {
            Self::Padding(size) => size,
            Self::Lines(length, count) => length.map_or(0, line_length) + line_length(count),
        }
    }

    fn write_to(self, mut out: impl Write) -> io::Result<()> {
        match self {
            Self::Padding(size) => {
                io::copy(&mut io::repeat(BREAK).take(size as u64), &mut out).map(drop)
            }
            Self::Lines(length, count) => length.into_iter().chain([count]).try_for_each(|it| {
                out.write_all(itoa::Buffer::new().format(it).as_bytes())?;
                out.write_all(b"\n")
            }),
        }
    }
}

impl Encoded {
    /// The length of the document in bytes.
    pub fn size(&self) -> usize {
        self.length
    }

    /// Streams the document.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let mut written = 0;
        for &(offset, insert) in &self.inserts {
            out.write_all(&self.stored[written..offset])?;
            written = offset;
            insert.write_to(&mut out)?;
        }
        out.write_all(&self.stored[written..])
    }

    /// The document as one buffer. Fails if that much memory is not to be had.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        self.clone().into_vec()
    }

    /// As [`Self::to_vec`], in the memory that it has already.
    pub fn into_vec(self) -> Result<Vec<u8>> {
        let too_large = || Error::new(Code::TooLarge, format!("it has {} bytes", self.length));
        let (mut end, mut free, mut bytes) = (self.stored.len(), self.length, self.stored);
        bytes
            .try_reserve_exact(free - end)
            .map_err(|_| too_large())?;
        bytes.resize(free, BREAK);
        // From the back, so that each piece moves once and overwrites none that is yet to move.
        for &(offset, insert) in self.inserts.iter().rev() {
            bytes.copy_within(offset..end, free - (end - offset));
            (end, free) = (offset, free - (end - offset) - insert.size());
            insert
                .write_to(&mut bytes[free..])
                .map_err(|_| too_large())?;
        }
        Ok(bytes)
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.stored.extend_from_slice(bytes);
        self.length += bytes.len();
    }

    /// Appends a value and the break bytes that fill its field, or nothing if they cannot fit.
    pub(crate) fn push_field(&mut self, value: &[u8], size: usize) -> Result<()> {
        // [JJSON-HUGE-SIZE] No object can have more than `isize::MAX` bytes.
        isize::try_from(self.length.saturating_add(size)).or(Err(Code::TooLarge))?;
        self.push(value);
        let padding = size - value.len();
        match padding {
            ..=INLINE_PADDING => self.stored.resize(self.stored.len() + padding, BREAK),
            _ => self
                .inserts
                .push((self.stored.len(), Insert::Padding(padding))),
        }
        self.length += padding;
        Ok(())
    }

    /// Marks where rows begin. Their count, and their length, are known only when they end.
    pub(crate) fn begin_rows(&mut self) -> RowsStart {
        self.inserts.push((self.stored.len(), Insert::Padding(0)));
        RowsStart {
            insert: self.inserts.len() - 1,
            length: self.length,
        }
    }

    pub(crate) fn end_rows(&mut self, start: RowsStart, count: usize, nested: bool) {
        self.length += line_length(count);
        // [JJSON-LIST-LENGTH]
        let length = nested.then_some(self.length - start.length);
        self.length += length.map_or(0, line_length);
        self.inserts[start.insert].1 = Insert::Lines(length, count);
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RowsStart {
    insert: usize,
    length: usize,
}

/// The bytes in a number's line, with the line feed.
fn line_length(number: usize) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 2
}
