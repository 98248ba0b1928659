//! Which rules have changed since their digests were recorded.

use super::digests::{self, Current, Digests};
use super::sources::Sources;
use crate::error::{self, Error};
use std::collections::BTreeMap;
use std::path::Path;
use wireproof_report::trace::{Change, RuleTrace};
use wireproof_vectors::Catalogue;

impl Sources {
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
