//! What a trace found: for each rule, where it is enforced, tested and fuzzed.

mod diff;
mod lcov;
mod own_files;
mod statement;
mod summary;
mod tables;
mod text;
mod words;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wireproof_vectors::{Level, Rule};

use crate::Outcome;

pub use diff::{Diff, RuleDiff};
pub use lcov::lcov;
pub use own_files::is_our_output;
pub use statement::{Sentence, StatementTrace};
pub use summary::{Check, Totals};
pub use tables::{csv, markdown};
pub use text::{Rows, render, render_rule};
pub use words::{Change, Fault, Kind, Need, Status};

/// Everything that one `wireproof trace` found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TraceReport {
    /// See [`crate::FORMAT_VERSION`].
    pub format_version: u32,
    /// The specifications that were traced.
    pub specs: Vec<SpecInfo>,
    /// Whether a run report decided which rules are tested.
    pub with_runs: bool,
    /// Whether a campaign report decided which rules are fuzzed.
    pub with_campaigns: bool,
    /// The matrix, in the order of the specifications.
    pub rules: Vec<RuleTrace>,
    /// References that lead to no rule, or to several.
    pub dangling: Vec<Dangling>,
    /// Mentions of sections and wildcards, which cover nothing.
    pub broad: Vec<Broad>,
    /// Faults in the texts.
    pub problems: Vec<Problem>,
    /// How the texts differ from those that the catalogues were written for.
    pub drift: Vec<Drift>,
    /// Entries of waivers that excuse nothing.
    pub idle_waivers: Vec<String>,
    /// Citations that were put down to documents that are not traced.
    #[serde(default)]
    pub elsewhere: Vec<Elsewhere>,
    /// What was passed over, and why.
    #[serde(default)]
    pub notices: Vec<Notice>,
}

/// A specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecInfo {
    /// What options and settings call it.
    pub name: String,
    /// Its title.
    pub title: String,
    /// Whether it has a catalogue.
    pub catalogued: bool,
    /// The edition whose clause numbers the tree cites, unless it is the catalogue's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub numbering: Option<String>,
    /// The texts that were read for it.
    pub texts: Vec<SpecText>,
}

/// One file of a specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecText {
    /// The file.
    pub path: String,
    /// Whether it is Markdown rather than plain text.
    #[serde(skip)]
    pub markdown: bool,
    /// Its words, for the page.
    #[serde(skip)]
    pub passages: Vec<Passage>,
}

/// A stretch of a text.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The rules that it states.
    pub rules: Vec<String>,
    /// Its offset in the text.
    pub start: usize,
    /// Its source.
    pub text: String,
}

/// One row of the matrix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleTrace {
    /// A clause with its section sign, or a tag without brackets.
    pub id: String,
    /// The name of its specification.
    pub spec: String,
    /// The section that it stands in.
    pub section: String,
    /// How strongly it binds, if the catalogue or a requirement word says.
    pub level: Option<Level>,
    /// What it says.
    pub summary: String,
    /// Whether it is about input bytes, so that it needs fuzzing.
    pub input: bool,
    /// Why it needs nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// The verdict.
    pub status: Status,
    /// What it has.
    pub met: Vec<Need>,
    /// What it needs and lacks, without a waiver.
    pub gaps: Vec<Need>,
    /// What it needs and lacks, with one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Waived>,
    /// Its sentences that require, recommend or allow something, in the order of the text.
    #[serde(default)]
    pub statements: Vec<StatementTrace>,
    /// Its mentions, by path and line.
    pub references: Vec<Reference>,
    /// Its cases in the run reports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<CaseOutcome>,
    /// The fuzz targets that reached it in the campaign reports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
}

/// A mention in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The file.
    pub path: String,
    /// The line, from 1.
    pub line: usize,
    /// What it is evidence of.
    pub kind: Kind,
    /// The line's text.
    pub text: String,
    /// The case whose list of rules it stands in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// Whether it quotes words of the rule, and so speaks for those alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub quotes: bool,
    /// Whether its quotation is one harmless character off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inexact: bool,
    /// Under a statement, which of its words it quotes; `None` for all.
    #[serde(skip)]
    pub words: Option<Range<usize>>,
    /// The reason or the tracking issue that it gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether its test is marked not to run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// How its test ended, in the JUnit files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<CaseOutcome>,
    /// Whether the line that it stands on or above was run, if an LCOV file says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ran: Option<bool>,
    /// The lines around it, or its whole case, with the number of the first; for the page.
    #[serde(skip)]
    pub context: Option<(usize, String)>,
}

/// An excused need.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waived {
    /// What is lacking.
    pub need: Need,
    /// Why that is all right.
    pub reason: String,
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CaseOutcome {
    /// The case.
    pub id: String,
    /// Its outcome.
    pub outcome: Outcome,
}

/// A reference that leads to no rule, or to several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dangling {
    /// The ID as written.
    pub id: String,
    /// The specification that was most likely meant.
    pub spec: String,
    /// Where it stands.
    #[serde(flatten)]
    pub at: Reference,
    /// The words that it quotes, if the fault is that the rule does not have them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quotation: Option<String>,
    /// The ID that was most likely meant or, for a quotation, the sentence.
    pub nearest: Option<String>,
    /// The specifications that all have this ID, if that is the fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ambiguous: Vec<String>,
}

/// A mention of a section or a wildcard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Broad {
    /// `§4`, or `SPEC-TOPIC-*`.
    pub id: String,
    /// Its specification.
    pub spec: String,
    /// Where it stands.
    #[serde(flatten)]
    pub at: Reference,
}

/// A citation of a document that is not traced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elsewhere {
    /// The document, as the citation names it.
    pub document: String,
    /// The part of it that is cited.
    pub id: String,
    /// Where it stands.
    #[serde(flatten)]
    pub at: Reference,
}

/// An input that was passed over, wholly or in part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Notice {
    /// The file, with a line where there is one.
    pub path: String,
    /// What was not used, and why.
    pub message: String,
}

/// A fault in a text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Its kind.
    pub fault: Fault,
    /// The ID concerned, if there is one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// The text's file.
    pub path: String,
    /// The line, from 1.
    pub line: usize,
    /// The fault in words.
    pub message: String,
}

/// A rule whose text is not what the catalogue was written for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drift {
    /// The rule, or a section with words of its own.
    pub id: String,
    /// Its specification.
    pub spec: String,
    /// What became of it.
    pub change: Change,
    /// The code and cases that cite it.
    pub review: Vec<Reference>,
}

impl RuleTrace {
    /// A rule of a catalogue, before anything is known about it.
    pub fn new(spec: &str, rule: &Rule) -> Self {
        Self {
            id: rule.id.clone(),
            spec: spec.to_owned(),
            section: rule.section.clone(),
            level: Some(rule.level),
            summary: rule.summary.clone(),
            input: rule.input,
            untestable: rule.untestable.clone(),
            status: Status::Missing,
            met: Vec::new(),
            gaps: Vec::new(),
            waived: Vec::new(),
            statements: Vec::from_iter(rule.statements.iter().map(|it| StatementTrace {
                id: Some(format!("{}/{}", rule.id, it.name)),
                untestable: it.untestable.clone(),
                ..StatementTrace::new(it.level, it.text.clone())
            })),
            references: Vec::new(),
            cases: Vec::new(),
            targets: Vec::new(),
        }
    }

    /// How many references of a kind it has.
    pub fn count(&self, kind: Kind) -> usize {
        self.references
            .iter()
            .filter(|reference| reference.kind == kind)
            .count()
    }

    /// How many of its cases passed.
    pub fn passed(&self) -> usize {
        self.cases
            .iter()
            .filter(|case| case.outcome == Outcome::Pass)
            .count()
    }

    /// How many of its cases failed, crashed or timed out.
    pub fn failed(&self) -> usize {
        self.cases
            .iter()
            .filter(|case| case.outcome.is_failure())
            .count()
    }

    /// The status, with what is lacking.
    pub fn verdict(&self) -> String {
        verdict(self.status, &self.gaps)
    }

    /// How many of its statements are covered, and how many are neither untestable nor waived.
    pub fn statement_counts(&self) -> (usize, usize) {
        let counted = || self.statements.iter().filter(|it| it.is_counted());
        let covered = counted().filter(|it| it.status == Status::Covered);
        (covered.count(), counted().count())
    }
}

fn verdict(status: Status, gaps: &[Need]) -> String {
    match status {
        Status::Partial | Status::Missing => {
            let needs = Vec::from_iter(gaps.iter().map(|need| need.name()));
            format!("needs {}", needs.join(", "))
        }
        status => status.name().to_owned(),
    }
}

impl Reference {
    /// A plain mention, with nothing known about its test or its run.
    pub fn new(path: String, line: usize, kind: Kind, text: String) -> Self {
        Self {
            path,
            line,
            kind,
            text,
            case: None,
            quotes: false,
            inexact: false,
            words: None,
            reason: None,
            ignored: false,
            results: Vec::new(),
            ran: None,
            context: None,
        }
    }

    /// `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// What a reader has to know besides its kind, such as that it never ran.
    pub fn remark(&self) -> Option<String> {
        let results = self.results.iter();
        let results = Vec::from_iter(results.map(|it| format!("{}: {}", it.outcome.name(), it.id)));
        match self.ran {
            Some(false) => Some("never ran".to_owned()),
            _ if !results.is_empty() => Some(results.join(", ")),
            _ if self.ignored => Some("its test is ignored".to_owned()),
            _ if self.inexact && self.reason.is_none() => {
                Some("one character is misquoted".to_owned())
            }
            _ => self.reason.clone(),
        }
    }
}

impl Dangling {
    /// The fault and its likely mend.
    pub fn explanation(&self) -> String {
        if let Some(quotation) = &self.quotation {
            let nearest = self.nearest.as_ref();
            let hint = nearest.map(|it| format!("; the nearest sentence is \"{it}\""));
            return format!(
                "{} does not say \"{quotation}\"{}",
                self.id,
                hint.unwrap_or_default()
            );
        }
        match &self.nearest {
            _ if !self.ambiguous.is_empty() => format!(
                "{} is in {}: put the name before it, or set `spec` for this path",
                self.id,
                self.ambiguous.join(" and in ")
            ),
            Some(nearest) => format!("{} is no rule; the nearest is {nearest}", self.id),
            None => format!("{} is no rule", self.id),
        }
    }
}
