//! A report for GitHub Actions: annotations, and a job summary.

use anstream::adapter::strip_str;

use crate::check::{Check, Status};
use crate::{CaseResult, Outcome, Report, text, visible};

/// GitHub keeps this many annotations of each level from one step, and drops the rest unsaid.
const MOST_ANNOTATIONS: usize = 10;

/// One thing to mend.
struct Item {
    level: &'static str,
    title: String,
    cases: usize,
    detail: String,
}

fn items(report: &Report) -> Vec<Item> {
    let of_result = |result: &CaseResult, cases| Item {
        level: if result.verdict.outcome == Outcome::Warn {
            "warning"
        } else {
            "error"
        },
        title: format!("{} {}", result.main_rule(), result.id),
        cases,
        detail: strip_str(&format!(
            "{}\n{}",
            text::heading(result),
            text::detail(result)
        ))
        .to_string(),
    };
    let causes = report.causes().into_iter();
    let mut items = Vec::from_iter(causes.map(|it| of_result(it.first, it.others.len() + 1)));
    items.extend(report.declined().into_iter().map(|it| of_result(it, 1)));
    let surprises = report.results.iter().filter(|it| it.is_unexpected_pass());
    for check in surprises.map(Check::of).chain(report.other_checks()) {
        if let Status::Failed(reason) = check.status {
            items.push(Item {
                level: "error",
                title: format!("{}: {}", check.suite, check.name),
                cases: 1,
                detail: format!("{reason}\n{}", check.detail),
            });
        }
    }
    items.sort_by_key(|item| item.level);
    items
}

/// One workflow command for each cause and each other check that has failed, as far as GitHub shows them.
pub fn render(report: &Report) -> String {
    let (mut out, mut left_out) = (String::new(), 0);
    for items in items(report).chunk_by(|a, b| a.level == b.level) {
        for item in items.iter().take(MOST_ANNOTATIONS) {
            out += &annotation(item.level, &item.title, item.detail.trim_end());
        }
        left_out += items.len().saturating_sub(MOST_ANNOTATIONS);
    }
    if left_out > 0 {
        let message =
            format!("{left_out} more did not fit here; the job summary and the log have them.");
        out += &annotation("notice", "wireproof", &message);
    }
    out
}

/// The Markdown of a job summary.
pub fn summary(report: &Report) -> String {
    use crate::Activity;
    use crate::cells::{markdown_row, markdown_text};

    // GitHub drops a summary that passes 1 MiB.
    const ROOM: usize = 300 << 10;
    // No line of an indented block can end it.
    let block = |text: &str| {
        let text = visible::text(&visible::shorten(text, 150));
        String::from_iter(text.lines().map(|line| format!("    {line:.400}\n")))
    };
    let mut out = format!("## wireproof: {}\n\n", report.headline());
    if let Activity::Corpus | Activity::Stress { .. } = report.activity {
        out += &format!("{}.\n\n", text::conclusion(report));
        let mut rows = String::new();
        for subject in &report.subjects {
            for (class, tally) in report.classes(subject.format) {
                let name = format!("{}: {:.100}", subject.format, subject.title());
                rows += &markdown_row([
                    name,
                    class.to_string(),
                    tally.verdict().into(),
                    text::counts(&tally),
                ]);
            }
        }
        out += &format!("| Subject | Class | Verdict | Cases |\n|---|---|---|---|\n{rows}\n");
        let skips = report
            .subjects
            .iter()
            .flat_map(|it| report.skips(it.format));
        for skips in skips.take(30) {
            let advice = skips
                .advice()
                .map(|advice| format!("; {advice}"))
                .unwrap_or_default();
            let line = format!("{} not judged: {}{advice}", skips.cases.len(), skips.reason);
            out += &format!("- {}\n", markdown_text(&line));
        }
    }
    for item in items(report) {
        if out.len() > 2 * ROOM {
            return out + "\nThe log has the rest.\n";
        }
        let cases = text::counted(item.cases, "case");
        out += &format!("\n### {} ({cases})\n\n", markdown_text(&item.title));
        if out.len() < ROOM {
            out += &block(&item.detail);
        }
    }
    out + "\n"
}

/// One workflow command, on one line whatever the texts hold.
pub fn annotation(level: &str, title: &str, message: &str) -> String {
    let escape = |text: &str| visible::text(text).replace('%', "%25").replace('\n', "%0A");
    format!(
        "::{level} title={}::{}\n",
        escape(title).replace(':', "%3A").replace(',', "%2C"),
        escape(message)
    )
}
