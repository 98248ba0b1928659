//! The options that say where a verdict goes.

use std::io::Write;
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
        let printed = print(report, verbose);
        // One output that cannot be written is no reason to lose the others.
        let json = output::write_if_asked(self.json.as_deref(), || output::json(report));
        output::write_if_asked(self.junit.as_deref(), || junit::render(report))?;
        json.and(printed)?;
        Ok(Exit::of(report.judged_anything(), report.succeeded()))
    }
}

fn print(report: &Report, verbose: bool) -> Result<()> {
    if output::under_github_actions() {
        output::print(&github::render(report))?;
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) {
            let file = std::fs::File::options()
                .append(true)
                .create(true)
                .open(path);
            // A container may be handed the variable without the file, which changes no verdict.
            if let Err(error) =
                file.and_then(|mut it| it.write_all(github::summary(report).as_bytes()))
            {
                output::note(&format!("cannot write the job summary: {error}"));
            }
        }
    }
    output::print(&text::render(report, verbose))
}

impl ResultsArgs {
    /// Prints and writes a report.
    pub fn publish(&self, report: &Report, cases: &[&Case]) -> Result<Exit> {
        let verbose = self.verbose || report.results.len() == 1;
        let exit = self.reports.publish(report, verbose);
        let page = output::write_if_asked(self.page.html.as_deref(), || html::run(report, cases));
        output::write_if_asked(self.badge.as_deref(), || svg::run_badge(report))?;
        page.and(exit)
    }
}
