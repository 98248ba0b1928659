//! Judging cases, whatever the format and however the implementation is reached.

use std::time::Duration;

use wireproof_vectors::{Case, Draft};

use crate::{Failure, Incomplete, Outcome, Subject, Verdict};

/// Puts cases to one implementation.
pub trait Judge: Send + Sync {
    /// Who the subject is and what it offers.
    fn subject(&self) -> Subject;

    /// Puts one case to the subject.
    fn judge(&self, case: &Case) -> Result<Verdict, Unusable>;

    /// Puts it through only the op that runs the most code, for a search that is after coverage.
    fn glance(&self, case: &Case) -> Result<Verdict, Unusable> {
        self.judge(case)
    }

    /// Lets the subject exit, and says whether it did so cleanly.
    fn finish(&self) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether several cases may be judged at once.
    fn is_parallel(&self) -> bool {
        false
    }

    /// Whether a case spends most of its time asleep.
    fn mostly_waits(&self, _case: &Case) -> bool {
        false
    }
}

/// What one process, or one request to it, may cost.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall-clock time for one wait.
    pub time: Duration,
    /// Resident bytes of the whole process group. Address space is not limited, since runtimes reserve much of it.
    pub memory: u64,
    /// Bytes of unread standard output.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(10),
            memory: 2048 << 20,
            output: 64 << 20,
        }
    }
}

/// How subjects are run and judged.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What one process or request may cost.
    pub limits: Limits,
    /// The only draft whose answers pass.
    pub draft: Option<Draft>,
    /// Run every member of every family.
    pub exhaustive: bool,
    /// Optional features whose absence is a failure; `all` stands for every one.
    pub require: Vec<String>,
}

impl Settings {
    /// Refuses a name in `require` that no subject could have: it would require nothing, and pass.
    pub fn check_required(&self, subjects: &[Subject]) -> Result<(), Unusable> {
        let features = subjects
            .iter()
            .flat_map(|it| it.features.iter().chain(&it.absent));
        let known = Vec::from_iter(features.map(String::as_str).chain(["all"]));
        let is_known = |name: &str| known.iter().any(|known| known.eq_ignore_ascii_case(name));
        match self.require.iter().find(|name| !is_known(name)) {
            Some(name) if !subjects.is_empty() => Err(Unusable(format!(
                "--require: `{name}` is none of {}",
                known.join(", ")
            ))),
            _ => Ok(()),
        }
    }

    /// Whether lacking `feature` is a failure.
    pub fn requires(&self, feature: &str) -> bool {
        self.require
            .iter()
            .any(|name| name.eq_ignore_ascii_case(feature) || name.eq_ignore_ascii_case("all"))
    }
}

/// Nothing more can be judged: the subject does not start, or breaks the protocol on a trivial case.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(pub String);

/// Why judging a case ended early.
#[derive(Debug)]
pub enum Stop {
    /// The subject did wrong.
    Wrong(Outcome, Box<Failure>),
    /// The case cannot be put to this subject, for a reason that is no fault of the subject's.
    Skip(String),
    /// The case needs these capabilities, each of which the subject lacks as a whole.
    Lacks(Vec<String>),
    /// The subject answered `unsupported`. Unless that proves to be a lack, the run is incomplete.
    Declined(String),
    /// The run cannot go on.
    Unusable(Unusable),
}

impl Stop {
    /// Adds detail to the failure, if there is one.
    pub fn with(mut self, add: impl FnOnce(&mut Failure)) -> Self {
        if let Self::Wrong(_, failure) = &mut self {
            add(failure);
        }
        self
    }

    /// An `unsupported` in reply to `op`.
    pub fn declined(op: &str, reason: &str) -> Self {
        let reason = crate::visible::line(reason.as_bytes());
        Self::Declined(format!("`{op}` answered `unsupported`: {reason}"))
    }

    /// The failure of a subject that lacks what `--require` asks for.
    pub fn required(lacks: &[String]) -> Self {
        let message = format!(
            "the subject lacks {}, which --require asks for",
            lacks.join(" and ")
        );
        Failure::unconditional("lacks a required feature", message).into()
    }

    /// The verdict that this stands for.
    pub fn into_verdict(self) -> Result<Verdict, Unusable> {
        match self {
            Self::Wrong(outcome, failure) => Ok(Verdict::wrong(outcome, *failure)),
            Self::Skip(reason) => Ok(Verdict::skip(reason)),
            Self::Lacks(lacks) => Ok(Verdict::lacking(lacks)),
            Self::Declined(reason) => Ok(Verdict::incomplete(Incomplete::Unsupported, reason)),
            Self::Unusable(unusable) => Err(unusable),
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Wrong(Outcome::Fail, Box::new(failure))
    }
}

impl From<Unusable> for Stop {
    fn from(unusable: Unusable) -> Self {
        Self::Unusable(unusable)
    }
}
