//! Tells the place where a text defines an ID from the places where it only cites one.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::blocks::{BULLET, Block, Shape, is_title, pattern};
use crate::id;
use crate::syntax::is_publication;

/// Wrapping may break a tag after a hyphen.
const TAG: &str = r"\\?\[`?([A-Z][A-Z0-9]*(?:-(?:\n *)?[A-Z0-9_]+(?:\.[0-9]+)*)+)`?\\?\]";

static ANY_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(TAG));
static LEADING_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^[*_`]*{TAG}[*_`]*")));
static CODE_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([A-Z][A-Z0-9]*(?:-[A-Z0-9_]+)+)`"));
static TAG_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[[A-Z][A-Z0-9_.-]+(?:, *[A-Z][A-Z0-9_.-]+)+\]"));
static LIST_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]{1,4}[.)] +"));
static LEADING_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[*_]*(§ ?|`§)?([0-9]{1,4}(?:\.[0-9]{1,4})*|[A-Z](?:\.[0-9]{1,4})+)`?[.:]?[*_]*(?:\s|$)",
    )
});

/// How sure it is that a block defines its ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    Certain,
    /// It looks like a definition, which holds unless the ID has a certain one.
    Likely,
    /// It adds to a rule that is defined elsewhere: `Limits, for [TDBIN-WIRE-LIMITS]`.
    Supplement,
}

#[derive(Clone, Debug)]
pub(super) struct Opening {
    pub ids: Vec<String>,
    pub claim: Claim,
    /// The block's text without its IDs.
    pub rest: String,
}

pub(super) type Marked = (Block, Option<Opening>);

/// A block's text without the marks of a heading or a list item.
pub(super) fn content<'a>(source: &'a str, block: &Block) -> &'a str {
    let text = source[block.span.clone()].trim();
    match block.shape {
        Shape::Heading(_) if text.starts_with('#') => text.trim_matches('#').trim(),
        Shape::Heading(_) => text.trim_end_matches(['=', '-']).trim(),
        Shape::Item => &text[BULLET.find(text).map_or(0, |bullet| bullet.end())..],
        _ => text,
    }
}

pub(super) fn tags(source: &str, blocks: &[Block]) -> Vec<Marked> {
    let mut marked = mark(source, blocks, tag_opening);
    mark_code_spans(source, &mut marked);
    let certain: HashSet<String> = openings(&marked)
        .filter(|o| o.claim == Claim::Certain)
        .flat_map(|o| o.ids.clone())
        .collect();
    for (_, opening) in &mut marked {
        opening
            .take_if(|opening| opening.claim == Claim::Likely && certain.contains(&opening.ids[0]));
    }
    marked
}

/// In a heading, a code span serves as an ID's brackets. `UTF-8` is none, so it needs a sibling or a word.
fn mark_code_spans(source: &str, marked: &mut [Marked]) {
    let in_code = |block: &Block| {
        let text = if matches!(block.shape, Shape::Heading(_)) {
            content(source, block)
        } else {
            ""
        };
        let ids = CODE_TAG.captures_iter(text).map(|tag| tag[1].to_owned());
        Vec::from_iter(ids.filter(|id| !is_publication(id)))
    };
    let bracketed: HashSet<String> = openings(marked).flat_map(|it| it.ids.clone()).collect();
    let mut prefixes: HashMap<String, usize> = HashMap::new();
    for id in marked
        .iter()
        .flat_map(|(block, _)| in_code(block))
        .chain(bracketed.iter().cloned())
    {
        *prefixes
            .entry(id::prefix(&id).unwrap_or_default().to_owned())
            .or_default() += 1;
    }
    for (block, opening) in marked.iter_mut().filter(|(_, opening)| opening.is_none()) {
        let mut ids = in_code(block);
        ids.retain(|id| {
            let has_sibling = prefixes[id::prefix(id).unwrap_or_default()] > 1;
            !bracketed.contains(id) && (has_sibling || id.ends_with(char::is_alphabetic))
        });
        *opening = (!ids.is_empty()).then(|| Opening {
            ids,
            claim: Claim::Certain,
            rest: CODE_TAG
                .replace_all(content(source, block), "")
                .trim()
                .to_owned(),
        });
    }
}

/// For Markdown without IDs: each heading opens a rule that goes by its anchor, as in `#the-lid`.
pub(super) fn headings(source: &str, blocks: &[Block]) -> Vec<Marked> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    mark(source, blocks, |text, shape, _| {
        let title = Some(text).filter(|_| matches!(shape, Shape::Heading(_)))?;
        let words = title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut id = format!("#{}", Vec::from_iter(words).join("-").to_lowercase());
        let earlier = seen.entry(id.clone()).or_default();
        if *earlier > 0 {
            id += &format!("-{earlier}");
        }
        *earlier += 1;
        Some(Opening {
            ids: vec![id],
            claim: Claim::Certain,
            rest: title.to_owned(),
        })
    })
}

pub(super) fn clauses(source: &str, blocks: &[Block]) -> Vec<Marked> {
    let is_numbered_heading = |block: &Block| {
        matches!(block.shape, Shape::Heading(_)) && LEADING_NUMBER.is_match(content(source, block))
    };
    let mut numbering = Numbering {
        previous: "§0".to_owned(),
        last_step: None,
        in_headings: blocks.iter().any(is_numbered_heading),
    };
    mark(source, blocks, |text, shape, inside| {
        numbering.opening(text, shape, inside)
    })
}

/// For a text without IDs: each of `titles` opens a section that goes by that title.
pub(super) fn titles(source: &str, blocks: &[Block], titles: &[&str]) -> Vec<Marked> {
    mark(source, blocks, |text, shape, inside| {
        let text = text
            .trim_start_matches(|c: char| matches!(shape, Shape::Heading(_)) && !c.is_alphabetic());
        let words = |text: &str| {
            text.split_whitespace()
                .map(str::to_lowercase)
                .collect::<Vec<_>>()
        };
        let could_be_title = !inside && shape != Shape::Item && text.len() < 200;
        let title = titles
            .iter()
            .find(|title| could_be_title && words(title) == words(text))?;
        Some(Opening {
            ids: vec![title.to_string()],
            claim: Claim::Certain,
            rest: title.to_string(),
        })
    })
}

pub(super) fn openings(marked: &[Marked]) -> impl Iterator<Item = &Opening> {
    marked.iter().filter_map(|(_, opening)| opening.as_ref())
}

/// Asks `opening` about each block, and about each line inside one that starts a new sentence,
/// for texts that put no blank line between rules.
fn mark(
    source: &str,
    blocks: &[Block],
    mut opening: impl FnMut(&str, Shape, bool) -> Option<Opening>,
) -> Vec<Marked> {
    let mut marked: Vec<Marked> = Vec::new();
    for block in blocks {
        let is_code = block.shape == Shape::Code;
        marked.push((
            block.clone(),
            (!is_code)
                .then(|| opening(content(source, block), block.shape, false))
                .flatten(),
        ));
        if !matches!(block.shape, Shape::Paragraph | Shape::Item) {
            continue;
        }
        let mut start = block.span.start;
        let mut after_a_stop = false;
        for line in source[block.span.clone()].split_inclusive('\n') {
            if let Some(found) = after_a_stop
                .then(|| opening(line.trim(), Shape::Paragraph, true))
                .flatten()
            {
                marked
                    .last_mut()
                    .expect("the block was just added")
                    .0
                    .span
                    .end = start;
                marked.push((
                    Block {
                        shape: Shape::Paragraph,
                        span: start..block.span.end,
                    },
                    Some(found),
                ));
            }
            after_a_stop = line
                .trim_end()
                .trim_end_matches(['*', ')', '`'])
                .ends_with(['.', '!', '?'])
                || is_headline(line);
            start += line.len();
        }
    }
    marked
}

/// An ID with at most a title after it.
pub(super) fn is_headline(line: &str) -> bool {
    let line = line.trim();
    let id = LEADING_TAG.find(line).or_else(|| LEADING_NUMBER.find(line));
    id.is_some_and(|id| id.end() == line.len() || is_title(&line[id.end()..]))
}

fn tag_opening(text: &str, shape: Shape, inside: bool) -> Option<Opening> {
    let is_heading = matches!(shape, Shape::Heading(_));
    // `[A-ONE, A-TWO]` is two tags.
    let listed = is_heading.then(|| {
        TAG_LIST.replace_all(text, |list: &Captures| {
            list[0].replace(' ', "").replace(',', "] [")
        })
    });
    let text = listed.as_deref().unwrap_or(text);
    let (text, shape) = match LIST_NUMBER.find(text) {
        Some(number) if !is_heading => (&text[number.end()..], Shape::Item),
        _ => (text, shape),
    };
    let Some(tag) = LEADING_TAG.captures(text) else {
        return is_heading.then(|| tags_in_heading(text)).flatten();
    };
    let mut ids: Vec<String> = vec![tag[1].split_whitespace().collect()];
    let mut after = &text[tag[0].len()..];
    // `[A-ONE] / [A-TWO] Title` defines both.
    while let Some(next) = is_heading.then(|| next_tag(after)).flatten() {
        ids.push(next.0);
        after = next.1;
    }
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || ":—–-".contains(c));
    let is_link = after.starts_with(['(', '[']) || rest.starts_with("http");
    let is_separated = after.trim_start().len() > rest.len();
    // `[X] does not apply here.` is a sentence about X.
    let starts_afresh =
        rest.starts_with(|c: char| c.is_uppercase() || c.is_numeric() || "`*_\"".contains(c));
    let is_label = !inside && shape != Shape::Item && !rest.trim_end().ends_with(['.', ':']);
    let claim = match shape {
        _ if is_publication(&tag[1]) => return None,
        Shape::Heading(_) => Claim::Certain,
        _ if is_link || !(rest.is_empty() || is_separated || starts_afresh || is_label) => {
            return None;
        }
        Shape::Item => Claim::Likely,
        _ if inside => Claim::Likely,
        _ => Claim::Certain,
    };
    Some(Opening {
        ids,
        claim,
        rest: rest.to_owned(),
    })
}

/// The tag that goes on a list of them, and the text after it.
fn next_tag(text: &str) -> Option<(String, &str)> {
    let text = text
        .trim_start_matches([' ', ',', '/', '&', '+'])
        .trim_start_matches("and ");
    let tag = LEADING_TAG
        .captures(text)
        .filter(|tag| !is_publication(&tag[1]))?;
    Some((tag[1].to_owned(), &text[tag[0].len()..]))
}

fn tags_in_heading(text: &str) -> Option<Opening> {
    let first = ANY_TAG.find(text)?;
    let title = text[..first.start()].trim_end_matches([' ', '(', '`', '*']);
    let cites =
        ["for", "of", "see", "to", "on", "under"].contains(&title.rsplit([' ', '(']).next()?);
    let ids: Vec<String> = ANY_TAG
        .captures_iter(text)
        .map(|tag| tag[1].to_owned())
        .filter(|id| !is_publication(id))
        .collect();
    let claim = if cites {
        Claim::Supplement
    } else {
        Claim::Certain
    };
    (!ids.is_empty()).then(|| Opening {
        ids,
        claim,
        rest: title.to_owned(),
    })
}

/// Where a numbered text has got to.
struct Numbering {
    previous: String,
    /// The last step of a list in the current clause.
    last_step: Option<String>,
    /// Whether sections have real headings, so that a lone number elsewhere is always a step.
    in_headings: bool,
}

impl Numbering {
    fn opening(&mut self, text: &str, shape: Shape, inside: bool) -> Option<Opening> {
        let number = LEADING_NUMBER.captures(text)?;
        let id = format!("§{}", &number[2]);
        let rest = text[number[0].len()..].trim_start();
        let line = rest.lines().next().unwrap_or_default();
        let in_sequence = id::follows(&id, &self.previous);
        let is_sentence = rest.starts_with(|c: char| !c.is_lowercase() && !c.is_numeric());
        let is_contents_entry = line.contains("....")
            || line.contains(". . .")
            || (line.starts_with('[') && line.contains("](#"));
        let is_lone = !id.contains('.') && number.get(1).is_none();
        let defines = match shape {
            Shape::Heading(_) => true,
            _ if rest.is_empty() && !in_sequence || is_contents_entry => false,
            // A lone number opens a step of a list more often than a section.
            _ if is_lone => {
                let is_next_step = self
                    .last_step
                    .as_ref()
                    .is_some_and(|step| id::follows(&id, step));
                in_sequence
                    && !self.in_headings
                    && shape != Shape::Item
                    && is_title(line)
                    && !(is_next_step && inside)
            }
            // Rewrapping can bring any number to the start of a line.
            _ if inside => is_sentence && (in_sequence || id == self.previous),
            Shape::Item => is_sentence && in_sequence,
            _ if number.get(1).is_some() => is_sentence,
            _ => in_sequence || is_sentence && !id.starts_with("§0"),
        };
        if !defines {
            self.last_step = is_lone.then_some(id);
            return None;
        }
        (self.previous, self.last_step) = (id.clone(), None);
        Some(Opening {
            ids: vec![id],
            claim: Claim::Certain,
            rest: rest.to_owned(),
        })
    }
}
