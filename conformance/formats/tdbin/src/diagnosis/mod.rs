//! What tells one fault of a TDBIN codec from another.

mod features;
mod pointers;
mod simpler;

use wireproof_tdbin::{Codec, Value};
use wireproof_vectors::codec::CodecCase;

use crate::tree::library_wire;
pub(crate) use features::features;
pub(crate) use simpler::simpler;

/// The messages that a case reads or writes, where the text fixes them.
fn messages_of(codec: &Codec, case: &CodecCase) -> Option<Vec<Value>> {
    let wire = library_wire(case.wire.unwrap_or_default());
    let value = case.json().filter(|_| !case.reject)?;
    codec.messages_from_json(wire, &value).ok()
}
