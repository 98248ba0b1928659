//! What `wireproof fuzz` did, and its report as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use crate::text::{BAD, DOUBTFUL, GOOD, STRONG, counted, detail, heading};
use crate::{Report, visible};

const MOST_IN_FULL: usize = 25;

/// The work of one search. What it found is in the report's results, one for each fault.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Search {
    /// The seed that gives these cases again.
    pub seed: u64,
    /// How long the run took.
    pub seconds: f64,
    /// How many generated cases were judged, without those tried in shrinking.
    pub executions: u64,
    /// How many of the subject's edges they reached, if it gives coverage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<usize>,
    /// How many could not be put to the subject.
    pub skipped: u64,
    /// Why the last of those could not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_skip: Option<String>,
    /// How many missed a SHOULD, which is no finding.
    pub warnings: u64,
    /// How many judged cases involved each rule.
    pub rules: BTreeMap<String, u64>,
    /// Why the run ended early, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Search {
    /// Why the run says too little to be a pass, if it does.
    pub fn unjudged(&self) -> Option<String> {
        let reason = self.last_skip.as_deref().unwrap_or("no case was tried");
        let nothing = || (self.executions == 0).then(|| format!("nothing was judged: {reason}"));
        self.error.clone().or_else(nothing)
    }

    pub(crate) fn text(&self, report: &Report) -> String {
        let mut out = String::new();
        let findings = report.results.iter();
        let findings = findings.filter_map(|result| Some((result, result.found.as_ref()?)));
        let (known, new): (Vec<_>, Vec<_>) = findings.partition(|(result, _)| result.known);
        for (index, (result, found)) in new.iter().enumerate() {
            let _ = writeln!(out, "{}", heading(result));
            if index < MOST_IN_FULL {
                let saved = visible::text_line(found.vector.as_deref().unwrap_or_default());
                let _ = write!(out, "{}", detail(result));
                let _ = writeln!(out, "  saved     {saved} ({} seen)\n", found.hits);
            }
        }
        let exits = Vec::from_iter(report.bad_exits.iter().filter(|exit| !exit.known));
        for exit in &exits {
            let _ = writeln!(out, "{}\n{}", heading(exit), detail(exit));
        }
        for (result, found) in &known {
            let (id, hits) = (&result.id, found.hits);
            let _ = writeln!(out, "{DOUBTFUL}KNOWN{DOUBTFUL:#} {id} ({hits} seen)");
        }
        for subject in &report.subjects {
            let name = visible::text_line(&subject.title());
            let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {name}", subject.format);
        }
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
        let _ = match self.edges {
            Some(edges) => writeln!(
                out,
                "  guided by the subject's coverage: {edges} edges reached"
            ),
            None => writeln!(out, "  blind: no coverage came from the subject"),
        };
        let _ = match (new.len() + exits.len(), known.len()) {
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
}
