//! Verifies structs and layout-1 lists against their types.

use std::ops::Range;

use super::walk::{Observer, Walker};
use super::{Role, faults};
use crate::body::{ListAt, Slots, StructAt};
use crate::column_budget::ColumnBudget;
use crate::cost::Cost;
use crate::error::{Code, Error, Result};
use crate::layout::plan::{PointerPlan, RangeCheck, Target};
use crate::layout::{Kind, ListForm, Place, Struct, TypeId, Types};
use crate::limits::VALUE_COST;
use crate::pointer::Element;

/// How many bytes after a string are checked for UTF-8 with it.
const TEXT_AHEAD: usize = 2 << 10;

pub(super) struct Verifier<'a, O> {
    pub types: &'a Types,
    pub walker: Walker<'a, O>,
    /// What decoding would allocate for all that was seen so far.
    pub cost: Cost,
    /// The first reason why a structurally sound message has no value.
    pub undecodable: Option<Error>,
    pub budget: ColumnBudget,
    /// Bytes of the body that have proved to be UTF-8.
    known_text: Range<usize>,
}

impl<'a, O: Observer> Verifier<'a, O> {
    pub fn new(types: &'a Types, walker: Walker<'a, O>) -> Self {
        Self {
            types,
            walker,
            cost: Cost(VALUE_COST),
            undecodable: None,
            budget: ColumnBudget::default(),
            known_text: 0..0,
        }
    }

    pub fn root(&mut self) -> Result<()> {
        self.structure(self.types.root(), 0, self.walker.body.word(0), 1)
    }

    /// Charges for `count` defaults, which a null or missing slot near word `at` stands for.
    #[inline]
    pub fn charge_defaults(&mut self, cost: Option<u64>, count: usize, at: usize) {
        match cost {
            Some(each) => self.cost.add(count, each),
            None if count > 0 => self.endless_default(at),
            None => {}
        }
    }

    #[cold]
    fn endless_default(&mut self, at: usize) {
        let body = self.walker.body;
        self.undecodable
            .get_or_insert_with(|| faults::endless_default(body, at));
    }

    #[cold]
    fn unknown_variant(&mut self, ty: TypeId, ordinal: u16, at: usize) {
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
        self.cost.add(1, variant.plan.cost);
        // [TDBIN-SAFE] Both loops end with the struct, so a short one costs little under any schema.
        for check in &variant.plan.range_checks {
            if check.word >= found.size.data.into() {
                break;
            }
            self.check_range(check, found)?;
        }
        for field in &variant.plan.pointers {
            if field.slot >= slots.len {
                self.charge_defaults(field.rest_cost, 1, found.start);
                break;
            }
            self.pointer(&field.holds, slots.skip(field.slot), depth)?;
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
            return Err(Error::fixed_at_word(Code::DeadSlot, at, message));
        }
        // [TDBIN-REC-SHORT] A newer writer's slots are not read, but they are verified.
        self.walker.unknown(extra, depth)
    }

    #[inline(always)]
    fn check_range(&mut self, check: &RangeCheck, of: StructAt) -> Result<()> {
        let at = of.start + check.word;
        let bits = self.walker.body.word(at) & check.mask;
        if bits < check.bound {
            Ok(())
        } else {
            self.out_of_range(check, of, at, bits)
        }
    }

    #[cold]
    fn out_of_range(
        &mut self,
        field: &RangeCheck,
        of: StructAt,
        at: usize,
        bits: u64,
    ) -> Result<()> {
        // The bits of an absent option are never read.
        if field
            .presence
            .is_some_and(|bit| self.walker.body.field(of, bit, 1) == 0)
        {
            return Ok(());
        }
        if matches!(self.types[field.ty].kind, Kind::Decimal) {
            let message = "a decimal has a scale over 28, or bits set that must be zero";
            return Err(Error::fixed_at_word(Code::InvalidDecimal, at, message));
        }
        // [TDBIN-UNION-UNKNOWN]
        self.unknown_variant(field.ty, faults::ordinal_in(field, bits), at);
        Ok(())
    }

    /// Checks a byte list of the ordinals of an enum or a union.
    pub fn ordinals(&mut self, ty: TypeId, list: ListAt) {
        let (ordinals, known) = (
            self.walker.body.bytes(list),
            self.types.structure(ty).variants.len(),
        );
        // [TDBIN-UNION-UNKNOWN]
        if let Some(row) = ordinals.iter().position(|&it| usize::from(it) >= known) {
            self.unknown_variant(ty, ordinals[row].into(), faults::word_of_byte(list, row));
        }
    }

    /// Verifies a composite list with one scalar at `place` in each element, and no known slots.
    pub fn cells(&mut self, ty: TypeId, place: Place, list: ListAt, depth: u32) -> Result<()> {
        if let Some(check) = self.types.range_check(ty, place)
            && check.word < list.stride.data.into()
        {
            (0..list.len).try_for_each(|it| self.check_range(&check, list.structure(it)))?;
        }
        self.walker.unknown_elements(list, depth)
    }

    /// Verifies the value behind the first of `slots`, of which there is one at least.
    #[inline(always)]
    fn pointer(&mut self, link: &PointerPlan, slots: Slots, depth: u32) -> Result<()> {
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
                self.cost.add_strings(1, list.len);
                self.text(list)
            }
            Target::Bytes => {
                let list = self
                    .walker
                    .list(at, word, Element::Byte, Role::Bytes, depth)?;
                self.cost.add_strings(1, list.len);
                Ok(())
            }
            Target::Struct(ty) => self.structure(ty, at, word, depth),
            Target::List(ty) => self.list(ty, at, word, depth),
        }
    }

    #[inline(always)]
    pub fn text(&mut self, list: ListAt) -> Result<()> {
        if self.is_known_text(list)
            || is_short_ascii(self.walker.body.bytes_from(list.start), list.len)
        {
            Ok(())
        } else {
            self.utf8(list)
        }
    }

    /// A piece of text is text, unless it begins or ends inside a character.
    #[inline(always)]
    fn is_known_text(&self, list: ListAt) -> bool {
        let (bytes, start) = (self.walker.body.bytes_from(0), 8 * list.start);
        let (end, is_boundary) = (start + list.len, |at: usize| bytes[at] & 0xc0 != 0x80);
        start >= self.known_text.start
            && end < self.known_text.end
            && is_boundary(start)
            && is_boundary(end)
    }

    #[inline(never)]
    fn utf8(&mut self, list: ListAt) -> Result<()> {
        // The strings of a list lie side by side, and one check of them all is far the cheapest.
        let rest = self.walker.body.bytes_from(list.start);
        let ahead = simdutf8::compat::from_utf8(&rest[..rest.len().min(list.len + TEXT_AHEAD)]);
        let valid = ahead.map_or_else(|error| error.valid_up_to(), str::len);
        self.known_text = 8 * list.start..8 * list.start + valid;
        if valid == list.len || self.is_known_text(list) {
            return Ok(());
        }
        // [TDBIN-SAFE-UTF8]
        simdutf8::compat::from_utf8(self.walker.body.bytes(list))
            .map(drop)
            .map_err(|error| {
                let byte = error.valid_up_to();
                let message = format_args!("the string stops being UTF-8 at its byte {byte}");
                Error::at_word(Code::InvalidUtf8, faults::word_of_byte(list, byte), message)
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
        self.cost.add(list.len, types.own_cost(item));
        let depth = depth + 1;
        match form {
            ListForm::Pointers => {
                for at in list.slots().words() {
                    self.pointer(&types[item].pointer_plan, Slots::one(at), depth)?;
                }
            }
            // Elements of no size are all alike, and there may be 2^29 of them.
            ListForm::Structs if list.stride.words() == 0 => {
                self.charge_defaults(types[item].pointer_plan.default_cost, list.len, at);
            }
            ListForm::Structs => {
                let layout = types.structure(item);
                for index in 0..list.len {
                    self.fields(item, layout, list.structure(index), depth)?;
                }
            }
            ListForm::Cells(_, place) => self.cells(item, place, list, depth)?,
            ListForm::Scalars(Element::Byte) => self.ordinals(item, list),
            _ => {}
        }
        Ok(())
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
