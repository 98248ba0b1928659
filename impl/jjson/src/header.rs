//! The version line and the schema lines.

use std::fmt;

use crate::cursor::Cursor;
use crate::{Code, Column, Error, Kind, Result, Schema, Size, Type, VERSION, number};

/// The schemas of a document. It displays as the lines before the row count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    schemas: Vec<Schema<'a>>,
}

impl<'a> Header<'a> {
    /// Takes the columns of each schema, and fails on whatever a reader would refuse.
    pub fn new(schemas: Vec<Vec<Column<'a>>>) -> Result<Self> {
        let schemas = schemas.into_iter().map(Schema::new);
        Self::link(schemas.collect::<Result<_>>()?, |_, error| error)
    }

    /// Checks the references between schemas. `locate` is given the index of a schema at fault.
    fn link(schemas: Vec<Schema<'a>>, locate: impl Fn(usize, Error) -> Error) -> Result<Self> {
        // [JJSON-SCHEMAS]
        if schemas.is_empty() {
            return Err(Code::NoSchema.into());
        }
        for (index, schema) in schemas.iter().enumerate() {
            for column in schema.columns() {
                // [JJSON-LIST-SCHEMA]
                if matches!(column.kind(), Kind::List(n) if !(1..=schemas.len()).contains(n)) {
                    let detail = format!("the numbers run from 1 to {}", schemas.len());
                    let error = Error::new(Code::ListSchema, detail).in_column(column.name());
                    return Err(locate(index, error));
                }
            }
        }
        Ok(Self { schemas })
    }

    /// Reads up to the row count.
    pub(crate) fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        read_version(cursor)?;
        let (mut schemas, mut starts) = (Vec::new(), Vec::new());
        // [JJSON-NO-LIMITS] As many schemas, columns and bytes of name as there are.
        while cursor.rest().starts_with(b"#") {
            starts.push(cursor.position());
            schemas.push(read_schema(cursor)?);
        }
        Self::link(schemas, |index, error| error.at(starts[index]))
            .map_err(|error| error.at(cursor.position()))
    }

    /// Every schema. The first is that of the document's own rows.
    pub fn schemas(&self) -> &[Schema<'a>] {
        &self.schemas
    }

    /// The schema that a checked list column names.
    #[inline]
    pub(crate) fn numbered(&self, number: usize) -> &Schema<'a> {
        &self.schemas[number - 1]
    }
}

fn read_version(cursor: &mut Cursor<'_>) -> Result<()> {
    let input = cursor.rest();
    match cursor.line() {
        // [JJSON-VERSION]
        Some(line) if line == VERSION.as_bytes() => Ok(()),
        line => Err(bad_version(line.unwrap_or(input), input).at(0)),
    }
}

/// Names the cause, where it is one that an editor does not show.
fn bad_version(line: &[u8], input: &[u8]) -> Error {
    let detail = match line {
        _ if input.is_empty() => "the input is empty",
        [0xef, 0xbb, 0xbf, ..] => "the input starts with a byte-order mark",
        [version @ .., b'\r'] if version == VERSION.as_bytes() => {
            "the line ends in CRLF, where the format has a line feed alone"
        }
        _ if line == VERSION.as_bytes() => return Code::Layout.into(),
        _ => return Error::found(Code::Version, line),
    };
    Error::new(Code::Version, detail)
}

fn read_schema<'a>(cursor: &mut Cursor<'a>) -> Result<Schema<'a>> {
    let start = cursor.position();
    let Some(line) = cursor.line() else {
        // [JJSON-LAYOUT]
        return Err(Error::new(Code::Layout, "a schema line has no line feed").at(start));
    };
    let (mut columns, mut position) = (Vec::new(), start);
    for declaration in line.split(|&byte| byte == b' ') {
        columns.push(read_column(declaration).map_err(|error| error.at(position))?);
        position += declaration.len() + 1;
    }
    Schema::new(columns).map_err(|error| error.at(start))
}

fn read_column(declaration: &[u8]) -> Result<Column<'_>> {
    let mut parts = declaration.splitn(3, |&byte| byte == b':');
    // [JJSON-SCHEMA-LINE]
    let (Some([b'#', name @ ..]), Some(ty)) = (parts.next(), parts.next()) else {
        return Err(Error::found(Code::SchemaLine, declaration));
    };
    // [JJSON-NAME-UTF8]
    let name = str::from_utf8(name).map_err(|_| Error::found(Code::NameUtf8, name))?;
    let kind = read_kind(ty, parts.next()).map_err(|error| error.in_column(name))?;
    Column::new(name, kind)
}

/// What a declaration's type and optional size stand for.
pub(crate) fn read_kind(ty: &[u8], size: Option<&[u8]>) -> Result<Kind> {
    match (Type::from_letter(ty), number::natural(ty), size) {
        (Some(ty), _, Some(size)) => Ok(Kind::Sized(ty, Size::parse(size)?)),
        // [JJSON-SIZE-REQUIRED]
        (Some(_), _, None) => Err(Code::SizeMissing.into()),
        (_, Some(schema), None) => Ok(Kind::List(schema)),
        // [JJSON-LIST-NO-SIZE]
        (_, Some(_), Some(_)) => Err(Code::ListSize.into()),
        // [JJSON-TYPE]
        (None, None, _) => Err(Error::found(Code::Type, ty)),
    }
}

impl fmt::Display for Header<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{VERSION}")?;
        for schema in &self.schemas {
            for (index, column) in schema.columns().iter().enumerate() {
                write!(f, "{}{column}", if index == 0 { "" } else { " " })?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
