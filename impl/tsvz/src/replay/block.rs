//! Replays many rows at once. Most need no decoding or stripping, and finding that out for a
//! block is several times cheaper than line by line.

use memchr::{memchr, memchr_iter, memmem};

use super::Replay;
use super::keep::{Extent, stem};
use super::rows::PREFETCHED_LINES;
use crate::dialect::{line_ranges, lines_in};
use crate::limits;

impl Replay {
    /// Replays whole lines.
    pub(super) fn commit(&mut self, block: &[u8]) {
        let is_ordinary = |text: &&str| {
            !self.dialect.loose
                && text.len() <= limits::LINE
                && !self.dialect.divides_the_drafts(text)
        };
        let Some(mut rest) = simdutf8::basic::from_utf8(block).ok().filter(is_ordinary) else {
            return self.commit_each(block);
        };
        while !rest.is_empty() && !self.is_stopped() {
            let bytes = rest.as_bytes();
            let opens_a_line = |&at: &usize| at == 0 || bytes[at - 1] == b'\n';
            let mut end = memchr_iter(b'#', bytes)
                .find(opens_a_line)
                .unwrap_or(rest.len());
            if end > 0 && self.place.past_start && self.markers.version == "1" {
                self.digests.feed(&bytes[..end]);
                self.place.lines += memchr_iter(b'\n', &bytes[..end]).count() as u64;
                self.data_lines(&rest[..end]);
            } else {
                // A marker or comment, a line that may have a byte-order mark, or a later version.
                let first = memchr(b'\n', bytes).map_or(rest.len(), |at| at + 1);
                end = if self.place.past_start {
                    end.max(first)
                } else {
                    first
                };
                self.commit_each(&bytes[..end]);
            }
            rest = &rest[end..];
        }
    }

    fn commit_each(&mut self, block: &[u8]) {
        for line in line_ranges(block).map(|range| &block[range]) {
            if !self.may_read(line.len()) {
                return;
            }
            match self.dialect.loose {
                true => self.loose_line(line),
                false => self.line(line),
            }
            self.place.lines += 1;
        }
    }

    fn data_lines(&mut self, lines: &str) {
        let (dialect, bytes) = (self.dialect, lines.as_bytes());
        match &self.keep.extent {
            Extent::Nothing => {}
            Extent::Stems(stems) => {
                let mut starts = Vec::new();
                for sought in stems {
                    // A match that overlaps another cannot open a line, since no stem has a newline.
                    let found = memmem::find_iter(bytes, sought)
                        .filter(|&at| at == 0 || bytes[at - 1] == b'\n');
                    starts.extend(found.filter(|&at| stem(&lines[at..], dialect) == sought));
                }
                starts.sort_unstable();
                for start in starts {
                    lines_in(&lines[start..])
                        .take(1)
                        .for_each(|line| self.data(line));
                }
            }
            _ if self.is_plain(lines) => self.store_all(lines),
            _ => {
                let mut rows = String::with_capacity(lines.len());
                for line in lines_in(lines) {
                    let line = self.kept_of(line, dialect.cut(line).0.len());
                    dialect.respell(line, dialect, self.markers.strip, &mut rows);
                    rows.push('\n');
                }
                self.store_all(&rows);
            }
        }
    }

    /// Whether every field in these lines reads, and is printed, exactly as it stands.
    fn is_plain(&self, lines: &str) -> bool {
        self.dialect.is_usual(lines) && !(self.markers.strip && self.dialect.has_padding(lines))
    }

    /// A row, or if only keys are kept, as much as tells it from a tombstone.
    fn kept_of<'a>(&self, row: &'a str, key_length: usize) -> &'a str {
        match self.keep.extent {
            Extent::Keys => &row[..row.len().min(key_length + 1)],
            _ => row,
        }
    }

    /// Applies lines that are stripped, and encoded as output is.
    fn store_all(&mut self, lines: &str) {
        let mut rows = line_ranges(lines.as_bytes())
            .map(|line| &lines[line.start..line.end - 1])
            .peekable();
        let mut group = Vec::with_capacity(PREFETCHED_LINES);
        while rows.peek().is_some() {
            let next = rows.by_ref().take(PREFETCHED_LINES);
            group.extend(next.map(|row| (row, self.dialect.cut(row).0.len())));
            self.live
                .prefetch(group.iter().map(|&(row, key_length)| &row[..key_length]));
            for (row, key_length) in group.drain(..) {
                self.store(self.kept_of(row, key_length), key_length);
            }
        }
    }
}
