//! The JSON of a run or a campaign. Only the few fields below are read, so that any test runner can write one.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use wireproof_core::blame;
use wireproof_report::trace::{CaseOutcome, Kind, Notice, RuleTrace, TraceReport};
use wireproof_report::{FORMAT_VERSION, Outcome};
use wireproof_vectors::{Catalogue, Format};

use super::{Index, unknown_rule};
use crate::specs::Specifications;
use crate::{Error, id};

#[derive(Deserialize)]
pub(super) struct Results {
    format_version: Option<u32>,
    results: Option<Vec<Case>>,
    targets: Option<Vec<Target>>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    rules: Vec<String>,
    #[serde(default)]
    statements: Vec<String>,
    outcome: Outcome,
    failure: Option<Failure>,
}

impl Case {
    fn named_rule(&self) -> Option<&str> {
        self.failure.as_ref()?.rule.as_deref()
    }
}

#[derive(Deserialize)]
struct Failure {
    rule: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    executions: u64,
    #[serde(default)]
    rules: Vec<String>,
    #[serde(default)]
    findings: Vec<IgnoredAny>,
    problem: Option<IgnoredAny>,
}

pub(super) fn join(
    file: &Path,
    results: Results,
    report: &mut TraceReport,
    index: &Index,
    specs: &Specifications,
) -> Result<(), Error> {
    report.with_runs |= results.results.is_some();
    report.with_campaigns |= results.targets.is_some();
    let cases = results.results.unwrap_or_default();
    refuse_unknown_rules(file, &cases, specs)?;
    join_cases(report, index, &cases);
    join_statements(report, &cases);
    join_targets(report, index, file, results.targets.unwrap_or_default());
    Ok(())
}

fn join_cases(report: &mut TraceReport, index: &Index, cases: &[Case]) {
    for case in cases {
        for (rule, outcome) in blame::outcomes(&case.rules, case.named_rule(), case.outcome) {
            if let Some(rule) = index.find(rule, &case.id) {
                let id = case.id.clone();
                report.rules[rule].cases.push(CaseOutcome { id, outcome });
            }
        }
    }
}

/// A result tests the statements that it names, and those that its case names in the tree.
fn join_statements(report: &mut TraceReport, results: &[Case]) {
    let mut cases_of: HashMap<&str, Vec<&str>> = HashMap::new();
    for case in results {
        for statement in &case.statements {
            cases_of.entry(statement).or_default().push(&case.id);
        }
    }
    let outcomes: HashMap<&str, Outcome> = results
        .iter()
        .map(|it| (it.id.as_str(), it.outcome))
        .collect();
    for rule in &mut report.rules {
        for statement in &mut rule.statements {
            let listed = statement
                .id
                .as_deref()
                .and_then(|id| cases_of.get(id))
                .into_iter()
                .flatten()
                .copied();
            let ids = listed.chain(
                statement
                    .references
                    .iter()
                    .filter_map(|it| it.case.as_deref()),
            );
            let cases = ids.filter_map(|id| {
                Some(CaseOutcome {
                    id: id.to_owned(),
                    outcome: *outcomes.get(id)?,
                })
            });
            // A failure that is not held against the rule is not held against its statement.
            statement
                .cases
                .extend(cases.filter(|it| !it.outcome.is_failure() || rule.cases.contains(it)));
            statement.cases.sort_unstable();
            statement.cases.dedup();
        }
    }
}

fn join_targets(report: &mut TraceReport, index: &Index, file: &Path, targets: Vec<Target>) {
    for target in targets.into_iter().filter(|target| target.executions > 0) {
        if !target.findings.is_empty() || target.problem.is_some() {
            let message = format!(
                "the target {} crashed or did not finish, so it fuzzed no rule",
                target.name
            );
            report.notices.push(Notice {
                path: file.display().to_string(),
                message,
            });
            continue;
        }
        let listed = target.rules;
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

/// A failure under a mistyped rule would count against none.
fn refuse_unknown_rules(file: &Path, cases: &[Case], specs: &Specifications) -> Result<(), Error> {
    let traced = specs
        .0
        .iter()
        .flat_map(|spec| &spec.rules)
        .map(|rule| &rule.id);
    let known: std::collections::HashSet<String> = traced.map(|id| id.to_uppercase()).collect();
    for case in cases.iter().filter(|case| case.outcome.is_failure()) {
        let is_known = |rule: &str| {
            let id = id::canonical(rule);
            let of_its_format = |it: &Format| !id::is_clause(&id) || case.id.starts_with(it.name());
            let mut formats = Format::all().into_iter().filter(of_its_format);
            known.contains(&id.to_uppercase())
                || formats.any(|it| Catalogue::builtin(it).rule(&id).is_some())
        };
        let mut named = case
            .rules
            .iter()
            .map(String::as_str)
            .chain(case.named_rule());
        if let Some(rule) = named.find(|rule| !is_known(rule)) {
            return Err(unknown_rule(file, &case.id, rule, specs));
        }
    }
    Ok(())
}

pub(super) fn read(file: &Path, text: &str) -> Result<Results, Error> {
    let invalid = |message: String| Error::new("invalid", file, message);
    let results: Results = serde_json::from_str(text).map_err(|error| {
        invalid(format!(
            "neither JUnit XML, LCOV, nor the JSON report of a run or a campaign: {error}"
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
