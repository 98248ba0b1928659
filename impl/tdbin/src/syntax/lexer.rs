//! Splits schema text into tokens.

use std::fmt;

use super::Location;
use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Number,
    Symbol(&'a str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(text) | Self::Symbol(text) => write!(f, "`{text}`"),
            Self::Number => f.write_str("a number"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

/// Holds one token of look-ahead.
pub(super) struct Lexer<'a> {
    rest: &'a str,
    rest_location: Location,
    pub token: Token<'a>,
    pub location: Location,
    /// Whether a line break comes before the token; it separates as a comma does.
    pub starts_line: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str, location: Location) -> Result<Self> {
        let rest = source.strip_prefix('\u{feff}').unwrap_or(source);
        let mut lexer = Self {
            rest,
            rest_location: location,
            token: Token::End,
            location,
            starts_line: false,
        };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.skip_blanks();
        self.location = self.rest_location;
        self.token = match self.rest.as_bytes() {
            [] => Token::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                Token::Name(self.take_while(|c| c.is_ascii_alphanumeric() || c == '_'))
            }
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                self.take(1);
                self.take_while(|c| c.is_ascii_digit() || c == '_');
                Token::Number
            }
            [b'-', b'>', ..] => Token::Symbol(self.take(2)),
            [first, ..] if b"{}()<>,:=@".contains(first) => Token::Symbol(self.take(1)),
            _ => return Err(self.unexpected()),
        };
        Ok(())
    }

    fn unexpected(&self) -> Error {
        let found = self.rest.chars().next().unwrap_or_default();
        let hint = match found {
            ';' => ": commas or line breaks separate",
            '/' => ": a comment starts with `#`",
            '[' => ": a list is written `List<T>`",
            '?' => ": an option is written `Option<T>`",
            _ if found.is_whitespace() => ": only spaces, tabs and line breaks are blank space",
            _ if found.is_alphanumeric() => ": a name has only ASCII letters, digits and `_`",
            _ => "",
        };
        let message = format_args!("unexpected character {found:?}{hint}");
        self.location.error(Code::SchemaSyntax, message)
    }

    fn skip_blanks(&mut self) {
        self.starts_line = false;
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => _ = self.take(1),
                [b'#', ..] => _ = self.take_while(|c| c != '\n' && c != '\r'),
                [b'\n' | b'\r', ..] => {
                    self.take(1);
                    self.rest_location = Location {
                        line: self.rest_location.line.saturating_add(1),
                        column: 1,
                    };
                    self.starts_line = true;
                }
                _ => return,
            }
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.rest_location.column = self
            .rest_location
            .column
            .saturating_add(taken.chars().count() as u32);
        taken
    }
}
