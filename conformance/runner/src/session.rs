//! A whole run against one program: its processes, how they exit, and what its failures depend on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use wireproof_core::{CaseResult, Judge, Settings, Suite, Unusable};
use wireproof_vectors::Case;

use crate::Program;
use crate::history::History;
use crate::process::interrupt;
use crate::run::{Queue, Ran, run_until};

/// Failures are replayed for at most this long, or twice the run's time if that is more.
const LEAST_REPLAYING: Duration = Duration::from_secs(30);

/// A program that has been started for a run.
pub struct Session<'a> {
    program: Program,
    suite: &'a dyn Suite,
    settings: &'a Settings,
    judge: Box<dyn Judge>,
}

/// How the cases of a session are run.
pub struct Pace<'a> {
    /// How many at once. Without it a tool gets one for each core, and an adapter one process.
    pub jobs: Option<usize>,
    /// Hears of each result as it comes.
    pub progress: &'a (dyn Fn(&CaseResult) + Sync),
    /// Whether a failure is expected, so that it needs no looking into.
    pub is_known: &'a (dyn Fn(&CaseResult) -> bool + Sync),
    /// No case begins once this is set.
    pub stop: &'a AtomicBool,
}

/// What came of a session.
pub struct Concluded {
    /// The results.
    pub ran: Ran,
    /// The crash of an adapter at its exit.
    pub bad_exit: Option<CaseResult>,
    /// Whether the cases were run again in one process, because several had upset each other.
    pub fell_back: bool,
}

impl<'a> Session<'a> {
    /// Starts the program, and finds out what it offers.
    pub fn start(
        program: Program,
        suite: &'a dyn Suite,
        settings: &'a Settings,
    ) -> Result<Self, Unusable> {
        let judge = program.judge(suite, settings)?;
        Ok(Self {
            program,
            suite,
            settings,
            judge,
        })
    }

    /// Its judge. After a run, that has a fresh process.
    pub fn judge(&self) -> &dyn Judge {
        self.judge.as_ref()
    }

    /// Judges the cases.
    pub fn run(&self, cases: &[&Case], pace: &Pace<'_>) -> Concluded {
        if self.judge.is_parallel() {
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            let jobs = pace.jobs.unwrap_or_else(cores);
            let ran = run_until(self.judge(), cases, jobs, pace.progress, pace.stop);
            return Concluded {
                ran,
                bad_exit: None,
                fell_back: false,
            };
        }
        let processes = pace.jobs.unwrap_or(1).min(cases.len());
        let (concluded, is_steady) = self.run_adapters(cases, processes, pace);
        if processes <= 1 || is_steady || interrupt().is_some() {
            return concluded;
        }
        // An adapter may count on being the only one, as with a scratch file of a fixed name.
        let Ok(fresh) = Self::start(self.program.clone(), self.suite, self.settings) else {
            return concluded;
        };
        pace.stop.store(false, Ordering::Relaxed);
        Concluded {
            fell_back: true,
            ..fresh.run_adapters(cases, 1, pace).0
        }
    }

    /// Also says whether all that went wrong does so with one process too.
    fn run_adapters(
        &self,
        cases: &[&Case],
        processes: usize,
        pace: &Pace<'_>,
    ) -> (Concluded, bool) {
        let started = Instant::now();
        let queue = Queue::new(cases, pace.progress, pace.stop);
        let (lanes, bad_exit) = (Mutex::new(Vec::new()), Mutex::new(None));
        let work = |judge: &dyn Judge| {
            let lane = queue.work(judge, None);
            lanes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(lane);
            if let Some(exit) = CaseResult::of_exit(judge) {
                *bad_exit.lock().unwrap_or_else(PoisonError::into_inner) = Some(exit);
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| work(self.judge()));
            for _ in 1..processes {
                // One that holds a lock or a port does not start twice, and the first does the work.
                scope.spawn(|| {
                    if let Ok(judge) = self.program.judge(self.suite, self.settings) {
                        work(judge.as_ref());
                    }
                });
            }
        });
        let mut ran = queue.finish();
        let lanes = lanes.into_inner().unwrap_or_else(PoisonError::into_inner);
        let bad_exit = bad_exit
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let deadline = Instant::now() + LEAST_REPLAYING.max(started.elapsed() * 2);
        let is_steady = ran.cut_short.is_none()
            && self.look_into(cases, &mut ran.results, &lanes, pace, deadline)
            && bad_exit.is_none();
        (
            Concluded {
                ran,
                bad_exit,
                fell_back: false,
            },
            is_steady,
        )
    }

    /// Replays what went wrong, and says whether it all came again.
    fn look_into(
        &self,
        cases: &[&Case],
        results: &mut [CaseResult],
        lanes: &[Vec<usize>],
        pace: &Pace<'_>,
        deadline: Instant,
    ) -> bool {
        let has_company = |index: usize| lanes.len() > 1 || index > 0;
        let is_wrong = |&index: &usize| {
            let result = &results[index];
            has_company(index) && result.verdict.went_wrong() && !(pace.is_known)(result)
        };
        let wrong = Vec::from_iter((0..results.len()).filter(is_wrong));
        let replay = |indices: &[usize]| {
            let judge = self.program.judge(self.suite, self.settings).ok()?;
            let cases = Vec::from_iter(indices.iter().map(|&index| cases[index]));
            let ran = run_until(judge.as_ref(), &cases, 1, &|_| {}, &AtomicBool::new(false));
            ran.cut_short.is_none().then_some(ran.results)
        };
        let replay = &replay;
        let unrepeatable = History {
            results,
            lanes,
            replay,
            deadline,
        }
        .explain(&wrong);
        for &index in &unrepeatable {
            if let Some(failure) = &mut results[index].verdict.failure {
                failure.message += "; it did not come again when the same cases were replayed";
            }
        }
        unrepeatable.is_empty()
    }
}
