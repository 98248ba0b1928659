//! Reads the text of a specification: which IDs it defines, and which words belong to each.

mod blocks;
mod faults;
mod markup;
mod openings;
mod pages;
mod quotations;
mod rfc;
mod sentences;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use sha2::{Digest, Sha256};
use wireproof_vectors::Level;

use blocks::{Block, Shape, pattern};
use faults::TextFault;
use markup::MARKUP;
use openings::{Claim, Marked, Opening, content};
use quotations::Squeezed;

pub(crate) use quotations::Fit;
pub(crate) use sentences::{one_line, requirements};

/// In Markdown, what starts a line and also a new sentence: a table's row, or an item of a list.
static ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t>]*(?:\||[-*+] |[0-9]{1,3}[.)] |[a-z][.)] |$)"));
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[ \t\x00]*(?:[0-9]+[.)][ \x00]+)?(?:\[[^\]]+\]|§? ?[A-Z]?[0-9.]+)[ \x00:—–-]*")
});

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

    /// A digest of its stretches of `words`, whatever their wrapping.
    fn digest(&self, words: &str) -> String {
        let mut digest = Sha256::new();
        for block in &self.blocks {
            let block = words[block.clone()].replace(MARKUP, "");
            let unquoted = block
                .lines()
                .map(|line| line.trim_start_matches(['>', ' ', '\t']));
            for word in unquoted.flat_map(str::split_whitespace) {
                digest.update(word);
                // Wrapping also breaks lines after these, where no space was.
                if !word.ends_with(['-', '–', '—', '/']) {
                    digest.update(" ");
                }
            }
        }
        hex::encode(&digest.finalize()[..8])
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

    /// The digest of each definition, in which markup and pages play no part.
    pub fn digests(&self) -> impl Iterator<Item = (&Definition, String)> {
        self.definitions
            .iter()
            .map(|it| (it, it.digest(&self.words)))
    }

    /// What digests of format 1 hold for a text with these words.
    ///
    /// They took in markup, and knew of neither pages nor captions. Those of a text without markup
    /// still match once it has some.
    pub fn format_1_digests(&self, titles: Option<&[&str]>) -> HashSet<String> {
        let mut text = Self::new(&self.path, &self.as_written, str::to_owned);
        let blocks = blocks::blocks(&text.source, text.markdown);
        let marked = match titles {
            Some(titles) => openings::titles(&text.source, &blocks, titles),
            None => text.mark_ids(&blocks),
        };
        text.assign(&marked);
        // The marks of a heading were there before any other markup came.
        let lines = text
            .source
            .split_inclusive('\n')
            .zip(text.words.split_inclusive('\n'));
        let headed = String::from_iter(lines.map(|(source, words)| {
            if source.starts_with('#') {
                source
            } else {
                words
            }
        }));
        let each =
            |it: &Definition| [&text.source, &text.words, &headed].map(|words| it.digest(words));
        text.definitions.iter().flat_map(each).collect()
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

    /// Gives each block to the definitions that are open where it stands.
    fn assign(&mut self, marked: &[Marked]) {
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

/// Sites make different anchors of one heading, but keep its letters and digits.
fn anchor_key(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
