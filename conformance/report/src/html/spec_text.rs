//! A specification's own words as markup that can neither run nor fetch anything.

use std::ops::Range;

use minijinja::{HtmlEscape, Value};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// A statement's place in a passage, with the opening tag that colours it.
pub(super) type Highlight = (Range<usize>, String);

/// The `highlights` are sorted and do not overlap.
pub(super) fn markup(source: &str, markdown: bool, highlights: &[Highlight]) -> Value {
    if !markdown {
        let mut html = String::new();
        for (piece, tag) in pieces(0..source.trim_end().len(), highlights) {
            let text = HtmlEscape(&source[piece]);
            html += &tag.map_or_else(|| text.to_string(), |tag| format!("{tag}{text}</mark>"));
        }
        // A page's header and footer have become spaces.
        return shown(&Vec::from_iter(html.lines().map(str::trim_end)).join("\n"));
    }
    // The text's headings stand below the page's own.
    let lower = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize + 3).unwrap_or(HeadingLevel::H6)
    };
    let inert = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image)
        | Event::Rule => None,
        Event::Start(Tag::Heading { level, .. }) => Some(Event::Start(Tag::Heading {
            level: lower(level),
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        })),
        Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lower(level)))),
        other => Some(other),
    };
    let mut events = Vec::new();
    for (event, span) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        let parts = match &event {
            Event::Text(text) if **text == source[span.clone()] => Vec::from_iter(
                pieces(span, highlights)
                    .into_iter()
                    .map(|(piece, tag)| (Event::Text(source[piece].into()), tag)),
            ),
            Event::Text(_) | Event::Code(_) | Event::SoftBreak => {
                let tag = pieces(span, highlights)
                    .into_iter()
                    .find_map(|(_, tag)| tag);
                vec![(event, tag)]
            }
            _ => Vec::from_iter(inert(event).map(|event| (event, None))),
        };
        for (event, tag) in parts {
            events.extend(tag.map(|tag| Event::InlineHtml(tag.into())));
            events.push(event);
            events.extend(tag.map(|_| Event::InlineHtml("</mark>".into())));
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    shown(&html)
}

/// Escaping stops markup; control and direction characters would still hide or reorder words.
fn shown(html: &str) -> Value {
    let mut shown = String::with_capacity(html.len());
    for character in html.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !character.is_whitespace()) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    Value::from_safe_string(shown)
}

/// Cuts a stretch at the edges of the highlights.
fn pieces(span: Range<usize>, highlights: &[Highlight]) -> Vec<(Range<usize>, Option<&str>)> {
    let (mut pieces, mut at) = (Vec::new(), span.start);
    let first = highlights.partition_point(|(range, _)| range.end <= span.start);
    for (range, tag) in highlights[first..]
        .iter()
        .take_while(|(range, _)| range.start < span.end)
    {
        let (start, end) = (range.start.max(at), range.end.min(span.end).max(at));
        pieces.extend([(at..start, None), (start..end, Some(tag.as_str()))]);
        at = end;
    }
    pieces.push((at..span.end, None));
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_links_and_images_become_text() {
        let html = markup("**a** <img src=x> [b](javascript:c) ![d](e.png)", true, &[]).to_string();
        assert_eq!(html, "<p><strong>a</strong> &lt;img src=x&gt; b d</p>\n");
    }

    #[test]
    fn no_character_reorders_the_text() {
        for markdown in [true, false] {
            let html = markup("a\u{202e}\u{1b}b", markdown, &[]).to_string();
            assert!(html.contains("a\\u{202e}\\u{1b}b"), "{html}");
        }
    }

    #[test]
    fn a_statement_is_marked_inside_its_paragraph() {
        let marked =
            |markdown| markup("No. It <is>. No.", markdown, &[(4..6, "<mark>".into())]).to_string();
        assert_eq!(marked(false), "No. <mark>It</mark> &lt;is&gt;. No.");
        assert_eq!(marked(true), "<p>No. <mark>It</mark> &lt;is&gt;. No.</p>\n");
    }
}
