//! What the pointers of a message use, valid or not.

use std::collections::HashSet;

use wireproof_core::diagnosis::Features;
use wireproof_vectors::codec::Wire;

use crate::model::envelope::frames;

/// The rest of a long message adds time, and hardly a feature.
const MOST_POINTERS: usize = 512;
const MOST_FRAMES: usize = 8;
const MOST_UNPACKED: usize = 1 << 20;

pub(super) fn note(wire: Wire, input: &[u8], features: &mut Features) {
    if wire == Wire::Bare {
        return walk(input, features);
    }
    for frame in frames(wire, input).into_iter().flatten().take(MOST_FRAMES) {
        if let Ok(body) = frame.body(MOST_UNPACKED) {
            walk(&body.bytes, features);
        }
    }
}

fn walk(body: &[u8], features: &mut Features) {
    let word = |at: i64| {
        let bytes = body.as_chunks().0.get(usize::try_from(at).ok()?)?;
        Some(u64::from_le_bytes(*bytes))
    };
    let (mut waiting, mut seen) = (vec![0], HashSet::new());
    while seen.len() < MOST_POINTERS
        && let Some(at) = waiting.pop()
    {
        let Some(pointer) = word(at).filter(|&pointer| pointer != 0 && seen.insert(at)) else {
            continue;
        };
        let offset = i64::from(pointer as i32 >> 2);
        let start = at + 1 + offset;
        features.add_if(offset < 0, "a negative offset", "");
        features.add_count(offset.unsigned_abs() as usize, "words of offset", "");
        let sections = |word: u64| (i64::from((word >> 32) as u16), (word >> 48) as i64);
        let mut slots = |start: i64, count: i64| waiting.extend(start..start + count.min(64));
        match (pointer & 3, pointer >> 32 & 7, (pointer >> 35) as i64) {
            (0, ..) => {
                let (data, count) = sections(pointer);
                features.add_if(data + count == 0, "a struct of no words", "");
                slots(start + data, count);
            }
            (1, element, count) => {
                features.add(format!("a list of kind {element}"), "");
                features.add_if(count == 0, "a list of no elements", "");
                features.add_count(count as usize, "in a list's count", "");
                match (element, word(start)) {
                    (6, _) => slots(start, count),
                    (7, Some(tag)) => slots(start + 1 + sections(tag).0, sections(tag).1),
                    _ => {}
                }
            }
            (kind, ..) => {
                features.add("a reserved pointer", "TDBIN-PTR-RESERVED");
                features.add(format!("a pointer of kind {kind}"), "TDBIN-PTR-RESERVED");
            }
        }
    }
}
