//! The page of a comparison.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use wireproof_vectors::Case;

use super::run::{Definitions, case, classes};
use super::{Row, Section, render, sections};
use crate::compare::{self, Choice, Comparison, Table};
use crate::{Outcome, text};

/// The page of a comparison. `cases` supply the input of each case that sets the implementations apart.
pub fn compare(comparison: &Comparison, cases: &[&Case]) -> String {
    let definitions = Definitions::new(cases);
    let count = |of: fn(&Table) -> usize| comparison.formats.iter().map(of).sum::<usize>();
    let data = context! {
        differences => count(|table| table.differences.len()),
        broken => count(|table| table.rules.iter().filter(|row| row.cells.iter().any(|cell| cell.failed > 0)).count()),
        rules => count(|table| table.rules.len()),
        boards => Vec::from_iter(comparison.formats.iter().map(|table| board(table, &definitions))),
    };
    render("compare.html", data)
}

fn board(table: &Table, definitions: &Definitions) -> Value {
    let choices = |choices: &[Choice]| -> Vec<Value> {
        let choice = |choice: &Choice| {
            let inputs: BTreeMap<_, _> = choice
                .splits
                .iter()
                .map(|split| (&split.case, definitions.of(&split.case)))
                .collect();
            context! { inputs, ..Value::from_serialize(choice) }
        };
        choices.iter().map(choice).collect()
    };
    context! {
        scope => table.format,
        title => table.title,
        implementations => implementations(table),
        sections => matrix(table),
        differences => choices(&table.differences),
        draft_differences => choices(&table.draft_differences),
        agreements => table.agreements,
        listed => Vec::from_iter(table.rules.iter().map(|row| &row.rule.id)),
    }
}

pub(crate) fn implementations(table: &Table) -> Vec<Value> {
    let columns = table
        .implementations
        .iter()
        .enumerate()
        .map(|(column, one)| {
            let rules = |outcome: &str| {
                table
                    .rules
                    .iter()
                    .filter(|row| row.cells[column].outcome == outcome)
                    .count()
            };
            context! {
                name => one.name,
                draft => one.draft,
                drafts => one.drafts,
                pinned => one.pinned,
                tally => one.tally,
                counts => text::counts(&one.tally),
                classes => classes(one.classes.clone()),
                broken => rules("fail"),
                judged => table.rules.len() - rules("skip"),
            }
        });
    columns.collect()
}

pub(crate) fn matrix(table: &Table) -> Vec<Section> {
    sections(table.rules.iter().map(row))
}

fn row(row: &compare::Row) -> Row {
    let status = ["fail", "warn", "pass"]
        .into_iter()
        .find(|outcome| row.cells.iter().any(|cell| cell.outcome == *outcome));
    let cases = row.cases.iter().map(|(id, results)| {
        let outcomes: Vec<Option<Outcome>> = results
            .iter()
            .map(|result| result.map(|it| it.verdict.outcome))
            .collect();
        let blamed = results.iter().map(|result| {
            result.filter(|it| it.verdict.failure.is_some() && it.main_rule() == row.rule.id)
        });
        context! { id, outcomes, failures => Vec::from_iter(blamed.map(|result| result.map(case))) }
    });
    let cells = row
        .cells
        .iter()
        .map(|cell| context! { status => cell.outcome, verdict => cell.words() });
    let data = context! { cells => Vec::from_iter(cells), cases => Vec::from_iter(cases), ..Value::from_serialize(&row.rule) };
    Row {
        id: row.rule.id.clone(),
        section: row.rule.section.clone(),
        status: status.unwrap_or("skip"),
        verdict: String::new(),
        data,
    }
}
