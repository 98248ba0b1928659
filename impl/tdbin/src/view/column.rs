//! Reads the columns of layout 2, row after row.

use super::{Source, Storage, View};
use crate::body::{Slots, StructAt};
use crate::delta::Block;
use crate::layout::{Kind, TypeId};
use crate::pointer::Element;

/// Values of one type, in the columns that start at the first of `slots`.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub source: Source<'a>,
    pub ty: TypeId,
    pub slots: Slots,
}

/// A place in a column: a row, and what the rows before it add up to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    pub row: usize,
    /// The bytes, joined elements or dense rows that they used.
    pub(super) used: usize,
    /// The last integer.
    pub(super) previous: i64,
}

impl<'a> Source<'a> {
    pub(super) fn column(self, ty: TypeId, slots: Slots) -> Column<'a> {
        Column {
            source: self,
            ty,
            slots,
        }
    }

    /// The delta block behind the first of `slots`; an empty one if there is none.
    pub(super) fn block(self, slots: Slots) -> Block<'a> {
        let list = self.body.list(slots);
        let bytes = if list.element == Element::Byte {
            self.body.bytes(list)
        } else {
            &[]
        };
        Block::parse(bytes).unwrap_or_default()
    }
}

impl<'a> Column<'a> {
    /// Reads the row that `lane` is at, and moves it on.
    pub fn step(&self, lane: &mut Lane) -> View<'a> {
        let Self { source, ty, slots } = *self;
        let (body, row, used) = (source.body, lane.row, lane.used);
        // Where a column starts with a list, this is the row's entry in it.
        let entry = || body.scalar(body.list(slots), row);
        let view = match source.types[ty].kind {
            Kind::Unit => View::Unit,
            Kind::Int => match source.block(slots) {
                block if row < block.count => {
                    lane.previous = block.value(row, lane.previous);
                    View::Int(lane.previous)
                }
                _ => View::Int(entry() as i64),
            },
            Kind::String | Kind::Bytes => {
                lane.used += entry() as usize;
                source.blob(ty, &body.bytes(body.list(slots.skip(1)))[used..lane.used])
            }
            Kind::List(item, _) => {
                lane.used += entry() as usize;
                View::List(
                    source
                        .column(item, slots.skip(1))
                        .rows(used, lane.used - used),
                )
            }
            Kind::Record(_) | Kind::Union(_) => self.group_row(row),
            // [TDBIN-COL-VALIDITY]
            Kind::Option(inner) => {
                let (present, inner) = (entry() == 1, source.column(inner, slots.skip(1)));
                let view = if source.types[inner.ty].is_compound() {
                    lane.used += usize::from(present);
                    inner.group_row(used)
                } else {
                    inner.step(lane)
                };
                if present { view } else { View::None }
            }
            _ => source.scalar(ty, entry()),
        };
        lane.row = row + 1;
        view
    }

    fn group_row(&self, row: usize) -> View<'a> {
        let Self { source, ty, slots } = *self;
        let columns = source.body.structure(slots).slots();
        if columns.len == 0 {
            // [TDBIN-COL-EVOLVE]
            return source.structure(ty, StructAt::default());
        }
        let tagged = matches!(source.types[ty].kind, Kind::Union(_));
        let ordinal = if tagged {
            source.body.scalar(source.body.list(columns), row)
        } else {
            0
        };
        source.fields(
            ty,
            ordinal as u16,
            Storage::Row {
                columns,
                row,
                tagged,
            },
        )
    }
}
