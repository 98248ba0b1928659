//! JSON text for the encoder, as a mapping or as plain rows.

use serde_json::Value as Json;
use wireproof_jjson::json::{self, Printer};
use wireproof_jjson::{Code, Document};

use crate::model;
use wireproof_core::fuzz::Probe;

/// A short mapping can declare a column of any width, which is then too long to read back.
const LONGEST_OUTPUT: usize = 1 << 16;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let parsed = serde_json::from_slice::<Json>(input).ok();
    if parsed.is_some() {
        probe.useful();
    }
    let encoded = match json::encode_any(input) {
        Ok(encoded) if encoded.size() <= LONGEST_OUTPUT => encoded,
        Ok(_) => return,
        Err(error) => {
            assert!(
                parsed.is_none() || error.code() != Code::JsonSyntax,
                "JSON refused: {error}"
            );
            assert!(
                error.byte().is_some_and(|byte| byte <= input.len()),
                "no position: {error}"
            );
            return;
        }
    };
    let bytes = encoded.to_vec().expect("a small document fits in memory");
    assert_eq!(bytes.len(), encoded.size(), "the size was foretold wrongly");
    assert!(
        model::document(&bytes, probe).is_ok(),
        "the model refuses what was written"
    );

    if let Some(rows @ Json::Array(_)) = parsed {
        let document = Document::open(&bytes).expect("what was written has a header");
        let mut text = Vec::new();
        Printer::new(&mut text)
            .plain(true)
            .lines(true)
            .document(&document)
            .expect("it prints");
        let printed: Json = serde_json::from_slice(&text).expect("what is printed is JSON");
        assert!(same(&printed, &rows), "plain JSON changed: {printed}");
    }
}

/// Equality, except that `1` is `1.0`.
pub(super) fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => a == b,
    }
}
