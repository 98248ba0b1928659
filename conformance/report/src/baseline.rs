//! Known failures: a text file with one ID or glob on each line.

use globset::{Glob, GlobMatcher};
use wireproof_core::fuzz::names_findings;

use crate::Report;

const HEADER: &str = "# wireproof baseline ";
const FORMAT_VERSION: &str = "1";

/// A baseline file. Updating it keeps the comments that people wrote.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    entry: Option<GlobMatcher>,
}

/// Why a baseline did not load.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// A later release wrote it.
    #[error("line 1: this release cannot read baseline format {0}")]
    Format(String),
    /// An entry is no glob.
    #[error("line {0}: {1}")]
    Entry(usize, globset::Error),
    /// A line holds several words, so the file may be no baseline at all.
    #[error("line {0}: expected one ID or glob, with any comment after a #")]
    Words(usize),
}

impl Line {
    fn parse(text: &str) -> Result<Self, globset::Error> {
        let pattern = text
            .split('#')
            .next()
            .unwrap_or_default()
            .trim()
            .to_lowercase();
        let entry = if pattern.is_empty() {
            None
        } else {
            Some(Glob::new(&pattern)?.compile_matcher())
        };
        Ok(Self {
            text: text.to_owned(),
            entry,
        })
    }

    fn matches(&self, id: &str) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.is_match(id))
    }

    fn is_stale(&self, existing: &[&str]) -> bool {
        let names_cases = |entry: &GlobMatcher| !names_findings(entry.glob().glob());
        self.entry.as_ref().is_some_and(names_cases) && !existing.iter().any(|id| self.matches(id))
    }
}

impl Baseline {
    /// Reads the text of a baseline file.
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        let mut lines = Vec::new();
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let entry = line.split('#').next().unwrap_or_default();
            if entry.trim().contains(char::is_whitespace) {
                return Err(BaselineError::Words(index + 1));
            }
            match line
                .strip_prefix(HEADER)
                .map(str::trim)
                .filter(|version| index == 0 && version.parse::<u32>().is_ok())
            {
                Some(FORMAT_VERSION) => {}
                Some(other) => return Err(BaselineError::Format(other.to_owned())),
                None => lines.push(
                    Line::parse(line).map_err(|error| BaselineError::Entry(index + 1, error))?,
                ),
            }
        }
        Ok(Self { lines })
    }

    /// Whether an entry matches this ID.
    pub fn lists(&self, id: &str) -> bool {
        self.lines.iter().any(|line| line.matches(id))
    }

    /// Marks the known results, and the entries that match none of `existing`, the IDs of all cases.
    pub fn apply(&self, report: &mut Report, existing: &[&str]) {
        for result in &mut report.results {
            result.known = self.lists(&result.id);
        }
        let stale = self.lines.iter().filter(|line| line.is_stale(existing));
        report.stale_baseline = stale
            .filter_map(|line| Some(line.entry.as_ref()?.glob().to_string()))
            .collect();
    }

    /// Lists what is `failing`, and drops what is `passing` or not `existing`.
    ///
    /// Entries for cases that did not run stay, so a filtered run or a shard loses nothing.
    pub fn update(&mut self, failing: &[&str], passing: &[&str], existing: &[&str]) {
        let mut wanted: Vec<&str> = existing
            .iter()
            .copied()
            .filter(|id| self.lists(id) && !passing.contains(id))
            .collect();
        wanted.extend(failing);
        wanted.sort_unstable();
        self.lines
            .retain(|line| !line.is_stale(existing) && !passing.iter().any(|id| line.matches(id)));
        self.add(wanted);
    }

    /// Lists each ID that no entry matches yet.
    pub fn add<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        for id in ids {
            if !self.lists(id) {
                self.lines.extend(Line::parse(&globset::escape(id)));
            }
        }
    }

    /// The text of the file.
    pub fn to_text(&self) -> String {
        self.lines
            .iter()
            .fold(format!("{HEADER}{FORMAT_VERSION}\n"), |text, line| {
                text + &line.text + "\n"
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_files_as_editors_save_them() {
        let baseline =
            Baseline::parse("\u{feff}# wireproof baseline 1\r\n\r\n  TSVZ/a/b  # slow\rtsvz/c/*")
                .unwrap();
        assert!(
            baseline.lists("tsvz/a/b")
                && baseline.lists("tsvz/c/d")
                && !baseline.lists("tsvz/a/bb")
        );
    }

    #[test]
    fn refuses_text_that_an_update_would_erase() {
        assert!(matches!(
            Baseline::parse("t/a/b # a comment\nmy own notes\n"),
            Err(BaselineError::Words(2))
        ));
    }

    #[test]
    fn refuses_a_later_format() {
        assert!(matches!(
            Baseline::parse("# wireproof baseline 2\n"),
            Err(BaselineError::Format(_))
        ));
    }

    #[test]
    fn an_update_keeps_comments_and_cases_that_did_not_run() {
        let mut baseline = Baseline::parse("# ours\nt/kept # why\nt/gone\nt/glob/*\n").unwrap();
        let existing = ["t/kept", "t/glob/fixed", "t/glob/not-run", "t/new"];
        baseline.update(&["t/kept", "t/new"], &["t/glob/fixed"], &existing);
        assert_eq!(
            baseline.to_text(),
            "# wireproof baseline 1\n# ours\nt/kept # why\nt/glob/not-run\nt/new\n"
        );
    }
}
