//! The page of a trace.

use std::collections::{HashMap, HashSet};

use minijinja::{Value, context};

use super::{Row, render, sections, spec_text, tone};
use crate::trace::{
    Check, Kind, Reference, RuleTrace, SpecInfo, SpecText, StatementTrace, Status, Totals,
    TraceReport,
};

/// The page of a trace. References that have a `context` show it.
pub fn trace(report: &TraceReport) -> String {
    let totals = report.totals();
    let is_sound = [Check::Coverage, Check::Dangling, Check::Drift]
        .iter()
        .all(|&check| report.failure(check).is_none());
    let is_failing = report
        .rules
        .iter()
        .any(|rule| rule.status == Status::Failing);
    let dangling = report.dangling.iter().map(|it| context! { place => it.at.place(), text => it.at.text, explanation => it.explanation() });
    let drift = report
        .drift
        .iter()
        .map(|it| context! { phrase => it.change.phrase(), ..Value::from_serialize(it) });
    let data = context! {
        status => if is_sound { "covered" } else if is_failing { "failing" } else { "partial" },
        share => totals.share(),
        sentence => totals.sentence(),
        basis => report.basis(),
        with_runs => report.with_runs,
        boards => Vec::from_iter(report.specs.iter().map(|spec| board(report, spec))),
        dangling => Vec::from_iter(dangling),
        drift => Vec::from_iter(drift),
        problems => report.problems,
        idle_waivers => report.idle_waivers,
        broad => report.broad,
        never_ran => Vec::from_iter(report.never_ran().map(|(rule, at)| context! { id => rule.id, place => at.place(), text => at.text })),
        notices => report.notices,
        other_documents => report.other_documents(),
    };
    render("trace.html", data)
}

fn board(report: &TraceReport, spec: &SpecInfo) -> Value {
    let totals = Totals::of(report.rules_of(&spec.name));
    let rules: HashMap<&str, &RuleTrace> = report
        .rules_of(&spec.name)
        .map(|rule| (rule.id.as_str(), rule))
        .collect();
    context! {
        scope => spec.name,
        title => spec.title,
        totals,
        share => totals.share(),
        sections => sections(report.rules_of(&spec.name).map(row)),
        texts => Vec::from_iter(spec.texts.iter().map(|text| coloured_text(text, &rules))),
    }
}

fn row(rule: &RuleTrace) -> Row {
    let outcomes: HashMap<&str, _> = rule
        .cases
        .iter()
        .map(|case| (case.id.as_str(), case.outcome))
        .collect();
    let reference = |reference: &Reference| {
        let (first, text) = reference
            .context
            .as_ref()
            .map_or((reference.line, &reference.text), |(first, text)| {
                (*first, text)
            });
        let indent = text
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| line.bytes().take_while(|&byte| byte == b' ').count())
            .min();
        let lines: Vec<&str> = text
            .lines()
            .map(|line| line.get(indent.unwrap_or(0)..).unwrap_or_default())
            .collect();
        let outcome = reference
            .case
            .as_deref()
            .and_then(|case| outcomes.get(case));
        context! { first, lines, outcome, remark => reference.remark(), place => reference.place(), line => reference.line, case => reference.case }
    };
    let failed = |it: &Reference| {
        it.case
            .as_deref()
            .and_then(|case| outcomes.get(case))
            .is_some_and(|outcome| outcome.is_failure())
    };
    let of_kind = |&kind: &Kind| {
        let mut references: Vec<&Reference> = rule
            .references
            .iter()
            .filter(|it| it.kind == kind)
            .collect();
        references.sort_by_key(|it| !failed(it));
        context! { kind, references => Vec::from_iter(references.into_iter().map(reference)) }
    };
    let in_tree: HashSet<_> = rule
        .references
        .iter()
        .filter_map(|reference| reference.case.as_ref())
        .collect();
    let data = context! {
        summary => rule.summary,
        level => rule.level,
        input => rule.input,
        untestable => rule.untestable,
        waived => rule.waived,
        gaps => rule.gaps,
        statements => Vec::from_iter(rule.statements.iter().map(statement)),
        statement_counts => rule.statement_counts(),
        targets => rule.targets,
        passed => rule.passed(),
        ran => rule.cases.len(),
        kinds => Vec::from_iter(Kind::ALL.iter().map(of_kind)),
        other_cases => Vec::from_iter(rule.cases.iter().filter(|case| !in_tree.contains(&case.id))),
    };
    Row {
        id: rule.id.clone(),
        section: rule.section.clone(),
        status: rule.status.name(),
        verdict: rule.verdict(),
        data,
    }
}

fn statement(statement: &StatementTrace) -> Value {
    let references = statement.references.iter();
    let references = references.map(|it| context! { kind => it.kind, place => it.place(), case => it.case, remark => it.remark() });
    context! {
        level => statement.level,
        text => statement.text,
        status => statement.status,
        verdict => statement.verdict(),
        untestable => statement.untestable,
        references => Vec::from_iter(references),
    }
}

fn coloured_text(text: &SpecText, known: &HashMap<&str, &RuleTrace>) -> Value {
    const WORST_FIRST: [Status; 6] = [
        Status::Failing,
        Status::Missing,
        Status::Partial,
        Status::Waived,
        Status::Covered,
        Status::Untestable,
    ];
    let passages = text.passages.iter().map(|passage| {
        let stated = || passage.rules.iter().filter_map(|id| known.get(id.as_str()));
        let rules = Vec::from_iter(stated().map(|rule| (rule.id.as_str(), rule.status)));
        let highlight = |it: &StatementTrace| {
            let span = &it.source.as_ref().filter(|source| source.path == text.path)?.span;
            let range = span.start.checked_sub(passage.start)?..span.end - passage.start;
            let tag = format!("<mark class=\"{}\" title=\"{}: {}\">", tone(it.status.name()), it.level, it.verdict());
            Some((range, tag))
        };
        let statements = stated().take(1).flat_map(|rule| &rule.statements);
        let highlights = Vec::from_iter(statements.filter_map(highlight));
        let status = WORST_FIRST
            .iter()
            .find(|&&status| rules.iter().any(|rule| rule.1 == status));
        context! { rules, status, markup => spec_text::markup(&passage.text, text.markdown, &highlights) }
    });
    context! { path => text.path, markdown => text.markdown, passages => Vec::from_iter(passages) }
}
