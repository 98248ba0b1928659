//! `wireproof run`

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wireproof_core::Settings;
use wireproof_core::diagnosis::{diagnose, largest_first};
use wireproof_report::baseline::Baseline;
use wireproof_report::{CaseResult, Report, visible};
use wireproof_runner::process::Janitor;
use wireproof_runner::{Concluded, Pace, Session, Shard};
use wireproof_vectors::{Case, Format};

use crate::baseline::BaselineArgs;
use crate::corpus::{self, CorpusArgs};
use crate::exit::{Exit, usage};
use crate::last_failed::LastFailed;
use crate::reports::ResultsArgs;
use crate::subject::SubjectArgs;
use crate::{output, suites};

/// Failures are shrunk for at most this long, or a quarter of the run's time if that is more.
const LEAST_SHRINKING: Duration = Duration::from_secs(10);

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
    /// Run only the cases that failed last time in this folder; all, if none did
    #[arg(long)]
    last_failed: bool,
    /// Run one share of the cases; I counts from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many cases to run at once [default: the number of cores for a tool, 1 for an adapter]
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
    let all = args.corpus.candidates(args.format)?;
    let mut cases = args.corpus.select(&all)?;
    if let Some(shard) = args.shard {
        cases = shard.take(cases);
    }
    let place = (args.format.map(Format::name), &args.corpus.vectors);
    let last_failed = LastFailed::of(place, &args.subject.command);
    if args.last_failed {
        let ids = last_failed.ids();
        match cases.iter().any(|case| ids.contains(&case.id)) {
            true => cases.retain(|case| ids.contains(&case.id)),
            false => output::note("none of these cases failed last time, so all of them run"),
        }
    }
    let mut report = judge(args, &cases, baseline.as_ref())?;
    let mut saved = Ok(());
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
            let update = |baseline: &mut Baseline| {
                baseline.update(&report.results, &existing);
                baseline.add_results(&report.bad_exits);
            };
            saved = args.baseline.update(update).map(|new| *baseline = new);
        }
        baseline.apply(&mut report, &existing);
        if args.baseline.update_baseline {
            for entry in report.stale_baseline.drain(..) {
                let entry = visible::text_line(&entry);
                output::note(&format!(
                    "the entry {entry} matches no case here, and was kept"
                ));
            }
        }
    }
    last_failed.record(&report.results);
    let exit = args.reports.publish(&report, &cases)?;
    saved?;
    report.cut_short.map_or(Ok(exit), |reason| bail!(reason))
}

fn judge(args: &Args, cases: &[&Case], baseline: Option<&Baseline>) -> Result<Report> {
    let _janitor = Janitor::start_gently()?;
    let settings = Settings {
        exhaustive: args.exhaustive,
        require: args.require.clone(),
        ..args.subject.settings()
    };
    let mut shares = Vec::new();
    for format in Format::all() {
        let share: Vec<&Case> = cases
            .iter()
            .copied()
            .filter(|case| case.format == format)
            .collect();
        if !share.is_empty() {
            let session = Session::start(args.subject.program(), suites::of(format), &settings)?;
            shares.push((session, share));
        }
    }
    let subjects = || Vec::from_iter(shares.iter().map(|(session, _)| session.judge().subject()));
    settings.check_required(&subjects()).map_err(usage)?;
    let bar = output::progress_bar("judging", cases.len() as u64);
    let failures = AtomicUsize::new(0);
    let stop = AtomicBool::new(false);
    let is_known = |result: &CaseResult| baseline.is_some_and(|known| known.knows(result));
    let progress = |result: &CaseResult| {
        if result.needs_mending() {
            bar.set_message(format!(
                "{} failed",
                failures.fetch_add(1, Ordering::Relaxed) + 1
            ));
            if args.fail_fast && !is_known(result) {
                stop.store(true, Ordering::Relaxed);
            }
        }
        bar.inc(1);
    };
    let pace = Pace {
        jobs: args.jobs.map(NonZeroUsize::get),
        progress: &progress,
        is_known: &is_known,
        stop: &stop,
    };
    let (mut results, mut bad_exits, mut cut_short) = (Vec::new(), Vec::new(), None);
    let mut diagnoses = Vec::new();
    for (session, share) in &shares {
        let started = Instant::now();
        let Concluded {
            mut ran,
            bad_exit,
            fell_back,
        } = session.run(share, &pace);
        if fell_back {
            output::note(
                "several adapters at once may have upset each other, so one judged all again",
            );
        }
        for result in ran.results.iter_mut().filter(|it| it.verdict.went_wrong()) {
            let ids = result.after.iter().chain([&result.id]);
            result.rerun = Some(rerun_command(args, result.format, ids));
        }
        let time = match ran.cut_short {
            Some(_) => Duration::ZERO,
            None => LEAST_SHRINKING.max(started.elapsed() / 4),
        };
        let suite = suites::of(share[0].format);
        diagnoses.extend(diagnose(
            suite,
            session.judge(),
            share,
            &mut ran.results,
            time,
        ));
        results.extend(ran.results);
        bad_exits.extend(bad_exit);
        cut_short = cut_short.or(ran.cut_short);
    }
    Ok(Report {
        bad_exits,
        diagnoses: largest_first(diagnoses),
        cut_short: cut_short.map(|unusable| unusable.0),
        ..Report::new(subjects(), results)
    })
}

fn rerun_command<'a>(args: &Args, format: Format, ids: impl Iterator<Item = &'a String>) -> String {
    let mut more = Vec::from_iter(ids.flat_map(|id| ["--case".to_owned(), id.clone()]));
    if let Some(path) = &args.corpus.vectors {
        more.extend(["--vectors".to_owned(), path.display().to_string()]);
    }
    more.extend(
        args.require
            .iter()
            .flat_map(|feature| ["--require".to_owned(), feature.clone()]),
    );
    more.extend(args.exhaustive.then(|| "--exhaustive".to_owned()));
    args.subject.run_command(format, &more)
}
