//! The options that say where a verdict goes.

use std::path::PathBuf;

use anyhow::Result;
use wireproof_report::{Report, github, html, junit, svg, text};
use wireproof_vectors::Case;

use crate::exit::Exit;
use crate::output;

// What every command that judges can write.
#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write the report as JSON
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    json: Option<PathBuf>,
    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    junit: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct PageArgs {
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    pub html: Option<PathBuf>,
}

// For the commands whose report is a list of results.
#[derive(clap::Args)]
pub struct ResultsArgs {
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    page: PageArgs,
    /// Write the verdict as an SVG badge
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    badge: Option<PathBuf>,
    /// Show every failure and warning in full, and the choices on open points
    #[arg(long, short)]
    verbose: bool,
}

impl ReportArgs {
    /// Prints a report, with its annotations under GitHub Actions, and writes the files asked for.
    pub fn publish(&self, report: &Report, verbose: bool) -> Result<Exit> {
        if output::under_github_actions() {
            output::print(&github::render(report))?;
        }
        output::print(&text::render(report, verbose))?;
        output::write_if_asked(self.json.as_deref(), || output::json(report))?;
        output::write_if_asked(self.junit.as_deref(), || junit::render(report))?;
        Ok(Exit::of(report.judged_anything(), report.succeeded()))
    }
}

impl ResultsArgs {
    /// Prints and writes a report.
    pub fn publish(&self, report: &Report, cases: &[&Case]) -> Result<Exit> {
        let verbose = self.verbose || report.results.len() == 1;
        let exit = self.reports.publish(report, verbose)?;
        output::write_if_asked(self.page.html.as_deref(), || html::run(report, cases))?;
        output::write_if_asked(self.badge.as_deref(), || svg::run_badge(report))?;
        Ok(exit)
    }
}
