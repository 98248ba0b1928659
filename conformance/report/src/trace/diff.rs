//! What one trace gained and lost against another.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use serde::Serialize;

use super::tables::{MARK, list};
use super::{Dangling, Need, RuleTrace, StatementTrace, Status, Totals, TraceReport};
use crate::text::{BAD, DOUBTFUL, GOOD};
use crate::visible::text_line;

/// The difference between two traces. Lines that only moved are no difference.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// See [`crate::FORMAT_VERSION`].
    pub format_version: u32,
    /// Rules that have something new.
    pub gained: Vec<RuleDiff>,
    /// Rules that lost something or have a new gap.
    pub lost: Vec<RuleDiff>,
    /// Statements that have something new.
    pub statements_gained: Vec<RuleDiff>,
    /// Statements that lost something.
    pub statements_lost: Vec<RuleDiff>,
    /// Rules that only the old trace has.
    pub removed: Vec<String>,
    /// Dangling references that only the new trace has.
    pub new_dangling: Vec<Dangling>,
    /// Those that only the old one has.
    pub mended_dangling: Vec<Dangling>,
    /// The old totals.
    pub before: Totals,
    /// The new totals.
    pub after: Totals,
    /// Whether one was joined with results of a kind that the other lacks.
    pub unlike_evidence: bool,
}

/// A gain or a loss of one rule, or of one of its statements.
#[derive(Clone, Debug, Serialize)]
pub struct RuleDiff {
    /// The rule.
    pub id: String,
    /// Its specification.
    pub spec: String,
    /// The statement's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// What came or went.
    pub needs: Vec<Need>,
    /// Its old status, unless it is new.
    pub before: Option<Status>,
    /// Its new status.
    pub after: Status,
}

impl Diff {
    /// Compares two traces.
    pub fn new(old: &TraceReport, new: &TraceReport) -> Self {
        let mut old_rules: HashMap<_, &RuleTrace> = old
            .rules
            .iter()
            .map(|rule| ((&rule.spec, &rule.id), rule))
            .collect();
        let (mut gained, mut lost) = (Vec::new(), Vec::new());
        let (mut statements_gained, mut statements_lost) = (Vec::new(), Vec::new());
        for rule in &new.rules {
            let before = old_rules.remove(&(&rule.spec, &rule.id));
            let earlier = before.iter().flat_map(|rule| &rule.statements);
            let earlier: HashMap<_, _> = earlier.map(|it| (&it.text, it)).collect();
            for now in &rule.statements {
                let Some(&then) = earlier.get(&now.text) else {
                    continue;
                };
                let only_in = |one: &StatementTrace, other: &StatementTrace| {
                    let needs = Vec::from_iter(
                        one.met.iter().copied().filter(|it| !other.met.contains(it)),
                    );
                    (!needs.is_empty()).then(|| RuleDiff {
                        id: rule.id.clone(),
                        spec: rule.spec.clone(),
                        statement: Some(now.text.clone()),
                        needs,
                        before: Some(then.status),
                        after: now.status,
                    })
                };
                statements_gained.extend(only_in(now, then));
                statements_lost.extend(only_in(then, now));
            }
            let had = |need: &Need| before.is_some_and(|before| before.met.contains(need));
            let is_new_gap = |need: &Need| {
                rule.gaps.contains(need) && !before.is_some_and(|before| before.gaps.contains(need))
            };
            let change = |needs: Vec<Need>| {
                let (id, spec, before) = (
                    rule.id.clone(),
                    rule.spec.clone(),
                    before.map(|before| before.status),
                );
                (!needs.is_empty()).then_some(RuleDiff {
                    id,
                    spec,
                    statement: None,
                    needs,
                    before,
                    after: rule.status,
                })
            };
            let began_to_fail = rule.status == Status::Failing
                && before.is_none_or(|before| before.status != Status::Failing);
            let is_loss = |need: &Need| {
                (had(need) && !rule.met.contains(need))
                    || is_new_gap(need)
                    || (began_to_fail && *need == Need::Test)
            };
            gained.extend(change(
                rule.met.iter().copied().filter(|need| !had(need)).collect(),
            ));
            lost.extend(change(Need::ALL.iter().copied().filter(is_loss).collect()));
        }
        let removed = old
            .rules
            .iter()
            .filter(|rule| old_rules.contains_key(&(&rule.spec, &rule.id)));
        Self {
            format_version: crate::FORMAT_VERSION,
            gained,
            lost,
            statements_gained,
            statements_lost,
            removed: removed.map(|rule| rule.id.clone()).collect(),
            new_dangling: only_in(new, old),
            mended_dangling: only_in(old, new),
            before: old.totals(),
            after: new.totals(),
            unlike_evidence: (old.with_runs, old.with_campaigns)
                != (new.with_runs, new.with_campaigns),
        }
    }

    /// Whether anything got worse.
    pub fn has_losses(&self) -> bool {
        !(self.lost.is_empty() && self.statements_lost.is_empty() && self.new_dangling.is_empty())
    }

    fn groups(&self) -> [(&'static str, anstyle::Style, Vec<String>); 5] {
        let rules = |rules: &[RuleDiff], statements: &[RuleDiff]| {
            rules
                .iter()
                .chain(statements)
                .map(RuleDiff::describe)
                .collect()
        };
        let dangling = |all: &[Dangling]| {
            all.iter()
                .map(|it| format!("{}: {}", it.at.place(), it.explanation()))
                .collect()
        };
        [
            ("Gained", GOOD, rules(&self.gained, &self.statements_gained)),
            ("Mended", GOOD, dangling(&self.mended_dangling)),
            ("Removed", DOUBTFUL, self.removed.clone()),
            ("Lost", BAD, rules(&self.lost, &self.statements_lost)),
            ("Dangling", BAD, dangling(&self.new_dangling)),
        ]
    }

    fn conclusion(&self) -> String {
        let side = |totals: &Totals| {
            format!(
                "{} of {} ({})",
                totals.covered,
                totals.counted,
                totals.share()
            )
        };
        let caveat = if self.unlike_evidence {
            " The two traces were joined with different kinds of results."
        } else {
            ""
        };
        format!(
            "Covered rules went from {} to {}.{caveat}\n",
            side(&self.before),
            side(&self.after)
        )
    }

    /// The difference as terminal text.
    pub fn text(&self) -> String {
        let mut out = String::new();
        for (label, style, items) in self.groups() {
            for item in items {
                let _ = writeln!(
                    out,
                    "{style}{:<8}{style:#} {}",
                    label.to_uppercase(),
                    text_line(&item)
                );
            }
        }
        out + &self.conclusion()
    }

    /// The difference as Markdown.
    pub fn markdown(&self) -> String {
        let mut out = format!("{MARK}{}", self.conclusion());
        for (label, _, items) in self.groups() {
            list(&mut out, label, items.into_iter());
        }
        out
    }
}

impl RuleDiff {
    fn describe(&self) -> String {
        let needs: Vec<&str> = self.needs.iter().map(|need| need.name()).collect();
        let before = self.before.map_or("new", Status::name);
        let statement = self.statement.as_ref().map(|text| format!(" \"{text}\""));
        format!(
            "{} {}{}: {} ({before} → {})",
            self.spec,
            self.id,
            statement.unwrap_or_default(),
            needs.join(", "),
            self.after.name()
        )
    }
}

fn only_in(report: &TraceReport, other: &TraceReport) -> Vec<Dangling> {
    let known: HashSet<_> = other
        .dangling
        .iter()
        .map(|dangling| (&dangling.id, &dangling.quotation, &dangling.at.path))
        .collect();
    report
        .dangling
        .iter()
        .filter(|dangling| !known.contains(&(&dangling.id, &dangling.quotation, &dangling.at.path)))
        .cloned()
        .collect()
}
