//! Decides what each rule has, lacks and is excused.

use std::collections::HashSet;

use wireproof_report::trace::{Kind, Need, RuleTrace, Status, TraceReport, Waived};

use crate::book::{Book, Meaning, Resolver};
use crate::config::Config;
use crate::matrix::setting_document;
use crate::syntax::{Document, Target};
use crate::{Error, id};

/// One entry of a waiver's `rules`, with the rules that it names as pairs of specification and ID.
pub(crate) struct Excuse<'a> {
    entry: &'a str,
    rules: HashSet<(&'a str, &'a str)>,
    needs: &'a [Need],
    reason: &'a str,
}

pub(crate) fn excuses<'a>(
    book: &'a Book,
    resolver: &Resolver,
    config: &'a Config,
) -> Result<Vec<Excuse<'a>>, Error> {
    let mut excuses = Vec::new();
    for waiver in &config.waivers {
        let document = setting_document(book, config, waiver.spec.as_deref())?;
        for entry in &waiver.rules {
            let id = id::canonical(entry);
            let parent = id
                .strip_suffix('*')
                .map(|parent| parent.trim_end_matches(['.', '-']));
            let target = parent.map_or(Target::One(id.clone()), |parent| {
                Target::Wildcard(parent.to_owned())
            });
            let invalid = |message: String| {
                Error::new(
                    "invalid",
                    &config.file,
                    format!("the waiver of {entry}: {message}"),
                )
            };
            let (spec, named): (usize, Vec<&RuleTrace>) = match (
                resolver.resolve(&target, document, Document::Unnamed).pop(),
                parent,
            ) {
                // It belongs to a specification that this run does not trace.
                (None, _) => continue,
                (Some(Meaning::Rule(spec, rule)), _) => (spec, vec![&book.0[spec].rules[rule]]),
                (Some(Meaning::Broad(spec, _)), Some(parent)) => (
                    spec,
                    book.0[spec]
                        .rules
                        .iter()
                        .filter(|rule| id::is_beneath(&rule.id, parent))
                        .collect(),
                ),
                (Some(Meaning::Broad(..)), None) => {
                    return Err(invalid(format!("it is a section; {id}.* names its rules")));
                }
                (Some(Meaning::Unknown { nearest, .. }), _) => {
                    return Err(invalid(format!(
                        "no such rule; the nearest is {}",
                        nearest.as_deref().unwrap_or("none")
                    )));
                }
                (Some(Meaning::Ambiguous(..)), _) => {
                    return Err(invalid("several specifications have it; set `spec`".into()));
                }
            };
            let rules = named
                .into_iter()
                .map(|rule| (book.0[spec].spec.name.as_str(), rule.id.as_str()))
                .collect();
            excuses.push(Excuse {
                entry,
                rules,
                needs: &waiver.needs,
                reason: &waiver.reason,
            });
        }
    }
    Ok(excuses)
}

pub(crate) fn judge(report: &mut TraceReport, excuses: &[Excuse]) {
    let (with_runs, with_campaigns) = (report.with_runs, report.with_campaigns);
    // For each excuse, whether it met a rule at all, and whether it was of use.
    let mut usage = vec![(false, false); excuses.len()];
    for rule in &mut report.rules {
        let has = |need: &Need| match need {
            Need::Implementation => rule.count(Kind::Implementation) > 0,
            Need::Test if with_runs => rule.passed() > 0 && rule.failed() == 0,
            Need::Test => rule.count(Kind::Test) + rule.count(Kind::Vector) > 0,
            Need::Fuzz if with_campaigns => !rule.targets.is_empty(),
            Need::Fuzz => rule.count(Kind::Fuzz) > 0,
        };
        rule.met = Need::ALL.iter().copied().filter(has).collect();
        let needed = |need: &Need| rule.untestable.is_none() && (rule.input || *need != Need::Fuzz);
        rule.gaps = Need::ALL
            .iter()
            .copied()
            .filter(|need| needed(need) && !rule.met.contains(need))
            .collect();
        for (excuse, (applies, used)) in excuses.iter().zip(&mut usage) {
            if excuse
                .rules
                .contains(&(rule.spec.as_str(), rule.id.as_str()))
            {
                let excused = rule.gaps.extract_if(.., |need| excuse.needs.contains(need));
                let count = rule.waived.len();
                rule.waived.extend(excused.map(|need| Waived {
                    need,
                    reason: excuse.reason.to_owned(),
                }));
                // Without results, a cited test may be the very one that is excused for not passing.
                let unknowable = |need: &Need| match need {
                    Need::Implementation => false,
                    Need::Test => !with_runs,
                    Need::Fuzz => !with_campaigns && rule.input,
                };
                *applies = true;
                *used |= rule.waived.len() > count || excuse.needs.iter().all(unknowable);
            }
        }
        rule.status = status(rule);
    }
    let idle = excuses
        .iter()
        .zip(usage)
        .filter(|(_, (applies, used))| *applies && !used);
    report.idle_waivers = idle.map(|(excuse, _)| excuse.entry.to_owned()).collect();
}

fn status(rule: &RuleTrace) -> Status {
    if rule.untestable.is_some() {
        Status::Untestable
    } else if rule.gaps.is_empty() {
        if rule.waived.is_empty() {
            Status::Covered
        } else {
            Status::Waived
        }
    } else if rule.failed() > 0 && rule.gaps.contains(&Need::Test) {
        Status::Failing
    } else if rule.met.is_empty() {
        Status::Missing
    } else {
        Status::Partial
    }
}
