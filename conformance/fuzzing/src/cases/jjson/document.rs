//! A document as parts that can be spelled oddly or damaged one at a time.
//!
//! Each column is made from a stretch of entropy of its own, values included, and rows take those
//! values in turn. Shrinking one column away therefore leaves the others as they were.

use std::collections::BTreeSet;

use arbitrary::Unstructured;

use super::values::{self, LETTERS, Value};
use super::{RANKED, Rule};
use crate::cases::dice::Dice;

const SCHEMAS: usize = 3;
const COLUMNS: usize = 4;
const COLUMN_ENTROPY: usize = 96;
/// Lists are empty once a document has this many, or this deep, which keeps it within JSON's reach.
const MOST_LISTS: usize = 40;
const MOST_DEPTH: usize = 12;

/// Names that mean something to an object, a dictionary or the JSON mapping.
const SPECIAL_NAMES: &[&str] = &[
    "0",
    "1",
    "__proto__",
    "constructor",
    "toString",
    "length",
    "rows",
    "i",
];
const HUGE_SIZES: &[u128] = &[
    1000,
    1 << 31,
    (1 << 32) + 1,
    1 << 50,
    u64::MAX as u128,
    1 << 64,
    u128::MAX,
];

pub(super) struct Document {
    pub(super) schemas: Vec<Vec<Column>>,
    /// The document's own rows, and then every nested list.
    pub(super) lists: Vec<List>,
    /// Whether the JSON of a row has its keys backwards.
    pub(super) reverses_keys: bool,
}

pub(super) struct Column {
    /// Its place in the entropy, which stays when other columns go.
    slot: usize,
    pub(super) name: String,
    pub(super) kind: Kind,
    /// How its size or schema number is spelled.
    pub(super) number: Spelling,
    /// How many cells have been made for it.
    pub(super) cells: usize,
    rules: Vec<Rule>,
}

pub(super) enum Kind {
    Field(Field),
    List {
        schema: usize,
        counts: [usize; 3],
        zeros: [usize; 2],
    },
}

pub(super) struct Field {
    pub(super) letter: u8,
    pub(super) size: usize,
    /// What is declared in place of `size` while the column has no cells.
    huge: Option<u128>,
    /// What follows a break byte, repeated as needed.
    pub(super) tail: Vec<u8>,
    values: Vec<Value>,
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
    fn with_zeros(zeros: usize) -> Self {
        Self {
            zeros,
            ..Self::default()
        }
    }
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
        let mut schemas: Vec<Vec<Column>> = (0..SCHEMAS).map(|index| schema(u, index)).collect();
        add_targets(&mut schemas, spare);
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
        let slots = SCHEMAS * COLUMNS;
        let first = u.below(slots);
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
            .min_by_key(|(_, column)| (column.slot + slots - first) % slots)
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

impl Column {
    pub(super) fn field(&self) -> Option<&Field> {
        match &self.kind {
            Kind::Field(field) => Some(field),
            Kind::List { .. } => None,
        }
    }

    fn huge_size(&self) -> Option<u128> {
        self.field()?.huge.filter(|_| self.cells == 0)
    }

    /// Its size, or the number of its schema.
    pub(super) fn declared(&self) -> u128 {
        match &self.kind {
            Kind::Field(field) => self.huge_size().unwrap_or(field.size as u128),
            Kind::List { schema, .. } => *schema as u128 + 1,
        }
    }
}

fn names_schema(schemas: &[Vec<Column>], index: usize) -> bool {
    let names_it =
        |column: &Column| matches!(column.kind, Kind::List { schema, .. } if schema == index);
    schemas.iter().flatten().any(names_it)
}

fn plain_schema() -> Vec<Column> {
    vec![column(&mut Unstructured::new(&[]), 0, &[])]
}

/// Keeps the schemas that lists lead to, gives the empty ones a column, and inserts `spare` unused ones.
fn add_targets(schemas: &mut Vec<Vec<Column>>, spare: usize) {
    let mut kept = 1;
    while (kept..SCHEMAS).any(|index| names_schema(&schemas[..kept], index)) {
        kept += 1;
    }
    schemas.truncate(kept);
    for schema in schemas.iter_mut().filter(|schema| schema.is_empty()) {
        *schema = plain_schema();
    }
    for column in schemas.iter_mut().flatten() {
        if let Kind::List {
            schema: schema @ 1..,
            ..
        } = &mut column.kind
        {
            *schema += spare;
        }
    }
    schemas.splice(1..1, (0..spare).map(|_| plain_schema()));
}

fn schema(u: &mut Unstructured<'_>, index: usize) -> Vec<Column> {
    let mut columns = Vec::new();
    for place in 0..COLUMNS {
        let u = &mut u.part(COLUMN_ENTROPY);
        // Few columns keep a fault in one from masking a fault in another.
        if usize::from(u.any::<u8>()) > [0, 128, 170, 200][place] {
            columns.push(column(u, index * COLUMNS + place, &columns));
        }
    }
    columns
}

fn column(u: &mut Unstructured<'_>, slot: usize, earlier: &[Column]) -> Column {
    let letter = LETTERS.get(u.below(LETTERS.len() + 2)).copied();
    let number = Spelling::with_zeros(values::zeros(u, 16));
    let (mut name, rules) = name(&mut u.part(12), slot, earlier.last());
    while earlier.iter().any(|column| column.name == name) {
        name.push('_');
    }
    let kind = match letter {
        Some(letter) => Kind::Field(field(u, letter)),
        None => Kind::List {
            schema: u.pick(&[1, 1, 2, 0]),
            counts: [(); 3].map(|()| u.pick(&[0, 1, 1, 1, 2, 2, 3, 11])),
            zeros: [(); 2].map(|()| values::zeros(u, 8)),
        },
    };
    Column {
        slot,
        name,
        kind,
        number,
        cells: 0,
        rules,
    }
}

fn name(u: &mut Unstructured<'_>, slot: usize, previous: Option<&Column>) -> (String, Vec<Rule>) {
    let (name, rule) = match (u.below(16), previous) {
        (1, _) => (u.pick(SPECIAL_NAMES).to_owned(), "JJSON-NAME"),
        (2..=4, _) => (values::text(u).replace([':', ' ', '\n'], "#"), "JJSON-NAME"),
        // Nearly the name before it.
        (5, Some(previous)) => (previous.name.to_uppercase(), "JJSON-NAME-UNIQUE"),
        (6, Some(previous)) => (
            previous.name.clone() + u.pick(&["a", "\t", "\u{301}"]),
            "JJSON-NAME-UNIQUE",
        ),
        _ => {
            return (
                char::from(b'a' + (slot % COLUMNS) as u8).to_string(),
                Vec::new(),
            );
        }
    };
    let rules = [rule]
        .into_iter()
        .chain((!name.is_ascii()).then_some("JJSON-NAME-UTF8"))
        .collect();
    (name, rules)
}

fn field(u: &mut Unstructured<'_>, letter: u8) -> Field {
    let width = u.pick(&[1, 2, 3, 4, 8]);
    let slack = u.pick(&[0, 0, 0, 1, 2, 3, 7, 20]);
    // An encoder may refuse a float in a narrow column, which would leave little to judge.
    let least = if letter == b'f' && !u.once_in(4) {
        25
    } else {
        1
    };
    let huge = u.once_in(3).then_some(u.pick(HUGE_SIZES));
    let count = 1 + u.below(3);
    let tail = &mut u.part(8);
    let tail = if tail.once_in(2) {
        (0..=tail.below(3)).map(|_| values::byte(tail)).collect()
    } else {
        vec![0]
    };
    let values: Vec<Value> = (0..count)
        .map(|_| values::value(&mut u.part(20), letter, width))
        .collect();
    let longest = values
        .iter()
        .map(|value| value.text.len())
        .max()
        .unwrap_or_default();
    let is_fixed = b"byd".contains(&letter);
    Field {
        letter,
        size: if is_fixed {
            longest
        } else {
            (longest + slack).max(least)
        },
        huge: huge.filter(|_| !b"yd".contains(&letter)),
        tail,
        values,
    }
}
