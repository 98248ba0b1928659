//! What a TDBIN codec may lack as a whole: a wire, a layout or a schema.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use arbitrary::Unstructured;
use wireproof_vectors::Bytes;
use wireproof_vectors::codec::{CodecCase, Wire};

use super::{layout_of, wire_of};
use crate::published::{Root, builds};
use crate::tree::{codec_of, library_wire};

const WIRES: [(Wire, &str); 4] = [
    (Wire::Bare, "bare"),
    (Wire::Framed, "framed"),
    (Wire::Packed, "packed"),
    (Wire::Stream, "stream"),
];

pub(super) fn of(case: &CodecCase) -> Vec<Vec<String>> {
    let compared = case.hash_comparison().map(|(other, _)| of_type(other));
    let wires = WIRES.iter().filter(|(wire, _)| *wire == wire_of(case));
    let wire = wires.map(|(_, name)| format!("the wire `{name}`"));
    [of_type(case), wire.collect()]
        .into_iter()
        .chain(compared)
        .collect()
}

/// A generator may take a schema at one layout and refuse it at the other.
fn of_type(case: &CodecCase) -> Vec<String> {
    let layout = format!("layout {}", layout_of(case));
    let at = match layout_of(case) {
        1 => String::new(),
        _ => format!(" at {layout}"),
    };
    match &case.schema {
        Some(name) => vec![layout, format!("the schema `{name}`{at}")],
        None => {
            let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(&case.source) as u32;
            let own = format!("the unpublished schema {digest:08x}{at}");
            vec![layout, "support for unpublished schemas".into(), own]
        }
    }
}

/// On every wire: the case's types, the other roots of its schema, and a root of each other schema.
pub(super) fn shapes(case: &CodecCase) -> Vec<CodecCase> {
    let published =
        builds().flat_map(
            |roots| match Some(&roots[0].schema) == case.schema.as_ref() {
                true => roots,
                false => &roots[..1],
            },
        );
    let published = published.map(
        |Root {
             schema,
             layout,
             name,
         }| CodecCase {
            schema: Some(schema.clone()),
            layout: Some(*layout),
            root: Some(name.clone()),
            ..CodecCase::default()
        },
    );
    let unpublished = CodecCase {
        source: Some("type Unpublished {\n  number: Int\n}\n".into()),
        root: Some("Unpublished".into()),
        ..CodecCase::default()
    };
    let compared = case.hash_comparison().map(|(other, _)| other);
    let own = [case].into_iter().chain(compared);
    let types = own.map(CodecCase::of_the_same_type).chain([unpublished]);
    let on_each_wire = |shape: CodecCase| {
        WIRES.map(|(wire, _)| CodecCase {
            wire: Some(wire),
            ..shape.clone()
        })
    };
    types.chain(published).flat_map(on_each_wire).collect()
}

pub(super) fn plainest(shape: CodecCase) -> Option<CodecCase> {
    let wire = library_wire(wire_of(&shape));
    let Some(codec) = codec_of(&shape) else {
        // A generator may take a published schema that the reference refuses, or lack it. A root of
        // no words is a message of any type.
        let is_plain = shape.schema.is_some() && wire_of(&shape) == Wire::Bare;
        return is_plain.then(|| CodecCase {
            input: Some(Bytes::hex(&0xffff_fffc_u64.to_le_bytes())),
            value: Some("{}".into()),
            ..shape
        });
    };
    let messages = [crate::generators::value(
        &mut Unstructured::new(&[]),
        codec.types(),
    )?];
    let value = codec.messages_to_json(wire, &messages).ok()?.to_string();
    let input = crate::tree::on_wire(wire_of(&shape), codec.encode(&messages[0]).ok()?)?;
    Some(CodecCase {
        input: Some(Bytes::hex(&input)),
        value: Some(value.as_str().into()),
        ..shape
    })
}
