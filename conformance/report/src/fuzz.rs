//! What `wireproof fuzz` found, as JSON, text and JUnit.

use std::collections::BTreeMap;
use std::fmt::Write;

use quick_junit::{TestCase, TestCaseStatus};
use serde::Serialize;
use wireproof_vectors::Case;

use crate::text::{BAD, DOUBTFUL, GOOD, STRONG, counted, detail, heading};
use crate::{CaseResult, FORMAT_VERSION, Subject, github, junit, visible};

const MOST_IN_FULL: usize = 25;

/// Everything that one `wireproof fuzz` found.
#[derive(Clone, Debug, Serialize)]
pub struct FuzzReport {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// What was judged.
    pub subject: Subject,
    /// The seed that gives these cases again.
    pub seed: u64,
    /// How long the run took.
    pub seconds: f64,
    /// How many generated cases were judged, without those tried in shrinking.
    pub executions: u64,
    /// How many could not be put to the subject.
    pub skipped: u64,
    /// Why the last of those could not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_skip: Option<String>,
    /// How many missed a SHOULD, which is no finding.
    pub warnings: u64,
    /// How many judged cases involved each rule.
    pub rules: BTreeMap<String, u64>,
    /// One for each rule and cause.
    pub findings: Vec<Finding>,
    /// Why the run ended early, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// The smallest failing case of one rule and cause.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The verdict on it, under the finding's ID.
    #[serde(flatten)]
    pub result: CaseResult,
    /// How many failing cases were put down to it.
    pub hits: u64,
    /// The file that it is saved in.
    pub vector: Option<String>,
    /// The case, under the finding's ID.
    #[serde(skip)]
    pub case: Case,
}

impl Finding {
    /// Names a failing case after its rule and cause, and tags it with the rule that was broken.
    pub fn new(mut case: Case, mut result: CaseResult) -> Self {
        result.id = Self::id_for(&result);
        let broken = result.main_rule().to_owned();
        result.rules.retain(|rule| *rule != broken);
        result.rules.insert(0, broken);
        case.id.clone_from(&result.id);
        case.rules.clone_from(&result.rules);
        Self {
            result,
            hits: 0,
            vector: None,
            case,
        }
    }

    /// `FORMAT/fuzz/RULE/CAUSE`. It does not depend on the seed, so a baseline can list it.
    pub fn id_for(result: &CaseResult) -> String {
        let format = result.format;
        let rule = slug(result.main_rule());
        let rule = rule.strip_prefix(&format!("{format}-")).unwrap_or(&rule);
        let cause = result
            .verdict
            .failure
            .as_ref()
            .map_or("", |failure| &failure.cause);
        format!("{format}/fuzz/{rule}/{}", slug(cause))
    }
}

/// Whether an ID or a glob names findings of a fuzzing run, which need not recur in every run.
pub fn names_findings(id: &str) -> bool {
    id.split('/').nth(1) == Some("fuzz")
}

fn slug(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_ascii_alphanumeric() && character != '.');
    let words: Vec<&str> = words
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-").to_ascii_lowercase()
}

impl FuzzReport {
    /// A report of a run that has not begun.
    pub fn new(subject: Subject, seed: u64) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            subject,
            seed,
            seconds: 0.0,
            executions: 0,
            skipped: 0,
            last_skip: None,
            warnings: 0,
            rules: BTreeMap::new(),
            findings: Vec::new(),
            error: None,
        }
    }

    /// The findings that the baseline does not list.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.result.known)
    }

    /// Why the run says too little to be a pass, if it does.
    pub fn unjudged(&self) -> Option<String> {
        let reason = self.last_skip.as_deref().unwrap_or("no case was tried");
        let nothing = || (self.executions == 0).then(|| format!("nothing was judged: {reason}"));
        self.error.clone().or_else(nothing)
    }

    /// Whether cases were judged to the end, and nothing new was found.
    pub fn succeeded(&self) -> bool {
        self.unjudged().is_none() && self.new_findings().next().is_none()
    }

    /// The report for a terminal.
    pub fn text(&self) -> String {
        let mut out = String::new();
        for (index, finding) in self.new_findings().enumerate() {
            let _ = writeln!(out, "{}", heading(&finding.result));
            if index < MOST_IN_FULL {
                let saved = visible::text_line(finding.vector.as_deref().unwrap_or_default());
                let _ = write!(out, "{}", detail(&finding.result));
                let _ = writeln!(out, "  saved     {saved} ({} seen)\n", finding.hits);
            }
        }
        for finding in self.findings.iter().filter(|finding| finding.result.known) {
            let _ = writeln!(
                out,
                "{DOUBTFUL}KNOWN{DOUBTFUL:#} {} ({} seen)",
                finding.result.id, finding.hits
            );
        }
        let subject = &self.subject;
        let name = visible::text_line(&subject.title());
        let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {name}", subject.format);
        let _ = writeln!(
            out,
            "  seed {}: {} cases judged in {:.1} s, over {} rules; {} skipped, {} missed a SHOULD",
            self.seed,
            self.executions,
            self.seconds,
            self.rules.len(),
            self.skipped,
            self.warnings
        );
        let new = self.new_findings().count();
        let _ = match (new, self.findings.len() - new) {
            (0, _) if self.unjudged().is_some() => writeln!(out, "{BAD}No verdict.{BAD:#}"),
            (0, 0) => writeln!(out, "{GOOD}No findings.{GOOD:#}"),
            (0, known) => writeln!(out, "{GOOD}No new findings{GOOD:#} ({known} known)."),
            (new, known) => writeln!(
                out,
                "{BAD}{}{BAD:#} ({known} known).",
                counted(new, "new finding")
            ),
        };
        out
    }

    /// A workflow command for each new finding.
    pub fn annotations(&self) -> String {
        let annotation = |Finding { result, .. }: &Finding| {
            let message = format!(
                "{} {}",
                result.why,
                result.rerun.as_deref().unwrap_or_default()
            );
            github::annotation("error", &result.id, &message)
        };
        self.new_findings().map(annotation).collect()
    }

    /// The report as JUnit XML, which is red exactly when the run is.
    pub fn junit(&self) -> String {
        const JUDGED: &str = "generated cases are judged";
        let judged = match self.unjudged() {
            Some(reason) => junit::failed(JUDGED, &reason, ""),
            None => TestCase::new(JUDGED, TestCaseStatus::success()),
        };
        let findings = self
            .findings
            .iter()
            .map(|finding| junit::test_case(&finding.result));
        let cases = std::iter::once(judged).chain(findings).collect();
        junit::document(vec![(format!("{}.fuzz", self.subject.format), cases)])
    }
}
