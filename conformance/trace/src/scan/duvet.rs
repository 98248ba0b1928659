//! Duvet's TOML files of requirements, exceptions and to-dos.

use serde::Deserialize;
use toml::Spanned;

use crate::syntax::{Mention, Quotation, Syntax};

#[derive(Deserialize)]
struct Lists {
    target: Option<String>,
    #[serde(default, alias = "specs")]
    spec: Vec<Spanned<Entry>>,
    #[serde(default, alias = "exceptions")]
    exception: Vec<Spanned<Entry>>,
    #[serde(default, alias = "TODO", alias = "todos")]
    todo: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    target: Option<String>,
    quote: String,
    level: Option<String>,
    reason: Option<String>,
    feature: Option<String>,
    #[serde(alias = "tracking-issue")]
    tracking_issue: Option<String>,
}

pub(super) fn is_list(path: &str, source: &[u8]) -> bool {
    let has = |word: &str| memchr::memmem::find(source, word.as_bytes()).is_some();
    path.ends_with(".toml")
        && has("target")
        && has("quote")
        && ["[[spec", "[[exception", "[[todo", "[[TODO"]
            .into_iter()
            .any(has)
}

pub(super) fn mentions(syntax: &Syntax, source: &[u8]) -> Result<Vec<Mention>, toml::de::Error> {
    let lists: Lists = toml::from_slice(source)?;
    let mut found = Vec::new();
    for (kind, entries) in [
        ("spec", lists.spec),
        ("exception", lists.exception),
        ("todo", lists.todo),
    ] {
        for entry in entries {
            let (offset, entry) = (entry.span().start, entry.into_inner());
            let mut quotation = Quotation {
                words: crate::text::one_line(&entry.quote),
                ..Quotation::default()
            };
            quotation.set("type", kind);
            let settings = [
                ("level", entry.level),
                ("reason", entry.reason),
                ("feature", entry.feature),
                ("tracking-issue", entry.tracking_issue),
            ];
            for (key, value) in settings {
                value.inspect(|value| quotation.set(key, value));
            }
            let target = entry.target.as_ref().or(lists.target.as_ref());
            let mention = target.and_then(|target| syntax.quotation_target(offset, target));
            let mention = mention.ok_or_else(|| {
                <toml::de::Error as serde::de::Error>::custom(
                    "an entry has no `target` that names a document",
                )
            })?;
            found.push(Mention {
                quotation: Some(Box::new(quotation)),
                ..mention
            });
        }
    }
    found.sort_by_key(|mention| mention.offset);
    Ok(found)
}
