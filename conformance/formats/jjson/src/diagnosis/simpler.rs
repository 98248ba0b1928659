//! Smaller valid documents. Each field keeps its spelling, and the model gives the value.

use std::iter::once;

use wireproof_core::diagnosis::{Simpler, without_stretches};
use wireproof_core::fuzz::Probe;
use wireproof_vectors::Body;
use wireproof_vectors::codec::CodecCase;

use crate::model::{self, Column, Document, Holds, Token};

#[derive(Clone)]
struct Tree {
    schemas: Vec<Vec<Column>>,
    rows: Rows,
}

type Rows = Vec<Vec<Cell>>;

#[derive(Clone)]
enum Cell {
    Field(Vec<u8>),
    List(Rows),
}

pub(crate) fn simpler(case: &CodecCase) -> Option<Simpler<'_>> {
    let bytes = super::document_of(case).filter(|_| !case.reject && case.either.is_empty())?;
    let document = model::document(&bytes, &mut Probe::default()).ok()?;
    // Only a document that is shallow enough for JSON is walked by recursion.
    document.json()?;
    let tree = Tree::of(&document);
    let documents = tree.clone().smaller().chain(once(tree));
    let documents = documents.map(|tree| tree.spelled());
    let length = bytes.len();
    let documents = documents.filter(move |smaller| smaller.len() < length);
    Some(Box::new(documents.filter_map(|bytes| like(case, bytes))))
}

fn like(case: &CodecCase, bytes: Vec<u8>) -> Option<Body> {
    let value = model::document(&bytes, &mut Probe::default())
        .ok()?
        .json()?;
    Some(Body::Codec(Box::new(CodecCase {
        input: case.input.is_some().then(|| bytes[..].into()),
        value: Some(value.to_string().into()),
        both_ways: case.both_ways,
        ..CodecCase::default()
    })))
}

impl Tree {
    fn of(document: &Document<'_>) -> Self {
        fn rows<'a>(
            tokens: &mut std::slice::Iter<'_, Token>,
            fields: &mut impl Iterator<Item = &'a (char, &'a [u8])>,
        ) -> Rows {
            let mut all: Rows = Vec::new();
            while tokens.next() == Some(&Token::RowStart) {
                let cell = || match tokens.next()? {
                    Token::Value(_) => Some(Cell::Field(fields.next()?.1.to_vec())),
                    Token::ListStart => Some(Cell::List(rows(tokens, fields))),
                    _ => None,
                };
                all.push(std::iter::from_fn(cell).collect());
            }
            all
        }
        Self {
            schemas: document.schemas.clone(),
            rows: rows(&mut document.tokens.iter(), &mut document.fields.iter()),
        }
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        let of = |schemas: &Vec<Vec<Column>>| {
            let schemas = schemas.clone();
            move |rows| Self {
                schemas: schemas.clone(),
                rows,
            }
        };
        let fewer_rows = once(Vec::new()).chain(without_stretches(self.rows.clone(), 4));
        let fewer_rows = fewer_rows.map(of(&self.schemas));
        let whole = self.clone();
        let columns = without_stretches(Vec::from_iter(0..self.schemas[0].len()), 8);
        let fewer_columns = columns.map(move |kept| whole.with_columns(&kept));
        let unused_schemas = Self {
            schemas: self.schemas[..self.schemas.len().div_ceil(2)].to_vec(),
            rows: self.rows.clone(),
        };
        let insides = self.insides();
        fewer_rows
            .chain(fewer_columns)
            .chain([unused_schemas])
            .chain(insides)
    }

    /// With only some columns of the first schema. The model refuses it if lists have that schema too.
    fn with_columns(&self, kept: &[usize]) -> Self {
        fn pick<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&index| items[index].clone()).collect()
        }
        let mut schemas = self.schemas.clone();
        schemas[0] = pick(&schemas[0], kept);
        let rows = self.rows.iter().map(|row| pick(row, kept)).collect();
        Self { schemas, rows }
    }

    /// What the cells of the first row hold, as documents of their own; a lone field, shortened.
    fn insides(&self) -> Vec<Self> {
        let cells = self.schemas[0]
            .iter()
            .zip(self.rows.first().into_iter().flatten());
        let mut insides = Vec::new();
        for (column, cell) in cells.take(8) {
            match (&column.holds, cell) {
                (&Holds::List(number), Cell::List(rows)) => {
                    insides.push(self.under(number, rows));
                    let mut emptied = self.clone();
                    emptied.rows[0] = emptied.rows[0].iter().map(Cell::halved).collect();
                    insides.push(emptied);
                }
                (&Holds::Value(letter, _), Cell::Field(bytes)) => {
                    let is_lone = self.rows.len() == 1 && self.rows[0].len() == 1;
                    let shorter = without_stretches(bytes.clone(), if is_lone { 32 } else { 0 });
                    let fields = once(bytes.clone()).chain(shorter);
                    insides.extend(fields.map(|bytes| Self::lone(letter, bytes)));
                }
                _ => {}
            }
        }
        insides
    }

    fn lone(letter: char, bytes: Vec<u8>) -> Self {
        let (name, holds) = ("v".into(), Holds::Value(letter, bytes.len().to_string()));
        Self {
            schemas: vec![vec![Column { name, holds }]],
            rows: vec![vec![Cell::Field(bytes)]],
        }
    }

    /// A list as a document, for which its schema and the first change places.
    fn under(&self, number: usize, rows: &Rows) -> Self {
        let mut schemas = self.schemas.clone();
        schemas.swap(0, number - 1);
        for column in schemas.iter_mut().flatten() {
            match &mut column.holds {
                Holds::List(other) if *other == number => *other = 1,
                Holds::List(other @ 1) => *other = number,
                _ => {}
            }
        }
        let rows = rows.clone();
        Self { schemas, rows }
    }

    fn spelled(&self) -> Vec<u8> {
        let declaration = |Column { name, holds }: &Column| match holds {
            Holds::Value(letter, size) => format!("#{name}:{letter}:{size}"),
            Holds::List(number) => format!("#{name}:{number}"),
        };
        let line =
            |schema: &Vec<Column>| Vec::from_iter(schema.iter().map(declaration)).join(" ") + "\n";
        let header = String::from_iter(self.schemas.iter().map(line));
        [b"0.6\n", header.as_bytes(), &spelled(&self.rows)].concat()
    }
}

impl Cell {
    fn halved(&self) -> Self {
        match self {
            Self::List(rows) => Self::List(rows[..rows.len() / 2].to_vec()),
            field => field.clone(),
        }
    }
}

fn spelled(rows: &Rows) -> Vec<u8> {
    let mut bytes = format!("{}\n", rows.len()).into_bytes();
    for row in rows {
        for cell in row {
            match cell {
                Cell::Field(field) => bytes.extend(field),
                Cell::List(rows) => {
                    let list = spelled(rows);
                    bytes.extend(format!("{}\n", list.len()).bytes().chain(list));
                }
            }
        }
        bytes.push(b'\n');
    }
    bytes
}
