//! The specifications that a trace is about, and which rules a mention means.

mod digests;
mod drift;
mod quoted;
mod record;
mod resolve;
mod rules;
mod sources;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use rayon::prelude::*;
use wireproof_report::trace::{Change, Notice, RuleTrace};
use wireproof_vectors::Format;

use crate::config::Config;
use crate::error::{self, Error};
use crate::id;
use crate::syntax::{Document, Names, Syntax};
use crate::text::Text;

pub(crate) use quoted::{Misquoted, Quoted};
pub use record::Recorded;
pub(crate) use resolve::{Resolution, Resolver, UNNAMED};
pub(crate) use rules::statement;
pub(crate) use sources::Sources;

pub(crate) struct Specifications(pub Vec<Specification>);

pub(crate) struct Specification {
    pub sources: Sources,
    pub rules: Vec<RuleTrace>,
    pub drift: BTreeMap<String, Change>,
}

/// Whether a file in a folder of texts is one.
pub(crate) fn is_text(path: &Path) -> bool {
    crate::has_extension(path, &["md", "markdown", "txt"])
}

/// The texts at `paths`, each with whether it was named, and so has to hold rules.
fn read_texts(paths: &[PathBuf], several: bool) -> Result<Vec<(Text, bool)>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push((path.clone(), !several));
            continue;
        }
        let mut walk = WalkBuilder::new(path);
        let entries = walk
            .standard_filters(false)
            .hidden(true)
            .sort_by_file_name(Ord::cmp)
            .build();
        let entries = entries
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| Error::new("unreadable", path, error))?;
        let before = files.len();
        files.extend(
            entries
                .into_iter()
                .map(|it| (it.into_path(), false))
                .filter(|(path, _)| is_text(path)),
        );
        if files.len() == before {
            return Err(Error::new(
                "no-rules",
                path,
                "this folder holds no .md or .txt file",
            ));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or(path.clone())));
    let read = |(path, is_named): (PathBuf, bool)| {
        Ok((
            Text::by_ids(&path.display().to_string(), &error::read(&path)?),
            is_named,
        ))
    };
    Vec::from_par_iter(files.into_par_iter().map(read))
        .into_iter()
        .collect()
}

impl Specifications {
    /// With neither texts nor catalogues, the built-in catalogues; otherwise just what is named.
    ///
    /// Among `several` texts that a pattern matched, as in a folder, one without rules gets a notice.
    pub fn load(
        texts: &[PathBuf],
        several: bool,
        catalogues: &[PathBuf],
    ) -> Result<(Self, Vec<Notice>), Error> {
        let mut all = catalogues
            .iter()
            .map(|file| Sources::load(file))
            .collect::<Result<Vec<_>, _>>()?;
        let mut built_in = Format::all();
        built_in.retain(|format| all.iter().all(|sources| sources.name != format.name()));
        let built_in = built_in.into_par_iter().map(Sources::builtin);
        let (read, ()) = rayon::join(|| read_texts(texts, several), || all.par_extend(built_in));
        let mut unplaced = Vec::new();
        for (text, is_named) in read? {
            unplaced.extend(give(text, &mut all).map(|text| (text, is_named)));
        }
        // A text with only new IDs may still belong with one that was named after it.
        let mut without_rules = Vec::new();
        for (text, is_named) in unplaced {
            if let Some(Err(error)) = give(text, &mut all).map(|text| place(text, &mut all)) {
                without_rules.push((error, is_named));
            }
        }
        let has_a_text = all.iter().any(|sources| !sources.texts.is_empty());
        let notice = |(error, is_named): (Error, bool)| match is_named || !has_a_text {
            true => Err(error),
            false => Ok(Notice {
                path: error.path,
                message: "it defines no rule, so it is no specification".to_owned(),
            }),
        };
        let notices = without_rules
            .into_iter()
            .map(notice)
            .collect::<Result<_, _>>()?;
        if !(texts.is_empty() && catalogues.is_empty()) {
            all.retain(|sources| sources.file.is_some() || !sources.texts.is_empty());
        }
        let mut names = HashSet::new();
        for sources in &mut all {
            if !names.insert(sources.name.clone()) {
                let file = sources.file.as_ref().map(|file| file.display().to_string());
                sources.name = file
                    .or(sources.texts.first().map(|text| text.path.clone()))
                    .unwrap_or_default();
            }
        }
        let specification = |sources: Sources| {
            let rules = sources.rules();
            Ok::<_, Error>(Specification {
                drift: sources.drift(&rules)?,
                rules,
                sources,
            })
        };
        let specs = Vec::from_par_iter(all.into_par_iter().map(specification));
        let specs = specs.into_iter().collect::<Result<_, _>>()?;
        Ok((Self(specs), notices))
    }

    /// The index of the specification that goes by `name`, which `asker` gave.
    pub fn find(&self, name: &str, asker: impl AsRef<Path>) -> Result<usize, Error> {
        let position = self.0.iter().position(|spec| {
            spec.names()
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        });
        position.ok_or_else(|| {
            let known: Vec<&str> = self
                .0
                .iter()
                .map(|spec| spec.sources.name.as_str())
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

    pub fn syntax(&self, config: &Config) -> Syntax {
        let mut names = Names::default();
        let all = Vec::from_iter(self.0.iter().map(Specification::names));
        for (index, own) in all.iter().enumerate() {
            let is_its_own =
                |name: &&&str| all.iter().filter(|other| other.contains(name)).count() == 1;
            own.iter()
                .filter(is_its_own)
                .for_each(|name| names.add(name, Document::Spec(index)));
        }
        let untraced = Format::all().into_iter().map(|format| format.name());
        for name in config.foreign.iter().map(String::as_str).chain(untraced) {
            names.add(name, Document::Other(name.to_owned()));
        }
        let rules = self.0.iter().flat_map(|spec| &spec.rules);
        Syntax::new(
            rules
                .filter_map(|rule| id::prefix(&rule.id))
                .collect::<BTreeSet<_>>(),
            names,
            &config.quotation_styles,
        )
    }

    /// The files that state the rules, in which an ID is no reference.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0
            .iter()
            .flat_map(|Specification { sources: spec, .. }| {
                spec.texts
                    .iter()
                    .map(|text| text.path.clone().into())
                    .chain(spec.file.clone())
            })
    }
}

impl Specification {
    fn names(&self) -> Vec<&str> {
        let spec = &self.sources;
        let in_title = spec
            .title
            .split_whitespace()
            .find(|word| !["the", "a", "an"].contains(&word.to_lowercase().as_str()));
        let in_title = in_title
            .filter(|word| word.starts_with(char::is_alphabetic))
            .map(|word| word.trim_end_matches([':', ',']));
        let of_texts = spec.texts.iter().flat_map(|text| {
            [
                text.path.trim_start_matches(['.', '/']),
                text.file_name(),
                text.stem(),
            ]
        });
        // A draft is also cited without its version.
        let published = spec
            .texts
            .iter()
            .filter_map(|text| text.publication.as_deref());
        let published = published.flat_map(|name| {
            let unversioned = name
                .rsplit_once('-')
                .filter(|(_, version)| version.parse::<u8>().is_ok());
            [name, unversioned.map_or(name, |(name, _)| name)]
        });
        [spec.name.as_str(), &spec.title]
            .into_iter()
            .chain(in_title)
            .chain(of_texts)
            .chain(published)
            .collect()
    }

    /// The IDs of the rules that the matrix shows.
    ///
    /// A built-in catalogue that only came along with a text adds no rules to those of the text.
    pub fn listed(&self) -> HashSet<&str> {
        let spec = &self.sources;
        match spec.file.is_none() && !spec.texts.is_empty() {
            true => spec
                .definitions()
                .flat_map(|definition| spec.rules_of(definition))
                .collect(),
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
fn give(text: Text, specs: &mut [Sources]) -> Option<Text> {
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
fn place(text: Text, specs: &mut Vec<Sources>) -> Result<(), Error> {
    let by_headings = match text.by_headings().map(|text| give(text, specs)) {
        Some(None) => return Ok(()),
        unclaimed => unclaimed.flatten(),
    };
    // A text that has IDs of its own is read by titles only for a catalogue that was asked for.
    for spec in specs
        .iter_mut()
        .filter(|spec| text.definitions.is_empty() || spec.file.is_some())
    {
        if let Some(anchored) = spec.anchor(&text) {
            spec.texts.push(anchored);
            spec.by_titles = true;
            return Ok(());
        }
    }
    let text = by_headings.unwrap_or(text);
    if text.definitions.is_empty() {
        let message = "found neither [PREFIX-ID] headings nor numbered clauses; \
                       name a --catalogue whose rules have this text's titles as their `section`";
        return Err(Error::new("no-rules", &text.path, message));
    }
    specs.push(Sources::from_text(text));
    Ok(())
}
