//! The page of a campaign.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use wireproof_vectors::{Catalogue, Format, Rule};

use super::{Row, clip, render, sections};
use crate::campaign::{CampaignReport, Finding, Lines, TargetReport};
use crate::visible;

/// The page of a campaign. `input` gives the bytes of a finding, if they can still be read.
pub fn campaign(report: &CampaignReport, input: impl Fn(&Finding) -> Option<Vec<u8>>) -> String {
    let mut reached: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for target in &report.targets {
        target
            .rules
            .iter()
            .for_each(|rule| reached.entry(rule).or_default().push(&target.name));
    }
    let has_target = |format: &&Format| {
        report
            .targets
            .iter()
            .any(|target| target.name.starts_with(format.name()))
    };
    let reached_one = |format: &&Format| {
        Catalogue::builtin(**format)
            .rules
            .iter()
            .any(|rule| reached.contains_key(rule.id.as_str()))
    };
    let all = Format::all();
    let formats = all
        .iter()
        .filter(|format| reached_one(format) || (!reached.is_empty() && has_target(format)));
    let findings = report
        .targets
        .iter()
        .flat_map(|target| target.findings.iter().map(move |finding| (target, finding)));
    let findings = findings.map(|(target, finding)| {
        let bytes = input(finding).map(|bytes| visible::bytes(&bytes));
        context! { target => target.name, bytes, log => clip(&finding.log), ..Value::from_serialize(finding) }
    });
    let (status, headline) = match (report.judged_anything(), report.succeeded()) {
        _ if report.interrupted => ("fail", "Cut short"),
        (false, _) => ("fail", "Nothing was fuzzed"),
        (true, false) => ("fail", "Fail"),
        (true, true) => ("pass", "No new findings"),
    };
    let data = context! {
        status,
        headline,
        compiler => report.compiler,
        sanitizer => report.sanitizer,
        seed => report.seed,
        executions => grouped(report.targets.iter().map(|target| target.executions).fold(0, u64::saturating_add)),
        targets => Vec::from_iter(report.targets.iter().map(target)),
        lines => report.lines.totals(),
        files => Vec::from_iter(report.lines.0.iter().map(|(name, lines)| file(name, lines))),
        findings => Vec::from_iter(findings),
        boards => Vec::from_iter(formats.map(|&format| board(format, &reached))),
    };
    render("campaign.html", data)
}

fn target(target: &TargetReport) -> Value {
    let (status, verdict) = match &target.problem {
        Some(_) => ("fail", "broken"),
        None if target.findings.iter().any(|finding| !finding.known) => ("fail", "findings"),
        None if target.findings.is_empty() => ("pass", "clean"),
        None => ("known", "known"),
    };

    context! {
        status,
        verdict,
        name => target.name,
        rules => target.rules,
        corpus => target.corpus,
        lines => target.lines,
        growth => growth(target),
        seconds => format!("{:.0}", target.seconds),
        figures => [grouped(target.executions), grouped(target.rate() as u64), grouped(target.edges)],
        useful => target.useful.map(|share| format!("{:.0}%", share * 100.0)),
        problem => target.problem.as_ref().map(|problem| context! { summary => problem.summary, log => clip(&problem.log) }),
    }
}

/// The edges over time, as a path of steps in a box of 100 by 100.
fn growth(target: &TargetReport) -> Option<Value> {
    let &(last, _) = target.growth.last()?;
    let step = |&(seconds, edges): &(f64, u64)| {
        let height = edges as f64 / target.edges.max(1) as f64;
        format!(
            "H{:.2}V{:.1}",
            100.0 * seconds / target.seconds.max(0.01),
            100.0 - 96.0 * height
        )
    };
    let steps = String::from_iter(target.growth.iter().map(step));
    Some(context! { path => format!("M0 100{steps}H100"), last => format!("{last:.0}") })
}

fn file(name: &str, lines: &BTreeMap<u32, u64>) -> Value {
    let counts = Vec::from_iter(lines);
    let runs = counts.chunk_by(|a, b| (*a.1 == 0) == (*b.1 == 0));
    let missed = runs.filter_map(|run| match run {
        [(line, 0)] => Some(line.to_string()),
        [(first, 0), .., (last, _)] => Some(format!("{first}–{last}")),
        _ => None,
    });
    context! { name, reached => Lines::reached(lines), all => lines.len(), missed => Vec::from_iter(missed).join(", ") }
}

/// The rules about input bytes, and any others that were reached.
fn board(format: Format, reached: &BTreeMap<&str, Vec<&str>>) -> Value {
    let catalogue = Catalogue::builtin(format);
    let is_reached = |rule: &Rule| reached.contains_key(rule.id.as_str());
    let is_wanted = |rule: &Rule| rule.input && rule.untestable.is_none();
    let wanted = || catalogue.rules.iter().filter(|rule| is_wanted(rule));
    let shown = catalogue
        .rules
        .iter()
        .filter(|rule| is_reached(rule) || is_wanted(rule));
    let rows = shown.map(|rule| {
        let status = if is_reached(rule) { "reached" } else { "unreached" };
        let data = context! { level => rule.level, summary => rule.summary, targets => reached.get(rule.id.as_str()) };
        Row { id: rule.id.clone(), section: rule.section.clone(), status, verdict: status.to_owned(), data }
    });
    context! {
        scope => format,
        title => catalogue.title,
        wanted => wanted().count(),
        reached => wanted().filter(|rule| is_reached(rule)).count(),
        sections => sections(rows),
    }
}

/// `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
