//! How a failure shows a case's type and its bytes.

use crate::tree::library_wire;
use wireproof_core::visible;
use wireproof_tdbin::frame::frames;
use wireproof_tdbin::{Codec, explain};
use wireproof_vectors::codec::{CodecCase, Wire};

use super::layout_of;

/// The words of a message that a failure shows, beside those around a fault.
const WORDS_SHOWN: usize = 64;
const SCHEMA_LINES_SHOWN: usize = 16;

/// The lines that say which type a case is about.
pub(super) fn describe(case: &CodecCase) -> String {
    let schema = match (&case.schema, &case.source) {
        (Some(name), _) => format!(" {name}.td"),
        (None, source) => format!(
            ":\n{}",
            visible::shorten(
                source.as_deref().unwrap_or_default().trim_end(),
                SCHEMA_LINES_SHOWN
            )
        ),
    };
    let root = case.root.as_deref().unwrap_or_default();
    let lines = format!("{root}, at layout {}, of{schema}", layout_of(case));
    lines
        .lines()
        .map(|line| visible::line(line.as_bytes()) + "\n")
        .collect()
}

/// Bytes word by word, with what each word means.
pub(super) fn show(codec: Option<&Codec>, wire: Wire, bytes: &[u8]) -> String {
    // The hash in a frame is the subject's, and is no fault for differing from ours.
    let theirs = frames(bytes)
        .map_while(Result::ok)
        .find_map(|frame| frame.hash);
    let rehashed = codec
        .zip(theirs)
        .map(|(codec, hash)| codec.clone().with_hash(hash));
    visible::text(
        &explain(
            wireproof_tdbin::Limits::SMALL,
            rehashed.as_ref().or(codec),
            library_wire(wire),
            bytes,
            WORDS_SHOWN,
        )
        .text,
    )
}
