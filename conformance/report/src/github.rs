//! A report as GitHub Actions annotations.

use anstream::adapter::strip_str;

use crate::check::{Check, Status};
use crate::{Outcome, Report, text, visible};

/// One workflow command for each cause, and for each other check that has failed.
pub fn render(report: &Report) -> String {
    let mut out = String::new();
    for cause in report.causes() {
        let level = if cause.first.verdict.outcome == Outcome::Warn {
            "warning"
        } else {
            "error"
        };
        let title = format!("{} {}", cause.first.main_rule(), cause.first.id);
        out += &annotation(
            level,
            &title,
            &strip_str(&text::detail(cause.first)).to_string(),
        );
    }
    let surprises = report.results.iter().filter(|it| it.is_unexpected_pass());
    for check in surprises.map(Check::of).chain(report.other_checks()) {
        if let Status::Failed(reason) = check.status {
            let title = format!("{}: {}", check.suite, check.name);
            out += &annotation(
                "error",
                &title,
                format!("{reason}\n{}", check.detail).trim_end(),
            );
        }
    }
    out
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
