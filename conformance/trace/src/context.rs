//! The source lines and cases that a page shows under a rule.

use std::collections::BTreeMap;

use wireproof_report::trace::{Kind, Reference, TraceReport};

use crate::scan::{case_blocks, read_text};

const LINES_BEFORE: usize = 1;
const LINES_AFTER: usize = 4;
const MOST_CASE_LINES: usize = 40;
const LONGEST_LINE: usize = 200;

/// Reads the cited files again and gives each reference that counts the lines around it.
pub fn add_context(report: &mut TraceReport) {
    let mut by_file: BTreeMap<String, Vec<&mut Reference>> = BTreeMap::new();
    for reference in report
        .rules
        .iter_mut()
        .flat_map(|rule| &mut rule.references)
        .filter(|it| it.kind != Kind::Doc)
    {
        by_file
            .entry(reference.path.clone())
            .or_default()
            .push(reference);
    }
    let mut buffer = Vec::new();
    for (path, references) in by_file {
        // Without its file, a reference still has its own line.
        let Ok(Some(source)) = read_text(path.as_ref(), &mut buffer) else {
            continue;
        };
        let lines: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
        let ends: Vec<usize> = memchr::memchr_iter(b'\n', source).collect();
        let line_of = |offset: usize| ends.partition_point(|&end| end < offset);
        let cases: Vec<_> = case_blocks(&path, source)
            .unwrap_or_default()
            .iter()
            .map(|case| line_of(case.span.start) + 1..line_of(case.span.end - 1) + 1)
            .collect();
        for reference in references {
            let own = reference.line - 1;
            let shown = match cases.get(cases.partition_point(|case| case.end <= own)) {
                Some(case) if reference.case.is_some() => {
                    case.start..case.end.min(case.start + MOST_CASE_LINES)
                }
                _ => own.saturating_sub(LINES_BEFORE)..lines.len().min(own + 1 + LINES_AFTER),
            };
            let text: Vec<String> = lines
                .get(shown.clone())
                .unwrap_or_default()
                .iter()
                .map(|line| shorten(line))
                .collect();
            reference.context = Some((shown.start + 1, text.join("\n").trim_end().to_owned()));
        }
    }
}

fn shorten(line: &[u8]) -> String {
    let line = line.trim_ascii_end();
    let kept = String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)]).replace('\t', "    ");
    if line.len() > LONGEST_LINE {
        kept + "…"
    } else {
        kept
    }
}
