//! A value that is known to fit its type, in two flat buffers. The encoder reads this form, which
//! JSON text fills without an allocation for each string, list and record.

use crate::error::{Code, Error, Result};
use crate::layout::{Kind, TypeId, Types, Variant};
use crate::value::float_bits;
use crate::{Decimal, Value};

/// One value, which only its type can interpret. A present `Option` is the value that it holds.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// A scalar of up to 64 bits, or else where the value's bytes or cells start.
    word: u64,
    /// The bytes or elements that it has, or its variant's ordinal.
    count: u32,
    present: bool,
}

impl Cell {
    /// An absent `Option`. It also reads as zero or as empty, as an absent row of a column must.
    pub const ABSENT: Self = Self {
        word: 0,
        count: 0,
        present: false,
    };

    #[inline]
    pub fn scalar(word: u64) -> Self {
        Self {
            word,
            count: 0,
            present: true,
        }
    }

    /// `count` bytes or cells from `start` on. A count past the format's limit stays past it.
    #[inline]
    pub fn span(start: usize, count: usize) -> Self {
        Self {
            count: count.try_into().unwrap_or(u32::MAX),
            ..Self::scalar(start as u64)
        }
    }

    /// A record or a variant, whose fields are the cells from `start` on.
    #[inline]
    pub fn variant(ordinal: u16, start: usize) -> Self {
        Self::span(start, ordinal.into())
    }

    /// An enum's value, which is a scalar in a field and a variant as the root.
    #[inline]
    pub fn bare_variant(ordinal: u16) -> Self {
        Self::variant(ordinal, ordinal.into())
    }

    #[inline]
    pub fn is_present(self) -> bool {
        self.present
    }

    #[inline]
    pub fn len(self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn ordinal(self) -> u16 {
        self.count as u16
    }
}

#[derive(Default)]
pub(crate) struct Arena<'s> {
    pub cells: Vec<Cell>,
    /// Text that holds most strings as they are. Offsets count its bytes, and then `bytes`.
    source: &'s [u8],
    bytes: Vec<u8>,
    /// The bytes that cells refer to, wherever they lie.
    held: usize,
}

impl<'s> Arena<'s> {
    pub fn over(source: &'s [u8]) -> Self {
        Self {
            source,
            ..Self::default()
        }
    }

    /// A measure of the values held: one for each, and one for each byte of a string.
    pub fn size(&self) -> usize {
        self.cells.len() + self.held
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.bytes.clear();
        self.held = 0;
    }

    /// Makes room for `count` absent cells, and returns where they start.
    #[inline]
    pub fn reserve(&mut self, count: usize) -> usize {
        let start = self.cells.len();
        self.cells.resize(start + count, Cell::ABSENT);
        start
    }

    /// Stores a string, bytes or a 128-bit scalar. A piece of the source is not copied.
    #[inline]
    pub fn store(&mut self, bytes: &[u8]) -> Cell {
        self.held += bytes.len();
        let mut start = (bytes.as_ptr().addr()).wrapping_sub(self.source.as_ptr().addr());
        if start >= self.source.len() {
            start = self.source.len() + self.bytes.len();
            self.bytes.extend_from_slice(bytes);
        }
        Cell::span(start, bytes.len())
    }

    #[inline]
    pub fn bytes(&self, cell: Cell) -> &[u8] {
        let start = cell.word as usize;
        match start.checked_sub(self.source.len()) {
            Some(start) => &self.bytes[start..][..cell.len()],
            None => &self.source[start..][..cell.len()],
        }
    }

    /// The bits of a scalar of this width.
    #[inline]
    pub fn bits(&self, cell: Cell, width: u32) -> u128 {
        match width {
            128 => self.bytes(cell).try_into().map_or(0, u128::from_le_bytes),
            _ => cell.word.into(),
        }
    }

    #[inline]
    pub fn items(&self, cell: Cell) -> &[Cell] {
        &self.cells[cell.word as usize..][..cell.len()]
    }

    #[inline]
    pub fn field(&self, cell: Cell, index: usize) -> Cell {
        self.cells[cell.word as usize + index]
    }

    /// Stores a value, unless it is not of its type.
    pub fn add(&mut self, types: &Types, ty: TypeId, value: &Value) -> Result<Cell> {
        // [TDBIN-PRIM-MAP]
        Ok(match (&types[ty].kind, value) {
            (Kind::Unit, Value::Unit) => Cell::scalar(0),
            (Kind::Bool, &Value::Bool(flag)) => Cell::scalar(flag.into()),
            (Kind::Int, &Value::Int(n)) | (Kind::DateTime, &Value::DateTime(n)) => {
                Cell::scalar(n as u64)
            }
            (Kind::Float, &Value::Float(x)) => Cell::scalar(float_bits(x)),
            (Kind::Uuid, Value::Uuid(bytes)) => self.store(bytes),
            (Kind::Decimal, Value::Decimal(it)) => self.store(&it.to_bits().to_le_bytes()),
            (Kind::String, Value::String(text)) => self.store(text.as_bytes()),
            (Kind::Bytes, Value::Bytes(bytes)) => self.store(bytes),
            (Kind::Option(_), Value::Option(None)) => Cell::ABSENT,
            (&Kind::Option(inner), Value::Option(Some(value))) => self.add(types, inner, value)?,
            (&Kind::List(item, _), Value::List(items)) => {
                Cell::span(self.add_all(types, items, |_| item)?, items.len())
            }
            (Kind::Enum(_), _) => Cell::bare_variant(variant_of(types, ty, value)?.0),
            _ => {
                let (ordinal, variant, values) = variant_of(types, ty, value)?;
                let start = self.add_all(types, values, |index| variant.fields[index].ty)?;
                Cell::variant(ordinal, start)
            }
        })
    }

    fn add_all(
        &mut self,
        types: &Types,
        values: &[Value],
        type_at: impl Fn(usize) -> TypeId,
    ) -> Result<usize> {
        let start = self.reserve(values.len());
        for (index, value) in values.iter().enumerate() {
            self.cells[start + index] = self.add(types, type_at(index), value)?;
        }
        Ok(start)
    }

    /// Copies a value out.
    pub fn value(&self, types: &Types, ty: TypeId, cell: Cell) -> Value {
        let value = |ty, cell| self.value(types, ty, cell);
        let fields = |variant: &Variant| {
            let fields = variant.fields.iter().enumerate();
            Vec::from_iter(fields.map(|(index, it)| value(it.ty, self.field(cell, index))))
        };
        match &types[ty].kind {
            Kind::Unit => Value::Unit,
            Kind::Bool => Value::Bool(cell.word != 0),
            Kind::Int => Value::Int(cell.word as i64),
            Kind::DateTime => Value::DateTime(cell.word as i64),
            Kind::Float => Value::Float(f64::from_bits(cell.word)),
            Kind::Uuid => Value::Uuid(self.bits(cell, 128).to_le_bytes()),
            Kind::Decimal => {
                Value::Decimal(Decimal::from_bits(self.bits(cell, 128)).unwrap_or_default())
            }
            Kind::String => Value::String(String::from_utf8_lossy(self.bytes(cell)).into()),
            Kind::Bytes => Value::Bytes(self.bytes(cell).into()),
            &Kind::Option(inner) => Value::Option(cell.present.then(|| value(inner, cell).into())),
            &Kind::List(item, _) => {
                Value::List(self.items(cell).iter().map(|&it| value(item, it)).collect())
            }
            Kind::Record(record) => Value::Record(fields(&record.variants[0])),
            Kind::Enum(union) | Kind::Union(union) => {
                let variant = &union.variants[usize::from(cell.ordinal())];
                Value::Variant(cell.ordinal(), fields(variant))
            }
        }
    }
}

pub(crate) fn mismatch(types: &Types, ty: TypeId) -> Error {
    let message = "the value is not of this type";
    Error::at_path(Code::BadValue, &types[ty].name, message)
}

fn variant_of<'t, 'v>(
    types: &'t Types,
    ty: TypeId,
    value: &'v Value,
) -> Result<(u16, &'t Variant, &'v [Value])> {
    let (layout, ordinal, values) = match (&types[ty].kind, value) {
        (Kind::Record(layout), Value::Record(values)) => (layout, 0, values),
        (Kind::Enum(layout) | Kind::Union(layout), Value::Variant(ordinal, values)) => {
            (layout, *ordinal, values)
        }
        _ => return Err(mismatch(types, ty)),
    };
    match layout.variants.get(usize::from(ordinal)) {
        Some(variant) if variant.fields.len() == values.len() => Ok((ordinal, variant, values)),
        _ => Err(mismatch(types, ty)),
    }
}
