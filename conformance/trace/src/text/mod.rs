//! Reads the text of a specification: which IDs it defines, and which words belong to each.

mod blocks;
mod keywords;
mod openings;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use sha2::{Digest, Sha256};
use wireproof_vectors::Level;

use blocks::{Block, Shape};
use openings::{Claim, Marked, Opening, content};

pub(crate) struct Text {
    pub path: String,
    pub source: String,
    pub markdown: bool,
    pub title: String,
    pub units: Vec<Unit>,
    /// The whole text in order, each stretch with the index of the unit that it belongs to.
    pub passages: Vec<(Range<usize>, Option<usize>)>,
    /// The second and later definitions of a unit: its index, and the offset.
    pub repeats: Vec<(usize, usize)>,
    /// Requirement words under no ID.
    pub strays: Vec<Range<usize>>,
    /// The numbers of the headings in a text whose rules have tags.
    pub numbered_headings: Vec<String>,
    line_starts: Vec<usize>,
}

/// An ID with the words under it.
pub(crate) struct Unit {
    /// In a text that was read by its titles, the title.
    pub id: String,
    pub offset: usize,
    /// The ID's own title, if it stands in a heading.
    pub title: String,
    /// The title of the nearest heading without an ID above it.
    pub under: String,
    /// Its first paragraph.
    pub lead: String,
    pub level: Option<Level>,
    pub supplement: bool,
    words: String,
}

impl Unit {
    /// A digest of the words, whatever their wrapping.
    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        let unquoted = self
            .words
            .lines()
            .map(|line| line.trim_start_matches(['>', ' ', '\t']));
        for word in unquoted.flat_map(str::split_whitespace) {
            digest.update(word);
            // Wrapping also breaks lines after these, where no space was.
            if !word.ends_with(['-', '–', '—', '/']) {
                digest.update(" ");
            }
        }
        hex::encode(&digest.finalize()[..8])
    }
}

impl Text {
    /// Reads a text by its tags or its clause numbers, whichever it mainly uses.
    pub fn by_ids(path: &str, source: &str) -> Self {
        let (mut text, blocks) = Self::cut(path, source);
        let (tags, clauses) = (
            openings::tags(&text.source, &blocks),
            openings::clauses(&text.source, &blocks),
        );
        let count = |marked: &[Marked]| openings::openings(marked).count();
        // A numbered text may still list a few works that it cites by tag.
        if count(&tags) > 0 && count(&tags) * 4 >= count(&clauses) {
            text.numbered_headings = openings::openings(&clauses)
                .flat_map(|opening| opening.ids.clone())
                .collect();
            text.assign(&tags);
        } else {
            text.assign(&clauses);
        }
        text
    }

    /// Reads a text by the section titles that a catalogue names.
    pub fn by_titles(path: &str, source: &str, titles: &[&str]) -> Self {
        let (mut text, blocks) = Self::cut(path, source);
        text.assign(&openings::titles(&text.source, &blocks, titles));
        text
    }

    /// A text with no units yet, and its blocks.
    fn cut(path: &str, source: &str) -> (Self, Vec<Block>) {
        let source = source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let extension = Path::new(path).extension().unwrap_or_default();
        let markdown =
            extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown");
        let blocks = blocks::blocks(&source, markdown);
        // Front matter, a comment or a row of badges may stand above the title.
        let heading = blocks
            .iter()
            .find(|block| markdown && block.shape == Shape::Heading(1));
        let first_line = source[heading.map_or(0, |block| block.span.start)..]
            .lines()
            .find(|line| line.contains(char::is_alphanumeric))
            .unwrap_or_default();
        let text = Self {
            path: path.to_owned(),
            markdown,
            title: first_line
                .trim_matches(['#', ' ', '\t'])
                .chars()
                .take(120)
                .collect(),
            line_starts: [0]
                .into_iter()
                .chain(source.match_indices('\n').map(|(at, _)| at + 1))
                .collect(),
            source,
            units: Vec::new(),
            passages: Vec::new(),
            repeats: Vec::new(),
            strays: Vec::new(),
            numbered_headings: Vec::new(),
        };
        (text, blocks)
    }

    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or(&self.path)
    }

    pub fn stem(&self) -> &str {
        self.file_name()
            .rsplit_once('.')
            .map_or(self.file_name(), |(stem, _)| stem)
    }

    /// Gives each block to the units that are open where it stands.
    fn assign(&mut self, marked: &[Marked]) {
        let mut indexes = HashMap::new();
        let mut open: Vec<usize> = Vec::new();
        // The level of the heading that opened them; deeper headings do not close them.
        let mut depth = u8::MAX;
        let mut under = String::new();
        for (block, opening) in marked {
            let text = content(&self.source, block).to_owned();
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
                    (open, under) = (Vec::new(), text.clone())
                }
                (None, Shape::Title) if depth == u8::MAX => {
                    (open, under) = (Vec::new(), text.clone())
                }
                (None, _) => {}
            }
            self.add(
                block,
                owners.as_ref().unwrap_or(&open),
                opening.is_none().then_some(&text),
            );
        }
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
            let index = *indexes.entry(id.clone()).or_insert(self.units.len());
            match self.units.get_mut(index) {
                Some(unit) if unit.supplement || supplement => unit.supplement &= supplement,
                Some(_) => self.repeats.push((index, block.span.start)),
                None => self.units.push(Unit {
                    id: id.clone(),
                    offset: block.span.start,
                    title: title.to_owned(),
                    under: under.to_owned(),
                    lead: lead.to_owned(),
                    level: None,
                    supplement,
                    words: String::new(),
                }),
            }
            opened.push(index);
        }
        opened
    }

    fn add(&mut self, block: &Block, owners: &[usize], body: Option<&String>) {
        let words = &self.source[block.span.clone()];
        let requirements: Vec<_> = keywords::requirements(if block.shape == Shape::Code {
            ""
        } else {
            words
        })
        .collect();
        let level = requirements
            .iter()
            .map(|word| keywords::level(word.as_str()))
            .min();
        for &owner in owners {
            let unit = &mut self.units[owner];
            unit.words.extend([words, "\n"]);
            unit.level = unit.level.into_iter().chain(level).min();
            if let Some(body) = body.filter(|_| unit.lead.is_empty()) {
                unit.lead.clone_from(body);
            }
        }
        if owners.is_empty() {
            let start = block.span.start;
            self.strays.extend(
                requirements
                    .iter()
                    .map(|word| start + word.start()..start + word.end()),
            );
        }
        match self.passages.last_mut() {
            Some((span, owner)) if owner.as_ref() == owners.first() => span.end = block.span.end,
            _ => self
                .passages
                .push((block.span.clone(), owners.first().copied())),
        }
    }
}
