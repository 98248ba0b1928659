//! Faults in the text of a specification.

use std::collections::{HashMap, HashSet};

use wireproof_report::trace::{Fault, Problem};

use crate::Error;
use crate::scan::excerpt;
use crate::specs::{Resolution, Resolver, Specification, Specifications};
use crate::syntax::{Document, Syntax, Target};
use crate::text::Text;

/// The problems in the texts of the specification with index `spec`, in the order of the texts.
pub(crate) fn problems(
    specs: &Specifications,
    spec: usize,
    syntax: &Syntax,
    resolver: &Resolver,
) -> Result<Vec<Problem>, Error> {
    let Specification {
        sources: own,
        rules,
        ..
    } = &specs.0[spec];
    if own.texts.is_empty() {
        return Ok(Vec::new());
    }
    // A catalogue may list an ID that no text defines. That mends a reference to it only once reviewed.
    let stated: HashSet<&str> = own
        .definitions()
        .flat_map(|definition| own.rules_of(definition))
        .collect();
    let recorded = own.recorded_digests()?;
    let is_stated =
        |id: &str| stated.contains(id) || recorded.has(id) || recorded.elsewhere.contains(id);
    let mut problems = Vec::new();
    let mut by_id: HashMap<&str, (&Text, usize)> = HashMap::new();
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
        for it in &text.faults {
            report(it.fault, it.offset, &it.id, it.message.clone());
        }
        for word in &text.strays {
            let (keyword, line) = (
                text.one_line(word.clone()),
                excerpt(text.source.as_bytes(), word.start),
            );
            report(
                Fault::RequirementWithoutId,
                word.start,
                "",
                format!("{keyword} stands under no ID: {line}"),
            );
        }
        let definitions = text
            .definitions
            .iter()
            .filter(|definition| !definition.supplement)
            .map(|definition| (definition, definition.offset));
        for (definition, offset) in definitions.chain(
            text.repeats
                .iter()
                .map(|&(definition, offset)| (&text.definitions[definition], offset)),
        ) {
            let (first_text, first_offset) = *by_id.entry(&definition.id).or_insert((text, offset));
            if (&first_text.path, first_offset) != (&text.path, offset) {
                let place = format!("{}:{}", first_text.path, first_text.line(first_offset));
                report(
                    Fault::RepeatedId,
                    offset,
                    &definition.id,
                    format!("{} is already defined at {place}", definition.id),
                );
            }
        }
        for mention in syntax.mentions(text.source.as_bytes()) {
            let mut unknown = Vec::new();
            for resolution in
                resolver.resolve(&mention.target, &mention.document, &Document::Spec(spec))
            {
                match resolution {
                    Resolution::Unknown { id, nearest, .. } => unknown.push((id, nearest)),
                    Resolution::Rule(owner, rule)
                        if owner == spec && !is_stated(&rules[rule].id) =>
                    {
                        unknown.push((rules[rule].id.clone(), None));
                    }
                    _ => {}
                }
            }
            unknown.extend(missing_heading(text, &mention.target, &mention.document));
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
    document: &Document,
) -> Option<(String, Option<String>)> {
    let Target::One(id) = target else { return None };
    let nearest = crate::id::nearest(id, text.numbered_headings.iter().map(String::as_str))?;
    (*document == Document::Unnamed && nearest != id)
        .then(|| (id.clone(), Some(nearest.to_owned())))
}
