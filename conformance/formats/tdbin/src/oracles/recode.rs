//! Raw bodies, decoded and written again.

use wireproof_tdbin::Code;

use super::{TIGHT, is_limit, laws, note_refusal, published};
use wireproof_core::fuzz::Probe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let Some((codec, body)) = published::choose(input, probe) else {
        return;
    };
    // Most mutations leave part of a word, for which alone the body would be refused.
    let body = body.as_chunks::<8>().0.as_flattened();
    let decoded = codec.verify(body).and_then(|verified| {
        let value = verified.decode(TIGHT.memory)?;
        laws::size_was_foreseen(&value, &verified);
        Ok(value)
    });
    let value = match decoded {
        Ok(value) => value,
        Err(error) => return note_refusal(&error, probe),
    };
    probe.useful();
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
