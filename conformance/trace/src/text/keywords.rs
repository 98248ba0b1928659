//! The requirement words of RFC 2119.

use std::sync::LazyLock;

use regex::{Match, Regex};
use wireproof_vectors::Level;

use super::blocks::pattern;

static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u:\b)(?:MUST|SHALL|REQUIRED|SHOULD|RECOMMENDED|MAY|OPTIONAL)(?-u:\b)")
});
static GLOSSARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)[Kk]ey\s*words.*(?:RFC\s*2119|BCP\s*14|interpreted)"));

/// The words that state a requirement in one paragraph, without those that it only talks about.
pub(super) fn requirements(paragraph: &str) -> impl Iterator<Item = Match<'_>> {
    let is_glossary = GLOSSARY.is_match(paragraph);
    KEYWORD.find_iter(paragraph).filter(move |word| {
        let before =
            paragraph[..word.start()].trim_end_matches(|c: char| c.is_whitespace() || c == '*');
        let previous = before
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let in_a_tag = paragraph[..word.start()].ends_with('-');
        !is_glossary && !in_a_tag && !matches!(previous, "a" | "marked" | "word")
    })
}

pub(super) fn level(word: &str) -> Level {
    match word {
        "MUST" | "SHALL" | "REQUIRED" => Level::Must,
        "SHOULD" | "RECOMMENDED" => Level::Should,
        _ => Level::May,
    }
}
