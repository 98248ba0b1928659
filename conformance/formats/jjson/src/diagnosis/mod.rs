//! What tells one fault of a jalapenojson codec from another.

mod features;
mod simpler;
#[cfg(test)]
mod tests;

use wireproof_vectors::codec::CodecCase;

pub(crate) use features::features;
pub(crate) use simpler::simpler;

use crate::judge::Jjson;
use wireproof_core::codec::CodecRules;

/// The bytes that a case reads, or a plain spelling of the value that it writes.
fn document_of(case: &CodecCase) -> Option<Vec<u8>> {
    match &case.input {
        Some(input) => Some(input.to_vec()),
        // A short value can declare a column of any width.
        None if case.reject || !case.either.is_empty() => None,
        None => Jjson.bytes_for(case, &case.json()?),
    }
}
