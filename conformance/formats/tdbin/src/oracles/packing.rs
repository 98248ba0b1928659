//! Raw bytes, taken as packed and as plain words.

use wireproof_tdbin::Code;
use wireproof_tdbin::frame::Frame;
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_vectors::Case;

use super::TIGHT;
use crate::model::NoValue;
use crate::model::envelope::{self, Unpacked};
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

fn model(packed: &[u8], limit: usize) -> Result<Unpacked, Code> {
    envelope::unpack(packed, 0, limit).map_err(|fault| match fault {
        NoValue::TooLarge => Code::OutputLimit,
        _ => Code::PackedTruncated,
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
        read.bytes == words && read.tagged_zero.is_none(),
        "packing is wrong"
    );
    assert_eq!(
        unpack(&packed, words.len()).as_deref(),
        Ok(words),
        "a body at the limit is refused"
    );
}
