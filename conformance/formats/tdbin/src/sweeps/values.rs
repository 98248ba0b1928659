//! Strings, scalars and lists in layout 1.

use serde_json::{Value, json};
use wireproof_core::sweep::sizes::{LANES, around_powers, lengths, letters, places};
use wireproof_core::sweep::{Pack, Reach, numbers, utf8};

use super::message::{BYTES, holding, items, list, published, structure, words};
use crate::tree::Role;

/// Whether the item at this place is set, in a pattern with no short period.
pub fn is_set(at: usize) -> bool {
    (at * at / 3 + at / 5).is_multiple_of(2)
}

/// Counts on both sides of a word of bits or of bytes, and of the usual batches.
pub fn counts(reach: Reach, most: usize) -> Vec<usize> {
    let usual = [
        1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 63, 64, 65, 128, 129, 256, 257, 513, 1025, 4097,
    ];
    reach.pick(
        usual.into_iter().filter(|&count| count <= most).collect(),
        lengths(16 * most),
    )
}

pub fn texts(texts: Vec<(String, String)>) -> impl Iterator<Item = (String, Value)> {
    texts.into_iter().map(|(label, text)| (label, text.into()))
}

pub fn characters(reach: Reach) -> Vec<Pack> {
    let one = published("text", "Text");
    let mut packs = vec![published("pointer_lists", "Texts").listed(texts(utf8::well_formed()))];
    // Alone, a string ends where the message does, and needs no list.
    let alone = utf8::well_formed().into_iter().step_by(reach.pick(17, 1));
    for (label, text) in alone.chain(utf8::across_buffers(reach)) {
        packs.push(one.valid(label, &json!({"text": text})).into());
    }
    packs
}

pub fn ill_formed(reach: Reach) -> Vec<Pack> {
    const RULE: &str = "TDBIN-SAFE-UTF8";
    let (one, two) = (published("text", "Text"), published("text", "Names"));
    let texts = utf8::ill_formed(reach).into_iter();
    let mut packs =
        Vec::from_iter(texts.map(|(label, text)| one.refused(label, RULE, holding(&text))));
    for length in (8..=72).step_by(8) {
        // The string before it has the same length and the same start, and is sound.
        let mut body = two.body(&json!({"first": letters(length), "second": letters(length)}));
        *body.last_mut().expect("a body has bytes") = 0xc3;
        packs.push(two.refused(
            format!("the last of {length} bytes, in the second string"),
            RULE,
            body,
        ));
        // A string's bytes may be those of an unknown slot too, where they need not be text.
        let count = length / 8;
        let slots = [
            structure(0, 0, 3),
            0,
            list(1, BYTES, length),
            list(0, BYTES, length),
        ];
        let body = words(
            slots
                .into_iter()
                .chain(vec![u64::MAX; count])
                .chain(vec![0; count]),
        );
        packs.push(two.refused(
            format!("{length} bytes that an unknown slot shares"),
            RULE,
            body,
        ));
    }
    packs
}

pub fn byte_lengths(reach: Reach) -> Vec<Pack> {
    let (blobs, blob) = (
        published("pointer_lists", "Blobs"),
        published("text", "Blob"),
    );
    let text = published("text", "Text");
    let dense = |length: usize| {
        hex::encode(Vec::from_iter(
            (0..length).map(|at| 0xff - (at % 251) as u8),
        ))
    };
    let all = reach.pick(
        [lengths(1 << 8), around_powers(1 << 12)].concat(),
        lengths(1 << 17),
    );
    let member = |&length: &usize| (format!("{length} bytes"), dense(length).into());
    let mut packs = Vec::from_iter(
        all.chunks(reach.pick(1000, 16))
            .map(|all| blobs.listed(all.iter().map(member))),
    );
    // Falling, so that a buffer which is used again holds other bytes where the padding goes.
    for length in (1..=33).rev() {
        packs.push(
            blob.valid(format!("{length} bytes"), &json!({"data": dense(length)}))
                .into(),
        );
    }
    for size in (9..=17).rev().map(|power| 1 << power) {
        // The whole message, and then the string alone, just passes a buffer.
        for length in [size + 1, size - 15, size - 16] {
            packs.push(
                text.valid(
                    format!("{length} bytes of text"),
                    &json!({"text": letters(length)}),
                )
                .into(),
            );
        }
    }
    packs
}

pub fn scalars(reach: Reach) -> Vec<Pack> {
    let named = |value: Value| (value.to_string(), value);
    let integers = || numbers::integers().into_iter();
    // From year 1 to 9999, which every library of dates holds.
    let moments = integers()
        .filter(|micros| (-62_135_596_800_000_000..253_402_300_800_000_000).contains(micros));
    let uuids = (0..128)
        .step_by(3)
        .map(|bit| 1_u128 << bit)
        .chain([u128::MAX, 0x0123_4567_89ab_cdef_fedc_ba98_7654_3210]);
    let uuids = uuids.map(|bits| {
        let digits = format!("{bits:032x}");
        [0..8, 8..12, 12..16, 16..20, 20..32]
            .map(|part| &digits[part])
            .join("-")
    });
    let mut mantissas = Vec::from_iter((0..=28).flat_map(|digits| {
        let power = 10_u128.pow(digits);
        [power, power + 1, 7 * power - 1, 10_u128.pow(28) + 3 * power]
    }));
    mantissas.extend(
        [32, 53, 63, 64, 65, 95, 96]
            .into_iter()
            .flat_map(|bits| (1_u128 << bits) - 1..=(1 << bits) + 1),
    );
    // A carry between the limbs as the last digit is added.
    mantissas.extend(
        [32, 64]
            .into_iter()
            .flat_map(|bits| (1..6).map(move |times| (times << bits) + 1)),
    );
    mantissas.retain(|&mantissa| mantissa < 1 << 96);
    let decimals = mantissas
        .into_iter()
        .zip(0..)
        .flat_map(|(mantissa, index): (u128, usize)| {
            [(0, ""), (1 + index % 28, "-"), (1 + index * 11 % 28, "")].map(|(scale, sign)| {
                let digits = format!("{mantissa:0width$}", width = scale + 1);
                let (whole, fraction) = digits.split_at(digits.len() - scale);
                format!(
                    "{sign}{whole}{}{fraction}",
                    if scale == 0 { "" } else { "." }
                )
            })
        });
    let lists = |root| published("semantic_lists", root);
    vec![
        published("lists", "Ints").listed(integers().map(|it| named(it.to_string().into()))),
        published("lists", "Floats").listed(
            numbers::doubles(reach)
                .into_iter()
                .map(|it| named(it.into())),
        ),
        lists("Times").listed(moments.step_by(3).map(|it| named(it.to_string().into()))),
        lists("Uuids").listed(uuids.map(|it| named(it.into()))),
        lists("Decimals").listed(decimals.map(|it| named(it.into()))),
    ]
}

pub fn level(at: usize) -> Value {
    ["High", "Low", "Middle"][at * at / 2 % 3].into()
}

fn shape(at: usize) -> Value {
    match at * at / 2 % 3 {
        0 => json!({"Named": [at.to_string()]}),
        1 => json!({"Dot": [{"x": at.to_string(), "y": "-1"}]}),
        _ => json!("Blank"),
    }
}

pub fn list_counts(reach: Reach) -> Vec<Pack> {
    type Item = fn(usize) -> Value;
    let lists: [(&str, &str, usize, Item); 10] = [
        ("lists", "Ints", 1025, |at| {
            (at as i64 - 3).to_string().into()
        }),
        ("lists", "Levels", 513, level),
        ("pointer_lists", "Texts", 1025, |at| at.to_string().into()),
        (
            "composite_lists",
            "Items",
            257,
            |at| json!({"id": at.to_string(), "name": format!("n{at}")}),
        ),
        ("composite_lists", "Shapes", 65, shape),
        (
            "composite_lists",
            "Switches",
            65,
            |at| json!({"lit": is_set(at)}),
        ),
        ("semantic_lists", "Uuids", 33, |at| {
            format!("{at:08x}-0000-4000-8000-0000000000ff").into()
        }),
        ("optional_elements", "Ints", 33, |at| {
            is_set(at).then(|| at.to_string()).into()
        }),
        ("optional_elements", "Texts", 33, |at| {
            is_set(at).then(|| at.to_string()).into()
        }),
        ("nested_lists", "Matrix", 33, |at| {
            Value::from_iter((0..=at % 3).map(|it| it.to_string()))
        }),
    ];
    let mut packs = Vec::new();
    for (schema, root, most, item) in lists {
        let ty = published(schema, root);
        let counted = move |&count: &usize| {
            ty.valid(
                format!("{count} items of {root}"),
                &items((0..count).map(item)),
            )
        };
        packs.extend(Pack::each(counts(reach, most).into_iter().rev(), counted));
    }
    // With two children to each element, their order shows.
    let outline = published("tree", "Outline");
    let part = |title: String, parts: Vec<Value>| json!({"title": title, "parts": parts});
    let outlined = move |&count: &usize| {
        let parts = (0..count).map(|at| part(at.to_string(), vec![part("x".into(), vec![])]));
        outline
            .valid(
                format!("{count} parts of an Outline"),
                &part(String::new(), parts.collect()),
            )
            .rule("TDBIN-ENC-ORDER")
    };
    packs.extend(Pack::each([2, 9, 17, 65, 257], outlined));
    let bools = published("lists", "Bools");
    let counts = LANES.skip(1).chain(
        around_powers(reach.pick(1 << 9, 1 << 17))
            .into_iter()
            .filter(|&it| it > 72),
    );
    let bits = move |&count: &usize| {
        bools.valid(
            format!("{count} bits"),
            &items((0..count).map(|at| is_set(at) || at + 1 == count)),
        )
    };
    packs.extend(Pack::each(Vec::from_iter(counts).into_iter().rev(), bits));
    let every =
        (0..256).map(|ordinal| (format!("ordinal {ordinal}"), format!("V{ordinal}").into()));
    packs.push(published("wide_enums", "List256").listed(every));
    packs
}

/// The lengths of a list of ordinals, each with a place and an ordinal past three variants.
pub fn unknown_places(reach: Reach) -> impl Iterator<Item = (usize, usize, u8)> {
    let far = around_powers(1 << 10)
        .into_iter()
        .filter(|&at| at > 72)
        .map(|at| (at + 2, at));
    let places = places(reach).into_iter().filter(move |&(count, at)| {
        reach == Reach::Exhaustive || count <= 9 || count > 72 && at % 95 < 80 || at % 8 == 0
    });
    let ordinals = [3, 0x80, 3, 4, 0xff, 3, 0x82].into_iter().cycle();
    places
        .chain(far)
        .zip(ordinals)
        .map(|((count, at), ordinal)| (count, at, ordinal))
}

pub fn unknown_ordinals(reach: Reach) -> Vec<Pack> {
    const RULE: &str = "TDBIN-UNION-UNKNOWN";
    let (levels, shapes) = (
        published("lists", "Levels"),
        published("composite_lists", "Shapes"),
    );
    let mut packs = Vec::new();
    for (count, at, ordinal) in unknown_places(reach) {
        let mut ordinals = Vec::from_iter((0..count).map(|at| (at % 3) as u8));
        ordinals[at] = ordinal;
        packs.push(levels.refused(
            format!("ordinal {ordinal} at place {at} of {count}"),
            RULE,
            holding(&ordinals),
        ));
    }
    for at in (0..=9).chain([15, 16, 31, 32, 63, 64, 65]) {
        let count = at + 1 + at % 2 * 8;
        let (named, blank) = (json!({"Named": ["x"]}), json!("Blank"));
        const DEAD: &str = "TDBIN-SAFE-ZEROSLOT";
        for (ordinal, rule, others) in [(3, RULE, &named), (0, DEAD, &named), (0, DEAD, &blank)] {
            let value = items(
                (0..count)
                    .map(|it| if it == at { &named } else { others })
                    .cloned(),
            );
            let body = shapes.changed(&value, Role::Union, |list| {
                list.structs_mut()[at].data.bytes[0] = ordinal
            });
            packs.push(shapes.refused(
                format!("variant {ordinal} with a slot, at place {at} of {count} among {others}"),
                rule,
                body,
            ));
        }
    }
    for (schema, root, shift, known, unknown) in [
        ("enums", "Has5", 0, 5, Vec::from_iter(5..16)),
        (
            "enums",
            "Has17",
            0,
            17,
            vec![17, 31, 32, 33, 64, 128, 144, 255],
        ),
        (
            "wide_enums",
            "Has257",
            16,
            257,
            vec![257, 258, 512, 513, 4096, 32_768, 65_535],
        ),
    ] {
        let ty = published(schema, root);
        for ordinal in unknown {
            let body = words([structure(0, 1, 0), ordinal << shift]);
            packs.push(ty.refused(format!("ordinal {ordinal} of {known} variants"), RULE, body));
        }
    }
    packs
}
