//! The model's frames and packing.

use wireproof_vectors::codec::Wire;

use super::{Model, NoValue, Read, invalid};

const HEADER: usize = 12;

#[derive(Debug)]
pub(crate) struct Frame<'a> {
    /// Where it begins in the input.
    pub start: usize,
    pub packed: bool,
    pub hash: Option<u64>,
    /// The body as it was sent.
    pub payload: &'a [u8],
}

impl Frame<'_> {
    pub fn payload_offset(&self) -> usize {
        self.start + HEADER + self.hash.map_or(0, |_| 8)
    }

    /// The bare body, if that has at most `limit` bytes or was not packed.
    pub fn body(&self, limit: usize) -> Read<Unpacked> {
        if self.packed {
            return unpack(self.payload, self.payload_offset(), limit);
        }
        Ok(Unpacked {
            bytes: self.payload.to_vec(),
            tagged_zero: None,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Unpacked {
    pub bytes: Vec<u8>,
    /// The offset of the first tag that marks a zero byte, as no writer's may.
    pub tagged_zero: Option<usize>,
}

/// The frames of an input; a bare body has none.
pub(crate) fn frames(wire: Wire, input: &[u8]) -> Read<Vec<Frame<'_>>> {
    let (mut frames, mut start) = (Vec::new(), 0);
    let is_due = |frames: &[Frame<'_>], start| match wire {
        Wire::Bare => false,
        Wire::Framed | Wire::Packed => frames.is_empty(),
        Wire::Stream => start < input.len(),
    };
    while is_due(&frames, start) {
        let frame = frame(input, start)?;
        start = frame.payload_offset() + frame.payload.len();
        frames.push(frame);
    }
    if wire != Wire::Bare && start < input.len() {
        return invalid("TDBIN-MSG-FRAME", "Stray bytes follow the frame.", start);
    }
    Ok(frames)
}

fn frame(input: &[u8], start: usize) -> Read<Frame<'_>> {
    let mut rest = &input[start..];
    let mut take = |count: usize| match rest.split_off(..count) {
        Some(bytes) => Ok(bytes),
        None => invalid("TDBIN-MSG-FRAME", "The frame is cut short.", input.len()),
    };
    let number = |bytes: &[u8]| super::bits(bytes, 0, 8 * bytes.len()) as u64;
    let header = take(HEADER)?;
    let faults = [
        (&header[..4] != b"TDB1", "The magic is wrong.", 0),
        (header[4] != 1, "The version is not 1.", 4),
        (header[5] > 3, "A reserved flag is set.", 5),
        (header[6..8] != [0, 0], "A reserved byte is not zero.", 6),
    ];
    if let Some((_, how, at)) = faults.into_iter().find(|fault| fault.0) {
        return invalid("TDBIN-MSG-FRAME", how, start + at);
    }
    let hash = (header[5] & 2 != 0).then(|| take(8)).transpose()?;
    Ok(Frame {
        start,
        packed: header[5] & 1 != 0,
        hash: hash.map(number),
        payload: take(number(&header[8..]) as usize)?,
    })
}

/// Unpacks bytes that begin at `start` in the input.
pub(crate) fn unpack(packed: &[u8], start: usize, limit: usize) -> Read<Unpacked> {
    let mut input = packed.iter().copied().zip(start..);
    let (mut bytes, mut tagged_zero) = (Vec::new(), None);
    while let Some((tag, at)) = input.next() {
        let how = "The packed body ends inside an element.";
        let mut next = || match input.next() {
            Some((byte, _)) => Ok(byte),
            None => invalid("TDBIN-PACK-RUNS", how, at),
        };
        for bit in 0..8 {
            let marked = tag >> bit & 1 == 1;
            bytes.push(if marked { next()? } else { 0 });
            if marked && bytes.last() == Some(&0) {
                tagged_zero.get_or_insert(at);
            }
        }
        match tag {
            0x00 => bytes.resize(bytes.len() + 8 * usize::from(next()?), 0),
            0xff => {
                for _ in 0..8 * usize::from(next()?) {
                    bytes.push(next()?);
                }
            }
            _ => {}
        }
        if bytes.len() > limit {
            return Err(NoValue::TooLarge);
        }
    }
    Ok(Unpacked { bytes, tagged_zero })
}

impl Model {
    pub(super) fn bodies(&mut self, wire: Wire, input: &[u8]) -> Read<Vec<Vec<u8>>> {
        if wire == Wire::Bare {
            return Ok(vec![input.to_vec()]);
        }
        self.rules.insert("TDBIN-MSG-FRAME");
        self.rule_if(wire == Wire::Stream, "TDBIN-MSG-STREAM");
        // A wrong hash must not be a second fault beside one that comes later.
        let first = frame(input, 0).ok().filter(|first| first.hash.is_some());
        self.hash_at.extend(first.map(|_| HEADER));
        let frames = frames(wire, input)?;
        self.open_if(frames.is_empty(), "tdbin-empty-stream");
        let mut bodies = Vec::new();
        for frame in frames {
            let is_first = frame.start == 0;
            let breaks_stream = wire == Wire::Stream && is_first != frame.hash.is_some();
            self.open_if(breaks_stream, "tdbin-stream-hash");
            self.rule_if(frame.hash.is_some(), "TDBIN-SCHEMA-HASH");
            match frame.hash {
                Some(1..) if is_first => {
                    return invalid("TDBIN-SCHEMA-HASH", "The hash is wrong.", HEADER);
                }
                Some(_) if !is_first => self.hash_at.push(frame.start + HEADER),
                _ => {}
            }
            // What is asked for as packed may be read by code that expects nothing else.
            self.open_if(wire == Wire::Packed && !frame.packed, "tdbin-packing-runs");
            if frame.packed {
                self.rules
                    .extend(["TDBIN-PACK-RUNS", "TDBIN-PACK-WORD", "TDBIN-PACK"]);
            }
            let body = frame.body(8 * self.room)?;
            self.spend(body.bytes.len() / 8)?;
            self.open_if(body.tagged_zero.is_some(), "tdbin-tagged-zero-byte");
            bodies.push(body.bytes);
        }
        Ok(bodies)
    }
}
