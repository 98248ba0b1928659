//! Generated schemas and values.

use arbitrary::Unstructured;
use wireproof_tdbin::{Codec, Layout, Wire};

use super::laws;
use crate::generators::{Design, ROOT, value, value_rules};
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

pub(super) fn check(entropy: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(entropy);
    let (layout, wire) = (
        u.pick(&[Layout::Rows, Layout::Columns]),
        u.pick(&[Wire::Framed, Wire::Packed, Wire::Stream, Wire::PackedStream]),
    );
    let design = Design::new(u);
    let (plain, spelled) = (design.spell(&mut Unstructured::new(&[])), design.spell(u));
    let compile = |source: &str| {
        Codec::new(source, ROOT, layout).unwrap_or_else(|error| panic!("{error}\n{source}"))
    };
    let codec = compile(&spelled.source);
    let value = value(u, codec.types()).expect("a generated schema has values");
    probe.useful();

    let body = codec
        .encode(&value)
        .unwrap_or_else(|error| panic!("{error}\n{}", spelled.source));
    laws::comes_back(&codec, &value, &body);
    laws::objects_are_in_order(&codec, &body);
    value_rules(codec.types(), &value)
        .into_iter()
        .for_each(|rule| probe.rule(rule));
    probe.rule("TDBIN-ENC-ORDER");

    let respelled = compile(&plain.source);
    assert_eq!(
        respelled.manifest(),
        codec.manifest(),
        "spelling changed the layout:\n{}",
        spelled.source
    );
    assert_eq!(
        respelled.encode(&value),
        Ok(body),
        "equal values gave different bytes"
    );
    probe.rules(&spelled.rules);
    probe.rule("TDBIN-SCHEMA-CANON");
    probe.rule("TDBIN-ENC-CANON");

    let messages = vec![value; if wire.is_stream() { 2 } else { 1 }];
    let wrapped = codec.write(wire, &messages).expect("a body can be framed");
    assert_eq!(
        codec.read(wire, &wrapped),
        Ok(messages),
        "the frames changed the value"
    );
}
