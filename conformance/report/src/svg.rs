//! Pictures for a README: a badge, and a comparison.

use minijinja::context;

use crate::compare::Comparison;
use crate::html::{self, render};
use crate::trace::Totals;
use crate::{Report, Tally};

const GREEN: &str = "#1a7f37";
const AMBER: &str = "#9a6700";
const RED: &str = "#cf222e";

/// The share of the rules that a trace found covered.
pub fn coverage_badge(totals: &Totals) -> String {
    let colour = match totals.percent() {
        100.0.. => GREEN,
        75.0.. => AMBER,
        _ => RED,
    };
    let waived = if totals.waived > 0 {
        format!(", {} waived", totals.waived)
    } else {
        String::new()
    };
    badge("rules covered", &(totals.share() + &waived), colour)
}

/// How many cases of a run passed. A baseline does not make it green.
pub fn run_badge(report: &Report) -> String {
    let tally = Tally::of(&report.results);
    let label = match &report.subjects[..] {
        [subject] => format!("{} conformance", subject.format),
        _ => "conformance".to_owned(),
    };
    let counts = [
        (tally.failed + tally.known, "failed"),
        (tally.incomplete, "incomplete"),
        (tally.warned, "warned"),
        (tally.skipped, "skipped"),
    ];
    let rest: String = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!(", {count} {word}"))
        .collect();
    badge(
        &label,
        &match (report.results.is_empty(), report.bad_exits.is_empty()) {
            (true, _) => "not judged".to_owned(),
            (_, true) => format!("{} passed{rest}", tally.passed),
            _ => format!("{} passed{rest}, crashed at exit", tally.passed),
        },
        if tally.verdict() == "passes" && report.bad_exits.is_empty() && report.cut_short.is_none()
        {
            GREEN
        } else {
            RED
        },
    )
}

fn badge(label: &str, value: &str, colour: &str) -> String {
    // The text is stretched to this width, so it fits whichever font the viewer has.
    let width = |text: &str| {
        text.chars()
            .map(|c| {
                if " ,.il".contains(c) {
                    4
                } else if "%mw".contains(c) {
                    10
                } else {
                    7
                }
            })
            .sum::<usize>()
    };
    render(
        "badge.svg",
        context! { label, value, colour, left => width(label), right => width(value) },
    )
}

/// The heat map of a comparison: a square for each rule and implementation.
pub fn comparison(comparison: &Comparison) -> String {
    let boards = comparison.formats.iter().map(|table| {
        let sections = html::compare::matrix(table);
        context! {
            title => table.title,
            implementations => html::compare::implementations(table),
            widest => sections.iter().map(|section| section.rows.len()).max(),
            differences => table.differences.len(),
            sections,
        }
    });
    render("compare.svg", context! { boards => Vec::from_iter(boards) })
}
