//! Line coverage.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::visible;

/// How often each line of each file ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Lines(pub(crate) BTreeMap<String, BTreeMap<u32, u64>>);

impl Lines {
    /// Whether nothing was measured.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds to the count of one line.
    pub fn count(&mut self, file: &str, line: u32, count: u64) {
        let total = self
            .0
            .entry(file.to_owned())
            .or_default()
            .entry(line)
            .or_default();
        *total = total.saturating_add(count);
    }

    /// Adds the counts of another measurement.
    pub fn merge(&mut self, other: Self) {
        for (file, lines) in other.0 {
            lines
                .into_iter()
                .for_each(|(line, count)| self.count(&file, line, count));
        }
    }

    /// How many lines ran, and how many there are.
    pub fn totals(&self) -> (usize, usize) {
        (
            self.0.values().map(Self::reached).sum(),
            self.0.values().map(BTreeMap::len).sum(),
        )
    }

    pub(crate) fn reached(file: &BTreeMap<u32, u64>) -> usize {
        file.values().filter(|&&count| count > 0).count()
    }

    /// The text of an LCOV tracefile.
    pub fn lcov(&self) -> String {
        self.lcov_with("")
    }

    /// The same, with this at the start of each file's record.
    pub(crate) fn lcov_with(&self, start: &str) -> String {
        let mut out = String::new();
        for (file, lines) in &self.0 {
            let _ = writeln!(out, "{start}SF:{}", visible::text_line(file));
            for (line, count) in lines {
                let _ = writeln!(out, "DA:{line},{count}");
            }
            let _ = writeln!(
                out,
                "LF:{}\nLH:{}\nend_of_record",
                lines.len(),
                Self::reached(lines)
            );
        }
        out
    }
}
