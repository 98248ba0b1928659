//! The lines of a loose file as they are spelt, which is how a spreadsheet knows them.

use foldhash::HashMap;

/// Every line but the header and the rows that were superseded.
#[derive(Default)]
pub(crate) struct Sheet {
    /// With their terminators. A line that has gone is empty.
    lines: Vec<Vec<u8>>,
    markers: Vec<usize>,
    /// The lines of each live key.
    places: HashMap<String, Vec<usize>>,
}

impl Sheet {
    pub(super) fn push(&mut self, line: &[u8], is_marker: bool) {
        self.markers.extend(is_marker.then_some(self.lines.len()));
        self.lines.push(line.to_vec());
    }

    /// Has the latest line, a row or tombstone of this key, take the place of the earlier ones.
    pub(super) fn supersede(&mut self, key: &str, is_tombstone: bool) {
        let latest = self.lines.len() - 1;
        if is_tombstone {
            // One that deletes nothing may be a title.
            if let Some(places) = self.places.remove(key) {
                places
                    .iter()
                    .for_each(|&place| self.lines[place] = Vec::new());
                self.lines.pop();
            }
            return;
        }
        let places = self.places.entry(key.to_owned()).or_default();
        // Above a marker the row could read differently, so there the old one holds the position.
        match places
            .last()
            .filter(|place| Some(*place) > self.markers.last())
        {
            Some(&place) => _ = self.lines.swap_remove(place),
            None => places.push(latest),
        }
    }

    /// The text with its rows and comments, or with only its markers.
    pub fn text(&self, with_rows: bool) -> Vec<u8> {
        match with_rows {
            true => self.lines.concat(),
            false => Vec::from_iter(self.markers.iter().flat_map(|&at| &self.lines[at]).copied()),
        }
    }
}
