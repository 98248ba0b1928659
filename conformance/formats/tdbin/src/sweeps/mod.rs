//! The members of each sweep in `vectors/cases/tdbin/sweep.toml`.

mod columns;
mod envelope;
mod message;
mod pointers;
mod schemas;
mod values;

use wireproof_core::sweep::Sweep;

pub(crate) const ALL: &[Sweep] = &[
    Sweep::new("characters", values::characters),
    Sweep::new("ill-formed-strings", values::ill_formed),
    Sweep::new("byte-lengths", values::byte_lengths),
    Sweep::new("scalars", values::scalars),
    Sweep::new("list-counts", values::list_counts),
    Sweep::new("unknown-ordinals", values::unknown_ordinals),
    Sweep::new("bounds", pointers::bounds),
    Sweep::new("bad-slots", pointers::bad_slots),
    Sweep::new("sections", pointers::sections),
    Sweep::new("depth-and-budget", pointers::limits),
    Sweep::new("packing", envelope::packing),
    Sweep::new("cut-packing", envelope::cut_packing),
    Sweep::new("frames", envelope::frames),
    Sweep::new("wrong-hashes", envelope::hashes),
    Sweep::new("streams", envelope::streams),
    Sweep::new("history", envelope::history),
    Sweep::new("alike-names", schemas::alike_names),
    Sweep::new("layouts", schemas::layouts),
    Sweep::new("wide-types", schemas::wide_types),
    Sweep::new("schema-history", schemas::history),
    Sweep::new("large-manifests", schemas::large_manifests),
    Sweep::new("both-layouts", schemas::both_layouts),
    Sweep::new("blocks", columns::blocks),
    Sweep::new("bad-blocks", columns::bad_blocks),
    Sweep::new("groups", columns::groups),
    Sweep::new("var-columns", columns::strings),
    Sweep::new("bad-var-columns", columns::bad_strings),
    Sweep::new("bad-groups", columns::bad_groups),
];

#[cfg(test)]
mod tests {
    use wireproof_core::Suite;
    use wireproof_core::sweep::{Reach, Sweep, plain_cases};

    use crate::TdbinSuite;
    use crate::published::roots;

    #[test]
    fn a_sweep_asks_a_generated_codec_only_for_the_types_in_the_index() {
        let cases = TdbinSuite.cases().unwrap();
        let sweeps = Vec::from_iter(cases.iter().filter(|case| Sweep::of(case).is_some()));
        assert_eq!(sweeps.len(), super::ALL.len());
        for case in sweeps
            .into_iter()
            .flat_map(|it| plain_cases(it, Reach::Usual))
        {
            let codec = case.body.codec().unwrap();
            let asked = (
                codec.schema.as_ref(),
                codec.layout.unwrap_or(1),
                codec.root.as_ref(),
            );
            let mut listed = roots()
                .iter()
                .map(|it| (Some(&it.schema), it.layout, Some(&it.name)));
            assert!(
                asked.0.is_none() || listed.any(|root| root == asked),
                "{asked:?}"
            );
        }
    }
}
