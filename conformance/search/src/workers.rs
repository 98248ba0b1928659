//! The subject as an executor: a judge and a source of coverage for each core.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use wireproof_core::fuzz::{Hit, Watch};
use wireproof_core::{CaseResult, Judge, Outcome, Settings, Suite, Unusable, Verdict};
use wireproof_runner::Program;
use wireproof_runner::process::interrupt;
use wireproof_vectors::Case;

use crate::inputs::{Input, Maker, Purpose};
use crate::shared_map::SharedMap;

/// The running copies of a subject.
pub struct Workers {
    workers: Vec<Worker>,
    is_guided: bool,
}

struct Worker {
    judge: Arc<dyn Judge>,
    watch: Watch,
    map: Option<SharedMap>,
}

/// What came of one input.
pub(crate) struct Trial {
    pub case: Case,
    pub verdict: Verdict,
    pub hits: Vec<Hit>,
}

/// Nothing, if the input makes no case.
type Tried = Result<Option<Trial>, Unusable>;

impl Workers {
    /// Starts `jobs` copies. Unless the search is to be `blind`, each is offered AFL's map and the
    /// protocol's `edges`; whether it takes either shows as it starts.
    pub fn start(
        program: &Program,
        suite: &dyn Suite,
        settings: &Settings,
        jobs: usize,
        blind: bool,
    ) -> Result<Self, Unusable> {
        let mut first = Worker::start(program, suite, settings, !blind)?;
        let is_guided = !first.hits().is_empty();
        let shared = Some(&first.judge).filter(|judge| !is_guided && judge.is_parallel());
        let another = |_| match shared {
            Some(judge) => Ok(Worker::blind(judge.clone())),
            None => Worker::start(program, suite, settings, is_guided),
        };
        // One that holds a lock or a port does not start twice, and the first does the work.
        let others = at_once(1..jobs, another).into_iter().flatten();
        Ok(Self {
            workers: [first].into_iter().chain(others).collect(),
            is_guided,
        })
    }

    /// One copy that is already running, and tells this watch of any coverage.
    pub fn of(judge: Arc<dyn Judge>, watch: Option<Watch>) -> Self {
        Self {
            is_guided: watch.is_some(),
            workers: vec![Worker {
                watch: watch.unwrap_or_default(),
                ..Worker::blind(judge)
            }],
        }
    }

    /// The judge of the first copy.
    pub fn judge(&self) -> &dyn Judge {
        self.workers[0].judge.as_ref()
    }

    /// Whether the subject gives coverage.
    pub fn is_guided(&self) -> bool {
        self.is_guided
    }

    pub(crate) fn count(&self) -> usize {
        self.workers.len()
    }

    /// Whether several adapters run, which may get in each other's way, as with a scratch file.
    pub(crate) fn may_clash(&self) -> bool {
        self.count() > 1 && !self.judge().is_parallel()
    }

    pub(crate) fn keep_one(&mut self) {
        self.workers.truncate(1);
    }

    /// Lets each copy exit, and gives the first that did so badly.
    pub(crate) fn finish(&self) -> Option<CaseResult> {
        let exits = at_once(&self.workers, |it| CaseResult::of_exit(it.judge.as_ref()));
        exits.into_iter().flatten().next()
    }

    /// Forgets the coverage of cases that were put to a judge directly.
    pub(crate) fn forget(&mut self) {
        if self.is_guided {
            self.workers.iter_mut().for_each(|it| drop(it.hits()));
        }
    }

    /// Tries the first inputs, up to an error or one that `is_last`. No core waits for another
    /// before the end, and the order of the results is that of the inputs.
    pub(crate) fn try_all(
        &mut self,
        maker: &Maker<'_>,
        inputs: &[Input],
        is_last: &(dyn Fn(Option<&Trial>) -> bool + Sync),
    ) -> Vec<Tried> {
        let (next, has_ended) = (AtomicUsize::new(0), AtomicBool::new(false));
        let is_guided = self.is_guided;
        let work = |worker: &mut Worker| {
            let mut share = Vec::new();
            while !has_ended.load(Relaxed)
                && let index = next.fetch_add(1, Relaxed)
                && let Some(input) = inputs.get(index)
            {
                let tried = maker
                    .case(input)
                    .map(|case| worker.try_one(case, input.purpose, is_guided));
                let tried = tried.transpose();
                if !tried.as_ref().is_ok_and(|trial| !is_last(trial.as_ref())) {
                    has_ended.store(true, Relaxed);
                }
                share.push((index, tried));
            }
            share
        };
        let mut all = Vec::from_iter(at_once(&mut self.workers, work).into_iter().flatten());
        all.sort_unstable_by_key(|(index, _)| *index);
        all.into_iter().map(|(_, tried)| tried).collect()
    }
}

impl Worker {
    fn blind(judge: Arc<dyn Judge>) -> Self {
        Self {
            judge,
            watch: Watch::default(),
            map: None,
        }
    }

    fn start(
        program: &Program,
        suite: &dyn Suite,
        settings: &Settings,
        is_watched: bool,
    ) -> Result<Self, Unusable> {
        let Some(launcher) = program.launcher.clone().filter(|_| is_watched) else {
            return Ok(Self::blind(program.judge(suite, settings)?.into()));
        };
        // Where the system grants no shared memory, the protocol may still give coverage.
        let map = SharedMap::new().ok();
        let mut watch = Watch::default();
        watch.variables = map.iter().flat_map(SharedMap::variables).collect();
        let program = Program {
            launcher: Some(launcher.watched(watch.clone())),
            ..program.clone()
        };
        let judge = program.judge(suite, settings)?.into();
        Ok(Self { judge, watch, map })
    }

    fn hits(&mut self) -> Vec<Hit> {
        let mut hits = self.watch.take();
        if let Some(map) = &mut self.map {
            hits.reserve(512);
            map.take(&mut hits);
        }
        hits
    }

    fn try_one(
        &mut self,
        case: Case,
        purpose: Purpose,
        is_guided: bool,
    ) -> Result<Trial, Unusable> {
        let verdict = match purpose {
            Purpose::Explore | Purpose::Confirm => self.judge.judge(&case)?,
            _ => match self.judge.glance(&case)? {
                // Shrinking and the saved case use every op, and the first to fail names the cause.
                wrong if wrong.outcome == Outcome::Fail => Some(self.judge.judge(&case)?)
                    .filter(Verdict::is_finding)
                    .unwrap_or(wrong),
                other => other,
            },
        };
        // The signal may have reached the subject too.
        if let Some(interrupt) = interrupt() {
            return Err(interrupt.into());
        }
        let hits = if is_guided { self.hits() } else { Vec::new() };
        Ok(Trial {
            case,
            verdict,
            hits,
        })
    }
}

/// Does some work for each item at the same time: for the first, on this thread.
fn at_once<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let (mut items, work) = (items.into_iter(), &work);
    let first = items.next();
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(items.map(|item| scope.spawn(move || work(item))));
        let mut results = Vec::from_iter(first.map(work));
        for thread in threads {
            let result = thread.join();
            results.push(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
