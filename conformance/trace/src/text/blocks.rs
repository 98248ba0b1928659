//! Cuts Markdown or plain text into headings, paragraphs, list items and code.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Heading(u8),
    /// A short plain-text paragraph that is not a sentence.
    Title,
    Paragraph,
    Item,
    Code,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub shape: Shape,
    pub span: Range<usize>,
}

pub(super) static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:[-*+]\s|•)\s*"));

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed and valid")
}

static CAPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:Figure|Table) +[0-9A-Z]"));

pub(super) fn is_caption(text: &str) -> bool {
    CAPTION.is_match(text)
}

/// Captions, and labels that stand further in than the text around them, are no titles.
pub(super) fn demote_labels(source: &str, blocks: &mut [Block]) {
    let indent = |block: &Block| {
        source[block.span.clone()]
            .bytes()
            .take_while(|&byte| byte == b' ')
            .count()
    };
    let margin = blocks.iter().map(indent).min().unwrap_or(0);
    for block in blocks
        .iter_mut()
        .filter(|block| block.shape == Shape::Title)
    {
        if indent(block) > margin || is_caption(&source[block.span.clone()]) {
            block.shape = Shape::Paragraph;
        }
    }
}

pub(super) fn blocks(source: &str, markdown: bool) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut position = 0;
    for (event, span) in Parser::new(source).into_offset_iter() {
        let shape = match event {
            // In plain text, rewrapping can bring a `#` to the start of a line.
            Event::Start(Tag::Heading { level, .. })
                if markdown || !continues_a_paragraph(&source[..span.start]) =>
            {
                Some(Shape::Heading(level as u8))
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(Shape::Code),
            // Plain text indents its prose.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if markdown => Some(Shape::Code),
            Event::Start(Tag::HtmlBlock) if source[span.clone()].starts_with("<!--") => None,
            Event::Rule => None,
            _ => continue,
        };
        prose(
            source,
            position..span.start.max(position),
            markdown,
            &mut blocks,
        );
        position = span.end;
        blocks.extend(shape.map(|shape| Block { shape, span }));
    }
    prose(source, position..source.len(), markdown, &mut blocks);
    blocks
}

fn continues_a_paragraph(before: &str) -> bool {
    let previous = before
        .strip_suffix('\n')
        .and_then(|text| text.rsplit('\n').next())
        .unwrap_or_default();
    !(previous.trim().is_empty() || previous.trim_end().ends_with('.') || previous.starts_with('#'))
}

fn prose(source: &str, span: Range<usize>, markdown: bool, blocks: &mut Vec<Block>) {
    let first = blocks.len();
    let mut start = span.start;
    let mut open = false;
    for line in source[span].split_inclusive('\n') {
        // Rewrapping can run the items of a plain-text list together.
        let bullets = line
            .match_indices('•')
            .map(|(at, _)| at)
            .filter(|&at| !line[..at].trim_end().is_empty());
        let mut from = 0;
        for to in bullets.chain([line.len()]) {
            let (piece, span) = (&line[from..to], start + from..start + to);
            let is_item = BULLET.is_match(piece);
            match blocks.last_mut() {
                _ if piece.trim().is_empty() => {}
                Some(block) if open && !is_item => block.span.end = span.end,
                _ => blocks.push(Block {
                    shape: if is_item {
                        Shape::Item
                    } else {
                        Shape::Paragraph
                    },
                    span,
                }),
            }
            open = !piece.trim().is_empty();
            from = to;
        }
        start += line.len();
    }
    for block in &mut blocks[first..] {
        // Rewrapping can bring a `+` or `-` to the start of a line, which cuts a sentence short.
        let stands_alone = || {
            source[block.span.end..]
                .lines()
                .next()
                .is_none_or(|line| line.trim().is_empty())
        };
        if !markdown
            && block.shape == Shape::Paragraph
            && stands_alone()
            && is_title(&source[block.span.clone()])
        {
            block.shape = Shape::Title;
        }
    }
}

/// Judged on the words of the whole paragraph, so that rewrapping makes no title and unmakes none.
pub(super) fn is_title(text: &str) -> bool {
    const MOST_WORDS: usize = 8;
    let text = text.trim();
    text.starts_with(char::is_uppercase)
        && text.ends_with(|c: char| c.is_alphanumeric() || c == ')')
        && !text.contains(['=', '<', '{', '|', '['])
        && text.split_whitespace().count() <= MOST_WORDS
        && super::sentences::requirements(text).next().is_none()
}
