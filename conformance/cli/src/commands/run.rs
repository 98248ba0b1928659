//! `wireproof run`

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Result, bail};
use wireproof_core::Settings;
use wireproof_report::baseline::Baseline;
use wireproof_report::{CaseResult, Report, Subject};
use wireproof_runner::Shard;
use wireproof_runner::process::Janitor;
use wireproof_vectors::{Case, Format};

use crate::baseline::BaselineArgs;
use crate::corpus::{self, CorpusArgs};
use crate::exit::{Exit, usage};
use crate::reports::ResultsArgs;
use crate::subject::SubjectArgs;
use crate::{options, output};

const EXAMPLES: &str = "\
Examples:
  wireproof run tsvz -- tsvz
  wireproof run tsvz --class reader --draft revised -- python3 my_tool.py
  wireproof run tdbin --rule 'TDBIN-SAFE-*' -- ./adapter
  wireproof run jjson --baseline known.txt --junit report.xml -- node adapter.mjs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tdbin, tsvz or jjson [default: all three, against the references]
    format: Option<Format>,
    /// Fail, not skip, where an optional feature or op is absent; `all` means every one
    #[arg(long, value_name = "FEATURE", value_delimiter = ',')]
    require: Vec<String>,
    /// Run every member of every family, not a sample
    #[arg(long)]
    exhaustive: bool,
    /// Stop at the first failure that the baseline does not list, and skip the other cases
    #[arg(long, conflicts_with = "update_baseline")]
    fail_fast: bool,
    /// Run one share of the cases; I counts from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many cases to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    reports: ResultsArgs,
    #[command(flatten)]
    corpus: CorpusArgs,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.subject.check(args.format)?;
    let mut baseline = args.baseline.load()?;
    let all = args.corpus.load(args.format)?;
    let mut cases = args.corpus.select(&all)?;
    if let Some(shard) = args.shard {
        cases = shard.take(cases);
    }
    let mut report = judge(args, &cases, baseline.as_ref())?;
    if let Some(baseline) = &mut baseline {
        // One baseline may serve several formats and folders; an update must not drop the others' entries.
        let builtin = corpus::builtin(None)?;
        let own = args
            .corpus
            .vectors
            .as_ref()
            .map(|_| args.corpus.load(None))
            .transpose()?;
        let existing: Vec<&str> = builtin
            .iter()
            .chain(own.iter().flatten())
            .map(|case| case.id.as_str())
            .collect();
        if args.baseline.update_baseline && report.judged_anything() {
            let update = |baseline: &mut Baseline| baseline.update(&report.results, &existing);
            *baseline = args.baseline.update(update)?;
        }
        baseline.apply(&mut report, &existing);
    }
    let exit = args.reports.publish(&report, &cases)?;
    report.cut_short.map_or(Ok(exit), |reason| bail!(reason))
}

fn judge(args: &Args, cases: &[&Case], baseline: Option<&Baseline>) -> Result<Report> {
    let _janitor = Janitor::start_gently()?;
    let settings = Settings {
        exhaustive: args.exhaustive,
        require: args.require.clone(),
        ..args.subject.settings()
    };
    let jobs = options::jobs(args.jobs)?;
    let mut shares = Vec::new();
    for format in Format::all() {
        let share: Vec<&Case> = cases
            .iter()
            .copied()
            .filter(|case| case.format == format)
            .collect();
        if !share.is_empty() {
            shares.push((args.subject.start(format, &settings)?, share));
        }
    }
    let subjects: Vec<Subject> = shares.iter().map(|(judge, _)| judge.subject()).collect();
    check_required(&args.require, &subjects)?;
    let bar = output::progress_bar("judging", cases.len() as u64);
    let failures = AtomicUsize::new(0);
    let stop = AtomicBool::new(false);
    let progress = |result: &CaseResult| {
        if result.verdict.outcome.is_failure() {
            bar.set_message(format!(
                "{} failed",
                failures.fetch_add(1, Ordering::Relaxed) + 1
            ));
            if args.fail_fast && !baseline.is_some_and(|known| known.knows(result)) {
                stop.store(true, Ordering::Relaxed);
            }
        }
        bar.inc(1);
    };
    let (mut results, mut cut_short) = (Vec::new(), None);
    for (judge, share) in shares {
        let ran = wireproof_runner::run_until(judge.as_ref(), &share, jobs, &progress, &stop);
        results.extend(ran.results);
        cut_short = cut_short.or(ran.cut_short);
    }
    for result in results
        .iter_mut()
        .filter(|result| result.verdict.failure.is_some() || result.verdict.is_declined())
    {
        result.rerun = Some(rerun_command(args, result));
    }
    Ok(Report {
        cut_short: cut_short.map(|unusable| unusable.0),
        ..Report::new(subjects, results)
    })
}

/// A mistyped feature would otherwise require nothing, and pass.
fn check_required(required: &[String], subjects: &[Subject]) -> Result<()> {
    let features = subjects
        .iter()
        .flat_map(|subject| subject.features.iter().chain(&subject.absent));
    let known: Vec<&str> = features.map(String::as_str).chain(["all"]).collect();
    match required
        .iter()
        .find(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name)))
    {
        Some(name) if !subjects.is_empty() => Err(usage(format!(
            "--require: `{name}` is none of {}",
            known.join(", ")
        ))),
        _ => Ok(()),
    }
}

fn rerun_command(args: &Args, result: &CaseResult) -> String {
    let mut more = vec!["--case".to_owned(), result.id.clone()];
    if let Some(path) = &args.corpus.vectors {
        more.extend(["--vectors".to_owned(), path.display().to_string()]);
    }
    more.extend(
        args.require
            .iter()
            .flat_map(|feature| ["--require".to_owned(), feature.clone()]),
    );
    more.extend(args.exhaustive.then(|| "--exhaustive".to_owned()));
    args.subject.run_command(result.format, &more)
}
