//! Generated cases, whose outcomes are known from how they were built.

use std::sync::LazyLock;

use serde_json::Value as Json;
use wireproof_jjson::{Result, json, recode};
use wireproof_vectors::{Body, Bytes};

use super::json::same;
use crate::cases::case;
use arbitrary::Unstructured;
use wireproof_core::fuzz::Options;
use wireproof_core::fuzz::Probe;

/// A few bytes of entropy can ask for a very long document, which tells no more than a long one.
const LONGEST: usize = 1 << 15;

static BOTH_WAYS: LazyLock<Options> = LazyLock::new(|| Options {
    features: vec!["decode".into(), "encode".into()],
    ..Options::default()
});

pub(super) fn check(entropy: &[u8], probe: &mut Probe) {
    let case = case(&mut Unstructured::new(entropy), &BOTH_WAYS);
    let Body::Codec(codec) = &case.body else {
        unreachable!("jalapenojson is a codec");
    };
    let [input, value] = [&codec.input, &codec.value].map(|text| text.as_ref().map(Bytes::to_vec));
    let size = input.iter().chain(&value).map(Vec::len).sum();
    probe.stands_for(size);
    if size > LONGEST {
        return;
    }
    probe.useful();
    probe.rules(&case.rules);

    let written = match (input, value) {
        (Some(input), _) => recode(&input),
        (None, value) => encode(&value.expect("a case has an input or a value")),
    };
    let bytes = match written {
        Ok(bytes) => bytes,
        Err(error) => return assert!(codec.reject, "refused: {error}\n{}", case.to_toml()),
    };
    assert!(!codec.reject, "accepted:\n{}", case.to_toml());
    probe.stands_for(bytes.len());

    let mapping = json::decode(&bytes).expect("what was written can be read");
    assert_eq!(
        encode(mapping.as_bytes()),
        Ok(bytes),
        "JSON changed a document"
    );
    if let Some(expected) = codec.json() {
        let actual: Json = serde_json::from_str(&mapping).expect("a mapping is JSON");
        assert!(
            same(&actual, &expected),
            "read as {actual}\n{}",
            case.to_toml()
        );
    }
}

fn encode(mapping: &[u8]) -> Result<Vec<u8>> {
    json::encode(mapping)?.to_vec()
}
