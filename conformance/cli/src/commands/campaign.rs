//! `wireproof campaign`

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use globset::Glob;
use wireproof_campaign::{Campaign, Mistake, Preset, Sanitizer, Settings};
use wireproof_report::Activity;
use wireproof_report::campaign::{CampaignReport, Finding};
use wireproof_report::{html, visible};
use wireproof_runner::Shard;
use wireproof_runner::process::Janitor;

use crate::baseline::BaselineArgs;
use crate::exit::{Exit, usage};
use crate::reports::{PageArgs, ReportArgs};
use crate::{documents, options, output};

const EXAMPLES: &str = "\
Examples:
  wireproof campaign --time 600 --junit fuzz.xml
  wireproof campaign 'tdbin_*' --shard 1/2 --baseline known.txt
  wireproof campaign --features simd --lcov fuzz.lcov -- -max_len=256
  wireproof campaign --merge shard-*/campaign.json shard-*/corpus --html fuzz.html
  wireproof campaign jjson_header --replay fuzz/artifacts/jjson_header/panic-header-5d41402a";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only these targets, by name or glob
    #[arg(value_name = "TARGET")]
    targets: Vec<Glob>,
    /// The cargo-fuzz folder, or the project above it
    #[arg(long, value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    /// How long to fuzz, shared among the targets; building, minimising and pruning come on top
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    time: NonZeroU32,
    /// Fuzz one share of the targets; I counts from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many fuzzers to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where each target's corpus is kept [default: corpus in the fuzz folder]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Where findings are saved [default: artifacts in the fuzz folder]
    #[arg(long, value_name = "DIR")]
    findings: Option<PathBuf>,
    /// What to build with [default: address if a nightly compiler is installed, else none]
    #[arg(long, short, value_parser = sanitizers())]
    sanitizer: Option<Sanitizer>,
    /// Build without optimisation: a quicker start, and much slower fuzzing
    #[arg(long)]
    dev: bool,
    /// Turn on these Cargo features of the fuzz package; a target's required ones are always on
    #[arg(long, value_name = "LIST")]
    features: Vec<String>,
    /// Turn on all of its features
    #[arg(long)]
    all_features: bool,
    /// Turn off its default features
    #[arg(long)]
    no_default_features: bool,
    /// What the fuzzers' seeds derive from [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// An input that takes longer is a finding
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::TIMEOUT)]
    timeout: NonZeroU32,
    /// A fuzzer that holds more memory is a finding
    #[arg(long, value_name = "MIB", default_value_t = Settings::MEMORY)]
    memory: NonZeroU32,
    /// Run one target on one input, and nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time", "shard", "baseline", "json", "junit", "html", "lcov"])]
    replay: Option<PathBuf>,
    /// Fuzz nothing: join the JSON reports of shards, and add their corpus folders to --corpus
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["targets", "time", "shard", "replay", "libfuzzer"])]
    merge: Vec<PathBuf>,
    /// Measure the lines that the corpora reach, and write them as LCOV
    #[arg(long, value_name = "FILE", value_parser = output::report_file)]
    lcov: Option<PathBuf>,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    page: PageArgs,
    /// Options for libFuzzer, such as -max_len=256
    #[arg(last = true, value_name = "LIBFUZZER")]
    libfuzzer: Vec<String>,
}

fn sanitizers() -> impl TypedValueParser<Value = Sanitizer> {
    let names = PossibleValuesParser::new(Sanitizer::ALL.iter().map(|it| it.name()));
    names.try_map(|name| name.parse::<Sanitizer>())
}

impl Args {
    fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            targets: self.targets.clone(),
            shard: self.shard,
            dir: self.dir.clone(),
            corpus: self.corpus.clone(),
            findings: self.findings.clone(),
            sanitizer: self.sanitizer,
            dev: self.dev,
            time: self.time,
            jobs: options::jobs(self.jobs)?,
            seed: options::seed(self.seed),
            timeout: self.timeout,
            memory: self.memory,
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            libfuzzer: self.libfuzzer.clone(),
            coverage: self.lcov.is_some(),
            presets: |name| {
                wireproof_harness::target(name).map(|target| Preset {
                    seeds: wireproof_harness::starting_inputs(target),
                    max_len: target.max_len,
                })
            },
        })
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    conduct(args).map_err(|error| {
        error
            .downcast::<Mistake>()
            .map_or_else(|other| other, usage)
    })
}

fn conduct(args: &Args) -> Result<Exit> {
    let baseline = args.baseline.load()?;
    let _janitor = match args.replay {
        Some(_) => Janitor::start()?,
        None => Janitor::start_gently()?,
    };
    if let Some(input) = &args.replay {
        let ended = Campaign::open(args.settings()?)?.replay(input)?;
        // The margin keeps a line from being a command to a CI runner.
        let quoted = |line| format!("│ {}\n", visible::text_line(line));
        output::print(&String::from_iter(ended.log.lines().map(quoted)))?;
        return Ok(Exit::of(true, ended.failure.is_none()));
    }

    let mut report = match args.merge[..] {
        [] => Campaign::open(args.settings()?)?.run(baseline.as_ref())?,
        _ => merge(&args.merge, &args.settings()?)?,
    };
    if let Some(mut baseline) = baseline {
        if args.baseline.update_baseline {
            baseline = args.baseline.update(|baseline| report.add_to(baseline))?;
        }
        report.apply(&baseline);
    }
    publish(args, &report)
}

fn merge(parts: &[PathBuf], settings: &Settings) -> Result<CampaignReport> {
    let (folders, files): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_dir());
    let reports = files.iter().map(|path| documents::read(path, "campaign"));
    wireproof_campaign::merge(reports.collect::<Result<_>>()?, &folders, settings)
}

fn publish(args: &Args, report: &CampaignReport) -> Result<Exit> {
    let activity = Activity::Campaign(Box::new(report.clone()));
    let exit = args.reports.publish(&activity.into(), false)?;
    // Another machine's report could name any file here as an input.
    let input = |finding: &Finding| {
        args.merge
            .is_empty()
            .then(|| std::fs::read(&finding.input).ok())?
    };
    output::write_if_asked(args.page.html.as_deref(), || html::campaign(report, input))?;
    output::write_if_asked(args.lcov.as_deref(), || report.lines.lcov())?;
    ensure!(
        args.lcov.is_none() || args.merge.is_empty() || !report.lines.is_empty(),
        "these reports hold no coverage; give --lcov to each shard"
    );
    Ok(exit)
}
