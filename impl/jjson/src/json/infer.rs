//! Working out a header from a plain array of objects. Nothing is rounded or respelled to fit.

use std::borrow::Cow;
use std::collections::HashMap;

use super::import::{ROW, ROWS, float};
use super::tape::{Node, Shape};
use crate::{Code, Column, Error, Header, Kind, Result, Type, Value};

const DATE_TYPES: [Type; 4] = [Type::Date, Type::Time, Type::Naive, Type::Zoned];

/// The values found under one key, each with the index of its row.
type Cells<'t> = Vec<(usize, Node<'t>)>;

/// Each list column gets a schema of its own, made from the rows of all its lists.
pub(super) fn header(rows: Node<'_>) -> Result<Header<'_>> {
    let mut schemas = Vec::new();
    let mut rows_by_schema = vec![rows.elements(ROWS)?.enumerate().collect::<Cells>()];
    while let Some(own_rows) = rows_by_schema.get_mut(schemas.len()).map(std::mem::take) {
        let mut columns = Vec::new();
        for (name, cells) in group_by_key(&own_rows)? {
            let column = column(name.clone(), &cells, schemas.len() + 1, &mut rows_by_schema);
            columns.push(column.map_err(|error| error.at(cells[0].1.byte()).in_column(&name))?);
        }
        if columns.is_empty() {
            let detail = "columns cannot be worked out without a row that has a key";
            let first = own_rows.first().map_or(rows, |&(_, row)| row);
            return Err(Error::new(Code::JsonShape, detail).at(first.byte()));
        }
        schemas.push(columns);
    }
    Header::new(schemas)
}

/// The cells of each key, in order of first appearance.
fn group_by_key<'t>(rows: &Cells<'t>) -> Result<Vec<(Cow<'t, str>, Cells<'t>)>> {
    let (mut groups, mut places) = (Vec::<(_, Cells)>::new(), HashMap::new());
    for &(index, row) in rows {
        for (key, value) in row.members(ROW).map_err(|error| error.in_row(index))? {
            let place = *places.entry(key.text()?).or_insert_with_key(|name| {
                groups.push((name.clone(), Vec::new()));
                groups.len() - 1
            });
            groups[place].1.push((index, value));
        }
    }
    Ok(groups)
}

fn column<'t>(
    name: Cow<'t, str>,
    cells: &Cells<'t>,
    own_schema: usize,
    rows_by_schema: &mut Vec<Cells<'t>>,
) -> Result<Column<'t>> {
    let shape = cells[0].1.shape();
    each(cells, |cell| match cell.shape() {
        Shape::Null => Err(Code::MissingValue.into()),
        Shape::Object => Err(cell.unexpected("a value or an array of rows")),
        other if other != shape => {
            let detail = format!("{} after {}", other.name(), shape.name());
            Err(Error::new(Code::WrongType, detail))
        }
        _ => Ok(()),
    })?;
    let (ty, size) = match shape {
        Shape::Array => {
            let lists = each(cells, |cell| cell.elements(ROWS))?;
            let rows: Cells = lists.into_iter().flat_map(Iterator::enumerate).collect();
            if rows.is_empty() {
                // With no rows to go by, any schema will do.
                return Column::new(name, Kind::List(own_schema));
            }
            rows_by_schema.push(rows);
            return Column::new(name, Kind::List(rows_by_schema.len()));
        }
        Shape::Number => number_column(cells)?,
        Shape::String => string_column(cells)?,
        _ => (Type::Bool, 1),
    };
    Column::sized(name, ty, size)
}

/// Maps the cells, and gives an error the position of its cell.
fn each<'t, T>(cells: &Cells<'t>, map: impl Fn(Node<'t>) -> Result<T>) -> Result<Vec<T>> {
    let located = |&(row, cell): &(usize, Node<'t>)| {
        map(cell).map_err(|error: Error| error.at(cell.byte()).in_row(row))
    };
    cells.iter().map(located).collect()
}

fn number_column(cells: &Cells<'_>) -> Result<(Type, usize)> {
    let is_whole = |text: &str| !text.contains(['.', 'e', 'E']);
    let all_whole = each(cells, Node::text)?.iter().all(|text| is_whole(text));
    let ty = if all_whole { Type::Int } else { Type::Float };
    let lengths = each(cells, |cell| {
        let text = cell.text()?;
        let value = match ty {
            Type::Int => Value::parse(ty, text.as_bytes())?,
            _ => Value::Float(float(&text)?),
        };
        Ok(value.to_string().len())
    })?;
    Ok((ty, lengths.into_iter().fold(1, usize::max)))
}

fn string_column(cells: &Cells<'_>) -> Result<(Type, usize)> {
    let texts = each(cells, Node::text)?;
    let reads_back = |ty, text: &str| {
        Value::parse(ty, text.as_bytes()).is_ok_and(|value| value.to_string() == text)
    };
    let ty = DATE_TYPES
        .into_iter()
        .find(|&ty| texts.iter().all(|text| reads_back(ty, text)));
    let size = texts.iter().map(|text| text.len()).fold(1, usize::max);
    Ok((ty.unwrap_or(Type::Text), size))
}
