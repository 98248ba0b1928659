//! `wireproof fuzz`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wireproof_core::CaseResult;
use wireproof_core::fuzz::Unstructured;
use wireproof_report::baseline::Baseline;
use wireproof_report::{Activity, Report};
use wireproof_runner::process::Janitor;
use wireproof_search::{Fuzzer, Plan};
use wireproof_vectors::Format;

use crate::baseline::BaselineArgs;
use crate::exit::Exit;
use crate::reports::ReportArgs;
use crate::subject::SubjectArgs;
use crate::{options, output, suites};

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
    let baseline = args.baseline.load()?.unwrap_or_default();
    let mut report = search(args, &baseline)?;
    if args.baseline.update_baseline {
        // A finding that did not recur may just not have been reached, so an update only adds.
        args.baseline
            .update(|baseline| baseline.add_results(&report.results))?;
        for finding in &mut report.results {
            finding.known = true;
        }
    }
    let exit = args.reports.publish(&report, false)?;
    if let Activity::Search(search) = &report.activity
        && let Some(reason) = search.unjudged()
    {
        bail!(reason);
    }
    Ok(exit)
}

fn search(args: &Args, baseline: &Baseline) -> Result<Report> {
    let _janitor = Janitor::start()?;
    let suite = suites::of(args.format);
    let judge = args.subject.start(args.format, &args.subject.settings())?;
    let options = suite.options(judge.as_ref())?;
    let generate = |entropy: &[u8]| suite.generate(&mut Unstructured::new(entropy), &options);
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
    let progress = |fuzzer: &Fuzzer| {
        let tried = fuzzer.tried();
        bar.set_position(if plan.time.is_some() {
            started.elapsed().as_secs()
        } else {
            tried
        });
        if !bar.is_hidden() {
            bar.set_message(format!("{tried} cases, {} findings", fuzzer.findings.len()));
        }
    };
    let mut fuzzer = Fuzzer::new(judge.as_ref(), &generate, plan);
    while !fuzzer.is_done() && fuzzer.search.error.is_none() {
        fuzzer.search.error = fuzzer.round(&progress).err().map(|unusable| unusable.0);
        // Saved after each round, so that an interrupt loses little.
        for finding in &mut fuzzer.findings {
            finding.known = baseline.knows(finding);
            save(args, finding)?;
        }
        if args.fail_fast && fuzzer.findings.iter().any(|finding| !finding.known) {
            break;
        }
    }
    fuzzer.search.seconds = started.elapsed().as_secs_f64();
    Ok(fuzzer.into_report())
}

fn save(args: &Args, finding: &mut CaseResult) -> Result<()> {
    let Some(found) = finding.found.as_mut().filter(|it| it.vector.is_none()) else {
        return Ok(());
    };
    let name = finding.id.replacen("/fuzz/", "/", 1).replace('/', "-");
    let path = args.out.join(format!("{name}.toml"));
    output::write(&path, found.case.to_toml())?;
    let path = path.display().to_string();
    let rerun = args
        .subject
        .run_command(args.format, &["--vectors".into(), path.clone()]);
    finding.rerun = Some(rerun);
    found.vector = Some(path);
    Ok(())
}
