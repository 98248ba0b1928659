//! A report as a flat list of named checks, which is what a CI system takes.

use anstream::adapter::strip_str;

use crate::{Activity, CaseResult, Outcome, Report, text};

/// One thing that passed or did not. Its texts may come from a subject.
#[derive(Clone, Debug)]
pub struct Check {
    /// The group that it belongs to.
    pub suite: String,
    /// Its name in that group.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// Any number of lines.
    pub detail: String,
    /// How long it took, where that is known.
    pub seconds: Option<f64>,
}

/// How a check ended.
#[derive(Clone, Debug)]
pub enum Status {
    /// All is well.
    Passed,
    /// It shows nothing, or a failure that is expected, for this reason.
    Skipped(String),
    /// It makes the command fail, for this reason.
    Failed(String),
}

impl Status {
    /// The status of a failure that the baseline lists.
    pub fn known() -> Self {
        Self::Skipped("fails, as the baseline expects".into())
    }
}

impl Check {
    /// A check with no detail.
    pub fn new(suite: impl Into<String>, name: impl Into<String>, status: Status) -> Self {
        Self {
            suite: suite.into(),
            name: name.into(),
            status,
            detail: String::new(),
            seconds: None,
        }
    }

    /// The check that a result stands for.
    pub fn of(result: &CaseResult) -> Self {
        let mut detail = strip_str(&text::detail(result)).to_string();
        let status = match result.verdict.outcome {
            _ if result.is_unexpected_pass() => {
                Status::Failed("the baseline lists it, but it no longer fails".into())
            }
            Outcome::Pass => Status::Passed,
            Outcome::Warn => {
                detail.insert_str(0, "warning:\n");
                Status::Passed
            }
            Outcome::Skip if result.verdict.is_declined() && !result.known => {
                let reason = result.verdict.skipped.as_deref().unwrap_or_default();
                Status::Failed(format!("incomplete: {reason}"))
            }
            Outcome::Skip => Status::Skipped(result.verdict.skipped.clone().unwrap_or_default()),
            _ if result.known => Status::known(),
            outcome => {
                let (rule, cause) = (result.main_rule(), result.cause());
                let broken = format!("{rule} {cause}");
                Status::Failed(format!("{}: {}", outcome.name(), broken.trim_start()))
            }
        };
        let group = match (&result.found, &result.rules[..]) {
            (Some(_), _) => "fuzz",
            (None, []) => "adapter",
            _ => result.class.name(),
        };
        Self {
            detail,
            seconds: result.seconds,
            ..Self::new(format!("{}.{group}", result.format), &result.id, status)
        }
    }

    /// Whether it makes the command fail.
    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed(_))
    }
}

impl Report {
    /// Every check. One has failed exactly when the command has.
    pub fn checks(&self) -> Vec<Check> {
        let results = self.results.iter().map(Check::of);
        self.other_checks().into_iter().chain(results).collect()
    }

    /// The checks that stand for no result.
    pub(crate) fn other_checks(&self) -> Vec<Check> {
        let failed =
            |name: &str, reason: &str| Check::new("run", name, Status::Failed(reason.into()));
        let stale = |entry| failed(&format!("baseline entry {entry}"), "it matches no case");
        let mut checks = Vec::from_iter(self.stale_baseline.iter().map(stale));
        checks.extend(self.bad_exits.iter().map(Check::of));
        checks.extend(self.cut_short.iter().map(|reason| Check {
            detail: reason.clone(),
            ..failed("it runs to its end", "it was cut short")
        }));
        match &self.activity {
            Activity::Campaign(campaign) => checks.extend(campaign.checks()),
            Activity::Search(search) => checks.extend(self.subjects.iter().map(|subject| {
                let status = search.unjudged().map_or(Status::Passed, Status::Failed);
                let suite = format!("{}.fuzz", subject.format);
                Check::new(suite, "generated cases are judged", status)
            })),
            _ if !self.judged_anything() => {
                checks.push(failed(
                    "something is judged",
                    "no case could be put to the subject",
                ));
            }
            _ => {}
        }
        checks
    }
}
