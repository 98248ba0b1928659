//! Columns and the schemas that they form.

use std::borrow::Cow;
use std::fmt;

use crate::row_layout::RowLayout;
use crate::{Code, Error, Result, Type, number};

/// A column's size in bytes: at least 1, with no upper bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    bytes: usize,
    /// Its exact value, since `bytes` saturates.
    digits: Box<str>,
}

impl Size {
    /// Reads a run of ASCII digits.
    pub fn parse(digits: &[u8]) -> Result<Self> {
        // [JJSON-SIZE]
        let Some(bytes @ 1..) = number::natural(digits) else {
            return Err(Error::found(Code::Size, digits));
        };
        // [JJSON-HUGE-SIZE] A size of any length is valid, even if no row of it will fit.
        let digits = String::from_utf8_lossy(digits)
            .trim_start_matches('0')
            .into();
        Ok(Self { bytes, digits })
    }

    /// The size, or `usize::MAX` if it is greater. Its `Display` form is always exact.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.digits)
    }
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A value of this type in a field of this size.
    Sized(Type, Size),
    /// A list of rows of the schema with this number, counted from 1.
    List(usize),
}

/// A column declaration. It displays as it is written in a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column<'a> {
    name: Cow<'a, str>,
    kind: Kind,
}

impl<'a> Column<'a> {
    /// Fails if the name holds a character that a header cannot carry.
    pub fn new(name: impl Into<Cow<'a, str>>, kind: Kind) -> Result<Self> {
        let name = name.into();
        // [JJSON-NAME]
        if name.contains([':', ' ', '\n', '\0']) {
            return Err(Error::found(Code::Name, &*name));
        }
        Ok(Self { name, kind })
    }

    /// A column of values. Fails on a bad name or a size of 0.
    pub fn sized(name: impl Into<Cow<'a, str>>, ty: Type, size: usize) -> Result<Self> {
        let size = Size::parse(size.to_string().as_bytes())?;
        Self::new(name, Kind::Sized(ty, size))
    }

    /// Its name, without the `#`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds.
    #[inline]
    pub fn kind(&self) -> &Kind {
        &self.kind
    }
}

impl fmt::Display for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Sized(ty, size) => write!(f, "#{}:{}:{size}", self.name, ty.letter()),
            Kind::List(schema) => write!(f, "#{}:{schema}", self.name),
        }
    }
}

/// The columns of one kind of row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema<'a> {
    columns: Vec<Column<'a>>,
    /// Column indexes in the order of their names.
    by_name: Vec<usize>,
    pub(crate) layout: RowLayout,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(columns: Vec<Column<'a>>) -> Result<Self> {
        if columns.is_empty() {
            return Err(Error::new(Code::SchemaLine, "a schema has no columns"));
        }
        let name = |index: usize| columns[index].name();
        let mut by_name = Vec::from_iter(0..columns.len());
        by_name.sort_unstable_by_key(|&index| name(index));
        if let Some(pair) = by_name
            .windows(2)
            .find(|pair| name(pair[0]) == name(pair[1]))
        {
            // [JJSON-NAME-UNIQUE]
            return Err(Error::from(Code::DuplicateName).in_column(name(pair[0])));
        }
        Ok(Self {
            layout: RowLayout::of(&columns),
            columns,
            by_name,
        })
    }

    /// The columns, in the order that rows hold them.
    #[inline]
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// The index of the column with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        let name_at = |&index: &usize| self.columns[index].name();
        let place = self.by_name.binary_search_by_key(&name, name_at).ok()?;
        Some(self.by_name[place])
    }

    /// The length of every row with its line feed, unless the schema has a list column.
    #[inline]
    pub fn stride(&self) -> Option<usize> {
        self.layout.stride()
    }
}
