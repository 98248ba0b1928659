//! How loose files spell their fields, which the format leaves to each implementation.

use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use super::{Dialect, Variant, unframe};
use crate::error::usage;
use crate::{Draft, Error};

// No text has these bytes. With them, one parser serves any delimiter, and a CR stays data.
const DELIMITER: u8 = 0xFF;
const TERMINATOR: u8 = 0xFE;

thread_local! {
    /// Building it costs as much as parsing a thousand lines.
    static PARSER: RefCell<Reader> = RefCell::new(
        ReaderBuilder::new().delimiter(DELIMITER).terminator(Terminator::Any(TERMINATOR)).build(),
    );
}

impl Dialect {
    /// The dialect of a loose extension, with its own delimiter unless another is given.
    pub fn loose(variant: Variant, delimiter: Option<char>, draft: Draft) -> Self {
        // §20.2.4
        Self {
            delimiter: delimiter.unwrap_or(variant.delimiter()),
            loose: true,
            quoted: variant == Variant::Comma,
            ..Self::strict(variant, draft)
        }
    }

    /// Refuses a delimiter with which lines would not read back.
    pub(crate) fn usable(self) -> Result<Self, Error> {
        let delimiter = self.delimiter;
        if delimiter.is_ascii_alphabetic() || "<>#_\"\r\n".contains(delimiter) {
            return Err(usage(format!(
                "{delimiter:?} cannot be the delimiter, since tokens, markers or lines use it"
            )));
        }
        Ok(self)
    }

    /// Whether `text` opens with a line such as `sep=,`, which tells a spreadsheet the delimiter.
    pub(crate) fn is_separator_hint(self, text: &[u8]) -> bool {
        let rest = text.strip_prefix(b"sep=").filter(|_| self.loose);
        let line = rest.and_then(|rest| rest.split(|&byte| byte == b'\n').next());
        line.is_some_and(|line| unframe(line) == self.delimiter.to_string().as_bytes())
    }

    /// Whether a line has quotes that are text here, but that a spreadsheet would have put around
    /// its key, or around a delimiter or line break.
    pub(crate) fn mistakes_quotes(self, line: &str) -> bool {
        let quoting = Self {
            quoted: true,
            ..self
        };
        let key = self.cut(line).0;
        let is_enclosed = || key.starts_with('"') && key.ends_with('"');
        !self.quoted
            && line.contains('"')
            && (is_enclosed() || self.split(line).any(|field| quoting.ends_in_quotes(&field)))
    }

    /// The fields of a line that has quotes to take off.
    pub(super) fn unquoted(self, line: &str) -> Option<impl Iterator<Item = String> + use<>> {
        let (fields, _) = self.parse_quotes(line)?;
        let mut start = 0;
        Some(std::iter::from_fn(move || {
            let field = fields
                .get(start..)?
                .split(|&byte| byte == DELIMITER)
                .next()?;
            start += field.len() + 1;
            Some(String::from_utf8_lossy(field).into_owned())
        }))
    }

    /// Whether a quoted field is still open at the end of `text`.
    pub(crate) fn ends_in_quotes(self, text: &str) -> bool {
        self.parse_quotes(text).is_some_and(|(_, is_open)| is_open)
    }

    /// A line's fields with [`DELIMITER`] between them, and whether the last is still open.
    fn parse_quotes(self, line: &str) -> Option<(Vec<u8>, bool)> {
        if !self.quoted || !line.contains('"') {
            return None;
        }
        // After an empty record, the parser takes no U+FEFF for a byte-order mark.
        let mut input = vec![TERMINATOR];
        for piece in line.split(self.delimiter) {
            input.extend(piece.bytes().chain([DELIMITER]));
        }
        input.splice(input.len() - 1.., [TERMINATOR]);
        let (mut input, mut field) = (&input[..], vec![0; input.len()]);
        let (mut fields, delimiter) = (Vec::new(), self.delimiter.to_string());
        PARSER.with_borrow_mut(|parser| {
            parser.reset();
            loop {
                let (result, read, written) = parser.read_field(input, &mut field);
                input = &input[read..];
                for byte in &field[..written] {
                    match *byte {
                        DELIMITER => fields.extend(delimiter.bytes()),
                        TERMINATOR => {}
                        other => fields.push(other),
                    }
                }
                match result {
                    ReadFieldResult::Field { record_end: false } => fields.push(DELIMITER),
                    last => return Some((fields, !matches!(last, ReadFieldResult::Field { .. }))),
                }
            }
        })
    }

    /// Other programs read loose files, so their text changes as little as it can.
    pub(super) fn encode_loosely(self, field: &str, line: &mut String) {
        let in_quotes = self.quoted && field.contains([self.delimiter, '"']);
        let is_needed = |rest: &str| match rest.chars().next() {
            Some('<') => self.token_at(rest).is_some(),
            first => !in_quotes || first != Some(self.delimiter),
        };
        if !in_quotes {
            return self.escape(field, is_needed, line);
        }
        let mut escaped = String::new();
        self.escape(field, is_needed, &mut escaped);
        let mut quoted = vec![0; 2 * escaped.len()];
        let (_, _, written) = csv_core::quote(escaped.as_bytes(), &mut quoted, b'"', b'"', true);
        line.extend(["\"", &String::from_utf8_lossy(&quoted[..written]), "\""]);
    }
}
