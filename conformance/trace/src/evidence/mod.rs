//! The files after `--results`: what ran, and how it ended.

pub(crate) mod junit;
mod lines;
mod reports;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use wireproof_report::trace::{Notice, RuleTrace, TraceReport};
use wireproof_vectors::Format;

use crate::error::{self, Error};
use crate::scan::File;
use crate::specs::{Resolution, Resolver, Specifications};
use crate::syntax::{Document, Syntax};
use crate::{has_extension, id};

#[derive(Default)]
pub(crate) struct Evidence<'a> {
    reports: Vec<(&'a Path, reports::Results)>,
    junit: Vec<(&'a Path, Vec<junit::TestCase>)>,
    lines: Option<(&'a Path, lines::Lines)>,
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
                evidence.reports.push((file, reports::read(file, &text)?));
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
            reports::join(file, results, report, &index, specs)?;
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
