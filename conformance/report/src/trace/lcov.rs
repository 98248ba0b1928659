//! A trace as LCOV over the specifications' texts, for the tools that show line coverage.

use std::collections::BTreeMap;

use super::TraceReport;
use crate::campaign::Lines;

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
    let mut lines = Lines::default();
    for (path, hits) in texts {
        for (line, hit) in hits {
            lines.count(path, line as u32, hit.into());
        }
    }
    lines.lcov_with(START)
}
