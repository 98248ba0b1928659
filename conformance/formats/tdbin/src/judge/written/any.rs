//! What holds of a written body, whatever its value and its form.

use wireproof_core::Failure;
use wireproof_tdbin::Codec;

use crate::judge::broke;
use crate::model::structure::{Survey, survey};
use crate::model::{Invalid, Model, NoValue};

/// Judges a body whose value is the subject's to choose.
pub(super) fn any_value(codec: Option<&Codec>, body: &[u8]) -> Result<(), Box<Failure>> {
    match codec.map(|codec| Model::with_room(Model::AMPLE).message(codec.types(), body)) {
        Some(Err(NoValue::Open("tdbin-malformed-decimal"))) => Err(broke(
            "TDBIN-PRIM-MAP",
            "wrote an invalid message",
            "a decimal has a scale over 28, or stray bits",
        )),
        _ => any_form(body),
    }
}

/// What holds for any schema: a sound structure, in preorder, with nothing left over.
pub(super) fn any_form(body: &[u8]) -> Result<(), Box<Failure>> {
    match survey(body, true, &mut Model::default()) {
        // How deep a writer may go is its own to count.
        Err(NoValue::Invalid(Invalid { rule, how, at })) if rule != "TDBIN-SAFE-DEPTH" => {
            Err(broke(
                rule,
                "wrote an invalid message",
                format!("word {at}: {how}"),
            ))
        }
        Ok(Survey {
            misplaced: Some(word),
            ..
        }) => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote an object out of place",
            format!("word {word}: its target does not follow the object before"),
        )),
        Ok(Survey { reached, .. }) if 8 * reached < body.len() => Err(broke(
            "TDBIN-ENC-ORDER",
            "wrote unreached words",
            format!("word {reached} follows the last object"),
        )),
        _ => Ok(()),
    }
}
