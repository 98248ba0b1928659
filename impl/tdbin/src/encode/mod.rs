//! The canonical encoder.
//!
//! The text lets a writer choose between null and an explicit object for a required string, list
//! or record that holds its default. This one always writes null.

mod columns;
mod output;

use crate::arena::{Arena, Cell};
use crate::column_budget::ColumnBudget;
use crate::cost::Cost;
use crate::error::{Code, Error, Result};
use crate::layout::{Kind, ListForm, Place, Struct, TypeId, Types};
use crate::pointer::{Element, Size};
use output::{Output, Slot};

/// Encodes `root` as a body of at most `limit` bytes.
pub(crate) fn encode(types: &Types, arena: &Arena, root: Cell, limit: usize) -> Result<Vec<u8>> {
    let mut encoder = Encoder {
        types,
        arena,
        out: Output::new(limit),
        budget: ColumnBudget::default(),
    };
    // [TDBIN-MSG-BARE] [TDBIN-ENC-CANON] The bytes depend on the types and the value alone.
    encoder.structure(types.root(), root, Slot::ROOT)?;
    Ok(encoder.out.finish())
}

struct Encoder<'a> {
    types: &'a Types,
    arena: &'a Arena<'a>,
    out: Output,
    budget: ColumnBudget,
}

impl Encoder<'_> {
    fn structure(&mut self, ty: TypeId, cell: Cell, slot: Slot) -> Result<()> {
        let layout = self.types.structure(ty);
        let start = self.out.structure(slot, layout.size)?;
        self.fields(layout, cell, slot.child(start))
    }

    /// Fills the struct that starts at `start.word`; its slots are at `start.depth`.
    fn fields(&mut self, layout: &Struct, cell: Cell, start: Slot) -> Result<()> {
        let ordinal = cell.ordinal();
        // [TDBIN-UNION-DISC]
        self.out
            .set(start.word, 0, layout.discriminant, ordinal.into());
        let fields = &layout.variants[usize::from(ordinal)].fields;
        // [TDBIN-ENC-ORDER] Depth first, by ordinal.
        for (index, field) in fields.iter().enumerate() {
            let value = self.arena.field(cell, index);
            self.field(field.ty, field.place, value, start, layout.size)?;
        }
        Ok(())
    }

    #[inline]
    fn field(&mut self, ty: TypeId, place: Place, cell: Cell, at: Slot, size: Size) -> Result<()> {
        let slots = at.skip(size.data.into());
        match place {
            Place::Data {
                presence,
                offset,
                width,
            } => {
                // [TDBIN-PRIM-OPTION] `None` leaves both the bit and the value zero.
                if let Some(bit) = presence {
                    self.out
                        .set(at.word, bit.into(), 1, cell.is_present().into());
                }
                let bits = self.arena.bits(cell, width);
                self.out.set(at.word, offset.into(), width, bits);
                Ok(())
            }
            Place::Slot(slot) => self.pointer(ty, cell, slots.skip(slot)),
            Place::VarColumn(slot) => self.var_column(self.arena.items(cell), slots.skip(slot)),
        }
    }

    fn pointer(&mut self, ty: TypeId, cell: Cell, slot: Slot) -> Result<()> {
        // [TDBIN-PTR-NULL]
        if self.is_default(ty, cell) {
            return Ok(());
        }
        let ty = self.types.required(ty);
        match self.types[ty].kind {
            Kind::String | Kind::Bytes => self.out.bytes(slot, self.arena.bytes(cell)),
            Kind::List(item, form) => self.list(item, form, self.arena.items(cell), slot),
            _ => self.structure(ty, cell, slot),
        }
    }

    /// Whether every reader takes null for this value. They need not for a union with payloads.
    fn is_default(&self, ty: TypeId, cell: Cell) -> bool {
        let ty = &self.types[ty];
        match &ty.kind {
            Kind::String | Kind::Bytes | Kind::List(..) => cell.len() == 0,
            Kind::Option(_) => !cell.is_present(),
            Kind::Union(_) => false,
            Kind::Record(record) => {
                let mut fields = record.variants[0].fields.iter().enumerate();
                ty.pointer_plan
                    .default_cost
                    .is_some_and(|it| it < Cost::PAST_ANY_LIMIT)
                    && fields.all(|(at, it)| self.is_default(it.ty, self.arena.field(cell, at)))
            }
            _ => self.arena.bits(cell, ty.width().unwrap_or(0)) == 0,
        }
    }

    fn list(&mut self, item: TypeId, form: ListForm, items: &[Cell], slot: Slot) -> Result<()> {
        let mut indexed = items.iter().copied().enumerate();
        match form {
            ListForm::Scalars(element) => self.scalars(element, items, slot),
            ListForm::Pointers => {
                let start = slot.child(self.out.list(slot, Element::Pointer, items.len())?);
                indexed.try_for_each(|(index, it)| self.pointer(item, it, start.skip(index)))
            }
            ListForm::Structs => {
                let layout = self.types.structure(item);
                let start = slot.child(self.out.composite(slot, layout.size, items.len())?);
                indexed.try_for_each(|(index, it)| {
                    self.fields(layout, it, start.skip(index * layout.size.words()))
                })
            }
            ListForm::Cells(size, place) => {
                let start = slot.child(self.out.composite(slot, size, items.len())?);
                indexed.try_for_each(|(index, it)| {
                    self.field(item, place, it, start.skip(index * size.words()), size)
                })
            }
            // A block cannot be empty, and null would read back as `None`.
            ListForm::Delta if items.is_empty() => {
                let message = "layout 2 has no encoding for an optional list of Int that is empty";
                let error = Error::at_path(Code::BadValue, "List<Int>", message);
                Err(error.under("TDBIN-COL-INTBLOCK"))
            }
            ListForm::Delta => self.column(item, items, slot),
            ListForm::Var | ListForm::Group => self.group(item, items, slot),
        }
    }

    /// Writes a list or a column of scalars.
    fn scalars(&mut self, element: Element, cells: &[Cell], slot: Slot) -> Result<()> {
        let (start, width) = match element {
            Element::Composite => (self.out.composite(slot, Size::new(2, 0), cells.len())?, 128),
            _ => (self.out.list(slot, element, cells.len())?, element.bits()),
        };
        // [TDBIN-LIST-RAW]
        let bits = cells.iter().map(|&cell| self.arena.bits(cell, width));
        self.out.set_each(start, width, bits);
        Ok(())
    }
}
