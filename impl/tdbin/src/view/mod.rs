//! Reading a verified body in place, without allocating.

pub(crate) mod column;
mod list;
mod lookup;

use std::fmt;

use crate::body::{Body, Slots, StructAt};
use crate::decimal::Decimal;
use crate::layout::{Field, Kind, Place, TypeId, Types, Variant};
use column::Column;
pub use list::{Items, ListView};

/// A value inside a verified body. An `Option` is [`View::None`] or the value itself.
#[derive(Clone, Copy, Debug)]
pub enum View<'a> {
    /// An absent `Option`.
    None,
    /// A `Unit`.
    Unit,
    /// A `Bool`.
    Bool(bool),
    /// An `Int`.
    Int(i64),
    /// A `Float`.
    Float(f64),
    /// A `DateTime`, in microseconds from 1970.
    DateTime(i64),
    /// A `Uuid`.
    Uuid([u8; 16]),
    /// A `Decimal`.
    Decimal(Decimal),
    /// A `String`.
    String(&'a str),
    /// A `Bytes`.
    Bytes(&'a [u8]),
    /// A `List`.
    List(ListView<'a>),
    /// A record.
    Record(Fields<'a>),
    /// A variant of a union or an enum.
    Variant(Fields<'a>),
    /// A variant, by its ordinal, that this schema does not have.
    UnknownVariant(u16),
}

/// The fields of a record or of one variant.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    message: Message<'a>,
    variant: &'a Variant,
    ordinal: u16,
    storage: Storage,
}

#[derive(Clone, Copy)]
enum Storage {
    Struct(StructAt),
    /// A row of a group with these columns; in a union's group the first holds the ordinals.
    Row {
        columns: Slots,
        row: usize,
        tagged: bool,
    },
}

impl<'a> Fields<'a> {
    /// The variant's ordinal; 0 for a record.
    pub fn ordinal(&self) -> u16 {
        self.ordinal
    }

    /// The variant's name and fields.
    pub fn layout(&self) -> &'a Variant {
        self.variant
    }

    pub(crate) fn read(&self, field: &Field) -> View<'a> {
        match self.storage {
            Storage::Struct(found) => self.message.field(field.ty, field.place, found),
            Storage::Row {
                columns,
                row,
                tagged,
            } => self.read_in_row(field, columns, row, tagged),
        }
    }

    /// The column of `field`, if these fields are a row of a group.
    pub(crate) fn column(&self, field: &Field) -> Option<Column<'a>> {
        match self.storage {
            Storage::Row { columns, .. } => {
                Some(self.message.column(field.ty, columns.skip(field.column)))
            }
            Storage::Struct(_) => None,
        }
    }
}

impl fmt::Debug for Fields<'_> {
    // Values are left out: a default may have no end.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.variant.name)?;
        f.debug_set()
            .entries(self.variant.fields.iter().map(|it| &it.name))
            .finish()
    }
}

/// A verified body and its types.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Message<'a> {
    pub types: &'a Types,
    pub body: Body<'a>,
}

impl<'a> Message<'a> {
    pub fn root(self) -> View<'a> {
        self.structure(self.types.root(), self.body.structure(Slots::one(0)))
    }

    pub fn structure(self, ty: TypeId, found: StructAt) -> View<'a> {
        let ordinal = self
            .body
            .field(found, 0, self.types.structure(ty).discriminant);
        self.fields(ty, ordinal as u16, Storage::Struct(found))
    }

    fn fields(self, ty: TypeId, ordinal: u16, storage: Storage) -> View<'a> {
        let layout = self.types.structure(ty);
        let Some(variant) = layout.variants.get(usize::from(ordinal)) else {
            return View::UnknownVariant(ordinal);
        };
        let fields = Fields {
            message: self,
            variant,
            ordinal,
            storage,
        };
        if layout.discriminant == 0 {
            View::Record(fields)
        } else {
            View::Variant(fields)
        }
    }

    pub fn field(self, ty: TypeId, place: Place, of: StructAt) -> View<'a> {
        match place {
            // [TDBIN-PRIM-OPTION]
            Place::Data {
                presence: Some(bit),
                ..
            } if self.body.field(of, bit, 1) == 0 => View::None,
            Place::Data { offset, width, .. } => {
                self.scalar(self.types.required(ty), self.body.field(of, offset, width))
            }
            Place::Slot(slot) => self.pointee(ty, of.slots().skip(slot)),
            Place::VarColumn(slot) => {
                View::List(ListView::var_field(self, ty, of.slots().skip(slot)))
            }
        }
    }

    pub fn scalar(self, ty: TypeId, bits: u128) -> View<'a> {
        match self.types[ty].kind {
            Kind::Bool => View::Bool(bits != 0),
            Kind::Int => View::Int(bits as i64),
            Kind::Float => View::Float(f64::from_bits(bits as u64)),
            Kind::DateTime => View::DateTime(bits as i64),
            Kind::Uuid => View::Uuid(bits.to_le_bytes()),
            Kind::Decimal => View::Decimal(Decimal::from_bits(bits).unwrap_or_default()),
            Kind::Enum(_) => self.fields(ty, bits as u16, Storage::Struct(StructAt::default())),
            _ => View::Unit,
        }
    }

    /// The value behind the first of `slots`.
    fn pointee(self, ty: TypeId, slots: Slots) -> View<'a> {
        match self.types[ty].kind {
            // [TDBIN-PRIM-OPTION]
            Kind::Option(_) if self.body.pointer(slots).to_word() == 0 => View::None,
            Kind::Option(inner) => self.pointee(inner, slots),
            Kind::String | Kind::Bytes => self.blob(ty, self.body.bytes(self.body.list(slots))),
            Kind::List(item, form) => View::List(ListView::behind(self, item, form, slots)),
            _ => self.structure(ty, self.body.structure(slots)),
        }
    }

    fn blob(self, ty: TypeId, bytes: &'a [u8]) -> View<'a> {
        match self.types[ty].kind {
            // Safe Rust has no way to a `str` but this check, which cannot fail by now.
            Kind::String => View::String(simdutf8::basic::from_utf8(bytes).unwrap_or_default()),
            _ => View::Bytes(bytes),
        }
    }
}
