//! A trace as terminal text.

use std::fmt::Write;

use anstyle::Style;

use super::{
    Change, Kind, Reference, RuleTrace, SpecInfo, StatementTrace, Status, Totals, TraceReport,
};
use crate::text::{BAD, DOUBTFUL, GOOD, STRONG, counted};
use crate::visible::text_line;

const COUNTED: [Kind; 4] = [Kind::Implementation, Kind::Test, Kind::Vector, Kind::Fuzz];

/// Which rules the table shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// Every rule.
    All,
    /// Those that lack something.
    Gaps,
    /// Those with a MUST or SHOULD statement that lacks something, too.
    StatementGaps,
    /// No table.
    None,
}

fn style(status: Status) -> Style {
    match status {
        Status::Covered => GOOD,
        Status::Partial => DOUBTFUL,
        Status::Missing | Status::Failing => BAD,
        Status::Waived | Status::Untestable => Style::new().dimmed(),
    }
}

/// The table, what needs attention, and the totals.
pub fn render(report: &TraceReport, rows: Rows) -> String {
    let is_cited = |spec: &SpecInfo| {
        report
            .rules_of(&spec.name)
            .any(|rule| !rule.references.is_empty() || !rule.cases.is_empty())
    };
    let is_shown =
        |spec: &SpecInfo| report.specs.len() == 1 || !spec.texts.is_empty() || is_cited(spec);
    let mut out = String::new();
    for spec in report.specs.iter().filter(|spec| is_shown(spec)) {
        write_table(&mut out, report, spec, rows);
    }
    let before = out.len();
    write_findings(&mut out, report);
    if out.len() > before {
        out.push('\n');
    }
    if !report.specs.iter().any(is_shown) {
        let names = Vec::from_iter(report.specs.iter().map(|spec| text_line(&spec.name)));
        return out
            + &format!(
                "No rule is cited, of any of {}. For a text of your own, name it with --spec.\n",
                names.join(", ")
            );
    }
    for spec in &report.specs {
        let (name, totals) = (
            text_line(&spec.name),
            Totals::of(report.rules_of(&spec.name)),
        );
        let _ = match is_shown(spec) {
            true => writeln!(out, "{STRONG}{name}{STRONG:#}: {}", totals.sentence()),
            false => writeln!(
                out,
                "{STRONG}{name}{STRONG:#}: none of {} rules is cited; --only leaves a format out",
                totals.counted
            ),
        };
    }
    for spec in &report.specs {
        if let Some(numbering) = &spec.numbering {
            let line = format!(
                "The clause numbers of {} are read as {numbering}.",
                spec.name
            );
            let _ = writeln!(out, "{}", text_line(&line));
        }
    }
    let _ = writeln!(out, "{}", report.basis());
    out
}

fn write_table(out: &mut String, report: &TraceReport, spec: &SpecInfo, rows: Rows) {
    let rules = Vec::from_iter(report.rules_of(&spec.name).filter(|rule| match rows {
        Rows::All => true,
        Rows::Gaps => !rule.gaps.is_empty(),
        Rows::StatementGaps => {
            !rule.gaps.is_empty() || rule.statements.iter().any(StatementTrace::is_wanting)
        }
        Rows::None => false,
    }));
    let Some(width) = rules
        .iter()
        .map(|rule| rule.id.chars().count().clamp(4, 60))
        .max()
    else {
        return;
    };
    let passed = if report.with_runs { "   passed" } else { "" };
    let _ = writeln!(
        out,
        "{STRONG}{}\n  {:width$}  level   impl  test  vector  fuzz{passed}  statements{STRONG:#}",
        text_line(&spec.title),
        "rule"
    );
    let mut section = None;
    for rule in rules {
        if section.replace(&rule.section) != Some(&rule.section) {
            let _ = writeln!(out, "{}", text_line(&rule.section));
        }
        let number = |count: usize| {
            if count == 0 {
                "-".to_owned()
            } else {
                count.to_string()
            }
        };
        let [sites, tests, vectors, fuzz] = COUNTED.map(|kind| number(rule.count(kind)));
        let level = rule.level.map_or("-", |level| level.name());
        let _ = write!(
            out,
            "  {:width$}  {level:6}  {sites:>4}  {tests:>4}  {vectors:>6}  {fuzz:>4}",
            text_line(&rule.id)
        );
        if report.with_runs {
            let cases = if rule.cases.is_empty() {
                number(0)
            } else {
                format!("{}/{}", rule.passed(), rule.cases.len())
            };
            let _ = write!(out, "{cases:>9}");
        }
        let style = style(rule.status);
        let statements = match rule.statement_counts() {
            (_, 0) => number(0),
            (covered, counted) => format!("{covered}/{counted}"),
        };
        let _ = writeln!(out, "{statements:>12}  {style}{}{style:#}", rule.verdict());
        // Someone who cites whole rules only would get the whole text back, marked as missing.
        let is_quoted = rule.references.iter().any(|it| it.quotes);
        for statement in rule.statements.iter().filter(|it| match rows {
            Rows::All => is_quoted,
            Rows::Gaps => is_quoted && !it.gaps.is_empty(),
            _ => it.is_wanting(),
        }) {
            let _ = writeln!(out, "      {}", statement_line(statement));
        }
    }
    out.push('\n');
}

fn statement_line(statement: &StatementTrace) -> String {
    let style = style(statement.status);
    let id = statement.id.as_ref().map(|id| format!(" ({id})"));
    format!(
        "{}, {style}{}{style:#}: {}",
        statement.level,
        statement.verdict(),
        text_line(&(statement.text.clone() + &id.unwrap_or_default()))
    )
}

fn write_findings(out: &mut String, report: &TraceReport) {
    let mut finding = |style: Style, label: &str, text: String| {
        let _ = writeln!(out, "{style}{label:<8}{style:#} {}", text_line(&text));
    };
    for problem in &report.problems {
        finding(
            DOUBTFUL,
            "TEXT",
            format!("{}:{}: {}", problem.path, problem.line, problem.message),
        );
    }
    let (unrecorded, drift): (Vec<_>, Vec<_>) = report
        .drift
        .iter()
        .partition(|drift| drift.change == Change::Unrecorded);
    for drift in drift {
        finding(
            BAD,
            "DRIFT",
            format!("{} {} {}", drift.spec, drift.id, drift.change.phrase()),
        );
        for reference in &drift.review {
            finding(Style::new(), "", format!("review {}", describe(reference)));
        }
    }
    if let Some(first) = unrecorded.first() {
        let count = unrecorded.len();
        finding(
            BAD,
            "DRIFT",
            format!(
                "rules without a digest: {count}, from {}; --update-digests records them",
                first.id
            ),
        );
    }
    for dangling in &report.dangling {
        finding(
            BAD,
            "DANGLING",
            format!("{}: {}", dangling.at.place(), dangling.explanation()),
        );
    }
    for waiver in &report.idle_waivers {
        finding(
            DOUBTFUL,
            "WAIVER",
            format!("{waiver} excuses nothing: remove it"),
        );
    }
    for (rule, at) in report.never_ran() {
        finding(
            DOUBTFUL,
            "NOT RUN",
            format!("{}: the line that cites {} never ran", at.place(), rule.id),
        );
    }
    for notice in &report.notices {
        finding(
            DOUBTFUL,
            "NOTE",
            format!("{}: {}", notice.path, notice.message),
        );
    }
    let references = report.rules.iter().flat_map(|rule| &rule.references);
    let inexact = Vec::from_iter(references.filter(|it| it.inexact).map(Reference::place));
    if !inexact.is_empty() {
        let count = counted(inexact.len(), "quotation");
        finding(
            DOUBTFUL,
            "NOTE",
            format!(
                "{count} counted with one character off: {}",
                first_few(&inexact)
            ),
        );
    }
    for (document, places) in report.other_documents() {
        let count = counted(places.len(), "citation");
        finding(
            Style::new(),
            "OTHER",
            format!("{count} of {document}: {}", first_few(&places)),
        );
    }
}

fn first_few(places: &[String]) -> String {
    const MOST: usize = 3;
    places[..places.len().min(MOST)].join(", ") + if places.len() > MOST { ", …" } else { "" }
}

fn describe(reference: &Reference) -> String {
    format!(
        "{} ({})",
        reference.place(),
        reference.case.as_deref().unwrap_or(reference.kind.name())
    )
}

/// All that is known about one rule.
pub fn render_rule(rule: &RuleTrace) -> String {
    let (style, level) = (
        style(rule.status),
        rule.level.map_or("no stated level", |level| level.name()),
    );
    let about = text_line(&format!("{}, {}, {level}", rule.spec, rule.section));
    let mut out = format!(
        "{STRONG}{}{STRONG:#} ({about}): {style}{}{style:#}\n",
        text_line(&rule.id),
        rule.verdict()
    );
    let _ = writeln!(out, "  {}", text_line(&rule.summary));
    let mut row = |label: &str, text: String| {
        let _ = writeln!(out, "  {label:<14}  {}", text_line(&text));
    };
    rule.untestable
        .iter()
        .for_each(|reason| row("untestable", reason.clone()));
    rule.waived.iter().for_each(|waived| {
        row(
            "waived",
            format!("{}: {}", waived.need.name(), waived.reason),
        )
    });
    for &kind in Kind::ALL {
        for reference in rule
            .references
            .iter()
            .filter(|reference| reference.kind == kind)
        {
            let remark = reference.remark().map(|it| format!("  ({it})"));
            row(
                kind.name(),
                format!(
                    "{}  {}{}",
                    reference.place(),
                    reference.case.as_ref().unwrap_or(&reference.text),
                    remark.unwrap_or_default()
                ),
            );
        }
    }
    rule.cases
        .iter()
        .for_each(|case| row(case.outcome.name(), case.id.clone()));
    rule.targets
        .iter()
        .for_each(|target| row("reached by", target.clone()));
    for statement in &rule.statements {
        let _ = writeln!(out, "  {:<14}  {}", "statement", statement_line(statement));
        let reasons = statement.untestable.iter().cloned();
        for line in reasons.chain(statement.references.iter().map(describe)) {
            let _ = writeln!(out, "  {:<16}  {}", "", text_line(&line));
        }
    }
    out + "\n"
}
