//! Sentences, and the requirement words of RFC 2119 in them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};
use wireproof_vectors::Level;

use super::blocks::pattern;
use super::markup::{MARKUP, is_blank};

static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u:\b)(?:MUST|SHALL|REQUIRED|SHOULD|RECOMMENDED|MAY|OPTIONAL)(?-u:\b)")
});
static GLOSSARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)[Kk]ey ?words.*(?:RFC ?2119|BCP ?14|interpreted)"));

/// The words that state a requirement in one paragraph, without those that it only talks about.
pub(crate) fn requirements(paragraph: &str) -> impl Iterator<Item = Match<'_>> {
    let is_glossary = KEYWORD.is_match(paragraph) && GLOSSARY.is_match(&one_line(paragraph));
    KEYWORD.find_iter(paragraph).filter(move |word| {
        let (before, after) = (&paragraph[..word.start()], &paragraph[word.end()..]);
        let previous = before.trim_end_matches(is_blank).rsplit(is_blank).next();
        let after = after.trim_start_matches(is_blank).trim_start_matches("NOT");
        let is_quoted =
            before.trim_end_matches("NOT ").ends_with(['"', '“']) && after.starts_with(['"', '”']);
        let in_a_tag = before.ends_with('-');
        // `a MUST` is a noun, but `a REQUIRED field` requires one.
        let is_adjective = matches!(word.as_str(), "REQUIRED" | "RECOMMENDED" | "OPTIONAL");
        let is_named =
            matches!(previous, Some("marked" | "word")) || previous == Some("a") && !is_adjective;
        !(is_glossary || in_a_tag || is_quoted || is_named)
    })
}

pub(super) fn level(word: &str) -> Level {
    match word {
        "MUST" | "SHALL" | "REQUIRED" => Level::Must,
        "SHOULD" | "RECOMMENDED" => Level::Should,
        _ => Level::May,
    }
}

/// The words without markup and wrapping.
pub(crate) fn one_line(words: &str) -> String {
    let mut line = String::with_capacity(words.len());
    for wrapped in words.replace(MARKUP, "").lines() {
        let mut broke_a_word = line
            .strip_suffix('-')
            .is_some_and(|it| it.ends_with(char::is_alphanumeric));
        for word in wrapped.split_whitespace() {
            if !(line.is_empty() || std::mem::take(&mut broke_a_word)) {
                line.push(' ');
            }
            line.push_str(word);
        }
    }
    line
}

/// The sentences of one paragraph of `words`.
pub(super) fn split(words: &str, paragraph: Range<usize>) -> Vec<Range<usize>> {
    let text = &words[paragraph.clone()];
    let ends = text
        .match_indices('.')
        .filter_map(|(at, _)| end_at(text, at));
    let mut start = 0;
    let sentence = |end: usize| {
        let sentence = text[std::mem::replace(&mut start, end)..end].trim_start_matches(is_blank);
        let first = paragraph.start + end - sentence.len();
        (!sentence.is_empty()).then(|| first..first + sentence.trim_end_matches(is_blank).len())
    };
    ends.chain([text.len()]).filter_map(sentence).collect()
}

/// Where the sentence ends, if the full stop at `at` ends one.
fn end_at(text: &str, at: usize) -> Option<usize> {
    let rest = text[at + 1..].trim_start_matches([MARKUP, ')', '"', '”']);
    let end = text.len() - rest.len();
    if !rest.starts_with(char::is_whitespace) {
        return None;
    }
    let before = text[..at].trim_end_matches(MARKUP);
    let word = before.rsplit(|c: char| is_blank(c) || c == '(').next()?;
    let goes_on = rest
        .trim_start_matches(is_blank)
        .starts_with(char::is_lowercase);
    let is_closed = text[at..end].contains([')', '"', '”']);
    let is_abbreviation = ["e.g", "i.e", "cf", "vs", "viz"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(word))
        || goes_on && (is_closed || word.ends_with('.') || matches!(word, "etc" | "al"));
    (!is_abbreviation && !before.ends_with(char::is_whitespace)).then_some(end)
}
