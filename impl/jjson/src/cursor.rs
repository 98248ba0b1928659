//! The one place where input is sliced. Every read checks its bounds.

use crate::error::quote;
use crate::{Code, Error, Result, Size, Type, Value, number};

/// The unread part of a document or of one list in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the whole document at which `rest` ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over bytes that start at this offset of their document.
    pub(crate) fn at(offset: usize, bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            end: offset + bytes.len(),
        }
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    #[inline]
    pub(crate) fn skip(&mut self, length: usize) -> Result<()> {
        match self.take(length) {
            Some(_) => Ok(()),
            None => Err(Error::from(Code::ShortRow).at(self.end)),
        }
    }

    /// The bytes up to the next line feed, which is consumed too.
    pub(crate) fn line(&mut self) -> Option<&'a [u8]> {
        let length = memchr::memchr(b'\n', self.rest)?;
        self.take(length + 1).map(|line| &line[..length])
    }

    #[inline]
    fn number_line(&mut self, code: Code) -> Result<usize> {
        let (digits, after) = number::split_digits(self.rest);
        match (number::natural(digits), after) {
            (Some(number), [b'\n', rest @ ..]) => {
                self.rest = rest;
                Ok(number)
            }
            _ => Err(self.bad_line(code)),
        }
    }

    #[cold]
    fn bad_line(mut self, code: Code) -> Error {
        let start = self.position();
        let detail = match self.line() {
            Some(line) => quote(line),
            None if self.rest.is_empty() => "nothing is left".to_owned(),
            None => format!("{} has no line feed", quote(self.rest)),
        };
        Error::new(code, detail).at(start)
    }

    #[inline]
    pub(crate) fn count(&mut self) -> Result<usize> {
        // [JJSON-COUNT]
        self.number_line(Code::Count)
    }

    /// Steps over a list, and returns a cursor confined to its value.
    #[inline]
    pub(crate) fn list(&mut self) -> Result<Self> {
        let start = self.position();
        let length = self.number_line(Code::ListLength)?;
        // [JJSON-LIST-LENGTH]
        let Some(rest) = self.take(length) else {
            let detail = format!("it is more than the {} bytes left", self.rest.len());
            return Err(Error::new(Code::ListLength, detail).at(start));
        };
        let end = self.position();
        Ok(Self { rest, end })
    }

    /// Reads a field, and returns it with its value.
    #[inline(always)]
    pub(crate) fn value(&mut self, ty: Type, size: &Size) -> Result<(&'a [u8], Value<'a>)> {
        let start = self.position();
        // [JJSON-FIELD] [JJSON-UNESCAPED] The size alone ends a field, whatever bytes it holds.
        // [JJSON-ROW-COMPLETE]
        let Some(field) = self.take(size.bytes()) else {
            return Err(self.short_field());
        };
        match Value::parse(ty, ty.spelling(field)) {
            Ok(value) => Ok((field, value)),
            Err(error) => Err(error.at(start)),
        }
    }

    #[cold]
    fn short_field(self) -> Error {
        let detail = format!(
            "the field needs more than the {} bytes left",
            self.rest.len()
        );
        Error::new(Code::ShortRow, detail).at(self.position())
    }

    #[inline]
    pub(crate) fn separator(&mut self) -> Result<()> {
        // [JJSON-SEPARATOR]
        let [b'\n', rest @ ..] = self.rest else {
            let error = match self.rest.first() {
                Some(&byte) => Error::found(Code::Separator, [byte]),
                None => Code::Separator.into(),
            };
            return Err(error.at(self.position()));
        };
        self.rest = rest;
        Ok(())
    }

    /// Checks that the last row has used up the bytes.
    #[inline]
    pub(crate) fn finish(&self) -> Result<()> {
        if self.rest.is_empty() {
            return Ok(());
        }
        let detail = format!("{} follows the rows counted", quote(self.rest));
        // [JJSON-COUNT-MATCH]
        Err(Error::new(Code::CountMismatch, detail).at(self.position()))
    }
}
