//! The live rows in order, kept as the lines that `read` prints.

use std::hash::BuildHasher;
use std::sync::Arc;

use super::index::Index;
use crate::Defaults;

/// How many rows are looked up together.
pub(super) const PREFETCHED_LINES: usize = 64;

/// The marker state that fills in a row's empty and absent cells.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub defaults: Defaults,
    pub fill: bool,
}

/// A live row: its written cells, stripped and encoded, without a line end.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub line: &'a str,
    pub key_length: usize,
    /// `None` where no defaults were in force. Defaults are not copied into each row, which would
    /// take memory out of all proportion to the file.
    pub binding: Option<&'a Binding>,
}

impl<'a> Row<'a> {
    pub fn encoded_key(self) -> &'a str {
        &self.line[..self.key_length]
    }
}

struct Entry {
    start: usize,
    length: u32,
    /// Zero once the row is deleted, since no live key is empty.
    key_length: u32,
    binding: Option<Arc<Binding>>,
}

/// An ordered map whose rows share one buffer, since an allocation per row would cost more than
/// all the parsing.
#[derive(Default)]
pub(crate) struct Rows {
    text: String,
    entries: Vec<Entry>,
    /// How many entries at the front are deleted.
    first: usize,
    index: Index,
    hasher: foldhash::quality::RandomState,
    /// Bytes of `text` and `entries` that no live row uses.
    waste: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        let live = self.entries[self.first..]
            .iter()
            .filter(|entry| entry.key_length > 0);
        live.map(|entry| self.row(entry))
    }

    pub fn get(&self, encoded_key: &str) -> Option<Row<'_>> {
        let position = self.position(self.hash(encoded_key), encoded_key)?;
        Some(self.row(&self.entries[position]))
    }

    /// Brings what a lookup of each key will read into the cache. Each step goes over all the keys
    /// before the next, so that their waits for memory overlap.
    pub fn prefetch<'a>(&self, encoded_keys: impl ExactSizeIterator<Item = &'a str>) {
        if encoded_keys.len() < PREFETCHED_LINES {
            return;
        }
        let hashes = Vec::from_iter(encoded_keys.map(|key| self.hash(key)));
        self.index.prefetch(&hashes);
        let positions = Vec::from_iter(
            hashes
                .iter()
                .filter_map(|&hash| self.index.candidates(hash).next()),
        );
        let keys = Vec::from_iter(positions.iter().map(|&position| {
            let entry = &self.entries[position];
            [entry.start, entry.start + entry.key_length as usize - 1]
        }));
        std::hint::black_box(
            keys.as_flattened()
                .iter()
                .fold(0, |sum, &at| sum ^ self.text.as_bytes()[at]),
        );
    }

    pub fn set(&mut self, line: &str, key_length: usize, binding: Option<Arc<Binding>>) {
        let key = &line[..key_length];
        let hash = self.hash(key);
        let entry = Entry {
            start: self.text.len(),
            length: line.len() as u32,
            key_length: key_length as u32,
            binding,
        };
        self.text.push_str(line);
        if let Some(position) = self.position(hash, key) {
            // The last record wins, in the place where the key first appeared. §3.3 §3.4 §8.1
            self.waste += std::mem::replace(&mut self.entries[position], entry).length as usize;
            self.reclaim();
        } else {
            self.index.insert(hash, self.entries.len());
            self.entries.push(entry); // [TSVZ-REV-REINSERT]
        }
    }

    /// Deletes a key, and tells whether it was live.
    pub fn remove(&mut self, encoded_key: &str) -> bool {
        let hash = self.hash(encoded_key);
        let Some(position) = self.position(hash, encoded_key) else {
            return false; // §9.3
        };
        self.index.remove(hash, position);
        let entry = &mut self.entries[position];
        self.waste += entry.length as usize + size_of::<Entry>();
        entry.key_length = 0;
        entry.binding = None;

        // Both ends stay live, so that `popitem` never walks over deleted rows.
        while self.entries.pop_if(|entry| entry.key_length == 0).is_some() {}
        self.first = self.first.min(self.entries.len());
        while self
            .entries
            .get(self.first)
            .is_some_and(|entry| entry.key_length == 0)
        {
            self.first += 1;
        }
        self.reclaim();
        true
    }

    fn row<'a>(&'a self, entry: &'a Entry) -> Row<'a> {
        let line = &self.text[entry.start..][..entry.length as usize];
        Row {
            line,
            key_length: entry.key_length as usize,
            binding: entry.binding.as_deref(),
        }
    }

    fn hash(&self, key: &str) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    fn position(&self, hash: u32, key: &str) -> Option<usize> {
        self.index.candidates(hash).find(|&position| {
            let entry = &self.entries[position];
            self.text.as_bytes()[entry.start..][..entry.key_length as usize] == *key.as_bytes()
        })
    }

    /// Drops superseded rows once they outweigh the live ones.
    fn reclaim(&mut self) {
        let size = self.text.len() + self.entries.len() * size_of::<Entry>();
        if self.waste < 1 << 16 || self.waste < size / 2 {
            return;
        }
        let mut text = String::new();
        let mut moved_to = Vec::with_capacity(self.entries.len());
        let mut kept = 0_u32;
        self.entries.retain_mut(|entry| {
            moved_to.push(kept);
            if entry.key_length > 0 {
                let start = std::mem::replace(&mut entry.start, text.len());
                text.push_str(&self.text[start..][..entry.length as usize]);
                kept += 1;
            }
            entry.key_length > 0
        });
        self.index.renumber(|position| moved_to[position] as usize);
        (self.text, self.first, self.waste) = (text, 0, 0);
    }
}
