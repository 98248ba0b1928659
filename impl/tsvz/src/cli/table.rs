//! Output for people.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::dialect::unframe;
use crate::{Dialect, Operation};

/// The most terminal cells that a column takes, unless it is the last of its row.
const WIDEST_COLUMN: usize = 60;

/// Takes an operation's records, and prints them in aligned columns when it is flushed.
pub(super) struct Table<'a> {
    pub records: Vec<u8>,
    pub operation: &'a Operation,
    pub dialect: Dialect,
    pub output: &'a mut dyn Write,
}

impl Write for Table<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.records.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let records = std::mem::take(&mut self.records);
        print(&records, self.operation, self.dialect, self.output)?;
        self.output.flush()
    }
}

fn print(
    records: &[u8],
    operation: &Operation,
    store: Dialect,
    output: &mut dyn Write,
) -> io::Result<()> {
    let reports = Dialect::tabs(store.draft);
    let (dialect, headings): (_, &[&str]) = match operation {
        Operation::Verify => (
            reports,
            &["part", "line", "algorithm", "expected", "computed"],
        ),
        Operation::Parts => (reports, &["index", "ordinal", "path", "flags"]),
        Operation::Len => (reports, &[]),
        _ => (store, &[]),
    };
    let rows = || {
        let headings = (!headings.is_empty() && !records.is_empty())
            .then(|| headings.iter().map(|&text| text.into()).collect());
        let lines = records.split_inclusive(|&byte| byte == b'\n');
        let fields = lines.map(|line| dialect.fields(&String::from_utf8_lossy(unframe(line))));
        headings
            .into_iter()
            .chain(fields)
            .map(|row: Vec<String>| Vec::from_iter(row.iter().map(|cell| visible(cell))))
    };
    // Paths and digests are of no use in half.
    let widest = if headings.is_empty() {
        WIDEST_COLUMN
    } else {
        usize::MAX
    };
    let mut widths = Vec::new();
    for row in rows() {
        widths.resize(widths.len().max(row.len()), 0);
        widths
            .iter_mut()
            .zip(&row)
            .for_each(|(width, cell)| *width = cell.width().min(widest).max(*width));
    }
    for row in rows() {
        let Some((last, cells)) = row.split_last() else {
            continue;
        };
        let line: String = cells
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| fit(cell, width) + "  ")
            .collect();
        writeln!(output, "{}", (line + last).trim_end())?; // §20.4.2
    }
    Ok(())
}

fn fit(cell: &str, width: usize) -> String {
    let mut fitted = cell.to_owned();
    if cell.width() > width {
        let mut used = 0;
        let kept = cell.chars().take_while(|character| {
            used += character.width().unwrap_or(0);
            used < width
        });
        fitted = kept.chain(['…']).collect();
    }
    let padding = " ".repeat(width.saturating_sub(fitted.width()));
    fitted + &padding
}

/// Text that cannot move the cursor, change the terminal's state or turn the line around.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
