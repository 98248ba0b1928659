//! A run as terminal text. The styles are ANSI codes, which the printer strips where they do not belong.

mod failure;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use wireproof_vectors::Draft;

pub use failure::{detail, heading, history};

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
const MOST_SKIPS: usize = 10;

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
    let declined = report.declined();
    for result in declined
        .iter()
        .take(if verbose { usize::MAX } else { MOST_OTHERS })
    {
        let _ = writeln!(out, "{}\n{}", heading(result), detail(result));
    }
    for result in report.bad_exits.iter().filter(|result| !result.known) {
        let _ = writeln!(out, "{}\n{}", heading(result), detail(result));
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
    if !cause.others.is_empty() {
        let cases = counted(cause.others.len() + 1, "case");
        let shared = match cause.features {
            [] => String::new(),
            features => format!(
                ", which all involve {}",
                visible::text_line(&features.join(" and "))
            ),
        };
        let _ = writeln!(out, "  {:<9} {cases}{shared}", "explains");
    }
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
    let skips = report.skips(subject.format);
    let (shown, rest) =
        skips.split_at(
            skips
                .len()
                .min(if verbose { usize::MAX } else { MOST_SKIPS }),
        );
    for skips in shown {
        let advice = skips.advice().map(|advice| format!("; {advice}"));
        let reason = visible::text_line(&(skips.reason.to_owned() + &advice.unwrap_or_default()));
        let label = if skips.are_incomplete() {
            "unjudged"
        } else {
            "skipped"
        };
        let _ = writeln!(out, "  {label:<9} {}: {reason}", skips.cases.len());
    }
    if !rest.is_empty() {
        let cases: usize = rest.iter().map(|skips| skips.cases.len()).sum();
        let causes = counted(rest.len(), "other cause");
        let _ = writeln!(
            out,
            "  {:<9} {cases}: {causes}; --verbose lists them",
            "skipped"
        );
    }
    let ran = report
        .results_of(subject.format)
        .map(|result| &result.verdict);
    let ran = ran.filter(|verdict| verdict.outcome != Outcome::Skip);
    let members = ran.map(|verdict| verdict.members.skipped).sum();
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
    let style = if report.succeeded() { GOOD } else { BAD }.bold();
    let _ = writeln!(
        out,
        "\n{style}{}{style:#}: {}",
        report.headline(),
        conclusion(report)
    );
}

/// The counts of a run, and whatever else went wrong in it.
pub(crate) fn conclusion(report: &Report) -> String {
    let troubles = [
        (
            report.baseline_is_out_of_date(),
            "; the baseline is out of date",
        ),
        (!report.bad_exits.is_empty(), "; the adapter exited badly"),
        (report.cut_short.is_some(), "; the run was cut short"),
    ];
    let troubles = troubles.iter().filter(|(holds, _)| *holds);
    troubles.fold(counts(&Tally::of(&report.results)), |text, (_, words)| {
        text + words
    })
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
