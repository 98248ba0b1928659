//! Each case as a test of its own.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use anstream::adapter::strip_str;
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use wireproof_core::{CaseResult, Implementation, Judge, Settings, Suite};
use wireproof_report::baseline::Baseline;
use wireproof_report::check::{Check, Status};
use wireproof_report::{Report, text};
use wireproof_vectors::{Case, Draft, Format};

/// As much as a program's main thread has, so that a deep input fares as it does in an adapter.
const STACK: usize = 8 << 20;

/// The corpus of one format, as the tests of a target that has `harness = false`.
pub struct Tests {
    suite: &'static dyn Suite,
    implementation: Box<dyn Implementation>,
    settings: Settings,
    baseline: Option<PathBuf>,
}

impl Tests {
    /// Every case of a format, put to an implementation.
    pub fn new(format: Format, implementation: impl Implementation + 'static) -> Self {
        Self {
            suite: crate::suite(format),
            implementation: Box::new(implementation),
            settings: Settings::default(),
            baseline: None,
        }
    }

    /// Names a file of known failures, as `wireproof run --baseline` does.
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.baseline = Some(path.into());
        self
    }

    /// Accepts only one draft's answers, as `wireproof run --draft` does.
    pub fn draft(mut self, draft: Draft) -> Self {
        self.settings.draft = Some(draft);
        self
    }

    /// Fails, and does not skip, where an op or feature is absent, as `wireproof run --require` does.
    pub fn require(mut self, feature: &str) -> Self {
        self.settings.require.push(feature.to_owned());
        self
    }

    /// Lists or runs the tests that the command line asks for.
    pub fn run(self) -> ExitCode {
        let arguments = Arguments::from_args();
        match self.trials(&arguments) {
            Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
            Err(error) => {
                eprintln!("error: {}", error.message().unwrap_or_default());
                ExitCode::FAILURE
            }
        }
    }

    fn trials(self, arguments: &Arguments) -> Result<Vec<Trial>, Failed> {
        let (suite, baseline) = (self.suite, Arc::new(self.read_baseline()?));
        // nextest starts a process for each test, which should not have to read every case.
        let exact = arguments.filter.as_ref().filter(|_| arguments.exact);
        let (cases, mut trials) = match exact.and_then(|id| suite.case(id)) {
            Some(case) => (vec![case], Vec::new()),
            None => {
                let cases = suite.cases()?;
                let stale = stale_entries(suite.format(), &baseline, &cases);
                (cases, stale)
            }
        };
        let start = move || {
            let judge = suite.judge(self.implementation, &self.settings)?;
            self.settings
                .check_required(&[judge.subject()])
                .map(|()| judge)
        };
        let judge = Arc::new(LazyLock::new(start));
        trials.extend(cases.into_iter().map(|case| {
            let (judge, baseline) = (Arc::clone(&judge), Arc::clone(&baseline));
            Trial::ignorable_test(case.id.clone(), move || {
                let judge = LazyLock::force(&judge).as_deref()?;
                test(judge, &baseline, &case)
            })
        }));
        Ok(trials)
    }

    fn read_baseline(&self) -> Result<Baseline, String> {
        let Some(path) = &self.baseline else {
            return Ok(Baseline::default());
        };
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| Baseline::parse(&text).map_err(|error| error.to_string()))
            .map_err(|error| format!("cannot read the baseline {}: {error}", path.display()))
    }
}

/// A failing test for each entry of this format that matches no case.
fn stale_entries(format: Format, baseline: &Baseline, cases: &[Case]) -> Vec<Trial> {
    let mut report = Report::default();
    let ids = Vec::from_iter(cases.iter().map(|case| case.id.as_str()));
    baseline.apply(&mut report, &ids);
    let stale = report.stale_baseline.into_iter();
    stale
        .filter(|entry| entry.starts_with(&format!("{format}/")))
        .map(|entry| {
            let name = format!("baseline entry {entry}");
            Trial::test(name, || Err("it matches no case".into()))
        })
        .collect()
}

fn test(judge: &dyn Judge, baseline: &Baseline, case: &Case) -> Result<Completion, Failed> {
    let verdict = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name(case.id.clone());
        let judging = thread
            .stack_size(STACK)
            .spawn_scoped(scope, || judge.judge(case));
        let judged = judging?.join().map_err(|_| "the judge panicked")?;
        Ok::<_, Failed>(judged?)
    })?;
    let mut result = CaseResult::new(case, verdict);
    result.known = baseline.knows(&result);
    match Check::of(&result).status {
        Status::Passed => Ok(Completion::Completed),
        Status::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Status::Failed(reason) if result.known => Err(reason.into()),
        Status::Failed(_) => {
            result.rerun = Some(format!("cargo test -- --exact {}", case.id));
            let text = format!("{}\n{}", text::heading(&result), text::detail(&result));
            Err(strip_str(&text).into())
        }
    }
}
