//! A case's type and wire, in the reference's terms.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use wireproof_tdbin::frame::write_frame;
use wireproof_tdbin::{Codec, Layout, Limits, Wire};
use wireproof_vectors::codec::{self, CodecCase};

/// The case's type as the reference lays it out, unless it refuses the schema.
pub fn codec_of(case: &CodecCase) -> Option<Codec> {
    let layout = Layout::from_number(case.layout.unwrap_or(1).into())?;
    let codec = Codec::new(case.schema_source()?, case.root.as_deref()?, layout).ok()?;
    Some(codec.with_limits(Limits::SMALL))
}

/// Like [`codec_of`], for the generator, the model and the judge, which all ask for a case's type.
pub fn shared_codec(case: &CodecCase) -> Option<Arc<Codec>> {
    const MOST_KEPT: usize = 256;
    type Kept = HashMap<(String, String, Option<u8>), Arc<Codec>>;
    static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (
        case.schema_source()?.into(),
        case.root.clone()?,
        case.layout,
    );
    if let Some(codec) = kept().get(&key) {
        return Some(codec.clone());
    }
    let codec = Arc::new(codec_of(case)?);
    let mut kept = kept();
    if kept.len() >= MOST_KEPT {
        kept.clear();
    }
    kept.insert(key, codec.clone());
    Some(codec)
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

/// A body as the only message on a wire, with no hash.
pub fn on_wire(wire: codec::Wire, body: Vec<u8>) -> Option<Vec<u8>> {
    if wire == codec::Wire::Bare {
        return Some(body);
    }
    let mut frame = Vec::new();
    write_frame(&mut frame, &body, wire == codec::Wire::Packed, None).ok()?;
    Some(frame)
}
