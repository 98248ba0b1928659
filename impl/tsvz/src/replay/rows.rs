//! The live rows in order, kept as the lines that `read` prints.

use std::hash::BuildHasher;
use std::sync::Arc;

use super::index::Index;
use crate::Defaults;

/// How many rows are looked up together.
pub(super) const PREFETCHED_LINES: usize = 64;

/// From this length on a row is worth an allocation, which is freed as soon as it is superseded.
const LONG_ROW: usize = 256;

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
    /// Where the row is in `text`, or for a long one, in `long_rows`.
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
    long_rows: Vec<Box<str>>,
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
        // A small map is in the cache anyway.
        if encoded_keys.len() < PREFETCHED_LINES || self.len() < 1 << 14 {
            return;
        }
        let hashes = Vec::from_iter(encoded_keys.map(|key| self.hash(key)));
        self.index.prefetch(&hashes);
        let positions = Vec::from_iter(
            hashes
                .iter()
                .filter_map(|&hash| self.index.candidates(hash).next()),
        );
        let keys = positions
            .iter()
            .map(|&position| self.key(&self.entries[position]));
        let keys = Vec::from_iter(keys);
        std::hint::black_box(
            keys.iter()
                .fold(0, |sum, key| sum ^ key[0] ^ key[key.len() - 1]),
        );
    }

    pub fn set(&mut self, line: &str, key_length: usize, binding: Option<Arc<Binding>>) {
        let key = &line[..key_length];
        let hash = self.hash(key);
        let start = if line.len() < LONG_ROW {
            self.text.push_str(line);
            self.text.len() - line.len()
        } else {
            self.long_rows.push(line.into());
            self.long_rows.len() - 1
        };
        let entry = Entry {
            start,
            length: line.len() as u32,
            key_length: key_length as u32,
            binding,
        };
        if let Some(position) = self.position(hash, key) {
            // The last record wins, in the place where the key first appeared. §3.3 §3.4 §8.1
            self.release(position);
            self.entries[position] = entry;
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
        self.release(position);
        self.waste += size_of::<Entry>();
        let entry = &mut self.entries[position];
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

    /// Gives up the text of an entry.
    fn release(&mut self, position: usize) {
        let entry = &self.entries[position];
        self.waste += match entry.length as usize {
            short @ ..LONG_ROW => short,
            _ => size_of_val(&std::mem::take(&mut self.long_rows[entry.start])),
        };
    }

    fn key(&self, entry: &Entry) -> &[u8] {
        let from_start = match entry.length as usize {
            ..LONG_ROW => &self.text.as_bytes()[entry.start..],
            _ => self.long_rows[entry.start].as_bytes(),
        };
        &from_start[..entry.key_length as usize]
    }

    fn row<'a>(&'a self, entry: &'a Entry) -> Row<'a> {
        let line = match entry.length as usize {
            short @ ..LONG_ROW => &self.text[entry.start..][..short],
            _ => &self.long_rows[entry.start],
        };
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
        let is_it = |&position: &usize| self.key(&self.entries[position]) == key.as_bytes();
        self.index.candidates(hash).find(is_it)
    }

    /// Drops superseded rows once they outweigh the live ones.
    fn reclaim(&mut self) {
        let size = self.text.len() + self.entries.len() * size_of::<Entry>();
        if self.waste < 1 << 18 || self.waste < size / 2 {
            return;
        }
        let (mut text, mut long_rows) = (String::new(), Vec::new());
        let mut moved_to = Vec::with_capacity(self.entries.len());
        let mut kept = 0_u32;
        self.entries.retain_mut(|entry| {
            moved_to.push(kept);
            kept += u32::from(entry.key_length > 0);
            match entry.length as usize {
                _ if entry.key_length == 0 => {}
                short @ ..LONG_ROW => {
                    let start = std::mem::replace(&mut entry.start, text.len());
                    text.push_str(&self.text[start..][..short]);
                }
                _ => {
                    let start = std::mem::replace(&mut entry.start, long_rows.len());
                    long_rows.push(std::mem::take(&mut self.long_rows[start]));
                }
            }
            entry.key_length > 0
        });
        self.index.renumber(|position| moved_to[position] as usize);
        (self.text, self.long_rows, self.first, self.waste) = (text, long_rows, 0, 0);
    }
}
