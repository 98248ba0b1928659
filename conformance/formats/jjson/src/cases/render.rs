//! A document as bytes, and as its JSON mapping.

use serde_json::{Map, Value as Json, json};

use super::columns::{Column, Field};
use super::document::{Cell, Document, Row};

/// A column declaration, in the pieces that a fault may replace.
pub(super) struct Declaration {
    pub(super) hash: Vec<u8>,
    pub(super) name: Vec<u8>,
    /// The type letter; a list column has only its number.
    pub(super) letter: Option<Vec<u8>>,
    pub(super) number: Option<Vec<u8>>,
    /// The space or line feed that follows.
    pub(super) end: Vec<u8>,
}

pub(super) struct Header {
    pub(super) version: Vec<u8>,
    pub(super) schemas: Vec<Vec<Declaration>>,
}

impl Header {
    fn bytes(&self) -> Vec<u8> {
        let mut bytes = [&self.version[..], b"\n"].concat();
        for declaration in self.schemas.iter().flatten() {
            bytes.extend(&declaration.hash);
            bytes.extend(&declaration.name);
            for part in declaration.letter.iter().chain(&declaration.number) {
                bytes.push(b':');
                bytes.extend(part);
            }
            bytes.extend(&declaration.end);
        }
        bytes
    }
}

/// How a size, count, length or schema number is written.
#[derive(Default)]
pub(super) struct Spelling {
    pub(super) zeros: usize,
    /// What is added to the true number.
    pub(super) error: i128,
    /// Bytes in front of the digits and behind them.
    pub(super) junk: [Vec<u8>; 2],
    pub(super) is_blank: bool,
}

impl Spelling {
    pub(super) fn with_zeros(zeros: usize) -> Self {
        Self {
            zeros,
            ..Self::default()
        }
    }

    fn of(&self, number: u128) -> Vec<u8> {
        if self.is_blank {
            return Vec::new();
        }
        let digits = format!(
            "{}{}",
            "0".repeat(self.zeros),
            number.saturating_add_signed(self.error)
        );
        [&self.junk[0], digits.as_bytes(), &self.junk[1]].concat()
    }
}

impl Field {
    fn fill<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = u8> {
        let after = [&0].into_iter().chain(self.tail.iter().cycle());
        text.iter().chain(after).copied().take(self.size)
    }
}

impl Column {
    fn declaration(&self, is_last: bool) -> Declaration {
        Declaration {
            hash: b"#".to_vec(),
            name: self.name.clone().into_bytes(),
            letter: self.field().map(|field| vec![field.letter]),
            number: Some(self.number.of(self.declared())),
            end: if is_last { b"\n" } else { b" " }.to_vec(),
        }
    }

    fn json(&self) -> Json {
        let number = self.declared().to_string();
        match self.field() {
            Some(field) => {
                json!({"name": self.name, "type": char::from(field.letter), "size": number})
            }
            None => json!({"name": self.name, "type": "list", "schema": number}),
        }
    }
}

impl Document {
    pub(super) fn header(&self) -> Header {
        let line = |columns: &Vec<Column>| {
            let places = columns.iter().zip(1..);
            places
                .map(|(column, place)| column.declaration(place == columns.len()))
                .collect()
        };
        Header {
            version: b"0.6".to_vec(),
            schemas: self.schemas.iter().map(line).collect(),
        }
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        self.bytes_under(&self.header())
    }

    pub(super) fn bytes_under(&self, header: &Header) -> Vec<u8> {
        [header.bytes(), self.list_bytes(0)].concat()
    }

    fn list_bytes(&self, index: usize) -> Vec<u8> {
        let list = &self.lists[index];
        let mut bytes = list.count.of(list.rows.len() as u128);
        bytes.push(b'\n');
        for row in &list.rows {
            for (column, cell) in self.schemas[list.schema].iter().zip(&row.cells) {
                match cell {
                    Cell::Value(value) => bytes.extend(
                        column
                            .field()
                            .into_iter()
                            .flat_map(|field| field.fill(&value.text)),
                    ),
                    Cell::List(inner) => {
                        let contents = self.list_bytes(*inner);
                        bytes.extend(self.lists[*inner].length.of(contents.len() as u128));
                        bytes.push(b'\n');
                        bytes.extend(contents);
                    }
                }
            }
            bytes.extend(&row.separator);
        }
        bytes.extend(&list.trailer);
        bytes
    }

    pub(super) fn json(&self) -> Json {
        let schemas: Json = self
            .schemas
            .iter()
            .map(|columns| columns.iter().map(Column::json).collect::<Json>())
            .collect();
        Json::Object(Map::from_iter([
            ("schemas".into(), schemas),
            ("rows".into(), self.list_json(0)),
        ]))
    }

    fn list_json(&self, index: usize) -> Json {
        let list = &self.lists[index];
        let entry = |(column, cell): (&Column, &Cell)| {
            let value = match cell {
                Cell::Value(value) => value.json.clone()?,
                Cell::List(inner) => self.list_json(*inner),
            };
            Some((column.name.clone(), value))
        };
        let object = |row: &Row| {
            let entries = self.schemas[list.schema]
                .iter()
                .zip(&row.cells)
                .filter_map(entry);
            Json::Object(if self.reverses_keys {
                entries.rev().collect()
            } else {
                entries.collect()
            })
        };
        list.rows.iter().map(object).collect()
    }
}
