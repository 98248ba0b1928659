//! `wireproof campaign`

mod cause;
mod corpus;
mod fuzzer;
mod job;
mod minimise;
mod project;
mod schedule;
mod session;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use globset::Glob;
use wireproof_report::campaign::{CampaignReport, TargetReport};
use wireproof_report::html;
use wireproof_report::{FORMAT_VERSION, visible};
use wireproof_runner::Shard;
use wireproof_runner::process::Janitor;

use crate::baseline::BaselineArgs;
use crate::exit::{Exit, usage};
use crate::reports::{PageArgs, ReportArgs};
use crate::{options, output};
use fuzzer::Fuzzer;
use project::{Project, Sanitizer};
use session::Session;

/// The limits of ClusterFuzzLite, so that a finding here is one there.
const TIMEOUT: &str = "25";
const MEMORY: &str = "2560";

const EXAMPLES: &str = "\
Examples:
  wireproof campaign --time 600 --junit fuzz.xml
  wireproof campaign 'tdbin_*' --shard 1/2 --baseline known.txt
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
    #[arg(long, short)]
    sanitizer: Option<Sanitizer>,
    /// Build without optimisation: a quicker start, and much slower fuzzing
    #[arg(long)]
    dev: bool,
    /// What the fuzzers' seeds derive from [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// An input that takes longer is a finding
    #[arg(long, value_name = "SECONDS", default_value = TIMEOUT)]
    timeout: NonZeroU32,
    /// A fuzzer that holds more memory is a finding
    #[arg(long, value_name = "MIB", default_value = MEMORY)]
    memory: NonZeroU32,
    /// Run one target on one input, and nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time", "shard", "baseline", "json", "junit", "html"])]
    replay: Option<PathBuf>,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.baseline.load()?;
    let _janitor = Janitor::start()?;
    let project = Project::open(&args.dir, args.sanitizer, args.dev)?;
    let names = select(args, &project)?;
    if let Some(input) = &args.replay {
        return replay(args, &project, &names, input);
    }

    let (mut sessions, mut targets) = (Vec::new(), Vec::new());
    for (name, built) in names.iter().zip(project.build(&names)?) {
        match built {
            Ok(binary) => {
                let fuzzer = Fuzzer::new(args, &project, name, binary);
                sessions.push(Session::start(args, &project, fuzzer, baseline.as_ref())?);
            }
            Err(problem) => targets.push(TargetReport {
                name: name.clone(),
                problem: Some(problem),
                ..TargetReport::default()
            }),
        }
    }
    let (seed, jobs) = (options::seed(args.seed), options::jobs(args.jobs)?);
    targets.extend(schedule::run(&sessions, args.time.get(), jobs, seed)?);
    targets.sort_by(|a, b| a.name.cmp(&b.name));

    let mut report = CampaignReport {
        format_version: FORMAT_VERSION,
        compiler: project.compiler.clone(),
        sanitizer: project.sanitizer.name().to_owned(),
        seed,
        targets,
    };
    if let Some(mut baseline) = baseline.filter(|_| args.baseline.update_baseline) {
        baseline.add(report.findings().map(|finding| finding.id.as_str()));
        args.baseline.save(&baseline)?;
        let findings = report
            .targets
            .iter_mut()
            .flat_map(|target| &mut target.findings);
        findings.for_each(|finding| finding.known = true);
    }
    publish(args, &report)
}

fn select(args: &Args, project: &Project) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for glob in &args.targets {
        let matcher = glob.compile_matcher();
        let before = names.len();
        names.extend(
            project
                .targets
                .iter()
                .filter(|name| matcher.is_match(name))
                .cloned(),
        );
        if names.len() == before {
            return Err(usage(format!(
                "`{glob}` matches none of {}",
                project.targets.join(", ")
            )));
        }
    }
    if args.targets.is_empty() {
        names.extend(
            project
                .targets
                .iter()
                .filter(|name| !project.on_request.contains(name))
                .cloned(),
        );
    }
    names.sort();
    names.dedup();
    let count = names.len();
    if let Some(shard) = args.shard {
        names = shard.take(names);
    }
    match (names.is_empty(), count) {
        (true, 0) => bail!("{} has no fuzz target", project.folder.display()),
        (true, _) => bail!("this shard gets none of the {count} targets"),
        (false, _) => Ok(names),
    }
}

fn replay(args: &Args, project: &Project, names: &[String], input: &Path) -> Result<Exit> {
    let [name] = names else {
        return Err(usage("--replay takes exactly one target"));
    };
    let input = std::fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let binary = match project.build(names)?.remove(0) {
        Ok(binary) => binary,
        Err(problem) => bail!("{name} {}\n{}", problem.summary, problem.log),
    };
    let ended = Fuzzer::new(args, project, name, binary).replay(&input, true)?;
    output::print(&visible::text(&ended.log))?;
    Ok(if ended.failure.is_none() {
        Exit::Success
    } else {
        Exit::Findings
    })
}

fn publish(args: &Args, report: &CampaignReport) -> Result<Exit> {
    args.reports.publish(
        &report.text(),
        report,
        || report.annotations(),
        || report.junit(),
    )?;
    output::write_if_asked(args.page.html.as_deref(), || {
        html::campaign(report, |finding| std::fs::read(&finding.input).ok())
    })?;
    Ok(Exit::of(report.judged_anything(), report.succeeded()))
}
