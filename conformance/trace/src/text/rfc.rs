//! RFCs and Internet-Drafts as plain text: headings at the margin, and prose beside it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, Shape, is_title, pattern};
use super::openings::{Claim, Marked, Opening};
use crate::id;

static FRONT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?mi)^ *(?:(?:Request for Comments|RFC): *([0-9]+)|Internet.Draft(?:  | *$))")
});
static DRAFT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ +<?(draft-[a-z0-9-]+)(?:\.txt)?>? *$"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:Appendix|APPENDIX|Annex) +([A-Z](?:\.[0-9]{1,3})*)|",
        r"([0-9]{1,3}(?:\.[0-9]{1,3})*|[A-Z]\.?[0-9]{1,3}(?:\.[0-9]{1,3})*))[.:]?(?: +|$)"
    ))
});

/// How far into a text its front matter reaches.
fn front(source: &str) -> &str {
    const LINES: usize = 60;
    &source[..source.split_inclusive('\n').take(LINES).map(str::len).sum()]
}

/// Whether the text says that it is an RFC or a draft.
pub(super) fn is_declared(source: &str) -> bool {
    FRONT.is_match(front(source))
}

/// `rfc9000`, or the full name of a draft.
pub(super) fn publication(source: &str) -> Option<String> {
    match FRONT.captures(front(source))?.get(1) {
        Some(number) => Some(format!("rfc{}", number.as_str())),
        None => Some(DRAFT.captures(front(source))?[1].to_owned()),
    }
}

/// The paragraph after the block of authors and dates.
pub(super) fn title(source: &str) -> Option<String> {
    let header = FRONT.find(front(source))?.end();
    let paragraph = paragraphs(front(source))
        .into_iter()
        .find(|it| it.start > header)?;
    let words = source[paragraph].split_whitespace();
    Some(Vec::from_iter(words.filter(|word| !word.contains("draft-"))).join(" "))
}

pub(super) fn clauses(source: &str) -> Vec<Marked> {
    let paragraphs = paragraphs(source);
    let headings = Vec::from_iter(
        paragraphs
            .iter()
            .map(|span| Heading::of(&source[span.clone()])),
    );
    // An entry of the contents has its heading after it.
    let at_margin = headings
        .iter()
        .zip(0..)
        .filter_map(|(it, index)| Some((it.as_ref().filter(|it| it.at_margin)?, index)));
    let last_of: HashMap<(&str, &str), usize> = at_margin
        .map(|(it, index)| ((it.id.as_str(), it.title), index))
        .collect();
    let ids_at_margin: std::collections::HashSet<&str> =
        last_of.keys().map(|(id, _)| *id).collect();

    let mut marked = Vec::new();
    let mut previous = "§0";
    for (index, (span, heading)) in paragraphs.into_iter().zip(&headings).enumerate() {
        let heading = heading.as_ref().filter(|it| match it.at_margin {
            true => {
                last_of[&(it.id.as_str(), it.title)] == index
                    && (id::follows(&it.id, previous)
                        || it.length == span.len() && id::compare(&it.id, previous).is_ge())
            }
            // The oldest RFCs centre or indent some headings.
            false => {
                it.length == span.len()
                    && is_title(it.title)
                    && id::follows(&it.id, previous)
                    && !ids_at_margin.contains(it.id.as_str())
            }
        });
        let mut start = span.start;
        if let Some(heading) = heading {
            previous = &heading.id;
            start += heading.length;
            let opening = Opening {
                ids: vec![heading.id.clone()],
                claim: Claim::Certain,
                rest: super::sentences::one_line(heading.title),
            };
            marked.push((
                Block {
                    shape: Shape::Heading(1),
                    span: span.start..start,
                },
                Some(opening),
            ));
        }
        if start < span.end {
            marked.push((
                Block {
                    shape: Shape::Paragraph,
                    span: start..span.end,
                },
                None,
            ));
        }
    }
    // Acknowledgments and addresses have no number, and are no part of the last clause.
    for (block, _) in marked
        .iter_mut()
        .rev()
        .take_while(|(_, opening)| opening.is_none())
    {
        let text = &source[block.span.clone()];
        if text.starts_with(char::is_uppercase) && is_title(text) {
            block.shape = Shape::Heading(1);
        }
    }
    marked
}

/// What may be a heading, at the start of a paragraph.
struct Heading<'a> {
    id: String,
    title: &'a str,
    at_margin: bool,
    /// Its bytes, with those of the lines that it was wrapped onto.
    length: usize,
}

impl<'a> Heading<'a> {
    fn of(paragraph: &'a str) -> Option<Self> {
        const WRAPPED: usize = 50;
        let first = paragraph.split_inclusive('\n').next()?;
        let line = first.trim();
        let number = HEADING.captures(line)?;
        let wraps = line.len() > WRAPPED
            && paragraph.lines().count() <= 3
            && !paragraph.trim_end().ends_with('.');
        let length = if wraps { paragraph.len() } else { first.len() };
        let title = paragraph[..length].trim()[number[0].len()..].trim();
        let mut id = format!("§{}", number.get(1).or(number.get(2))?.as_str());
        // `A3` is `A.3`.
        if let [b'A'..=b'Z', b'0'..=b'9', ..] = id.as_bytes()["§".len()..] {
            id.insert("§A".len(), '.');
        }
        let is_contents_entry = title.contains("....") || title.contains(". . .");
        let is_table_row = line[number[0].len()..].contains("     ");
        (!is_contents_entry && !is_table_row).then_some(Self {
            id,
            title,
            at_margin: !first.starts_with([' ', '\t']),
            length,
        })
    }
}

fn paragraphs(source: &str) -> Vec<Range<usize>> {
    let mut paragraphs: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        let end = start + line.len();
        match paragraphs.last_mut() {
            _ if line.trim_ascii().is_empty() => {}
            Some(open) if open.end == start => open.end = end,
            _ => paragraphs.push(start..end),
        }
        start = end;
    }
    paragraphs
}
