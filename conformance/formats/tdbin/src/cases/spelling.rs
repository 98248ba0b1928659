//! Other spellings of a message, all of which every reader has to take as the same value.

use crate::tree::{Meaning, Object, Role, Slot, Struct};
use arbitrary::Unstructured;
use wireproof_tdbin::limits::MAX_DEPTH;
use wireproof_tdbin::pointer::Size;

use super::{Rule, sites, unknown};
use wireproof_core::fuzz::Choose;

/// Changes a slot if it can, and says whether it did.
type Variation = fn(&mut Unstructured<'_>, &mut Slot) -> bool;

const VARIATIONS: [(Rule, Variation); 4] = [
    ("TDBIN-PTR-NULL", null_for_default),
    ("TDBIN-COL-EVOLVE", null_columns),
    ("TDBIN-EVOLVE-APPEND", fill_padding),
    ("TDBIN-PRIM-MAP", other_nans),
];

pub(super) fn vary(u: &mut Unstructured<'_>, message: &mut Slot, rules: &mut Vec<Rule>) {
    let chosen = VARIATIONS.map(|variation| u.once_in(3).then_some(variation));
    let (sizing, is_deep) = (
        u.pick(&[
            None,
            Some(shorten as Variation),
            Some(lengthen),
            Some(lengthen),
            None,
        ]),
        u.once_in(16),
    );
    if is_deep {
        let reach_the_limit = |u: &mut Unstructured<'_>, slot: &mut Slot, depth| {
            let chain = unknown::chain(u, MAX_DEPTH as usize - depth);
            sites::extend(u, slot, chain);
        };
        let is_record = |slot: &mut Slot| slot.role == Role::Record && sites::is_extensible(slot);
        rules.extend(
            sites::change_one(u, message, is_record, reach_the_limit).map(|()| "TDBIN-SAFE-DEPTH"),
        );
    }
    for (rule, variation) in chosen
        .into_iter()
        .flatten()
        .chain(sizing.map(|sizing| ("TDBIN-REC-SHORT", sizing)))
    {
        let mut changed = false;
        message.walk(&mut |slot, _| changed |= !u.once_in(4) && variation(u, slot));
        rules.extend(changed.then_some(rule));
    }
}

/// The body, at times with its objects in another order.
pub(super) fn write(u: &mut Unstructured<'_>, message: &Slot, rules: &mut Vec<Rule>) -> Vec<u8> {
    message.write_shuffled(|order| {
        match u.below(6) {
            1 => order.reverse(),
            2 => (1..order.len()).for_each(|last| order.swap(last, u.below(last + 1))),
            _ => {}
        }
        rules.extend((!order.is_sorted()).then_some("TDBIN-PTR"));
    })
}

fn null_for_default(_: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    if slot.or_null.is_none() || matches!(slot.object, Object::Null) {
        return false;
    }
    // A reader may refuse to make up a union, and an unknown slot is there to be verified.
    let mut plain = true;
    slot.walk(&mut |below, _| {
        plain &= below.role != Role::Extra
            && !(below.role == Role::Union && matches!(below.object, Object::Struct(_)))
    });
    if plain {
        slot.object = Object::Null;
    }
    plain
}

/// Leaves out the columns of a record's group that hold only defaults.
fn null_columns(_: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    let (Role::Group, Object::Struct(group)) = (slot.role, &mut slot.object) else {
        return false;
    };
    let mut changed = false;
    for column in group
        .slots
        .iter_mut()
        .take_while(|column| column.role != Role::Tags)
    {
        let content = match (column.role, &column.object) {
            (Role::Block, Object::Flat(.., data)) => &data.bytes[4..],
            (
                Role::Column | Role::Validity | Role::Lengths | Role::ListLengths,
                Object::Flat(.., data),
            ) => &data.bytes,
            _ => continue,
        };
        if content.iter().all(|&byte| byte == 0) {
            (column.object, changed) = (Object::Null, true);
        }
    }
    changed
}

/// Sets the bits of a record that no field has, as appended fields would.
fn fill_padding(_: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    let mut changed = false;
    for Struct { data, .. } in slot
        .object
        .structs_mut()
        .iter_mut()
        .filter(|_| slot.role == Role::Record)
    {
        for bit in 0..8 * data.bytes.len() {
            if data.mark_at(bit).is_none() {
                data.set(bit, 1, 1);
                changed = true;
            }
        }
    }
    changed
}

fn other_nans(u: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    let mut changed = false;
    for data in slot.object.data_mut() {
        for mark in data
            .marks
            .clone()
            .iter()
            .filter(|mark| mark.meaning == Meaning::Nan)
        {
            data.set(
                mark.offset,
                64,
                u.pick(&[u64::MAX, 0x7ff0_0000_0000_0001, 0xfff8 << 48])
                    .into(),
            );
            changed = true;
        }
    }
    changed
}

/// Drops zero words and null slots from the ends of the sections.
fn shorten(_: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    let Some(full) = slot
        .object
        .size()
        .filter(|_| matches!(slot.role, Role::Record | Role::Union | Role::Group))
    else {
        return false;
    };
    let mut size = Size::new((slot.role == Role::Group).into(), 0);
    for Struct { data, slots } in slot.object.structs_mut() {
        let last_bit = data
            .bytes
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |byte| 8 * byte + 1);
        let last_slot = slots
            .iter()
            .rposition(|slot| !matches!(slot.object, Object::Null));
        size.data = size.data.max(last_bit.div_ceil(64) as u16);
        size.pointers = size
            .pointers
            .max(last_slot.map_or(0, |index| index as u16 + 1));
    }
    // Half a 128-bit field, and elements of no words, may be refused.
    let end = 64 * usize::from(size.data);
    let splits = |item: &Struct| item.data.mark_at(end).is_some_and(|mark| mark.offset < end);
    size.data += u16::from(slot.object.structs_mut().iter().any(splits));
    let changed = size != full && (size.words() > 0 || matches!(slot.object, Object::Struct(_)));
    if changed {
        slot.object.resize(size);
    }
    changed
}

/// Adds what a newer schema could: anything to a record, a column to a group, zeros to a union.
fn lengthen(u: &mut Unstructured<'_>, slot: &mut Slot) -> bool {
    let Some(old) = slot.object.size() else {
        return false;
    };
    let (data, pointers) = u.pick(&[(1, 1), (0, 1), (1, 0), (2, 2)]);
    let has_rows = slot
        .object
        .structs_mut()
        .iter()
        .any(|item| item.data.bytes.iter().any(|&byte| byte != 0));
    match slot.role {
        Role::Union => slot
            .object
            .resize(Size::new(old.data + data, old.pointers + pointers)),
        Role::Group if has_rows => {
            let column = unknown::flat(u);
            sites::extend(u, slot, column);
        }
        Role::Record => {
            slot.object.resize(Size::new(old.data + data, old.pointers));
            for item in slot.object.structs_mut() {
                let extra = item.data.bytes[8 * usize::from(old.data)..].chunks_mut(8);
                extra.for_each(|word| word.copy_from_slice(&unknown::word(u)));
            }
            for _ in 0..pointers {
                let object = unknown::object(u);
                sites::extend(u, slot, object);
            }
        }
        _ => return false,
    }
    true
}
