//! `wireproof fuzz`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wireproof_fuzzing::cases::{self, Options};
use wireproof_report::Outcome;
use wireproof_report::baseline::Baseline;
use wireproof_report::fuzz::{Finding, FuzzReport};
use wireproof_runner::Driver;
use wireproof_runner::fuzz::{Fuzzer, Plan};
use wireproof_runner::process::Janitor;
use wireproof_vectors::{Body, Case, Format};

use crate::baseline::BaselineArgs;
use crate::exit::Exit;
use crate::reports::ReportArgs;
use crate::subject::SubjectArgs;
use crate::{options, output};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  wireproof fuzz jjson -- python3 adapter.py
  wireproof fuzz tsvz --time 300 --draft revised -- tsvz
  wireproof fuzz tdbin --seed 7 --cases 10000 --baseline known.txt -- ./adapter
  wireproof run jjson --vectors wireproof-findings -- python3 adapter.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tdbin, tsvz or jjson
    format: Format,
    /// How long to search [default: 30, or no limit with --cases]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    time: Option<Duration>,
    /// Stop after this many cases
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU64>,
    /// The same seed gives the same cases [default: a random one, which is reported]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop at the first finding that the baseline does not list
    #[arg(long)]
    fail_fast: bool,
    /// Where findings are saved, as vectors for `wireproof run --vectors`
    #[arg(long, value_name = "DIR", default_value = "wireproof-findings")]
    out: PathBuf,
    /// How many cases to give a TSVZ tool at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.subject.check(Some(args.format))?;
    let mut baseline = args.baseline.load()?.unwrap_or_default();
    let mut report = search(args, &baseline)?;
    if args.baseline.update_baseline {
        // A finding that did not recur may just not have been reached, so an update only adds.
        baseline.add(
            report
                .findings
                .iter()
                .map(|finding| finding.result.id.as_str()),
        );
        args.baseline.save(&baseline)?;
        for finding in &mut report.findings {
            finding.result.known = true;
        }
    }
    args.reports.publish(
        &report.text(),
        &report,
        || report.annotations(),
        || report.junit(),
    )?;
    if let Some(reason) = report.unjudged() {
        bail!(reason);
    }
    Ok(Exit::of(true, report.succeeded()))
}

fn search(args: &Args, baseline: &Baseline) -> Result<FuzzReport> {
    let _janitor = Janitor::start()?;
    let driver = args.subject.start(args.format, &args.subject.settings())?;
    let options = options_for(args, driver.as_ref())?;
    let generate = |entropy: &[u8]| cases::case(args.format, entropy, &options);
    let plan = Plan {
        seed: options::seed(args.seed),
        time: args.time.or(args.cases.is_none().then_some(DEFAULT_TIME)),
        cases: args.cases.map(NonZeroU64::get),
        jobs: options::jobs(args.jobs)?,
        short_rounds: args.fail_fast,
    };
    let started = Instant::now();
    let length = plan.time.map(|time| time.as_secs()).or(plan.cases);
    let bar = output::progress_bar("fuzzing", length.unwrap_or_default());
    let progress = |report: &FuzzReport| {
        let tried = report.executions + report.skipped;
        bar.set_position(if plan.time.is_some() {
            started.elapsed().as_secs()
        } else {
            tried
        });
        if !bar.is_hidden() {
            bar.set_message(format!("{tried} cases, {} findings", report.findings.len()));
        }
    };
    let mut fuzzer = Fuzzer::new(driver.as_ref(), &generate, plan);
    while !fuzzer.is_done() && fuzzer.report.error.is_none() {
        fuzzer.report.error = fuzzer.round(&progress).err().map(|unusable| unusable.0);
        // Saved after each round, so that an interrupt loses little.
        for finding in fuzzer
            .report
            .findings
            .iter_mut()
            .filter(|finding| finding.vector.is_none())
        {
            finding.result.known = baseline.lists(&finding.result.id);
            save(args, finding)?;
        }
        if args.fail_fast && fuzzer.report.new_findings().next().is_some() {
            break;
        }
    }
    fuzzer.report.seconds = started.elapsed().as_secs_f64();
    Ok(fuzzer.report)
}

fn options_for(args: &Args, driver: &dyn Driver) -> Result<Options> {
    let mut options = Options {
        draft: args.subject.draft,
        adapter: args.subject.adapter,
        features: driver.subject().features,
        published_only: false,
    };
    options.published_only = args.format == Format::Tdbin && !takes_any_schema(driver, &options)?;
    Ok(options)
}

/// A TDBIN codec that is generated ahead of time answers `unsupported` for every new schema.
fn takes_any_schema(driver: &dyn Driver, options: &Options) -> Result<bool> {
    const PROBES: usize = 16;
    let mut random = fastrand::Rng::with_seed(0);
    let generate = |_| {
        let mut entropy = [0; 512];
        random.fill(&mut entropy);
        cases::case(Format::Tdbin, &entropy, options)
    };
    let has_new_schema =
        |case: &Case| matches!(&case.body, Body::Codec(codec) if codec.source.is_some());
    for case in (0..16 * PROBES)
        .map(generate)
        .filter(has_new_schema)
        .take(PROBES)
    {
        if driver.judge(&case)?.outcome != Outcome::Skip {
            return Ok(true);
        }
    }
    Ok(false)
}

fn save(args: &Args, finding: &mut Finding) -> Result<()> {
    let name = finding.case.id.replacen("/fuzz/", "/", 1).replace('/', "-");
    let path = args.out.join(format!("{name}.toml"));
    output::write(&path, finding.case.to_toml())?;
    let path = path.display().to_string();
    let rerun = args
        .subject
        .run_command(args.format, &["--vectors".into(), path.clone()]);
    finding.result.rerun = Some(rerun);
    finding.vector = Some(path);
    Ok(())
}
