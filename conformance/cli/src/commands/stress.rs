//! `wireproof stress`

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wireproof_core::Launcher;
use wireproof_core::stress::{Plan, Stress, Stressed};
use wireproof_report::{Activity, Report};
use wireproof_runner::process::Janitor;
use wireproof_vectors::Format;

use crate::exit::{Exit, usage};
use crate::reports::ResultsArgs;
use crate::subject::SubjectArgs;
use crate::{options, output, suites};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  wireproof stress tsvz -- tsvz
  wireproof stress tsvz --kills 1000 --seed 7 --strict -- ./my-tool";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tsvz, the one format that has stores
    format: Format,
    /// Start no round after this long [default: 30, or no limit with --kills]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    time: Option<Duration>,
    /// Start no round after this many kills
    #[arg(long, value_name = "N")]
    kills: Option<u64>,
    /// How many clients work at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=64))]
    clients: u8,
    /// Decides the operations and the moments of the kills [default: a random one, which is reported]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Fail, not warn, where the text only recommends; the reference is always held to this
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reports: ResultsArgs,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let suite = suites::of(args.format);
    let tool = args
        .subject
        .program()
        .tool(suite, &args.subject.settings())?;
    let Some((stress, tool)) = suite.stress().zip(tool) else {
        let names = suites::names(|suite| suite.stress().is_some());
        return Err(usage(format!(
            "only a {names} command-line tool can be stressed"
        )));
    };
    args.subject.check(Some(args.format))?;
    let plan = Plan {
        seed: options::seed(args.seed),
        time: args.time.or(args.kills.is_none().then_some(DEFAULT_TIME)),
        kills: args.kills,
        clients: args.clients.into(),
        strict: args.strict || args.subject.launcher().is_none(),
    };
    let Stressed {
        subject,
        modes,
        mut results,
        cut_short,
    } = campaign(args, stress, tool, &plan)?;
    for result in results
        .iter_mut()
        .filter(|result| result.verdict.failure.is_some())
    {
        result.rerun = Some(rerun_command(args, &plan));
    }
    let mut table = format!(
        "Seed {}, {} clients\n  {:<17}  rounds   kills  operations  durable writes\n",
        plan.seed, plan.clients, "mode"
    );
    for (mode, work) in &modes {
        table += &format!(
            "  {mode:<17}  {:>6}  {:>6}  {:>10}  {:>14}\n",
            work.rounds, work.kills, work.operations, work.durable_writes
        );
    }
    output::print(&(table + "\n"))?;
    let report = Report {
        activity: Activity::Stress {
            seed: plan.seed,
            modes,
        },
        cut_short: cut_short.map(|unusable| unusable.0),
        ..Report::new(vec![subject], results)
    };
    let exit = args.reports.publish(&report, &[])?;
    report.cut_short.map_or(Ok(exit), |reason| bail!(reason))
}

fn campaign(args: &Args, stress: Stress, tool: Launcher, plan: &Plan) -> Result<Stressed> {
    let _janitor = Janitor::start_gently()?;
    let started = Instant::now();
    let bar = output::progress_bar(
        "stressing",
        plan.time
            .map(|time| time.as_secs())
            .or(plan.kills)
            .unwrap_or_default(),
    );
    let progress = |kills| {
        bar.set_position(plan.time.map_or(kills, |_| started.elapsed().as_secs()));
        bar.set_message(format!("{kills} kills"));
    };
    Ok(stress(tool, &args.subject.settings(), plan, &progress)?)
}

fn rerun_command(args: &Args, plan: &Plan) -> String {
    let values = [
        ("--seed", Some(plan.seed.to_string())),
        ("--clients", Some(plan.clients.to_string())),
        (
            "--time",
            plan.time.map(|time| time.as_secs_f64().to_string()),
        ),
        ("--kills", plan.kills.map(|kills| kills.to_string())),
    ];
    let mut more = options::words(values);
    more.extend(args.strict.then(|| "--strict".to_owned()));
    args.subject.shell_command("stress", args.format, &more)
}
