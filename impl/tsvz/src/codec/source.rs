//! Buffered reading of any range of a file.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

const BUFFER: u64 = crate::limits::BUFFER as u64;

/// The first bytes of a file, of which one range at a time is read.
pub(crate) struct Source<R> {
    reader: BufReader<R>,
    length: u64,
    position: u64,
    end: u64,
    /// From here on, bytes are handed out one at a time.
    trickle_from: u64,
    /// A decoder would pass this off as corrupt data.
    error: Option<io::Error>,
}

impl<R: Read + Seek> Source<R> {
    pub fn new(mut file: R, length: u64) -> io::Result<Self> {
        file.rewind()?;
        let reader = BufReader::with_capacity(length.clamp(1, BUFFER) as usize, file);
        Ok(Self {
            reader,
            length,
            position: 0,
            end: length,
            trickle_from: u64::MAX,
            error: None,
        })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn select(&mut self, range: Range<u64>) -> io::Result<()> {
        self.reader
            .seek_relative(range.start as i64 - self.position as i64)?;
        (self.position, self.end, self.trickle_from) = (range.start, range.end, u64::MAX);
        Ok(())
    }

    /// Makes a decoder give out all that it can before it meets the bytes after `position`.
    pub(super) fn trickle_from(&mut self, position: u64) {
        self.trickle_from = position;
    }

    /// Fails if the file itself could not be read since the last call.
    pub(super) fn check(&mut self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Hands a range to `visit` piece by piece, with each piece's offset, until it has an answer.
    pub(super) fn scan<T>(
        &mut self,
        range: Range<u64>,
        mut visit: impl FnMut(u64, &[u8]) -> Option<T>,
    ) -> io::Result<Option<T>> {
        self.select(range)?;
        loop {
            let offset = self.position;
            let bytes = self.fill_buf()?;
            let count = bytes.len();
            if count == 0 {
                return Ok(None);
            }
            if let Some(answer) = visit(offset, bytes) {
                return Ok(Some(answer));
            }
            self.consume(count);
        }
    }

    pub fn copy(&mut self, range: Range<u64>, mut sink: impl FnMut(&[u8])) -> io::Result<()> {
        let visit = |_, bytes: &[u8]| {
            sink(bytes);
            None::<()>
        };
        self.scan(range, visit).map(drop)
    }

    pub fn bytes_in(&mut self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(range, |piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }

    /// The offset after the last byte of a range that is `wanted`, or else the range's start.
    pub fn after_last(
        &mut self,
        range: Range<u64>,
        wanted: impl Fn(u8) -> bool,
    ) -> io::Result<u64> {
        let mut end = range.end;
        // It is nearly always the very last byte.
        let mut step = 1;
        while end > range.start {
            let start = end.saturating_sub(step).max(range.start);
            let mut found = None;
            self.scan(start..end, |offset, bytes| {
                found = bytes
                    .iter()
                    .rposition(|&byte| wanted(byte))
                    .map(|at| offset + at as u64 + 1)
                    .or(found);
                None::<()>
            })?;
            if let Some(found) = found {
                return Ok(found);
            }
            (end, step) = (start, BUFFER);
        }
        Ok(range.start)
    }
}

impl<R: Read> BufRead for Source<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let allowed = self
            .end
            .saturating_sub(self.position)
            .min(self.trickle_from.saturating_sub(self.position).max(1));
        if allowed == 0 {
            return Ok(&[]);
        }
        match self.reader.fill_buf() {
            Ok(bytes) => Ok(&bytes[..(bytes.len() as u64).min(allowed) as usize]),
            Err(error) => Err(io::Error::new(
                error.kind(),
                self.error.insert(error).to_string(),
            )),
        }
    }

    fn consume(&mut self, count: usize) {
        self.reader.consume(count);
        self.position += count as u64;
    }
}

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
