//! The model's values: structs, and lists as layout 1 stores them.

use wireproof_tdbin::layout::{Kind, ListForm, Place, TypeId, Types};
use wireproof_tdbin::{Decimal, Value};

use super::structure::{ELEMENT_BITS, Node, Sections, Shape};
use super::{Model, NoValue, Read, bits, invalid};

pub(super) const WRONG_KIND: NoValue = NoValue::Open("tdbin-wrong-kind");
const OTHER_STRIDE: NoValue = NoValue::Open("tdbin-wide-scalar-stride");
/// Defaults and joined lists nest without pointers. So many levels are taken for endless.
const ENDLESS: usize = 128;

pub(super) struct Reader<'t, 'm> {
    pub types: &'t Types,
    pub model: &'m mut Model,
    /// The pointers above, with those that a writer might put in place of a null.
    depth: usize,
    /// The rows and block values so far.
    pub column_values: usize,
}

impl<'t, 'm> Reader<'t, 'm> {
    pub fn new(types: &'t Types, model: &'m mut Model) -> Self {
        Self {
            types,
            model,
            depth: 0,
            column_values: 0,
        }
    }

    pub fn root(&mut self, root: &Node<'_>) -> Read<Value> {
        self.pointed(self.types.root(), root)
    }

    /// Reads something that is one pointer further down.
    pub fn below<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.depth += 1;
        if self.depth > ENDLESS {
            return Err(NoValue::Open("tdbin-endless-default"));
        }
        self.model.open_if(self.depth > 64, "tdbin-depth-count");
        let read = read(self);
        self.depth -= 1;
        read
    }

    /// The value behind a pointer.
    fn pointed(&mut self, ty: TypeId, node: &Node<'_>) -> Read<Value> {
        self.model.spend(1)?;
        self.model.rule_if(node.is_null(), "TDBIN-PTR-NULL");
        let kind = &self.types[ty].kind;
        if let &Kind::Option(inner) = kind {
            let value = (!node.is_null()).then(|| self.pointed(inner, node));
            return Ok(Value::Option(value.transpose()?.map(Box::new)));
        }
        self.below(|reader| match (kind, &node.shape) {
            (Kind::String | Kind::Bytes, _) => {
                let bytes = flat(node, 2)?.1;
                reader.text(ty, bytes, "TDBIN-SAFE-UTF8", node.at)
            }
            (&Kind::List(item, form), _) => reader.list(item, form, node).map(Value::List),
            (_, Shape::Struct(sections)) => reader.structure(ty, sections, node.at),
            (_, Shape::Null) => {
                let is_union = matches!(kind, Kind::Union(_));
                reader.model.open_if(is_union, "tdbin-null-union");
                reader.fields(ty, &Sections::default(), node.at)
            }
            _ => Err(WRONG_KIND),
        })
    }

    /// A string, or bytes.
    pub fn text(&self, ty: TypeId, bytes: &[u8], rule: &'static str, at: usize) -> Read<Value> {
        match (&self.types[ty].kind, str::from_utf8(bytes)) {
            (Kind::Bytes, _) => Ok(Value::Bytes(bytes.to_vec())),
            (_, Ok(text)) => Ok(Value::String(text.to_owned())),
            (_, Err(_)) => invalid(rule, "A string is not UTF-8.", at),
        }
    }

    fn structure(&mut self, ty: TypeId, sections: &Sections<'_>, at: usize) -> Read<Value> {
        let size = self.types.structure(ty).size;
        let expected = (8 * usize::from(size.data), usize::from(size.pointers));
        let is_resized = (sections.data.len(), sections.slots.len()) != expected;
        self.model.rule_if(is_resized, "TDBIN-REC-SHORT");
        let is_longer = sections.data.len() > expected.0 || sections.slots.len() > expected.1;
        self.model.rule_if(is_longer, "TDBIN-EVOLVE-APPEND");
        self.fields(ty, sections, at)
    }

    fn fields(&mut self, ty: TypeId, sections: &Sections<'_>, at: usize) -> Read<Value> {
        let layout = self.types.structure(ty);
        let mut data = Unread::new(sections.data);
        let ordinal = data.take(0, layout.discriminant);
        let Some(variant) = layout.variants.get(ordinal as usize) else {
            return unknown_variant(at);
        };
        self.model.spend(variant.fields.len())?;
        let fields = variant.fields.iter().map(|field| match field.place {
            Place::Data { .. } => self.in_data(field.ty, field.place, &mut data, at),
            Place::Slot(index) => self.pointed(field.ty, sections.slot(index)),
            Place::VarColumn(index) => self.var_field(field.ty, sections, index),
        });
        let fields = fields.collect::<Read<_>>()?;
        if matches!(self.types[ty].kind, Kind::Record(_)) {
            self.model.rule_if(data.has_bits(), "TDBIN-EVOLVE-APPEND");
            return Ok(Value::Record(fields));
        }
        let own = usize::from(layout.size.pointers);
        if let Some(dead) = (variant.slots..own).find(|&index| !sections.slot(index).is_null()) {
            let how = "A slot that the live variant does not use is not null.";
            return invalid("TDBIN-SAFE-ZEROSLOT", how, sections.slot(dead).at);
        }
        let model = &mut *self.model;
        model.open_if(sections.has_slots_from(own), "tdbin-extra-union-slot");
        model.open_if(data.has_bits(), "tdbin-discriminant-padding");
        Ok(Value::Variant(ordinal as u16, fields))
    }

    fn in_data(&mut self, ty: TypeId, place: Place, data: &mut Unread, at: usize) -> Read<Value> {
        let Place::Data {
            presence,
            offset,
            width,
        } = place
        else {
            unreachable!("only a scalar lies in a data section");
        };
        if width == 128 && offset as usize + 64 == 8 * data.0.len() {
            return Err(NoValue::Open("tdbin-split-field"));
        }
        let stored = data.take(offset, width);
        match presence.map(|bit| data.take(bit, 1)) {
            None => self.scalar(ty, stored, at),
            Some(0) => {
                self.model.open_if(stored != 0, "tdbin-absent-with-value");
                Ok(Value::Option(None))
            }
            Some(_) => {
                let value = self.scalar(self.types.required(ty), stored, at)?;
                Ok(Value::Option(Some(Box::new(value))))
            }
        }
    }

    pub fn scalar(&mut self, ty: TypeId, stored: u128, at: usize) -> Read<Value> {
        Ok(match &self.types[ty].kind {
            Kind::Bool => Value::Bool(stored == 1),
            Kind::Int => Value::Int(stored as i64),
            Kind::DateTime => Value::DateTime(stored as i64),
            Kind::Float => Value::Float(f64::from_bits(stored as u64)),
            Kind::Uuid => Value::Uuid(stored.to_le_bytes()),
            Kind::Decimal => {
                let [.., scale, flags, spare, last] = stored.to_le_bytes();
                let mantissa = stored % (1 << 96);
                let is_sound = scale <= 28 && flags & 0x7f == 0 && [spare, last] == [0, 0];
                let is_negative = flags == 0x80;
                let point = "tdbin-decimal-negative-zero";
                self.model.open_if(is_negative && mantissa == 0, point);
                let decimal = Decimal::new(is_negative, mantissa, scale).filter(|_| is_sound);
                Value::Decimal(decimal.ok_or(NoValue::Open("tdbin-malformed-decimal"))?)
            }
            Kind::Enum(union) | Kind::Union(union) if stored < union.variants.len() as u128 => {
                Value::Variant(stored as u16, Vec::new())
            }
            Kind::Enum(_) | Kind::Union(_) => return unknown_variant(at),
            _ => Value::Unit,
        })
    }

    fn list(&mut self, item: TypeId, form: ListForm, node: &Node<'_>) -> Read<Vec<Value>> {
        match (form, &node.shape) {
            (_, Shape::Null) => Ok(Vec::new()),
            (ListForm::Scalars(_), _) => self.scalars(item, node)?.into_iter().collect(),
            (ListForm::Pointers, Shape::Pointers(items)) => {
                items.iter().map(|it| self.pointed(item, it)).collect()
            }
            (ListForm::Structs, _) => self.elements(node, |reader, sections| {
                reader.structure(item, sections, node.at)
            }),
            (ListForm::Cells(size, _), Shape::Composite(found, _))
                if *found != (size.words(), 0) =>
            {
                Err(OTHER_STRIDE)
            }
            (ListForm::Cells(_, place), _) => self.elements(node, |reader, sections| {
                let mut data = Unread::new(sections.data);
                let value = reader.in_data(item, place, &mut data, node.at)?;
                reader.model.open_if(data.has_bits(), "tdbin-list-padding");
                Ok(value)
            }),
            (ListForm::Delta, _) => self.block(node),
            (ListForm::Group, _) => self.group(item, node, None)?.into_iter().collect(),
            _ => Err(WRONG_KIND),
        }
    }

    fn elements<T>(
        &mut self,
        node: &Node<'_>,
        mut read: impl FnMut(&mut Self, &Sections<'_>) -> Read<T>,
    ) -> Read<Vec<T>> {
        match &node.shape {
            Shape::Composite(_, items) => {
                self.model.spend(items.len())?;
                items.iter().map(|item| read(self, item)).collect()
            }
            &Shape::Hollow(count) => {
                self.model.spend(count)?;
                let empty = Sections::default();
                (0..count).map(|_| read(self, &empty)).collect()
            }
            _ => Err(WRONG_KIND),
        }
    }

    /// A list or a column of scalars, in which ordinals take a byte each. A fault in one element
    /// is kept in its place, since it may be that of an absent row.
    pub fn scalars(&mut self, item: TypeId, node: &Node<'_>) -> Read<Vec<Read<Value>>> {
        let kind = match self.types[item].kind {
            Kind::Unit => 0,
            Kind::Bool => 1,
            Kind::Enum(_) | Kind::Union(_) => 2,
            Kind::Uuid | Kind::Decimal => {
                if !matches!(node.shape, Shape::Composite((2, 0), _)) {
                    return Err(OTHER_STRIDE);
                }
                return self.elements(node, |reader, cell| {
                    Ok(reader.scalar(item, bits(cell.data, 0, 128), node.at))
                });
            }
            _ => 5,
        };
        let stored = self.numbers(node, kind)?.into_iter();
        Ok(stored.map(|it| self.scalar(item, it, node.at)).collect())
    }

    /// The elements of a flat list of this kind.
    pub fn numbers(&mut self, node: &Node<'_>, kind: usize) -> Read<Vec<u128>> {
        let ((count, bytes), width) = (flat(node, kind)?, ELEMENT_BITS[kind]);
        self.model.spend(count)?;
        let element = |index| bits(bytes, index * width, width);
        Ok((0..count).map(element).collect())
    }
}

/// The count and the bytes of a flat list of this kind.
pub(super) fn flat<'a>(node: &Node<'a>, kind: usize) -> Read<(usize, &'a [u8])> {
    match node.shape {
        Shape::Null => Ok((0, &[])),
        Shape::Flat(found, count, bytes) if found == kind => Ok((count, bytes)),
        _ => Err(WRONG_KIND),
    }
}

fn unknown_variant<T>(at: usize) -> Read<T> {
    let how = "A discriminant names no variant.";
    invalid("TDBIN-UNION-UNKNOWN", how, at)
}

/// A data section, less the bits that have been read.
struct Unread(Vec<u8>);

impl Unread {
    fn new(data: &[u8]) -> Self {
        Self(data.to_vec())
    }

    fn take(&mut self, offset: u32, width: u32) -> u128 {
        let (offset, width) = (offset as usize, width as usize);
        let taken = bits(&self.0, offset, width);
        for at in offset..(offset + width).min(8 * self.0.len()) {
            self.0[at / 8] &= !(1 << (at % 8));
        }
        taken
    }

    fn has_bits(&self) -> bool {
        self.0.iter().any(|&byte| byte != 0)
    }
}
