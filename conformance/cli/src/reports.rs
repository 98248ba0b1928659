//! The options that say where a list of results goes.

use std::path::PathBuf;

use anyhow::Result;
use wireproof_report::{RunReport, github, html, junit, svg, text};
use wireproof_vectors::Case;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    junit: Option<PathBuf>,
    /// Write the results as one self-contained page
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    html: Option<PathBuf>,
    /// Write the verdict as an SVG badge
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    badge: Option<PathBuf>,
    /// Show every failure and warning in full, and the choices on open points
    #[arg(long, short)]
    verbose: bool,
}

impl ReportArgs {
    /// Prints and writes a report. `json` is the report, perhaps with more fields beside its own.
    pub fn publish(
        &self,
        report: &RunReport,
        json: &impl serde::Serialize,
        cases: &[&Case],
    ) -> Result<Exit> {
        if output::under_github_actions() {
            output::print(&github::render(report))?;
        }
        output::print(&text::render(
            report,
            self.verbose || report.results.len() == 1,
        ))?;
        if let Some(path) = &self.json {
            output::write_json(path, json)?;
        }
        if let Some(path) = &self.junit {
            output::write(path, junit::render(report))?;
        }
        if let Some(path) = &self.html {
            output::write(path, html::run(report, cases))?;
        }
        if let Some(path) = &self.badge {
            output::write(path, svg::run_badge(report))?;
        }
        Ok(match (report.judged_anything(), report.succeeded()) {
            (false, _) => Exit::Unjudged,
            (true, false) => Exit::Findings,
            (true, true) => Exit::Success,
        })
    }
}
