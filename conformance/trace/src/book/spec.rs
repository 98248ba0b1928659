//! One specification: a catalogue, its texts, or both.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use wireproof_report::trace::{Change, Passage, RuleTrace, SpecInfo, SpecText};
use wireproof_vectors::{Catalogue, Format, Level, Rule};

use super::digests::{self, Digests, TextDigests};
use crate::error::{self, Error};
use crate::id;
use crate::text::{Text, Unit};

pub(crate) struct Spec {
    /// What options, settings and references call it.
    pub name: String,
    pub title: String,
    pub catalogue: Option<Catalogue>,
    /// Where the catalogue is, unless it is built in.
    pub file: Option<PathBuf>,
    pub texts: Vec<Text>,
    /// Whether the units of its texts are section titles, to which the catalogue anchors the rules.
    pub by_titles: bool,
}

impl Spec {
    pub fn builtin(format: Format) -> Self {
        Self::catalogued(format.name(), Catalogue::builtin(format).clone(), None)
    }

    pub fn load(file: &Path) -> Result<Self, Error> {
        let catalogue = Catalogue::parse(&file.display().to_string(), &error::read(file)?)
            .map_err(|error| {
                let line = error
                    .line
                    .map(|line| format!(":{line}"))
                    .unwrap_or_default();
                Error::new("invalid", error.path + &line, error.message)
            })?;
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
            .units
            .iter()
            .filter(|unit| ids.contains(unit.id.as_str()))
            .count();
        let is_alike =
            known > 0 && (known * 2 >= text.units.len().min(ids.len()) || prefix(text).is_some());
        // Nobody asked for a built-in catalogue, so an excerpt or a text that merely shares numbers is not enough.
        let is_edition = || {
            let current = text
                .units
                .iter()
                .map(|unit| (unit.id.clone(), String::new()))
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
        let mut titles: Vec<&str> = self
            .catalogue
            .as_ref()?
            .rules
            .iter()
            .map(|rule| rule.section.as_str())
            .collect();
        titles.sort_unstable();
        titles.dedup();
        let anchored = Text::by_titles(&text.path, &text.source, &titles);
        (!anchored.units.is_empty() && anchored.units.len() * 2 >= titles.len()).then_some(anchored)
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.texts.iter().flat_map(|text| &text.units)
    }

    /// The IDs of the rules that a unit states.
    pub fn rules_of<'a>(&'a self, unit: &'a Unit) -> Vec<&'a str> {
        match &self.catalogue {
            Some(catalogue) if self.by_titles => catalogue
                .rules
                .iter()
                .filter(|rule| rule.section == unit.id)
                .map(|rule| rule.id.as_str())
                .collect(),
            _ => vec![&unit.id],
        }
    }

    /// Every rule: the catalogue's, and those that only the texts have.
    pub fn rules(&self) -> Vec<RuleTrace> {
        let catalogued = self.catalogue.iter().flat_map(|catalogue| &catalogue.rules);
        let mut rules: Vec<RuleTrace> = catalogued
            .map(|rule| RuleTrace::new(&self.name, rule))
            .collect();
        if self.by_titles {
            return rules;
        }
        let mut seen: HashSet<String> = rules.iter().map(|rule| rule.id.clone()).collect();
        let parents: HashSet<&str> = self
            .units()
            .flat_map(|unit| id::ancestors(&unit.id))
            .collect();
        let mut definitions: HashMap<&str, Vec<&Unit>> = HashMap::new();
        self.units()
            .for_each(|unit| definitions.entry(&unit.id).or_default().push(unit));
        let is_heading = |unit: &Unit| unit.level.is_none() && parents.contains(unit.id.as_str());
        let ordered = self
            .units()
            .filter(|unit| !unit.supplement)
            .chain(self.units());
        for unit in ordered.filter(|unit| seen.insert(unit.id.clone())) {
            if self.catalogue.is_some() && is_heading(unit) {
                continue;
            }
            let top = id::ancestors(&unit.id)
                .filter_map(|id| definitions.get(id))
                .last()
                .map_or(unit, |units| units[0]);
            let section = match top {
                top if parents.contains(top.id.as_str()) && !top.title.is_empty() => {
                    top.title.clone()
                }
                top if !top.under.is_empty() => top.under.clone(),
                top => id::ancestors(&top.id).next().unwrap_or(&top.id).to_owned(),
            };
            let level = definitions[unit.id.as_str()]
                .iter()
                .filter_map(|unit| unit.level)
                .min();
            let rule = Rule {
                id: unit.id.clone(),
                section,
                level: Level::Must,
                roles: Vec::new(),
                summary: summary(unit),
                input: false,
                untestable: is_heading(unit).then(|| {
                    "A heading over other rules, with no requirement word of its own.".to_owned()
                }),
            };
            rules.push(RuleTrace {
                level,
                ..RuleTrace::new(&self.name, &rule)
            });
        }
        rules
    }

    /// The specification as a report shows it.
    pub fn describe(&self) -> SpecInfo {
        let texts = self.texts.iter().map(|text| {
            let passages = text.passages.iter().map(|(span, unit)| Passage {
                rules: unit
                    .iter()
                    .flat_map(|&unit| self.rules_of(&text.units[unit]))
                    .map(str::to_owned)
                    .collect(),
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
            texts: texts.collect(),
        }
    }

    pub fn recorded_digests(&self) -> Result<Digests, Error> {
        if let Some(path) = self
            .file
            .as_deref()
            .map(digests::path_beside)
            .filter(|path| path.exists())
        {
            return Digests::parse(&path, &error::read(&path)?);
        }
        let name = format!("{}.digests.toml", self.name);
        Catalogue::builtin_file(&name)
            .filter(|_| self.catalogue.is_some())
            .map_or(Ok(Digests::default()), |text| {
                Digests::parse(Path::new(&name), text)
            })
    }

    fn current_digests(&self) -> Vec<(&str, TextDigests)> {
        let of_unit = |unit| {
            let digest = Unit::digest(unit);
            self.rules_of(unit)
                .into_iter()
                .map(move |id| (id.to_owned(), digest.clone()))
        };
        self.texts
            .iter()
            .map(|text| {
                (
                    text.file_name(),
                    text.units.iter().flat_map(of_unit).collect(),
                )
            })
            .collect()
    }

    /// The digests as they are once the texts count as reviewed.
    pub fn updated_digests(&self, rules: &[RuleTrace]) -> Result<Digests, Error> {
        let mut digests = self.recorded_digests()?;
        digests.update(
            &self.current_digests(),
            &rules
                .iter()
                .map(|rule| rule.id.as_str())
                .collect::<Vec<_>>(),
        );
        Ok(digests)
    }

    /// How the texts differ from those that the catalogue was written for.
    pub fn drift(&self, rules: &[RuleTrace]) -> Result<BTreeMap<String, Change>, Error> {
        let Some(catalogue) = self.catalogue.as_ref().filter(|_| !self.texts.is_empty()) else {
            return Ok(BTreeMap::new());
        };
        let ids: Vec<&str> = catalogue
            .rules
            .iter()
            .map(|rule| rule.id.as_str())
            .collect();
        let defined = self
            .units()
            .filter(|unit| !unit.supplement)
            .flat_map(|unit| self.rules_of(unit))
            .collect();
        let mut changes = self
            .recorded_digests()?
            .compare(&self.current_digests(), &ids, &defined);
        changes.extend(
            rules[ids.len()..]
                .iter()
                .map(|rule| (rule.id.clone(), Change::Added)),
        );
        Ok(changes)
    }
}

fn prefix(text: &Text) -> Option<&str> {
    id::prefix(&text.units.first()?.id)
}

/// A unit's title and the start of its first paragraph, without markup.
fn summary(unit: &Unit) -> String {
    const MOST_WORDS: usize = 30;
    let lead = unit.lead.replace("**", "");
    let mut words: Vec<&str> = lead.split_whitespace().take(MOST_WORDS + 1).collect();
    if let Some(last) = words.get_mut(MOST_WORDS) {
        *last = "…";
    }
    let parts = [
        unit.title.split_whitespace().collect::<Vec<_>>().join(" "),
        words.join(" "),
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(": ")
}
