//! Verifies structs and layout-1 lists against their types.

use super::Role;
use super::walk::{Observer, Walker};
use crate::body::{ListAt, Slots, StructAt};
use crate::column_budget::ColumnBudget;
use crate::decimal::Decimal;
use crate::error::{Code, Error, Result};
use crate::layout::plan::{Checked, Link, Target};
use crate::layout::{Kind, ListForm, Place, Struct, TypeId, Types};
use crate::limits::VALUE_COST;
use crate::pointer::Element;

pub(super) struct Verifier<'a, O> {
    pub types: &'a Types,
    pub walker: Walker<'a, O>,
    /// What decoding would allocate for all that was seen so far.
    pub cost: u64,
    /// The first reason why a structurally sound message has no value.
    pub undecodable: Option<Error>,
    pub budget: ColumnBudget,
}

impl<'a, O: Observer> Verifier<'a, O> {
    pub fn new(types: &'a Types, walker: Walker<'a, O>) -> Self {
        Self {
            types,
            walker,
            cost: VALUE_COST,
            undecodable: None,
            budget: ColumnBudget::default(),
        }
    }

    pub fn root(&mut self) -> Result<()> {
        self.structure(self.types.root(), 0, self.walker.body.word(0), 1)
    }

    #[inline]
    pub fn charge(&mut self, count: usize, each: u64) {
        self.cost = self.cost.saturating_add(each.saturating_mul(count as u64));
    }

    /// Charges for `count` defaults, which a null or missing slot near word `at` stands for.
    #[inline]
    pub fn charge_defaults(&mut self, cost: Option<u64>, count: usize, at: usize) {
        match cost {
            Some(each) => self.charge(count, each),
            None if count > 0 => self.endless_default(at),
            None => {}
        }
    }

    #[cold]
    fn endless_default(&mut self, at: usize) {
        let message = "a null or missing pointer stands for a default that contains itself, \
                       or nests over 128 levels";
        let at = at.min(self.walker.body.len() - 1);
        self.undecodable
            .get_or_insert_with(|| Error::at_word(Code::EndlessDefault, at, message));
    }

    #[cold]
    pub fn unknown_variant(&mut self, ty: TypeId, ordinal: u16, at: usize) {
        let name = &self.types[ty].name;
        self.undecodable
            .get_or_insert_with(|| Error::unknown_variant_at(at, name, ordinal));
    }

    fn structure(&mut self, ty: TypeId, at: usize, word: u64, depth: u32) -> Result<()> {
        let found = self.walker.structure(at, word, Role::Struct(ty), depth)?;
        self.fields(ty, self.types.structure(ty), found, depth + 1)
    }

    #[inline(always)]
    fn fields(&mut self, ty: TypeId, layout: &Struct, found: StructAt, depth: u32) -> Result<()> {
        let slots = found.slots();
        let ordinal = match layout.discriminant {
            0 => 0,
            width => self.walker.body.field(found, 0, width) as usize,
        };
        let Some(variant) = layout.variants.get(ordinal) else {
            self.unknown_variant(ty, ordinal as u16, found.start);
            // [TDBIN-UNION-UNKNOWN] [TDBIN-SAFE-ZEROSLOT] Any slot may be live, so all are checked.
            return self.walker.unknown(slots, depth);
        };
        self.charge(1, variant.plan.cost);
        // [TDBIN-SAFE] Both loops end with the struct, so a short one costs little under any schema.
        for checked in &variant.plan.checked {
            if checked.word >= found.size.data.into() {
                break;
            }
            self.checked(checked, found)?;
        }
        for field in &variant.plan.pointers {
            if field.slot >= slots.len {
                self.charge_defaults(field.rest_cost, 1, found.start);
                break;
            }
            self.pointer(&field.link, slots.skip(field.slot), depth)?;
        }
        if slots.len > variant.slots {
            self.unused_slots(slots, variant.slots, layout.size.pointers.into(), depth)?;
        }
        Ok(())
    }

    fn unused_slots(&mut self, slots: Slots, live: usize, known: usize, depth: u32) -> Result<()> {
        let extra = slots.skip(known);
        // [TDBIN-SAFE-ZEROSLOT]
        if let Some(at) =
            (slots.start + live..extra.start).find(|&at| self.walker.body.word(at) != 0)
        {
            let message = "the active variant does not use this slot, so it must be null";
            return Err(Error::at_word(Code::DeadSlot, at, message));
        }
        // [TDBIN-REC-SHORT] A newer writer's slots are not read, but they are verified.
        self.walker.unknown(extra, depth)
    }

    #[inline(always)]
    fn checked(&mut self, checked: &Checked, of: StructAt) -> Result<()> {
        let sound = self.walker.body.word(of.start + checked.word) & checked.mask < checked.bound;
        if sound {
            Ok(())
        } else {
            self.suspect_field(checked.ty, checked.place, of)
        }
    }

    /// Its bits do not matter after all if it is an absent option.
    #[cold]
    fn suspect_field(&mut self, ty: TypeId, place: Place, of: StructAt) -> Result<()> {
        let body = self.walker.body;
        match place {
            Place::Data {
                presence,
                offset,
                width,
            } if presence.is_none_or(|bit| body.field(of, bit, 1) == 1) => {
                let at = of.start + offset as usize / 64;
                self.scalar(self.types.required(ty), body.field(of, offset, width), at)
            }
            _ => Ok(()),
        }
    }

    fn scalar(&mut self, ty: TypeId, bits: u128, at: usize) -> Result<()> {
        match &self.types[ty].kind {
            // [TDBIN-UNION-UNKNOWN]
            Kind::Enum(union) if bits >= union.variants.len() as u128 => {
                self.unknown_variant(ty, bits as u16, at);
            }
            Kind::Decimal if Decimal::from_bits(bits).is_none() => {
                let message = "a decimal has a scale over 28, or bits set that must be zero";
                return Err(Error::at_word(Code::InvalidDecimal, at + 1, message));
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks the elements of a list or a column of scalars.
    pub fn scalars(&mut self, ty: TypeId, list: ListAt) -> Result<()> {
        let body = self.walker.body;
        match self.types[ty].kind {
            Kind::Enum(_) => (0..list.len)
                .try_for_each(|row| self.scalar(ty, body.scalar(list, row), list.start + row / 8)),
            Kind::Decimal if list.stride.data > 0 => (0..list.len).try_for_each(|row| {
                self.scalar(ty, body.scalar(list, row), list.structure(row).start)
            }),
            _ => Ok(()),
        }
    }

    /// Verifies a composite list's slots where the schema has only scalars.
    pub fn extra_slots(&mut self, list: ListAt, depth: u32) -> Result<()> {
        let len = if list.stride.pointers == 0 {
            0
        } else {
            list.len
        };
        (0..len).try_for_each(|index| self.walker.unknown(list.structure(index).slots(), depth))
    }

    /// Verifies the value behind the first of `slots`, of which there is one at least.
    #[inline(always)]
    fn pointer(&mut self, link: &Link, slots: Slots, depth: u32) -> Result<()> {
        let at = slots.start;
        let word = self.walker.body.word(at);
        match link.target {
            Target::VarColumn(ty) => self.var_column(ty, slots, None, depth),
            _ if word == 0 => {
                self.charge_defaults(link.default_cost, 1, at);
                Ok(())
            }
            Target::Text => {
                let list = self
                    .walker
                    .list(at, word, Element::Byte, Role::Text, depth)?;
                self.charge(1, list.len as u64 + 16);
                self.text(list)
            }
            Target::Bytes => {
                let list = self
                    .walker
                    .list(at, word, Element::Byte, Role::Bytes, depth)?;
                self.charge(1, list.len as u64 + 16);
                Ok(())
            }
            Target::Struct(ty) => self.structure(ty, at, word, depth),
            Target::List(ty) => self.list(ty, at, word, depth),
        }
    }

    #[inline(always)]
    pub fn text(&self, list: ListAt) -> Result<()> {
        if is_short_ascii(self.walker.body.bytes_from(list.start), list.len) {
            Ok(())
        } else {
            self.utf8(list)
        }
    }

    #[inline(never)]
    fn utf8(&self, list: ListAt) -> Result<()> {
        // [TDBIN-SAFE-UTF8]
        str::from_utf8(self.walker.body.bytes(list))
            .map(drop)
            .map_err(|error| {
                let byte = error.valid_up_to();
                let message = format_args!("the string stops being UTF-8 at its byte {byte}");
                Error::at_word(Code::InvalidUtf8, list.start + byte / 8, message)
            })
    }

    fn list(&mut self, ty: TypeId, at: usize, word: u64, depth: u32) -> Result<()> {
        let types = self.types;
        let Kind::List(item, form) = types[ty].kind else {
            unreachable!("the plan names a list")
        };
        let element = match form {
            ListForm::Scalars(element) => element,
            ListForm::Pointers => Element::Pointer,
            ListForm::Structs | ListForm::Cells(..) => Element::Composite,
            ListForm::Delta => return self.delta_block(Slots::one(at), None, depth),
            ListForm::Var | ListForm::Group => {
                return self.group(item, Slots::one(at), None, depth);
            }
        };
        let list = self.walker.list(at, word, element, Role::List(ty), depth)?;
        self.charge(list.len, types.own_cost(item));
        match form {
            ListForm::Pointers => (list.start..list.start + list.len)
                .try_for_each(|at| self.pointer(&types[item].link, Slots::one(at), depth + 1)),
            // Elements of no size are all alike, and there may be 2^29 of them.
            ListForm::Structs if list.stride.words() == 0 => {
                self.charge_defaults(types[item].link.default_cost, list.len, at);
                Ok(())
            }
            ListForm::Structs => {
                let layout = types.structure(item);
                for index in 0..list.len {
                    self.fields(item, layout, list.structure(index), depth + 1)?;
                }
                Ok(())
            }
            ListForm::Cells(_, place) => {
                if let Some(checked) = types.checked(item, place)
                    && checked.word < list.stride.data.into()
                {
                    (0..list.len).try_for_each(|it| self.checked(&checked, list.structure(it)))?;
                }
                self.extra_slots(list, depth + 1)
            }
            _ => self.scalars(item, list),
        }
    }
}

/// Whether the first `len` bytes are few, and ASCII. Most strings are both, and masking a window
/// of fixed size shows it without a loop whose end the processor would have to guess.
#[inline(always)]
fn is_short_ascii(bytes: &[u8], len: usize) -> bool {
    const WINDOW: usize = 48;
    static HIGH_BITS: [[u8; WINDOW]; 2] = [[0x80; WINDOW], [0; WINDOW]];
    let (Some(window), Some(unused)) = (bytes.first_chunk::<WINDOW>(), WINDOW.checked_sub(len))
    else {
        return false;
    };
    let masks = HIGH_BITS.as_flattened()[unused..][..WINDOW].as_chunks().0;
    let masked = |(&word, &mask)| u64::from_le_bytes(word) & u64::from_le_bytes(mask);
    window
        .as_chunks()
        .0
        .iter()
        .zip(masks)
        .map(masked)
        .fold(0, |all, bits| all | bits)
        == 0
}
