//! The result of a case, as it is stored in a JSON report.

use serde::{Deserialize, Serialize};
use wireproof_vectors::{Case, Catalogue, Class, Draft, Format, Level};

use crate::{Judge, blame};

/// The format number of the JSON reports that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// An implementation under test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// The format that it implements.
    pub format: Format,
    /// What it calls itself.
    pub name: String,
    /// The version that it gives, if any.
    #[serde(default)]
    pub version: String,
    /// Its command line; empty for the reference.
    #[serde(default)]
    pub command: Vec<String>,
    /// The optional features or ops that it has.
    #[serde(default)]
    pub features: Vec<String>,
    /// Those that it lacks.
    #[serde(default)]
    pub absent: Vec<String>,
    /// The draft that the run was pinned to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
}

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The subject did something that the text allows.
    Pass,
    /// It broke a MUST.
    Fail,
    /// It missed a SHOULD.
    Warn,
    /// The case could not be put to it.
    Skip,
    /// It died, or passed the memory limit.
    Crash,
    /// It did not answer in time.
    Timeout,
}

/// The judgement of one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// How it ended.
    pub outcome: Outcome,
    /// What went wrong, for every outcome but `Pass` and `Skip`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
    /// Why the case, or some members of it, did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    /// The capabilities for want of which it did not, each of which the subject lacks as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<String>,
    /// Set if it did not run although it should have. A run with such a case is not green.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<Incomplete>,
    /// How many members of its family ran.
    #[serde(default)]
    pub members: Members,
    /// The choices that the subject made on open points.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observed: Vec<Observation>,
    /// The draft that the subject followed, on a point where the two differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<Draft>,
}

/// Why a skip leaves a run incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Incomplete {
    /// The subject answered `unsupported`, although it has every capability that the request needs.
    Unsupported,
    /// The run ended before the case had its turn.
    NotRun,
}

/// A count of the members of a case; a case without a family has one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Members {
    /// Those that were put to the subject.
    pub judged: usize,
    /// Those that need something that it lacks.
    pub skipped: usize,
}

/// A legal choice on an open point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Observation {
    /// The open point's ID.
    pub point: String,
    /// The name of the outcome seen.
    pub seen: String,
}

/// What a person needs to see to mend a fault. Any field may be empty but the first two.
///
/// The fields hold text that the subject chose; whatever shows them has to escape it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// A few words that are the same for all failures of one kind, such as `accepted invalid input`.
    pub cause: String,
    /// What happened in this case.
    pub message: String,
    /// The rule that was broken, where it is not the first rule of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The rule that its looks suggest, for a diagnosis that has nothing better.
    #[serde(skip)]
    pub lead: Option<&'static str>,
    /// Whether it fails even a case that is only about a SHOULD, as a malformed reply does.
    #[serde(skip)]
    pub is_unconditional: bool,
    /// Whether a search met it, and a fresh process then passed the same case.
    #[serde(skip)]
    pub is_unsteady: bool,
    /// The class that is to blame, where it is not the class of the case.
    #[serde(skip)]
    pub class: Option<Class>,
    /// The member of the family that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    /// The fewest members of a sweep or a family that go wrong, as a plain case.
    #[serde(skip)]
    pub smallest: Option<Box<Case>>,
    /// The input, with invisible bytes made visible.
    pub input: String,
    /// The commands or requests so far, with their replies.
    pub transcript: String,
    /// What should have come; it is compared with `actual` line by line.
    pub expected: String,
    /// What came.
    pub actual: String,
    /// The start and the end of the subject's standard error.
    pub stderr: String,
}

/// A case with its verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    /// The case's ID.
    pub id: String,
    /// Its format.
    pub format: Format,
    /// Its conformance class.
    pub class: Class,
    /// Its level.
    pub level: Level,
    /// The rules that it tests.
    pub rules: Vec<String>,
    /// The statements that it tests, each as `RULE/name`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
    /// Why its outcome is right.
    pub why: String,
    /// The judgement.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Whether the baseline lists it, with whatever went wrong in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// The earlier cases without which it does not go wrong: the fewest that were found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// How long it took. The JSON lacks this, so that two equal runs give equal files.
    #[serde(skip)]
    pub seconds: Option<f64>,
    /// The command that runs it with no case that it does not need, if it went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// What a search adds, if the case is one of its findings.
    #[serde(flatten, skip_deserializing)]
    pub found: Option<Found>,
}

/// The smallest failing case of one fault that a search has met.
#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// How many failing cases were put down to it.
    pub hits: u64,
    /// The IDs that those cases would have alone, by their own rules and causes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub includes: Vec<String>,
    /// The file that it is saved in.
    pub vector: Option<String>,
    /// The case, under the finding's ID.
    #[serde(skip)]
    pub case: Box<Case>,
}

impl Subject {
    /// Its name and version.
    pub fn title(&self) -> String {
        format!("{} {}", self.name, self.version).trim().to_owned()
    }
}

impl Outcome {
    /// Whether it is a failure, a crash or a timeout.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Crash | Self::Timeout)
    }

    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Skip => "skip",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
        }
    }
}

impl Verdict {
    /// A pass of a case with one member.
    pub fn pass() -> Self {
        Self {
            outcome: Outcome::Pass,
            failure: None,
            skipped: None,
            lacks: Vec::new(),
            incomplete: None,
            members: Members {
                judged: 1,
                skipped: 0,
            },
            observed: Vec::new(),
            follows: None,
        }
    }

    /// A skip of a case with one member.
    pub fn skip(reason: impl Into<String>) -> Self {
        Self {
            outcome: Outcome::Skip,
            skipped: Some(reason.into()),
            members: Members {
                judged: 0,
                skipped: 1,
            },
            ..Self::pass()
        }
    }

    /// A skip for want of these capabilities.
    pub fn lacking(lacks: Vec<String>) -> Self {
        let skip = Self::skip(format!("needs {}", lacks.join(" and ")));
        Self { lacks, ..skip }
    }

    /// A skip that leaves the run incomplete.
    pub fn incomplete(why: Incomplete, reason: impl Into<String>) -> Self {
        Self {
            incomplete: Some(why),
            ..Self::skip(reason)
        }
    }

    /// Whether the subject answered `unsupported` with no lacking capability to excuse it.
    pub fn is_declined(&self) -> bool {
        self.incomplete == Some(Incomplete::Unsupported)
    }

    /// Whether it keeps a search from being green.
    pub fn is_finding(&self) -> bool {
        self.outcome.is_failure() || self.is_declined()
    }

    /// Whether it is a failure that a fresh process did not show.
    pub fn is_unsteady(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.is_unsteady)
    }

    /// Whether the subject was asked.
    pub fn was_put(&self) -> bool {
        self.outcome != Outcome::Skip || self.is_declined()
    }

    /// Whether it is a failure, a warning or such an `unsupported`.
    pub fn went_wrong(&self) -> bool {
        self.failure.is_some() || self.is_declined()
    }

    /// Whether the run got as far as this case.
    pub fn was_run(&self) -> bool {
        self.incomplete != Some(Incomplete::NotRun)
    }

    /// A case with one member that went wrong.
    pub fn wrong(outcome: Outcome, failure: Failure) -> Self {
        Self {
            outcome,
            failure: Some(Box::new(failure)),
            ..Self::pass()
        }
    }
}

impl Failure {
    /// A failure with no detail yet.
    pub fn new(cause: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            message: message.into(),
            ..Self::default()
        }
    }

    /// One that breaks this rule, whatever the case is about.
    pub fn under(rule: &str, cause: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            rule: Some(rule.into()),
            ..Self::new(cause, message)
        }
    }

    /// One that fails a case of any level.
    pub fn unconditional(cause: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            is_unconditional: true,
            ..Self::new(cause, message)
        }
    }
}

impl CaseResult {
    /// Joins a case and its verdict. A wrong answer to a SHOULD case becomes a warning.
    pub fn new(case: &Case, mut verdict: Verdict) -> Self {
        let is_unconditional = verdict
            .failure
            .as_ref()
            .is_some_and(|it| it.is_unconditional);
        if verdict.outcome == Outcome::Fail && case.level != Level::Must && !is_unconditional {
            verdict.outcome = Outcome::Warn;
        }
        Self {
            id: case.id.clone(),
            format: case.format,
            class: verdict
                .failure
                .as_ref()
                .and_then(|failure| failure.class)
                .unwrap_or(case.class),
            level: case.level,
            rules: case.rules.clone(),
            statements: case.statements.clone(),
            why: case.why.clone(),
            verdict,
            known: false,
            after: Vec::new(),
            seconds: None,
            rerun: None,
            found: None,
        }
    }

    /// The ID under which a report and a baseline know the exit of an adapter.
    pub fn exit_id(format: Format) -> String {
        format!("{format}/adapter/exit")
    }

    /// Lets the subject of a judge exit, and gives the crash if it does so badly. That breaks no rule.
    pub fn of_exit(judge: &dyn Judge) -> Option<Self> {
        let verdict = judge.finish().err()?.into_verdict().ok()?;
        let format = judge.subject().format;
        Some(Self {
            id: Self::exit_id(format),
            format,
            class: Class::Reader,
            level: Level::Must,
            rules: Vec::new(),
            statements: Default::default(),
            why: "An adapter exits with status 0 at the end of its input.".into(),
            verdict,
            known: false,
            after: Vec::new(),
            seconds: None,
            rerun: None,
            found: None,
        })
    }

    /// The rule that a failure broke, or else the main rule of the case.
    pub fn main_rule(&self) -> &str {
        blame::broken_rule(&self.rules, self.named_rule())
    }

    /// What it shows about each rule that it bears on.
    pub fn outcomes(&self) -> impl Iterator<Item = (&str, Outcome)> {
        blame::outcomes(&self.rules, self.named_rule(), self.verdict.outcome)
    }

    /// Puts its failure down to a rule, which need not be one of its own.
    pub fn hold_against(&mut self, rule: &str) {
        if self.main_rule() != rule
            && let Some(failure) = &mut self.verdict.failure
        {
            failure.rule = Some(rule.to_owned());
        }
    }

    fn named_rule(&self) -> Option<&str> {
        self.verdict.failure.as_ref()?.rule.as_deref()
    }

    /// The kind of its failure, in a few words.
    pub fn cause(&self) -> &str {
        let failure = self.verdict.failure.as_ref();
        failure.map_or("", |failure| &failure.cause)
    }

    /// What [`Self::main_rule`] says.
    pub fn main_rule_summary(&self) -> &'static str {
        Catalogue::builtin(self.format)
            .rule(self.main_rule())
            .map_or("", |rule| &rule.summary)
    }

    /// Whether it failed and the baseline does not list it.
    pub fn is_new_failure(&self) -> bool {
        self.verdict.outcome.is_failure() && !self.known
    }

    /// Whether it should have been judged, and neither was nor is excused by the baseline.
    pub fn is_newly_incomplete(&self) -> bool {
        self.verdict.incomplete.is_some() && !(self.known && self.verdict.is_declined())
    }

    /// Whether it went wrong in a way that makes the run red.
    pub fn needs_mending(&self) -> bool {
        self.is_new_failure() || (self.verdict.is_declined() && !self.known)
    }

    /// Whether the baseline lists it although it no longer fails.
    pub fn is_unexpected_pass(&self) -> bool {
        self.known && matches!(self.verdict.outcome, Outcome::Pass | Outcome::Warn)
    }
}
