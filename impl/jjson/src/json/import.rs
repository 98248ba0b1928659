//! From JSON to the encoder, with an explicit list of work in place of recursion.

use super::tape::{Children, Node, Shape};
use crate::error::quote;
use crate::field::Field;
use crate::header::read_kind;
use crate::number;
use crate::{Code, Column, Encoded, Encoder, Error, Header, Kind, Result, Schema, Type, Value};

pub(super) const ROWS: &str = "an array of rows";
pub(super) const ROW: &str = "a row, which is an object";

/// `wanted` says what `root` should have been, if it is no mapping.
pub(super) fn mapping(root: Node<'_>, wanted: &str) -> Result<Encoded> {
    let [Some(schemas), Some(top)] = pick(root, wanted, ["schemas", "rows"])? else {
        return Err(Error::new(Code::JsonShape, format!("expected {wanted}")).at(root.byte()));
    };
    let columns = |schema: Node<'_>| -> Result<Vec<Column<'static>>> {
        let located = |node| column(node).map_err(|error| error.at(node.byte()));
        schema
            .elements("an array of columns")?
            .map(located)
            .collect()
    };
    let declared = schemas.elements("an array of schemas")?.map(columns);
    let header = Header::new(declared.collect::<Result<_>>()?);
    rows(&header.map_err(|error| error.at(schemas.byte()))?, top)
}

/// The values of some keys of an object. Other keys are ignored.
fn pick<'t, const N: usize>(
    object: Node<'t>,
    wanted: &str,
    keys: [&str; N],
) -> Result<[Option<Node<'t>>; N]> {
    let mut values = [None; N];
    for (key, value) in object.members(wanted)? {
        let name = key.text()?;
        if let Some(index) = keys.iter().position(|&key| key == name) {
            set_once(&mut values[index], key, value)?;
        }
    }
    Ok(values)
}

fn set_once<'t>(place: &mut Option<Node<'t>>, key: Node<'t>, value: Node<'t>) -> Result<()> {
    if place.replace(value).is_none() {
        return Ok(());
    }
    let error = Error::new(Code::JsonShape, "an object has the same key twice");
    Err(error.at(key.byte()).in_column(&key.text()?))
}

fn column(node: Node<'_>) -> Result<Column<'static>> {
    let keys = ["name", "type", "size", "schema"];
    let [Some(name), Some(ty), size, schema] = pick(node, "a column", keys)? else {
        return Err(Error::new(
            Code::JsonShape,
            r#"a column needs "name" and "type""#,
        ));
    };
    if name.shape() != Shape::String {
        return Err(name.unexpected("a name, which is a string"));
    }
    let name = name.text()?;
    let kind = kind(ty, size, schema).map_err(|error| error.in_column(&name))?;
    Column::new(name.into_owned(), kind)
}

fn kind(ty: Node<'_>, size: Option<Node<'_>>, schema: Option<Node<'_>>) -> Result<Kind> {
    let (ty, size) = (ty.text()?, size.map(Node::text).transpose()?);
    let size = size.as_deref().map(str::as_bytes);
    if ty == "list" {
        let schema = schema.map(Node::text).transpose()?.unwrap_or_default();
        return match number::natural(schema.as_bytes()) {
            Some(_) => read_kind(schema.as_bytes(), size),
            None => Err(Error::found(Code::ListSchema, &*schema)),
        };
    }
    match Type::from_letter(ty.as_bytes()) {
        Some(_) => read_kind(ty.as_bytes(), size),
        None => Err(Error::found(Code::Type, &*ty)),
    }
}

enum Task<'t> {
    /// The rows of a list that are still to be written.
    Rows(Children<'t>),
    /// The next column's value, or the row that lacks one.
    Cell(std::result::Result<Node<'t>, Node<'t>>),
    EndRow,
    EndList,
}

pub(super) fn rows(header: &Header<'_>, rows: Node<'_>) -> Result<Encoded> {
    let mut encoder = Encoder::new(header);
    let mut tasks = vec![Task::Rows(rows.elements(ROWS)?)];
    let mut cells = Vec::new();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Rows(mut rest) => {
                let Some(row) = rest.next() else { continue };
                in_column_order(row, encoder.schema(), &mut cells)
                    .map_err(|error| encoder.in_row(error))?;
                tasks.extend([Task::Rows(rest), Task::EndRow]);
                tasks.extend(cells.iter().rev().map(|cell| Task::Cell(cell.ok_or(row))));
            }
            Task::Cell(Ok(cell)) if cell.shape() != Shape::Null => {
                let list = write_cell(&mut encoder, cell);
                if let Some(rows) = list.map_err(|error| encoder.in_cell(error).at(cell.byte()))? {
                    tasks.extend([Task::EndList, Task::Rows(rows)]);
                }
            }
            // [JJSON-MISSING-VALUE]
            Task::Cell(Ok(node) | Err(node)) => {
                return Err(encoder.in_cell(Code::MissingValue.into()).at(node.byte()));
            }
            Task::EndRow => encoder.end_row()?,
            Task::EndList => encoder.end_list()?,
        }
    }
    encoder.finish()
}

fn in_column_order<'t>(
    row: Node<'t>,
    schema: &Schema<'_>,
    cells: &mut Vec<Option<Node<'t>>>,
) -> Result<()> {
    cells.clear();
    cells.resize(schema.columns().len(), None);
    for (place, (key, value)) in row.members(ROW)?.enumerate() {
        let name = key.text()?;
        // Keys mostly come in the order of the columns.
        let is_there = |&place: &usize| {
            schema
                .columns()
                .get(place)
                .is_some_and(|it| it.name() == name)
        };
        let Some(index) = Some(place)
            .filter(is_there)
            .or_else(|| schema.index_of(&name))
        else {
            return Err(Error::from(Code::ExtraValue)
                .at(key.byte())
                .in_column(&name));
        };
        set_once(&mut cells[index], key, value)?;
    }
    Ok(())
}

/// Writes a value, or begins a list and returns its rows.
fn write_cell<'t>(encoder: &mut Encoder<'_>, cell: Node<'t>) -> Result<Option<Children<'t>>> {
    let Some(&Kind::Sized(ty, _)) = encoder.next_column().map(Column::kind) else {
        let rows = cell.elements(ROWS)?;
        return encoder.begin_list().map(|()| Some(rows));
    };
    let shape = cell.shape();
    let wrong_type = || {
        let detail = format!("{} in a column of type {}", shape.name(), ty.letter());
        Error::new(Code::WrongType, detail)
    };
    if matches!(shape, Shape::Array | Shape::Object) {
        return Err(wrong_type());
    }
    let text = cell.text()?;
    let bytes;
    let value = match (ty, shape, &*text) {
        (Type::Bool, Shape::Bool, _) => Value::Bool(text == "true"),
        (Type::Float, Shape::String, "-0" | "NaN" | "Infinity" | "-Infinity") => {
            Value::Float(text.parse().map_err(|_| wrong_type())?)
        }
        (Type::Bytes, Shape::String, _) => {
            let not_hex = |error| Error::new(Code::WrongType, format!("bytes are hex: {error}"));
            bytes = hex::decode(&*text).map_err(not_hex)?;
            Value::Bytes(&bytes)
        }
        (Type::Float, Shape::Number, _) => Value::Float(float(&text)?),
        (Type::Int, Shape::Number, _)
        | (Type::Int | Type::Text, Shape::String, _)
        | (Type::Date | Type::Time | Type::Naive | Type::Zoned, Shape::String, _) => {
            Value::parse(ty, text.as_bytes())?
        }
        _ => return Err(wrong_type()),
    };
    encoder.value(value).map(|()| None)
}

/// The double nearest to a JSON number, unless that is zero or another integer than was meant.
fn float(number: &str) -> Result<f64> {
    let x =
        number::float(Field::bare(number.as_bytes())).map_err(|code| Error::found(code, number))?;
    let refuse = |why| {
        Err(Error::new(
            Code::WrongType,
            format!("{} {why}", quote(number.as_bytes())),
        ))
    };
    if x == 0.0 {
        let mut mantissa = number.bytes().take_while(|it| !b"eE".contains(it));
        if mantissa.any(|digit| digit > b'0') {
            return refuse("is too small for a double, and would become zero");
        }
    }
    if x.abs() >= number::ALL_INTEGERS_BELOW as f64 && !number.contains(['e', 'E']) {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        // JavaScript prints a large double as its shortest digits, filled out with zeros.
        let kept = || format!("{x:.0}") == whole || x.to_string() == whole;
        if fraction.bytes().all(|digit| digit == b'0') && !kept() {
            return refuse("is an integer that no double holds");
        }
    }
    Ok(x)
}
