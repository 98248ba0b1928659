//! Documents that are put together from their parts, as bytes and in the JSON mapping at once.

use std::fmt::Write;

use serde_json::json;
use wireproof_core::sweep::{Joined, Pack};
use wireproof_core::visible;
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::{Body, Bytes};

/// A sized field: its type, its size, and its bytes up to the break bytes that fill it.
#[derive(Clone)]
pub struct Field {
    pub letter: char,
    pub size: usize,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Column {
    pub name: Vec<u8>,
    /// A list column has none.
    pub letter: Option<char>,
    /// The size, or the number of a list's schema.
    pub number: u128,
}

#[derive(Clone)]
pub enum Cell {
    Field(Vec<u8>),
    List(Vec<Row>),
    /// A value that the encoder is not given.
    Missing,
}

pub type Row = Vec<Cell>;

#[derive(Clone)]
pub struct Table {
    pub schemas: Vec<Vec<Column>>,
    pub rows: Vec<Row>,
}

pub fn field(letter: char, size: usize, bytes: impl Into<Vec<u8>>) -> Field {
    let bytes = bytes.into();
    Field {
        letter,
        size,
        bytes,
    }
}

/// A field that its value fills.
pub fn full(letter: char, bytes: impl Into<Vec<u8>>) -> Field {
    let bytes = bytes.into();
    field(letter, bytes.len().max(1), bytes)
}

pub fn sized(name: impl Into<Vec<u8>>, letter: char, size: usize) -> Column {
    Column {
        name: name.into(),
        letter: Some(letter),
        number: size as u128,
    }
}

pub fn list(name: impl Into<Vec<u8>>, schema: usize) -> Column {
    Column {
        name: name.into(),
        letter: None,
        number: schema as u128,
    }
}

pub fn cell(bytes: impl Into<Vec<u8>>) -> Cell {
    Cell::Field(bytes.into())
}

/// Valid fields, each in a column of its own.
pub fn side_by_side(members: impl IntoIterator<Item = (String, Field)>) -> Pack {
    Pack::of(members, |members| {
        Table::row(members.iter().map(|(_, field)| field.clone())).valid(&members[0].0)
    })
}

/// Valid values, each in a row of its own.
pub fn stacked(letter: char, size: usize, values: impl IntoIterator<Item = String>) -> Pack {
    Pack::of(values, move |values| {
        Table::column(letter, size, values).valid(visible::line(values[0].as_bytes()))
    })
}

/// Bytes that a reader has to refuse.
pub fn unreadable(label: impl Into<String>, rule: &'static str, bytes: impl Into<Vec<u8>>) -> Pack {
    let case = CodecCase {
        input: Some(Bytes::Computed(bytes.into())),
        reject: true,
        ..CodecCase::default()
    };
    joined(label, case).rule(rule).into()
}

pub fn joined(label: impl Into<String>, case: CodecCase) -> Joined {
    Joined::new(label, Body::Codec(Box::new(case)))
}

impl Table {
    /// One row, with a column for each field.
    pub fn row(fields: impl IntoIterator<Item = Field>) -> Self {
        let place = |(field, index): (Field, usize)| {
            (
                sized(format!("c{index}"), field.letter, field.size),
                Cell::Field(field.bytes),
            )
        };
        let (columns, row) = fields.into_iter().zip(0..).map(place).unzip();
        Self {
            schemas: vec![columns],
            rows: vec![row],
        }
    }

    /// One column, with a row for each value.
    pub fn column(letter: char, size: usize, values: &[impl AsRef<[u8]>]) -> Self {
        Self {
            schemas: vec![vec![sized("v", letter, size)]],
            rows: values
                .iter()
                .map(|value| vec![cell(value.as_ref())])
                .collect(),
        }
    }

    /// To be read and written.
    pub fn valid(&self, label: impl Into<String>) -> Joined {
        self.spelled(label, self.bytes())
    }

    /// To be only read, or only written.
    pub fn one_way(&self, is_read: bool, label: impl Into<String>) -> Joined {
        let case = CodecCase {
            input: is_read.then(|| Bytes::Computed(self.bytes())),
            value: Some(self.json(true).into()),
            ..CodecCase::default()
        };
        joined(label, case)
    }

    /// To be read from these bytes, and written.
    pub fn spelled(&self, label: impl Into<String>, input: Vec<u8>) -> Joined {
        let case = CodecCase {
            input: Some(Bytes::Computed(input)),
            value: Some(self.json(true).into()),
            both_ways: true,
            ..CodecCase::default()
        };
        joined(label, case)
    }

    pub fn unreadable(&self, label: impl Into<String>, rule: &'static str) -> Pack {
        unreadable(label, rule, self.bytes())
    }

    /// A value that an encoder has to refuse.
    pub fn unwritable(&self, label: impl Into<String>, rule: &'static str) -> Pack {
        let case = CodecCase {
            value: Some(self.json(false).into()),
            reject: true,
            ..CodecCase::default()
        };
        joined(label, case).rule(rule).into()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = b"0.6\n".to_vec();
        for schema in &self.schemas {
            for Column {
                name,
                letter,
                number,
            } in schema
            {
                let letter = letter.map(|it| format!("{it}:")).unwrap_or_default();
                bytes.push(b'#');
                bytes.extend(name);
                bytes.extend(format!(":{letter}{number} ").bytes());
            }
            bytes.pop();
            bytes.push(b'\n');
        }
        self.put_rows(&mut bytes, 1, &self.rows);
        bytes
    }

    fn put_rows(&self, bytes: &mut Vec<u8>, schema: u128, rows: &[Row]) {
        bytes.extend(format!("{}\n", rows.len()).bytes());
        for row in rows {
            for (column, cell) in self.schemas[schema as usize - 1].iter().zip(row) {
                match cell {
                    Cell::Field(value) => {
                        let end = bytes.len() + column.number as usize;
                        bytes.extend(value);
                        bytes.resize(end, 0);
                    }
                    Cell::List(rows) => {
                        let mut inner = Vec::new();
                        self.put_rows(&mut inner, column.number, rows);
                        bytes.extend(format!("{}\n", inner.len()).bytes());
                        bytes.extend(inner);
                    }
                    Cell::Missing => {}
                }
            }
            bytes.push(b'\n');
        }
    }

    /// Each field `as_read`, or else with all its bytes, as an encoder may be given them.
    fn json(&self, as_read: bool) -> String {
        let declare = |Column {
                           name,
                           letter,
                           number,
                       }: &Column| {
            let name = quoted(name);
            match letter {
                Some(letter) => format!(r#"{{"name":{name},"type":"{letter}","size":"{number}"}}"#),
                None => format!(r#"{{"name":{name},"type":"list","schema":"{number}"}}"#),
            }
        };
        let line = |schema: &Vec<Column>| Vec::from_iter(schema.iter().map(declare)).join(",");
        let schemas = Vec::from_iter(self.schemas.iter().map(line)).join("],[");
        let mut json = format!(r#"{{"schemas":[[{schemas}]],"rows":"#);
        self.map_rows(&mut json, 1, &self.rows, as_read);
        json + "}"
    }

    fn map_rows(&self, json: &mut String, schema: u128, rows: &[Row], as_read: bool) {
        json.push('[');
        for (index, row) in rows.iter().enumerate() {
            json.push_str(if index == 0 { "{" } else { ",{" });
            let cells = self.schemas[schema as usize - 1].iter().zip(row);
            let given = cells.filter(|(_, cell)| !matches!(cell, Cell::Missing));
            for (index, (column, cell)) in given.enumerate() {
                let comma = if index == 0 { "" } else { "," };
                let _ = write!(json, "{comma}{}:", quoted(&column.name));
                match (cell, column.letter) {
                    (Cell::List(rows), _) => self.map_rows(json, column.number, rows, as_read),
                    (Cell::Field(bytes), Some(letter)) => {
                        json.push_str(&mapped(letter, bytes, as_read))
                    }
                    _ => json.push_str("null"),
                }
            }
            json.push('}');
        }
        json.push(']');
    }
}

fn mapped(letter: char, bytes: &[u8], as_read: bool) -> String {
    if letter == 'b' {
        return format!("\"{}\"", hex::encode(bytes));
    }
    let end = bytes.iter().position(|&byte| byte == 0).filter(|_| as_read);
    let text = str::from_utf8(&bytes[..end.unwrap_or(bytes.len())]).expect("a value is text");
    match letter {
        'y' => (text == "1").to_string(),
        'f' => json!(text.parse::<f64>().expect("a float has its grammar")).to_string(),
        'i' if as_read => format!(
            "\"{}\"",
            text.parse::<i64>().expect("an integer is in range")
        ),
        't' | 'n' | 'z' if as_read => format!("\"{}\"", trimmed(text)),
        _ => quoted(text.as_bytes()),
    }
}

/// A time without the zeros at the end of its fraction.
fn trimmed(time: &str) -> String {
    let Some((clock, rest)) = time.split_once('.') else {
        return time.to_owned();
    };
    let (fraction, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    match fraction.trim_end_matches('0') {
        "" => format!("{clock}{zone}"),
        digits => format!("{clock}.{digits}{zone}"),
    }
}

fn quoted(text: &[u8]) -> String {
    serde_json::to_string(&String::from_utf8_lossy(text)).expect("a string can be printed")
}
