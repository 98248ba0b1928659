//! The rules that the waivers in the settings name.

use std::collections::HashSet;

use wireproof_report::trace::{Need, RuleTrace};

use crate::config::Config;
use crate::matrix::setting_document;
use crate::specs::{Resolution, Resolver, Specifications};
use crate::syntax::{Document, Target};
use crate::{Error, id};

/// One entry of a waiver's `rules`, with the rules that it names as pairs of specification and ID.
pub(crate) struct WaivedRules<'a> {
    pub entry: &'a str,
    pub rules: HashSet<(&'a str, &'a str)>,
    pub needs: &'a [Need],
    pub reason: &'a str,
}

pub(crate) fn waivers<'a>(
    specs: &'a Specifications,
    resolver: &Resolver,
    config: &'a Config,
) -> Result<Vec<WaivedRules<'a>>, Error> {
    let mut waivers = Vec::new();
    for waiver in &config.waivers {
        let document = setting_document(specs, config, waiver.spec.as_deref())?;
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
                resolver
                    .resolve(&target, &document, &Document::Unnamed)
                    .into_iter()
                    .next(),
                parent,
            ) {
                // It belongs to a specification that this run does not trace.
                (None | Some(Resolution::Elsewhere(_)), _) => continue,
                (Some(Resolution::Rule(spec, rule)), _) => (spec, vec![&specs.0[spec].rules[rule]]),
                (Some(Resolution::Broad(spec, _)), Some(parent)) => (
                    spec,
                    specs.0[spec]
                        .rules
                        .iter()
                        .filter(|rule| id::is_beneath(&rule.id, parent))
                        .collect(),
                ),
                (Some(Resolution::Broad(..)), None) => {
                    return Err(invalid(format!("it is a section; {id}.* names its rules")));
                }
                (Some(Resolution::Unknown { nearest, .. }), _) => {
                    return Err(invalid(format!(
                        "no such rule; the nearest is {}",
                        nearest.as_deref().unwrap_or("none")
                    )));
                }
                (Some(Resolution::Ambiguous(..)), _) => {
                    return Err(invalid("several specifications have it; set `spec`".into()));
                }
            };
            let rules = named
                .into_iter()
                .map(|rule| (specs.0[spec].sources.name.as_str(), rule.id.as_str()))
                .collect();
            waivers.push(WaivedRules {
                entry,
                rules,
                needs: &waiver.needs,
                reason: &waiver.reason,
            });
        }
    }
    Ok(waivers)
}
