//! Reaches one field or element without reading those before it. Decoding has no use for this.

use super::column::{Column, ColumnPosition};
use super::{Fields, ListView, View};
use crate::body::Slots;
use crate::layout::{Field, Kind};

impl<'a> View<'a> {
    /// The field of this name, if this is a record or a variant that has it.
    pub fn field(self, name: &str) -> Option<View<'a>> {
        match self {
            Self::Record(fields) | Self::Variant(fields) => fields.by_name(name),
            _ => None,
        }
    }

    /// The element at `index`, if this is a list that long.
    pub fn item(self, index: usize) -> Option<View<'a>> {
        match self {
            Self::List(list) => list.get(index),
            _ => None,
        }
    }
}

impl<'a> Fields<'a> {
    /// The field of this name.
    pub fn by_name(&self, name: &str) -> Option<View<'a>> {
        self.get(self.variant.ordinal_of(name)?)
    }

    /// The field at this ordinal.
    ///
    /// It takes constant time, except in a row of a layout-2 group, where the earlier rows may
    /// have to be summed. [`ListView::column`] reads one field of all rows in a single pass.
    pub fn get(&self, ordinal: usize) -> Option<View<'a>> {
        self.variant.fields.get(ordinal).map(|it| self.read(it))
    }

    pub(super) fn read_in_row(
        &self,
        field: &Field,
        columns: Slots,
        mut row: usize,
        tagged: bool,
    ) -> View<'a> {
        let body = self.message.body;
        // [TDBIN-COL-UNION] Its place is the number of earlier rows with the same ordinal.
        if tagged && let Some(earlier) = body.bytes(body.list(columns)).get(..row) {
            row = earlier
                .iter()
                .filter(|&&tag| u16::from(tag) == self.ordinal)
                .count();
        }
        let column = self.message.column(field.ty, columns.skip(field.column));
        column.step(&mut column.seek(row))
    }
}

impl<'a> ListView<'a> {
    /// The element at `index`. In layout 2, reaching an integer or a string sums those before it.
    pub fn get(&self, index: usize) -> Option<View<'a>> {
        let index = index.min(self.len());
        self.iter_from(index, self.position_of(index)).next()
    }

    /// One field of every row, if this is a layout-2 list of records with such a field.
    pub fn column(&self, name: &str) -> Option<ListView<'a>> {
        let (Column { message, ty, slots }, start) = self.as_column()?;
        let Kind::Record(record) = &message.types[ty].kind else {
            return None;
        };
        let field = record.variants[0]
            .fields
            .iter()
            .find(|it| it.name == name)?;
        let slots = message.body.structure(slots).slots().skip(field.column);
        Some(message.column(field.ty, slots).rows(start, self.len()))
    }

    /// Where element `index` lies, if the list is a column.
    pub(super) fn position_of(&self, index: usize) -> ColumnPosition {
        self.as_column()
            .map_or_else(ColumnPosition::default, |(column, start)| {
                column.seek(start + index)
            })
    }
}

impl Column<'_> {
    fn seek(&self, row: usize) -> ColumnPosition {
        let Self { message, ty, slots } = *self;
        let (body, position) = (
            message.body,
            ColumnPosition {
                row,
                ..ColumnPosition::default()
            },
        );
        match message.types[ty].kind {
            Kind::String | Kind::Bytes | Kind::List(..) => ColumnPosition {
                used: body.lengths(body.list(slots)).take(row).sum(),
                ..position
            },
            Kind::Int => {
                let block = message.block(slots);
                let previous = (0..row.min(block.count)).fold(0, |last, it| block.value(it, last));
                ColumnPosition {
                    previous,
                    ..position
                }
            }
            Kind::Option(inner) if message.types[inner].is_compound() => ColumnPosition {
                used: body.ones(body.list(slots), row),
                ..position
            },
            Kind::Option(inner) => message.column(inner, slots.skip(1)).seek(row),
            _ => position,
        }
    }
}
