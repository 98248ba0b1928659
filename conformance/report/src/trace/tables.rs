//! A trace as Markdown and as CSV.

use std::fmt::Write;

use super::{Kind, RuleTrace, Totals, TraceReport};
use crate::cells::{csv_document, markdown_row, markdown_text};

pub(super) const MARK: &str = "<!-- wireproof trace -->\n";
pub(super) const CSV_START: &str = "spec,rule,section,";

/// A table for each specification, and lists of what needs attention.
pub fn markdown(report: &TraceReport) -> String {
    let mut out = format!(
        "{MARK}# Rule coverage\n\n{}\n",
        markdown_text(report.basis())
    );
    for spec in &report.specs {
        let totals = Totals::of(report.rules_of(&spec.name));
        let _ = writeln!(
            out,
            "\n## {}\n\n{}.\n",
            markdown_text(&spec.title),
            totals.sentence()
        );
        out += "| Rule | Level | Implementation | Test | Vector | Fuzz | Cases passed | Status | Statements |\n";
        out += "|---|---|---|--:|--:|--:|--:|---|--:|\n";
        for rule in report.rules_of(&spec.name) {
            let count = |kind| rule.count(kind).to_string();
            out += &markdown_row([
                rule.id.clone(),
                level(rule).to_owned(),
                places(rule, Kind::Implementation).join(", "),
                count(Kind::Test),
                count(Kind::Vector),
                count(Kind::Fuzz),
                if report.with_runs {
                    format!("{} of {}", rule.passed(), rule.cases.len())
                } else {
                    String::new()
                },
                rule.verdict(),
                match rule.statement_counts() {
                    (_, 0) => String::new(),
                    (covered, counted) => format!("{covered} of {counted}"),
                },
            ]);
        }
        let statements = report
            .rules_of(&spec.name)
            .flat_map(|rule| rule.statements.iter().map(move |it| (rule, it)));
        for (index, (rule, statement)) in statements.enumerate() {
            if index == 0 {
                out += "\n| Rule | Level | Statement | Status |\n|---|---|---|---|\n";
            }
            out += &markdown_row([
                rule.id.clone(),
                statement.level.name().to_owned(),
                statement.text.clone(),
                statement.verdict(),
            ]);
        }
    }
    let waivers = report.rules.iter().flat_map(|rule| {
        rule.waived
            .iter()
            .map(|waived| format!("{}, {}: {}", rule.id, waived.need.name(), waived.reason))
    });
    let idle = report
        .idle_waivers
        .iter()
        .map(|waiver| format!("{waiver} excuses nothing"));
    let drift = report.drift.iter().map(|drift| {
        let places: Vec<String> = drift
            .review
            .iter()
            .map(|reference| reference.place())
            .collect();
        let review = if places.is_empty() {
            String::new()
        } else {
            format!("; review {}", places.join(", "))
        };
        format!("{} {}{review}", drift.id, drift.change.phrase())
    });
    list(
        &mut out,
        "Dangling references",
        report
            .dangling
            .iter()
            .map(|it| format!("{}: {}", it.at.place(), it.explanation())),
    );
    list(&mut out, "Waivers", waivers.chain(idle));
    list(&mut out, "Drift", drift);
    list(
        &mut out,
        "Faults in the texts",
        report
            .problems
            .iter()
            .map(|it| format!("{}:{}: {}", it.path, it.line, it.message)),
    );
    let never_ran = report
        .never_ran()
        .map(|(rule, at)| format!("{}: {}", at.place(), rule.id));
    list(&mut out, "Cited lines that never ran", never_ran);
    let documents = report.other_documents().into_iter();
    let documents = documents.map(|(name, at)| format!("{name} ({}): {}", at.len(), at.join(", ")));
    list(&mut out, "Citations of other documents", documents);
    let notices = report
        .notices
        .iter()
        .map(|it| format!("{}: {}", it.path, it.message));
    list(&mut out, "Passed over", notices);
    out
}

pub(super) fn list(out: &mut String, title: &str, items: impl Iterator<Item = String>) {
    for (index, item) in items.enumerate() {
        if index == 0 {
            let _ = write!(out, "\n## {title}\n\n");
        }
        let _ = writeln!(out, "- {}", markdown_text(&item));
    }
}

/// One row for each rule, with the places of its references and with its statements.
pub fn csv(report: &TraceReport) -> String {
    let header = format!(
        "{CSV_START}level,status,gaps,implementation,test,vector,fuzz,doc,passed,failed,targets,summary,\
         implication,exception,todo,statements_covered,statements_counted,statements"
    );
    let rows = report.rules.iter().map(|rule| {
        let gaps: Vec<&str> = rule.gaps.iter().map(|need| need.name()).collect();
        let of = |kind| places(rule, kind).join("; ");
        let (covered, counted) = rule.statement_counts();
        let statements = rule.statements.iter();
        let statements = statements.map(|it| format!("{}, {}: {}", it.level, it.status, it.text));
        vec![
            rule.spec.clone(),
            rule.id.clone(),
            rule.section.clone(),
            level(rule).to_owned(),
            rule.status.to_string(),
            gaps.join(" "),
            of(Kind::Implementation),
            of(Kind::Test),
            of(Kind::Vector),
            of(Kind::Fuzz),
            of(Kind::Doc),
            rule.passed().to_string(),
            rule.failed().to_string(),
            rule.targets.join("; "),
            rule.summary.clone(),
            of(Kind::Implication),
            of(Kind::Exception),
            of(Kind::Todo),
            covered.to_string(),
            counted.to_string(),
            Vec::from_iter(statements).join(" | "),
        ]
    });
    csv_document(
        [header.split(',').map(String::from).collect()]
            .into_iter()
            .chain(rows),
    )
}

fn level(rule: &RuleTrace) -> &'static str {
    rule.level.map_or("", |level| level.name())
}

fn places(rule: &RuleTrace, kind: Kind) -> Vec<String> {
    rule.references
        .iter()
        .filter(|reference| reference.kind == kind)
        .map(|reference| reference.place())
        .collect()
}
