//! A document as parts that can be spelled oddly or damaged one at a time.

use std::collections::BTreeSet;

use arbitrary::Unstructured;

use super::columns::{self, Column, Field, Kind, SLOTS, names_schema};
use super::render::Spelling;
use super::values::{self, Value};
use super::{RANKED, Rule};
use wireproof_core::fuzz::Choose;

/// Lists are empty once a document has this many, or this deep, which keeps it within JSON's reach.
const MOST_LISTS: usize = 40;
const MOST_DEPTH: usize = 12;

pub(super) struct Document {
    pub(super) schemas: Vec<Vec<Column>>,
    /// The document's own rows, and then every nested list.
    pub(super) lists: Vec<List>,
    /// Whether the JSON of a row has its keys backwards.
    pub(super) reverses_keys: bool,
}

pub(super) struct List {
    pub(super) schema: usize,
    pub(super) length: Spelling,
    pub(super) count: Spelling,
    pub(super) rows: Vec<Row>,
    /// Bytes after the last row, which a valid list lacks.
    pub(super) trailer: Vec<u8>,
}

pub(super) struct Row {
    pub(super) cells: Vec<Cell>,
    pub(super) separator: Vec<u8>,
}

pub(super) enum Cell {
    Value(Value),
    /// An index into the document's lists.
    List(usize),
}

impl Document {
    pub(super) fn new(u: &mut Unstructured<'_>) -> Self {
        let shape = &mut u.part(32);
        let rows = shape.pick(&[1, 1, 1, 2, 2, 3, 3, 0]);
        let rows = if shape.once_in(64) {
            shape.pick(&[10, 17, 100, 257])
        } else {
            rows
        };
        let zeros = values::zeros(shape, 12);
        let reverses_keys = shape.once_in(2);
        // Unused schemas push the numbers of the others past one digit or one byte.
        let spare = if shape.once_in(24) {
            shape.pick(&[1, 8, 9, 10, 11, 256])
        } else {
            0
        };
        let schemas = columns::schemas(u, spare);
        let mut document = Self {
            schemas,
            lists: Vec::new(),
            reverses_keys,
        };
        document.add_list(0, rows, [0, zeros], 0);
        document
    }

    fn add_list(&mut self, schema: usize, count: usize, zeros: [usize; 2], depth: usize) -> usize {
        let index = self.lists.len();
        let [length, spelled_count] = zeros.map(Spelling::with_zeros);
        self.lists.push(List {
            schema,
            length,
            count: spelled_count,
            rows: Vec::new(),
            trailer: Vec::new(),
        });
        let has_room = index < MOST_LISTS && depth < MOST_DEPTH;
        for _ in 0..if has_room { count } else { 0 } {
            let columns = 0..self.schemas[schema].len();
            let cells = columns
                .map(|column| self.add_cell(schema, column, depth))
                .collect();
            self.lists[index].rows.push(Row {
                cells,
                separator: b"\n".to_vec(),
            });
        }
        index
    }

    fn add_cell(&mut self, schema: usize, column: usize, depth: usize) -> Cell {
        let column = &mut self.schemas[schema][column];
        let turn = column.cells;
        column.cells += 1;
        match column.kind {
            Kind::Field(ref field) => Cell::Value(field.values[turn % field.values.len()].clone()),
            Kind::List {
                schema,
                counts,
                zeros,
            } => {
                // The counts are used once, so that a schema that names itself comes to an end.
                let count = counts.get(turn).copied().unwrap_or_default();
                Cell::List(self.add_list(schema, count, zeros, depth + 1))
            }
        }
    }

    /// The schema and place of a column that passes `test`. The choice stays when other columns go.
    pub(super) fn pick_column(
        &self,
        u: &mut Unstructured<'_>,
        test: impl Fn(&Column) -> bool,
    ) -> Option<(usize, usize)> {
        let first = u.below(SLOTS);
        let places = self
            .schemas
            .iter()
            .enumerate()
            .flat_map(|(schema, columns)| {
                columns
                    .iter()
                    .enumerate()
                    .map(move |(place, column)| ((schema, place), column))
            });
        let passing = places.filter(|(_, column)| test(column));
        passing
            .min_by_key(|(_, column)| (column.slot + SLOTS - first) % SLOTS)
            .map(|(place, _)| place)
    }

    /// One value of a column whose type is among `letters`, with its column's field.
    pub(super) fn pick_value(
        &mut self,
        u: &mut Unstructured<'_>,
        letters: &[u8],
    ) -> Option<(&mut Field, &mut Value)> {
        let suits = |column: &Column| {
            column.cells > 0
                && column
                    .field()
                    .is_some_and(|field| letters.contains(&field.letter))
        };
        let (schema, place) = self.pick_column(u, suits)?;
        let column = &mut self.schemas[schema][place];
        let lists = self.lists.iter_mut().filter(|list| list.schema == schema);
        let row = lists
            .flat_map(|list| &mut list.rows)
            .nth(usize::from(u.any::<u8>()) % column.cells)?;
        match (&mut column.kind, &mut row.cells[place]) {
            (Kind::Field(field), Cell::Value(value)) => Some((field, value)),
            _ => None,
        }
    }

    /// The rules that the document involves, the most unusual first.
    pub(super) fn rules(&self) -> Vec<Rule> {
        let mut rules = BTreeSet::from(["JJSON-LAYOUT"]);
        let mut note = |rule, applies: bool| rules.extend(applies.then_some(rule));
        for (index, columns) in self.schemas.iter().enumerate() {
            let lists = columns
                .iter()
                .filter(|column| column.field().is_none())
                .count();
            note("JJSON-LIST-MANY", lists > 1);
            note("JJSON-LIST", lists > 0);
            note("JJSON-ROW-ORDER", columns.len() > 1);
            note(
                "JJSON-SCHEMAS",
                index > 0 && !names_schema(&self.schemas, index),
            );
            for column in columns {
                column.rules.iter().for_each(|rule| note(rule, true));
                note("JJSON-HEADER-ZEROS", column.number.zeros > 0);
                note("JJSON-HUGE-SIZE", column.huge_size().is_some());
                let is_odd = |schema| schema <= index || schema >= 9;
                note(
                    "JJSON-LIST-SCHEMA",
                    matches!(column.kind, Kind::List { schema, .. } if is_odd(schema)),
                );
            }
        }
        for list in &self.lists {
            note(
                "JJSON-HEADER-ZEROS",
                list.length.zeros + list.count.zeros > 0,
            );
            note("JJSON-STRIDE", list.rows.len() > 1);
            note("JJSON-NO-LIMITS", list.rows.len() > 255);
            for (column, cell) in list
                .rows
                .iter()
                .flat_map(|row| self.schemas[list.schema].iter().zip(&row.cells))
            {
                if let (Some(field), Cell::Value(value)) = (column.field(), cell) {
                    value.rules.iter().for_each(|rule| note(rule, true));
                    let spare = field.size - value.text.len();
                    note("JJSON-BREAK", spare > 0);
                    note("JJSON-BREAK-TAIL", spare > 1 && field.tail != [0]);
                }
            }
        }
        RANKED
            .iter()
            .copied()
            .filter(|rule| rules.contains(rule))
            .collect()
    }
}
