//! Raw bodies, verified and decoded.

use wireproof_tdbin::{Code, Position, verify_structure};

use super::{laws, note_refusal, published};
use wireproof_core::fuzz::Probe;

/// The memory limit. A larger value takes as long as dozens of inputs, and is left to `recode`.
const SMALL_VALUE: usize = 4 << 10;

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

    match verified.decode(SMALL_VALUE) {
        Ok(value) => laws::size_was_foreseen(&value, &verified),
        Err(error) => note_refusal(&error, probe),
    }
}
