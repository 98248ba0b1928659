//! Working out a header from a plain array of objects. Nothing is rounded or respelled to fit.

use std::borrow::Cow;
use std::collections::HashMap;

use super::import::{ROW, ROWS};
use super::tape::{Children, Node, Shape};
use crate::{Code, Column, Error, Header, Kind, Result, Type, Value};

const DATE_TYPES: [Type; 4] = [Type::Date, Type::Time, Type::Naive, Type::Zoned];

/// Each list column gets a schema of its own, made from the rows of all its lists.
pub(super) fn header(rows: Node<'_>) -> Result<Header<'_>> {
    let mut schemas = Vec::new();
    let mut lists_by_schema = vec![vec![rows.elements(ROWS)?]];
    while let Some(lists) = lists_by_schema.get_mut(schemas.len()).map(std::mem::take) {
        let first_row = lists[0].clone().next();
        let mut columns = Vec::new();
        for survey in survey_rows(lists)? {
            columns.push(survey.column(schemas.len() + 1, &mut lists_by_schema)?);
        }
        if columns.is_empty() {
            let detail = "columns cannot be worked out without a row that has a key";
            return Err(Error::new(Code::JsonShape, detail).at(first_row.unwrap_or(rows).byte()));
        }
        schemas.push(columns);
    }
    Header::new(schemas)
}

/// A survey of each key, in order of first appearance.
fn survey_rows(lists: Vec<Children<'_>>) -> Result<Vec<Survey<'_>>> {
    let (mut surveys, mut places) = (Vec::<Survey>::new(), HashMap::new());
    let mut buffer = String::new();
    for (index, row) in lists.into_iter().flat_map(Iterator::enumerate) {
        let members = row.members(ROW).map_err(|error| error.in_row(index))?;
        for (mut place, (key, cell)) in members.enumerate() {
            let name = key.text()?;
            // Rows mostly have their keys in one order.
            if surveys.get(place).is_none_or(|survey| survey.name != name) {
                place = *places.entry(name).or_insert_with_key(|name| {
                    surveys.push(Survey::new(name.clone(), cell));
                    surveys.len() - 1
                });
            }
            let survey = &mut surveys[place];
            (survey.add(cell, &mut buffer))
                .map_err(|error| error.at(cell.byte()).in_row(index).in_column(&survey.name))?;
        }
    }
    Ok(surveys)
}

/// What the values under one key have been so far.
struct Survey<'t> {
    name: Cow<'t, str>,
    first: Node<'t>,
    /// The narrowest type that holds them all.
    ty: Type,
    /// The longest string or integer, and the longest number if all are spelt as floats.
    size: usize,
    float_size: usize,
    /// The arrays that have rows.
    lists: Vec<Children<'t>>,
}

impl<'t> Survey<'t> {
    fn new(name: Cow<'t, str>, first: Node<'t>) -> Self {
        let ty = match first.shape() {
            Shape::Number => Type::Int,
            Shape::String => {
                let text = first.text().unwrap_or_default();
                let fits = |&ty: &Type| reads_back(ty, &text, &mut String::new());
                DATE_TYPES.into_iter().find(fits).unwrap_or(Type::Text)
            }
            _ => Type::Bool,
        };
        Self {
            name,
            first,
            ty,
            size: 1,
            float_size: 1,
            lists: Vec::new(),
        }
    }

    /// A number that no column holds is left for the encoder to refuse.
    fn add(&mut self, cell: Node<'t>, buffer: &mut String) -> Result<()> {
        match (cell.shape(), self.first.shape()) {
            (Shape::Null, _) => return Err(Code::MissingValue.into()),
            (Shape::Object, _) => return Err(cell.unexpected("a value or an array of rows")),
            (shape, first) if shape != first => {
                let detail = format!("{} after {}", shape.name(), first.name());
                return Err(Error::new(Code::WrongType, detail));
            }
            (Shape::Bool, _) => {}
            (Shape::Array, _) => {
                let rows = cell.elements(ROWS)?;
                self.lists.extend(rows.clone().next().map(|_| rows));
            }
            (Shape::Number, _) => self.add_number(&cell.text()?, buffer),
            (Shape::String, _) => {
                let text = cell.text()?;
                self.size = self.size.max(text.len());
                if self.ty != Type::Text && !reads_back(self.ty, &text, buffer) {
                    self.ty = Type::Text;
                }
            }
        }
        Ok(())
    }

    fn add_number(&mut self, text: &str, buffer: &mut String) {
        if self.ty == Type::Int && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            self.ty = Type::Float;
        }
        // No number is spelt longer than it came.
        let mut widen = |size: &mut usize, ty| {
            if text.len() > *size
                && let Ok(value) = Value::parse(ty, text.as_bytes())
            {
                *size = value.spell(buffer).len().max(*size);
            }
        };
        widen(&mut self.float_size, Type::Float);
        if self.ty == Type::Int {
            widen(&mut self.size, Type::Int);
        }
    }

    fn column(
        self,
        own_schema: usize,
        lists_by_schema: &mut Vec<Vec<Children<'t>>>,
    ) -> Result<Column<'t>> {
        let name = self.name.clone();
        match (self.first.shape(), self.ty) {
            // With no rows to go by, any schema will do.
            (Shape::Array, _) if self.lists.is_empty() => Column::new(name, Kind::List(own_schema)),
            (Shape::Array, _) => {
                lists_by_schema.push(self.lists);
                Column::new(name, Kind::List(lists_by_schema.len()))
            }
            (_, Type::Float) => Column::sized(name, Type::Float, self.float_size),
            (_, ty) => Column::sized(name, ty, self.size),
        }
        .map_err(|error| error.at(self.first.byte()).in_column(&self.name))
    }
}

fn reads_back(ty: Type, text: &str, buffer: &mut String) -> bool {
    Value::parse(ty, text.as_bytes()).is_ok_and(|value| value.spell(buffer) == text)
}
