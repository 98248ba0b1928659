//! One target's part in a campaign: its turns, their figures, and its findings.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;
use wireproof_report::baseline::Baseline;
use wireproof_report::campaign::{Finding, Problem, TargetReport};

use super::Settings;
use super::cause::Cause;
use super::corpus::Corpus;
use super::fuzzer::{Attempt, Fuzzer};
use super::minimise::minimise;
use super::project::Project;
use crate::output;

/// How many starting inputs may fail after a turn's time is up, before the target counts as broken.
const MOST_LATE_STARTS: usize = 50;

/// The time for minimising all of one target's findings.
const MINIMISING: Duration = Duration::from_secs(20);

pub struct Session<'a> {
    settings: &'a Settings,
    project: &'a Project,
    baseline: Option<&'a Baseline>,
    fuzzer: Fuzzer,
    corpus: Corpus,
    findings_folder: PathBuf,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    report: TargetReport,
    /// The inputs that the target itself counted, and the useful ones.
    counted: (u64, u64),
    groups: Vec<Group>,
}

/// The failures of one cause.
struct Group {
    cause: Cause,
    shortest: Vec<u8>,
    hits: u64,
}

impl<'a> Session<'a> {
    /// Gathers the starting inputs: the kept corpus, past findings, and seeds.
    pub fn start(
        settings: &'a Settings,
        project: &'a Project,
        fuzzer: Fuzzer,
        baseline: Option<&'a Baseline>,
    ) -> Result<Self> {
        let place = |chosen: Option<&PathBuf>, usual: &str| {
            chosen
                .cloned()
                .unwrap_or_else(|| project.folder.join(usual))
                .join(&fuzzer.name)
        };
        let findings_folder = place(settings.findings.as_ref(), "artifacts");
        let others = [
            place(None, "seeds"),
            place(None, "regressions"),
            findings_folder.clone(),
        ];
        let seeds = wireproof_harness::target(&fuzzer.name)
            .map(wireproof_harness::starting_inputs)
            .unwrap_or_default();
        Ok(Self {
            corpus: Corpus::open(place(settings.corpus.as_ref(), "corpus"), &others, &seeds)?,
            tally: Mutex::default(),
            settings,
            project,
            baseline,
            fuzzer,
            findings_folder,
        })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cause(&self, log: &str) -> Cause {
        Cause::of(log, &[&self.project.folder, &self.project.home])
    }

    /// Takes one turn, starting the fuzzer again after each finding.
    pub fn fuzz(&self, length: Duration, seed: u64, line: &ProgressBar) -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut left, mut started, mut late_starts) = (length, false, 0);
        loop {
            let (start, found) = (Instant::now(), self.tally().groups.len());
            // libFuzzer stops in the first second after its limit, and takes 0 for no limit.
            let seconds = left.as_secs().saturating_sub(1).max(1);
            let attempt = self
                .fuzzer
                .fuzz(self.corpus.path(), seconds, rng.u32(1..), |now| {
                    let name = &self.fuzzer.name;
                    line.set_message(format!(
                        "{name}: {} executions, {} edges, {found} found",
                        now.executions, now.edges
                    ));
                })?;
            self.tally().add_figures(&attempt, start.elapsed());
            left = left.saturating_sub(start.elapsed());
            started |= attempt.progress.started;

            let summary = match (attempt.input, &attempt.ended.failure) {
                (None, None) if attempt.progress.done => return Ok(()),
                (None, None) => "ended before its time was up".to_owned(),
                (None, Some(failure)) => format!("{failure}, and named no input"),
                (Some(input), _) => {
                    // Every process begins with the empty input, so that one cannot be set aside.
                    let is_stuck = input.is_empty() && !attempt.progress.started;
                    let cut_at = wireproof_harness::target(&self.fuzzer.name)
                        .map_or(usize::MAX, |target| target.max_len);
                    self.corpus.set_aside(&input, cut_at)?;
                    self.tally()
                        .add_failure(self.cause(&attempt.ended.log), input);
                    late_starts += usize::from(left.is_zero());
                    match (started, left.is_zero()) {
                        (true, true) => return Ok(()),
                        _ if is_stuck || late_starts > MOST_LATE_STARTS => {
                            "never got past its starting inputs".to_owned()
                        }
                        _ => continue,
                    }
                }
            };
            let log = attempt.ended.tail();
            self.tally().report.problem = Some(Problem { summary, log });
            return Ok(());
        }
    }

    /// Saves the findings and the corpus, once every turn is over.
    pub fn finish(&self) -> Result<TargetReport> {
        let Tally {
            mut report,
            counted: (inputs, useful),
            groups,
        } = std::mem::take(&mut *self.tally());
        let share = MINIMISING / groups.len().max(1) as u32;
        for group in groups {
            report
                .findings
                .push(self.save(group, Instant::now() + share)?);
        }
        report.findings.sort_by(|a, b| a.id.cmp(&b.id));
        // Coverage measured on a failing build says too little to throw inputs away by.
        let is_sound =
            report.problem.is_none() && report.findings.iter().all(|finding| finding.known);
        self.corpus.save(&self.fuzzer, is_sound)?;
        Ok(TargetReport {
            name: self.fuzzer.name.clone(),
            useful: (inputs > 0).then(|| useful as f64 / inputs as f64),
            corpus: self.corpus.count()?,
            ..report
        })
    }

    fn save(&self, group: Group, deadline: Instant) -> Result<Finding> {
        let Group {
            mut cause,
            shortest: mut input,
            hits,
        } = group;
        let id = format!(
            "{}/fuzz/{}/{}",
            self.fuzzer.name.to_lowercase(),
            cause.kind,
            cause.name
        );
        let known = self.baseline.is_some_and(|baseline| baseline.lists(&id));
        let mut still_fails = |input: &[u8]| {
            let ended = self.fuzzer.replay(input, false)?;
            let now = Some(self.cause(&ended.log))
                .filter(|now| ended.failure.is_some() && now.is(&cause));
            Ok(now.map(|now| cause = now).is_some())
        };
        // Each trial of a timeout would take the whole limit.
        let is_tried = !known && !id.contains("/fuzz/timeout/");
        let reproduces = is_tried.then(|| still_fails(&input)).transpose()?;
        if reproduces == Some(true) {
            input = minimise(input, deadline, still_fails)?;
        }

        let name = format!("{}-{}", cause.kind, cause.name);
        let path = self.findings_folder.join(&name);
        output::write(&path, &input)?;
        self.corpus.keep(&name, &input)?;
        Ok(Finding {
            input: path.display().to_string(),
            size: input.len(),
            replay: self.replay_command(&path)?,
            log: cause.log,
            id,
            hits,
            reproduces,
            known,
        })
    }

    fn replay_command(&self, input: &Path) -> Result<String> {
        let Settings {
            dir,
            dev,
            timeout,
            memory,
            ..
        } = self.settings;
        let mut words = Vec::from(["wireproof", "campaign", &self.fuzzer.name].map(String::from));
        let mut add = |option: &str, value: String, is_wanted: bool| {
            words.extend([option.to_owned(), value].into_iter().filter(|_| is_wanted));
        };
        add("--replay", input.display().to_string(), true);
        add(
            "--sanitizer",
            self.project.sanitizer.name().to_owned(),
            true,
        );
        add("--dir", dir.display().to_string(), dir != Path::new("."));
        add(
            "--timeout",
            timeout.to_string(),
            *timeout != Settings::TIMEOUT,
        );
        add("--memory", memory.to_string(), *memory != Settings::MEMORY);
        words.extend(dev.then(|| "--dev".to_owned()));
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}

impl Tally {
    fn add_figures(&mut self, attempt: &Attempt, elapsed: Duration) {
        self.report.seconds += elapsed.as_secs_f64();
        self.report.executions += attempt.progress.executions;
        self.report.edges = self.report.edges.max(attempt.progress.edges);
        if let Some(stats) = &attempt.stats {
            self.counted = (self.counted.0 + stats.inputs, self.counted.1 + stats.useful);
            self.report.rules.extend(stats.rules.iter().cloned());
        }
    }

    fn add_failure(&mut self, cause: Cause, input: Vec<u8>) {
        let Some(group) = self.groups.iter_mut().find(|group| group.cause.is(&cause)) else {
            return self.groups.push(Group {
                cause,
                shortest: input,
                hits: 1,
            });
        };
        group.hits += 1;
        if input.len() < group.shortest.len() {
            (group.cause, group.shortest) = (cause, input);
        }
    }
}
