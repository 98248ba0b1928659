//! Sound objects that no schema describes, as a newer writer would add them.

use crate::tree::{Data, Object, Role, Slot, Struct};
use arbitrary::Unstructured;
use wireproof_tdbin::pointer::{Element, Size};

use wireproof_core::fuzz::Choose;

/// Data that would be a fault if it were taken for a pointer or for text.
const MISLEADING: [u64; 5] = [1, 3, u64::MAX, 0x7fff_fffd, 0x0001_0001_0000_1000];

fn slot(object: Object) -> Slot {
    Slot::new(Role::Extra, object)
}

pub(super) fn word(u: &mut Unstructured<'_>) -> [u8; 8] {
    u.pick(&MISLEADING).to_le_bytes()
}

/// A list without pointers, of any kind that layout 1 uses.
pub(super) fn flat(u: &mut Unstructured<'_>) -> Object {
    let element = u.pick(&[Element::Byte, Element::Word, Element::Bit, Element::Void]);
    let count = u.pick(&[1, 0, 8, 9, 3, 65]);
    let bits = count * element.bits() as usize;
    let mut data = Data::zeroed(bits);
    (0..bits).for_each(|bit| data.set(bit, 1, 1));
    Object::Flat(element, count, data)
}

/// Any object, at most three pointers deep.
pub(super) fn object(u: &mut Unstructured<'_>) -> Object {
    nested(u, 0)
}

fn nested(u: &mut Unstructured<'_>, nesting: usize) -> Object {
    let size = u.pick(&[
        Size::new(1, 1),
        Size::new(1, 0),
        Size::new(0, 1),
        Size::new(2, 2),
    ]);
    let structure = |u: &mut Unstructured<'_>| Struct {
        data: Data::plain((0..size.data).flat_map(|_| word(u)).collect()),
        slots: (0..size.pointers)
            .map(|_| slot(nested(u, nesting + 1)))
            .collect(),
    };
    match if nesting < 2 { u.below(5) } else { 0 } {
        1 => Object::Struct(structure(u)),
        2 => Object::Pointers(
            (0..1 + u.below(3))
                .map(|_| slot(nested(u, nesting + 1)))
                .collect(),
        ),
        3 => Object::Composite(size, (0..u.below(4)).map(|_| structure(u)).collect()),
        _ => flat(u),
    }
}

/// So many pointers in a row, the last to something that holds a null slot.
pub(super) fn chain(u: &mut Unstructured<'_>, pointers: usize) -> Object {
    let (first, step) = (u.below(3), u.below(2));
    (0..pointers).fold(Object::Null, |inner, level| {
        let slots = vec![slot(inner)];
        match (first + step * level) % 3 {
            0 => Object::Struct(Struct {
                slots,
                ..Struct::default()
            }),
            1 => Object::Pointers(slots),
            _ => Object::Composite(
                Size::new(0, 1),
                vec![Struct {
                    slots,
                    ..Struct::default()
                }],
            ),
        }
    })
}
