//! A trace as LCOV over the specifications' texts, for the tools that show line coverage.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::TraceReport;
use crate::visible::text_line;

pub(super) const START: &str = "TN:wireproof\n";

/// Each line of a statement, which is hit if no statement on it lacks anything.
pub fn lcov(report: &TraceReport) -> String {
    let mut texts: BTreeMap<&str, BTreeMap<usize, bool>> = BTreeMap::new();
    for statement in report.statements() {
        let Some(source) = &statement.source else {
            continue;
        };
        let lines = texts.entry(&source.path).or_default();
        for line in source.line..=source.last_line {
            *lines.entry(line).or_insert(true) &= statement.gaps.is_empty();
        }
    }
    let mut out = String::new();
    for (path, lines) in texts {
        let _ = writeln!(out, "{START}SF:{}", text_line(path));
        for (line, &hit) in &lines {
            let _ = writeln!(out, "DA:{line},{}", u8::from(hit));
        }
        let hit = lines.values().filter(|&&hit| hit).count();
        let _ = writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
    }
    out
}
