//! Bounds, unknown slots, depth and amplification.

use serde_json::{Value, json};
use wireproof_core::sweep::sizes::{LANES, around_powers};
use wireproof_core::sweep::{Pack, Reach};
use wireproof_tdbin::pointer::Size;

use super::message::{
    BITS, BYTES, COMPOSITE, POINTERS, WORDS, items, list, published, structure, words,
};
use crate::tree::Role;

const BOUNDS: &str = "TDBIN-SAFE-BOUNDS";

fn seven() -> Value {
    json!({"number": "7"})
}

/// A `OneInt` with one more slot, whose pointer is the first of these words.
fn in_unknown_slot(rest: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words([structure(0, 1, 1), 7].into_iter().chain(rest))
}

fn in_first_slot(rest: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words([structure(0, 0, 1)].into_iter().chain(rest))
}

pub fn bounds(_: Reach) -> Vec<Pack> {
    let int = published("scalars", "OneInt");
    let kinds = [
        (BITS, 64, published("lists", "Bools")),
        (BYTES, 8, published("text", "Blob")),
        (WORDS, 1, published("lists", "Ints")),
        (POINTERS, 1, published("pointer_lists", "Texts")),
    ];
    let mut packs = Vec::new();
    for (kind, per_word, ty) in &kinds {
        let mut refuse = |label: String, offset, count, present| {
            let rest = || {
                [list(offset, *kind, count)]
                    .into_iter()
                    .chain(vec![0; present])
            };
            // Words that nothing reaches keep a reader's budget from refusing in the bounds' place.
            let spare = [structure(4, 0, 1), 0, 0, 0, 0].into_iter().chain(rest());
            packs.push(ty.refused(&label, BOUNDS, words(spare)));
            let spare = [structure(4, 1, 1), 0, 0, 0, 0, 7]
                .into_iter()
                .chain(rest());
            packs.push(int.refused(label + ", in an unknown slot", BOUNDS, words(spare)));
        };
        for present in [0, 1, 2, 8, 32] {
            refuse(
                format!("an element of kind {kind} more than {present} words hold"),
                0,
                present * per_word + 1,
                present,
            );
        }
        // In a narrower integer, each count, or its size in bits or bytes, is that of one element.
        for bits in [8, 13, 16, 21, 23, 24, 26, 27, 28] {
            refuse(
                format!("2^{bits} + 1 elements of kind {kind} in a word"),
                0,
                (1 << bits) + 1,
                1,
            );
        }
        refuse(
            format!("2^29 - 1 elements of kind {kind} in a word"),
            0,
            (1 << 29) - 1,
            1,
        );
    }
    let (blob, pin) = (published("text", "Blob"), published("records", "Pin"));
    let far = [8, 13, 14, 16, 22, 24, 26, 27, 28]
        .into_iter()
        .flat_map(|bits| [1 << bits, -1 << bits]);
    for offset in far.chain([1, -3, -1 << 29, (1 << 29) - 1]) {
        let label = |what| format!("{what} at an offset of {offset}");
        packs.push(blob.refused(
            label("bytes"),
            BOUNDS,
            in_first_slot([list(offset, BYTES, 1), 7]),
        ));
        packs.push(pin.refused(
            label("a struct"),
            BOUNDS,
            in_first_slot([structure(offset, 1, 0), 7]),
        ));
        packs.push(int.refused(
            label("the root"),
            BOUNDS,
            words([structure(offset, 1, 0), 7]),
        ));
    }
    for size in around_powers(1 << 15).into_iter().skip(2).chain([65_535]) {
        for (data, pointers) in [(size, 0), (1, size - 1), (size, 65_537 - size)]
            .into_iter()
            .filter(|it| it.1 < 1 << 16)
            .skip(size % 2)
        {
            let body = in_first_slot([structure(0, data, pointers), 7]);
            packs.push(pin.refused(
                format!("a struct of {data} + {pointers} words in one"),
                BOUNDS,
                body,
            ));
        }
    }
    let points = published("composite_lists", "Points");
    let mut tags = Vec::new();
    // A reader that divides overlooks a remainder.
    for (stride, count) in [(2, 1), (2, 4), (3, 2), (4, 3), (8, 1)] {
        tags.extend([1, stride - 1, stride].map(|over| (count, stride, count * stride + over)));
        tags.push((count, stride, count * stride - 1));
    }
    for (stride, bits) in [
        (2, 16),
        (256, 16),
        (8, 29),
        (16, 32),
        (256, 32),
        (1 << 15, 32),
    ] {
        tags.push(((1 << bits) / stride + 1, stride, stride));
    }
    for (count, stride, total) in tags {
        let rest = || {
            [
                list(0, COMPOSITE, total),
                structure(count as i64, stride, 0),
            ]
            .into_iter()
            .chain(vec![0; total.max(40)])
        };
        let label = format!("a tag of {count} times {stride} words under a pointer of {total}");
        packs.push(points.refused(&label, "TDBIN-LIST-COMPOSITE", in_first_slot(rest())));
        packs.push(int.refused(
            label + ", in an unknown slot",
            "TDBIN-LIST-COMPOSITE",
            in_unknown_slot(rest()),
        ));
    }
    packs
}

/// A verifier may skip null slots by the block, or keep those that wait on a stack of fixed size.
pub fn bad_slots(reach: Reach) -> Vec<Pack> {
    let (int, texts) = (
        published("scalars", "OneInt"),
        published("pointer_lists", "Texts"),
    );
    let points = published("composite_lists", "Points");
    let faults = [
        (2, "TDBIN-PTR-RESERVED"),
        (list(1 << 20, BYTES, 1), BOUNDS),
        (3, "TDBIN-PTR-RESERVED"),
        (structure(1 << 20, 1, 0), BOUNDS),
    ];
    let few = (1..=9).flat_map(|count| (0..count).map(move |at| (count, at)));
    let lanes = LANES
        .skip(9)
        .step_by(reach.pick(3, 1))
        .chain([16, 31, 32, 64])
        .map(|at| (at + 1 + at % 2 * 9, at));
    let far = around_powers(1 << 10)
        .into_iter()
        .filter(|&at| at > 72)
        .flat_map(|at| [(at + 1, at), (at + 1, 0)]);
    let mut packs = Vec::new();
    for (index, (count, at)) in few.chain(lanes).chain(far).enumerate() {
        let (fault, rule) = faults[index % faults.len()];
        let slots = |sound: u64| (0..count).map(move |slot| if slot == at { fault } else { sound });
        let label = |within| format!("a bad pointer at place {at} of {count} in {within}");
        let root = words([structure(0, 1, count), 7].into_iter().chain(slots(0)));
        packs.push(int.refused(label("the root's unknown slots"), rule, root));
        let elements = slots(0).flat_map(|slot| [1, 2, slot]);
        let composite = [list(0, COMPOSITE, 3 * count), structure(count as i64, 2, 1)]
            .into_iter()
            .chain(elements);
        // Each element leads to a struct of one slot.
        let children = vec![structure(count as i64 - 1, 0, 1); count]
            .into_iter()
            .chain(slots(0));
        packs.push(match index % 4 {
            0 => texts.refused(
                label("a list"),
                rule,
                in_first_slot([list(0, POINTERS, count)].into_iter().chain(slots(0))),
            ),
            1 => int.refused(
                label("an unknown list of structs"),
                rule,
                in_unknown_slot(composite),
            ),
            2 => points.refused(
                label("the elements' unknown slots"),
                rule,
                in_first_slot(composite),
            ),
            _ => int.refused(
                label("an unknown list"),
                rule,
                in_unknown_slot([list(0, POINTERS, count)].into_iter().chain(slots(0))),
            ),
        });
        if count > 9 {
            let body = in_unknown_slot([list(0, POINTERS, count)].into_iter().chain(children));
            packs.push(int.refused(label("the children of an unknown list"), rule, body));
        }
    }
    packs
}

pub fn sections(reach: Reach) -> Vec<Pack> {
    let (note, items_of) = (
        published("text", "Note"),
        published("composite_lists", "Items"),
    );
    let whole = json!({"title": "t", "id": "7", "body": "0102", "done": true});
    let mut packs = Vec::new();
    let larger = around_powers(reach.pick(1 << 8, 1 << 15))
        .into_iter()
        .filter(|&size| size > 2);
    let small = (0..=3).flat_map(|data| (0..=3).map(move |pointers| (data, pointers)));
    // Their bits, their bytes or their sum is past 16 bits.
    let wrapping = [
        (1024, 2),
        (1025, 2),
        (8192, 2),
        (2, 1024),
        (2, 8192),
        (32_768, 32_769),
    ];
    for (data, pointers) in small
        .chain(larger.flat_map(|size| [(size, 2), (2, size)]))
        .chain(wrapping)
    {
        let size = Size::new(data as u16, pointers as u16);
        // What a reader does not know is not zero, and what is missing has a neighbour in its place.
        let resize = |known: usize| {
            move |object: &mut crate::tree::Object| {
                object.resize(size);
                object
                    .data_mut()
                    .flat_map(|data| data.bytes.iter_mut().skip(8 * known))
                    .for_each(|byte| *byte = 0xfe);
            }
        };
        let kept = |is_kept: bool, value: &str, default: &str| {
            if is_kept { value } else { default }.to_owned()
        };
        let value = json!({"title": kept(pointers > 0, "t", ""), "id": kept(data > 0, "7", "0"), "body": kept(pointers > 1, "0102", ""), "done": data > 1});
        packs.push(note.read(
            format!("a struct of {data} + {pointers} words"),
            note.changed(&whole, Role::Record, resize(2)),
            &value,
        ));
        if (1..8000).contains(&(data + pointers)) {
            let rows =
                |has_id, has_name| {
                    items(["1", "2", "3"].map(
                        |it| json!({"id": kept(has_id, it, "0"), "name": kept(has_name, it, "")}),
                    ))
                };
            let body = items_of.changed(&rows(true, true), Role::Record, resize(1));
            packs.push(items_of.read(
                format!("elements of {data} + {pointers} words"),
                body,
                &rows(data > 0, pointers > 0),
            ));
        }
    }
    // The string lies so far before its pointer, or after it.
    let text = published("text", "Text");
    for gap in [127, 128, 129, 255, 256, 8191, 8192, 8193] {
        let zeros = || vec![0; gap];
        let before = [structure(1, gap, 1), 0x78]
            .into_iter()
            .chain(zeros())
            .chain([list(-(gap as i64) - 2, BYTES, 1)]);
        let after = [structure(0, 0, gap + 1), list(gap as i64, BYTES, 1)]
            .into_iter()
            .chain(zeros())
            .chain([0x78]);
        packs.push(text.read(
            format!("a target {gap} words back"),
            words(before),
            &json!({"text": "x"}),
        ));
        packs.push(text.read(
            format!("a target {gap} words on"),
            words(after),
            &json!({"text": "x"}),
        ));
    }
    packs
}

/// Pointers in a row, each to the next, of the kinds that `kind` gives for each level. Each level
/// has a null slot before or after the one that leads on.
fn chain(pointers: usize, kind: impl Fn(usize) -> usize) -> Vec<u64> {
    let level = |level| match kind(level) % 5 {
        0 => vec![structure(0, 0, 1)],
        1 => vec![list(0, POINTERS, 1)],
        2 => vec![list(0, COMPOSITE, 1), structure(1, 0, 1)],
        3 => vec![list(0, POINTERS, 2), 0],
        _ => vec![list(0, COMPOSITE, 2), structure(2, 0, 1), 0],
    };
    (0..pointers).flat_map(level).chain([0]).collect()
}

pub fn limits(_: Reach) -> Vec<Pack> {
    const DEPTH: &str = "TDBIN-SAFE-DEPTH";
    let int = published("scalars", "OneInt");
    let mut packs = Vec::new();
    for (first, step) in (0..5).flat_map(|first| [(first, 0), (first, 1), (first, 2)]) {
        let label = |depth| format!("depth {depth}, from pointer form {first} in steps of {step}");
        let of = |depth: usize| in_unknown_slot(chain(depth - 1, |level| first + step * level));
        packs.push(int.refused(label(66), DEPTH, of(66)));
        packs.push(int.read(label(64), of(64), &seven()));
    }
    for depth in [128, 129, 256, 257, 300] {
        packs.push(int.refused(
            format!("depth {depth}"),
            DEPTH,
            in_unknown_slot(chain(depth - 1, |level| level)),
        ));
    }
    // The same 40 levels are met near the root, and again 30 levels down.
    for first_is_near in [true, false] {
        let (near, far) = (
            structure(30 + i64::from(first_is_near), 0, 1),
            structure(i64::from(!first_is_near), 0, 1),
        );
        let slots = if first_is_near {
            [near, far]
        } else {
            [far, near]
        };
        let levels = vec![structure(0, 0, 1); 70].into_iter().chain(vec![0; 80]);
        let body = words(
            [structure(0, 1, 2), 7]
                .into_iter()
                .chain(slots)
                .chain(levels),
        );
        packs.push(int.refused("levels that are met twice, at two depths", DEPTH, body));
    }
    // The least that an object can cost is one word.
    let leaves = [
        ("a bit", list(0, BITS, 1)),
        ("a byte", list(0, BYTES, 1)),
        ("a word", list(0, WORDS, 1)),
        ("a null pointer", list(0, POINTERS, 1)),
        ("a word of data", structure(0, 1, 0)),
        ("a null slot", structure(0, 0, 1)),
    ];
    for (what, pointer) in leaves {
        let slots = (0..3).rev().map(|offset| pointer + 4 * offset);
        let body = words([structure(0, 1, 3), 7].into_iter().chain(slots).chain([0]));
        packs.push(int.refused(
            format!("three pointers to {what}"),
            "TDBIN-SAFE-AMPLIFY",
            body,
        ));
    }
    for size in [2, 3, 8, 9, 64, 65, 1024] {
        let targets = [
            ("bits", list(0, BITS, 64 * size - 63), 0),
            ("bytes", list(0, BYTES, 8 * size - 7), 0),
            ("words", list(0, WORDS, size), 0),
            ("null pointers", list(0, POINTERS, size), 0),
            ("data", structure(0, size, 0), 0),
            ("null slots", structure(0, 0, size), 0),
            (
                "elements",
                list(0, COMPOSITE, size),
                structure(size as i64, 1, 0),
            ),
        ];
        for (what, pointer, tag) in targets {
            // With these spare words the walk is just over the body's size, however it is counted.
            let target = (tag != 0).then_some(tag).into_iter().chain(vec![
                0;
                2 * size
                    - 2
                    - usize::from(
                        tag != 0 && size > 2
                    )
            ]);
            let body = words(
                [structure(0, 1, 2), 7, pointer + 4, pointer]
                    .into_iter()
                    .chain(target),
            );
            if tag == 0 || size > 2 {
                packs.push(int.refused(
                    format!("two pointers to {size} words of {what}"),
                    "TDBIN-SAFE-AMPLIFY",
                    body,
                ));
            }
        }
    }
    packs
}
