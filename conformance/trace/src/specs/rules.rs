//! The rules of a specification, with their statements, before any citation is counted.

use super::sources::Sources;
use crate::id;
use crate::text::{Definition, Text};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use wireproof_report::trace::{RuleTrace, Sentence, StatementTrace};
use wireproof_vectors::{Level, Rule};

impl Sources {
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
