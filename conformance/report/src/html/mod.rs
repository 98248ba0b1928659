//! Reports as single pages that work offline.
//!
//! The modules here only arrange data; `templates/` holds the markup, and escapes every value.

mod campaign;
pub(crate) mod compare;
mod run;
mod spec_text;
mod trace;

use minijinja::{Environment, Value, context, escape_formatter};
use serde::Serialize;

use crate::visible;

pub use campaign::campaign;
pub use compare::compare;
pub use run::run;
pub use trace::trace;

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../templates/", $name)))),+] };
}

const TEMPLATES: &[(&str, &str)] = &templates!(
    "page.html",
    "parts.html",
    "run.html",
    "trace.html",
    "compare.html",
    "campaign.html",
    "badge.svg",
    "compare.svg"
);

pub(crate) fn render(template: &str, data: Value) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_auto_escape_callback(|_| minijinja::AutoEscape::Html);
    // Escaping stops markup; control and direction characters would still hide or reorder text.
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => escape_formatter(out, state, &visible::text(text).into()),
        _ if value.is_none() => Ok(()),
        _ => escape_formatter(out, state, value),
    });
    environment.add_function("anchor", anchor);
    environment.add_filter("tone", tone);
    environment.add_filter("mark", mark);
    for (name, source) in TEMPLATES {
        environment
            .add_template(name, source)
            .expect("the templates are valid");
    }
    let assets = context! {
        style => Value::from_safe_string(include_str!("../../templates/page.css").to_owned()),
        script => Value::from_safe_string(include_str!("../../templates/page.js").to_owned()),
    };
    let page = environment
        .get_template(template)
        .and_then(|template| template.render(context! { ..data, ..assets }));
    page.expect("the templates fit their data")
}

/// A fragment that links can rely on: `tsvz-4.3`. Different IDs get different ones.
fn anchor(scope: &str, id: &str) -> String {
    let name = format!("{scope}-{}", id.trim_start_matches('§'));
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
    name.chars()
        .map(|c| {
            if plain(c) {
                c.to_string()
            } else if c == '/' {
                "_".to_owned()
            } else {
                format!("~{:x}~", u32::from(c))
            }
        })
        .collect()
}

/// The look of a status or an outcome.
fn tone(status: &str) -> &'static str {
    match status {
        "covered" | "pass" | "passes" | "reached" => "good",
        "partial" | "warn" => "warn",
        "failing" | "fail" | "fails" | "crash" | "timeout" => "bad",
        "missing" | "unreached" | "incomplete" => "gap",
        "waived" | "differ" | "known" => "note",
        _ => "none",
    }
}

/// The sign of a status, so that colour is never the only one.
fn mark(status: &str) -> &'static str {
    match tone(status) {
        "good" => "✓",
        "warn" => "!",
        "bad" => "✕",
        "gap" => "○",
        "note" => "≈",
        _ => "–",
    }
}

/// A rule with what one kind of page knows about it.
#[derive(Serialize)]
pub(crate) struct Row {
    pub id: String,
    pub section: String,
    /// What filters and the heat map go by.
    pub status: &'static str,
    /// The status in more words.
    pub verdict: String,
    pub data: Value,
}

#[derive(Serialize)]
pub(crate) struct Section {
    pub title: String,
    pub rows: Vec<Row>,
}

/// Groups rows by section, in the order that the sections first appear.
pub(crate) fn sections(rows: impl Iterator<Item = Row>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for row in rows {
        let place = *places.entry(row.section.clone()).or_insert(sections.len());
        match sections.get_mut(place) {
            Some(section) => section.rows.push(row),
            None => sections.push(Section {
                title: row.section.clone(),
                rows: vec![row],
            }),
        }
    }
    sections
}

/// The first and last lines of a text, each cut to a length that a page can hold.
fn clip(text: &str) -> String {
    const MOST_LINES: usize = 60;
    const LONGEST_LINE: usize = 600;
    let cut = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    };
    visible::shorten(text, MOST_LINES)
        .lines()
        .map(cut)
        .collect::<Vec<_>>()
        .join("\n")
}
