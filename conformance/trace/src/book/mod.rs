//! The specifications that a trace is about, and which rules a mention means.

mod digests;
mod record;
mod resolve;
mod spec;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use wireproof_report::trace::{Change, RuleTrace};
use wireproof_vectors::Format;

use crate::error::{self, Error};
use crate::id;
use crate::syntax::{Document, Names, Syntax};
use crate::text::Text;

pub use record::Recorded;
pub(crate) use resolve::{Meaning, Resolver};
pub(crate) use spec::Spec;

pub(crate) struct Book(pub Vec<Volume>);

pub(crate) struct Volume {
    pub spec: Spec,
    pub rules: Vec<RuleTrace>,
    pub drift: BTreeMap<String, Change>,
}

impl Book {
    /// With neither texts nor catalogues, the built-in catalogues; otherwise just what is named.
    pub fn load(texts: &[PathBuf], catalogues: &[PathBuf]) -> Result<Self, Error> {
        let mut specs = catalogues
            .iter()
            .map(|file| Spec::load(file))
            .collect::<Result<Vec<_>, _>>()?;
        for format in Format::all() {
            if specs.iter().all(|spec| spec.name != format.name()) {
                specs.push(Spec::builtin(format));
            }
        }
        let mut seen = HashSet::new();
        let mut unplaced = Vec::new();
        for path in texts
            .iter()
            .filter(|path| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf())))
        {
            unplaced.extend(give(
                Text::by_ids(&path.display().to_string(), &error::read(path)?),
                &mut specs,
            ));
        }
        // A text with only new IDs may still belong with one that was named after it.
        for text in unplaced {
            give(text, &mut specs).map_or(Ok(()), |text| place(text, &mut specs))?;
        }
        if !(texts.is_empty() && catalogues.is_empty()) {
            specs.retain(|spec| spec.file.is_some() || !spec.texts.is_empty());
        }
        let mut names = HashSet::new();
        let volume = |mut spec: Spec| {
            if !names.insert(spec.name.clone()) {
                let file = spec.file.as_ref().map(|file| file.display().to_string());
                spec.name = file
                    .or(spec.texts.first().map(|text| text.path.clone()))
                    .unwrap_or_default();
            }
            let rules = spec.rules();
            Ok(Volume {
                drift: spec.drift(&rules)?,
                rules,
                spec,
            })
        };
        specs
            .into_iter()
            .map(volume)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The index of the specification that goes by `name`, which `asker` gave.
    pub fn find(&self, name: &str, asker: impl AsRef<std::path::Path>) -> Result<usize, Error> {
        let position = self.0.iter().position(|volume| {
            volume
                .names()
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        });
        position.ok_or_else(|| {
            let known: Vec<&str> = self
                .0
                .iter()
                .map(|volume| volume.spec.name.as_str())
                .collect();
            Error::new(
                "usage",
                asker,
                format!(
                    "no specification is called {name}; traced here: {}",
                    known.join(", ")
                ),
            )
        })
    }

    pub fn syntax(&self, foreign: &[String]) -> Syntax {
        let mut names = Names::default();
        for (index, volume) in self.0.iter().enumerate() {
            let is_its_own = |name: &&str| {
                self.0
                    .iter()
                    .filter(|other| other.names().contains(name))
                    .count()
                    == 1
            };
            volume
                .names()
                .into_iter()
                .filter(is_its_own)
                .for_each(|name| names.add(name, Document::Spec(index)));
        }
        let untraced = Format::all().into_iter().map(|format| format.name());
        foreign
            .iter()
            .map(String::as_str)
            .chain(untraced)
            .for_each(|name| names.add(name, Document::Foreign));
        let rules = self.0.iter().flat_map(|volume| &volume.rules);
        Syntax::new(
            rules
                .filter_map(|rule| id::prefix(&rule.id))
                .collect::<BTreeSet<_>>(),
            names,
        )
    }

    /// The files that state the rules, in which an ID is no reference.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().flat_map(|Volume { spec, .. }| {
            spec.texts
                .iter()
                .map(|text| text.path.clone().into())
                .chain(spec.file.clone())
        })
    }
}

impl Volume {
    fn names(&self) -> Vec<&str> {
        let spec = &self.spec;
        let in_title = spec
            .title
            .split_whitespace()
            .find(|word| !["the", "a", "an"].contains(&word.to_lowercase().as_str()));
        let in_title = in_title
            .filter(|word| word.starts_with(char::is_alphabetic))
            .map(|word| word.trim_end_matches([':', ',']));
        let of_texts = spec
            .texts
            .iter()
            .flat_map(|text| [text.file_name(), text.stem()]);
        [spec.name.as_str(), &spec.title]
            .into_iter()
            .chain(in_title)
            .chain(of_texts)
            .collect()
    }

    /// The IDs of the rules that the matrix shows.
    ///
    /// A built-in catalogue that only came along with a text adds no rules to those of the text.
    pub fn listed(&self) -> HashSet<&str> {
        let spec = &self.spec;
        match spec.file.is_none() && !spec.texts.is_empty() {
            true => spec.units().flat_map(|unit| spec.rules_of(unit)).collect(),
            false => self
                .rules
                .iter()
                .map(|rule| rule.id.as_str())
                .filter(|id| !self.is_removed(id))
                .collect(),
        }
    }

    pub fn is_removed(&self, id: &str) -> bool {
        self.drift.get(id) == Some(&Change::Removed)
    }
}

/// Gives a text to the specification whose IDs it has, or hands it back.
fn give(text: Text, specs: &mut [Spec]) -> Option<Text> {
    let claims = specs
        .iter_mut()
        .map(|spec| (spec.claim_on(&text), spec))
        .filter(|(claim, _)| *claim > 0);
    let Some((_, spec)) = claims.min_by_key(|(claim, _)| std::cmp::Reverse(*claim)) else {
        return Some(text);
    };
    spec.texts.push(text);
    None
}

/// Anchors a catalogue to the titles of a text, or makes the text a specification of its own.
fn place(text: Text, specs: &mut Vec<Spec>) -> Result<(), Error> {
    // A text that has IDs of its own is read by titles only for a catalogue that was asked for.
    for spec in specs
        .iter_mut()
        .filter(|spec| text.units.is_empty() || spec.file.is_some())
    {
        if let Some(anchored) = spec.anchor(&text) {
            spec.texts.push(anchored);
            spec.by_titles = true;
            return Ok(());
        }
    }
    if text.units.is_empty() {
        let message = "found neither [PREFIX-ID] headings nor numbered clauses; \
                       name a --catalogue whose rules have this text's titles as their `section`";
        return Err(Error::new("no-rules", &text.path, message));
    }
    specs.push(Spec::from_text(text));
    Ok(())
}
