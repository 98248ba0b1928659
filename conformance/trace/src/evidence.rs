//! The files after `--results`: what ran, and how it ended.
//!
//! Of our own reports only the few fields below are read, so that any test runner can write one.

pub(crate) mod junit;
mod lines;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use wireproof_core::blame;
use wireproof_report::trace::{CaseOutcome, Kind, Notice, RuleTrace, TraceReport};
use wireproof_report::{FORMAT_VERSION, Outcome};
use wireproof_vectors::{Catalogue, Format};

use crate::error::{self, Error};
use crate::scan::File;
use crate::specs::{Resolution, Resolver, Specifications};
use crate::syntax::{Document, Syntax};
use crate::{has_extension, id};

#[derive(Default)]
pub(crate) struct Evidence<'a> {
    reports: Vec<(&'a Path, Results)>,
    junit: Vec<(&'a Path, Vec<junit::TestCase>)>,
    lines: Option<(&'a Path, lines::Lines)>,
}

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
    rules: Option<Reached>,
    #[serde(default)]
    findings: Vec<IgnoredAny>,
    problem: Option<IgnoredAny>,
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

pub(crate) fn is_result(path: &Path) -> bool {
    has_extension(path, &["xml", "json", "info", "lcov"])
}

/// The files at `paths`. A folder stands for its XML files, since Surefire writes one for each class.
pub(crate) fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let Ok(entries) = path.read_dir() else {
            files.push(path.clone());
            continue;
        };
        let inside = entries
            .map(|entry| entry.map(|it| it.path()))
            .collect::<Result<Vec<_>, _>>();
        let mut inside = inside.map_err(|error| Error::new("unreadable", path, error))?;
        inside.retain(|file| has_extension(file, &["xml"]));
        if inside.is_empty() {
            return Err(Error::new(
                "invalid",
                path,
                "this folder holds no .xml file",
            ));
        }
        inside.sort();
        files.extend(inside);
    }
    Ok(files)
}

impl<'a> Evidence<'a> {
    /// Tells the kinds of file apart by how they start.
    pub fn read(files: &'a [PathBuf]) -> Result<Self, Error> {
        let mut evidence = Self::default();
        for file in files {
            let text = error::read(file)?;
            let start = text.trim_start();
            if start.starts_with('<') {
                evidence.junit.push((file, junit::read(file, &text)?));
            } else if start.starts_with("TN:") || start.starts_with("SF:") {
                lines::read(
                    file,
                    &text,
                    &mut evidence.lines.get_or_insert((file, BTreeMap::new())).1,
                )?;
            } else {
                evidence.reports.push((file, read(file, &text)?));
            }
        }
        Ok(evidence)
    }

    pub fn has_junit(&self) -> bool {
        !self.junit.is_empty()
    }

    /// Gives each citation in a test the results of that test.
    pub fn attach(&self, files: &mut [File]) {
        if self.has_junit() {
            let cases = Vec::from_iter(self.junit.iter().flat_map(|(_, cases)| cases));
            files
                .iter_mut()
                .for_each(|file| junit::attach(&cases, file));
        }
    }

    /// Adds the results to the rules that they name, and to those that their tests cite.
    pub fn join(
        self,
        report: &mut TraceReport,
        specs: &Specifications,
        syntax: &Syntax,
        resolver: &Resolver,
    ) -> Result<(), Error> {
        let index = Index::new(&report.rules);
        for rule in &mut report.rules {
            rule.cases
                .extend(rule.references.iter().flat_map(|it| it.results.clone()));
        }
        for (file, cases) in &self.junit {
            report.with_runs = true;
            let mut named = Vec::new();
            for case in cases {
                let mentions = syntax.mentions(case.name.as_bytes());
                for resolution in mentions
                    .iter()
                    .flat_map(|it| resolver.resolve(&it.target, &it.document, &Document::Unnamed))
                {
                    match resolution {
                        Resolution::Rule(spec, rule) => {
                            named.push((&specs.0[spec].rules[rule], case.outcome()))
                        }
                        Resolution::Unknown { id, .. } if case.outcome.is_failure() => {
                            return Err(unknown_rule(file, &case.name, &id, specs));
                        }
                        _ => {}
                    }
                }
            }
            for (named, outcome) in named {
                let position = index
                    .0
                    .get(&named.id.to_uppercase())
                    .and_then(|all| all.iter().find(|(_, spec)| *spec == named.spec));
                position.inspect(|(position, _)| report.rules[*position].cases.push(outcome));
            }
        }
        for (file, results) in self.reports {
            report.with_runs |= results.results.is_some();
            report.with_campaigns |= results.targets.is_some();
            let cases = results.results.unwrap_or_default();
            refuse_unknown_rules(file, &cases, specs)?;
            join_cases(report, &index, &cases);
            join_statements(report, &cases);
            join_targets(report, &index, file, results.targets.unwrap_or_default());
        }
        if let Some((file, lines)) = &self.lines
            && !lines::attach(lines, report)
        {
            let message = "it has no line of any file that implements a rule".to_owned();
            report.notices.push(Notice {
                path: file.display().to_string(),
                message,
            });
        }
        for rule in &mut report.rules {
            rule.cases.sort_unstable();
            rule.cases.dedup();
            rule.targets.sort_unstable();
            rule.targets.dedup();
        }
        Ok(())
    }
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

fn unknown_rule(file: &Path, case: &str, rule: &str, specs: &Specifications) -> Error {
    let known = specs
        .0
        .iter()
        .flat_map(|spec| &spec.rules)
        .map(|rule| rule.id.as_str());
    let hint = id::nearest(&id::canonical(rule), known).map(|it| format!("; the nearest is {it}"));
    Error::new(
        "invalid",
        file,
        format!(
            "{case} failed and names {rule}, which is no rule{}",
            hint.unwrap_or_default()
        ),
    )
}

fn read(file: &Path, text: &str) -> Result<Results, Error> {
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
        let candidates = self.0.get(&id.to_uppercase())?;
        let is_of = |spec: &str| {
            source
                .strip_prefix(spec)
                .is_some_and(|rest| rest.starts_with(['/', '_', '-']))
        };
        let is_of_another =
            id::is_clause(&id) && Format::all().iter().any(|format| is_of(format.name()));
        match candidates.iter().find(|(_, spec)| is_of(spec)) {
            Some((position, _)) => Some(*position),
            None => (candidates.len() == 1 && !is_of_another).then_some(candidates[0].0),
        }
    }
}
