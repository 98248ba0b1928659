//! How fields become a line and back: delimiters, escape tokens and line ends.

mod loose;

use std::borrow::Cow;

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
}

impl Dialect {
    /// The dialect of a strict extension.
    pub fn strict(variant: Variant, draft: Draft) -> Self {
        Self {
            delimiter: variant.delimiter(),
            draft,
            loose: false,
            quoted: false,
        } // §5.3
    }

    /// The dialect of requests, responses and reports, whatever the store's.
    pub(crate) fn tabs(draft: Draft) -> Self {
        Self::strict(Variant::Tab, draft) // §21.4.2
    }

    /// The still encoded fields of a line that has lost its line end.
    pub(crate) fn split(self, line: &str) -> impl Iterator<Item = Cow<'_, str>> {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let text = rest?;
            if let Some((field, after)) = self.unquote(text) {
                rest = after;
                return Some(Cow::Owned(field));
            }
            // No marker and no version has a say in where a field ends. §6.1 §7.2
            let cut = text.split_once(self.delimiter);
            rest = cut.map(|(_, after)| after);
            Some(Cow::Borrowed(cut.map_or(text, |(field, _)| field)))
        })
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
        if line[start..].starts_with('#') {
            line.replace_range(start..=start, NUMBER_SIGN_TOKEN); // §8.3
        }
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
    pub(crate) fn fit_to_open_a_part(self, mut lines: String) -> Vec<u8> {
        if lines.as_bytes().starts_with(BYTE_ORDER_MARK) || self.is_separator_hint(&lines) {
            lines.insert(0, '\n'); // §4.1
        }
        lines.into_bytes()
    }
}

pub(crate) fn is_white(character: char) -> bool {
    matches!(character, ' ' | '\t') // §10.2
}

/// The terminator for `line`. Readers drop one CR before it, so a final CR of the data gets a
/// second one to lose.
pub(crate) fn line_end(line: &str) -> &'static str {
    if line.ends_with('\r') { "\r\n" } else { "\n" } // §4.4
}

/// A line without its terminator.
pub(crate) fn unframe(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line); // §7.1
    line.strip_suffix(b"\r").unwrap_or(line) // §4.2 §21.4.1
}
