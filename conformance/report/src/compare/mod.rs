//! Several runs side by side: a rule × implementation matrix, and the choices on which they differ.

mod choices;
mod render;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use wireproof_vectors::{Catalogue, Class, Draft, Format};

use crate::rule_tally::{self, RuleHead, RuleTally};
use crate::{CaseResult, Outcome, Report, Subject, Tally, text};

pub use choices::{Choice, Split};
pub use render::{csv, markdown, render};

/// A run, with what to call it.
pub struct Entrant<'a> {
    /// A name in place of the one that the subject gave.
    pub label: Option<String>,
    /// Where the report came from; it tells apart subjects of one name.
    pub source: String,
    /// The run.
    pub report: &'a Report,
}

/// What `wireproof compare` found.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison<'a> {
    /// See [`crate::FORMAT_VERSION`].
    pub format_version: u32,
    /// One table for each format that some run judged.
    pub formats: Vec<Table<'a>>,
}

/// The implementations of one format. Every list of cells has one for each of them, in order.
#[derive(Clone, Debug, Serialize)]
pub struct Table<'a> {
    /// The format.
    pub format: Format,
    /// Its specification's title.
    pub title: &'static str,
    /// The columns.
    pub implementations: Vec<Implementation>,
    /// The rules that any of them had a case for.
    pub rules: Vec<Row<'a>>,
    /// Open points on which two of them chose differently in the same case.
    pub differences: Vec<Choice>,
    /// Rules on which two of them followed different drafts in the same case.
    pub draft_differences: Vec<Choice>,
    /// Open points on which at least two were seen, and always alike.
    pub agreements: Vec<Choice>,
}

/// A column.
#[derive(Clone, Debug, Serialize)]
pub struct Implementation {
    /// Its name and version.
    pub name: String,
    /// Its report.
    pub source: String,
    /// All its cases.
    pub tally: Tally,
    /// Its cases by conformance class.
    pub classes: BTreeMap<Class, Tally>,
    /// The draft that it follows, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// The draft that its run was pinned to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<Draft>,
    /// In how many cases it followed each draft.
    pub drafts: BTreeMap<Draft, usize>,
}

/// One rule across the implementations.
#[derive(Clone, Debug, Serialize)]
pub struct Row<'a> {
    /// The rule.
    #[serde(flatten)]
    pub rule: RuleHead,
    /// How each stands on it.
    pub cells: Vec<RuleTally>,
    /// Its cases by ID, with each one's result; for the page.
    #[serde(skip)]
    pub cases: BTreeMap<&'a str, Vec<Option<&'a CaseResult>>>,
}

impl Row<'_> {
    /// Whether any implementation breaks or misses the rule.
    pub fn has_faults(&self) -> bool {
        self.cells.iter().any(|cell| cell.failed + cell.warned > 0)
    }
}

impl<'a> Comparison<'a> {
    /// Puts runs side by side.
    pub fn new(entrants: &[Entrant<'a>]) -> Self {
        let formats = Format::all()
            .iter()
            .filter_map(|&format| Table::new(format, entrants))
            .collect();
        Self {
            format_version: crate::FORMAT_VERSION,
            formats,
        }
    }
}

impl<'a> Table<'a> {
    fn new(format: Format, entrants: &[Entrant<'a>]) -> Option<Self> {
        let judged = |entrant: &&Entrant| {
            entrant
                .report
                .results_of(format)
                .any(|result| result.verdict.outcome != Outcome::Skip)
        };
        entrants.iter().find(judged)?;
        let entrants: Vec<&Entrant> = entrants
            .iter()
            .filter(|entrant| entrant.report.results_of(format).next().is_some())
            .collect();
        let indexes: Vec<_> = entrants
            .iter()
            .map(|entrant| rule_tally::by_rule(entrant.report.results_of(format)))
            .collect();
        let heads = rule_tally::heads(
            format,
            indexes.iter().flat_map(|index| index.keys().copied()),
        );
        let cases = side_by_side(
            entrants
                .iter()
                .map(|entrant| entrant.report.results_of(format))
                .collect(),
        );
        let row = |rule: RuleHead| {
            let results = || {
                indexes
                    .iter()
                    .map(|index| index.get(rule.id.as_str()).map_or(&[][..], Vec::as_slice))
            };
            let cells = results()
                .map(|results| RuleTally::of(&rule.id, results))
                .collect();
            let ids = results().flatten().map(|&result| result.id.as_str());
            Row {
                cells,
                cases: ids.map(|id| (id, cases[id].clone())).collect(),
                rule,
            }
        };
        let rules = heads.into_iter().map(row).collect();
        let (differences, agreements) = choices::open_points(format, &cases)
            .into_iter()
            .partition(Choice::differs);
        Some(Self {
            format,
            title: &Catalogue::builtin(format).title,
            implementations: implementations(format, &entrants),
            rules,
            differences,
            draft_differences: choices::drafts(format, &cases)
                .into_iter()
                .filter(Choice::differs)
                .collect(),
            agreements,
        })
    }
}

type Cases<'a> = BTreeMap<&'a str, Vec<Option<&'a CaseResult>>>;

fn side_by_side<'a>(runs: Vec<impl Iterator<Item = &'a CaseResult>>) -> Cases<'a> {
    let (mut cases, count) = (Cases::new(), runs.len());
    for (column, results) in runs.into_iter().enumerate() {
        for result in results {
            cases.entry(&result.id).or_insert_with(|| vec![None; count])[column] = Some(result);
        }
    }
    cases
}

fn implementations(format: Format, entrants: &[&Entrant]) -> Vec<Implementation> {
    let implementation = |entrant: &&Entrant| {
        let subject = entrant
            .report
            .subjects
            .iter()
            .find(|subject| subject.format == format);
        let own_name = subject.map(Subject::title);
        Implementation {
            name: entrant
                .label
                .clone()
                .or(own_name)
                .unwrap_or_else(|| entrant.source.clone()),
            source: entrant.source.clone(),
            pinned: subject.and_then(|subject| subject.draft),
            drafts: Draft::ALL
                .iter()
                .map(|&draft| (draft, entrant.report.cases_following(format, draft)))
                .collect(),
            tally: Tally::of(entrant.report.results_of(format)),
            classes: entrant.report.classes(format).into_iter().collect(),
            draft: subject.and_then(|subject| text::draft_followed(entrant.report, subject)),
        }
    };
    let mut all: Vec<Implementation> = entrants.iter().map(implementation).collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    all.iter()
        .for_each(|one| *uses.entry(one.name.clone()).or_default() += 1);
    for one in all.iter_mut().filter(|one| uses[&one.name] > 1) {
        one.name = format!("{} ({})", one.name, one.source);
    }
    all
}
