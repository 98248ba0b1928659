//! `wireproof trace`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wireproof_report::text::{BAD, GOOD};
use wireproof_report::trace::{self, Check, Diff, Rows, TraceReport};
use wireproof_report::{github, html, svg, visible};
use wireproof_trace::{Options, Recorded, Tracer};

use crate::documents::{self, Documents};
use crate::exit::{Exit, usage};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  wireproof trace --gaps
  wireproof trace --only tsvz --results run.json --check
  wireproof trace --spec SPEC.md --html trace.html src tests
  wireproof trace --spec rfcs/ --results junit.xml --results lcov.info --check=statements
  wireproof trace --rule TDBIN-SAFE-DEPTH
  wireproof trace --diff before.json after.json

A FILE of `-` is standard output, in place of the table.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files and folders to scan [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Trace this text, or this folder of texts, in place of the built-in catalogues
    #[arg(long = "spec", value_name = "FILE")]
    specs: Vec<PathBuf>,
    /// Trace this catalogue, in place of the built-in ones
    #[arg(long = "catalogue", alias = "catalog", value_name = "FILE")]
    catalogues: Vec<PathBuf>,
    /// Report on these specifications only, such as tsvz
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Go by what ran: JUnit XML or a folder of it, LCOV, or the JSON of a run or a campaign
    #[arg(long, value_name = "FILE")]
    results: Vec<PathBuf>,
    /// Path settings and waivers [default: the nearest wireproof-trace.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Exit with 1 unless these hold [default: coverage,dangling,drift]
    #[arg(long, value_name = "WHAT", num_args = 0.., require_equals = true, value_delimiter = ',', value_parser = checks())]
    check: Option<Vec<Check>>,
    /// Exit with 1 if a smaller share of the rules is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// Show all about one rule, or the rules of a section, in place of the table
    #[arg(long = "rule", value_name = "ID")]
    rules: Vec<String>,
    /// Show only the rules that lack something
    #[arg(long)]
    gaps: bool,
    /// Show no table, only the findings and totals
    #[arg(long, short, conflicts_with = "gaps")]
    quiet: bool,
    /// Show what was gained and lost between two JSON traces; with --check, a loss exits with 1
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"],
          conflicts_with_all = ["paths", "specs", "catalogues", "only", "results", "rules", "fail_under", "csv", "html", "badge", "lcov"])]
    diff: Option<Vec<PathBuf>>,
    /// Take each --spec as reviewed, and write its digests beside its --catalogue
    #[arg(long, conflicts_with_all = ["check", "fail_under", "diff"])]
    update_digests: bool,
    /// Write a catalogue of the rules in --spec, with its digests
    #[arg(long, value_name = "FILE", conflicts_with_all = ["check", "fail_under", "diff", "update_digests"])]
    new_catalogue: Option<PathBuf>,
    #[command(flatten)]
    documents: Documents,
    /// Write the covered share as an SVG badge
    #[arg(long, value_name = "FILE")]
    badge: Option<PathBuf>,
    /// Write the statements as LCOV over the texts
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

fn checks() -> impl TypedValueParser<Value = Check> {
    let names = PossibleValuesParser::new(Check::ALL.iter().map(|check| check.name()));
    names.try_map(|name| name.parse::<Check>())
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("expected a number from 0 to 100")
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some([old, new]) = args.diff.as_deref() {
        return diff(
            args,
            &documents::read(old, "trace")?,
            &documents::read(new, "trace")?,
        );
    }
    let is_check = |word: &str| word.parse::<Check>().is_ok();
    if let (Some([]), Some(path)) = (args.check.as_deref(), args.paths.first())
        && !path.exists()
        && path.to_string_lossy().split(',').all(is_check)
    {
        return Err(usage(format!(
            "write --check={}, with the equals sign",
            path.display()
        )));
    }
    let options = Options {
        paths: args.paths.clone(),
        specs: args.specs.clone(),
        catalogues: args.catalogues.clone(),
        config: args.config.clone(),
        results: args.results.clone(),
        only: args.only.clone(),
    };
    let tracer = Tracer::new(options).map_err(explain)?;
    if let Some(file) = &args.new_catalogue {
        let recorded = tracer.new_catalogue(file).map_err(explain)?;
        output::print(&format!("Wrote {}\n", file.display()))?;
        return announce(&[recorded]);
    }
    if args.update_digests {
        return announce(&tracer.update_digests().map_err(explain)?);
    }
    // The process is about to end, and freeing these piece by piece is a tenth of its time.
    let tracer = ManuallyDrop::new(tracer);
    let mut report = ManuallyDrop::new(tracer.trace().map_err(explain)?);
    let failures = failures(args, &report)?;
    if args.lcov.is_some() && report.specs.iter().all(|spec| spec.texts.is_empty()) {
        return Err(usage("--lcov needs a text as --spec"));
    }
    if args.documents.html.is_some() {
        wireproof_trace::add_context(&mut report);
    }
    let mut text = terminal_text(args, &report)?;
    if failures.is_empty() && (args.check.is_some() || args.fail_under.is_some()) {
        text += &format!("{GOOD}The check passes.{GOOD:#}\n");
    }
    let documents = &args.documents;
    documents::publish(
        &text,
        &[
            (&documents.json, &|| output::json(&*report)),
            (&documents.markdown, &|| trace::markdown(&report)),
            (&documents.csv, &|| trace::csv(&report)),
            (&documents.html, &|| html::trace(&report)),
            (&args.badge, &|| svg::coverage_badge(&report.totals())),
            (&args.lcov, &|| trace::lcov(&report)),
        ],
    )?;
    for failure in &failures {
        anstream::eprintln!("{BAD}check failed:{BAD:#} {failure}");
    }
    Ok(if failures.is_empty() {
        Exit::Success
    } else {
        Exit::Findings
    })
}

fn explain(error: wireproof_trace::Error) -> anyhow::Error {
    if error.code == "usage" {
        usage(error)
    } else {
        error.into()
    }
}

fn announce(files: &[Recorded]) -> Result<Exit> {
    for Recorded { path, elsewhere } in files {
        output::print(&visible::text(&format!("Wrote {}\n", path.display())))?;
        if !elsewhere.is_empty() {
            output::print(&visible::text(&format!(
                "  In no text, so not watched for drift: {}\n",
                elsewhere.join(" ")
            )))?;
        }
    }
    Ok(Exit::Success)
}

fn failures(args: &Args, report: &TraceReport) -> Result<Vec<String>> {
    let checks = match args.check.as_deref() {
        Some([]) => &[Check::Coverage, Check::Dangling, Check::Drift],
        Some(named) => {
            // A check that was asked for by name must not pass for lack of anything to look at.
            let reads_texts = named.contains(&Check::Drift) || named.contains(&Check::Text);
            if let Some(spec) = report
                .specs
                .iter()
                .find(|spec| reads_texts && spec.texts.is_empty())
            {
                return Err(usage(format!(
                    "--check: no --spec is a text of {}",
                    spec.name
                )));
            }
            if let Some(spec) = report
                .specs
                .iter()
                .find(|spec| named.contains(&Check::Drift) && !spec.catalogued)
            {
                return Err(usage(format!(
                    "--check=drift: {} has no --catalogue; --new-catalogue makes one",
                    spec.name
                )));
            }
            named
        }
        None => &[],
    };
    let totals = report.totals();
    let too_low = args.fail_under.filter(|&least| totals.percent() < least);
    let too_low = too_low.map(|least| {
        format!(
            "{} of the rules are covered, which is under {least}%",
            totals.share()
        )
    });
    Ok(checks
        .iter()
        .filter_map(|&check| report.failure(check))
        .chain(too_low)
        .collect())
}

fn terminal_text(args: &Args, report: &TraceReport) -> Result<String> {
    let mut text = String::new();
    for typed in &args.rules {
        let rules = wireproof_trace::look_up(report, typed).map_err(|nearest| {
            let hint = nearest
                .map(|nearest| format!("; the nearest is {nearest}"))
                .unwrap_or_default();
            usage(format!("--rule: there is no {typed}{hint}"))
        })?;
        text.extend(rules.into_iter().map(trace::render_rule));
    }
    if args.check.is_some() && output::under_github_actions() {
        for dangling in &report.dangling {
            text += &github::annotation("error", &dangling.at.place(), &dangling.explanation());
        }
    }
    if args.rules.is_empty() {
        let rows = match (args.quiet, args.gaps) {
            (true, _) => Rows::None,
            _ if args
                .check
                .iter()
                .flatten()
                .any(|&it| it == Check::Statements) =>
            {
                Rows::StatementGaps
            }
            (_, true) => Rows::Gaps,
            _ => Rows::All,
        };
        text += &trace::render(report, rows);
    }
    Ok(text)
}

fn diff(args: &Args, old: &TraceReport, new: &TraceReport) -> Result<Exit> {
    let diff = Diff::new(old, new);
    let documents = &args.documents;
    documents::publish(
        &diff.text(),
        &[
            (&documents.json, &|| output::json(&diff)),
            (&documents.markdown, &|| diff.markdown()),
        ],
    )?;
    Ok(if args.check.is_some() && diff.has_losses() {
        Exit::Findings
    } else {
        Exit::Success
    })
}
