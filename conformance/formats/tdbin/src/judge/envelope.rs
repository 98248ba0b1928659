//! The frames and the packing that a writer put around its bodies.

use std::borrow::Cow;

use wireproof_core::Failure;
use wireproof_tdbin::frame::{Frame, frames};
use wireproof_tdbin::{Code, Error, Limits};
use wireproof_vectors::codec::Wire;

use super::broke;

type Body<'a> = Cow<'a, [u8]>;

/// The frames of `written`; a bare body has none.
pub(super) fn frames_of(wire: Wire, written: &[u8]) -> Result<Vec<Frame<'_>>, Box<Failure>> {
    match wire {
        Wire::Bare => Ok(Vec::new()),
        Wire::Framed | Wire::Packed => Frame::parse(written).map(|frame| vec![frame]),
        Wire::Stream => frames(written).collect(),
    }
    .map_err(|error| malformed("TDBIN-MSG-FRAME", "wrote a malformed frame", &error))
}

/// The bare bodies of `written`, or `None` if one unpacks to more than a judge should hold.
pub(super) fn bodies(wire: Wire, written: &[u8]) -> Result<Option<Vec<Body<'_>>>, Box<Failure>> {
    if wire == Wire::Bare {
        return Ok(Some(vec![written.into()]));
    }
    let (mut bodies, mut room) = (Vec::new(), Limits::default().output);
    for frame in frames_of(wire, written)? {
        let body = match frame.body(room) {
            Err(error) if error.code() == Code::OutputLimit => return Ok(None),
            body => body
                .map_err(|error| malformed("TDBIN-PACK-RUNS", "wrote malformed packing", &error))?,
        };
        room = room.saturating_sub(body.len());
        bodies.push(body);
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
        .and_then(|read| Frame::parse(read).ok())
        .is_some_and(|read| read.packed);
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
        (_, true) => tagged_zero(frame.payload).map_or(Ok(()), |at| {
            let message = format!(
                "the tag at byte {} marks a byte that is zero",
                frame.payload_offset() + at
            );
            Err(broke("TDBIN-PACK-WORD", "tagged a zero byte", message))
        }),
        (_, false) => Ok(()),
    }
}

/// The offset of the first tag that marks a zero byte. Literal words have no tags.
fn tagged_zero(packed: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let tag = *packed.get(at)?;
        let end = at + 1 + tag.count_ones() as usize;
        if packed.get(at + 1..end)?.contains(&0) {
            return Some(at);
        }
        at = match tag {
            0x00 => end + 1,
            0xff => end + 1 + 8 * usize::from(*packed.get(end)?),
            _ => end,
        };
    }
}

fn malformed(rule: &str, cause: &str, error: &Error) -> Box<Failure> {
    broke(
        rule,
        cause,
        format!("at {}, {}", error.position(), error.message()),
    )
}
