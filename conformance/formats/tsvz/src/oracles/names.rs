//! File names against a naive reading of Appendix A.

use crate::record::VARIANTS;
use crate::scenario::Codec;
use wireproof_tsvz::{Ordinal, PartName};

use wireproof_core::fuzz::Probe;

/// The delimiter, whether it is strict, the ordinal, whether it is rotated, and whether it is compressed.
type Name = (u8, bool, Option<String>, bool, bool);

fn parse(name: &str) -> Option<Name> {
    let name = name.to_ascii_lowercase();
    let mut suffixes: Vec<&str> = name.split('.').skip(1).collect();
    let is_compressed = suffixes.pop_if(|last| Codec::of(last).is_some()).is_some();
    let is_rotated = suffixes.pop_if(|last| *last == "rotated").is_some();
    let ordinal = suffixes
        .pop_if(|last| !last.is_empty() && last.chars().all(|digit| digit.is_ascii_hexdigit()));
    let extension = suffixes
        .pop()
        .filter(|_| ordinal.is_some() || !is_rotated)?;
    let &(strict, delimiter) = VARIANTS
        .iter()
        .find(|(strict, _)| extension == *strict || extension == &strict[..3])?;
    Some((
        delimiter,
        extension == strict,
        ordinal.map(Into::into),
        is_rotated,
        is_compressed,
    ))
}

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let mut ordinals: Vec<Ordinal> = Vec::new();
    for name in String::from_utf8_lossy(input).lines() {
        let parsed = PartName::parse(name);
        let facts = parsed.as_ref().map(|part| {
            let ordinal = part
                .ordinal
                .as_ref()
                .map(|ordinal| ordinal.as_str().to_ascii_lowercase());
            (
                part.variant.delimiter() as u8,
                part.strict,
                ordinal,
                part.rotated,
                part.codec.is_some(),
            )
        });
        assert_eq!(
            facts,
            parse(name),
            "{name:?} is not taken apart as the grammar says"
        );
        if let Some(part) = parsed {
            probe.useful();
            probe.rules(
                ["§17.2", "§5.1"]
                    .into_iter()
                    .chain(part.codec.map(|_| "§16.3")),
            );
            ordinals.extend(part.ordinal);
        }
    }
    let padded = |ordinal: &Ordinal| format!("{:0>256}", ordinal.as_str().to_ascii_lowercase());
    for pair in ordinals.windows(2) {
        assert_eq!(
            pair[0].cmp(&pair[1]),
            padded(&pair[0]).cmp(&padded(&pair[1])),
            "ordinals are not ordered by value"
        );
        probe.rule("§17.3");
    }
}
