//! Raw frames and streams.

use wireproof_tdbin::frame::write_frame;
use wireproof_tdbin::{Codec, Wire, explain};
use wireproof_vectors::Case;

use super::published::{self, HASH};
use super::{TIGHT, note_refusal};
use crate::model::envelope::{Frame, frames};
use wireproof_core::fuzz::Probe;

/// The cases' frames as they are, and their bare bodies in frames of each kind.
pub(super) fn seeds(cases: &[Case]) -> Vec<Vec<u8>> {
    let seed = |(index, (choice, bare, input)): (usize, ([u8; 2], bool, Vec<u8>))| {
        let mut seed = choice.to_vec();
        if !bare {
            seed.extend(input);
            return Some(seed);
        }
        write_frame(&mut seed, &input, index % 2 == 0, Some(HASH)).ok()?;
        if index % 3 == 0 {
            write_frame(&mut seed, &input, false, None).ok()?;
        }
        Some(seed)
    };
    published::inputs(cases)
        .enumerate()
        .filter_map(seed)
        .collect()
}

/// The bodies of a stream, if every frame is sound.
fn model(input: &[u8], probe: &mut Probe) -> Option<Vec<Vec<u8>>> {
    let body = |frame: Frame<'_>| {
        probe.rules(frame.hash.map(|_| "TDBIN-SCHEMA-HASH"));
        probe.rules(frame.packed.then_some("TDBIN-PACK"));
        let body = frame.body(TIGHT.output).ok()?.bytes;
        frame.hash.is_none_or(|hash| hash == HASH).then_some(body)
    };
    let frames = frames(wireproof_vectors::codec::Wire::Stream, input).ok()?;
    frames.into_iter().map(body).collect()
}

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let Some((codec, input)) = published::choose(input, probe) else {
        return;
    };
    let bodies = |wire| wire_bodies(codec, wire, input);
    let expected = model(input, probe);
    probe.rule("TDBIN-MSG-FRAME");
    if let Some(bodies) = expected.as_ref().filter(|bodies| !bodies.is_empty()) {
        probe.useful();
        probe.stands_for(bodies.iter().map(Vec::len).sum::<usize>() / 128);
        if bodies.len() > 1 {
            probe.rule("TDBIN-MSG-STREAM");
        }
    }
    assert_eq!(
        bodies(Wire::Stream),
        expected,
        "the stream is not split as the model has it"
    );
    assert_eq!(
        bodies(Wire::Framed),
        expected.filter(|it| it.len() == 1),
        "one frame is not read as the model has it"
    );

    let checked = codec.check(Wire::Stream, input);
    assert_eq!(
        codec.read(Wire::Stream, input).map(drop),
        checked,
        "reading and checking disagree"
    );
    let first_fault = Wire::Stream
        .each_body(input, Some(HASH), TIGHT.output, |body| {
            codec.check(Wire::Bare, body)
        })
        .err();
    first_fault
        .iter()
        .for_each(|fault| note_refusal(fault, probe));
    for codec in [Some(codec), None] {
        let explanation = explain(TIGHT, codec, Wire::Stream, input, 24);
        assert!(
            codec.is_none() || explanation.fault == first_fault,
            "explain finds another fault:\n{}",
            explanation.text
        );
        assert!(
            !explanation
                .text
                .contains(|c: char| c.is_control() && c != '\n'),
            "explain prints a control character"
        );
    }
}

fn wire_bodies(codec: &Codec, wire: Wire, input: &[u8]) -> Option<Vec<Vec<u8>>> {
    codec
        .bodies(wire, input)
        .map(|body| Some(body.ok()?.into_owned()))
        .collect()
}
