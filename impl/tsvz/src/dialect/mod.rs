//! How fields become a line and back: delimiters, escape tokens and line ends.

mod loose;

use std::borrow::Cow;
use std::ops::Range;

use crate::Draft;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

const SEPARATOR_TOKEN: &str = "<sep>";
const NUMBER_SIGN_TOKEN: &str = "<#>";

/// The four delimiters that an extension can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// `.tsvz` and `.tsv`.
    Tab,
    /// `.csvz` and `.csv`.
    Comma,
    /// `.nsvz` and `.nsv`.
    Null,
    /// `.psvz` and `.psv`.
    Pipe,
}

impl Variant {
    /// Every variant.
    pub const ALL: [Self; 4] = [Self::Tab, Self::Comma, Self::Null, Self::Pipe]; // [TSVZ-REV-VARIANTS]

    /// The field delimiter.
    pub fn delimiter(self) -> char {
        match self {
            Self::Tab => '\t', // §5.1
            Self::Comma => ',',
            Self::Null => '\0', // §5.4
            Self::Pipe => '|',
        }
    }

    /// The strict extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Tab => "tsvz",
            Self::Comma => "csvz",
            Self::Null => "nsvz",
            Self::Pipe => "psvz",
        }
    }
}

/// Everything that decides how a line is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub(crate) delimiter: char,
    pub(crate) draft: Draft,
    pub(crate) loose: bool,
    /// Fields may stand in double quotes, as spreadsheets save `.csv` files.
    quoted: bool,
    /// `<CR>` and `<NUL>` stay as they are spelt, so that each draft reads them as it did.
    pub(crate) keeps_tokens: bool,
}

impl Dialect {
    /// The dialect of a strict extension.
    pub fn strict(variant: Variant, draft: Draft) -> Self {
        Self {
            delimiter: variant.delimiter(),
            draft,
            loose: false,
            quoted: false, // §5.3
            keeps_tokens: false,
        }
    }

    /// The dialect of requests, responses and reports, whatever the store's.
    pub(crate) fn tabs(draft: Draft) -> Self {
        Self::strict(Variant::Tab, draft) // §21.4.2
    }

    /// The same delimiter and quoting, read to the letter of a draft.
    pub(crate) fn under(self, draft: Draft) -> Self {
        Self {
            draft,
            keeps_tokens: false,
            ..self
        }
    }

    /// The still encoded fields of a line that has lost its line end.
    pub(crate) fn split(self, line: &str) -> impl Iterator<Item = Cow<'_, str>> {
        let mut unquoted = self.unquoted(line);
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            if let Some(fields) = &mut unquoted {
                return fields.next().map(Cow::Owned);
            }
            // No marker and no version has a say in where a field ends. §6.1 §7.2
            let (field, after) = self.cut(rest?);
            rest = after.get(self.delimiter.len_utf8()..);
            Some(Cow::Borrowed(field))
        })
    }

    /// A line before its first delimiter, and from there on.
    pub(crate) fn cut(self, line: &str) -> (&str, &str) {
        // Most fields are too short for a search to pay for its start.
        let at = match self.delimiter.is_ascii() {
            true => line.bytes().position(|byte| byte == self.delimiter as u8),
            false => line.find(self.delimiter),
        };
        line.split_at(at.unwrap_or(line.len()))
    }

    /// The decoded fields of a line that has lost its line end.
    pub fn fields(self, line: &str) -> Vec<String> {
        // Splitting comes first, so a token never ends a field. §13.4
        self.split(line)
            .map(|field| self.decode(&field).into_owned())
            .collect()
    }

    /// The token at the start of `text`, and the character that it stands for.
    fn token_at(self, text: &str) -> Option<(&'static str, char)> {
        let mut tokens = self
            .draft
            .tokens()
            .iter()
            .copied()
            .chain([(SEPARATOR_TOKEN, self.delimiter)]);
        tokens.find(|(token, _)| text.starts_with(token)) // [TSVZ-REV-TOKEN-CASE]
    }

    /// Replaces the escape tokens of one field.
    pub fn decode(self, field: &str) -> Cow<'_, str> {
        if !field.contains('<') {
            return Cow::Borrowed(field);
        }
        let mut text = String::with_capacity(field.len());
        let mut rest = field;
        while let Some(start) = rest.find('<') {
            text.push_str(&rest[..start]);
            // An unknown token, perhaps of a later version, stays as text. §6.4 §13.4 §13.6
            let (token, meaning) = self.token_at(&rest[start..]).unwrap_or(("<", '<'));
            text.push(meaning);
            // One pass: what a token gives is never read as a token again. §13.5
            rest = &rest[start + token.len()..];
        }
        text.push_str(rest);
        Cow::Owned(text)
    }

    /// Appends a line in the one spelling that its fields have in the dialect `to`, and gives the
    /// length of its key there. No field is held apart, so a wide line costs no more than its size.
    pub(crate) fn respell(self, line: &str, to: Self, strip: bool, text: &mut String) -> usize {
        let (start, mut key_length) = (text.len(), 0);
        for (column, field) in self.split(line).enumerate() {
            let field = match strip {
                true => field.trim_end_matches(is_white), // §10.1
                false => &field,
            };
            if column > 0 {
                text.push(to.delimiter);
                self.respell_field(field, to, text); // §7.9 §8.2
                continue;
            }
            self.respell_field(field, to, text); // §7.7 §9.1
            if !line.starts_with('#') {
                protect_key(text, start);
            }
            key_length = text.len() - start;
        }
        key_length
    }

    /// Appends what decoding `field` and encoding it for `to` gives.
    pub(crate) fn respell_field(self, mut field: &str, to: Self, text: &mut String) {
        if to.loose {
            return to.encode(&self.decode(field), text);
        }
        let is_special =
            |byte| matches!(byte, b'<' | b'\r' | b'\n' | 0) || byte == to.delimiter as u8;
        while let Some(at) = field.bytes().position(is_special) {
            text.push_str(&field[..at]);
            field = &field[at..];
            let kept = added_token_at(field).filter(|_| self.keeps_tokens);
            let (written, character) = self
                .token_at(field)
                .unwrap_or((kept.unwrap_or(&field[..1]), field.as_bytes()[0].into()));
            match kept.or(to.token_for(character)) {
                Some(token) => text.push_str(token),
                None => text.push(character),
            }
            field = &field[written.len()..];
        }
        text.push_str(field);
    }

    /// Whether a reader of the revised draft takes anything in `line` for other than text.
    pub(crate) fn divides_the_drafts(self, line: &str) -> bool {
        has_added_token(line)
            || (self.delimiter != '\0' && memchr::memchr(0, line.as_bytes()).is_some())
    }

    /// Whether each `<` in these lines begins a token that is written just so.
    pub(crate) fn has_only_usual_tokens(self, lines: &str) -> bool {
        let bytes = lines.as_bytes();
        memchr::memchr_iter(b'<', bytes).all(|at| match self.token_at(&lines[at..]) {
            Some((_, '#')) => at == 0 || bytes[at - 1] == b'\n',
            Some((token, character)) => self.token_for(character) == Some(token),
            None => false,
        })
    }

    /// Whether [`Self::respell`] would leave these lines as they are, stripping aside.
    pub(crate) fn is_usual(self, lines: &str) -> bool {
        let lacks = |byte| {
            char::from(byte) == self.delimiter || memchr::memchr(byte, lines.as_bytes()).is_none()
        };
        !self.loose && lacks(b'\r') && lacks(0) && self.has_only_usual_tokens(lines)
    }

    /// Whether a field of these strict lines ends in whitespace.
    pub(crate) fn has_padding(self, lines: &str) -> bool {
        let (bytes, delimiter) = (lines.as_bytes(), self.delimiter as u8);
        // Without branches, the compiler compares many bytes at a time.
        let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
        pairs.fold(false, |found, (&last, &next)| {
            let is_white = (last == b' ') | ((last == b'\t') & (delimiter != b'\t'));
            found | (is_white & ((next == delimiter) | (next == b'\n')))
        })
    }

    /// Appends a value field to `line`, without a delimiter.
    pub fn encode(self, field: &str, line: &mut String) {
        if self.loose {
            self.encode_loosely(field, line);
        } else {
            self.escape(field, |_| true, line);
        }
    }

    /// Appends a data key to `line`.
    pub fn encode_key(self, key: &str, line: &mut String) {
        let start = line.len();
        self.encode(key, line);
        protect_key(line, start);
    }

    /// Appends `field` with a token for each character that has one, where `is_needed` holds for
    /// the text from that character on.
    fn escape(self, field: &str, is_needed: impl Fn(&str) -> bool, line: &mut String) {
        let mut copied = 0;
        for (at, character) in field.char_indices() {
            if let Some(token) = self
                .token_for(character)
                .filter(|_| is_needed(&field[at..]))
            {
                line.push_str(&field[copied..at]);
                line.push_str(token);
                copied = at + character.len_utf8();
            }
        }
        line.push_str(&field[copied..]);
    }

    fn token_for(self, character: char) -> Option<&'static str> {
        match character {
            _ if character == self.delimiter => Some(SEPARATOR_TOKEN), // §13.1
            '\n' | '<' | '\r' | '\0' => {
                let mut tokens = self.draft.tokens().iter();
                let found = tokens.find(|(_, meaning)| *meaning == character); // §13.3
                found.map(|(token, _)| *token)
            }
            _ => None,
        }
    }

    /// Appends each value after a delimiter.
    pub(crate) fn push_values(
        self,
        values: impl IntoIterator<Item = impl AsRef<str>>,
        line: &mut String,
    ) {
        for value in values {
            line.push(self.delimiter);
            self.encode(value.as_ref(), line);
        }
    }

    /// Appends a data row, whose first field is its key, and a line end.
    pub fn push_row(self, fields: &[impl AsRef<str>], text: &mut String) {
        if let Some((key, values)) = fields.split_first() {
            self.encode_key(key.as_ref(), text);
            self.push_values(values, text);
        }
        text.push_str(line_end(text));
    }

    /// Appends a marker line, or any other whose first field needs no encoding.
    pub(crate) fn push_marker(
        self,
        key: &str,
        values: impl IntoIterator<Item = impl AsRef<str>>,
        text: &mut String,
    ) {
        text.push_str(key);
        self.push_values(values, text);
        text.push_str(line_end(text));
    }

    /// What a reader makes of `field` once it is written and stripped. A tab that is the
    /// delimiter is written as a token, and so survives.
    pub(crate) fn stripped(self, field: &str) -> &str {
        field.trim_end_matches(|last| is_white(last) && (self.quoted || last != self.delimiter))
    }

    /// Lines that can open a part: an empty one goes first if readers would take the start of a
    /// key for something else there.
    pub(crate) fn fit_to_open_a_part(self, lines: impl Into<Vec<u8>>) -> Vec<u8> {
        let mut lines = lines.into();
        if lines.starts_with(BYTE_ORDER_MARK) || self.is_separator_hint(&lines) {
            lines.insert(0, b'\n'); // §4.1
        }
        lines
    }
}

/// Keeps the encoded data key at `start` from being read as a comment.
fn protect_key(text: &mut String, start: usize) {
    if text[start..].starts_with('#') {
        text.replace_range(start..=start, NUMBER_SIGN_TOKEN); // §8.3
    }
}

/// The token at the start of `text`, if only the revised draft has it.
fn added_token_at(text: &str) -> Option<&'static str> {
    let added = &Draft::Revised.tokens()[Draft::Original.tokens().len()..];
    let mut tokens = added.iter().map(|(token, _)| *token);
    tokens.find(|token| text.starts_with(token))
}

pub(crate) fn has_added_token(line: &str) -> bool {
    memchr::memchr_iter(b'<', line.as_bytes()).any(|at| added_token_at(&line[at..]).is_some())
}

pub(crate) fn is_white(character: char) -> bool {
    matches!(character, ' ' | '\t') // §10.2
}

/// The terminator for `line`. Readers drop one CR before it, so a final CR of the data gets a
/// second one to lose.
pub(crate) fn line_end(line: &str) -> &'static str {
    if line.ends_with('\r') { "\r\n" } else { "\n" } // §4.4
}

/// Where each whole line is, with its terminator.
pub(crate) fn line_ranges(block: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'\n', block).scan(0, |start, end| {
        Some(std::mem::replace(start, end + 1)..end + 1)
    })
}

/// Each whole line, without its terminator.
pub(crate) fn lines_in(text: &str) -> impl Iterator<Item = &str> {
    let lines = line_ranges(text.as_bytes()).map(|range| &text[range]);
    lines.map(|line| &line[..unframe(line.as_bytes()).len()])
}

/// A line without its terminator.
pub(crate) fn unframe(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line); // §7.1
    line.strip_suffix(b"\r").unwrap_or(line) // §4.2 §21.4.1
}
