//! Turning a TSVZ scenario into one with another delimiter.
//!
//! It works on the scenario's serialised form, so that no field can be overlooked.

use crate::scenario::{Scenario, Step};
use serde::Deserialize;
use serde_json::{Value, json};
use wireproof_vectors::Bytes;

use crate::judge::disk::replace;
use crate::record::VARIANTS;

/// Whether the scenario means the same in this variant.
pub(super) fn fits(scenario: &Scenario, variant: usize) -> bool {
    let delimiter = VARIANTS[variant].1;
    let mut fits = true;
    rewrite(json!(scenario), &mut |bytes| {
        let has = |piece: &[u8]| memchr::memmem::find(&bytes.to_ascii_lowercase(), piece).is_some();
        fits &= !(bytes.contains(&delimiter)
            || has(b"_checksum_")
            || (delimiter == 0 && has(b"<nul>")));
        bytes.to_vec()
    });
    // No argument can hold a zero byte, and a final TAB is stripped where a final comma is not.
    let is_awkward = |word: Vec<u8>| {
        word.contains(&b'\t')
            && (delimiter == 0 || word.iter().rfind(|&&byte| byte != b' ') == Some(&b'\t'))
    };
    fits && !scenario.steps.iter().flat_map(Step::words).any(is_awkward)
}

pub(super) fn transpose(scenario: &Scenario, variant: usize) -> Scenario {
    let (extension, delimiter) = VARIANTS[variant];
    let transposed = rewrite(json!(scenario), &mut |bytes| {
        replace(
            &replace(bytes, "\t", &[delimiter]),
            ".tsvz",
            format!(".{extension}").as_bytes(),
        )
    });
    Scenario::deserialize(transposed).expect("only the content of strings has changed")
}

/// Passes every string, file name and stretch of hex through `change`.
fn rewrite(value: Value, change: &mut dyn FnMut(&[u8]) -> Vec<u8>) -> Value {
    let text = |text: &str, change: &mut dyn FnMut(&[u8]) -> Vec<u8>| {
        String::from_utf8_lossy(&change(text.as_bytes())).into_owned()
    };
    match value {
        Value::String(string) => Value::String(text(&string, change)),
        Value::Array(items) => items
            .into_iter()
            .map(|item| rewrite(item, change))
            .collect(),
        Value::Object(_) if value.get("hex").is_some() => match Bytes::deserialize(&value) {
            Ok(bytes) => json!(Bytes::hex(&change(&bytes.to_vec()))),
            Err(_) => value,
        },
        Value::Object(fields) => {
            // The name of an outcome is prose.
            let field = |(key, value): (String, Value)| {
                if key == "name" {
                    (key, value)
                } else {
                    (text(&key, change), rewrite(value, change))
                }
            };
            Value::Object(fields.into_iter().map(field).collect())
        }
        other => other,
    }
}
