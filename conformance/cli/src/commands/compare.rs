//! `wireproof compare`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use wireproof_report::compare::{self, Comparison, Entrant};
use wireproof_report::{Report, html, svg};

use crate::corpus;
use crate::documents::{self, Documents};
use crate::exit::{Exit, usage};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  wireproof compare python.json rust.json
  wireproof compare old.json new.json --label 4.2 --label 4.9 --html compare.html

A FILE of `-` is standard output, in place of the table.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Reports from `wireproof run --json`
    #[arg(value_name = "REPORT.json", required = true)]
    reports: Vec<PathBuf>,
    /// Names for the columns, one for each report [default: what the subjects call themselves]
    #[arg(long = "label", value_name = "NAME")]
    labels: Vec<String>,
    /// Show only the rules that some implementation breaks or misses
    #[arg(long)]
    faults: bool,
    #[command(flatten)]
    documents: Documents,
    /// Write the matrix as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if !args.labels.is_empty() && args.labels.len() != args.reports.len() {
        return Err(usage("--label: give one for each report, or none"));
    }
    let reports: Vec<Report> = args
        .reports
        .iter()
        .map(|path| documents::read(path, "run"))
        .collect::<Result<_>>()?;
    let entrant = |(index, report): (usize, _)| Entrant {
        label: args.labels.get(index).cloned(),
        source: args.reports[index].display().to_string(),
        report,
    };
    let comparison = Comparison::new(&reports.iter().enumerate().map(entrant).collect::<Vec<_>>());
    ensure!(
        !comparison.formats.is_empty(),
        "the reports hold no judged case"
    );
    let documents = &args.documents;
    let cases = if documents.html.is_some() {
        corpus::builtin(None)?
    } else {
        Vec::new()
    };
    documents::publish(
        &compare::render(&comparison, !args.faults),
        &[
            (&documents.json, &|| output::json(&comparison)),
            (&documents.markdown, &|| compare::markdown(&comparison)),
            (&documents.csv, &|| compare::csv(&comparison)),
            (&documents.html, &|| {
                html::compare(&comparison, &Vec::from_iter(&cases))
            }),
            (&args.svg, &|| svg::comparison(&comparison)),
        ],
    )?;
    Ok(Exit::Success)
}
