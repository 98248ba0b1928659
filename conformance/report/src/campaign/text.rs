//! A campaign as text, and as checks.

use super::{CampaignReport, Finding, TargetReport};
use crate::check::{Check, Status};
use crate::text::{BAD, DOUBTFUL, GOOD, STRONG, counted};
use crate::visible;
use std::fmt::Write;

const MOST_LOG_LINES: usize = 24;

const MOST_LINE_CHARS: usize = 400;

impl Finding {
    fn detail(&self) -> String {
        let flaky = if self.reproduces == Some(false) {
            "; it does not fail when run alone"
        } else {
            ""
        };
        let hex = self.hex.as_deref().map(visible::text_line);
        let hex = hex.map_or(String::new(), |hex| format!("  hex     {hex}\n"));
        format!(
            "{}  input   {} ({}, {} seen{flaky})\n{hex}  replay  {}\n",
            quoted(&self.log),
            visible::text_line(&self.input),
            counted(self.size, "byte"),
            self.hits,
            visible::text_line(&self.replay)
        )
    }
}

/// Foreign text behind a margin, so that no line of it reads as a command to a CI system.
fn quoted(log: &str) -> String {
    let lines = visible::shorten(log, MOST_LOG_LINES);
    let cut = |line: &str| visible::text_line(&format!("{line:.MOST_LINE_CHARS$}"));
    lines
        .lines()
        .map(|line| format!("  │ {}\n", cut(line)))
        .collect()
}

impl TargetReport {
    fn figures(&self) -> [String; 6] {
        let told = |text: String| self.useful.map_or("-".to_owned(), |_| text);
        [
            self.executions.to_string(),
            format!("{:.0}", self.rate()),
            self.edges.to_string(),
            told(format!("{:.0}%", self.useful.unwrap_or_default() * 100.0)),
            told(self.rules.len().to_string()),
            self.corpus.to_string(),
        ]
    }

    fn checks(&self) -> Vec<Check> {
        let figures = HEADINGS.iter().zip(self.figures());
        let figures: String = figures
            .map(|(name, value)| format!("{name}: {value}\n"))
            .collect();
        let rules = Vec::from_iter(self.rules.iter().map(|rule| visible::text_line(rule)));
        let (status, detail) = match &self.problem {
            Some(problem) => (Status::Failed(problem.summary.clone()), problem.log.clone()),
            None => (Status::Passed, figures + &rules.join(" ")),
        };
        let runs = Check {
            detail,
            seconds: Some(self.seconds),
            ..Check::new(&self.name, "builds and runs", status)
        };
        let findings = self.findings.iter().map(|finding| {
            let status = match finding.known {
                true => Status::known(),
                false => Status::Failed(finding.replay.clone()),
            };
            Check {
                detail: finding.detail(),
                ..Check::new(&self.name, &finding.id, status)
            }
        });
        std::iter::once(runs).chain(findings).collect()
    }
}

const HEADINGS: [&str; 6] = [
    "executions",
    "per second",
    "edges",
    "useful",
    "rules",
    "corpus",
];

impl CampaignReport {
    /// The report for a terminal.
    pub(crate) fn text(&self) -> String {
        let mut out = String::new();
        let mut last_log = None;
        for (name, problem) in self.problems() {
            let _ = writeln!(
                out,
                "{BAD}BROKEN{BAD:#} {name} {}",
                visible::text_line(&problem.summary)
            );
            // A fault in shared code breaks every target in the same words.
            if last_log.replace(&problem.log) != Some(&problem.log) {
                let _ = writeln!(out, "{}", quoted(&problem.log));
            }
        }
        for finding in self.findings() {
            let id = visible::text_line(&finding.id);
            let _ = match finding.known {
                true => writeln!(
                    out,
                    "{DOUBTFUL}KNOWN{DOUBTFUL:#} {id} ({} seen)",
                    finding.hits
                ),
                false => writeln!(out, "{BAD}FINDING{BAD:#} {id}\n{}", finding.detail()),
            };
            if let Some(former) = finding.listed_as.as_deref().map(visible::text_line) {
                let _ = writeln!(
                    out,
                    "  listed as {former}, which can hide other faults; --update-baseline replaces it"
                );
            }
        }
        out + &self.table() + &self.verdict()
    }

    fn table(&self) -> String {
        let width = self
            .targets
            .iter()
            .map(|target| target.name.len())
            .fold(6, usize::max);
        let row = |name: &str, cells: [String; 6]| {
            let cells = cells.iter().zip(HEADINGS);
            let cells: String = cells
                .map(|(cell, heading)| format!("  {cell:>0$}", heading.len().max(6)))
                .collect();
            format!("{:width$}{cells}", visible::text_line(name))
        };
        let mut out = format!(
            "{STRONG}{}{STRONG:#}\n",
            row("target", HEADINGS.map(String::from))
        );
        for target in &self.targets {
            let _ = writeln!(out, "{}", row(&target.name, target.figures()));
        }
        if let (reached, all @ 1..) = self.lines.totals() {
            let _ = writeln!(
                out,
                "The corpora reach {reached} of {all} lines ({}%).",
                reached * 100 / all
            );
        }
        let built = format!(
            "{}, sanitizer {}, seed {}",
            self.compiler, self.sanitizer, self.seed
        );
        out + &visible::text_line(&built) + "\n"
    }

    fn verdict(&self) -> String {
        let (new, broken) = (self.new_findings().count(), self.problems().count());
        let known = self.findings().count() - new;

        match (self.succeeded(), known) {
            (true, 0) => format!("{GOOD}No findings.{GOOD:#}\n"),
            (true, _) => format!("{GOOD}No new findings{GOOD:#} ({known} known).\n"),
            (false, _) => format!(
                "{BAD}{}{}, {}{BAD:#} ({known} known).\n",
                if self.interrupted { "Cut short: " } else { "" },
                counted(new, "new finding"),
                counted(broken, "broken target")
            ),
        }
    }

    pub(crate) fn checks(&self) -> impl Iterator<Item = Check> {
        let cut_short = self.interrupted.then(|| {
            let status = Status::Failed("a signal cut it short".into());
            Check::new("campaign", "runs to its end", status)
        });
        let checks = self.targets.iter().flat_map(TargetReport::checks);
        checks.chain(cut_short)
    }
}
