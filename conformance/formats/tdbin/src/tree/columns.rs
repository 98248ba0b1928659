//! From a value to its tree: the groups and columns of layout 2.

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, TypeId};
use wireproof_tdbin::pointer::Element;

use super::rows::{Builder, parts, payload, present};
use super::{Data, Mark, Meaning, Object, Role, Slot, Struct};

/// How many groups of no rows may be written out one inside another; a recursive type has no last.
const EMPTY_LEVELS: usize = 3;

/// One value for each row of a column, or `None` in the lane of an absent row.
type Rows<'a> = [Option<&'a Value>];

impl Builder<'_> {
    /// A group of records or unions. If it has no rows, it is the last of `empty_levels` such groups.
    pub(super) fn group(&self, ty: TypeId, rows: &Rows<'_>, empty_levels: usize) -> Object {
        let layout = self.types.structure(ty);
        let mut slots = Vec::new();
        if layout.discriminant > 0 {
            slots.push(column(Role::Tags, self.scalars(ty, rows)));
        }
        for (ordinal, variant) in layout.variants.iter().enumerate() {
            let own = rows
                .iter()
                .flatten()
                .map(|row| parts(row))
                .filter(|row| row.0 == ordinal);
            for (index, field) in variant.fields.iter().enumerate() {
                let values = Vec::from_iter(own.clone().map(|row| row.1.get(index)));
                self.push_columns(&mut slots, field.ty, &values, empty_levels);
            }
        }
        // Some([]) has only null columns.
        if rows.is_empty() && empty_levels == 0 {
            slots
                .iter_mut()
                .for_each(|slot| *slot = Slot::new(slot.role, Object::Null));
        }
        let data = Data::plain((rows.len() as u64).to_le_bytes().to_vec());
        Object::Struct(Struct { data, slots })
    }

    pub(super) fn columns(&self, ty: TypeId, rows: &Rows<'_>) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.push_columns(&mut slots, ty, rows, 0);
        slots
    }

    fn push_columns(
        &self,
        slots: &mut Vec<Slot>,
        ty: TypeId,
        rows: &Rows<'_>,
        empty_levels: usize,
    ) {
        match self.types[ty].kind {
            Kind::Unit => {}
            Kind::Int => slots.push(column(Role::Block, block(rows))),
            Kind::String | Kind::Bytes => {
                let payloads = Vec::from_iter(rows.iter().map(|row| row.map_or(&[][..], payload)));
                let text = matches!(self.types[ty].kind, Kind::String);
                slots.push(column(
                    Role::Lengths,
                    lengths(payloads.iter().map(|row| row.len())),
                ));
                slots.push(column(
                    if text {
                        Role::JoinedText
                    } else {
                        Role::JoinedBytes
                    },
                    Object::bytes(payloads.concat()),
                ));
            }
            Kind::Record(_) | Kind::Union(_) => {
                slots.push(self.child_group(ty, rows, empty_levels))
            }
            Kind::List(item, _) => {
                let lists = rows
                    .iter()
                    .map(|row| row.map_or(&[][..], |row| parts(row).1));
                slots.push(column(
                    Role::ListLengths,
                    lengths(lists.clone().map(<[_]>::len)),
                ));
                self.push_columns(
                    slots,
                    item,
                    &Vec::from_iter(lists.flatten().map(Some)),
                    empty_levels,
                );
            }
            Kind::Option(inner) => {
                let mut lanes = Vec::from_iter(rows.iter().map(|row| row.and_then(present)));
                slots.push(column(Role::Validity, validity(&lanes)));
                if self.types[inner].is_compound() {
                    lanes.retain(Option::is_some);
                }
                if self.dialect.raw_optional_ints && matches!(self.types[inner].kind, Kind::Int) {
                    slots.push(column(Role::Column, self.scalars(inner, &lanes)));
                } else {
                    self.push_columns(slots, inner, &lanes, empty_levels);
                }
            }
            _ => slots.push(column(Role::Column, self.scalars(ty, rows))),
        }
    }

    fn child_group(&self, ty: TypeId, rows: &Rows<'_>, empty_levels: usize) -> Slot {
        match rows {
            [] if empty_levels == EMPTY_LEVELS => Slot::new(Role::Group, Object::Null),
            [] => Slot {
                or_null: Some("tdbin-empty-child-group"),
                ..Slot::new(Role::Group, self.group(ty, rows, empty_levels + 1))
            },
            _ => Slot::new(Role::Group, self.group(ty, rows, 0)),
        }
    }
}

/// A column with nothing in its body is null.
fn column(role: Role, object: Object) -> Slot {
    Slot::new(
        role,
        if object.is_default() {
            Object::Null
        } else {
            object
        },
    )
}

fn lengths(rows: impl ExactSizeIterator<Item = usize>) -> Object {
    let count = rows.len();
    let bytes = rows.flat_map(|length| (length as u32).to_le_bytes());
    Object::Flat(Element::FourBytes, count, Data::plain(bytes.collect()))
}

fn validity(rows: &Rows<'_>) -> Object {
    let mut data = Data::zeroed(rows.len());
    for (index, row) in rows.iter().enumerate() {
        data.put(index, 1, row.is_some().into(), Meaning::Plain);
    }
    Object::Flat(Element::Bit, rows.len(), data)
}

pub(super) fn block(rows: &Rows<'_>) -> Object {
    let values = Vec::from_iter(rows.iter().map(|row| {
        if let Some(&Value::Int(number)) = *row {
            number
        } else {
            0
        }
    }));
    let Some(&first) = values.first() else {
        return Object::Null;
    };
    let zigzag = |delta: i64| (delta << 1 ^ delta >> 63) as u64;
    let deltas = Vec::from_iter(
        values
            .windows(2)
            .map(|pair| zigzag(pair[1].wrapping_sub(pair[0]))),
    );
    let floor = deltas.iter().copied().min().unwrap_or(0);
    let entries = Vec::from_iter(deltas.iter().map(|delta| delta - floor));
    let width = entries
        .iter()
        .map(|entry| 64 - entry.leading_zeros() as u8)
        .max()
        .unwrap_or(0);
    Block {
        count: values.len() as u32,
        first,
        floor,
        width,
        entries,
    }
    .object()
}

/// The fields of a delta block, which need not agree.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The number of values.
    pub count: u32,
    /// The first value.
    pub first: i64,
    /// What is added to each entry.
    pub floor: u64,
    /// The bits of an entry, at most 128.
    pub width: u8,
    /// One entry for each value after the first.
    pub entries: Vec<u64>,
}

impl Block {
    /// The byte list.
    pub fn object(&self) -> Object {
        let header = [
            &self.count.to_le_bytes()[..],
            &self.first.to_le_bytes(),
            &self.floor.to_le_bytes(),
            &[self.width],
        ];
        let mut data = Data::plain(header.concat());
        let (start, width) = (8 * data.bytes.len(), usize::from(self.width));
        data.bytes
            .resize((start + width * self.entries.len()).div_ceil(8), 0);
        for (index, &entry) in self.entries.iter().enumerate() {
            data.put(start + index * width, width, entry.into(), Meaning::Plain);
        }
        if self.count == 1 {
            data.marks.push(Mark {
                offset: 96,
                width: 64,
                meaning: Meaning::UnusedFloor,
            });
        }
        Object::Flat(Element::Byte, data.bytes.len(), data)
    }
}
