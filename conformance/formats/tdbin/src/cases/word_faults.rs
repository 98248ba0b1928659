//! Faults in the words of a sound body, aimed at any pointer, whether the schema knows it or not.

use crate::tree::{Data, Object, Role, Slot, Struct};
use arbitrary::Unstructured;
use wireproof_tdbin::pointer::{Element, Pointer, Size};
use wireproof_tdbin::survey;

use super::Fault;
use super::sites::{change_one, extend, is_extensible};
use wireproof_core::fuzz::Choose;

/// Stands in a slot until the place of its target is known. It follows no pattern that data does.
const STAND_IN: u64 = 0x1f3c_9e77_04d2_b86a;

/// Spoils `body`, which is `message` written out with no word to spare.
pub(super) fn aim(u: &mut Unstructured<'_>, message: &mut Slot, body: &mut Vec<u8>) -> Fault {
    let kind = u.below(12);
    let objects = objects_of(body, 1);
    let lists = Vec::from_iter(objects.iter().copied().filter(|it| {
        matches!(
            pointer(body, it.pointer),
            Pointer::List {
                element: Element::Composite,
                ..
            }
        )
    }));
    let fault = match kind {
        5..=8 if !lists.is_empty() => {
            let tag = u.pick(&lists).start;
            Some(spoil_tag(u, body, tag))
        }
        0..=8 if !objects.is_empty() => {
            let object = u.pick(&objects);
            Some(if kind < 2 {
                reserve(u, body, object.pointer)
            } else {
                misdirect(u, body, object.pointer, object.start, object.words)
            })
        }
        9 | 10 => share(u, message, body, lists.len()),
        _ => None,
    };
    fault.unwrap_or_else(|| resize(u, body))
}

fn word(body: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| body[8 * at + index]))
}

fn pointer(body: &[u8], at: usize) -> Pointer {
    Pointer::from_word(word(body, at))
}

fn store(body: &mut [u8], at: usize, word: u64) {
    body[8 * at..][..8].copy_from_slice(&word.to_le_bytes());
}

/// The pointer word, if it stood at `at` and led to `start`.
fn aimed(word: u64, at: usize, start: i64) -> u64 {
    word & !0xffff_fffc | u64::from(((start - at as i64 - 1) as u32) << 2)
}

fn reserve(u: &mut Unstructured<'_>, body: &mut [u8], at: usize) -> Fault {
    let rest = if u.once_in(4) { 0 } else { word(body, at) & !3 };
    store(body, at, rest | u.pick(&[2, 3]));
    Fault("TDBIN-PTR-RESERVED", "A pointer is of a reserved kind.")
}

/// Moves or grows a target so that it leaves the body, often by one word.
fn misdirect(
    u: &mut Unstructured<'_>,
    body: &mut [u8],
    at: usize,
    start: usize,
    words: usize,
) -> Fault {
    let (old, length) = (word(body, at), body.len() / 8);
    let (needed, far) = (
        length + 1 - start,
        1 << u.pick(&[20, 28, 26, 17]).max(length.ilog2() + 1),
    );
    let new = match (u.below(6), Pointer::from_word(old)) {
        (1, _) => aimed(old, at, -1),
        (2, _) => aimed(old, at, start as i64 + u.pick(&[far, -far])),
        (3 | 4, Pointer::Struct { offset, size }) if needed < usize::from(u16::MAX) => {
            let more = (needed - words) as u16;
            let size = u.pick(&[
                Size::new(size.data + more, size.pointers),
                Size::new(size.data, size.pointers + more),
                Size::new(u16::MAX, u16::MAX),
            ]);
            Pointer::Struct { offset, size }.to_word()
        }
        (
            3 | 4,
            Pointer::List {
                offset,
                element,
                count,
            },
        ) if element != Element::Composite => {
            let first_too_many = (64 * (needed - 1) / element.bits() as usize + 1) as u32;
            let count = u
                .pick(&[
                    first_too_many,
                    count | 1 << 28,
                    count | 1 << 26,
                    count | 1 << 16,
                ])
                .max(first_too_many);
            Pointer::List {
                offset,
                element,
                count,
            }
            .to_word()
        }
        _ => aimed(old, at, (length + 1 - words) as i64),
    };
    store(body, at, new);
    Fault(
        "TDBIN-SAFE-BOUNDS",
        "A pointer's target is not inside the body.",
    )
}

/// Every generated composite list has elements of a word or more.
fn spoil_tag(u: &mut Unstructured<'_>, body: &mut [u8], at: usize) -> Fault {
    let tag = word(body, at);
    let has_elements = tag as u32 > 0;
    let (spoilt, how) = match u.below(5) {
        0 => (
            tag | u.pick(&[1, 2, 3]),
            "A composite list's tag is not shaped like a struct pointer.",
        ),
        1 if has_elements => (tag - 4, "A composite list's tag counts too few elements."),
        2 if has_elements => (
            tag + u.pick(&[1 << 32, 1 << 48]),
            "A composite list's tag gives too long a stride.",
        ),
        _ => (
            tag + u.pick(&[4, 4, 1 << 31, 1 << 18]),
            "A composite list's tag counts too many elements.",
        ),
    };
    store(body, at, spoilt);
    Fault("TDBIN-LIST-COMPOSITE", how)
}

/// Points two new slots at one object, which may be a struct above them.
fn share(
    u: &mut Unstructured<'_>,
    message: &mut Slot,
    body: &mut Vec<u8>,
    tags: usize,
) -> Option<Fault> {
    // Two more readings of so many words pass the budget, even if no tag and no root is counted.
    let enough = tags + 3;
    change_one(u, message, is_extensible, |u, slot, _| {
        let data = Data::zeroed(64 * enough);
        let large = match u.below(4) {
            0 => Object::bytes(data.bytes),
            1 => Object::Flat(Element::Word, enough, data),
            2 => Object::Struct(Struct {
                data,
                slots: Vec::new(),
            }),
            _ => Object::Pointers(vec![Slot::new(Role::Extra, Object::Null); enough]),
        };
        for object in [large, Object::Raw(STAND_IN), Object::Raw(STAND_IN)] {
            extend(u, slot, object);
        }
    })?;
    *body = message.write();
    let slots = Vec::from_iter((0..body.len() / 8).filter(|&at| word(body, at) == STAND_IN));
    slots.iter().for_each(|&at| store(body, at, 0));
    let target = u.pick(&objects_of(body, enough));
    for at in slots {
        let copy = aimed(word(body, target.pointer), at, target.start as i64);
        store(body, at, copy);
    }
    Some(Fault(
        "TDBIN-SAFE-AMPLIFY",
        "Pointers share a target, so the walk covers more words than the body has.",
    ))
}

/// The objects of a sound body that take at least so many words.
fn objects_of(body: &[u8], least: usize) -> Vec<wireproof_tdbin::Object> {
    let mut objects = Vec::new();
    survey(None, body, |object| {
        objects.extend((object.words >= least).then_some(object))
    })
    .expect("the body is sound so far");
    objects
}

fn resize(u: &mut Unstructured<'_>, body: &mut Vec<u8>) -> Fault {
    if u.once_in(3) {
        body.resize(body.len() + 1 + u.below(7), 0);
    } else {
        let cut = u.pick(&[8, 1, 7, 16, body.len()]);
        body.truncate(body.len().saturating_sub(cut));
    }
    match body.len() {
        length if length > 0 && length % 8 == 0 => Fault(
            "TDBIN-SAFE-BOUNDS",
            "The body ends before its last object does.",
        ),
        _ => Fault("TDBIN-MSG-BARE", "The body is not one or more whole words."),
    }
}
