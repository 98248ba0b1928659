//! A run as GitHub Actions annotations.

use anstream::adapter::strip_str;

use crate::{Outcome, RunReport, text, visible};

/// One workflow command for each cause and each baseline surprise.
pub fn render(report: &RunReport) -> String {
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
    for result in report
        .results
        .iter()
        .filter(|result| result.is_unexpected_pass())
    {
        out += &annotation(
            "error",
            &result.id,
            "The baseline lists this case, but it no longer fails.",
        );
    }
    for entry in &report.stale_baseline {
        out += &annotation("error", entry, "This baseline entry matches no case.");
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
