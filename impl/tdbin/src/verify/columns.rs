//! Verifies the groups and columns of layout 2.
//!
//! Where `rows` is an option, it is `None` for a list outside a group, which states its own length.

use super::Role;
use super::faults::{malformed_column, word_of_byte, word_of_column, word_of_count};
use super::typed::Verifier;
use super::walk::Observer;
use crate::body::{ListAt, Slots};
use crate::delta::Block;
use crate::error::{Code, Error, Result};
use crate::layout::plan::Plan;
use crate::layout::{Kind, Place, Struct, TypeId};
use crate::limits::{MAX_BYTE_VARIANTS, VALUE_COST, list_length};
use crate::pointer::{Element, Pointer};

impl<O: Observer> Verifier<'_, O> {
    pub fn group(
        &mut self,
        ty: TypeId,
        slots: Slots,
        rows: Option<usize>,
        depth: u32,
    ) -> Result<()> {
        let (types, at) = (self.types, slots.start);
        let word = self.walker.body.pointer(slots).to_word();
        if word == 0 {
            // [TDBIN-COL-EVOLVE]
            self.charge_defaults(types[ty].pointer_plan.default_cost, rows.unwrap_or(0), at);
            return Ok(());
        }
        // [TDBIN-COL-SAFE] A group is one level of depth.
        let group = self.walker.structure(at, word, Role::Group(ty), depth)?;
        let (count, count_at) = (
            self.walker.body.field(group, 0, 64),
            word_of_count(group, at),
        );
        // [TDBIN-COL-GROUP]
        let Some(count) = list_length(count as u64) else {
            let message = format_args!("a group has fewer than 2^29 rows, not {count}");
            return Err(malformed_column(count_at, "TDBIN-COL-GROUP", message));
        };
        self.count_rows(count, rows, count_at)?;
        self.budget.spend(count, count_at)?;
        let (columns, depth) = (group.slots(), depth + 1);
        let known = match &types[ty].kind {
            Kind::Record(layout) | Kind::Union(layout) => {
                self.group_columns(ty, layout, columns, count, depth)?;
                layout.group_slots
            }
            _ => {
                self.var_column(ty, columns, Some(count), depth)?;
                2
            }
        };
        // [TDBIN-COL-UNION] [TDBIN-COL-EVOLVE] Columns that the schema lacks are still verified.
        self.walker.unknown(columns.skip(known), depth)
    }

    fn group_columns(
        &mut self,
        ty: TypeId,
        layout: &Struct,
        columns: Slots,
        rows: usize,
        depth: u32,
    ) -> Result<()> {
        if layout.discriminant == 0 {
            return self.variant_columns(&layout.variants[0].plan, columns, rows, depth);
        }
        let tags = self.flat_column(columns, Element::Byte, Role::Column(ty), Some(rows), depth)?;
        // [TDBIN-COL-UNION]
        self.ordinals(ty, tags);
        let mut counts = vec![0; MAX_BYTE_VARIANTS];
        // [TDBIN-COL-EVOLVE] Without ordinals, every row is of variant 0.
        counts[0] = rows - tags.len;
        for &tag in self.walker.body.bytes(tags) {
            counts[usize::from(tag)] += 1;
        }
        // [TDBIN-COL-UNION] A payload's columns hold only that variant's rows.
        (layout.variants.iter().zip(counts)).try_for_each(|(variant, rows)| {
            self.variant_columns(&variant.plan, columns, rows, depth)
        })
    }

    fn variant_columns(
        &mut self,
        plan: &Plan,
        columns: Slots,
        rows: usize,
        depth: u32,
    ) -> Result<()> {
        self.cost.add(rows, plan.cost);
        // [TDBIN-SAFE] The loop ends with the group, so a short one costs little under any schema.
        for field in &plan.columns {
            let slots = columns.skip(field.slot);
            if slots.len == 0 {
                self.charge_defaults(field.rest_cost, rows, slots.start);
                break;
            }
            self.column(field.holds, slots, rows, depth)?;
        }
        Ok(())
    }

    fn column(&mut self, ty: TypeId, slots: Slots, rows: usize, depth: u32) -> Result<()> {
        // [TDBIN-COL-PLAN]
        let element = match self.types[ty].kind {
            Kind::Unit => return Ok(()),
            Kind::Bool => Element::Bit,
            Kind::Enum(_) => Element::Byte,
            Kind::Float | Kind::DateTime => Element::Word,
            Kind::Uuid | Kind::Decimal => Element::Composite,
            Kind::Int => return self.delta_block(slots, Some(rows), depth),
            Kind::String | Kind::Bytes => return self.var_column(ty, slots, Some(rows), depth),
            Kind::Record(_) | Kind::Union(_) => return self.group(ty, slots, Some(rows), depth),
            Kind::List(item, _) => return self.joined_lists(item, slots, rows, depth),
            Kind::Option(inner) => return self.optional_column(inner, slots, rows, depth),
        };
        let list = self.flat_column(slots, element, Role::Column(ty), Some(rows), depth)?;
        match element {
            Element::Byte => self.ordinals(ty, list),
            Element::Composite => self.cells(ty, Place::WIDE_CELL, list, depth + 1)?,
            _ => {}
        }
        Ok(())
    }

    fn optional_column(&mut self, ty: TypeId, slots: Slots, rows: usize, depth: u32) -> Result<()> {
        // [TDBIN-COL-VALIDITY]
        let validity = self.flat_column(slots, Element::Bit, Role::Validity, Some(rows), depth)?;
        let (body, values) = (self.walker.body, slots.skip(1));
        match (&self.types[ty].kind, body.pointer(values)) {
            // [TDBIN-COL-SAFE] A dense group has a row for each validity bit that is set.
            (Kind::Record(_) | Kind::Union(_), _) => {
                self.group(ty, values, Some(body.ones(validity, rows)), depth)
            }
            // The text allows raw words here as well as a block, and both are in use.
            (
                Kind::Int,
                Pointer::List {
                    element: Element::Word,
                    ..
                },
            ) => self
                .flat_column(values, Element::Word, Role::Column(ty), Some(rows), depth)
                .map(drop),
            _ => self.column(ty, values, rows, depth),
        }
    }

    fn joined_lists(&mut self, item: TypeId, slots: Slots, rows: usize, depth: u32) -> Result<()> {
        let lengths =
            self.flat_column(slots, Element::FourBytes, Role::Lengths, Some(rows), depth)?;
        let total = self.sum(lengths);
        let Some(total) = list_length(total) else {
            let message =
                format_args!("the lengths add up to {total}, more than a column can hold");
            return Err(malformed_column(lengths.start, "TDBIN-COL-SAFE", message));
        };
        self.budget.enter_lists(lengths.start)?;
        self.cost.add(total, self.types.own_cost(item));
        let (joined, held) = (slots.skip(1), &self.types[item]);
        // [TDBIN-COL-SAFE] Rows that only these lengths claim count as if they were written out.
        if self.walker.body.pointer(joined) == Pointer::Null
            && (held.is_compound() || matches!(held.kind, Kind::Int))
        {
            self.budget.spend(total, lengths.start)?;
        }
        self.column(item, joined, total, depth)?;
        self.budget.leave_lists();
        Ok(())
    }

    pub fn var_column(
        &mut self,
        ty: TypeId,
        slots: Slots,
        rows: Option<usize>,
        depth: u32,
    ) -> Result<()> {
        let lengths = self.flat_column(slots, Element::FourBytes, Role::Lengths, rows, depth)?;
        let joined = self.optional_list(slots.skip(1), Element::Byte, Role::Joined(ty), depth)?;
        let (body, joined) = (self.walker.body, joined.unwrap_or_default());
        let total = self.sum(lengths);
        // [TDBIN-COL-VAR]
        if total != joined.len as u64 {
            let message = format_args!("the lengths add up to {total}, not {} bytes", joined.len);
            let at = word_of_column(lengths, slots.start);
            return Err(malformed_column(at, "TDBIN-COL-VAR", message));
        }
        self.cost.add_strings(lengths.len, joined.len);
        if matches!(self.types[ty].kind, Kind::String) {
            self.text(joined)?;
            let (bytes, mut end) = (body.bytes(joined), 0);
            for length in body.lengths(lengths) {
                end += length;
                // [TDBIN-COL-VAR] The whole is UTF-8, so each row is unless it splits a character.
                if bytes.get(end).is_some_and(|byte| byte & 0xc0 == 0x80) {
                    let message = "a row of a string column ends inside a character";
                    let error =
                        Error::at_word(Code::InvalidUtf8, word_of_byte(joined, end), message);
                    return Err(error.under("TDBIN-COL-VAR"));
                }
            }
        }
        Ok(())
    }

    pub fn delta_block(&mut self, slots: Slots, rows: Option<usize>, depth: u32) -> Result<()> {
        let Some(list) = self.optional_list(slots, Element::Byte, Role::Delta, depth)? else {
            return Ok(());
        };
        let block = Block::parse(self.walker.body.bytes(list))
            .map_err(|message| malformed_column(slots.start, "TDBIN-COL-INTBLOCK", message))?;
        // [TDBIN-COL-INTBLOCK]
        self.count_rows(block.count, rows, list.start)
            .map_err(|it| it.under("TDBIN-COL-INTBLOCK"))?;
        self.budget.spend(block.count, list.start)
    }

    /// Verifies a column with an element for each row. A null one comes back empty.
    fn flat_column(
        &mut self,
        slots: Slots,
        element: Element,
        role: Role,
        rows: Option<usize>,
        depth: u32,
    ) -> Result<ListAt> {
        // [TDBIN-COL-EVOLVE]
        let Some(list) = self.optional_list(slots, element, role, depth)? else {
            return Ok(ListAt::default());
        };
        self.count_rows(list.len, rows, slots.start)?;
        Ok(list)
    }

    fn optional_list(
        &mut self,
        slots: Slots,
        element: Element,
        role: Role,
        depth: u32,
    ) -> Result<Option<ListAt>> {
        match self.walker.body.pointer(slots).to_word() {
            0 => Ok(None),
            word => self
                .walker
                .list(slots.start, word, element, role, depth)
                .map(Some),
        }
    }

    /// Holds a count against the rows that its parent has, or else charges for them.
    fn count_rows(&mut self, count: usize, rows: Option<usize>, at: usize) -> Result<()> {
        match rows {
            None => self.cost.add(count, VALUE_COST),
            // [TDBIN-COL-SAFE]
            Some(rows) if rows != count => {
                let message = format_args!("{count} row(s) stand where there must be {rows}");
                return Err(malformed_column(at, "TDBIN-COL-SAFE", message));
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn sum(&self, lengths: ListAt) -> u64 {
        self.walker
            .body
            .lengths(lengths)
            .map(|length| length as u64)
            .sum()
    }
}
