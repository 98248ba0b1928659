//! The digests that stand beside a catalogue, and the drift that they show.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wireproof_report::trace::Change;

use crate::error::{self, Error};

const FORMAT: u32 = 2;
const HEADER: &str = "# wireproof digests: the words of each rule when it was last reviewed.\n\
                      # `wireproof trace --update-digests` writes this file.\n";

/// The digest under each ID of one text.
pub(crate) type TextDigests = BTreeMap<String, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Digests {
    format: u32,
    /// Rules of the catalogue that none of the texts holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub elsewhere: BTreeSet<String>,
    #[serde(default, rename = "text")]
    texts: BTreeMap<String, TextDigests>,
    /// The texts whose digests date from format 1, and stay until they are next recorded.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    in_format_1: BTreeSet<String>,
}

/// A text as it is now.
pub(crate) struct Current<'a> {
    pub name: &'a str,
    pub digests: TextDigests,
    pub in_format_1: Box<dyn Fn() -> HashSet<String> + 'a>,
}

/// `tsvz.digests.toml` for `tsvz.toml`.
pub(crate) fn path_beside(catalogue: &Path) -> PathBuf {
    catalogue.with_extension("digests.toml")
}

impl Digests {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let digests: Self = error::parse_toml(path, text)?;
        match digests.format {
            1 => Ok(Self {
                in_format_1: digests.texts.keys().cloned().collect(),
                ..digests
            }),
            FORMAT => Ok(digests),
            other => Err(Error::new(
                "invalid",
                path,
                format!("this release cannot read digests of format {other}"),
            )),
        }
    }

    pub fn to_toml(&self) -> String {
        let file = Self {
            format: FORMAT,
            ..self.clone()
        };
        format!(
            "{HEADER}{}",
            toml::to_string_pretty(&file).expect("tables of strings are valid TOML")
        )
    }

    /// Whether a text had this ID when the digests were written.
    pub fn has(&self, id: &str) -> bool {
        self.texts.values().any(|text| text.contains_key(id))
    }

    /// The name of the recorded text that `current` is an edition of. A copy may have any name.
    pub fn edition_of<'a>(&'a self, name: &str, current: &TextDigests) -> Option<&'a str> {
        let likeness = |(recorded_name, recorded): (&'a String, &TextDigests)| {
            let shared = recorded
                .keys()
                .filter(|id| current.contains_key(*id))
                .count();
            let percent = 100 * shared / (recorded.len() + current.len() - shared).max(1);
            let unchanged = recorded
                .iter()
                .filter(|(id, digest)| current.get(*id) == Some(digest))
                .count();
            let is_named = recorded_name == name;
            (is_named || percent > 20).then_some((
                unchanged,
                is_named,
                percent,
                recorded_name.as_str(),
            ))
        };
        self.texts
            .iter()
            .filter_map(likeness)
            .max()
            .map(|(.., name)| name)
    }

    /// Takes the texts as reviewed. Records of texts that are not among them stay.
    pub fn update(&mut self, texts: &[Current], rules: &[&str]) {
        let names: Vec<String> = texts
            .iter()
            .map(|it| {
                self.edition_of(it.name, &it.digests)
                    .unwrap_or(it.name)
                    .to_owned()
            })
            .collect();
        for (name, text) in names.into_iter().zip(texts) {
            self.in_format_1.remove(&name);
            self.texts.insert(name, text.digests.clone());
        }
        let in_no_text = rules.iter().filter(|id| !self.has(id));
        self.elsewhere = in_no_text.map(|id| id.to_string()).collect();
    }

    /// What became of each ID. `rules` are the catalogue's, and `defined` those that the texts define.
    pub fn compare(
        &self,
        texts: &[Current],
        rules: &[&str],
        defined: &HashSet<&str>,
    ) -> BTreeMap<String, Change> {
        let mut changes = BTreeMap::new();
        let editions: Vec<Option<&str>> = texts
            .iter()
            .map(|it| self.edition_of(it.name, &it.digests))
            .collect();
        let in_a_text_not_given = |id: &str| {
            self.texts
                .iter()
                .any(|(name, text)| !editions.contains(&Some(name)) && text.contains_key(id))
        };
        let is_rule: HashSet<&str> = rules.iter().copied().collect();
        let nothing = TextDigests::new();
        for (edition, text) in editions.iter().zip(texts) {
            let current = &text.digests;
            let is_older = edition.is_some_and(|name| self.in_format_1.contains(name));
            let older = if is_older {
                (text.in_format_1)()
            } else {
                HashSet::new()
            };
            let recorded = edition.map_or(&nothing, |name| &self.texts[name]);
            for (id, digest) in current {
                match recorded.get(id) {
                    Some(old) if old != digest && !older.contains(old) => {
                        changes.insert(id.clone(), Change::Changed)
                    }
                    None if is_rule.contains(id.as_str()) => {
                        changes.insert(id.clone(), Change::Unrecorded)
                    }
                    _ => None,
                };
            }
            for id in recorded
                .keys()
                .filter(|id| !current.contains_key(*id) && is_rule.contains(id.as_str()))
            {
                changes.insert(
                    id.clone(),
                    if defined.contains(id.as_str()) {
                        Change::Changed
                    } else {
                        Change::Removed
                    },
                );
            }
        }
        for &id in rules {
            let in_a_text = texts.iter().any(|text| text.digests.contains_key(id));
            if !(in_a_text || in_a_text_not_given(id) || self.elsewhere.contains(id)) {
                changes.entry(id.to_owned()).or_insert(Change::Unanchored);
            }
        }
        changes
    }
}
