//! Frames, streams and packing: legal in any spelling, or with one fault.

use arbitrary::Unstructured;
use wireproof_vectors::codec::Wire;

use super::{Fault, Rule};
use crate::tree::{HASH, PACKED, frame, pack_loosely};
use wireproof_core::fuzz::Choose;

const HEADER: usize = 12;
const LONGEST_RUN: usize = 255;

pub(super) struct Wrapped {
    pub bytes: Vec<u8>,
    /// Where the runner puts the subject's hash.
    pub hash_at: Vec<usize>,
    pub rules: Vec<Rule>,
    pub fault: Option<Fault>,
}

/// The rules that any message on this wire involves.
pub(super) fn rules(wire: Wire) -> &'static [Rule] {
    match wire {
        Wire::Bare => &[],
        Wire::Framed => &["TDBIN-MSG-FRAME"],
        Wire::Packed => &[
            "TDBIN-PACK-RUNS",
            "TDBIN-PACK-WORD",
            "TDBIN-PACK",
            "TDBIN-MSG-FRAME",
        ],
        Wire::Stream => &["TDBIN-MSG-STREAM", "TDBIN-MSG-FRAME"],
    }
}

/// Wraps the bodies. With `aim`, the last frame gets a fault.
pub(super) fn wrap(
    u: &mut Unstructured<'_>,
    wire: Wire,
    bodies: &[Vec<u8>],
    hashed: bool,
    mut aim: Option<&mut Unstructured<'_>>,
) -> Wrapped {
    let mut wrapped = Wrapped {
        bytes: Vec::new(),
        hash_at: Vec::new(),
        rules: rules(wire).to_vec(),
        fault: None,
    };
    for (index, body) in bodies.iter().enumerate() {
        if wire == Wire::Bare {
            wrapped.bytes.extend(body);
            continue;
        }
        // A body that ends inside a word is already at fault, and has no packed form.
        let packed =
            (wire == Wire::Packed || wire == Wire::Stream && u.once_in(2)) && body.len() % 8 == 0;
        let mut frame = Frame {
            packed,
            hash: (hashed && index == 0).then_some(0),
            payload: if packed { pack(u, body) } else { body.clone() },
        };
        match aim.take_if(|_| index + 1 == bodies.len()) {
            Some(aim) => {
                let (bytes, fault) = spoil(aim, &mut frame, wire);
                wrapped.bytes.extend(bytes);
                wrapped.fault = Some(fault);
            }
            None => wrapped.bytes.extend(frame.bytes()),
        }
    }
    if hashed && wire != Wire::Bare && wrapped.bytes.len() >= HEADER + 8 {
        wrapped.hash_at.push(HEADER);
        wrapped.rules.push("TDBIN-SCHEMA-HASH");
    }
    wrapped
}

struct Frame {
    packed: bool,
    /// How it differs from the subject's own.
    hash: Option<u64>,
    payload: Vec<u8>,
}

impl Frame {
    fn bytes(&self) -> Vec<u8> {
        let flags = u8::from(self.packed) * PACKED + u8::from(self.hash.is_some()) * HASH;
        let mut bytes = frame(flags, &self.payload);
        if let Some(hash) = self.hash {
            bytes[12..20].copy_from_slice(&hash.to_le_bytes());
        }
        bytes
    }
}

/// Packs with runs of any legal length, and with any words in a literal run.
fn pack(u: &mut Unstructured<'_>, body: &[u8]) -> Vec<u8> {
    let (longest, zeros_in_literals) = (
        u.pick(&[LONGEST_RUN, LONGEST_RUN, 0, 1, 2, LONGEST_RUN]),
        u.pick(&[1, 0, 8]),
    );
    pack_loosely(body, longest, zeros_in_literals)
}

fn spoil(u: &mut Unstructured<'_>, frame: &mut Frame, wire: Wire) -> (Vec<u8>, Fault) {
    let mut bytes = frame.bytes();
    let bit = 1 << u.pick(&[0, 7, 1, 2, 3, 4, 5, 6, 0, 7]);
    let how = match u.below(12) {
        0 | 1 if frame.packed => {
            frame
                .payload
                .truncate(frame.payload.len().saturating_sub(u.pick(&[1, 1, 2, 8, 9])));
            return (
                frame.bytes(),
                Fault("TDBIN-PACK-RUNS", "The packed body stops short."),
            );
        }
        2 if frame.packed => {
            frame.payload.extend(u.pick(&[
                &b"\x00"[..],
                b"\x80",
                b"\x03\x01",
                b"\xff12345678",
                b"\xff12345678\x01",
            ]));
            return (
                frame.bytes(),
                Fault("TDBIN-PACK-RUNS", "The packed body ends inside an element."),
            );
        }
        0 | 3 if frame.hash.is_some() => {
            frame.hash = Some(1 << u.below(64));
            return (
                frame.bytes(),
                Fault("TDBIN-SCHEMA-HASH", "The hash is one bit wrong."),
            );
        }
        4 => {
            bytes[4] = u.pick(&[0, 2, 0x81, b'1']);
            "The version is not 1."
        }
        5 => {
            bytes[5] |= bit.max(4);
            "A reserved flag is set."
        }
        6 => {
            bytes[6 + u.below(2)] = bit;
            "A reserved byte is not zero."
        }
        7 => {
            let length = frame.payload.len() as u32 + u.pick(&[8, 1, 1 << 16, 1 << 31]);
            bytes[8..HEADER].copy_from_slice(&length.to_le_bytes());
            "body_len is more than what follows."
        }
        8 => {
            bytes.truncate(1 + u.below(bytes.len() - 1));
            "The frame is cut short."
        }
        9 if wire != Wire::Stream => {
            frame.hash = None;
            bytes.extend(frame.bytes());
            "A second frame follows the one that is asked for."
        }
        9 | 10 => {
            bytes.extend(u.pick(&[&b"\0"[..], &[0; 8], b"TDB1", b"\n"]));
            "Stray bytes follow the frame."
        }
        _ => {
            bytes[u.below(4)] ^= bit;
            "The magic is wrong."
        }
    };
    (bytes, Fault("TDBIN-MSG-FRAME", how))
}
