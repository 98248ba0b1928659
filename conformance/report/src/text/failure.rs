//! One failure as text.

use std::fmt::Write;
use std::time::Duration;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use super::{BAD, DOUBTFUL, GOOD, STRONG};
use crate::{CaseResult, Failure, Outcome, visible};

const MOST_LINES: usize = 40;
const MOST_STDERR_LINES: usize = 24;
const MOST_EARLIER_CASES: usize = 5;

const DECLINED: &str =
    "the subject has every capability that this needs, so it has to answer `ok` or `reject`";

/// One line: the outcome, the case and the cause.
pub fn heading(result: &CaseResult) -> String {
    let outcome = result.verdict.outcome;
    let style = if outcome == Outcome::Warn {
        DOUBTFUL
    } else {
        BAD
    }
    .bold();
    let (word, cause) = match &result.verdict.skipped {
        Some(reason) if result.verdict.is_declined() => ("incomplete", reason.as_str()),
        _ => (outcome.name(), result.cause()),
    };
    let rule = match result.main_rule() {
        "" => String::new(),
        rule => format!(" ({rule})"),
    };
    format!(
        "{style}{}{style:#} {STRONG}{}{STRONG:#}{rule}: {}",
        word.to_uppercase(),
        result.id,
        visible::text_line(cause)
    )
}

/// The lines under the heading: the rule, the input, the difference and how to run it again.
pub fn detail(result: &CaseResult) -> String {
    let mut out = String::new();
    let declined = Failure::new("", DECLINED);
    let declined = result.verdict.is_declined().then_some(&declined);
    let Some(failure) = result.verdict.failure.as_deref().or(declined) else {
        return out;
    };
    write_field(
        &mut out,
        "rule",
        format!("{} {}", result.main_rule(), result.main_rule_summary()).trim(),
    );
    write_field(&mut out, "why", &result.why);
    write_field(
        &mut out,
        "member",
        failure.member.as_deref().unwrap_or_default(),
    );
    write_field(&mut out, "problem", &failure.message);
    write_field(&mut out, "history", &history(result).unwrap_or_default());
    write_block(&mut out, "input", plain(&failure.input));
    write_block(&mut out, "steps", plain(&failure.transcript));
    write_block(&mut out, "diff", diff(failure));
    let stderr = visible::shorten(&failure.stderr, MOST_STDERR_LINES);
    write_block(&mut out, "stderr", plain(&stderr));
    write_field(
        &mut out,
        "rerun",
        result.rerun.as_deref().unwrap_or_default(),
    );
    out
}

/// Says so, if a case goes wrong only after others.
pub fn history(result: &CaseResult) -> Option<String> {
    let after = Some(&result.after).filter(|after| !after.is_empty())?;
    let shown = after[..after.len().min(MOST_EARLIER_CASES)].join(", ");
    let more = if after.len() > MOST_EARLIER_CASES {
        ", …"
    } else {
        ""
    };
    let cases = super::counted(after.len(), "case");
    Some(format!(
        "it depends on earlier requests: it goes wrong only after {cases} ({shown}{more})"
    ))
}

fn write_field(out: &mut String, label: &str, text: &str) {
    if !text.is_empty() {
        let _ = writeln!(out, "  {label:<9} {}", visible::text_line(text));
    }
}

/// The bar keeps a subject's line from passing for one of ours, or for a CI command.
fn write_block(out: &mut String, mut label: &str, lines: Vec<(Style, String)>) {
    for (style, line) in lines {
        let _ = writeln!(
            out,
            "  {label:<9} │ {style}{}{style:#}",
            visible::text_line(&line)
        );
        label = "";
    }
}

fn plain(text: &str) -> Vec<(Style, String)> {
    visible::shorten(text, MOST_LINES)
        .lines()
        .map(|line| (Style::new(), line.to_owned()))
        .collect()
}

fn diff(failure: &Failure) -> Vec<(Style, String)> {
    if failure.expected == failure.actual {
        return Vec::new();
    }
    let expected: Vec<&str> = failure.expected.lines().collect();
    let actual: Vec<&str> = failure.actual.lines().collect();
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&expected, &actual);
    let mut lines = vec![(Style::new().dimmed(), "(- expected, + actual)".to_owned())];
    for change in diff
        .grouped_ops(3)
        .iter()
        .flatten()
        .flat_map(|op| diff.iter_changes(op))
    {
        if lines.len() > MOST_LINES {
            lines.push((Style::new(), "…".to_owned()));
            break;
        }
        let style = match change.tag() {
            ChangeTag::Equal => Style::new(),
            ChangeTag::Delete => GOOD,
            ChangeTag::Insert => BAD,
        };
        lines.push((style, format!("{} {}", change.tag(), change.value())));
    }
    lines
}
