//! Reads the columns of layout 2, row after row.

use super::{Message, Storage, View};
use crate::body::{Slots, StructAt};
use crate::delta::Block;
use crate::layout::{Kind, TypeId};
use crate::pointer::Element;

/// Values of one type, in the columns that start at the first of `slots`.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub message: Message<'a>,
    pub ty: TypeId,
    pub slots: Slots,
}

/// A place in a column: a row, and what the rows before it add up to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ColumnPosition {
    pub row: usize,
    /// The bytes, joined elements or dense rows that they used.
    pub(super) used: usize,
    /// The last integer.
    pub(super) previous: i64,
}

impl<'a> Message<'a> {
    pub(super) fn column(self, ty: TypeId, slots: Slots) -> Column<'a> {
        Column {
            message: self,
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
    /// Whether its type has columns, and the writer's group had a slot for them.
    pub fn is_stored(&self) -> bool {
        self.slots.len > 0 && self.message.types[self.ty].columns > 0
    }

    /// Reads the row that `position` is at, and moves it on.
    pub fn step(&self, position: &mut ColumnPosition) -> View<'a> {
        let Self { message, ty, slots } = *self;
        let (body, row, used) = (message.body, position.row, position.used);
        // Where a column starts with a list, this is the row's entry in it.
        let entry = || body.scalar(body.list(slots), row);
        let view = match message.types[ty].kind {
            Kind::Unit => View::Unit,
            Kind::Int => match message.block(slots) {
                block if row < block.count => {
                    position.previous = block.value(row, position.previous);
                    View::Int(position.previous)
                }
                _ => View::Int(entry() as i64),
            },
            Kind::String | Kind::Bytes => {
                position.used += entry() as usize;
                message.blob(
                    ty,
                    &body.bytes(body.list(slots.skip(1)))[used..position.used],
                )
            }
            Kind::List(item, _) => {
                position.used += entry() as usize;
                View::List(
                    message
                        .column(item, slots.skip(1))
                        .rows(used, position.used - used),
                )
            }
            Kind::Record(_) | Kind::Union(_) => self.group_row(row),
            // [TDBIN-COL-VALIDITY]
            Kind::Option(inner) => {
                let (present, inner) = (entry() == 1, message.column(inner, slots.skip(1)));
                let view = if message.types[inner.ty].is_compound() {
                    position.used += usize::from(present);
                    inner.group_row(used)
                } else {
                    inner.step(position)
                };
                if present { view } else { View::None }
            }
            _ => message.scalar(ty, entry()),
        };
        position.row = row + 1;
        view
    }

    fn group_row(&self, row: usize) -> View<'a> {
        let Self { message, ty, slots } = *self;
        let columns = message.body.structure(slots).slots();
        if columns.len == 0 {
            // [TDBIN-COL-EVOLVE]
            return message.structure(ty, StructAt::default());
        }
        let tagged = matches!(message.types[ty].kind, Kind::Union(_));
        let ordinal = if tagged {
            message.body.scalar(message.body.list(columns), row)
        } else {
            0
        };
        message.fields(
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
