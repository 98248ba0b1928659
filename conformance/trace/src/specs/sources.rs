//! What one specification is read from: a catalogue, its texts, or both.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use wireproof_report::trace::{
    Change, Passage, RuleTrace, Sentence, SpecInfo, SpecText, StatementTrace,
};
use wireproof_vectors::{Catalogue, Format, Level, Rule};

use super::digests::{self, Current, Digests};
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

    fn titles(&self) -> Vec<&str> {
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

    /// Every rule with its statements: the catalogue's, and those that only the texts have.
    pub fn rules(&self) -> Vec<RuleTrace> {
        let mut sentences: HashMap<&str, Vec<StatementTrace>> = HashMap::new();
        for text in &self.texts {
            for definition in &text.definitions {
                // Nothing says which of the rules under one title a sentence belongs to.
                let rules = self.rules_of(definition);
                let [id] = rules[..] else { continue };
                let statements = definition.statements.iter();
                sentences
                    .entry(id)
                    .or_default()
                    .extend(statements.map(|(span, level)| statement(text, span, *level)));
            }
        }
        let mut rules = self.bare_rules();
        for rule in &mut rules {
            let mut found = sentences.remove(rule.id.as_str()).unwrap_or_default();
            let mut seen = HashSet::new();
            found.retain(|it| seen.insert(it.text.clone()));
            // A catalogue lists the sentences in the same order, and gives them their names.
            if found
                .iter()
                .map(|it| it.level)
                .eq(rule.statements.iter().map(|it| it.level))
            {
                for (sentence, listed) in found.iter_mut().zip(&mut rule.statements) {
                    (sentence.id, sentence.untestable) =
                        (listed.id.take(), listed.untestable.take());
                }
            }
            if !found.is_empty() {
                rule.statements = found;
            }
        }
        rules
    }

    fn bare_rules(&self) -> Vec<RuleTrace> {
        let catalogued = self.catalogue.iter().flat_map(|catalogue| &catalogue.rules);
        let mut rules: Vec<RuleTrace> = catalogued
            .map(|rule| RuleTrace::new(&self.name, rule))
            .collect();
        if self.by_titles {
            return rules;
        }
        let mut seen: HashSet<String> = rules.iter().map(|rule| rule.id.clone()).collect();
        let parents: HashSet<&str> = self
            .definitions()
            .flat_map(|definition| id::ancestors(&definition.id))
            .collect();
        let mut by_id: HashMap<&str, Vec<&Definition>> = HashMap::new();
        self.definitions()
            .for_each(|definition| by_id.entry(&definition.id).or_default().push(definition));
        let is_heading = |definition: &Definition| {
            definition.statements.is_empty()
                && (parents.contains(definition.id.as_str()) || id::is_heading(&definition.id))
        };
        let ordered = self
            .definitions()
            .filter(|definition| !definition.supplement)
            .chain(self.definitions());
        for definition in ordered.filter(|definition| seen.insert(definition.id.clone())) {
            if self.catalogue.is_some() && is_heading(definition) {
                continue;
            }
            let top = id::ancestors(&definition.id)
                .filter_map(|id| by_id.get(id))
                .last()
                .map_or(definition, |definitions| definitions[0]);
            let section = match top {
                top if parents.contains(top.id.as_str()) && !top.title.is_empty() => {
                    top.title.clone()
                }
                top if !top.under.is_empty() => top.under.clone(),
                top => id::ancestors(&top.id).next().unwrap_or(&top.id).to_owned(),
            };
            let level = by_id[definition.id.as_str()]
                .iter()
                .filter_map(|definition| definition.level())
                .min();
            let rule = Rule {
                id: definition.id.clone(),
                section,
                level: Level::Must,
                roles: Vec::new(),
                summary: summary(definition),
                input: false,
                untestable: is_heading(definition).then(|| {
                    "A heading over other rules, with no requirement word of its own.".to_owned()
                }),
                steps: None,
                statements: Vec::new(),
            };
            rules.push(RuleTrace {
                level,
                ..RuleTrace::new(&self.name, &rule)
            });
        }
        rules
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

    fn current_digests(&self) -> Vec<Current<'_>> {
        let mut texts = Vec::new();
        for text in &self.texts {
            let of_rules = text.digests().flat_map(|(definition, digest)| {
                self.rules_of(definition)
                    .into_iter()
                    .map(move |id| (id.to_owned(), digest.clone()))
            });
            texts.push(Current {
                name: text.file_name(),
                digests: of_rules.collect(),
                in_format_1: Box::new(move || {
                    text.format_1_digests(self.by_titles.then(|| self.titles()).as_deref())
                }),
            });
        }
        texts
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
            .definitions()
            .filter(|definition| !definition.supplement)
            .flat_map(|definition| self.rules_of(definition))
            .collect();
        let recorded = self.recorded_digests()?;
        let mut texts = self.current_digests();
        // A built-in catalogue says nothing of its authors' other documents with the same prefix.
        texts.retain(|it| {
            self.file.is_some() || recorded.edition_of(it.name, &it.digests).is_some()
        });
        let mut changes = recorded.compare(&texts, &ids, &defined);
        let added = rules[ids.len()..]
            .iter()
            .filter(|rule| texts.iter().any(|it| it.digests.contains_key(&rule.id)));
        changes.extend(added.map(|rule| (rule.id.clone(), Change::Added)));
        Ok(changes)
    }
}

/// The statement that a stretch of a text makes.
pub(crate) fn statement(text: &Text, span: &Range<usize>, level: Level) -> StatementTrace {
    let source = Sentence {
        path: text.path.clone(),
        line: text.line(span.start),
        last_line: text.line(span.end - 1),
        span: span.clone(),
        words: text.count_words(span.clone()),
    };
    StatementTrace {
        source: Some(source),
        ..StatementTrace::new(level, text.one_line(span.clone()))
    }
}

fn prefix(text: &Text) -> Option<&str> {
    id::prefix(&text.definitions.first()?.id)
}

/// A definition's title and the start of its first paragraph, without markup.
fn summary(definition: &Definition) -> String {
    const MOST_WORDS: usize = 30;
    let lead = definition.lead.replace("**", "");
    let mut words: Vec<&str> = lead.split_whitespace().take(MOST_WORDS + 1).collect();
    if let Some(last) = words.get_mut(MOST_WORDS) {
        *last = "…";
    }
    let parts = [
        definition
            .title
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        words.join(" "),
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(": ")
}
