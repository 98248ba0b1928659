//! Generated cases, whose outcomes are known from how they were built.

use std::sync::LazyLock;

use crate::tree::{codec_of, library_wire};
use wireproof_vectors::Body;

use super::laws;
use crate::cases::case;
use arbitrary::Unstructured;
use wireproof_core::fuzz::Options;
use wireproof_core::fuzz::Probe;

/// A few bytes of entropy can ask for a very long message, which tells no more than a long one.
const LONGEST: usize = 1 << 15;

static READER: LazyLock<Options> = LazyLock::new(|| Options {
    features: vec!["decode".into(), "hash".into()],
    ..Options::default()
});

pub(super) fn check(entropy: &[u8], probe: &mut Probe) {
    let case = case(&mut Unstructured::new(entropy), &READER);
    let Body::Codec(asked) = &case.body else {
        unreachable!("TDBIN is a codec")
    };
    let (Some(source), Some(input)) = (asked.schema_source(), &asked.input) else {
        return;
    };
    let input = input.to_vec();
    probe.stands_for(source.len() + input.len());
    if input.len() > LONGEST {
        return;
    }
    probe.useful();
    probe.rules(&case.rules);

    // A case's frames hold the difference from the subject's hash.
    let codec = codec_of(asked)
        .expect("a case's schema is valid")
        .with_hash(0);
    let wire = library_wire(asked.wire.unwrap_or_default());
    let read = codec.read(wire, &input);
    let allowed = asked
        .allowed()
        .iter()
        .any(|outcome| match (&read, outcome.json()) {
            (Ok(_), Some(json)) => !outcome.reject && codec.messages_from_json(wire, &json) == read,
            _ => outcome.reject == read.is_err(),
        });
    assert!(
        allowed,
        "{read:?} is no allowed outcome of\n{}",
        case.to_toml()
    );

    for (body, value) in codec
        .bodies(wire, &input)
        .flatten()
        .zip(read.iter().flatten())
    {
        laws::comes_back(&codec, value, &body);
    }
}
