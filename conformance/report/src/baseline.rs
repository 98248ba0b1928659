//! Known failures: a text file with one ID or glob on each line, and what that entry excuses.

use std::collections::{BTreeMap, BTreeSet};

use globset::{Glob, GlobSet};
use wireproof_core::fuzz::names_findings;

use crate::{CaseResult, Report};

const HEADER: &str = "# wireproof baseline ";
const FORMAT_VERSION: &str = "1";
/// The words that may follow an ID. With none, an entry excuses the first two.
const KINDS: [&str; 4] = ["fail", "unsupported", "crash", "timeout"];

/// A baseline file. Updating it keeps the comments that people wrote.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    lines: Vec<Line>,
    /// The entries, and the line of each.
    index: (GlobSet, Vec<usize>),
    has_crlf: bool,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    entry: Option<Glob>,
    kinds: Vec<&'static str>,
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
    /// A line is no entry, so the file may be no baseline at all.
    #[error(
        "line {0}: expected one ID or glob, then any of {kinds}, with any comment after a #",
        kinds = KINDS.join(", ")
    )]
    Words(usize),
}

impl Line {
    fn parse(text: &str, number: usize) -> Result<Self, BaselineError> {
        let entry = text.split('#').next().unwrap_or_default().to_lowercase();
        let mut words = entry.split_whitespace();
        let pattern = words.next();
        let kinds = words.map(|word| KINDS.into_iter().find(|kind| *kind == word));
        let kinds = Option::from_iter(kinds)
            .filter(|_| pattern.is_none_or(|pattern| pattern.contains(['/', '*'])));
        Ok(Self {
            text: text.to_owned(),
            kinds: kinds.ok_or(BaselineError::Words(number))?,
            entry: (pattern.map(Glob::new).transpose())
                .map_err(|error| BaselineError::Entry(number, error))?,
        })
    }

    fn new(id: &str, kinds: &[&str], comment: &str) -> Option<Self> {
        let kinds = kinds.iter().filter(|_| kinds != ["fail"]);
        let kinds = String::from_iter(kinds.map(|kind| format!(" {kind}")));
        let text = format!("{}{kinds}  {comment}", globset::escape(id));
        Self::parse(text.trim_end(), 0).ok()
    }

    fn remark(text: String) -> Self {
        let (entry, kinds) = (None, Vec::new());
        Self { text, entry, kinds }
    }

    fn pattern(&self) -> &str {
        self.entry.as_ref().map_or("", Glob::glob)
    }

    fn comment(&self) -> &str {
        self.text.find('#').map_or("", |at| &self.text[at..])
    }

    fn excuses(&self, id: &str, kind: &str) -> bool {
        match &self.kinds[..] {
            // The ID of a finding names its cause, be that a crash.
            [] => KINDS[..2].contains(&kind) || (names_findings(id) && self.pattern() == id),
            kinds => kinds.contains(&kind),
        }
    }
}

/// What an entry has to excuse for this result, if anything.
fn kind_of(result: &CaseResult) -> Option<&'static str> {
    match result.verdict.outcome {
        outcome if outcome.is_failure() => Some(outcome.name()),
        _ => result.verdict.is_declined().then_some("unsupported"),
    }
}

impl Baseline {
    /// Reads the text of a baseline file.
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        let mut baseline = Self {
            has_crlf: text.contains("\r\n"),
            ..Self::default()
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            match line
                .strip_prefix(HEADER)
                .map(str::trim)
                .filter(|version| index == 0 && version.parse::<u32>().is_ok())
            {
                Some(FORMAT_VERSION) => {}
                Some(other) => return Err(BaselineError::Format(other.to_owned())),
                None => baseline.lines.push(Line::parse(line, index + 1)?),
            }
        }
        baseline.reindex();
        Ok(baseline)
    }

    fn reindex(&mut self) {
        let lines = self.lines.iter().enumerate();
        let (globs, numbers): (Vec<_>, _) = lines
            .filter_map(|(number, line)| Some((line.entry.as_ref()?, number)))
            .unzip();
        self.index = (GlobSet::new(globs).unwrap_or_default(), numbers);
    }

    /// The numbers of the lines that match an ID.
    fn matching(&self, id: &str) -> impl Iterator<Item = usize> {
        let (globs, numbers) = &self.index;
        globs.matches(id).into_iter().map(|glob| numbers[glob])
    }

    /// Whether an entry matches this ID, whatever it excuses.
    pub fn lists(&self, id: &str) -> bool {
        self.index.0.is_match(id)
    }

    /// Whether the result is as an entry expects. If nothing went wrong, any entry for it counts.
    pub fn knows(&self, result: &CaseResult) -> bool {
        let included = result.found.iter().flat_map(|found| &found.includes);
        let mut ids = [&result.id].into_iter().chain(included);
        match kind_of(result) {
            Some(kind) => ids.any(|id| self.excuses(id, kind)),
            None => self.lists(&result.id),
        }
    }

    /// Whether an entry excuses `fail`, `unsupported`, `crash` or `timeout` for this ID.
    pub fn excuses(&self, id: &str, kind: &str) -> bool {
        self.matching(id).any(|at| self.lines[at].excuses(id, kind))
    }

    /// Marks the known results, and the entries that match none of `existing`, the IDs of all cases.
    pub fn apply(&self, report: &mut Report, existing: &[&str]) {
        for result in report.results.iter_mut().chain(&mut report.bad_exits) {
            result.known = self.knows(result);
        }
        let lines = self.lines.iter().zip(self.cases_by_line(existing));
        let stale = lines.filter(|(line, cases)| is_stale(line, cases));
        report.stale_baseline = stale.map(|(line, _)| line.pattern().into()).collect();
    }

    fn cases_by_line<'a>(&self, existing: &[&'a str]) -> Vec<BTreeSet<&'a str>> {
        let mut cases = vec![BTreeSet::new(); self.lines.len()];
        for id in existing {
            self.matching(id).for_each(|at| _ = cases[at].insert(*id));
        }
        cases
    }

    /// Makes the entries for `results` say what happened to them, and leaves all others alone.
    ///
    /// An entry that matches none of `existing` may be for the cases of another folder. It is
    /// commented out only if it lies in a group that has just run.
    pub fn update(&mut self, results: &[CaseResult], existing: &[&str]) {
        let now = results.iter().filter(|it| it.verdict.was_put());
        let now = BTreeMap::from_iter(now.map(|result| (result.id.as_str(), kind_of(result))));
        let group = |id: &str| id.rsplit_once('/').map(|(group, _)| group.to_owned());
        let groups = BTreeSet::from_iter(now.keys().map(|id| group(id)));
        let cases = self.cases_by_line(existing);
        for (line, cases) in std::mem::take(&mut self.lines).into_iter().zip(cases) {
            let is_right = |id: &&str| match now.get(id) {
                Some(Some(kind)) => line.excuses(id, kind) || cases.len() > 1,
                Some(None) => false,
                None => true,
            };
            if is_stale(&line, &cases) && groups.contains(&group(line.pattern())) {
                let remark = format!("# matches no case: {}", line.text.trim());
                self.lines.push(Line::remark(remark));
            } else if cases.iter().all(is_right) {
                self.lines.push(line);
            } else {
                self.lines.extend(rewritten(&line, &cases, &now));
            }
        }
        self.reindex();
        self.add_results(results);
    }

    /// Lists each of these findings that no entry names yet. It removes nothing.
    pub fn add<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        self.add_entries(ids.into_iter().map(|id| (id, "fail")));
    }

    /// Drops the entry that is exactly this ID, and keeps its comment.
    pub fn remove(&mut self, id: &str) {
        self.lines.retain_mut(|line| {
            let is_other = line.pattern() != id;
            if !is_other {
                *line = Line::remark(line.comment().to_owned());
            }
            is_other || !line.text.is_empty()
        });
        self.reindex();
    }

    /// Adds an entry for each result that went wrong and is not excused yet. It removes nothing.
    pub fn add_results<'a>(&mut self, results: impl IntoIterator<Item = &'a CaseResult>) {
        let entry = |result: &'a CaseResult| Some((result.id.as_str(), kind_of(result)?));
        let new = Vec::from_iter(results.into_iter().filter(|it| !self.knows(it)));
        self.add_entries(new.into_iter().filter_map(entry));
    }

    fn add_entries<'a>(&mut self, wanted: impl Iterator<Item = (&'a str, &'a str)>) {
        let new = BTreeSet::from_iter(wanted.filter(|(id, kind)| !self.excuses(id, kind)));
        let line = |(id, kind)| Line::new(id, &[kind], "");
        self.lines.extend(new.into_iter().filter_map(line));
        self.reindex();
    }

    /// The text of the file.
    pub fn to_text(&self) -> String {
        let end = if self.has_crlf { "\r\n" } else { "\n" };
        let header = format!("{HEADER}{FORMAT_VERSION}{end}");
        let lines = self.lines.iter();
        lines.fold(header, |text, line| text + &line.text + end)
    }
}

fn is_stale(line: &Line, cases: &BTreeSet<&str>) -> bool {
    let may_not_recur = names_findings(line.pattern()) || line.pattern().ends_with("/adapter/exit");
    line.entry.is_some() && cases.is_empty() && !may_not_recur
}

/// An entry that is no longer right, as one for each of its cases that is not mended.
fn rewritten(line: &Line, cases: &BTreeSet<&str>, now: &BTreeMap<&str, Option<&str>>) -> Vec<Line> {
    let entry = |id: &&str| match now.get(id) {
        Some(kind) => Line::new(id, &[(*kind)?], line.comment()),
        None => Line::new(id, &line.kinds, line.comment()),
    };
    let lines = Vec::from_iter(cases.iter().filter_map(entry));
    match line.comment().strip_prefix('#') {
        Some(comment) if lines.is_empty() => vec![Line::remark(format!("# mended:{comment}"))],
        _ => lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(id: &str, outcome: &str) -> CaseResult {
        let mut json = serde_json::json!({
            "id": id, "format": "jjson", "class": "reader", "level": "must", "rules": [], "why": "",
            "outcome": outcome,
        });
        if outcome == "unsupported" {
            (json["outcome"], json["incomplete"]) = ("skip".into(), outcome.into());
        }
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn reads_files_as_editors_save_them() {
        let text = "\u{feff}# wireproof baseline 1\r\n\r\n  TSVZ/a/b\tCrash  # slow\rtsvz/c/*";
        let baseline = Baseline::parse(text).unwrap();
        assert!(baseline.excuses("tsvz/a/b", "crash") && baseline.lists("tsvz/c/d"));
        assert!(!baseline.lists("tsvz/a/bb"));
        assert!(baseline.to_text().ends_with("tsvz/c/*\r\n"));
    }

    #[test]
    fn refuses_a_file_of_another_kind() {
        for text in ["t/a/b # a comment\nt/a my own notes\n", "# pip\nnumpy\n"] {
            assert!(matches!(
                Baseline::parse(text),
                Err(BaselineError::Words(2))
            ));
        }
        let later = Baseline::parse("# wireproof baseline 2\n");
        assert!(matches!(later, Err(BaselineError::Format(_))));
    }

    #[test]
    fn an_entry_excuses_only_what_it_says() {
        let text = "t/a/bare\nt/a/dies crash timeout\nt/fuzz/r/crashed\nt/fuzz/s/*";
        let baseline = Baseline::parse(text).unwrap();
        let excused = |id| Vec::from_iter(KINDS.into_iter().filter(|it| baseline.excuses(id, it)));
        assert_eq!(excused("t/a/bare"), ["fail", "unsupported"]);
        assert_eq!(excused("t/a/dies"), ["crash", "timeout"]);
        assert!(excused("t/fuzz/r/crashed").contains(&"crash"));
        assert!(!excused("t/fuzz/s/crashed").contains(&"crash"));
    }

    #[test]
    fn an_update_keeps_comments_and_all_that_did_not_run() {
        let text = "# ours\nt/a/kept # why\nt/a/gone\nt/ours/x\nt/glob/* # 12\nt/a/worse\nt/a/fixed # 13\n";
        let results = [
            ("t/a/kept", "fail"),
            ("t/a/new", "unsupported"),
            ("t/a/worse", "crash"),
            ("t/a/fixed", "pass"),
            ("t/glob/fixed", "pass"),
            ("t/glob/skipped", "skip"),
        ];
        let existing = [&results.map(|(id, _)| id)[..], &["t/glob/not-run"]].concat();
        let mut baseline = Baseline::parse(text).unwrap();
        baseline.update(&results.map(|(id, outcome)| result(id, outcome)), &existing);
        let lines = [
            "# wireproof baseline 1",
            "# ours",
            "t/a/kept # why",
            "# matches no case: t/a/gone",
            "t/ours/x",
            "t/glob/not-run  # 12",
            "t/glob/skipped  # 12",
            "t/a/worse crash",
            "# mended: 13",
            "t/a/new unsupported",
        ];
        assert_eq!(Vec::from_iter(baseline.to_text().lines()), lines);
    }
}
