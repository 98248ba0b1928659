//! Run and campaign reports: what ran, and how it ended.
//!
//! Only the few fields below are read, so that any test runner can write results for its own rules.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use wireproof_report::trace::{CaseOutcome, Kind, RuleTrace, TraceReport};
use wireproof_report::{FORMAT_VERSION, Outcome};

use crate::error::{self, Error};
use crate::id;

#[derive(Deserialize)]
struct Results {
    format_version: Option<u32>,
    results: Option<Vec<Case>>,
    targets: Option<Vec<Target>>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    rules: Vec<String>,
    outcome: Outcome,
    failure: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    rule: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    executions: u64,
    rules: Option<Reached>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Reached {
    Listed(Vec<String>),
    Counted(BTreeMap<String, u64>),
}

impl Reached {
    fn ids(self) -> Vec<String> {
        match self {
            Self::Listed(ids) => ids,
            Self::Counted(counts) => counts
                .into_iter()
                .filter(|(_, count)| *count > 0)
                .map(|(id, _)| id)
                .collect(),
        }
    }
}

/// Adds the cases and targets in the report `files` to the rules that they name.
pub(crate) fn join(report: &mut TraceReport, files: &[PathBuf]) -> Result<(), Error> {
    for file in files {
        let results = read(file)?;
        report.with_runs |= results.results.is_some();
        report.with_campaigns |= results.targets.is_some();
        let index = Index::new(&report.rules);
        for case in results.results.into_iter().flatten() {
            let broken = case.failure.and_then(|failure| failure.rule);
            for rule in case
                .rules
                .iter()
                .chain(&broken)
                .filter_map(|rule| index.find(rule, &case.id))
            {
                report.rules[rule].cases.push(CaseOutcome {
                    id: case.id.clone(),
                    outcome: case.outcome,
                });
            }
        }
        for target in results
            .targets
            .into_iter()
            .flatten()
            .filter(|target| target.executions > 0)
        {
            let listed = target.rules.map(Reached::ids).unwrap_or_default();
            let reached: Vec<usize> = match listed.is_empty() {
                true => (0..report.rules.len())
                    .filter(|&rule| is_cited_by(&report.rules[rule], &target.name))
                    .collect(),
                false => listed
                    .iter()
                    .filter_map(|rule| index.find(rule, &target.name))
                    .collect(),
            };
            reached
                .into_iter()
                .for_each(|rule| report.rules[rule].targets.push(target.name.clone()));
        }
    }
    for rule in &mut report.rules {
        rule.cases.sort_unstable();
        rule.cases.dedup();
        rule.targets.sort_unstable();
        rule.targets.dedup();
    }
    Ok(())
}

fn read(file: &Path) -> Result<Results, Error> {
    let invalid = |message: String| Error::new("invalid", file, message);
    let results: Results = serde_json::from_str(&error::read(file)?).map_err(|error| {
        invalid(format!(
            "not the JSON report of a run or a campaign: {error}"
        ))
    })?;
    match results.format_version {
        Some(version) if version > FORMAT_VERSION => Err(invalid(format!(
            "this release cannot read reports of format {version}"
        ))),
        _ if results.results.is_none() && results.targets.is_none() => Err(invalid(
            "neither a run report, which has `results`, nor a campaign report, which has `targets`"
                .into(),
        )),
        _ => Ok(results),
    }
}

/// A target that counts no rules itself is credited with those that its own file cites.
fn is_cited_by(rule: &RuleTrace, target: &str) -> bool {
    let mut fuzzing = rule
        .references
        .iter()
        .filter(|reference| reference.kind == Kind::Fuzz);
    fuzzing.any(|reference| {
        Path::new(&reference.path)
            .file_stem()
            .is_some_and(|stem| stem == target)
    })
}

/// For each ID, the rules that have it, with the names of their specifications.
struct Index(HashMap<String, Vec<(usize, String)>>);

impl Index {
    fn new(rules: &[RuleTrace]) -> Self {
        let mut index: HashMap<String, Vec<_>> = HashMap::new();
        for (position, rule) in rules.iter().enumerate() {
            index
                .entry(rule.id.to_uppercase())
                .or_default()
                .push((position, rule.spec.clone()));
        }
        Self(index)
    }

    /// The rule that a case or target called `source` means. Its first word says whose clause that is.
    fn find(&self, rule: &str, source: &str) -> Option<usize> {
        let id = id::canonical(rule);
        let candidates = self.0.get(&id)?;
        let is_of = |spec: &str| {
            source
                .strip_prefix(spec)
                .is_some_and(|rest| rest.starts_with(['/', '_', '-']))
        };
        let is_of_another = id::is_clause(&id)
            && wireproof_vectors::Format::all()
                .iter()
                .any(|format| is_of(format.name()));
        match candidates.iter().find(|(_, spec)| is_of(spec)) {
            Some((position, _)) => Some(*position),
            None => (candidates.len() == 1 && !is_of_another).then_some(candidates[0].0),
        }
    }
}
