//! Faults that need the schema to aim, and bombs in slots that a decoder would not visit.

use crate::tree::{Data, Mark, Meaning, Object, Role, Slot};
use arbitrary::Unstructured;

use super::sites::{bytes_of, change_one, extend, is_extensible};
use super::{Fault, unknown};
use wireproof_core::fuzz::Choose;
use wireproof_core::sweep::utf8::ILL_FORMED;

pub(super) type Aim = fn(&mut Unstructured<'_>, &mut Slot) -> Option<Fault>;

pub(super) fn aim(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    match u.below(4) {
        3 => too_deep(u, message),
        _ => first_that_fits(u, message, &[bad_text, unknown_ordinal, dead_slot]),
    }
}

/// Tries each from a random one on.
pub(super) fn first_that_fits(
    u: &mut Unstructured<'_>,
    message: &mut Slot,
    aims: &[Aim],
) -> Option<Fault> {
    aims.iter()
        .cycle()
        .skip(u.below(aims.len()))
        .take(aims.len())
        .find_map(|aim| aim(u, message))
}

fn bad_text(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| slot.role == Role::Text,
        |u, slot, _| {
            let text = bytes_of(slot);
            let bad = u.pick(ILL_FORMED).1;
            slot.object = Object::bytes(if u.once_in(2) {
                [bad, &text].concat()
            } else {
                [&text, bad].concat()
            });
            Fault("TDBIN-SAFE-UTF8", "A string is not UTF-8.")
        },
    )
}

/// The discriminants that have room for an ordinal past their last variant.
fn roomy(data: &Data) -> Vec<(Mark, usize)> {
    let with_room = |&mark: &Mark| match mark.meaning {
        Meaning::Ordinal(variants) if variants < 1 << mark.width => Some((mark, variants)),
        _ => None,
    };
    data.marks.iter().filter_map(with_room).collect()
}

fn unknown_ordinal(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    let suits = |slot: &mut Slot| slot.object.data_mut().any(|data| !roomy(data).is_empty());
    change_one(u, message, suits, |u, slot, _| {
        let data = slot
            .object
            .data_mut()
            .filter(|data| !roomy(data).is_empty())
            .last()?;
        let (mark, variants) = u.pick(&roomy(data));
        let ordinal = u.pick(&[
            variants,
            (1 << mark.width) - 1,
            variants.max(1 << (mark.width - 1)),
        ]);
        data.set(mark.offset, mark.width, ordinal as u128);
        Some(Fault(
            "TDBIN-UNION-UNKNOWN",
            "A discriminant names no variant.",
        ))
    })?
}

fn dead_slot(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| slot.role == Role::Dead,
        |u, slot, _| {
            slot.object = unknown::object(u);
            Fault(
                "TDBIN-SAFE-ZEROSLOT",
                "A slot that the live variant does not use is not null.",
            )
        },
    )
}

fn too_deep(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(u, message, is_extensible, |u, slot, depth| {
        let pointers = u.pick(&[66, 66, 67, 200]) - depth;
        let chain = unknown::chain(u, pointers);
        extend(u, slot, chain);
        Fault(
            "TDBIN-SAFE-DEPTH",
            "Pointers in an unknown slot nest more than 65 deep.",
        )
    })
}
