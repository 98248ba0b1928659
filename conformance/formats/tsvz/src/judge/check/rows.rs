//! Comparing rows, with the freedoms that the text leaves.

use crate::scenario::{Cell, Codec, Expect, Pattern};
use wireproof_core::{Failure, visible};
use wireproof_vectors::{Bytes, Draft};

use super::{Checked, Evidence};
use crate::record::{self, Row};

const MOST_ROWS_SHOWN: usize = 30;

/// Whether trailing empty cells tell two rows apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Free,
    Exact,
}

impl Evidence<'_> {
    pub(super) fn printed_rows(&self, expect: &Expect) -> Checked {
        let Some(expected) = expect.rows.as_ref().or(expect.rows_begin.as_ref()) else {
            return Ok(());
        };
        let stdout = &self.output.stdout;
        let mut rows = match self.dialect.parse_output(stdout) {
            Ok(rows) => rows,
            // §20.4.4 leaves the escaping of loose files open.
            Err(_) if !record::is_strict(self.store) => record::lines(stdout)
                .map(|line| self.dialect.split(line))
                .collect(),
            Err(fault) => {
                let failure = Failure::under(
                    "§20.4.1",
                    format!("printed {fault}"),
                    format!("the output of {} has {fault}", self.actor),
                );
                return Err(Box::new(Failure {
                    actual: visible::bytes(stdout),
                    ..failure
                }));
            }
        };
        if expect.rows.is_none() {
            rows.truncate(expected.len());
        }
        for (row, cells) in rows.iter_mut().zip(expected.iter()) {
            self.drop_guarding_return(row, cells);
        }
        let cause = if rows.len() < expected.len() {
            "printed too few rows"
        } else {
            "printed the wrong rows"
        };
        let failure = Failure::new(cause, format!("{} {cause}", self.actor));
        let mut checked = self.same_rows(expected, &rows, Width::Free, failure);
        if let Err(failure) = &mut checked
            && differ_only_in_order(expected, rows)
        {
            failure.message = format!("{} printed the rows in the wrong order", self.actor);
            failure.lead = Some("§20.2.1");
        }
        checked
    }

    /// The original draft can keep a final CR only by ending the line with CRLF.
    fn drop_guarding_return(&self, row: &mut Row, expected: &[Cell]) {
        let Some(Cell::Bytes(wanted)) = expected
            .last()
            .filter(|_| self.dialect.draft != Some(Draft::Revised))
        else {
            return;
        };
        let wanted = wanted.to_vec();
        if let Some(last) = row
            .last_mut()
            .filter(|last| wanted.ends_with(b"\r") && last.strip_suffix(b"\r") == Some(&wanted))
        {
            last.pop();
        }
    }

    pub(super) fn same_rows(
        &self,
        expected: &[Vec<Cell>],
        actual: &[Row],
        width: Width,
        failure: Failure,
    ) -> Checked {
        let is_same = |(cells, row): (&Vec<Cell>, &Row)| self.same_row(cells, row, width);
        let agreed = expected
            .iter()
            .zip(actual)
            .take_while(|&pair| is_same(pair))
            .count();
        if agreed == expected.len() && agreed == actual.len() {
            return Ok(());
        }
        let first = agreed.saturating_sub(MOST_ROWS_SHOWN / 2);
        let show_actual = |row: &Row| show_row(row.iter().map(|cell| quoted(cell)), width);
        // A row that matches is shown alike on both sides, so that patterns make no difference of their own.
        let show_expected = |(index, cells): (usize, &Vec<Cell>)| match actual
            .get(index)
            .filter(|row| is_same((cells, row)))
        {
            Some(row) => show_actual(row),
            None => show_row(cells.iter().map(show_cell), width),
        };
        let expected: Vec<_> = expected
            .iter()
            .enumerate()
            .skip(first)
            .take(MOST_ROWS_SHOWN)
            .map(show_expected)
            .collect();
        let actual: Vec<_> = actual
            .iter()
            .skip(first)
            .take(MOST_ROWS_SHOWN)
            .map(show_actual)
            .collect();
        Err(Box::new(Failure {
            expected: expected.join("\n"),
            actual: actual.join("\n"),
            ..failure
        }))
    }

    fn same_row(&self, cells: &[Cell], row: &Row, width: Width) -> bool {
        let same_cell =
            |(index, cell)| self.same_cell(cell, row.get(index).map_or(&[], Vec::as_slice));
        let has_width = if width == Width::Exact {
            cells.len() == row.len()
        } else {
            row.iter().skip(cells.len()).all(Vec::is_empty)
        };
        has_width && cells.iter().enumerate().all(same_cell)
    }

    fn same_cell(&self, cell: &Cell, actual: &[u8]) -> bool {
        if let Cell::Bytes(Bytes::Text(text)) = cell {
            return text.as_bytes() == actual;
        }
        let text = String::from_utf8_lossy(actual);
        match cell {
            Cell::Bytes(bytes) => bytes.to_vec() == actual,
            Cell::Table(Pattern::Text(conditions)) => super::unmet(conditions, actual).is_none(),
            Cell::Table(Pattern::Any(_)) => true,
            Cell::Table(Pattern::OneOf(choices)) => {
                choices.iter().any(|choice| choice.to_vec() == actual)
            }
            Cell::Table(Pattern::Caseless(word)) => word.eq_ignore_ascii_case(&text),
            Cell::Table(Pattern::Path(name)) => {
                let resolve = |name: &str| self.folder.join(name).canonicalize().ok();
                resolve(&text)
                    .is_some_and(|path| Some(path) == resolve(&name.replace("$STORE", self.store)))
            }
            Cell::Table(Pattern::Ordinal(digits)) => {
                let significant =
                    |digits: &str| digits.trim_start_matches('0').to_ascii_lowercase();
                !text.is_empty() && significant(digits) == significant(&text)
            }
            Cell::Table(Pattern::Flags(flags)) => {
                flag_set(flags.iter().map(String::as_str)) == flag_set(text.split_terminator(','))
            }
        }
    }
}

fn differ_only_in_order(expected: &[Vec<Cell>], actual: Vec<Row>) -> bool {
    let bytes = |cell: &Cell| match cell {
        Cell::Bytes(bytes) => bytes.to_vec(),
        Cell::Table(_) => Vec::new(),
    };
    let expected = expected.iter().map(|row| row.iter().map(bytes).collect());
    let sorted = |rows: Vec<Row>| {
        let mut rows = Vec::from_iter(rows.into_iter().map(record::trimmed));
        rows.sort();
        rows
    };
    sorted(expected.collect()) == sorted(actual)
}

fn flag_set<'a>(flags: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut flags: Vec<_> = flags
        .map(|flag| Codec::of(flag).map_or(flag, |codec| codec.feature().name()))
        .collect();
    flags.sort_unstable();
    flags
}

fn quoted(cell: &[u8]) -> String {
    format!("\"{}\"", visible::line(cell))
}

fn show_cell(cell: &Cell) -> String {
    match cell {
        Cell::Bytes(bytes) => quoted(&bytes.to_vec()),
        Cell::Table(pattern) => serde_json::to_string(pattern).expect("a pattern can be printed"),
    }
}

fn show_row(cells: impl Iterator<Item = String>, width: Width) -> String {
    let mut cells: Vec<String> = cells.collect();
    while width == Width::Free && cells.len() > 1 && cells.last().is_some_and(|last| last == "\"\"")
    {
        cells.pop();
    }
    format!("[{}]", cells.join(", "))
}
