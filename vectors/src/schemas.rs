//! The published TDBIN schemas, which a generated codec can be built from ahead of time.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::{Body, Format, builtin_cases};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas");

/// The `.td` text of the published schema with this name.
pub fn source(name: &str) -> Option<&'static str> {
    FILES.get_file(format!("{name}.td"))?.contents_utf8()
}

/// The name and text of every published schema.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.files().filter_map(|file| {
        Some((
            file.path().to_str()?.strip_suffix(".td")?,
            file.contents_utf8()?,
        ))
    })
}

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
        let cases = builtin_cases(Format::Tdbin).expect("the built-in cases load");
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_corpus_uses_every_published_schema() {
        let used = BTreeSet::from_iter(roots().iter().map(|root| &root.schema[..]));
        assert_eq!(used, all().map(|(name, _)| name).collect());
    }
}
