//! A specification's own words as markup that can neither run nor fetch anything.

use minijinja::{HtmlEscape, Value};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub(super) fn markup(source: &str, markdown: bool) -> Value {
    if !markdown {
        return Value::from_safe_string(HtmlEscape(source.trim_end()).to_string());
    }
    // The text's headings stand below the page's own.
    let lower = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize + 3).unwrap_or(HeadingLevel::H6)
    };
    let inert = Parser::new_ext(source, Options::ENABLE_TABLES).filter_map(|event| match event {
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
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, inert);
    Value::from_safe_string(html)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_links_and_images_become_text() {
        let html = markup("**a** <img src=x> [b](javascript:c) ![d](e.png)", true).to_string();
        assert_eq!(html, "<p><strong>a</strong> &lt;img src=x&gt; b d</p>\n");
    }
}
