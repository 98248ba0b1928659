//! From a value to its tree: structs, and lists as layout 1 stores them.

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, Layout, ListForm, Place, TypeId, Types};
use wireproof_tdbin::pointer::{Element, Size};

use super::{Data, Dialect, Meaning, Object, Role, Slot, Struct};

pub(super) struct Builder<'a> {
    pub types: &'a Types,
    pub dialect: Dialect,
}

impl Slot {
    /// The message that holds `value`, which has to be of the root type.
    ///
    /// Where the types have an [`Unplanned`](super::OpenForm::Unplanned) form, the tree means nothing.
    pub fn message(types: &Types, value: &Value, dialect: Dialect) -> Self {
        let builder = Builder { types, dialect };
        Self::new(
            builder.role(types.root()),
            Object::Struct(builder.structure(types.root(), value)),
        )
    }
}

/// The value itself, or what its option holds.
pub(super) fn present(value: &Value) -> Option<&Value> {
    match value {
        Value::Option(inner) => inner.as_deref(),
        _ => Some(value),
    }
}

/// The variant's ordinal, and the fields or elements.
pub(super) fn parts(value: &Value) -> (usize, &[Value]) {
    match value {
        Value::Variant(ordinal, fields) => (usize::from(*ordinal), fields),
        Value::Record(parts) | Value::List(parts) => (0, parts),
        _ => (0, &[]),
    }
}

pub(super) fn payload(value: &Value) -> &[u8] {
    match value {
        Value::String(text) => text.as_bytes(),
        Value::Bytes(bytes) => bytes,
        _ => &[],
    }
}

impl Builder<'_> {
    fn role(&self, ty: TypeId) -> Role {
        match self.types[ty].kind {
            Kind::Record(_) => Role::Record,
            Kind::Union(_) | Kind::Enum(_) => Role::Union,
            Kind::String => Role::Text,
            Kind::Bytes => Role::Bytes,
            Kind::List(item, ListForm::Structs) => self.role(item),
            Kind::List(_, ListForm::Delta) => Role::Block,
            Kind::List(_, ListForm::Group) => Role::Group,
            _ => Role::List,
        }
    }

    fn structure(&self, ty: TypeId, value: &Value) -> Struct {
        let layout = self.types.structure(ty);
        let (ordinal, values) = parts(value);
        let mut built = blank(layout.size);
        if layout.discriminant > 0 {
            let stored = ordinal ^ usize::from(layout.is_option && self.dialect.none_first);
            let meaning = Meaning::Ordinal(layout.variants.len());
            built
                .data
                .put(0, layout.discriminant as usize, stored as u128, meaning);
        }
        for (field, value) in layout.variants[ordinal].fields.iter().zip(values) {
            self.fill(&mut built, field.ty, field.place, value);
        }
        built
    }

    fn fill(&self, built: &mut Struct, ty: TypeId, place: Place, value: &Value) {
        match (place, &self.types[ty].kind) {
            (
                Place::Data {
                    presence,
                    offset,
                    width,
                },
                _,
            ) => {
                if let Some(bit) = presence {
                    built.data.put(
                        bit as usize,
                        1,
                        present(value).is_some().into(),
                        Meaning::Plain,
                    );
                }
                let scalar = &self.types[self.types.required(ty)];
                built
                    .data
                    .put_scalar(offset as usize, width as usize, scalar, present(value));
            }
            (Place::VarColumn(first), &Kind::List(item, _)) => {
                let rows = Vec::from_iter(parts(value).1.iter().map(Some));
                built
                    .slots
                    .splice(first..first + 2, self.columns(item, &rows));
            }
            (Place::Slot(index) | Place::VarColumn(index), _) => {
                built.slots[index] = self.slot(ty, value, "tdbin-required-empty");
            }
        }
    }

    /// `point` is the open point that lets a required slot at its default be null.
    fn slot(&self, ty: TypeId, value: &Value, point: &'static str) -> Slot {
        let inner = self.types.required(ty);
        let Some(value) = present(value) else {
            return Slot::new(Role::Absent, Object::Null);
        };
        let (role, required) = (self.role(inner), inner == ty);
        let object = match self.types[inner].kind {
            Kind::List(_, ListForm::Group) if required && parts(value).1.is_empty() => Object::Null,
            Kind::List(item, form) => self.list(item, form, parts(value).1),
            Kind::String | Kind::Bytes => Object::bytes(payload(value).to_vec()),
            _ => Object::Struct(self.structure(inner, value)),
        };
        let flat_among_columns = role == Role::List && self.types.layout() == Layout::Columns;
        let point = if flat_among_columns {
            "tdbin-empty-flat-list"
        } else {
            point
        };
        Slot {
            or_null: (required && object.is_default()).then_some(point),
            object,
            role,
        }
    }

    fn list(&self, item: TypeId, form: ListForm, values: &[Value]) -> Object {
        let rows = Vec::from_iter(values.iter().map(Some));
        match form {
            ListForm::Scalars(_) => self.scalars(item, &rows),
            ListForm::Pointers => Object::Pointers(
                values
                    .iter()
                    .map(|value| self.slot(item, value, "tdbin-empty-element"))
                    .collect(),
            ),
            ListForm::Structs => {
                let items = values.iter().map(|value| self.structure(item, value));
                Object::Composite(self.types.structure(item).size, items.collect())
            }
            ListForm::Cells(size, place) => {
                let cell = |value| {
                    let mut cell = blank(size);
                    self.fill(&mut cell, item, place, value);
                    cell
                };
                Object::Composite(size, values.iter().map(cell).collect())
            }
            ListForm::Delta => super::columns::block(&rows),
            ListForm::Group => self.group(item, &rows, 0),
            ListForm::Var => Object::Null,
        }
    }

    /// A list of scalars, in which an absent one is zeros. Ordinals take a byte each.
    pub(super) fn scalars(&self, item: TypeId, values: &[Option<&Value>]) -> Object {
        let ty = &self.types[item];
        let element = match ty.kind {
            Kind::Unit => Element::Void,
            Kind::Bool => Element::Bit,
            Kind::Enum(_) | Kind::Union(_) => Element::Byte,
            Kind::Uuid | Kind::Decimal => {
                let size = Size::new(2, 0);
                let cell = |&value| {
                    let mut cell = blank(size);
                    cell.data.put_scalar(0, 128, ty, value);
                    cell
                };
                return Object::Composite(size, values.iter().map(cell).collect());
            }
            _ => Element::Word,
        };
        let width = element.bits() as usize;
        let mut data = Data::zeroed(width * values.len());
        for (index, &value) in values.iter().enumerate() {
            data.put_scalar(index * width, width, ty, value);
        }
        Object::Flat(element, values.len(), data)
    }
}

fn blank(size: Size) -> Struct {
    Struct {
        data: Data::zeroed(64 * usize::from(size.data)),
        slots: vec![Slot::new(Role::Dead, Object::Null); size.pointers.into()],
    }
}
