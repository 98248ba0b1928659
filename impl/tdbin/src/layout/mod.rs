//! The computed layout: every type that a root reaches, and where each field lies.

mod allocate;
mod describe;
mod expand;
mod expansion_budget;
mod place;
pub(crate) mod plan;

use std::ops::Index;
use std::sync::OnceLock;

use fnv::FnvHashMap;

use crate::error::Result;
use crate::pointer::{Element, Size};
use crate::syntax::Schema;

/// The layout major, which decides how lists are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Layout 1: lists of records are rows of structs.
    #[default]
    Rows = 1,
    /// Layout 2: lists of records, unions, strings and integers are columns.
    Columns = 2,
}

impl Layout {
    /// The layout with this number, if it is 1 or 2.
    pub fn from_number(number: u64) -> Option<Self> {
        match number {
            1 => Some(Self::Rows),
            2 => Some(Self::Columns),
            _ => None,
        }
    }

    /// 1 or 2.
    pub fn number(self) -> u8 {
        self as u8
    }
}

/// An index into [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);

impl TypeId {
    /// The position in [`Types::iter`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Every concrete type that one root reaches. `Display` prints their layouts as a table.
#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<Type>,
    root: TypeId,
    layout: Layout,
}

impl Types {
    /// Expands `root`, which may have arguments (`Pair<Int, String>`), and lays out all it reaches.
    pub fn new(schema: &Schema, root: &str, layout: Layout) -> Result<Self> {
        let (mut types, locations) = expand::expand(schema, root, layout)?;
        place::place_all(&mut types, &locations)?;
        plan::plan_all(&mut types);
        Ok(types)
    }

    /// The root: a record, a union or an enum.
    pub fn root(&self) -> TypeId {
        self.root
    }

    /// The layout major.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// All types. Each list and option comes after the type that it holds.
    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        (0..).map(TypeId).zip(&self.types)
    }

    /// The layout of a record, an enum or a union.
    ///
    /// # Panics
    /// If `id` is any other type.
    #[inline]
    pub fn structure(&self, id: TypeId) -> &Struct {
        self[id]
            .as_struct()
            .expect("only records, enums and unions are structs")
    }

    /// The type inside an `Option`, or else the type itself.
    pub fn required(&self, id: TypeId) -> TypeId {
        match self[id].kind {
            Kind::Option(inner) => inner,
            _ => id,
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

/// One concrete type.
#[derive(Clone, Debug)]
pub struct Type {
    /// Its name with arguments, for messages; a very long one is cut short.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The slots that its columns claim in a group.
    pub columns: usize,
    pub(crate) pointer_plan: plan::PointerPlan,
}

impl Type {
    /// The bits that a scalar takes in a data section (0 for `Unit`); `None` for other types.
    pub fn width(&self) -> Option<u32> {
        // [TDBIN-PRIM-MAP]
        match &self.kind {
            Kind::Unit => Some(0),
            Kind::Bool => Some(1),
            Kind::Int | Kind::Float | Kind::DateTime => Some(64),
            Kind::Uuid | Kind::Decimal => Some(128),
            // [TDBIN-UNION-ENUM]
            Kind::Enum(union) => Some(union.discriminant),
            _ => None,
        }
    }

    /// The layout of a record, an enum or a union.
    #[inline]
    pub fn as_struct(&self) -> Option<&Struct> {
        match &self.kind {
            Kind::Record(it) | Kind::Enum(it) | Kind::Union(it) => Some(it),
            _ => None,
        }
    }

    /// Whether this is a record or a union with payloads: a struct behind a pointer, or a group.
    pub fn is_compound(&self) -> bool {
        matches!(self.kind, Kind::Record(_) | Kind::Union(_))
    }
}

/// The kinds of type.
#[derive(Clone, Debug)]
pub enum Kind {
    /// No content.
    Unit,
    /// One bit.
    Bool,
    /// A 64-bit signed integer.
    Int,
    /// A double.
    Float,
    /// Microseconds from 1970.
    DateTime,
    /// 16 bytes.
    Uuid,
    /// A 96-bit mantissa with a scale and a sign.
    Decimal,
    /// UTF-8 text.
    String,
    /// Any bytes.
    Bytes,
    /// A list of elements of this type, and its form outside a group.
    List(TypeId, ListForm),
    /// An option. It never holds another directly: in `Option<Option<T>>` the inner one is a
    /// [`Kind::Union`] marked [`Struct::is_option`].
    Option(TypeId),
    /// A record: a struct with one variant and no discriminant.
    Record(Struct),
    /// A union without payloads. It is a scalar, except as the root.
    Enum(Struct),
    /// A union with payloads.
    Union(Struct),
}

/// How a list is stored outside a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListForm {
    /// Raw scalars: no bits for `Unit`, bits for `Bool`, bytes for an enum, or words.
    Scalars(Element),
    /// A pointer for each element.
    Pointers,
    /// A composite list of records or unions.
    Structs,
    /// A composite list of `Uuid`, `Decimal` or optional scalars, each at this place in its struct.
    Cells(Size, Place),
    /// Layout 2: a delta block.
    Delta,
    /// Layout 2: a var column. A required field holds its two slots itself
    /// ([`Place::VarColumn`]); anywhere else one pointer leads to a group of those two columns.
    Var,
    /// Layout 2: a column group.
    Group,
}

/// The layout of a record, an enum or a union.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// The sections' sizes.
    pub size: Size,
    /// The width of the discriminant, which starts at bit 0; 0 for a record.
    pub discriminant: u32,
    /// The variants by ordinal; a record has exactly one.
    pub variants: Vec<Variant>,
    /// The slots of a group of this type, a union's tag column included.
    pub group_slots: usize,
    /// Whether this is an `Option` inside an `Option`: `Some(T)`, then `None`.
    pub is_option: bool,
    ordinals: Ordinals,
}

impl Struct {
    fn new(variants: Vec<Variant>) -> Self {
        Self {
            variants,
            ..Self::default()
        }
    }

    /// The ordinal of the variant with this name.
    pub fn ordinal_of(&self, name: &str) -> Option<u16> {
        let names = self.variants.iter().map(|it| &it.name);
        self.ordinals.find(name, names).map(|it| it as u16)
    }
}

/// Fields or variants by name. Only JSON needs them, so the map is made when first asked.
#[derive(Clone, Debug, Default)]
struct Ordinals(OnceLock<FnvHashMap<String, usize>>);

impl Ordinals {
    fn find<'a>(&self, name: &str, names: impl Iterator<Item = &'a String>) -> Option<usize> {
        let map = self.0.get_or_init(|| names.cloned().zip(0..).collect());
        map.get(name).copied()
    }
}

/// A variant's payload, or a record's fields.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// Its name; empty for a record.
    pub name: String,
    /// Whether its fields are positional.
    pub tuple: bool,
    /// The fields by ordinal.
    pub fields: Vec<Field>,
    /// How many pointer slots it uses, from slot 0 on.
    pub slots: usize,
    pub(crate) plan: plan::Plan,
    ordinals: Ordinals,
}

impl Variant {
    /// The ordinal of the field with this name.
    pub fn ordinal_of(&self, name: &str) -> Option<usize> {
        self.ordinals
            .find(name, self.fields.iter().map(|it| &it.name))
    }
}

/// One field.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name; in a tuple, its position.
    pub name: String,
    /// Its type.
    pub ty: TypeId,
    /// Where it lies in a struct.
    pub place: Place,
    /// Its first slot in a group.
    pub column: usize,
}

/// Where a field lies in a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the data section.
    Data {
        /// The presence bit of an `Option`.
        presence: Option<u32>,
        /// The value's first bit.
        offset: u32,
        /// The value's width; 0 for `Unit`.
        width: u32,
    },
    /// Behind the pointer in this slot.
    Slot(usize),
    /// Layout 2: lengths behind this slot, and bytes behind the next.
    VarColumn(usize),
}

impl Place {
    /// Where a `Uuid` or a `Decimal` lies in an element of a list or a column.
    pub(crate) const WIDE_CELL: Self = Self::Data {
        presence: None,
        offset: 0,
        width: 128,
    };
}
