//! Decides what each rule and statement has, lacks and is excused.

use wireproof_report::Outcome;
use wireproof_report::trace::{
    CaseOutcome, Kind, Need, Reference, RuleTrace, StatementTrace, Status, TraceReport, Waived,
};

use crate::waivers::WaivedRules;

/// Fuzz targets report whole rules, so a statement needs no fuzzing.
const STATEMENT_NEEDS: [Need; 2] = [Need::Implementation, Need::Test];

/// Which kinds of results were given.
#[derive(Clone, Copy)]
struct Basis {
    runs: bool,
    campaigns: bool,
}

pub(crate) fn judge(report: &mut TraceReport, waivers: &[WaivedRules]) {
    let basis = Basis {
        runs: report.with_runs,
        campaigns: report.with_campaigns,
    };
    // For each waiver, whether it met a rule at all, and whether it was of use.
    let mut usage = vec![(false, false); waivers.len()];
    for rule in &mut report.rules {
        let is_implemented = rule
            .references
            .iter()
            .any(|it| !it.quotes && basis.shows(it, Need::Implementation));
        for statement in &mut rule.statements {
            statement.untestable = statement
                .untestable
                .take()
                .or_else(|| rule.untestable.clone());
            basis.weigh(statement, is_implemented);
        }
        rule.met = Need::ALL
            .iter()
            .copied()
            .filter(|&need| basis.has(rule, need))
            .collect();
        let needed = |need: &Need| rule.untestable.is_none() && (rule.input || *need != Need::Fuzz);
        rule.gaps = Need::ALL
            .iter()
            .copied()
            .filter(|need| needed(need) && !rule.met.contains(need))
            .collect();
        apply_exceptions(rule);
        for (waiver, (applies, used)) in waivers.iter().zip(&mut usage) {
            if waiver
                .rules
                .contains(&(rule.spec.as_str(), rule.id.as_str()))
            {
                // Without results, a cited test may be the very one that is excused for not passing.
                let unknowable = |need: &Need| match need {
                    Need::Implementation => false,
                    Need::Test => !basis.runs,
                    Need::Fuzz => !basis.campaigns && rule.input,
                };
                *applies = true;
                *used |= waiver.needs.iter().all(unknowable);
                *used |= waive(rule, waiver.needs, waiver.reason);
            }
        }
        for statement in &mut rule.statements {
            statement.status = statement_status(statement);
        }
        rule.status = rule_status(rule);
    }
    let idle = waivers
        .iter()
        .zip(usage)
        .filter(|(_, (applies, used))| *applies && !used);
    report.idle_waivers = idle.map(|(waiver, _)| waiver.entry.to_owned()).collect();
}

impl Basis {
    /// Whether a reference is evidence of a need.
    fn shows(self, reference: &Reference, need: Need) -> bool {
        match (need, reference.kind) {
            (Need::Implementation, Kind::Implementation)
            | (Need::Implementation | Need::Test, Kind::Implication) => true,
            (Need::Test, Kind::Test | Kind::Vector) if self.runs => {
                reference.results.iter().any(passed)
            }
            (Need::Test, Kind::Test | Kind::Vector) => !reference.ignored,
            (Need::Fuzz, Kind::Fuzz) => !self.campaigns && !reference.ignored,
            _ => false,
        }
    }

    fn weigh(self, statement: &mut StatementTrace, rule_is_implemented: bool) {
        let references = &statement.references;
        let has = |need: Need, or_excepted: bool| {
            let counts =
                |it: &&Reference| self.shows(it, need) || or_excepted && it.kind == Kind::Exception;
            let is_quoted = covers(statement, references.iter().filter(counts));
            match need {
                // Code cannot quote what only a catalogue has.
                Need::Implementation => {
                    is_quoted || statement.source.is_none() && rule_is_implemented
                }
                _ => {
                    (is_quoted || statement.cases.iter().any(passed))
                        && !has_failed(statement)
                        && !never_ran(references)
                }
            }
        };
        let met = STATEMENT_NEEDS
            .into_iter()
            .filter(|&need| has(need, false))
            .collect();
        let gaps = STATEMENT_NEEDS
            .into_iter()
            .filter(|&need| statement.untestable.is_none() && !has(need, true))
            .collect();
        (statement.met, statement.gaps) = (met, gaps);
    }

    fn has(self, rule: &RuleTrace, need: Need) -> bool {
        if need == Need::Fuzz {
            return !rule.targets.is_empty()
                || rule.references.iter().any(|it| self.shows(it, need));
        }
        if need == Need::Test && (rule.failed() > 0 || never_ran(&rule.references)) {
            return false;
        }
        let is_divided = rule.statements.iter().any(|it| it.source.is_some());
        let mut quoting = rule.references.iter().filter(|it| is_divided && it.quotes);
        // Whoever quotes for a need is held to every statement, whatever cites the whole rule besides.
        let by_statement = quoting.any(|it| match it.kind {
            Kind::Todo | Kind::Implication => need == Need::Implementation,
            _ => self.shows(it, need),
        });
        let in_each = rule.statements.iter().all(|it| !it.gaps.contains(&need))
            && rule.statements.iter().any(|it| it.met.contains(&need));
        let as_a_whole = rule
            .references
            .iter()
            .any(|it| !(is_divided && it.quotes) && self.shows(it, need))
            || need == Need::Test && rule.passed() > 0;
        in_each || !by_statement && as_a_whole
    }
}

fn passed(case: &CaseOutcome) -> bool {
    case.outcome == Outcome::Pass
}

fn has_failed(statement: &StatementTrace) -> bool {
    let results = statement.references.iter().flat_map(|it| &it.results);
    results
        .chain(&statement.cases)
        .any(|it| it.outcome.is_failure())
}

/// Whether no line that implements it ran, so that no test can have tried it.
fn never_ran(references: &[Reference]) -> bool {
    let mut lines = references
        .iter()
        .filter(|it| it.kind == Kind::Implementation)
        .peekable();
    lines.peek().is_some() && lines.all(|it| it.ran == Some(false))
}

/// Whether the references, together, leave out none of a statement's words.
fn covers<'a>(statement: &StatementTrace, references: impl Iterator<Item = &'a Reference>) -> bool {
    let count = statement.source.as_ref().map_or(1, |source| source.words);
    let mut parts = Vec::from_iter(references.map(|it| it.words.clone().unwrap_or(0..count)));
    parts.sort_by_key(|part| part.start);
    parts.iter().fold(0, |reach, part| {
        if part.start <= reach {
            reach.max(part.end)
        } else {
            reach
        }
    }) >= count
}

/// An exception to the whole rule, or to each of its statements, is a waiver.
fn apply_exceptions(rule: &mut RuleTrace) {
    let exceptions = || {
        rule.references
            .iter()
            .filter(|it| it.kind == Kind::Exception)
    };
    let Some(exception) = exceptions().min_by_key(|it| it.quotes) else {
        return;
    };
    let in_each = |need: &Need| {
        let is_excepted = |it: &StatementTrace| {
            !it.gaps.contains(need) && !it.met.contains(&Need::Implementation)
        };
        !rule.statements.is_empty() && rule.statements.iter().all(is_excepted)
    };
    let needs = Vec::from_iter(
        Need::ALL
            .iter()
            .copied()
            .filter(|need| !exception.quotes || in_each(need)),
    );
    let reason = exception
        .reason
        .clone()
        .unwrap_or_else(|| format!("An exception at {}", exception.place()));
    waive(rule, &needs, &reason);
}

/// Excuses those of the `needs` that the rule lacks, in its statements too, and says if there were any.
fn waive(rule: &mut RuleTrace, needs: &[Need], reason: &str) -> bool {
    let excused = Vec::from_iter(rule.gaps.extract_if(.., |need| needs.contains(need)));
    for statement in &mut rule.statements {
        statement.gaps.retain(|need| !excused.contains(need));
    }
    rule.waived.extend(excused.iter().map(|&need| Waived {
        need,
        reason: reason.to_owned(),
    }));
    !excused.is_empty()
}

fn statement_status(statement: &StatementTrace) -> Status {
    let is_cited = statement
        .references
        .iter()
        .any(|it| !matches!(it.kind, Kind::Doc | Kind::Todo) && !it.ignored);
    match statement.gaps[..] {
        _ if statement.untestable.is_some() => Status::Untestable,
        [] if statement.met == STATEMENT_NEEDS => Status::Covered,
        [] => Status::Waived,
        [.., Need::Test] if has_failed(statement) => Status::Failing,
        _ if statement.met.is_empty() && !is_cited => Status::Missing,
        _ => Status::Partial,
    }
}

fn rule_status(rule: &RuleTrace) -> Status {
    let is_begun = rule
        .statements
        .iter()
        .any(|it| matches!(it.status, Status::Covered | Status::Partial));
    match rule.gaps[..] {
        _ if rule.untestable.is_some() => Status::Untestable,
        [] if rule.waived.is_empty() => Status::Covered,
        [] => Status::Waived,
        _ if rule.failed() > 0 && rule.gaps.contains(&Need::Test) => Status::Failing,
        _ if rule.met.is_empty() && !(is_begun && rule.references.iter().any(|it| it.quotes)) => {
            Status::Missing
        }
        _ => Status::Partial,
    }
}
