//! A run as terminal text. The styles are ANSI codes, which the printer strips where they do not belong.

mod failure;

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use wireproof_vectors::Draft;

pub use failure::{detail, heading};

use crate::{Activity, Cause, Outcome, Report, Subject, Tally, visible};

/// For what went well.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// For what went wrong.
pub const BAD: Style = AnsiColor::Red.on_default();
/// For warnings and skips.
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
/// For names and headings.
pub const STRONG: Style = Style::new().bold();

const MOST_CAUSES: usize = 25;
const MOST_OTHERS: usize = 5;

/// The whole report. Unless `verbose`, warnings take a line each and long lists are cut.
pub fn render(report: &Report, verbose: bool) -> String {
    match &report.activity {
        Activity::Campaign(campaign) => return campaign.text(),
        Activity::Search(search) => return search.text(report),
        _ => {}
    }
    let mut out = String::new();
    for (index, cause) in report.causes().iter().enumerate() {
        if verbose || (index < MOST_CAUSES && cause.first.verdict.outcome != Outcome::Warn) {
            write_cause(&mut out, cause, verbose);
        } else {
            let more = if cause.others.is_empty() {
                String::new()
            } else {
                format!(" (and {} more)", cause.others.len())
            };
            let _ = writeln!(out, "{}{more}", heading(cause.first));
        }
    }
    for result in report
        .results
        .iter()
        .filter(|result| result.is_unexpected_pass())
    {
        let _ = writeln!(
            out,
            "{BAD}BASELINE{BAD:#} {} no longer fails: remove its entry",
            result.id
        );
    }
    for entry in &report.stale_baseline {
        let _ = writeln!(
            out,
            "{BAD}BASELINE{BAD:#} the entry {} matches no case",
            visible::text_line(entry)
        );
    }
    for subject in &report.subjects {
        if !out.is_empty() && !out.ends_with("\n\n") {
            out.push('\n');
        }
        write_subject(&mut out, report, subject, verbose);
    }
    write_conclusion(&mut out, report);
    out
}

fn write_cause(out: &mut String, cause: &Cause<'_>, verbose: bool) {
    let _ = write!(out, "{}\n{}", heading(cause.first), detail(cause.first));
    let listed = if verbose { usize::MAX } else { MOST_OTHERS };
    for (index, other) in cause.others.iter().take(listed).enumerate() {
        let _ = writeln!(
            out,
            "  {:<9} {}",
            if index == 0 { "also" } else { "" },
            other.id
        );
    }
    if cause.others.len() > listed {
        let _ = writeln!(out, "  {:<9} and {} more", "", cause.others.len() - listed);
    }
    out.push('\n');
}

fn write_subject(out: &mut String, report: &Report, subject: &Subject, verbose: bool) {
    let name = visible::text_line(&subject.title());
    let _ = writeln!(out, "{STRONG}{}: {name}{STRONG:#}", subject.format);
    for (class, tally) in report.classes(subject.format) {
        let style = match tally.verdict() {
            "passes" => GOOD,
            "fails" => BAD,
            _ => DOUBTFUL,
        };
        let _ = writeln!(
            out,
            "  {class:<9} {style}{:<10}{style:#}  {}",
            tally.verdict(),
            counts(&tally)
        );
    }
    if let Some(draft) = draft_followed(report, subject) {
        let _ = writeln!(out, "  {:<9} {draft}", "draft");
    }
    if !subject.absent.is_empty() {
        let _ = writeln!(
            out,
            "  {:<9} {}",
            "absent",
            visible::text_line(&subject.absent.join(", "))
        );
    }
    write_skips(out, report, subject, verbose);
    let points = report.open_points(subject.format);
    if verbose {
        for (point, seen) in points {
            let _ = writeln!(
                out,
                "  {:<9} {point}: {}",
                "open",
                visible::text_line(&Vec::from_iter(seen).join(", "))
            );
        }
    } else if !points.is_empty() {
        let _ = writeln!(
            out,
            "  {:<9} a legal choice on {}; --verbose lists them",
            "open",
            counted(points.len(), "point")
        );
    }
}

fn write_skips(out: &mut String, report: &Report, subject: &Subject, verbose: bool) {
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    let mut members = 0;
    for verdict in report
        .results_of(subject.format)
        .map(|result| &result.verdict)
    {
        match verdict.outcome {
            Outcome::Skip => {
                *reasons
                    .entry(verdict.skipped.as_deref().unwrap_or_default())
                    .or_default() += 1
            }
            _ => members += verdict.members.skipped,
        }
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (reason, count) in reasons
        .iter()
        .take(if verbose { usize::MAX } else { MOST_OTHERS })
    {
        let _ = writeln!(
            out,
            "  {:<9} {count}: {}",
            "skipped",
            visible::text_line(reason)
        );
    }
    if members > 0 {
        let _ = writeln!(
            out,
            "  {:<9} {} of families that otherwise ran",
            "skipped",
            counted(members, "member")
        );
    }
}

/// Which draft a subject was held to or seen to follow.
pub fn draft_followed(report: &Report, subject: &Subject) -> Option<String> {
    if let Some(draft) = subject.draft {
        return Some(format!("held to the {draft} draft"));
    }
    match (
        report.cases_following(subject.format, Draft::Original),
        report.cases_following(subject.format, Draft::Revised),
    ) {
        (0, 0) => None,
        (_, 0) => Some("follows the original draft".into()),
        (0, _) => Some("follows the revised draft".into()),
        (original, revised) => Some(format!(
            "follows the original draft in {original} cases and the revised draft in {revised}"
        )),
    }
}

fn write_conclusion(out: &mut String, report: &Report) {
    let (style, words) = if !report.judged_anything() {
        (BAD, "Nothing was judged")
    } else if report.succeeded() {
        (GOOD, "PASS")
    } else if Tally::of(&report.results).failed == 0
        && report.results.iter().any(|it| it.is_newly_incomplete())
    {
        (BAD, "INCOMPLETE")
    } else {
        (BAD, "FAIL")
    };
    let style = style.bold();
    let counts = counts(&Tally::of(&report.results));
    let cause = if report.baseline_is_out_of_date() {
        "; the baseline is out of date"
    } else if report.cut_short.is_some() {
        "; the run was cut short"
    } else {
        ""
    };
    let _ = writeln!(out, "\n{style}{words}{style:#}: {counts}{cause}");
}

/// A number with its noun: `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn counts(tally: &Tally) -> String {
    let mut words = format!("{} passed, {} failed", tally.passed, tally.failed);
    for (count, word) in [
        (tally.known, "failed as the baseline expects"),
        (tally.incomplete, "incomplete"),
        (tally.warned, "warned"),
        (tally.skipped, "skipped"),
    ] {
        if count > 0 {
            let _ = write!(words, ", {count} {word}");
        }
    }
    words
}
