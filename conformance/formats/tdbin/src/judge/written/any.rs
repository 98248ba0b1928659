//! What holds of a written body, whatever its value and its form.

use wireproof_core::Failure;
use wireproof_tdbin::{Code, Codec, survey};

use crate::judge::broke;

/// Judges a body whose value is the subject's to choose.
pub(super) fn any_value(codec: Option<&Codec>, body: &[u8]) -> Result<(), Box<Failure>> {
    match codec.map(|codec| codec.verify(body)) {
        Some(Err(error)) if error.code() == Code::InvalidDecimal => Err(broke(
            "TDBIN-PRIM-MAP",
            "wrote an invalid message",
            error.to_string(),
        )),
        _ => any_form(body),
    }
}

/// What holds for any schema: a sound structure, in preorder, with nothing left over.
pub(super) fn any_form(body: &[u8]) -> Result<(), Box<Failure>> {
    let (mut free, mut misplaced) = (1, None);
    let surveyed = survey(None, body, |object| {
        if object.words > 0 && object.start != free {
            misplaced.get_or_insert(object.pointer);
        }
        free += object.words;
    });
    match (surveyed, misplaced) {
        // Depth 65 is the subject's to allow.
        (Err(error), _) if error.code() == Code::DepthExceeded => Ok(()),
        (Err(error), _) => Err(broke(
            error.rule().unwrap_or("TDBIN-SAFE"),
            "wrote an invalid message",
            error.to_string(),
        )),
        (_, Some(word)) => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote an object out of place",
            format!("word {word}: its target does not follow the object before"),
        )),
        _ if 8 * free < body.len() => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote unreached words",
            format!("word {free} follows the last object"),
        )),
        _ => Ok(()),
    }
}
