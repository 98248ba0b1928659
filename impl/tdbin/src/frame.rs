//! Frames, and streams of them.

use std::borrow::Cow;

use crate::error::{Code, Error, Position, Result};
use crate::pack;

/// The first bytes of every frame.
pub const MAGIC: &[u8; 4] = b"TDB1";
const VERSION: u8 = 1;
const PACKED: u8 = 1;
const HASH: u8 = 2;
const HEADER: usize = 12;

/// One frame, with its body as it was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Where it starts in the input.
    pub offset: usize,
    /// Whether the body is packed.
    pub packed: bool,
    /// The layout hash, if the frame carries one.
    pub hash: Option<u64>,
    /// The body, still packed if it was sent so.
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// Reads an input that is exactly one frame.
    pub fn parse(input: &'a [u8]) -> Result<Self> {
        let frame = Self::parse_at(input, 0)?;
        // [TDBIN-MSG-FRAME]
        match input.len() - frame.end() {
            0 => Ok(frame),
            extra => {
                let more = input[frame.end()..].starts_with(MAGIC);
                let hint = if more {
                    "; this looks like a stream"
                } else {
                    ""
                };
                let message = format_args!("{extra} byte(s) follow the frame's body{hint}");
                Err(Error::at_byte(Code::LengthMismatch, frame.end(), message))
            }
        }
    }

    fn parse_at(input: &'a [u8], offset: usize) -> Result<Self> {
        let input = &input[offset..];
        let refuse = |code, at, message: &str| Error::at_byte(code, at, message).after(offset);
        let cut_short = || {
            refuse(
                Code::LengthMismatch,
                input.len(),
                "the frame's header is cut short",
            )
        };
        // [TDBIN-MSG-FRAME]
        if input
            .iter()
            .zip(MAGIC)
            .any(|(found, wanted)| found != wanted)
        {
            return Err(refuse(Code::BadMagic, 0, "a frame starts with `TDB1`"));
        }
        let (header, mut rest) = input.split_first_chunk::<HEADER>().ok_or_else(cut_short)?;
        let [
            _,
            _,
            _,
            _,
            version,
            flags,
            reserved_low,
            reserved_high,
            length @ ..,
        ] = *header;
        // [TDBIN-MSG-FRAME]
        if version != VERSION {
            return Err(refuse(
                Code::BadVersion,
                4,
                &format!("version {version} is not 1"),
            ));
        }
        if flags & !(PACKED | HASH) != 0 {
            return Err(refuse(Code::ReservedBits, 5, "a reserved flag is set"));
        }
        if [reserved_low, reserved_high] != [0, 0] {
            return Err(refuse(
                Code::ReservedBits,
                6,
                "the reserved bytes are not zero",
            ));
        }
        let mut hash = None;
        if flags & HASH != 0 {
            let (bytes, after) = rest.split_first_chunk().ok_or_else(cut_short)?;
            (hash, rest) = (Some(u64::from_le_bytes(*bytes)), after);
        }
        let length = u32::from_le_bytes(length) as usize;
        // [TDBIN-MSG-FRAME]
        let payload = rest.get(..length).ok_or_else(|| {
            let message = format!("body_len is {length}, but {} byte(s) follow", rest.len());
            refuse(Code::LengthMismatch, 8, &message)
        })?;
        Ok(Self {
            offset,
            packed: flags & PACKED != 0,
            hash,
            payload,
        })
    }

    /// Where the payload starts in the input.
    pub fn payload_offset(&self) -> usize {
        self.offset + HEADER + if self.hash.is_some() { 8 } else { 0 }
    }

    /// Where the frame ends in the input.
    pub fn end(&self) -> usize {
        self.payload_offset() + self.payload.len()
    }

    /// Refuses a frame that carries another hash. One that carries none passes.
    pub fn check_hash(&self, expected: u64) -> Result<()> {
        match self.hash {
            // [TDBIN-SCHEMA-HASH]
            Some(found) if found != expected => {
                let message = format_args!(
                    "the frame's layout hash is {found:016x}, not {expected:016x}; check the \
                     schema, root and layout; if another implementation or an earlier release \
                     wrote it, give its hash (--hash {found:016x}) or its frozen manifest \
                     (--manifest FILE)"
                );
                Err(Error::at_byte(Code::HashMismatch, HEADER, message).after(self.offset))
            }
            _ => Ok(()),
        }
    }

    /// The bare body, unpacked to at most `limit` bytes if it is packed.
    pub fn body(&self, limit: usize) -> Result<Cow<'a, [u8]>> {
        // [TDBIN-PACK]
        if self.packed {
            return pack::unpack(self.payload, limit)
                .map(Cow::Owned)
                .map_err(|error| error.after(self.payload_offset()));
        }
        Ok(Cow::Borrowed(self.payload))
    }
}

/// The frames of a stream. After an error there are no more.
pub fn frames(input: &[u8]) -> impl Iterator<Item = Result<Frame<'_>>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let frame = (offset < input.len()).then(|| Frame::parse_at(input, offset))?;
        // [TDBIN-MSG-STREAM] The next frame starts where this body ends.
        offset = frame.as_ref().map_or(input.len(), Frame::end);
        Some(frame)
    })
}

/// Appends a frame around a bare body, packing the body if asked to.
pub fn write_frame(out: &mut Vec<u8>, body: &[u8], packed: bool, hash: Option<u64>) -> Result<()> {
    add_frame(out, body.into(), packed, hash)
}

pub(crate) fn add_frame(
    out: &mut Vec<u8>,
    body: Cow<'_, [u8]>,
    packed: bool,
    hash: Option<u64>,
) -> Result<()> {
    // [TDBIN-PACK]
    let payload = if packed {
        pack::pack(&body)?.into()
    } else {
        body
    };
    // [TDBIN-WIRE-LIMITS]
    let length = u32::try_from(payload.len())
        .map_err(|_| Error::body_too_long(Position::Byte(out.len())))?;
    let flags = if packed { PACKED } else { 0 } | if hash.is_some() { HASH } else { 0 };
    // [TDBIN-MSG-FRAME]
    out.extend(MAGIC);
    out.extend([VERSION, flags, 0, 0]);
    out.extend(length.to_le_bytes());
    out.extend(hash.iter().flat_map(|hash| hash.to_le_bytes()));
    match payload {
        // Moving a long body up is far cheaper than filling as much new memory.
        Cow::Owned(mut payload) if payload.len() > out.len() => {
            payload.splice(..0, out.iter().copied());
            *out = payload;
        }
        _ => out.extend_from_slice(&payload),
    }
    Ok(())
}
