//! Layout 2: columns that disagree with their group, or with themselves.

use crate::tree::{Block, Data, Object, Role, Slot};
use arbitrary::Unstructured;
use wireproof_tdbin::limits::MAX_COLUMN_VALUES;

use super::Fault;
use super::faults::first_that_fits;
use super::sites::{bytes_of, change_one};
use wireproof_core::fuzz::Choose;

pub(super) fn aim(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    first_that_fits(
        u,
        message,
        &[
            miscounted,
            bad_block,
            miscounted,
            bad_joined_bytes,
            split_character,
            miscounted,
            forged_rows,
        ],
    )
}

fn is_filled(slot: &Slot, role: Role) -> bool {
    slot.role == role && !matches!(slot.object, Object::Null)
}

/// Makes a group claim so many rows, with nothing in its columns to contradict that.
fn set_rows(slot: &mut Slot, rows: u64) {
    for group in slot.object.structs_mut() {
        group.data.set(0, 64, rows.into());
        group
            .slots
            .iter_mut()
            .for_each(|column| column.object = Object::Null);
    }
}

/// One column of a group gets an entry more or less, and stays sound in itself.
fn miscounted(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    let is_counted = |column: &Slot| {
        !matches!(column.role, Role::JoinedText | Role::JoinedBytes)
            && is_filled(column, column.role)
    };
    let suits = |slot: &mut Slot| {
        slot.role == Role::Group
            && slot
                .object
                .structs_mut()
                .iter()
                .any(|group| group.slots.iter().any(is_counted))
    };
    change_one(u, message, suits, |u, slot, _| {
        let group = slot.object.structs_mut().first_mut()?;
        let mut columns =
            Vec::from_iter(group.slots.iter_mut().filter(|column| is_counted(column)));
        let column = columns.swap_remove(u.below(columns.len()));
        // A list of no entries might pass for a null column.
        let shrinks = u.once_in(2);
        let other = |count: usize| {
            if shrinks && count > 1 {
                count - 1
            } else {
                count + 1
            }
        };
        match (column.role, &mut column.object) {
            (Role::Block, Object::Flat(.., data)) => {
                column.object = Block {
                    count: other(data.get(0, 32) as usize) as u32,
                    ..Block::default()
                }
                .object();
            }
            (_, Object::Flat(element, count, data)) => {
                let (width, kept) = (element.bits() as usize, other(*count).min(*count));
                *count = other(*count);
                let mut resized = Data::zeroed(width * *count);
                (0..kept).for_each(|index| {
                    resized.set(index * width, width, data.get(index * width, width))
                });
                *data = resized;
            }
            (_, Object::Composite(_, items)) => {
                items.resize(other(items.len()), items.first()?.clone())
            }
            (_, Object::Struct(child)) => {
                let rows = other(child.data.get(0, 64) as usize);
                set_rows(column, rows as u64);
            }
            _ => return None,
        }
        Some(Fault(
            "TDBIN-COL-SAFE",
            "A column does not have one entry for each of its rows.",
        ))
    })?
}

fn bad_block(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| is_filled(slot, Role::Block),
        |u, slot, _| {
            let bytes = bytes_of(slot);
            let count = Data::plain(bytes.clone()).get(0, 32) as u32;
            let (object, how) = match u.below(5) {
                0 => (
                    Object::bytes([&bytes[..], &[0]].concat()),
                    "A block is a byte too long.",
                ),
                1 => (
                    Object::bytes(bytes[..bytes.len() - 1].to_vec()),
                    "A block is a byte too short.",
                ),
                2 => (Block::default().object(), "A block has a count of 0."),
                3 => {
                    let entries = vec![1; count as usize - 1];
                    (
                        Block {
                            count,
                            width: u.pick(&[65, 72, 128]),
                            entries,
                            ..Block::default()
                        }
                        .object(),
                        "A block is more than 64 bits wide.",
                    )
                }
                _ => {
                    slot.object = Block {
                        count: u.pick(&[MAX_COLUMN_VALUES as u32 + 1, u32::MAX]),
                        ..Block::default()
                    }
                    .object();
                    return Fault("TDBIN-COL-SAFE", "A block claims more than 2^26 values.");
                }
            };
            slot.object = object;
            Fault("TDBIN-COL-INTBLOCK", how)
        },
    )
}

fn bad_joined_bytes(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| matches!(slot.role, Role::JoinedText | Role::JoinedBytes),
        |u, slot, _| {
            let mut bytes = bytes_of(slot);
            let mut how = "A var column's lengths do not add up to its bytes.";
            match (u.below(3), bytes.len()) {
                (1, length @ 2..) => bytes = vec![b'a'; length - 1],
                (2, length @ 1..) if slot.role == Role::JoinedText => {
                    (bytes[u.below(length)], how) = (0xff, "A row is not UTF-8.")
                }
                _ => bytes.push(b'a'),
            }
            slot.object = Object::bytes(bytes);
            Fault("TDBIN-COL-VAR", how)
        },
    )
}

/// In a struct with a var column of several strings: its lengths' slot, and a place inside a character.
fn splittable(slot: &mut Slot) -> Option<(usize, usize, usize)> {
    let slots = &slot.object.structs_mut().first()?.slots;
    slots.windows(2).enumerate().find_map(|(index, pair)| {
        match (&pair[0].object, pair[1].role, &pair[1].object) {
            (Object::Flat(_, 2.., _), Role::JoinedText, Object::Flat(_, total, joined)) => Some((
                index,
                joined.bytes.iter().position(|byte| byte & 0xc0 == 0x80)?,
                *total,
            )),
            _ => None,
        }
    })
}

fn split_character(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| splittable(slot).is_some(),
        |_, slot, _| {
            let (index, cut, total) = splittable(slot)?;
            let lengths = slot.object.structs_mut()[0].slots[index]
                .object
                .data_mut()
                .next()?;
            lengths.bytes.fill(0);
            lengths.set(0, 32, cut as u128);
            lengths.set(32, 32, (total - cut) as u128);
            Some(Fault(
                "TDBIN-COL-VAR",
                "A character is split between two rows.",
            ))
        },
    )?
}

fn forged_rows(u: &mut Unstructured<'_>, message: &mut Slot) -> Option<Fault> {
    change_one(
        u,
        message,
        |slot| is_filled(slot, Role::Group),
        |u, slot, _| {
            let high = u.pick(&[1 << 32, 1 << 29, 1 << 63, 0]);
            match slot.object.structs_mut() {
                [group] if high > 0 => group.data.set(0, 64, group.data.get(0, 64) | high),
                _ => set_rows(slot, MAX_COLUMN_VALUES as u64 + 1),
            }
            Fault("TDBIN-COL-SAFE", "A group claims more than 2^26 rows.")
        },
    )
}
