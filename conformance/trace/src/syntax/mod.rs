//! References as people write them, found in the bytes of any file.
//!
//! Nothing here knows a language or which rules exist.

mod clause;
mod document;
mod link;
mod quotation;
mod tag;
#[cfg(test)]
mod tests;

use memchr::memmem::Finder;
use regex::bytes::Regex;

pub(crate) use document::{Document, Names, is_publication};
pub(crate) use quotation::{Quotation, is_comment};

/// What a reference points at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    One(String),
    /// Everything beneath this ID: `[TDBIN-COL-*]`, `§4.*`.
    Wildcard(String),
    Range(String, String),
    /// The fragment of a link that names no clause; empty for the whole document.
    Anchor(String),
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::One(id) => f.write_str(id),
            Self::Wildcard(id) if crate::id::is_clause(id) => write!(f, "{id}.*"),
            Self::Wildcard(id) => write!(f, "{id}-*"),
            Self::Range(first, last) => write!(f, "{first}–{last}"),
            Self::Anchor(fragment) => write!(f, "#{fragment}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub offset: usize,
    pub target: Target,
    pub document: Document,
    /// The word before a clause that names no known document.
    pub after_word: Option<String>,
    /// A tag in quotes instead of brackets, as data files list them.
    pub in_string: bool,
    pub quotation: Option<Box<Quotation>>,
}

impl Mention {
    pub fn new(offset: usize, target: Target, document: Document) -> Self {
        Self {
            offset,
            target,
            document,
            after_word: None,
            in_string: false,
            quotation: None,
        }
    }
}

pub(crate) struct Syntax {
    ids: Regex,
    /// What opens a line of Duvet's, after its comment sign.
    quotation_marks: Regex,
    /// `Section` and `Appendix`, without the letter whose case varies.
    words: [Finder<'static>; 2],
    names: Names,
    /// Pairs of signs for quotations that are not a comment sign with `=` and `#`.
    quotation_styles: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Quotation,
    Id,
    Word,
    Fragment,
}

impl Syntax {
    /// Finds every clause, and the tags that start with one of `prefixes`.
    pub fn new<'a>(
        prefixes: impl IntoIterator<Item = &'a str>,
        names: Names,
        quotation_styles: &[(String, String)],
    ) -> Self {
        let any = |first: &str, more: Vec<String>| {
            let pattern = more
                .iter()
                .fold(first.to_owned(), |all, it| all + "|" + &regex::escape(it));
            Regex::new(&pattern).expect("escaped literals are a valid pattern")
        };
        Self {
            ids: any(
                "§",
                prefixes
                    .into_iter()
                    .map(|prefix| format!("{prefix}-"))
                    .collect(),
            ),
            quotation_marks: any(
                r"//=|#=|\*=|--=|;=|%=",
                quotation_styles
                    .iter()
                    .map(|style| style.0.clone())
                    .collect(),
            ),
            words: [Finder::new("ection"), Finder::new("ppendix")],
            names,
            quotation_styles: quotation_styles.to_vec(),
        }
    }

    /// The mentions in `text`, in order.
    pub fn mentions(&self, text: &[u8]) -> Vec<Mention> {
        // Several searches for a few literals each are quicker than one for them all.
        let mut starts = Vec::from_iter(self.ids.find_iter(text).map(|it| (it.start(), Start::Id)));
        starts.extend(
            self.quotation_marks
                .find_iter(text)
                .map(|it| (it.start(), Start::Quotation)),
        );
        let words = self.words.iter().flat_map(|word| word.find_iter(text));
        starts.extend(words.filter_map(|at| Some((at.checked_sub(1)?, Start::Word))));
        starts.extend(
            memchr::memchr_iter(b'#', text)
                .filter(|&at| link::may_be_fragment(text, at))
                .map(|at| (at, Start::Fragment)),
        );
        starts.sort_unstable();

        let mut found = Vec::new();
        let mut position = 0;
        for (at, start) in starts {
            if at < position {
                continue;
            }
            let before = found.len();
            position = match start {
                Start::Quotation => self.read_quotation(text, at, &mut found),
                Start::Id if text[at..].starts_with("§".as_bytes()) => {
                    clause::read_signed(text, at, &self.names, &mut found)
                }
                Start::Id => tag::read(text, at, &mut found),
                Start::Word => clause::read_spelt_out(text, at, &self.names, &mut found),
                Start::Fragment => link::read(text, at, &self.names, &mut found),
            };
            if let Some(last) = found[before..]
                .last_mut()
                .filter(|_| start != Start::Quotation)
                && let Some((quotation, end)) = quotation::read_inline(text, position)
            {
                (last.quotation, position) = (Some(Box::new(quotation)), end);
            }
        }
        found
    }

    /// What the target of a quotation names: an ID, or a document with or without a fragment.
    pub fn quotation_target(&self, offset: usize, target: &str) -> Option<Mention> {
        let (document, fragment) = target.split_once('#').unwrap_or((target, ""));
        let is_link = !target.contains(' ')
            && document.contains(char::is_alphabetic)
            && document.contains(['.', '/']);
        let (target, document) = match is_link && !target.contains(['§', '[']) {
            true => (link::target(fragment), self.names.linked(document)),
            false => self
                .mentions(target.as_bytes())
                .into_iter()
                .next()
                .map(|it| (it.target, it.document))?,
        };
        Some(Mention::new(offset, target, document))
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
