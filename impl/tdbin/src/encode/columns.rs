//! Writes the groups and columns of layout 2.

use super::Encoder;
use super::output::{Slot, checked_count};
use crate::arena::Cell;
use crate::delta;
use crate::error::Result;
use crate::layout::{Kind, Struct, TypeId};
use crate::pointer::{Element, Size};

impl Encoder<'_> {
    /// Writes a group even if it has no rows, as `Some([])` needs.
    pub(super) fn group(&mut self, ty: TypeId, rows: &[Cell], slot: Slot) -> Result<()> {
        self.budget.spend(rows.len(), slot.word)?;
        let layout = self.types[ty].as_struct();
        let columns = layout.map_or(self.types[ty].columns, |it| it.group_slots);
        // [TDBIN-COL-GROUP]
        let start = self.out.structure(slot, Size::new(1, columns as u16))?;
        self.out.set(start, 0, 64, rows.len() as u128);
        match layout {
            Some(layout) => self.group_columns(layout, rows, slot.child(start + 1)),
            None => self.var_column(rows, slot.child(start + 1)),
        }
    }

    fn group_columns(&mut self, layout: &Struct, rows: &[Cell], slot: Slot) -> Result<()> {
        let mut by_variant = vec![Vec::new(); layout.variants.len()];
        for &row in rows {
            by_variant[usize::from(row.ordinal())].push(row);
        }
        // [TDBIN-COL-UNION]
        if layout.discriminant > 0 {
            self.numbers(Element::Byte, rows, |row| row.ordinal().into(), slot)?;
        }
        // A variant without rows has only null columns, however many fields it has.
        let variants = layout.variants.iter().zip(by_variant);
        let mut column = Vec::new();
        // [TDBIN-COL-ORDER] In slot order, depth first.
        for (variant, rows) in variants.filter(|(_, rows)| !rows.is_empty()) {
            for (index, field) in variant.fields.iter().enumerate() {
                column.clear();
                column.extend(rows.iter().map(|&row| self.arena.field(row, index)));
                self.column(field.ty, &column, slot.skip(field.column))?;
            }
        }
        Ok(())
    }

    pub(super) fn column(&mut self, ty: TypeId, rows: &[Cell], slot: Slot) -> Result<()> {
        // [TDBIN-COL-PLAN]
        match self.types[ty].kind {
            Kind::List(item, _) => self.joined_lists(item, rows, slot),
            // [TDBIN-COL-VALIDITY] An absent cell reads as zero, or as empty.
            Kind::Option(inner) => {
                self.numbers(Element::Bit, rows, |row| row.is_present().into(), slot)?;
                if !self.types[inner].is_compound() {
                    return self.column(inner, rows, slot.skip(1));
                }
                let present = Vec::from_iter(rows.iter().copied().filter(|row| row.is_present()));
                self.column(inner, &present, slot.skip(1))
            }
            // [TDBIN-COL-GROUP] A column with nothing in it is null.
            _ if rows.is_empty() => Ok(()),
            Kind::Unit => Ok(()),
            Kind::Bool => self.scalars(Element::Bit, rows, slot),
            Kind::Enum(_) => self.scalars(Element::Byte, rows, slot),
            Kind::Float | Kind::DateTime => self.scalars(Element::Word, rows, slot),
            Kind::Uuid | Kind::Decimal => self.scalars(Element::Composite, rows, slot),
            Kind::Int => {
                self.budget.spend(rows.len(), slot.word)?;
                let numbers = rows.iter().map(|&row| self.arena.bits(row, 64) as i64);
                self.out.bytes(slot, &delta::encode(numbers))
            }
            Kind::String | Kind::Bytes => self.var_column(rows, slot),
            Kind::Record(_) | Kind::Union(_) => self.group(ty, rows, slot),
        }
    }

    pub(super) fn var_column(&mut self, rows: &[Cell], slot: Slot) -> Result<()> {
        // [TDBIN-COL-VAR] A row too long for its length is too long for the byte list too.
        self.numbers(Element::FourBytes, rows, Cell::len, slot)?;
        if rows.iter().all(|row| row.len() == 0) {
            return Ok(());
        }
        let parts = rows.iter().map(|&row| self.arena.bytes(row));
        self.out.joined_bytes(slot.skip(1), parts)
    }

    fn joined_lists(&mut self, item: TypeId, rows: &[Cell], slot: Slot) -> Result<()> {
        self.budget.enter_lists(slot.word)?;
        let total = checked_count(slot, rows.iter().map(|row| row.len() as u64).sum())?;
        self.numbers(Element::FourBytes, rows, Cell::len, slot)?;
        let mut joined = Vec::with_capacity(total as usize);
        for &row in rows {
            joined.extend_from_slice(self.arena.items(row));
        }
        self.column(item, &joined, slot.skip(1))?;
        self.budget.leave_lists();
        Ok(())
    }

    /// Writes a column of validity bits, ordinals or lengths, or leaves it null if it has no rows.
    fn numbers(
        &mut self,
        element: Element,
        rows: &[Cell],
        number: impl Fn(Cell) -> usize,
        slot: Slot,
    ) -> Result<()> {
        if !rows.is_empty() {
            let start = self.out.list(slot, element, rows.len())?;
            let numbers = rows.iter().map(|&row| number(row) as u128);
            self.out.set_each(start, element.bits(), numbers);
        }
        Ok(())
    }
}
