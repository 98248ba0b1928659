//! The canonical encoder.
//!
//! The text lets a writer choose between null and an explicit object for a required string, list
//! or record that holds its default. This one always writes null.

mod columns;
mod output;
mod parts;

use crate::Value;
use crate::column_budget::ColumnBudget;
use crate::error::{Code, Error, Result};
use crate::layout::{Kind, ListForm, Place, TypeId, Types};
use crate::pointer::{Element, Size};
use output::{Output, Slot};

pub(crate) fn encode(types: &Types, value: &Value, limit: usize) -> Result<Vec<u8>> {
    let mut encoder = Encoder {
        types,
        out: Output::new(limit),
        budget: ColumnBudget::default(),
    };
    // [TDBIN-MSG-BARE] [TDBIN-ENC-CANON] The bytes depend on the types and the value alone.
    encoder.structure(types.root(), value, Slot::ROOT)?;
    Ok(encoder.out.finish())
}

struct Encoder<'a> {
    types: &'a Types,
    out: Output,
    budget: ColumnBudget,
}

impl Encoder<'_> {
    fn structure(&mut self, ty: TypeId, value: &Value, slot: Slot) -> Result<()> {
        let start = self.out.structure(slot, self.types.structure(ty).size)?;
        self.fields(ty, value, slot.child(start))
    }

    /// Fills the struct that starts at `start.word`; its slots are at `start.depth`.
    fn fields(&mut self, ty: TypeId, value: &Value, start: Slot) -> Result<()> {
        let layout = self.types.structure(ty);
        let (ordinal, variant, values) = self.types.variant_of(ty, value)?;
        // [TDBIN-UNION-DISC]
        self.out
            .set(start.word, 0, layout.discriminant, ordinal.into());
        // [TDBIN-ENC-ORDER] Depth first, by ordinal.
        for (field, value) in variant.fields.iter().zip(values) {
            self.field(field.ty, field.place, value, start, layout.size)?;
        }
        Ok(())
    }

    fn field(
        &mut self,
        ty: TypeId,
        place: Place,
        value: &Value,
        start: Slot,
        size: Size,
    ) -> Result<()> {
        let slots = start.skip(size.data.into());
        match place {
            Place::Data {
                presence,
                offset,
                width,
            } => {
                // [TDBIN-PRIM-OPTION] `None` leaves both the bit and the value zero.
                let Some(value) = self.types.present(ty, value)? else {
                    return Ok(());
                };
                if let Some(bit) = presence {
                    self.out.set(start.word, bit.into(), 1, 1);
                }
                let bits = self.types.bits(self.types.required(ty), value)?;
                self.out.set(start.word, offset.into(), width, bits);
                Ok(())
            }
            Place::Slot(slot) => self.pointer(ty, value, slots.skip(slot)),
            Place::VarColumn(slot) => {
                let (item, _, items) = self.types.items(ty, value)?;
                self.column(item, &columns::lanes(items), slots.skip(slot))
            }
        }
    }

    fn pointer(&mut self, ty: TypeId, value: &Value, slot: Slot) -> Result<()> {
        // [TDBIN-PTR-NULL]
        if self.is_default(ty, value) {
            return Ok(());
        }
        let value = self.types.present(ty, value)?.unwrap_or(value);
        let ty = self.types.required(ty);
        match self.types[ty].kind {
            Kind::String | Kind::Bytes => self.out.bytes(slot, &[self.types.blob(ty, value)?]),
            Kind::List(..) => self.list(ty, value, slot),
            _ => self.structure(ty, value, slot),
        }
    }

    /// Whether every reader takes null for this value. They need not for a union with payloads.
    fn is_default(&self, ty: TypeId, value: &Value) -> bool {
        match (&self.types[ty].kind, value) {
            (Kind::String, Value::String(text)) => text.is_empty(),
            (Kind::Bytes, Value::Bytes(bytes)) => bytes.is_empty(),
            (Kind::List(..), Value::List(items)) => items.is_empty(),
            (Kind::Option(_), Value::Option(inner)) => inner.is_none(),
            (Kind::Record(record), Value::Record(values)) => {
                let fields = &record.variants[0].fields;
                self.types[ty].link.default_cost.is_some()
                    && fields.len() == values.len()
                    && fields
                        .iter()
                        .zip(values)
                        .all(|(field, it)| self.is_default(field.ty, it))
            }
            _ => self.types.scalar_bits(ty, value) == Some(0),
        }
    }

    fn list(&mut self, ty: TypeId, value: &Value, slot: Slot) -> Result<()> {
        let (item, form, items) = self.types.items(ty, value)?;
        let mut indexed = items.iter().enumerate();
        match form {
            ListForm::Scalars(element) => self.scalars(item, element, items.iter().map(Some), slot),
            ListForm::Pointers => {
                let start = slot.child(self.out.list(slot, Element::Pointer, items.len())?);
                indexed.try_for_each(|(index, it)| self.pointer(item, it, start.skip(index)))
            }
            ListForm::Structs => {
                let size = self.types.structure(item).size;
                let start = slot.child(self.out.composite(slot, size, items.len())?);
                indexed.try_for_each(|(index, it)| {
                    self.fields(item, it, start.skip(index * size.words()))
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
                Err(
                    Error::at_path(Code::BadValue, &self.types[ty].name, message)
                        .under("TDBIN-COL-INTBLOCK"),
                )
            }
            ListForm::Delta => self.column(item, &columns::lanes(items), slot),
            ListForm::Var | ListForm::Group => self.group(item, &columns::lanes(items), slot),
        }
    }

    /// Writes a list or a column of scalars, with zero for each `None`.
    fn scalars<'v>(
        &mut self,
        ty: TypeId,
        element: Element,
        values: impl ExactSizeIterator<Item = Option<&'v Value>>,
        slot: Slot,
    ) -> Result<()> {
        let (start, width) = match element {
            Element::Composite => (
                self.out.composite(slot, Size::new(2, 0), values.len())?,
                128,
            ),
            _ => (self.out.list(slot, element, values.len())?, element.bits()),
        };
        for (index, value) in (0u64..).zip(values) {
            // [TDBIN-LIST-RAW]
            let bits = value.map_or(Ok(0), |value| self.types.bits(ty, value))?;
            self.out.set(start, index * u64::from(width), width, bits);
        }
        Ok(())
    }
}
