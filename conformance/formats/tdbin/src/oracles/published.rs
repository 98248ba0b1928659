//! Lets the first two bytes of a raw input choose a root of a published schema.

use std::sync::{LazyLock, OnceLock};

use wireproof_tdbin::{Codec, Layout, Schema};
use wireproof_vectors::codec::{CodecCase, Wire};
use wireproof_vectors::{Case, schemas};

use super::TIGHT;
use wireproof_core::fuzz::{Probe, seeds};

/// The hash of every codec here, so that a dictionary can hold it.
pub(super) const HASH: u64 = u64::from_le_bytes(*b"the hash");

struct Published {
    name: &'static str,
    source: &'static str,
    /// Each root at both layouts, by its name.
    roots: OnceLock<Vec<(String, Codec)>>,
}

static PUBLISHED: LazyLock<Vec<Published>> = LazyLock::new(|| {
    schemas::all()
        .map(|(name, source)| Published {
            name,
            source,
            roots: OnceLock::new(),
        })
        .collect()
});

impl Published {
    fn roots(&self) -> &[(String, Codec)] {
        self.roots.get_or_init(|| {
            let schema = Schema::parse(self.source).expect("a published schema parses");
            let both = schema
                .names()
                .flat_map(|root| [(root, Layout::Rows), (root, Layout::Columns)]);
            let codecs = both.filter_map(|(root, layout)| {
                let codec = Codec::from_schema(&schema, root, layout).ok()?;
                Some((root.to_owned(), codec.with_limits(TIGHT).with_hash(HASH)))
            });
            codecs.collect()
        })
    }
}

/// The codec that `input` chooses, and the rest of it.
pub(super) fn choose<'a>(input: &'a [u8], probe: &mut Probe) -> Option<(&'static Codec, &'a [u8])> {
    let (&[schema, root], rest) = input.split_first_chunk()?;
    let published = &PUBLISHED[usize::from(schema) % PUBLISHED.len()];
    let roots = published.roots.get().map_or_else(
        || {
            // The first input to choose a schema pays for laying out each of its roots.
            probe.stands_for(published.source.len() * published.roots().len());
            published.roots()
        },
        Vec::as_slice,
    );
    Some((&roots[usize::from(root).checked_rem(roots.len())?].1, rest))
}

/// The bytes that choose a case's schema and root, if they are published.
fn choice(case: &CodecCase) -> Option<[u8; 2]> {
    let schema = PUBLISHED
        .iter()
        .position(|it| case.schema.as_deref() == Some(it.name))?;
    let root = PUBLISHED[schema].roots().iter().position(|(root, codec)| {
        case.root.as_ref() == Some(root)
            && codec.types().layout().number() == case.layout.unwrap_or(1)
    })?;
    Some([schema.try_into().ok()?, root.try_into().ok()?])
}

/// What the cases of published schemas read: the choosing bytes, whether it is bare, and the input.
pub(super) fn inputs(cases: &[Case]) -> impl Iterator<Item = ([u8; 2], bool, Vec<u8>)> {
    let chosen = seeds::codec_cases(cases).filter_map(|case| Some((choice(case)?, case)));
    chosen.flat_map(|(choice, case)| {
        let bare = case.wire.unwrap_or_default() == Wire::Bare;
        seeds::inputs_of(case).map(move |input| (choice, bare, input))
    })
}

pub(super) fn bare_inputs(cases: &[Case]) -> Vec<Vec<u8>> {
    let bare = inputs(cases).filter(|(_, bare, _)| *bare);
    bare.map(|(choice, _, body)| [&choice[..], &body].concat())
        .collect()
}
