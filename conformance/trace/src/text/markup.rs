//! A text's words without their markup, at the same offsets as in its source.

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Stands for each byte of markup.
pub(super) const MARKUP: char = '\0';

/// Elements that only style or place words. Any other, such as `<sep>`, is a word.
const STYLING: &[&str] = &[
    "a", "b", "br", "code", "em", "i", "kbd", "span", "strong", "tt", "u",
];

pub(super) fn is_blank(c: char) -> bool {
    c == MARKUP || c.is_whitespace()
}

pub(super) fn mask_markdown(source: &str) -> String {
    let mut words = Vec::from_iter(source.bytes().map(|byte| match byte {
        b'|' => b' ',
        _ if byte.is_ascii_whitespace() => byte,
        _ => MARKUP as u8,
    }));
    let mut keep = |start: usize, text: &str| {
        words[start..start + text.len()].copy_from_slice(text.as_bytes());
    };
    for (event, span) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        let written = &source[span.clone()];
        match event {
            // An entity is longer than its character.
            Event::Text(text)
                if written.starts_with('&') && written.is_ascii() && text.len() < written.len() =>
            {
                keep(span.start, &text)
            }
            Event::Code(_) => {
                let code = written.trim_start_matches('`');
                keep(span.end - code.len(), code.trim_end_matches('`'));
            }
            Event::InlineHtml(_) | Event::Html(_) if is_styling(written) => keep(
                span.start,
                if written.starts_with("<br") { " " } else { "" },
            ),
            Event::Text(_) | Event::Html(_) | Event::InlineHtml(_) => keep(span.start, written),
            // A step's number is cited, so it is a word.
            Event::Start(Tag::Item) => {
                let item = written.trim_start();
                let digits = item.bytes().take_while(u8::is_ascii_digit).count();
                if let Some(number) = item.get(..digits + 1).filter(|_| digits > 0) {
                    keep(span.end - item.len(), number);
                }
            }
            _ => {}
        }
    }
    String::from_utf8(words).expect("whole characters are kept or masked")
}

fn is_styling(html: &str) -> bool {
    let mut names = html.trim_start_matches(['<', '/']).split([' ', '/', '>']);
    let is_one_tag = html.trim_end().find('>') == html.trim_end().len().checked_sub(1);
    is_one_tag
        && (html.starts_with("<!--") || names.next().is_some_and(|name| STYLING.contains(&name)))
}

/// In plain text only the bullets are markup.
pub(super) fn mask_bullets(source: &str) -> String {
    let mut words = source.replace('•', "\0\0\0").into_bytes();
    let (mut start, mut may_open) = (0, true);
    for line in source.split_inclusive('\n') {
        let text = line.trim_start();
        // Wrapping can bring a minus or a star to the start of a line.
        let is_item = may_open && ["- ", "* ", "o  "].iter().any(|it| text.starts_with(it));
        if is_item {
            words[start + line.len() - text.len()] = MARKUP as u8;
        }
        may_open = is_item || text.is_empty() || text.trim_end().ends_with(['.', ':', ';']);
        start += line.len();
    }
    String::from_utf8(words).expect("only ASCII was replaced")
}
