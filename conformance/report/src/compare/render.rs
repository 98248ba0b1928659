//! A comparison as terminal text, Markdown and CSV.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::Style;

use super::{Choice, Comparison, Table};
use crate::cells::{csv_document, markdown_row, markdown_text};
use crate::rule_tally::RuleTally;
use crate::text::{BAD, DOUBTFUL, GOOD, STRONG, counts};
use crate::visible::text_line;

/// The implementations, the matrix and the differences. Unless `all`, only rules that someone breaks.
pub fn render(comparison: &Comparison, all: bool) -> String {
    let mut out = String::new();
    for table in &comparison.formats {
        let _ = writeln!(out, "{STRONG}{}{STRONG:#}", table.title);
        for one in &table.implementations {
            let draft = one
                .draft
                .as_ref()
                .map(|draft| format!("; draft: {draft}"))
                .unwrap_or_default();
            let _ = writeln!(
                out,
                "  - {}: {}{draft}",
                text_line(&one.name),
                counts(&one.tally)
            );
        }
        write_matrix(&mut out, table, all);
        for (title, choices) in differences(table) {
            let _ = writeln!(out, "\n{STRONG}{title}: {}{STRONG:#}", choices.len());
            choices
                .iter()
                .for_each(|choice| write_choice(&mut out, table, choice));
        }
        let _ = writeln!(
            out,
            "\nOpen points on which they agree: {}\n",
            table.agreements.len()
        );
    }
    out.trim_end().to_owned() + "\n"
}

fn differences<'a>(table: &'a Table) -> impl Iterator<Item = (&'static str, &'a [Choice])> {
    let drafts = (
        "Rules on which they follow different drafts",
        &table.draft_differences[..],
    );
    [("Open points on which they differ", &table.differences[..])]
        .into_iter()
        .chain((!drafts.1.is_empty()).then_some(drafts))
}

fn write_matrix(out: &mut String, table: &Table, all: bool) {
    const WIDEST_NAME: usize = 40;
    let rows: Vec<_> = table
        .rules
        .iter()
        .filter(|row| all || row.has_faults())
        .collect();
    let names: Vec<String> = table
        .implementations
        .iter()
        .map(|one| text_line(&one.name))
        .collect();
    let widths: Vec<usize> = names
        .iter()
        .map(|name| name.chars().count().clamp(10, WIDEST_NAME))
        .collect();
    if let Some(width) = rows
        .iter()
        .map(|row| row.rule.id.chars().count().clamp(4, WIDEST_NAME))
        .max()
    {
        let mut line = |first: &str, cells: Vec<(Style, String)>| {
            let _ = write!(out, "\n  {:width$}", text_line(first));
            for (index, ((style, words), &width)) in cells.iter().zip(&widths).enumerate() {
                let width = if index + 1 == widths.len() { 0 } else { width };
                let _ = write!(out, "  {style}{words:width$}{style:#}");
            }
        };
        line(
            "rule",
            names.iter().map(|name| (STRONG, name.clone())).collect(),
        );
        rows.iter().for_each(|row| {
            line(
                &row.rule.id,
                row.cells
                    .iter()
                    .map(|cell| (style(cell), cell.words()))
                    .collect(),
            )
        });
        out.push('\n');
    }
    if rows.len() < table.rules.len() {
        let _ = writeln!(
            out,
            "\nRules that none of them breaks: {}",
            table.rules.len() - rows.len()
        );
    }
}

fn style(cell: &RuleTally) -> Style {
    match cell.outcome {
        "pass" => GOOD,
        "fail" => BAD,
        "warn" => DOUBTFUL,
        _ => Style::new().dimmed(),
    }
}

fn write_choice(out: &mut String, table: &Table, choice: &Choice) {
    let _ = writeln!(
        out,
        "  {STRONG}{}{STRONG:#}: {}",
        text_line(&choice.id),
        text_line(&choice.summary)
    );
    // One case shows the split; joining the answers of several would blur it.
    let Some(split) = choice.splits.first() else {
        return;
    };
    let more = if choice.splits.len() > 1 {
        format!(" (and {} more)", choice.splits.len() - 1)
    } else {
        String::new()
    };
    let _ = writeln!(out, "    in {}{more}", text_line(&split.case));
    for (one, seen) in table.implementations.iter().zip(&split.seen) {
        let _ = writeln!(
            out,
            "    - {}",
            text_line(&format!("{}: {}", one.name, answers(seen)))
        );
    }
}

fn answers(seen: &BTreeSet<String>) -> String {
    if seen.is_empty() {
        "not seen".to_owned()
    } else {
        Vec::from_iter(seen.iter().map(String::as_str)).join(", ")
    }
}

/// For each format, the matrix and a table of the differences.
pub fn markdown(comparison: &Comparison) -> String {
    let mut out = String::from("<!-- wireproof compare -->\n");
    for table in &comparison.formats {
        let header = |first: &str| {
            let names = table.implementations.iter().map(|one| one.name.clone());
            markdown_row([first.to_owned()].into_iter().chain(names))
                + &"|---".repeat(table.implementations.len() + 1)
                + "|\n"
        };
        let row = |first: &str, cells: Vec<String>| {
            markdown_row([first.to_owned()].into_iter().chain(cells))
        };
        let _ = write!(out, "\n## {}\n\n{}", table.title, header("Rule"));
        out += &row(
            "All cases",
            table
                .implementations
                .iter()
                .map(|one| counts(&one.tally))
                .collect(),
        );
        out.extend(
            table
                .rules
                .iter()
                .map(|it| row(&it.rule.id, it.cells.iter().map(RuleTally::words).collect())),
        );
        for (title, choices) in differences(table) {
            let _ = writeln!(out, "\n### {title}: {}", choices.len());
            for choice in choices {
                let _ = write!(
                    out,
                    "\n**{}**: {}\n\n{}",
                    markdown_text(&choice.id),
                    markdown_text(&choice.summary),
                    header("Case")
                );
                out.extend(
                    choice
                        .splits
                        .iter()
                        .map(|split| row(&split.case, split.seen.iter().map(answers).collect())),
                );
            }
        }
    }
    out
}

/// One row for each rule and implementation.
pub fn csv(comparison: &Comparison) -> String {
    let header = "spec,rule,section,implementation,outcome,passed,failed,warned,unjudged";
    let mut rows = vec![header.split(',').map(String::from).collect::<Vec<_>>()];
    for table in &comparison.formats {
        for row in &table.rules {
            for (one, cell) in table.implementations.iter().zip(&row.cells) {
                let words = [
                    table.format.name(),
                    &row.rule.id,
                    &row.rule.section,
                    &one.name,
                    cell.outcome,
                ]
                .map(String::from);
                let numbers = [cell.passed, cell.failed, cell.warned, cell.unjudged]
                    .map(|count| count.to_string());
                rows.push(words.into_iter().chain(numbers).collect());
            }
        }
    }
    csv_document(rows.into_iter())
}
