//! Raw bodies.

use wireproof_tdbin::{Code, Position, verify_structure};

use super::{TIGHT, is_limit, laws, note_refusal, published};
use crate::Probe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let Some((codec, body)) = published::choose(input, probe) else {
        return;
    };
    let verified = match codec.verify(body) {
        Ok(verified) => verified,
        Err(error) => {
            note_refusal(&error, probe);
            if !matches!(error.code(), Code::BadLength | Code::BadRoot) {
                probe.useful();
            }
            let inside = matches!(*error.position(), Position::Word(at) if at <= body.len() / 8);
            return assert!(inside, "the error lies outside the body: {error}");
        }
    };
    probe.useful();
    probe.rule("TDBIN-SAFE");
    assert_eq!(
        verify_structure(body),
        Ok(()),
        "the typed verifier let a structural fault pass"
    );

    let value = match verified.decode(TIGHT.memory) {
        Ok(value) => value,
        Err(error) => return note_refusal(&error, probe),
    };
    laws::size_was_foreseen(&value, &verified);
    match codec.encode(&value) {
        Ok(again) if again == body => {}
        Ok(again) => {
            // The size is foreseen from above, and columns that are written out raise that estimate.
            let read = codec
                .verify(&again)
                .and_then(|again| again.decode(4 * TIGHT.memory));
            assert_eq!(read, Ok(value), "writing changed the value");
        }
        // A null union is written out, which takes one more pointer.
        Err(error) => assert!(
            is_limit(&error) || error.code() == Code::DepthExceeded,
            "cannot write: {error}"
        ),
    }
}
