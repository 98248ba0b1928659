//! A case's type and wire, in the reference's terms.

use wireproof_tdbin::{Codec, Layout, Limits, Wire};
use wireproof_vectors::codec::{self, CodecCase};

/// The case's type as the reference lays it out, unless it refuses the schema.
pub fn codec_of(case: &CodecCase) -> Option<Codec> {
    let layout = Layout::from_number(case.layout.unwrap_or(1).into())?;
    let codec = Codec::new(case.schema_source()?, case.root.as_deref()?, layout).ok()?;
    Some(codec.with_limits(Limits::SMALL))
}

/// The reference's name for a case's wire.
pub fn library_wire(wire: codec::Wire) -> Wire {
    match wire {
        codec::Wire::Bare => Wire::Bare,
        codec::Wire::Framed => Wire::Framed,
        codec::Wire::Packed => Wire::Packed,
        codec::Wire::Stream => Wire::Stream,
    }
}
