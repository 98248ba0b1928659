//! Gives each block of a text to the definitions that it belongs to.

use super::blocks::{Block, Shape, pattern};
use super::markup::MARKUP;
use super::openings::{Claim, Marked, Opening, content};
use super::{Definition, Text, anchor_key, blocks, markup, openings, requirements, sentences};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use wireproof_vectors::Level;

static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[ \t\x00]*(?:[0-9]+[.)][ \x00]+)?(?:\[[^\]]+\]|§? ?[A-Z]?[0-9.]+)[ \x00:—–-]*")
});

impl Text {
    /// Gives each block to the definitions that are open where it stands.
    pub(super) fn assign(&mut self, marked: &[Marked]) {
        let mut indexes = HashMap::new();
        let mut open: Vec<usize> = Vec::new();
        // The level of the heading that opened them; deeper headings do not close them.
        let mut depth = u8::MAX;
        let mut under = String::new();
        for (block, opening) in marked {
            let mut owners = None;
            match (opening, block.shape) {
                // A list item is a rule by itself, and the text after the list is its section's again.
                (Some(opening), Shape::Item) => {
                    owners = Some(self.open(block, opening, &under, &mut indexes))
                }
                (Some(opening), shape) => {
                    open = self.open(block, opening, &under, &mut indexes);
                    depth = if let Shape::Heading(level) = shape {
                        level
                    } else {
                        u8::MAX
                    };
                }
                (None, Shape::Heading(level)) if level <= depth || open.is_empty() => {
                    (open, under) = (Vec::new(), content(&self.source, block).to_owned())
                }
                (None, Shape::Title) if depth == u8::MAX => {
                    (open, under) = (Vec::new(), content(&self.source, block).to_owned())
                }
                (None, _) => {}
            }
            let owners = owners.as_ref().unwrap_or(&open);
            if let Shape::Heading(_) = block.shape {
                let heading = &self.words[block.span.clone()];
                // A heading is linked to by all of its words, by its title alone, or by `{#name}`.
                let named = heading.split_once("{#").map(|(_, name)| name);
                let title = opening.as_ref().map(|opening| opening.rest.as_str());
                let keys = [heading]
                    .into_iter()
                    .chain(title)
                    .chain(named)
                    .map(anchor_key);
                self.anchors
                    .extend(keys.map(|key| (key, owners.first().copied())));
            }
            self.add(block, owners, opening.is_some());
        }
        self.faults = self.find_faults(marked);
    }

    fn open(
        &mut self,
        block: &Block,
        opening: &Opening,
        under: &str,
        indexes: &mut HashMap<String, usize>,
    ) -> Vec<usize> {
        let supplement = opening.claim == Claim::Supplement;
        // A rule that ran on without a blank line ends where the next was found.
        let own_text = &self.source[block.span.clone()];
        let rest = own_text
            .find(opening.rest.lines().next().unwrap_or_default())
            .filter(|_| !opening.rest.is_empty());
        let rest = rest.map_or("", |start| &own_text[start..]).trim();
        let is_title = matches!(block.shape, Shape::Heading(_))
            || (block.shape != Shape::Item && blocks::is_title(rest));
        let (title, lead) = if is_title {
            (opening.rest.as_str(), "")
        } else {
            ("", rest)
        };
        let mut opened = Vec::new();
        for id in &opening.ids {
            let index = *indexes.entry(id.clone()).or_insert(self.definitions.len());
            match self.definitions.get_mut(index) {
                Some(definition) if definition.supplement || supplement => {
                    definition.supplement &= supplement
                }
                Some(_) => self.repeats.push((index, block.span.start)),
                None => self.definitions.push(Definition {
                    id: id.clone(),
                    offset: block.span.start,
                    title: title.to_owned(),
                    under: under.to_owned(),
                    lead: lead.to_owned(),
                    statements: Vec::new(),
                    supplement,
                    blocks: Vec::new(),
                }),
            }
            opened.push(index);
        }
        opened
    }

    fn add(&mut self, block: &Block, owners: &[usize], opens: bool) {
        let start = block.span.start;
        let words = if block.shape == Shape::Code {
            ""
        } else {
            &self.words[block.span.clone()]
        };
        let requirements = requirements(words).map(|word| {
            (
                start + word.start()..start + word.end(),
                sentences::level(word.as_str()),
            )
        });
        let requirements = Vec::from_iter(requirements);
        let statements = match requirements.is_empty() {
            true => Vec::new(),
            false => self.statements(
                start + if opens { own_id(words) } else { 0 }..block.span.end,
                &requirements,
            ),
        };
        for &owner in owners {
            let definition = &mut self.definitions[owner];
            definition.blocks.push(block.span.clone());
            definition.statements.extend(statements.iter().cloned());
            if !opens && definition.lead.is_empty() {
                definition.lead = content(&self.source, block).to_owned();
            }
        }
        if owners.is_empty() {
            self.strays
                .extend(requirements.into_iter().map(|(word, _)| word));
        }
        match self.passages.last_mut() {
            Some((span, owner)) if owner.as_ref() == owners.first() => span.end = block.span.end,
            _ => self
                .passages
                .push((block.span.clone(), owners.first().copied())),
        }
    }

    /// The sentences that hold one of the `requirements`, each with its strongest level.
    fn statements(
        &self,
        block: Range<usize>,
        requirements: &[(Range<usize>, Level)],
    ) -> Vec<(Range<usize>, Level)> {
        let statement = |sentence: Range<usize>| {
            let first = requirements.partition_point(|(word, _)| word.start < sentence.start);
            let within = requirements[first..]
                .iter()
                .take_while(|(word, _)| word.start < sentence.end);
            Some((sentence.clone(), within.map(|(_, level)| *level).min()?))
        };
        self.sentences(block)
            .into_iter()
            .filter_map(statement)
            .collect()
    }
}

/// The length of the ID that opens a block, with its title if that has the line to itself.
fn own_id(words: &str) -> usize {
    let (line, rest) = words.split_once('\n').unwrap_or((words, ""));
    let mut next = rest.trim_start_matches(markup::is_blank).chars();
    let starts_afresh =
        next.next().is_some_and(char::is_uppercase) && !next.next().is_some_and(char::is_uppercase);
    match starts_afresh && openings::is_headline(&line.replace(MARKUP, "")) {
        true => line.len(),
        false => OWN_ID.find(words).map_or(0, |id| id.end()),
    }
}
