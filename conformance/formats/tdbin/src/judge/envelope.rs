//! The frames and the packing that a writer put around its bodies.

use wireproof_core::Failure;
use wireproof_vectors::codec::Wire;

use super::broke;
use crate::model::envelope::{Frame, frames};
use crate::model::{Invalid, NoValue};

/// The most unpacked bytes that a judge holds.
const ROOM: usize = 32 << 20;

/// The frames of `written`; a bare body has none.
pub(super) fn frames_of(wire: Wire, written: &[u8]) -> Result<Vec<Frame<'_>>, Box<Failure>> {
    frames(wire, written).map_err(|fault| malformed("wrote a malformed frame", fault))
}

/// The bare bodies of `written`, or `None` if they unpack to more than a judge should hold.
pub(super) fn bodies(wire: Wire, written: &[u8]) -> Result<Option<Vec<Vec<u8>>>, Box<Failure>> {
    if wire == Wire::Bare {
        return Ok(Some(vec![written.into()]));
    }
    let (mut bodies, mut room) = (Vec::new(), ROOM);
    for frame in frames_of(wire, written)? {
        let body = match frame.body(room) {
            Err(NoValue::TooLarge) => return Ok(None),
            body => body.map_err(|fault| malformed("wrote malformed packing", fault))?,
        };
        room = room.saturating_sub(body.bytes.len());
        bodies.push(body.bytes);
    }
    Ok(Some(bodies))
}

/// Checks what a reader would let pass: that a frame is packed when asked, with exact tags.
pub(super) fn check_packing(
    wire: Wire,
    read: Option<&[u8]>,
    frame: &Frame<'_>,
) -> Result<(), Box<Failure>> {
    let came_packed = read
        .and_then(|read| frames(wire, read).ok())
        .is_some_and(|read| read.iter().any(|frame| frame.packed));
    match (wire, frame.packed) {
        (Wire::Packed, false) => Err(broke(
            "TDBIN-PACK",
            "did not pack",
            "`wire` is `packed`, but the PACKED flag is clear",
        )),
        (Wire::Framed, true) if !came_packed => Err(broke(
            "TDBIN-PACK",
            "packed unasked",
            "`wire` is `framed`, but the PACKED flag is set",
        )),
        _ => match frame.body(ROOM).ok().and_then(|body| body.tagged_zero) {
            Some(at) => {
                let message = format!("the tag at byte {at} marks a byte that is zero");
                Err(broke("TDBIN-PACK-WORD", "tagged a zero byte", message))
            }
            None => Ok(()),
        },
    }
}

fn malformed(cause: &str, fault: NoValue) -> Box<Failure> {
    let NoValue::Invalid(Invalid { rule, how, at }) = fault else {
        unreachable!("an envelope is sound, too large or invalid");
    };
    broke(rule, cause, format!("byte {at}: {how}"))
}
