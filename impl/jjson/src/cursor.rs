//! The one place where input is sliced. Every read checks its bounds.

use crate::error::quote;
use crate::field::Field;
use crate::{Code, Error, Result, Size, Type, Value, number};

/// How many bytes are checked for UTF-8 at once.
const TEXT_BLOCK: usize = 8 << 10;

/// The unread part of a document or of one list in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    /// The offset of `bytes` in the whole document.
    origin: usize,
    /// The unread part of `bytes`.
    at: usize,
    end: usize,
    /// Some of `bytes` that have proved to be text, and where they start.
    text: &'a str,
    text_at: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over bytes that start at this offset of their document.
    pub(crate) fn at(origin: usize, bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            origin,
            at: 0,
            end: bytes.len(),
            text: "",
            text_at: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.origin + self.at
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..self.end]
    }

    /// Moves past so many bytes if they are there, and returns where they start.
    #[inline(always)]
    fn take(&mut self, length: usize) -> Option<usize> {
        let start = self.at;
        (length <= self.end - start).then(|| self.at += length)?;
        Some(start)
    }

    /// Prepares for reading many rows. Most documents are UTF-8 throughout, and finding that out
    /// for a block is far cheaper than for each of its strings.
    #[inline(always)]
    pub(crate) fn look_ahead(&mut self) {
        if self.at >= self.text_at + self.text.len() {
            (self.text_at, self.text) = text_block(self.at, self.rest());
        }
    }

    #[inline(always)]
    pub(crate) fn skip(&mut self, length: usize) -> Result<()> {
        match self.take(length) {
            Some(_) => Ok(()),
            None => Err(Error::from(Code::ShortRow).at(self.origin + self.end)),
        }
    }

    /// The bytes up to the next line feed, which is consumed too.
    pub(crate) fn line(&mut self) -> Option<&'a [u8]> {
        let line = &self.rest()[..memchr::memchr(b'\n', self.rest())?];
        self.take(line.len() + 1).map(|_| line)
    }

    #[inline(always)]
    fn number_line(&mut self, code: Code) -> Result<usize> {
        match number::leading_natural(&self.bytes[self.at..]) {
            Some((end, number)) if self.rest().get(end) == Some(&b'\n') => {
                self.at += end + 1;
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
            None if self.rest().is_empty() => "nothing is left".to_owned(),
            None => format!("{} has no line feed", quote(self.rest())),
        };
        Error::new(code, detail).at(start)
    }

    #[inline(always)]
    pub(crate) fn count(&mut self) -> Result<usize> {
        // [JJSON-COUNT]
        self.number_line(Code::Count)
    }

    /// Steps over a list, and returns a cursor confined to its value.
    #[inline(always)]
    pub(crate) fn list(&mut self) -> Result<Self> {
        let start = self.position();
        let length = self.number_line(Code::ListLength)?;
        // [JJSON-LIST-LENGTH]
        let Some(at) = self.take(length) else {
            return Err(self.long_list(start));
        };
        let end = self.at;
        Ok(Self { at, end, ..*self })
    }

    #[cold]
    fn long_list(self, start: usize) -> Error {
        let detail = format!("it is more than the {} bytes left", self.rest().len());
        Error::new(Code::ListLength, detail).at(start)
    }

    /// Reads a field, and returns it with its value.
    #[inline(always)]
    pub(crate) fn value(&mut self, ty: Type, size: &Size) -> Result<(&'a [u8], Value<'a>)> {
        // [JJSON-FIELD] [JJSON-UNESCAPED] The size alone ends a field, whatever bytes it holds.
        // [JJSON-ROW-COMPLETE]
        let Some(start) = self.take(size.bytes()) else {
            return Err(self.short_field());
        };
        let field = Field::padded(&self.bytes[start..], size.bytes());
        let as_text = |bytes: &'a [u8]| {
            let from = start.checked_sub(self.text_at);
            from.and_then(|from| self.text.get(from..from + bytes.len()))
                .or_else(|| simdutf8::basic::from_utf8(bytes).ok())
        };
        match Value::by_grammar(ty, field, as_text) {
            Ok(value) => Ok((field.whole(), value)),
            Err(code) => {
                Err(Error::found(code, ty.spelling(field.whole())).at(self.origin + start))
            }
        }
    }

    #[cold]
    fn short_field(self) -> Error {
        let detail = format!(
            "the field needs more than the {} bytes left",
            self.rest().len()
        );
        Error::new(Code::ShortRow, detail).at(self.position())
    }

    #[inline(always)]
    pub(crate) fn separator(&mut self) -> Result<()> {
        // [JJSON-SEPARATOR]
        match self.rest().first() {
            Some(b'\n') => self.skip(1),
            Some(&byte) => Err(Error::found(Code::Separator, [byte]).at(self.position())),
            None => Err(Error::from(Code::Separator).at(self.position())),
        }
    }

    /// Checks that the last row has used up the bytes.
    #[inline(always)]
    pub(crate) fn finish(&self) -> Result<()> {
        // [JJSON-COUNT-MATCH]
        match self.at == self.end {
            true => Ok(()),
            false => Err(self.surplus()),
        }
    }

    #[cold]
    fn surplus(self) -> Error {
        let detail = format!("{} follows the rows counted", quote(self.rest()));
        Error::new(Code::CountMismatch, detail).at(self.position())
    }
}

/// The first block of `bytes`, which lie at `at`, if it is text. If not, no text after it.
fn text_block(at: usize, bytes: &[u8]) -> (usize, &str) {
    // A block ends with a row, and so between two characters.
    let end = memchr::memrchr(b'\n', &bytes[..bytes.len().min(TEXT_BLOCK)]).map_or(0, |at| at + 1);
    match simdutf8::basic::from_utf8(&bytes[..end]) {
        Ok(text) if end > 0 => (at, text),
        _ => (at + TEXT_BLOCK, ""),
    }
}
