//! Finds quoted words in a text, whatever their wrapping and markup.

use std::ops::Range;

use memchr::memmem;

use super::markup::is_blank;
use super::{Definition, Text, sentences};

/// How closely a quotation has to match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    Exact,
    /// Duvet takes one wrong character, so its users' quotations are full of them.
    OneSlip,
}

/// A text without its spaces and marks of emphasis.
pub(super) struct Squeezed {
    letters: String,
    /// Where each word starts among the letters, and in the text.
    words: Vec<(usize, usize)>,
}

fn is_insignificant(c: char) -> bool {
    is_blank(c) || matches!(c, '*' | '_' | '`' | '\\')
}

impl Squeezed {
    fn new(text: &str) -> Self {
        let (mut letters, mut words) = (String::with_capacity(text.len()), Vec::new());
        for word in text.split(is_insignificant).filter(|it| !it.is_empty()) {
            words.push((letters.len(), word.as_ptr().addr() - text.as_ptr().addr()));
            letters.push_str(word);
        }
        Self { letters, words }
    }

    /// Where the text has one of the letters.
    fn offset_of(&self, letter: usize) -> usize {
        let (first, offset) = self.words[self.words.partition_point(|it| it.0 <= letter) - 1];
        offset + letter - first
    }

    fn letters_before(&self, offset: usize) -> usize {
        let next = self.words.partition_point(|it| it.1 <= offset);
        let end = self.words.get(next).map_or(self.letters.len(), |it| it.0);
        let word = self.words[..next].last();
        word.map_or(0, |&(first, start)| end.min(first + offset - start))
    }

    fn find(&self, letters: &str, within: &Range<usize>, fit: Fit) -> Option<Range<usize>> {
        let [from, to] = [within.start, within.end].map(|at| self.letters_before(at));
        let (text, letters) = (&self.letters.as_bytes()[from..to], letters.as_bytes());
        // `64` is not a quotation of `640`.
        let is_whole = |span: &Range<usize>| {
            let digits = text
                .get(span.end - 1..=span.end)
                .is_some_and(|it| it.iter().all(u8::is_ascii_digit));
            !digits || self.offset_of(from + span.end) > self.offset_of(from + span.end - 1) + 1
        };
        let span = match fit {
            Fit::Exact => memmem::find_iter(text, letters)
                .map(|at| at..at + letters.len())
                .find(is_whole),
            Fit::OneSlip => {
                // One half has no slip in it.
                let (front, back) = letters.split_at(letters.len() / 2);
                let by_back = memmem::find_iter(text, back).flat_map(|at| {
                    (0..3).filter_map(move |shift| (at + shift).checked_sub(front.len() + 1))
                });
                let starts = memmem::find_iter(text, front).chain(by_back);
                starts
                    .filter_map(|at| Some(at..at + length_with_a_slip(letters, text.get(at..)?)?))
                    .find(is_whole)
            }
        }?;
        Some(self.offset_of(from + span.start)..self.offset_of(from + span.end - 1) + 1)
    }
}

/// How much of `text` a quotation covers, if it differs in one character that cannot change its sense.
fn length_with_a_slip(quotation: &[u8], text: &[u8]) -> Option<usize> {
    /// In fewer letters than these, one more or less may well make another requirement.
    const LONG: usize = 40;
    let same = quotation
        .iter()
        .zip(text)
        .take_while(|(a, b)| a == b)
        .count();
    let (quoted, written) = (&quotation[same..], &text[same..]);
    let is_punctuation = |rest: &[u8]| match rest {
        [b'-' | b'.', b'0'..=b'9', ..] | [] => false,
        [mark, ..] => b",;:.-()\"'".contains(mark),
    };
    let before_zeros = quotation[..same].iter().rposition(|&byte| byte != b'0');
    let is_spare = |rest: &[u8]| {
        is_punctuation(rest)
            || rest.first().is_some_and(u8::is_ascii_lowercase) && quotation.len() >= LONG
            || rest.starts_with(b"0")
                && before_zeros.is_some_and(|at| quotation[..=at].ends_with(b"0x"))
    };
    let is_swapped = is_punctuation(quoted) && is_punctuation(written)
        || quoted
            .first()
            .zip(written.first())
            .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    // A full stop after which the text goes on with more words is no slip.
    let slips = [
        (1, 1, is_swapped),
        (1, 0, is_spare(quoted) && quoted != b"."),
        (0, 1, is_spare(written)),
    ];
    let (added, lost, _) = slips.into_iter().find(|&(added, lost, is_harmless)| {
        is_harmless && written[lost..].starts_with(&quoted[added..])
    })?;
    Some(quotation.len() - added + lost).filter(|&length| length > 0)
}

impl Text {
    /// Where a stretch of the text has the words of `quotation`.
    pub fn find(&self, quotation: &str, within: &Range<usize>, fit: Fit) -> Option<Range<usize>> {
        let letters = String::from_iter(quotation.split(is_insignificant));
        if letters.len() < 2 {
            return None;
        }
        // A quotation is copied from the rendered text, or from its source with bullets and links.
        let span = self
            .squeezed
            .iter()
            .zip([&self.words, &self.source])
            .find_map(|(squeezed, text)| {
                squeezed
                    .get_or_init(|| Squeezed::new(text))
                    .find(&letters, within, fit)
            });
        span.filter(|span| self.source.get(span.clone()).is_some())
    }

    /// The sentences under an ID, each on one line.
    pub fn sentences_of(&self, definition: &Definition) -> impl Iterator<Item = String> {
        let sentences = definition
            .blocks
            .iter()
            .flat_map(|block| self.sentences(block.clone()));
        sentences.map(|span| self.one_line(span))
    }

    pub fn one_line(&self, span: Range<usize>) -> String {
        sentences::one_line(self.words.get(span.clone()).unwrap_or(&self.source[span]))
    }

    /// How many words start in a stretch.
    pub fn count_words(&self, span: Range<usize>) -> usize {
        let words = self.words.as_bytes()[span]
            .split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).count()
    }
}
