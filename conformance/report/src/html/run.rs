//! The page of a run.

use std::collections::{BTreeMap, HashMap};

use minijinja::{Value, context};
use wireproof_vectors::{Case, Catalogue};

use super::{Row, clip, render, sections};
use crate::rule_tally::{self, RuleHead, RuleTally};
use crate::{CaseResult, Outcome, Report, Subject, Tally, text};

/// The page of a run. `cases` supply the input and the expected outcome of each result.
pub fn run(report: &Report, cases: &[&Case]) -> String {
    let definitions = Definitions::new(cases);
    let mut topics: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
    for result in &report.results {
        topics
            .entry(result.id.rsplit_once('/').map_or("", |(topic, _)| topic))
            .or_default()
            .push(result);
    }
    let topics = topics.into_iter().map(|(name, results)| {
        let tally = Tally::of(results.iter().copied());
        let cases: Vec<Value> = results
            .iter()
            .map(|result| context! { definition => definitions.of(&result.id), ..case(result) })
            .collect();
        context! { name, counts => text::counts(&tally), status => status(&tally), cases }
    });
    let causes = report.causes().into_iter().map(|cause| {
        context! { first => case(cause.first), features => cause.features, others => Vec::from_iter(cause.others.iter().map(|other| &other.id)) }
    });
    let surprises = report
        .results
        .iter()
        .filter(|result| result.is_unexpected_pass())
        .map(|result| &result.id);
    let exits = report.bad_exits.iter().filter(|exit| !exit.known);
    let exits = exits.map(|exit| context! { first => case(exit), others => [(); 0] });
    let skips = report
        .subjects
        .iter()
        .flat_map(|it| report.skips(it.format));
    let skips = skips.map(|skips| {
        context! {
            reason => clip(skips.reason),
            advice => skips.advice(),
            outcome => if skips.are_incomplete() { "incomplete" } else { "skip" },
            cases => Vec::from_iter(skips.cases.iter().map(|case| &case.id)),
        }
    });
    let status = if report.succeeded() { "pass" } else { "fail" };
    let (first, rest) = report.headline().split_at(1);
    let headline = first.to_owned() + &rest.to_lowercase();
    let data = context! {
        status,
        headline,
        counts => text::conclusion(report),
        skips => Vec::from_iter(skips),
        boards => Vec::from_iter(report.subjects.iter().map(|subject| board(report, subject))),
        causes => Vec::from_iter(causes.chain(exits)),
        unexpected_passes => Vec::from_iter(surprises),
        cut_short => report.cut_short,
        stale_baseline => report.stale_baseline,
        topics => Vec::from_iter(topics),
    };
    render("run.html", data)
}

fn board(report: &Report, subject: &Subject) -> Value {
    let catalogue = Catalogue::builtin(subject.format);
    let index = rule_tally::by_rule(report.results_of(subject.format));
    let row = |rule: RuleHead| {
        let mut results = index[rule.id.as_str()].clone();
        results.sort_by_key(|result| result.verdict.failure.is_none());
        let tally = RuleTally::of(&rule.id, &results);
        let cases = results.iter().map(|it| {
            context! { id => it.id, outcome => it.verdict.outcome, broken => it.main_rule() }
        });
        let data = context! { cases => Vec::from_iter(cases), ..Value::from_serialize(&rule) };
        Row {
            status: tally.outcome,
            verdict: tally.words(),
            id: rule.id,
            section: rule.section,
            data,
        }
    };
    let heads = rule_tally::heads(subject.format, index.keys().copied());
    let choices = report
        .open_points(subject.format)
        .into_iter()
        .map(|(id, seen)| {
            context! { id, seen, summary => catalogue.open_point(id).map(|point| &point.summary) }
        });
    context! {
        scope => subject.format,
        title => catalogue.title,
        subject,
        classes => classes(report.classes(subject.format)),
        draft => text::draft_followed(report, subject),
        choices => Vec::from_iter(choices),
        sections => sections(heads.into_iter().map(row)),
    }
}

pub(super) fn classes(
    classes: impl IntoIterator<Item = (wireproof_vectors::Class, Tally)>,
) -> Vec<Value> {
    let class = |(name, tally): (_, Tally)| context! { name, tally, verdict => tally.verdict(), counts => text::counts(&tally) };
    classes.into_iter().map(class).collect()
}

fn status(tally: &Tally) -> &'static str {
    match tally.verdict() {
        "fails" => "fail",
        "incomplete" => "incomplete",
        "passes" if tally.warned > 0 => "warn",
        "passes" => "pass",
        _ => "skip",
    }
}

/// A result, with the subject's text cut to size.
pub(super) fn case(result: &CaseResult) -> Value {
    let outcome = result.verdict.outcome;
    let failure = result.verdict.failure.as_ref().map(|failure| {
        let differ = failure.expected != failure.actual;
        context! {
            cause => clip(&failure.cause),
            message => clip(&failure.message),
            member => failure.member.as_deref().map(clip),
            input => clip(&failure.input),
            transcript => clip(&failure.transcript),
            expected => differ.then(|| clip(&failure.expected)),
            actual => differ.then(|| clip(&failure.actual)),
            stderr => clip(&failure.stderr),
        }
    });
    context! {
        id => result.id,
        format => result.format,
        rules => result.rules,
        broken => result.main_rule(),
        why => result.why,
        rule_summary => result.main_rule_summary(),
        level => result.level,
        history => text::history(result),
        outcome => if result.verdict.incomplete.is_some() { "incomplete" } else { outcome.name() },
        status => if outcome.is_failure() || result.verdict.is_declined() { Outcome::Fail } else { outcome },
        known => result.known,
        failure,
        skipped => result.verdict.skipped.as_deref().map(clip),
        members => result.verdict.members,
        observed => result.verdict.observed,
        follows => result.verdict.follows,
        rerun => result.rerun,
    }
}

/// Cases as their files spell them.
pub(super) struct Definitions<'a>(HashMap<&'a str, &'a Case>);

impl<'a> Definitions<'a> {
    pub fn new(cases: &[&'a Case]) -> Self {
        Self(cases.iter().map(|&case| (case.id.as_str(), case)).collect())
    }

    /// The input and outcomes, without the fields that the page shows anyway.
    pub fn of(&self, id: &str) -> Option<String> {
        let text = self.0.get(id)?.to_toml();
        let shown = [
            "[[case]]", "id = ", "class = ", "level = ", "rules = ", "why = ",
        ];
        let body: Vec<&str> = text
            .lines()
            .skip_while(|line| shown.iter().any(|start| line.starts_with(start)))
            .collect();
        Some(clip(body.join("\n").trim()))
    }
}
