//! What a codec that is generated ahead of time has to be built for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use serde_json::json;
use wireproof_core::fuzz::Options;
use wireproof_core::{FORMAT_VERSION, Judge, Outcome, Suite, Unusable};
use wireproof_vectors::{Body, Case, schemas};

use crate::TdbinSuite;

/// A type that the corpus uses as the root of a message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    /// The name of the published schema.
    pub schema: String,
    /// 1 or 2.
    pub layout: u8,
    /// The name of the type.
    pub name: String,
}

/// All that a generated codec is ever asked for, sorted by schema and layout.
pub fn roots() -> &'static [Root] {
    static ROOTS: LazyLock<Vec<Root>> = LazyLock::new(|| {
        let cases = TdbinSuite.cases().expect("the built-in cases load");
        let mut roots = BTreeSet::new();
        for case in &cases {
            let Body::Codec(codec) = &case.body else {
                continue;
            };
            let compared = codec.hash_comparison().map(|(other, _)| other);
            roots.extend(compared.into_iter().chain([&**codec]).filter_map(|case| {
                Some(Root {
                    schema: case.schema.clone()?,
                    layout: case.layout.unwrap_or(1),
                    name: case.root.clone()?,
                })
            }));
        }
        roots.into_iter().collect()
    });
    &ROOTS
}

/// A codec that is generated ahead of time answers `unsupported` for every new schema.
pub(crate) fn takes_any_schema(judge: &dyn Judge, options: &Options) -> Result<bool, Unusable> {
    const PROBES: usize = 16;
    let mut random = fastrand::Rng::with_seed(0);
    let generate = |_| {
        let mut entropy = [0; 512];
        random.fill(&mut entropy);
        crate::cases::case(&mut Unstructured::new(&entropy), options)
    };
    let has_new_schema =
        |case: &Case| matches!(&case.body, Body::Codec(codec) if codec.source.is_some());
    for case in (0..16 * PROBES)
        .map(generate)
        .filter(has_new_schema)
        .take(PROBES)
    {
        if judge.judge(&case)?.outcome != Outcome::Skip {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The roots of each schema at each layout.
pub(crate) fn builds() -> impl Iterator<Item = &'static [Root]> {
    roots().chunk_by(|a, b| (&a.schema, a.layout) == (&b.schema, b.layout))
}

/// The published schemas, and an index that a shell can loop over.
pub(crate) fn for_a_starter() -> Vec<(String, String)> {
    let line = |roots: &[Root]| {
        let names = Vec::from_iter(roots.iter().map(|root| &root.name[..])).join(" ");
        format!("{} {} {names}\n", roots[0].schema, roots[0].layout)
    };
    schemas::all()
        .map(|(name, source)| (format!("{name}.td"), source.into()))
        .chain([("index.txt".into(), builds().map(line).collect())])
        .collect()
}

/// The published schemas, and an index of what a generator has to make of each.
pub(crate) fn files() -> Vec<(String, Vec<u8>)> {
    let entry = |roots: &[Root]| {
        let Root { schema, layout, .. } = &roots[0];
        let names = Vec::from_iter(roots.iter().map(|root| &root.name));
        json!({"schema": schema, "file": format!("{schema}.td"), "layout": layout, "roots": names})
    };
    let index =
        json!({"format_version": FORMAT_VERSION, "schemas": Vec::from_iter(builds().map(entry))});
    schemas::all()
        .map(|(name, source)| (format!("schemas/{name}.td"), source.into()))
        .chain([("schemas/index.json".into(), format!("{index:#}\n").into())])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_corpus_uses_every_published_schema() {
        let used = BTreeSet::from_iter(roots().iter().map(|root| &root.schema[..]));
        assert_eq!(used, schemas::all().map(|(name, _)| name).collect());
    }
}
