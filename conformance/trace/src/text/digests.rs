//! The digests of a text's definitions, by which a change of their words shows.

use super::markup::MARKUP;
use super::{Definition, Text, blocks, openings};
use sha2::{Digest, Sha256};
use std::collections::HashSet;

impl Definition {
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
}
