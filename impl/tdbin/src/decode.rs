//! Copies a view into a [`Value`]. The verifier has ruled out every way for that to fail.

use crate::Value;
use crate::layout::{Field, Kind, TypeId, Types};
use crate::view::column::{Column, Lane};
use crate::view::{Fields, ListView, View};

pub(crate) fn value(types: &Types, ty: TypeId, view: View<'_>) -> Value {
    Nested::default().value(types, ty, view)
}

/// Reads one column from top to bottom, so that no row sums those before it again.
struct Cursor<'a> {
    column: Column<'a>,
    lane: Lane,
    nested: Nested<'a>,
}

impl<'a> Cursor<'a> {
    fn new(column: Column<'a>) -> Box<Self> {
        Box::new(Self {
            column,
            lane: Lane::default(),
            nested: Nested::default(),
        })
    }

    fn next(&mut self) -> Value {
        let view = self.column.step(&mut self.lane);
        self.nested
            .value(self.column.source.types, self.column.ty, view)
    }
}

/// The cursors for the columns that lie within one column, by slot, made when first needed.
#[derive(Default)]
struct Nested<'a>(Vec<Option<Box<Cursor<'a>>>>);

impl<'a> Nested<'a> {
    fn value(&mut self, types: &Types, ty: TypeId, view: View<'a>) -> Value {
        let value = match view {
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
            View::List(list) => Value::List(self.items(types, list)),
            View::Record(fields) => Value::Record(self.fields(types, fields)),
            View::Variant(fields) => Value::Variant(fields.ordinal(), self.fields(types, fields)),
            View::UnknownVariant(ordinal) => Value::Variant(ordinal, Vec::new()),
        };
        match types[ty].kind {
            Kind::Option(_) => Value::Option(Some(Box::new(value))),
            _ => value,
        }
    }

    fn items(&mut self, types: &Types, list: ListView<'a>) -> Vec<Value> {
        let Some((column, start)) = list.as_column() else {
            // Collecting would round a short list's capacity up, past what the verifier charged.
            let mut items = Vec::with_capacity(list.len());
            items.extend(list.iter().map(|view| value(types, list.item(), view)));
            return items;
        };
        let cursor = self.cursor(0, column);
        // An absent row should have no elements; if it has some, they are passed over.
        while cursor.lane.row < start {
            cursor.next();
        }
        (0..list.len()).map(|_| cursor.next()).collect()
    }

    fn fields(&mut self, types: &Types, fields: Fields<'a>) -> Vec<Value> {
        let read = |field: &Field| match fields.column(field) {
            Some(column) if column.slots.len > 0 && types[field.ty].columns > 0 => {
                self.cursor(field.column, column).next()
            }
            // Columns that are not there hold only defaults, whichever row is read.
            Some(column) => value(types, field.ty, column.step(&mut Lane::default())),
            None => value(types, field.ty, fields.read(field)),
        };
        fields.layout().fields.iter().map(read).collect()
    }

    fn cursor(&mut self, slot: usize, column: Column<'a>) -> &mut Cursor<'a> {
        if self.0.len() <= slot {
            self.0.resize_with(slot + 1, || None);
        }
        self.0[slot].get_or_insert_with(|| Cursor::new(column))
    }
}
