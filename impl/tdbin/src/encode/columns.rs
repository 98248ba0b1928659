//! Writes the groups and columns of layout 2.

use super::Encoder;
use super::output::{Slot, checked_count};
use crate::error::Result;
use crate::layout::{Kind, Struct, TypeId};
use crate::pointer::{Element, Size};
use crate::{Value, delta};

/// One row of a column; `None` where an option is absent.
type Lane<'v> = Option<&'v Value>;

pub(super) fn lanes(values: &[Value]) -> Vec<Lane<'_>> {
    values.iter().map(Some).collect()
}

/// Takes each lane apart, with the zero value for an absent one.
fn parts<'v, T: Default>(
    lanes: &[Lane<'v>],
    part: impl Fn(&'v Value) -> Result<T>,
) -> Result<Vec<T>> {
    // [TDBIN-COL-VALIDITY]
    lanes
        .iter()
        .map(|lane| lane.map_or_else(|| Ok(T::default()), &part))
        .collect()
}

impl Encoder<'_> {
    /// Writes a group even if it has no rows, as `Some([])` needs.
    pub(super) fn group(&mut self, ty: TypeId, rows: &[Lane<'_>], slot: Slot) -> Result<()> {
        self.budget.spend(rows.len(), slot.word)?;
        let layout = self.types[ty].as_struct();
        let columns = layout.map_or(self.types[ty].columns, |it| it.group_slots);
        // [TDBIN-COL-GROUP]
        let start = self.out.structure(slot, Size::new(1, columns as u16))?;
        self.out.set(start, 0, 64, rows.len() as u128);
        match layout {
            Some(layout) => self.group_columns(ty, layout, rows, slot.child(start + 1)),
            None => self.column(ty, rows, slot.child(start + 1)),
        }
    }

    fn group_columns(
        &mut self,
        ty: TypeId,
        layout: &Struct,
        rows: &[Lane<'_>],
        slot: Slot,
    ) -> Result<()> {
        let mut tags = Vec::with_capacity(rows.len());
        let mut by_variant = vec![Vec::new(); layout.variants.len()];
        for row in rows.iter().flatten() {
            let (ordinal, _, values) = self.types.variant_of(ty, row)?;
            tags.push(ordinal as u8);
            by_variant[usize::from(ordinal)].push(values);
        }
        // [TDBIN-COL-UNION]
        if layout.discriminant > 0 && !tags.is_empty() {
            self.out.bytes(slot, &[&tags])?;
        }
        // A variant without rows has only null columns, however many fields it has.
        let variants = layout.variants.iter().zip(by_variant);
        // [TDBIN-COL-ORDER] In slot order, depth first.
        for (variant, rows) in variants.filter(|(_, rows)| !rows.is_empty()) {
            for (index, field) in variant.fields.iter().enumerate() {
                let lanes: Vec<Lane<'_>> = rows.iter().map(|values| values.get(index)).collect();
                self.column(field.ty, &lanes, slot.skip(field.column))?;
            }
        }
        Ok(())
    }

    pub(super) fn column(&mut self, ty: TypeId, lanes: &[Lane<'_>], slot: Slot) -> Result<()> {
        let types = self.types;
        let values = lanes.iter().copied();
        // [TDBIN-COL-PLAN]
        match types[ty].kind {
            Kind::List(item, _) => self.joined_lists(ty, item, lanes, slot),
            Kind::Option(inner) => {
                let mut lanes = parts(lanes, |value| types.present(ty, value))?;
                // [TDBIN-COL-VALIDITY]
                self.numbers(
                    Element::Bit,
                    lanes.iter().map(|lane| lane.is_some().into()),
                    slot,
                )?;
                if types[inner].is_compound() {
                    lanes.retain(Option::is_some);
                }
                self.column(inner, &lanes, slot.skip(1))
            }
            // [TDBIN-COL-GROUP] A column with nothing in it is null.
            _ if lanes.is_empty() => Ok(()),
            Kind::Unit => parts(lanes, |value| types.bits(ty, value).map(drop)).map(drop),
            Kind::Bool => self.scalars(ty, Element::Bit, values, slot),
            Kind::Enum(_) => self.scalars(ty, Element::Byte, values, slot),
            Kind::Float | Kind::DateTime => self.scalars(ty, Element::Word, values, slot),
            Kind::Uuid | Kind::Decimal => self.scalars(ty, Element::Composite, values, slot),
            Kind::Int => {
                self.budget.spend(lanes.len(), slot.word)?;
                let numbers = parts(lanes, |value| types.bits(ty, value).map(|bits| bits as i64))?;
                self.out.bytes(slot, &[&delta::encode(&numbers)])
            }
            Kind::String | Kind::Bytes => {
                let rows = parts(lanes, |value| types.blob(ty, value))?;
                // [TDBIN-COL-VAR] A row too long for its length is too long for the byte list too.
                self.numbers(Element::FourBytes, rows.iter().map(|row| row.len()), slot)?;
                let empty = rows.iter().all(|row| row.is_empty());
                if empty {
                    Ok(())
                } else {
                    self.out.bytes(slot.skip(1), &rows)
                }
            }
            Kind::Record(_) | Kind::Union(_) => self.group(ty, lanes, slot),
        }
    }

    fn joined_lists(
        &mut self,
        ty: TypeId,
        item: TypeId,
        lanes: &[Lane<'_>],
        slot: Slot,
    ) -> Result<()> {
        self.budget.enter_lists(slot.word)?;
        let rows = parts(lanes, |value| {
            self.types.items(ty, value).map(|(.., items)| items)
        })?;
        checked_count(slot, rows.iter().map(|row| row.len() as u64).sum())?;
        self.numbers(Element::FourBytes, rows.iter().map(|row| row.len()), slot)?;
        let joined: Vec<Lane<'_>> = rows.into_iter().flatten().map(Some).collect();
        self.column(item, &joined, slot.skip(1))?;
        self.budget.leave_lists();
        Ok(())
    }

    /// Writes a column of validity bits or of lengths, or leaves it null if it has no rows.
    fn numbers(
        &mut self,
        element: Element,
        numbers: impl ExactSizeIterator<Item = usize>,
        slot: Slot,
    ) -> Result<()> {
        if numbers.len() > 0 {
            let (start, width) = (self.out.list(slot, element, numbers.len())?, element.bits());
            for (index, number) in (0u64..).zip(numbers) {
                self.out.set(
                    start,
                    index * u64::from(width),
                    width,
                    (number as u32).into(),
                );
            }
        }
        Ok(())
    }
}
