//! What `wireproof campaign` did and found.

mod lines;
mod merge;
mod text;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::baseline::Baseline;
use crate::visible;
pub use lines::Lines;

/// One campaign, or one shard of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CampaignReport {
    /// See [`crate::FORMAT_VERSION`].
    pub format_version: u32,
    /// The compiler's version line.
    pub compiler: String,
    /// `address` or `none`.
    pub sanitizer: String,
    /// What the fuzzers' own seeds derive from.
    pub seed: u32,
    /// Every target that was to run.
    pub targets: Vec<TargetReport>,
    /// `I/N`, if this is one shard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    /// Whether a signal cut it short.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// The line coverage of the corpora, if it was measured.
    #[serde(default, skip_serializing_if = "Lines::is_empty")]
    pub lines: Lines,
}

/// What became of one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetReport {
    /// Its name in the fuzz folder.
    pub name: String,
    /// How long its processes fuzzed, added up.
    pub seconds: f64,
    /// How many inputs it ran.
    pub executions: u64,
    /// How many edges of the control-flow graph they covered.
    pub edges: u64,
    /// How `edges` grew: pairs of `seconds` and `edges`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub growth: Vec<(f64, u64)>,
    /// How many lines its corpus reaches, if that was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
    /// The share of inputs, from 0 to 1, that got past its first checks, if the target tells.
    pub useful: Option<f64>,
    /// The rules that its inputs exercised.
    pub rules: BTreeSet<String>,
    /// How many files its corpus holds afterwards.
    pub corpus: usize,
    /// One for each cause.
    pub findings: Vec<Finding>,
    /// Why it was not fuzzed as asked. No baseline excuses this.
    pub problem: Option<Problem>,
}

/// The smallest input of one cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// `TARGET/fuzz/KIND/CAUSE`, which a baseline can list.
    pub id: String,
    /// What the target said as it failed.
    pub log: String,
    /// How often this cause came up.
    pub hits: u64,
    /// The file that holds the input.
    pub input: String,
    /// Its length in bytes.
    pub size: usize,
    /// Its bytes, if they are few, since a log is often all that is kept of a CI job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hex: Option<String>,
    /// Whether the input fails on its own too, if that was tried.
    pub reproduces: Option<bool>,
    /// The command that runs the input again.
    pub replay: String,
    /// Whether the baseline lists it.
    pub known: bool,
    /// The ID of version 0.1 that the baseline lists in its place. Other faults may share that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed_as: Option<String>,
}

/// A target that did not build, or did not run to its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    /// What went wrong.
    pub summary: String,
    /// The end of what was printed.
    pub log: String,
}

impl TargetReport {
    /// Notes that it covered this many edges after this many seconds.
    pub fn reach(&mut self, seconds: f64, edges: u64) {
        // Points stand a twentieth apart, so that a day's growth takes about 200.
        if let [.., (before, _), (last, _)] = self.growth[..]
            && last < before * 1.05 + 0.1
        {
            self.growth.pop();
        }
        self.growth.push(((seconds * 100.0).round() / 100.0, edges));
        self.edges = edges;
    }

    /// Executions in a second.
    pub(crate) fn rate(&self) -> f64 {
        if self.seconds > 0.0 {
            self.executions as f64 / self.seconds
        } else {
            0.0
        }
    }
}

impl CampaignReport {
    /// Every finding, known or not.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.targets.iter().flat_map(|target| &target.findings)
    }

    fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings().filter(|finding| !finding.known)
    }

    fn problems(&self) -> impl Iterator<Item = (String, &Problem)> {
        let targets = self.targets.iter();
        targets
            .filter_map(|target| Some((visible::text_line(&target.name), target.problem.as_ref()?)))
    }

    /// Marks the findings that `baseline` lists.
    pub fn apply(&mut self, baseline: &Baseline) {
        for finding in self
            .targets
            .iter_mut()
            .flat_map(|target| &mut target.findings)
        {
            if baseline.lists(&finding.id) {
                (finding.known, finding.listed_as) = (true, None);
            }
        }
    }

    /// Lists every finding in `baseline`, in place of any former ID that stood for it.
    pub fn add_to(&self, baseline: &mut Baseline) {
        // A campaign that was cut short may not have met all that a former ID stands for.
        let former = self
            .findings()
            .filter_map(|finding| finding.listed_as.as_ref());
        former
            .filter(|_| !self.interrupted)
            .for_each(|id| baseline.remove(id));
        baseline.add(self.findings().map(|finding| finding.id.as_str()));
    }

    /// Whether any input was run.
    pub fn judged_anything(&self) -> bool {
        self.targets
            .iter()
            .any(|target| target.executions > 0 || !target.findings.is_empty())
    }

    /// Whether every target was fuzzed, and nothing new was found.
    pub fn succeeded(&self) -> bool {
        self.judged_anything()
            && !self.interrupted
            && self.problems().count() + self.new_findings().count() == 0
    }
}
