//! References as people write them, found in the bytes of any file.
//!
//! Nothing here knows a comment syntax or which rules exist.

mod clause;
mod document;
mod tag;
#[cfg(test)]
mod tests;

use regex::bytes::Regex;

pub(crate) use document::{Document, Names, is_publication};

/// What a reference points at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    One(String),
    /// Everything beneath this ID: `[TDBIN-COL-*]`, `§4.*`.
    Wildcard(String),
    Range(String, String),
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::One(id) => f.write_str(id),
            Self::Wildcard(id) if crate::id::is_clause(id) => write!(f, "{id}.*"),
            Self::Wildcard(id) => write!(f, "{id}-*"),
            Self::Range(first, last) => write!(f, "{first}–{last}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub offset: usize,
    pub target: Target,
    pub document: Document,
    /// A tag in quotes instead of brackets, as data files list them.
    pub quoted: bool,
}

pub(crate) struct Syntax {
    starts: Regex,
    names: Names,
}

impl Syntax {
    /// Finds every clause, and the tags that start with one of `prefixes`.
    pub fn new<'a>(prefixes: impl IntoIterator<Item = &'a str>, names: Names) -> Self {
        let mut pattern = String::from("§");
        for prefix in prefixes {
            pattern.push_str(&format!("|{}-", regex::escape(prefix)));
        }
        let starts = Regex::new(&pattern).expect("escaped literals are a valid pattern");
        Self { starts, names }
    }

    /// The mentions in `text`, in order.
    pub fn mentions(&self, text: &[u8]) -> Vec<Mention> {
        let mut found = Vec::new();
        let mut position = 0;
        while let Some(start) = self.starts.find_at(text, position) {
            let end = if start.as_bytes() == "§".as_bytes() {
                clause::read_list(text, start.start(), &self.names, &mut found)
            } else {
                tag::read(text, start.start(), &mut found)
            };
            position = end.max(start.end());
        }
        found
    }
}

/// A position in a text that is moved only by what matches.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn eat(&mut self, word: &str) -> bool {
        let matches = self.text[self.at..].starts_with(word.as_bytes());
        if matches {
            self.at += word.len();
        }
        matches
    }

    fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    fn eat_spaces(&mut self) -> bool {
        let start = self.at;
        while self.eat_any(&[" ", "\t", "\u{a0}", "\u{202f}"]) {}
        self.at > start
    }

    fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|&&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }
}
