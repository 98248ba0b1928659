//! One target's part in a campaign: its turns, and their figures.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use wireproof_report::baseline::Baseline;
use wireproof_report::campaign::{Problem, TargetReport};
use wireproof_runner::process::interrupt;

use crate::builder::NO_TARGET;
use crate::corpus::Corpus;
use crate::files;
use crate::findings::Findings;
use crate::fuzzer::{Attempt, Fuzzer, LONGEST_INPUT};

/// How many starting inputs may fail after a turn's time is up, before the target counts as broken.
const MOST_LATE_STARTS: usize = 50;

pub struct Session<'a> {
    pub fuzzer: Fuzzer<'a>,
    pub corpus: Corpus,
    pub findings: Findings<'a>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
pub struct Tally {
    pub report: TargetReport,
    /// When an input last reached a new edge.
    pub last_edge: Option<Instant>,
    /// The inputs that the target itself counted, and the useful ones.
    counted: (u64, u64),
    /// The starting inputs that libFuzzer would cut, and that have yet to run whole.
    long_inputs: Vec<PathBuf>,
}

impl<'a> Session<'a> {
    /// Gathers the starting inputs: the kept corpus, past findings, and seeds.
    pub fn start(mut fuzzer: Fuzzer<'a>, baseline: Option<&'a Baseline>) -> Result<Self> {
        let Fuzzer {
            settings, project, ..
        } = fuzzer;
        let preset = project
            .options
            .presets
            .then(|| (settings.presets)(&fuzzer.name))
            .flatten();
        fuzzer.max_len = fuzzer
            .max_len
            .or(preset.as_ref().map(|preset| preset.max_len));
        let place = |chosen: Option<&PathBuf>, usual: &str| {
            chosen
                .cloned()
                .unwrap_or_else(|| project.folder.join(usual))
                .join(&fuzzer.name)
        };
        let found = place(settings.findings.as_ref(), "artifacts");
        let others = [
            place(None, "seeds"),
            place(None, "regressions"),
            found.clone(),
        ];
        let seeds = preset.map(|preset| preset.seeds).unwrap_or_default();
        let corpus = Corpus::open(place(settings.corpus.as_ref(), "corpus"), &others, &seeds)?;
        let tally = Tally {
            long_inputs: corpus.longer_than(fuzzer.max_len.unwrap_or(LONGEST_INPUT))?,
            ..Tally::default()
        };
        Ok(Self {
            findings: Findings::new(fuzzer.clone(), baseline, found),
            tally: Mutex::new(tally),
            fuzzer,
            corpus,
        })
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the inputs that libFuzzer would cut. It has to be done before any fuzzer sets one aside.
    pub fn run_long_inputs(&self) -> Result<()> {
        let inputs = std::mem::take(&mut self.tally().long_inputs);
        for path in inputs {
            let (input, effort) = (files::read(&path)?, self.findings.effort());
            let ended = self.fuzzer.replay(&input, effort)?;
            if interrupt().is_some() {
                break;
            }
            self.tally().report.executions += 1;
            if ended.failure.is_some() && self.findings.add(&ended, &input, effort)? {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Takes one turn, starting the fuzzer again after each finding.
    pub fn fuzz(&self, length: Duration, seed: u64) -> Result<()> {
        let (mut rng, turn) = (fastrand::Rng::with_seed(seed), Instant::now());
        let (mut left, mut started, mut late_starts, mut is_extended) = (length, false, 0, false);
        while interrupt().is_none() {
            let (start, effort) = (Instant::now(), self.findings.effort());
            // libFuzzer stops in the first second after its limit, and takes 0 for no limit.
            let seconds = left.as_secs().saturating_sub(1).max(1);
            let mut counted = (0, start);
            let attempt = self.fuzzer.fuzz(
                self.corpus.path(),
                seconds,
                rng.u32(1..),
                effort,
                |status| {
                    self.tally()
                        .advance(status.executions, status.edges, &mut counted);
                },
            )?;
            let (
                Attempt {
                    ended,
                    status,
                    input,
                    ..
                },
                elapsed,
            ) = (&attempt, start.elapsed());
            self.tally().conclude(&attempt, &mut counted);

            if let Some(input) = input
                && self.findings.add(ended, input, effort)?
            {
                self.corpus
                    .set_aside(input, self.fuzzer.max_len.unwrap_or(LONGEST_INPUT))?;
            }
            // Stored findings fail at every start, and that is not the fuzzer's time to spend.
            started |= status.started_after.is_some();
            if started {
                left = left.saturating_sub(start.elapsed());
            }
            late_starts += usize::from(!started && turn.elapsed() > length);

            let summary = match (input, &ended.failure, &status.unknown_option) {
                _ if interrupt().is_some() => break,
                (.., Some(option)) => format!("does not know the option {option}"),
                (None, None, _) if status.counters.is_none() && !status.concluded => {
                    NO_TARGET.to_owned()
                }
                (None, None, _) if status.counters.is_none() => {
                    "was built without coverage, so it fuzzed blindly".to_owned()
                }
                (None, None, _) if !status.concluded => "ended before its time was up".to_owned(),
                // The starting inputs took the whole turn, so nothing new was tried.
                (None, None, _)
                    if status.started_after == Some(status.executions)
                        && elapsed >= length
                        && !is_extended =>
                {
                    (left, is_extended) = (length + elapsed * 5 / 4, true);
                    continue;
                }
                (None, None, _) => break,
                (None, Some(failure), _) => format!("{failure}, and named no input"),
                // Every process begins with the empty input, so that one cannot be set aside.
                (Some(input), ..)
                    if (input.is_empty() && status.executions <= 1)
                        || late_starts > MOST_LATE_STARTS =>
                {
                    "never got past its starting inputs".to_owned()
                }
                (Some(_), ..) if left.is_zero() => break,
                (Some(_), ..) => continue,
            };
            self.tally().report.problem = Some(Problem {
                summary,
                log: ended.tail(),
            });
            break;
        }
        Ok(())
    }

    /// Saves the findings and the corpus, once every turn is over.
    pub fn finish(&self) -> Result<TargetReport> {
        let Tally {
            report,
            counted: (inputs, useful),
            ..
        } = std::mem::take(&mut *self.tally());
        let findings = self.findings.save(&self.corpus)?;
        // Coverage measured on a failing build says too little to throw inputs away by.
        let is_sound = report.problem.is_none() && findings.iter().all(|finding| finding.known);
        self.corpus.save(&self.fuzzer, is_sound)?;
        Ok(TargetReport {
            name: self.fuzzer.name.clone(),
            useful: (inputs > 0).then(|| useful as f64 / inputs as f64),
            corpus: self.corpus.count()?,
            findings,
            ..report
        })
    }
}

impl Tally {
    /// Adds what a process has done since the executions and the moment in `counted`.
    fn advance(&mut self, executions: u64, edges: u64, counted: &mut (u64, Instant)) {
        let now = Instant::now();
        let (before, then) = std::mem::replace(counted, (executions, now));
        self.report.executions = (self.report.executions - before).saturating_add(executions);
        self.report.seconds += (now - then).as_secs_f64();
        if edges > self.report.edges {
            self.report.reach(self.report.seconds, edges);
            self.last_edge = Some(now);
        }
    }

    fn conclude(&mut self, attempt: &Attempt, counted: &mut (u64, Instant)) {
        self.advance(attempt.status.executions, attempt.status.edges, counted);
        if let Some(stats) = &attempt.stats {
            self.counted = (self.counted.0 + stats.inputs, self.counted.1 + stats.useful);
            self.report.rules.extend(stats.rules.iter().cloned());
        }
    }
}
