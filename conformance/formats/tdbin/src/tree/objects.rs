//! The tree itself.

use wireproof_tdbin::pointer::{Element, Pointer, Size};

use super::Data;

/// A pointer word and all that lies behind it. The root's slot is a whole message.
#[derive(Clone, Debug)]
pub struct Slot {
    /// What it points to.
    pub object: Object,
    /// What the schema takes that for.
    pub role: Role,
    /// The open point under which a writer may leave the slot null instead.
    pub or_null: Option<&'static str>,
}

/// The target of a pointer.
#[derive(Clone, Debug)]
pub enum Object {
    /// Nothing.
    Null,
    /// A struct.
    Struct(Struct),
    /// A list of so many elements that are neither pointers nor structs.
    Flat(Element, usize, Data),
    /// A list of pointers.
    Pointers(Vec<Slot>),
    /// A list of structs of this size.
    Composite(Size, Vec<Struct>),
    /// A pointer word that is written as it is.
    Raw(u64),
}

/// The two sections of a struct.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Whole words of scalars.
    pub data: Data,
    /// The pointers.
    pub slots: Vec<Slot>,
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A record, or a list of them in layout 1.
    Record,
    /// A union, or a list of them in layout 1.
    Union,
    /// A string.
    Text,
    /// A value of type `Bytes`.
    Bytes,
    /// Any other list in a form of layout 1.
    List,
    /// An absent option.
    Absent,
    /// A slot of a union that its live variant does not use.
    Dead,
    /// A slot that the schema does not know.
    Extra,
    /// A column group.
    Group,
    /// A column of scalars.
    Column,
    /// The ordinals of a union group.
    Tags,
    /// A validity column.
    Validity,
    /// The lengths of a column of lists.
    ListLengths,
    /// The lengths of a var column.
    Lengths,
    /// The bytes of a var column of strings.
    JoinedText,
    /// The bytes of a var column of `Bytes`.
    JoinedBytes,
    /// A delta block.
    Block,
}

impl Role {
    /// The rule that gives such a slot its form.
    pub fn rule(self) -> &'static str {
        match self {
            Self::Record => "TDBIN-REC-ALLOC",
            Self::Union => "TDBIN-UNION-OVERLAP",
            Self::Text | Self::Bytes => "TDBIN-PRIM-MAP",
            Self::List => "TDBIN-LIST-ELEM",
            Self::Absent => "TDBIN-PTR-NULL",
            Self::Dead => "TDBIN-ENC-ZERO",
            Self::Extra => "TDBIN-REC-SHORT",
            Self::Group => "TDBIN-COL-GROUP",
            Self::Column | Self::ListLengths => "TDBIN-COL-PLAN",
            Self::Tags => "TDBIN-COL-UNION",
            Self::Validity => "TDBIN-COL-VALIDITY",
            Self::Lengths | Self::JoinedText | Self::JoinedBytes => "TDBIN-COL-VAR",
            Self::Block => "TDBIN-COL-INTBLOCK",
        }
    }
}

impl Slot {
    /// A slot with one spelling.
    pub fn new(role: Role, object: Object) -> Self {
        Self {
            object,
            role,
            or_null: None,
        }
    }

    /// Shows `visit` this slot and each one below it, in preorder, with its depth from 1.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Slot, usize)) {
        self.walk_from(1, visit);
    }

    fn walk_from(&mut self, depth: usize, visit: &mut impl FnMut(&mut Slot, usize)) {
        visit(self, depth);
        let slots: Vec<&mut Slot> = match &mut self.object {
            Object::Pointers(slots) => slots.iter_mut().collect(),
            object => object
                .structs_mut()
                .iter_mut()
                .flat_map(|item| &mut item.slots)
                .collect(),
        };
        slots
            .into_iter()
            .for_each(|slot| slot.walk_from(depth + 1, visit));
    }
}

impl Struct {
    /// The sizes of its sections.
    pub fn size(&self) -> Size {
        Size::new((self.data.bytes.len() / 8) as u16, self.slots.len() as u16)
    }
}

impl Object {
    /// A list of bytes.
    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self::Flat(Element::Byte, bytes.len(), Data::plain(bytes))
    }

    /// The struct, or the elements of a composite list.
    pub fn structs_mut(&mut self) -> &mut [Struct] {
        match self {
            Self::Struct(only) => std::slice::from_mut(only),
            Self::Composite(_, items) => items,
            _ => &mut [],
        }
    }

    /// Its data sections, or the body of a flat list.
    pub fn data_mut(&mut self) -> impl Iterator<Item = &mut Data> {
        let (body, structs) = match self {
            Self::Flat(.., body) => (Some(body), &mut [][..]),
            _ => (None, self.structs_mut()),
        };
        body.into_iter()
            .chain(structs.iter_mut().map(|item| &mut item.data))
    }

    /// Gives the struct, or each element of a composite list, sections of this size. What is added
    /// is zero words and null slots.
    pub fn resize(&mut self, to: Size) {
        if let Self::Composite(size, _) = self {
            *size = to;
        }
        for item in self.structs_mut() {
            item.data.bytes.resize(8 * usize::from(to.data), 0);
            item.slots
                .resize(to.pointers.into(), Slot::new(Role::Extra, Self::Null));
        }
    }

    /// The size of the struct, or of each element of a composite list.
    pub fn size(&self) -> Option<Size> {
        match self {
            Self::Struct(only) => Some(only.size()),
            &Self::Composite(size, _) => Some(size),
            _ => None,
        }
    }

    /// The words that it takes itself, with any tag and padding.
    pub fn words(&self) -> usize {
        match self {
            Self::Null | Self::Raw(_) => 0,
            Self::Struct(only) => only.size().words(),
            Self::Flat(.., data) => data.bytes.len().div_ceil(8),
            Self::Pointers(slots) => slots.len(),
            Self::Composite(size, items) => 1 + size.words() * items.len(),
        }
    }

    /// The pointer to it, given its distance from the word after that pointer.
    pub fn pointer(&self, offset: i32) -> Pointer {
        let list = |element, count: usize| Pointer::List {
            offset,
            element,
            count: count as u32,
        };
        match self {
            Self::Null => Pointer::Null,
            &Self::Raw(word) => Pointer::from_word(word),
            // With offset 0 the word would be null.
            Self::Struct(_) if self.words() == 0 => Pointer::Struct {
                offset: -1,
                size: Size::default(),
            },
            Self::Struct(only) => Pointer::Struct {
                offset,
                size: only.size(),
            },
            &Self::Flat(element, count, _) => list(element, count),
            Self::Pointers(slots) => list(Element::Pointer, slots.len()),
            Self::Composite(..) => list(Element::Composite, self.words() - 1),
        }
    }

    /// Whether a null pointer in a required field reads as the same value.
    pub(super) fn is_default(&self) -> bool {
        let unset = |slot: &Slot| slot.or_null.is_some() || matches!(slot.object, Self::Null);
        match self {
            Self::Struct(only) => {
                only.data.bytes.iter().all(|&byte| byte == 0) && only.slots.iter().all(unset)
            }
            Self::Flat(_, count, _) => *count == 0,
            Self::Pointers(slots) => slots.is_empty(),
            Self::Composite(_, items) => items.is_empty(),
            Self::Null | Self::Raw(_) => false,
        }
    }
}

/// The first word of a composite list.
pub(super) fn tag(size: Size, count: usize) -> u64 {
    Pointer::Struct {
        offset: count as i32,
        size,
    }
    .to_word()
}
