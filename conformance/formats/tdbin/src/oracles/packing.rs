//! Raw bytes, taken as packed and as plain words.

use wireproof_tdbin::Code;
use wireproof_tdbin::frame::Frame;
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_vectors::Case;

use super::TIGHT;
use wireproof_core::fuzz::{Probe, seeds};

pub(super) fn seeds(cases: &[Case]) -> Vec<Vec<u8>> {
    let payload = |input: Vec<u8>| {
        Frame::parse(&input).map_or_else(|_| input.clone(), |it| it.payload.to_vec())
    };
    seeds::codec_inputs(cases)
        .into_iter()
        .map(payload)
        .collect()
}

/// What a model that takes one byte at a time makes of packed bytes.
pub(super) struct Unpacked {
    pub bytes: Vec<u8>,
    /// Whether a tag marked a byte that is zero, as no writer may.
    marks_a_zero: bool,
}

pub(super) fn model(packed: &[u8], limit: usize) -> Result<Unpacked, Code> {
    let mut input = packed.iter().copied();
    let (mut bytes, mut marks_a_zero) = (Vec::new(), false);
    while let Some(tag) = input.next() {
        let mut next = || input.next().ok_or(Code::PackedTruncated);
        for bit in 0..8 {
            let marked = tag >> bit & 1 == 1;
            bytes.push(if marked { next()? } else { 0 });
            marks_a_zero |= marked && bytes.last() == Some(&0);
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
            return Err(Code::OutputLimit);
        }
    }
    Ok(Unpacked {
        bytes,
        marks_a_zero,
    })
}

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let unpacked = unpack(input, TIGHT.output).map_err(|error| error.code());
    assert_eq!(
        unpacked,
        model(input, TIGHT.output).map(|it| it.bytes),
        "unpacking is not the model's"
    );
    if input.iter().any(|&byte| byte == 0x00 || byte == 0xff) {
        probe.rule("TDBIN-PACK-RUNS");
    }
    if let Ok(words) = unpacked.as_deref()
        && !words.is_empty()
    {
        probe.useful();
        probe.rule("TDBIN-PACK-WORD");
        let over = unpack(input, words.len() - 1).map_err(|error| error.code());
        assert_eq!(
            over,
            Err(Code::OutputLimit),
            "one byte past the limit went through"
        );
        packs(words);
    }
    packs(&input[..input.len() / 8 * 8]);
}

fn packs(words: &[u8]) {
    let packed = pack(words).expect("whole words pack");
    let read = model(&packed, words.len()).expect("the model reads what was packed");
    assert!(
        read.bytes == words && !read.marks_a_zero,
        "packing is wrong"
    );
    assert_eq!(
        unpack(&packed, words.len()).as_deref(),
        Ok(words),
        "a body at the limit is refused"
    );
}
