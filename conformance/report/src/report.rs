//! What one command found, and its JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use wireproof_core::diagnosis::{self, Diagnosis};
use wireproof_core::stress::Work;

use crate::campaign::CampaignReport;
use crate::fuzz::Search;
use crate::{CaseResult, FORMAT_VERSION, Subject};

/// Everything that one `run`, `fuzz`, `stress` or `campaign` found.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Report {
    /// What was judged: one subject for each format that ran.
    pub subjects: Vec<Subject>,
    /// One result for each selected case, in corpus order; or one for each finding of a search.
    pub results: Vec<CaseResult>,
    /// The adapters that crashed at their exit, which is no case and breaks no rule.
    #[serde(default)]
    pub bad_exits: Vec<CaseResult>,
    /// The faults behind the results that went wrong, the largest first.
    #[serde(skip)]
    pub diagnoses: Vec<Diagnosis>,
    /// Baseline entries that match no case.
    #[serde(default)]
    pub stale_baseline: Vec<String>,
    /// Why the command ended before its work was done: an interrupt, or a subject that would not start.
    #[serde(default)]
    pub cut_short: Option<String>,
    /// How the results were come by.
    #[serde(skip)]
    pub activity: Activity,
}

/// What a command did, with the figures that only it has.
#[derive(Clone, Debug, Default)]
pub enum Activity {
    /// It ran stored cases.
    #[default]
    Corpus,
    /// It raced clients and killed the subject.
    Stress {
        /// The seed.
        seed: u64,
        /// The work done in each mode.
        modes: BTreeMap<&'static str, Work>,
    },
    /// It ran generated cases.
    Search(Search),
    /// It ran cargo-fuzz targets. They know no cases, so each holds its own findings.
    Campaign(Box<CampaignReport>),
}

impl Report {
    /// The report of a run of stored cases.
    pub fn new(subjects: Vec<Subject>, results: Vec<CaseResult>) -> Self {
        Self {
            subjects,
            diagnoses: diagnosis::by_rule_and_cause(&results),
            results,
            ..Self::default()
        }
    }

    /// Whether any input was put to a subject.
    pub fn judged_anything(&self) -> bool {
        let is_judged = |result: &CaseResult| result.verdict.was_put();
        match &self.activity {
            Activity::Search(search) => search.unjudged().is_none(),
            Activity::Campaign(campaign) => campaign.judged_anything(),
            _ => self.results.iter().any(is_judged),
        }
    }

    /// Whether the baseline lists a case that no longer fails, or one that does not exist.
    pub fn baseline_is_out_of_date(&self) -> bool {
        !self.stale_baseline.is_empty() || self.results.iter().any(CaseResult::is_unexpected_pass)
    }

    /// Whether something was judged, and all of it came out as the text or the baseline says.
    pub fn succeeded(&self) -> bool {
        self.judged_anything()
            && !self.baseline_is_out_of_date()
            && !self.results.iter().any(CaseResult::is_new_failure)
            && !self.results.iter().any(CaseResult::is_newly_incomplete)
            && !self.other_checks().iter().any(|check| check.has_failed())
    }

    /// The verdict in a word or three.
    pub fn headline(&self) -> &'static str {
        let results = || self.results.iter().chain(&self.bad_exits);
        let is_incomplete =
            self.cut_short.is_some() || results().any(CaseResult::is_newly_incomplete);
        match () {
            () if !self.judged_anything() => "Nothing was judged",
            () if self.succeeded() => "PASS",
            () if is_incomplete && !results().any(CaseResult::is_new_failure) => "INCOMPLETE",
            () => "FAIL",
        }
    }

    fn json(&self) -> Value {
        let mut json = match &self.activity {
            Activity::Campaign(campaign) => return json!(campaign),
            Activity::Search(search) => json!(search),
            Activity::Stress { seed, modes } => json!({"seed": seed, "modes": modes}),
            Activity::Corpus => json!({}),
        };
        json["format_version"] = json!(FORMAT_VERSION);
        if let Activity::Search(_) = self.activity {
            json["subject"] = json!(self.subjects.first());
            json["findings"] = json!(self.results);
        } else {
            json["subjects"] = json!(self.subjects);
            let diagnoses = self.diagnoses.iter();
            let (advice, faults): (Vec<_>, Vec<_>) = diagnoses.partition(|it| it.cases.is_empty());
            json["diagnoses"] = json!(faults);
            json["advice"] = json!(advice);
            json["results"] = json!(self.results);
        }
        if !self.bad_exits.is_empty() {
            json["bad_exits"] = json!(self.bad_exits);
        }
        if let Some(reason) = &self.cut_short {
            json["cut_short"] = json!(reason);
        }
        if !self.stale_baseline.is_empty() {
            json["stale_baseline"] = json!(self.stale_baseline);
        }
        json
    }
}

impl From<Activity> for Report {
    fn from(activity: Activity) -> Self {
        Self {
            activity,
            ..Self::default()
        }
    }
}

/// Each command's JSON has a shape of its own.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}
