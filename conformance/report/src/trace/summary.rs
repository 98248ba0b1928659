//! Totals and gates, derived from the matrix.

use std::collections::BTreeMap;

use serde::Serialize;
use wireproof_vectors::vocabulary;

use super::{Fault, Need, Reference, RuleTrace, StatementTrace, Status, TraceReport};

vocabulary! {
    /// Something that a gate can demand.
    Check {
        /// Every testable rule has all that it needs, or a waiver; no waiver is idle.
        Coverage = "coverage",
        /// Every testable MUST and SHOULD statement has all that it needs, a waiver or an exception.
        Statements = "statements",
        /// Every reference leads to one rule.
        Dangling = "dangling",
        /// The texts are those that the catalogues were written for.
        Drift = "drift",
        /// The texts have no faults of their own.
        Text = "text",
    }
}

/// Counts over some rules. Untestable and waived rules are counted apart from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// Rules that are neither untestable nor waived.
    pub counted: usize,
    /// Those of them that are covered.
    pub covered: usize,
    /// Those with an enforcing site.
    pub implemented: usize,
    /// Those that are tested.
    pub tested: usize,
    /// Those about input bytes.
    pub input: usize,
    /// Those about input bytes that are fuzzed.
    pub fuzzed: usize,
    /// Waived rules.
    pub waived: usize,
    /// Untestable rules.
    pub untestable: usize,
    /// Statements that are neither untestable nor waived.
    pub statements: usize,
    /// Those of them that are covered.
    pub statements_covered: usize,
}

impl Totals {
    /// Counts some rules.
    pub fn of<'a>(rules: impl IntoIterator<Item = &'a RuleTrace>) -> Self {
        let mut totals = Self::default();
        for rule in rules {
            let has = |need| usize::from(rule.met.contains(&need));
            let (covered, counted) = rule.statement_counts();
            totals.statements_covered += covered;
            totals.statements += counted;
            match rule.status {
                Status::Untestable => totals.untestable += 1,
                Status::Waived => totals.waived += 1,
                status => {
                    totals.counted += 1;
                    totals.covered += usize::from(status == Status::Covered);
                    totals.implemented += has(Need::Implementation);
                    totals.tested += has(Need::Test);
                    totals.input += usize::from(rule.input);
                    totals.fuzzed += usize::from(rule.input) * has(Need::Fuzz);
                }
            }
        }
        totals
    }

    /// The covered share, from 0 to 100. Of nothing, nothing is covered.
    pub fn percent(&self) -> f64 {
        100.0 * self.covered as f64 / self.counted.max(1) as f64
    }

    /// The share in words, rounded down so that only full coverage reads as 100%.
    pub fn share(&self) -> String {
        let tenths = 1000 * self.covered / self.counted.max(1);
        match tenths % 10 {
            0 => format!("{}%", tenths / 10),
            tenth => format!("{}.{tenth}%", tenths / 10),
        }
    }

    /// The totals as a sentence.
    pub fn sentence(&self) -> String {
        let mut parts = vec![
            format!("{} implemented", self.implemented),
            format!("{} tested", self.tested),
        ];
        parts.extend((self.input > 0).then(|| format!("{} of {} fuzzed", self.fuzzed, self.input)));
        let apart = [(self.waived, "waived"), (self.untestable, "untestable")];
        let apart: String = apart
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("; {count} {word}"))
            .collect();
        let statements = match self.statements {
            0 => String::new(),
            all => format!("; {} of {all} statements covered", self.statements_covered),
        };
        format!(
            "{} of {} rules covered ({}): {}{apart}{statements}",
            self.covered,
            self.counted,
            self.share(),
            parts.join(", ")
        )
    }
}

impl TraceReport {
    /// The rules of one specification.
    pub fn rules_of<'a>(&'a self, spec: &'a str) -> impl Iterator<Item = &'a RuleTrace> {
        self.rules.iter().filter(move |rule| rule.spec == spec)
    }

    /// The statements of every rule.
    pub fn statements(&self) -> impl Iterator<Item = &StatementTrace> {
        self.rules.iter().flat_map(|rule| &rule.statements)
    }

    /// The cited lines of the implementation that never ran, each with its rule.
    pub fn never_ran(&self) -> impl Iterator<Item = (&RuleTrace, &Reference)> {
        self.rules.iter().flat_map(|rule| {
            let references = rule.references.iter();
            references
                .filter(|it| it.ran == Some(false))
                .map(move |it| (rule, it))
        })
    }

    /// The places that cite each document that is not traced.
    pub fn other_documents(&self) -> BTreeMap<&str, Vec<String>> {
        let mut documents: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for it in &self.elsewhere {
            documents
                .entry(&it.document)
                .or_default()
                .push(it.at.place());
        }
        documents
    }

    /// The totals over every specification.
    pub fn totals(&self) -> Totals {
        Totals::of(&self.rules)
    }

    /// What the matrix rests on, as a sentence.
    pub fn basis(&self) -> &'static str {
        match (self.with_runs, self.with_campaigns) {
            (true, true) => {
                "Tested means that a case passed, and fuzzed that a target reached the rule."
            }
            (true, false) => {
                "Tested means that a case passed. Fuzzed means only that fuzzing code cites the rule."
            }
            (false, true) => {
                "Fuzzed means that a target reached the rule. Tested means only that a test or vector cites it."
            }
            (false, false) => "This counts references only; --results joins what ran and passed.",
        }
    }

    /// Why the report fails a check, if it does.
    pub fn failure(&self, check: Check) -> Option<String> {
        let some = |count: usize, what: &str| (count > 0).then(|| format!("{what}: {count}"));
        let totals = self.totals();
        let hides_rules = self
            .problems
            .iter()
            .any(|it| it.fault == Fault::UnclosedFence);
        match check {
            Check::Coverage | Check::Statements if hides_rules => {
                Some("an unclosed fence hides the rest of a text".to_owned())
            }
            Check::Statements if self.statements().next().is_none() => {
                Some("there is no statement to cover".to_owned())
            }
            Check::Statements => some(
                self.statements().filter(|it| it.is_wanting()).count(),
                "MUST and SHOULD statements not covered",
            ),
            Check::Coverage if totals.counted == 0 => Some("no rule is left to cover".to_owned()),
            Check::Coverage => some(totals.counted - totals.covered, "rules not covered")
                .or_else(|| some(self.idle_waivers.len(), "idle waivers")),
            Check::Dangling => some(self.dangling.len(), "dangling references"),
            Check::Drift => some(self.drift.len(), "rules that drifted"),
            Check::Text => some(self.problems.len(), "faults in the texts"),
        }
    }
}
