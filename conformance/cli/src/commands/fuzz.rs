//! `wireproof fuzz`

use std::cell::Cell;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wireproof_core::Suite;
use wireproof_core::fuzz::OwnSchema;
use wireproof_report::baseline::Baseline;
use wireproof_report::{Activity, Report};
use wireproof_runner::process::Janitor;
use wireproof_search::{Fuzzer, Maker, Plan, Saver, Workers};
use wireproof_vectors::Format;

use crate::baseline::BaselineArgs;
use crate::exit::{Exit, usage};
use crate::reports::ReportArgs;
use crate::subject::SubjectArgs;
use crate::{options, output, suites};

const DEFAULT_TIME: Duration = Duration::from_secs(30);
/// How often the corpus is saved, and how often a log that shows no bar gets a line of progress.
const NOW_AND_THEN: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  wireproof fuzz jjson -- python3 adapter.py
  wireproof fuzz tsvz --time 300 --draft revised -- tsvz
  wireproof fuzz tdbin --seed 7 --cases 10000 --baseline known.txt -- ./adapter
  wireproof fuzz tdbin --schema orders.td --root Order -- ./adapter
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
    /// The same seed gives a blind search the same cases [default: a random one, which is reported]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop at the first finding that the baseline does not list
    #[arg(long)]
    fail_fast: bool,
    /// Where findings are saved, as vectors; those of earlier runs are tried first
    #[arg(long, value_name = "DIR", default_value = "wireproof-findings")]
    out: PathBuf,
    /// Where a guided search keeps its inputs for the next run, in a folder for the format
    #[arg(long, value_name = "DIR", default_value = "wireproof-corpus")]
    corpus: PathBuf,
    /// Ask the subject for no coverage
    #[arg(long)]
    blind: bool,
    /// How many copies of the subject to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fuzz the types of this schema, and no others
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// A type of that schema to use as a message; may be repeated [default: those that no other names]
    #[arg(long, value_name = "TYPE", requires = "schema")]
    root: Vec<String>,
    /// The layout of those messages
    #[arg(long, value_name = "N", default_value = "1", requires = "schema")]
    layout: u8,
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
    let _janitor = Janitor::start_gently()?;
    let (mut report, saved) = search(args, &baseline)?;
    if args.baseline.update_baseline {
        // A finding that did not recur may just not have been reached, so an update only adds.
        args.baseline.update(|baseline| {
            baseline.add_results(&report.results);
            baseline.add_results(&report.bad_exits);
        })?;
        for finding in report.results.iter_mut().chain(&mut report.bad_exits) {
            finding.known = true;
        }
    }
    let exit = args.reports.publish(&report, false)?;
    saved?;
    if let Activity::Search(search) = &report.activity
        && let Some(reason) = search.unjudged()
    {
        bail!(reason);
    }
    Ok(exit)
}

fn start<'a>(args: &Args, suite: &'a dyn Suite) -> Result<(Workers, Maker<'a>)> {
    let most = args.cases.map_or(usize::MAX, |cases| cases.get() as usize);
    let jobs = options::jobs(args.jobs)?.min(most);
    let (program, settings) = (args.subject.program(), args.subject.settings());
    let workers = Workers::start(&program, suite, &settings, jobs, args.blind)?;
    let mut options = suite.options(workers.judge())?;
    if let Some(path) = &args.schema {
        let problem = |problem| usage(format!("{}: {problem}", path.display()));
        let schema = OwnSchema {
            text: std::fs::read(path).map_err(|error| problem(error.to_string()))?,
            roots: args.root.clone(),
            layout: args.layout,
        };
        options.own_types = suite.own_types(&schema, &options).map_err(problem)?;
    }
    Ok((workers, Maker { suite, options }))
}

/// What was found is reported even if it could not be saved, so that error comes beside it.
fn search(args: &Args, baseline: &Baseline) -> Result<(Report, std::io::Result<()>)> {
    let suite = suites::of(args.format);
    let (workers, maker) = start(args, suite)?;
    let plan = Plan {
        seed: options::seed(args.seed),
        time: args.time.or(args.cases.is_none().then_some(DEFAULT_TIME)),
        cases: args.cases.map(NonZeroU64::get),
        short_rounds: args.fail_fast,
        corpus: &args.corpus.join(args.format.name()),
        findings: &args.out,
    };
    let started = Instant::now();
    let progress = progress(&plan, started);
    let mut fuzzer = Fuzzer::new(workers, maker, plan);
    let (mut saver, mut next_save) = (Saver::new(suite, &args.out), started + NOW_AND_THEN);
    let (mut is_over, mut saved) = (false, Ok(()));
    while !is_over {
        fuzzer.search.error = fuzzer.round(&progress).err().map(|unusable| unusable.0);
        saved = fuzzer.save_findings(&mut saver);
        let findings = fuzzer.findings_mut();
        for finding in findings.iter_mut() {
            let path = finding.found.as_ref().and_then(|it| it.vector.clone());
            let rerun = |path| {
                args.subject
                    .run_command(args.format, &["--vectors".into(), path])
            };
            finding.rerun = path.map(rerun);
            finding.known = baseline.knows(finding);
        }
        let has_new = findings.iter().any(|finding| !finding.known);
        is_over = fuzzer.is_done() || fuzzer.search.error.is_some() || args.fail_fast && has_new;
        if is_over || Instant::now() >= next_save {
            let kept = fuzzer.save_corpus();
            let kept = kept.with_context(|| format!("cannot write {}", plan.corpus.display()));
            // What was found is worth more than what was learnt on the way.
            if let Err(error) = kept {
                output::note(&format!("{error:#}"));
            }
            next_save = Instant::now() + NOW_AND_THEN;
        }
    }
    fuzzer.search.seconds = started.elapsed().as_secs_f64();
    let mut report = fuzzer.into_report();
    for exit in &mut report.bad_exits {
        exit.known = baseline.knows(exit);
    }
    Ok((report, saved))
}

/// Shows the cases, edges and findings so far.
fn progress(plan: &Plan<'_>, started: Instant) -> impl Fn(&Fuzzer<'_>) + use<> {
    let seconds = plan.time.map(|time| time.as_secs());
    let bar = output::progress_bar("fuzzing", seconds.or(plan.cases).unwrap_or_default());
    let next_line = Cell::new(NOW_AND_THEN);
    move |fuzzer| {
        let (tried, elapsed) = (fuzzer.tried(), started.elapsed());
        let counts = || {
            let edges = fuzzer.search.edges.map(|edges| format!("{edges} edges"));
            let (edges, findings) = (edges.as_deref(), fuzzer.findings().len());
            format!(
                "{tried} cases, {}, {findings} findings",
                edges.unwrap_or("blind")
            )
        };
        if !bar.is_hidden() {
            bar.set_position(seconds.map_or(tried, |_| elapsed.as_secs()));
            bar.set_message(counts());
        } else if elapsed >= next_line.get() {
            anstream::eprintln!("fuzzing: {} s, {}", elapsed.as_secs(), counts());
            next_line.set(elapsed + NOW_AND_THEN);
        }
    }
}
