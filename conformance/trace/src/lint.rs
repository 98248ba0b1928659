//! Faults in the text of a specification.

use std::collections::{HashMap, HashSet};

use wireproof_report::trace::{Fault, Problem};

use crate::Error;
use crate::book::{Book, Meaning, Resolver, Volume};
use crate::scan::excerpt;
use crate::syntax::{Document, Syntax, Target};
use crate::text::Text;

/// The problems in the texts of the specification with index `spec`, in the order of the texts.
pub(crate) fn problems(
    book: &Book,
    spec: usize,
    syntax: &Syntax,
    resolver: &Resolver,
) -> Result<Vec<Problem>, Error> {
    let Volume {
        spec: own, rules, ..
    } = &book.0[spec];
    if own.texts.is_empty() {
        return Ok(Vec::new());
    }
    // A catalogue may list an ID that no text defines. That does not mend a reference to it.
    let stated: HashSet<&str> = own.units().flat_map(|unit| own.rules_of(unit)).collect();
    let recorded = own.recorded_digests()?;
    let is_stated = |id: &str| stated.contains(id) || recorded.has(id);
    let mut problems = Vec::new();
    let mut definitions: HashMap<&str, (&Text, usize)> = HashMap::new();
    for text in &own.texts {
        let start = problems.len();
        let mut report = |fault, offset, id: &str, message| {
            problems.push(Problem {
                fault,
                id: id.to_owned(),
                path: text.path.clone(),
                line: text.line(offset),
                message,
            });
        };
        for word in &text.strays {
            let (keyword, line) = (
                &text.source[word.clone()],
                excerpt(text.source.as_bytes(), word.start),
            );
            report(
                Fault::RequirementWithoutId,
                word.start,
                "",
                format!("{keyword} stands under no ID: {line}"),
            );
        }
        let units = text
            .units
            .iter()
            .filter(|unit| !unit.supplement)
            .map(|unit| (unit, unit.offset));
        for (unit, offset) in units.chain(
            text.repeats
                .iter()
                .map(|&(unit, offset)| (&text.units[unit], offset)),
        ) {
            let (first_text, first_offset) = *definitions.entry(&unit.id).or_insert((text, offset));
            if (&first_text.path, first_offset) != (&text.path, offset) {
                let place = format!("{}:{}", first_text.path, first_text.line(first_offset));
                report(
                    Fault::RepeatedId,
                    offset,
                    &unit.id,
                    format!("{} is already defined at {place}", unit.id),
                );
            }
        }
        for mention in syntax.mentions(text.source.as_bytes()) {
            let mut unknown = Vec::new();
            for meaning in resolver.resolve(&mention.target, mention.document, Document::Spec(spec))
            {
                match meaning {
                    Meaning::Unknown { id, nearest, .. } => unknown.push((id, nearest)),
                    Meaning::Rule(owner, rule) if owner == spec && !is_stated(&rules[rule].id) => {
                        unknown.push((rules[rule].id.clone(), None));
                    }
                    _ => {}
                }
            }
            unknown.extend(missing_heading(text, &mention.target, mention.document));
            for (id, nearest) in unknown {
                let hint = nearest
                    .map(|nearest| format!("; the nearest ID is {nearest}"))
                    .unwrap_or_default();
                report(
                    Fault::BrokenCrossReference,
                    mention.offset,
                    &id,
                    format!("{id} leads nowhere{hint}"),
                );
            }
        }
        problems[start..].sort_by_key(|problem| problem.line);
    }
    problems.dedup();
    Ok(problems)
}

/// In a text whose rules have tags, a `§` can still point at one of its numbered headings.
fn missing_heading(
    text: &Text,
    target: &Target,
    document: Document,
) -> Option<(String, Option<String>)> {
    let Target::One(id) = target else { return None };
    let nearest = crate::id::nearest(id, text.numbered_headings.iter().map(String::as_str))?;
    (document == Document::Unnamed && nearest != id).then(|| (id.clone(), Some(nearest.to_owned())))
}
