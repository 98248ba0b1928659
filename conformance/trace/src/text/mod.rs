//! Reads the text of a specification: which IDs it defines, and which words belong to each.

mod assign;
mod blocks;
mod digests;
mod faults;
mod markup;
mod openings;
mod pages;
mod quotations;
mod rfc;
mod sentences;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use wireproof_vectors::Level;

use blocks::{Block, Shape, pattern};
use faults::TextFault;
use openings::Marked;
use quotations::Squeezed;

pub(crate) use quotations::Fit;
pub(crate) use sentences::{one_line, requirements};

/// In Markdown, what starts a line and also a new sentence: a table's row, or an item of a list.
static ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t>]*(?:\||[-*+] |[0-9]{1,3}[.)] |[a-z][.)] |$)"));

#[derive(Default)]
pub(crate) struct Text {
    pub path: String,
    /// The text with blanks in place of its page breaks.
    pub source: String,
    pub markdown: bool,
    pub title: String,
    /// What its front matter calls an RFC or a draft.
    pub publication: Option<String>,
    pub definitions: Vec<Definition>,
    /// The whole text in order, each stretch with the index of the definition that it belongs to.
    pub passages: Vec<(Range<usize>, Option<usize>)>,
    /// The second and later definitions of an ID: the index of the first, and the offset.
    pub repeats: Vec<(usize, usize)>,
    /// Requirement words under no ID.
    pub strays: Vec<Range<usize>>,
    pub faults: Vec<TextFault>,
    /// The numbers of the headings in a text whose rules have tags.
    pub numbered_headings: Vec<String>,
    /// Each heading as links spell it, with the definition that it opens or stands in.
    anchors: Vec<(String, Option<usize>)>,
    as_written: String,
    /// The source with its markup masked.
    words: String,
    squeezed: [OnceLock<Squeezed>; 2],
    line_starts: Vec<usize>,
}

/// An ID with the words under it.
pub(crate) struct Definition {
    /// In a text that was read by its titles, the title.
    pub id: String,
    pub offset: usize,
    /// The ID's own title, if it stands in a heading.
    pub title: String,
    /// The title of the nearest heading without an ID above it.
    pub under: String,
    /// Its first paragraph.
    pub lead: String,
    /// Its sentences with a requirement word.
    pub statements: Vec<(Range<usize>, Level)>,
    pub supplement: bool,
    blocks: Vec<Range<usize>>,
}

impl Definition {
    pub fn level(&self) -> Option<Level> {
        self.statements.iter().map(|(_, level)| *level).min()
    }

    /// The stretches of the text that are its own, with those that adjoin as one.
    pub fn stretches(&self, text: &Text) -> Vec<Range<usize>> {
        let adjoin = |left: &Range<usize>, right: &Range<usize>| {
            text.words
                .get(left.end..right.start)
                .is_some_and(|gap| gap.chars().all(markup::is_blank))
        };
        let runs = self.blocks.chunk_by(adjoin);
        runs.map(|run| run[0].start..run[run.len() - 1].end)
            .collect()
    }
}

impl Text {
    /// Reads a text by its tags or its clause numbers, whichever it mainly uses.
    pub fn by_ids(path: &str, source: &str) -> Self {
        let mut text = Self::new(path, source, pages::without_breaks);
        let is_declared = !text.markdown && rfc::is_declared(&text.source);
        let rfc = is_declared.then(|| rfc::clauses(&text.source));
        let marked = match rfc.filter(|marked| openings::openings(marked).next().is_some()) {
            Some(marked) => {
                text.title = rfc::title(&text.source).unwrap_or_default();
                text.publication = rfc::publication(&text.source);
                marked
            }
            None => {
                let blocks = text.blocks();
                text.mark_ids(&blocks)
            }
        };
        text.assign(&marked);
        text
    }

    /// Reads a text by the section titles that a catalogue names.
    pub fn by_titles(&self, titles: &[&str]) -> Self {
        let mut text = Self::new(&self.path, &self.as_written, pages::without_breaks);
        let blocks = text.blocks();
        text.assign(&openings::titles(&text.source, &blocks, titles));
        text
    }

    /// Reads Markdown by its headings, if it has no IDs and requires something.
    pub fn by_headings(&self) -> Option<Self> {
        (self.markdown && self.definitions.is_empty() && !self.strays.is_empty()).then(|| {
            let mut text = Self::new(&self.path, &self.as_written, str::to_owned);
            let blocks = text.blocks();
            text.assign(&openings::headings(&text.source, &blocks));
            text
        })
    }

    /// A text with no definitions yet.
    fn new(path: &str, source: &str, unpage: fn(&str) -> String) -> Self {
        let as_written = source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let extension = Path::new(path).extension().unwrap_or_default();
        let markdown =
            extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown");
        let source = if markdown {
            as_written.clone()
        } else {
            unpage(&as_written)
        };
        let line_ends = memchr::memchr_iter(b'\n', as_written.as_bytes());
        Self {
            path: path.to_owned(),
            markdown,
            words: if markdown {
                markup::mask_markdown(&source)
            } else {
                markup::mask_bullets(&source)
            },
            line_starts: [0].into_iter().chain(line_ends.map(|at| at + 1)).collect(),
            source,
            as_written,
            ..Self::default()
        }
    }

    /// Cuts the text into blocks, and takes its title from them.
    fn blocks(&mut self) -> Vec<Block> {
        let mut blocks = blocks::blocks(&self.source, self.markdown);
        blocks::demote_labels(&self.source, &mut blocks);
        // Front matter, a comment or a row of badges may stand above the title.
        let heading = blocks
            .iter()
            .find(|block| self.markdown && block.shape == Shape::Heading(1));
        let first_line = self.source[heading.map_or(0, |block| block.span.start)..]
            .lines()
            .find(|line| line.contains(char::is_alphanumeric))
            .unwrap_or_default();
        self.title = first_line
            .trim_matches(['#', ' ', '\t'])
            .chars()
            .take(120)
            .collect();
        blocks
    }

    fn mark_ids(&mut self, blocks: &[Block]) -> Vec<Marked> {
        let (tags, clauses) = (
            openings::tags(&self.source, blocks),
            openings::clauses(&self.source, blocks),
        );
        let count = |marked: &[Marked]| openings::openings(marked).count();
        // A numbered text may still list a few works that it cites by tag.
        if count(&tags) == 0 || count(&tags) * 4 < count(&clauses) {
            return clauses;
        }
        self.numbered_headings = openings::openings(&clauses)
            .flat_map(|opening| opening.ids.clone())
            .collect();
        tags
    }

    /// The heading that a link's fragment means, as the definition that it opens or stands in.
    pub fn anchor(&self, fragment: &str) -> Option<Option<&Definition>> {
        /// An RFC's page cuts its anchors to this many characters.
        const CUT: usize = 32;
        let name = fragment.strip_prefix("name-").filter(|_| !self.markdown);
        let wanted = anchor_key(name.unwrap_or(fragment));
        let is_cut = name.is_some() && fragment.len() >= CUT - 1;
        let mut anchors = self.anchors.iter();
        let (_, owner) =
            anchors.find(|(key, _)| *key == wanted || is_cut && key.starts_with(&wanted))?;
        Some(owner.map(|index| &self.definitions[index]))
    }

    /// How many numbered steps a definition has.
    pub fn steps(&self, definition: &Definition) -> u64 {
        let lines = definition
            .blocks
            .iter()
            .flat_map(|block| self.source[block.clone()].lines());
        lines.skip(1).fold(0, |steps, line| {
            let rest = line.trim_start().strip_prefix(&(steps + 1).to_string());
            steps
                + u64::from(
                    rest.is_some_and(|rest| rest.starts_with(". ") || rest.starts_with(") ")),
                )
        })
    }

    /// The definition whose passage holds an offset.
    pub fn definition_at(&self, offset: usize) -> Option<&Definition> {
        let (_, owner) = self.passages.get(
            self.passages
                .partition_point(|(span, _)| span.end <= offset),
        )?;
        Some(&self.definitions[(*owner)?])
    }

    fn sentences(&self, block: Range<usize>) -> Vec<Range<usize>> {
        let rows = ROW.find_iter(if self.markdown {
            &self.source[block.clone()]
        } else {
            ""
        });
        let mut starts = Vec::from_iter(rows.map(|row| block.start + row.start()));
        starts.insert(0, block.start);
        starts.push(block.end);
        starts
            .windows(2)
            .flat_map(|row| sentences::split(&self.words, row[0]..row[1]))
            .collect()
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
}

/// Sites make different anchors of one heading, but keep its letters and digits.
fn anchor_key(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
