//! Reads a verified message from start to end, each value in constant time. The verifier has ruled
//! out every way for that to fail.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::Value;
use crate::layout::{Field, Kind, TypeId, Types};
use crate::view::column::{Column, ColumnPosition};
use crate::view::{Fields, ListView, View};

/// A value whose parts are yet to be read: once each, and in order.
#[derive(Clone)]
pub(crate) struct Unread<'a> {
    pub view: View<'a>,
    /// The cursor that gave it, if it is a row of a column.
    cursor: Option<Rc<Cursor<'a>>>,
}

/// Reads one column from top to bottom, so that no row sums those before it again.
struct Cursor<'a> {
    column: Column<'a>,
    position: Cell<ColumnPosition>,
    /// The cursors of the columns within this one, by slot, made when first needed.
    nested: RefCell<Vec<Option<Rc<Cursor<'a>>>>>,
}

impl<'a> Cursor<'a> {
    fn new(column: Column<'a>) -> Rc<Self> {
        Rc::new(Self {
            column,
            position: Cell::default(),
            nested: RefCell::default(),
        })
    }

    fn next(self: Rc<Self>) -> Unread<'a> {
        let mut position = self.position.get();
        let view = self.column.step(&mut position);
        self.position.set(position);
        Unread {
            view,
            cursor: Some(self),
        }
    }
}

impl<'a> Unread<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, cursor: None }
    }

    pub fn items(&self, list: ListView<'a>) -> impl ExactSizeIterator<Item = Self> {
        let cursor = list.as_column().map(|(column, start)| {
            let cursor = self.nested(0, column);
            // An absent row should have no elements; if it has some, they are passed over.
            while cursor.position.get().row < start {
                cursor.clone().next().pass_over();
            }
            cursor
        });
        (0..list.len()).map(move |index| match &cursor {
            Some(cursor) => cursor.clone().next(),
            None => Self::new(list.flat_item(index)),
        })
    }

    pub fn fields(&self, fields: Fields<'a>) -> impl ExactSizeIterator<Item = Self> {
        let read = move |field: &Field| match fields.column(field) {
            Some(column) if column.is_stored() => self.nested(field.column, column).next(),
            // Columns that are not there hold only defaults, whichever row is read.
            Some(column) => Self::new(column.step(&mut ColumnPosition::default())),
            None => Self::new(fields.read(field)),
        };
        fields.layout().fields.iter().map(read)
    }

    fn nested(&self, slot: usize, column: Column<'a>) -> Rc<Cursor<'a>> {
        let Some(cursor) = &self.cursor else {
            return Cursor::new(column);
        };
        let mut nested = cursor.nested.borrow_mut();
        if nested.len() <= slot {
            nested.resize(slot + 1, None);
        }
        let cursor = nested[slot].get_or_insert_with(|| Cursor::new(column));
        cursor.clone()
    }

    fn pass_over(self) {
        match self.view {
            View::List(list) => self.items(list).for_each(Self::pass_over),
            View::Record(it) | View::Variant(it) => self.fields(it).for_each(Self::pass_over),
            _ => {}
        }
    }

    /// Copies the value out. It is of type `ty`.
    pub fn into_value(self, types: &Types, ty: TypeId) -> Value {
        let values = |fields: Fields<'a>| {
            let typed = self.fields(fields).zip(&fields.layout().fields);
            Vec::from_iter(typed.map(|(it, field)| it.into_value(types, field.ty)))
        };
        let value = match self.view {
            View::None => return Value::Option(None),
            View::Unit => Value::Unit,
            View::Bool(flag) => Value::Bool(flag),
            View::Int(n) => Value::Int(n),
            View::Float(x) => Value::Float(x),
            View::DateTime(n) => Value::DateTime(n),
            View::Uuid(bytes) => Value::Uuid(bytes),
            View::Decimal(decimal) => Value::Decimal(decimal),
            View::String(text) => Value::String(text.to_owned()),
            View::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
            View::List(list) => {
                let items = self.items(list).map(|it| it.into_value(types, list.item()));
                Value::List(items.collect())
            }
            View::Record(fields) => Value::Record(values(fields)),
            View::Variant(fields) => Value::Variant(fields.ordinal(), values(fields)),
            View::UnknownVariant(ordinal) => Value::Variant(ordinal, Vec::new()),
        };
        match types[ty].kind {
            Kind::Option(_) => Value::Option(Some(Box::new(value))),
            _ => value,
        }
    }
}
