//! What one specification is read from: a catalogue, its texts, or both.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use wireproof_report::trace::{Passage, SpecInfo, SpecText};
use wireproof_vectors::{Catalogue, Format};

use crate::error::{self, Error};
use crate::id;
use crate::text::{Definition, Text};

pub(crate) struct Sources {
    /// What options, settings and references call it.
    pub name: String,
    pub title: String,
    pub catalogue: Option<Catalogue>,
    /// Where the catalogue is, unless it is built in.
    pub file: Option<PathBuf>,
    pub texts: Vec<Text>,
    /// Whether the definitions of its texts are section titles, to which the catalogue anchors the rules.
    pub by_titles: bool,
}

impl Sources {
    pub fn builtin(format: Format) -> Self {
        Self::catalogued(format.name(), Catalogue::builtin(format).clone(), None)
    }

    pub fn load(file: &Path) -> Result<Self, Error> {
        let catalogue = Catalogue::parse(&file.display().to_string(), &error::read(file)?)?;
        // An edited copy keeps the name that case IDs and reports know the format by.
        let format = Format::all()
            .into_iter()
            .find(|&format| Catalogue::builtin(format).title == catalogue.title);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self::catalogued(
            format.map_or(&stem, |format| format.name()),
            catalogue,
            Some(file.to_owned()),
        ))
    }

    fn catalogued(name: &str, catalogue: Catalogue, file: Option<PathBuf>) -> Self {
        let title = catalogue.title.clone();
        Self {
            name: name.to_owned(),
            title,
            catalogue: Some(catalogue),
            file,
            texts: Vec::new(),
            by_titles: false,
        }
    }

    pub fn from_text(text: Text) -> Self {
        let name = prefix(&text).unwrap_or(text.stem()).to_lowercase();
        Self {
            name,
            title: text.title.clone(),
            catalogue: None,
            file: None,
            texts: vec![text],
            by_titles: false,
        }
    }

    /// How sure it is that `text` states this specification; 0 if it does not.
    pub fn claim_on(&self, text: &Text) -> u8 {
        let shares_prefix =
            prefix(text).is_some() && self.texts.iter().any(|own| prefix(own) == prefix(text));
        let Some(catalogue) = &self.catalogue else {
            return u8::from(shares_prefix);
        };
        let is_named = text.stem().eq_ignore_ascii_case(&self.name)
            || text
                .title
                .to_lowercase()
                .starts_with(&self.title.to_lowercase());
        let ids: HashSet<&str> = catalogue
            .rules
            .iter()
            .map(|rule| rule.id.as_str())
            .collect();
        let known = text
            .definitions
            .iter()
            .filter(|definition| ids.contains(definition.id.as_str()))
            .count();
        let is_alike = known > 0
            && (known * 2 >= text.definitions.len().min(ids.len()) || prefix(text).is_some());
        // Nobody asked for a built-in catalogue, so an excerpt or a text that merely shares numbers is not enough.
        let is_edition = || {
            let current = text
                .definitions
                .iter()
                .map(|definition| (definition.id.clone(), String::new()))
                .collect();
            self.recorded_digests()
                .is_ok_and(|digests| digests.edition_of("", &current).is_some())
        };
        match self.file {
            Some(_) if known > 0 && is_named => 4,
            None if is_alike && (is_named || prefix(text).is_some()) && is_edition() => 3,
            Some(_) if is_alike => 2,
            _ => u8::from(shares_prefix),
        }
    }

    /// The text read by the catalogue's section titles, if most of them are there.
    pub fn anchor(&self, text: &Text) -> Option<Text> {
        self.catalogue.as_ref()?;
        let titles = self.titles();
        let anchored = text.by_titles(&titles);
        (!anchored.definitions.is_empty() && anchored.definitions.len() * 2 >= titles.len())
            .then_some(anchored)
    }

    pub fn titles(&self) -> Vec<&str> {
        let rules = self.catalogue.iter().flat_map(|catalogue| &catalogue.rules);
        let mut titles = Vec::from_iter(rules.map(|rule| rule.section.as_str()));
        titles.sort_unstable();
        titles.dedup();
        titles
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.texts.iter().flat_map(|text| &text.definitions)
    }

    /// The IDs of the rules that a definition states.
    pub fn rules_of<'a>(&'a self, definition: &'a Definition) -> Vec<&'a str> {
        match &self.catalogue {
            Some(catalogue) if self.by_titles => catalogue
                .rules
                .iter()
                .filter(|rule| rule.section == definition.id)
                .map(|rule| rule.id.as_str())
                .collect(),
            _ => vec![&definition.id],
        }
    }

    /// The specification as a report shows it.
    pub fn describe(&self, numbering: Option<&str>) -> SpecInfo {
        let texts = self.texts.iter().map(|text| {
            let passages = text.passages.iter().map(|(span, definition)| Passage {
                rules: definition
                    .iter()
                    .flat_map(|&definition| self.rules_of(&text.definitions[definition]))
                    .map(str::to_owned)
                    .collect(),
                start: span.start,
                text: text.source[span.clone()].to_owned(),
            });
            SpecText {
                path: text.path.clone(),
                markdown: text.markdown,
                passages: passages.collect(),
            }
        });
        SpecInfo {
            name: self.name.clone(),
            title: self.title.clone(),
            catalogued: self.catalogue.is_some(),
            numbering: numbering.map(str::to_owned),
            texts: texts.collect(),
        }
    }
}

fn prefix(text: &Text) -> Option<&str> {
    id::prefix(&text.definitions.first()?.id)
}
