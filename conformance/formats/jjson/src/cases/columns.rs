//! The schemas of a generated document.
//!
//! Each column is made from a stretch of entropy of its own, values included, and rows take those
//! values in turn. Shrinking one column away therefore leaves the others as they were.

use arbitrary::Unstructured;

use super::Rule;
use super::render::Spelling;
use super::values::{self, LETTERS, Value};
use wireproof_core::fuzz::Choose;

const SCHEMAS: usize = 3;
const COLUMNS: usize = 4;
const COLUMN_ENTROPY: usize = 96;
pub(super) const SLOTS: usize = SCHEMAS * COLUMNS;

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

pub(super) struct Column {
    /// Its place in the entropy, which stays when other columns go.
    pub(super) slot: usize,
    pub(super) name: String,
    pub(super) kind: Kind,
    /// How its size or schema number is spelled.
    pub(super) number: Spelling,
    /// How many cells have been made for it.
    pub(super) cells: usize,
    pub(super) rules: Vec<Rule>,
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
    pub(super) values: Vec<Value>,
}

impl Column {
    pub(super) fn field(&self) -> Option<&Field> {
        match &self.kind {
            Kind::Field(field) => Some(field),
            Kind::List { .. } => None,
        }
    }

    pub(super) fn huge_size(&self) -> Option<u128> {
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

pub(super) fn names_schema(schemas: &[Vec<Column>], index: usize) -> bool {
    let names_it =
        |column: &Column| matches!(column.kind, Kind::List { schema, .. } if schema == index);
    schemas.iter().flatten().any(names_it)
}

fn plain_schema() -> Vec<Column> {
    vec![column(&mut Unstructured::new(&[]), 0, &[])]
}

/// The first schema and those that its lists lead to, with `spare` unused ones between.
pub(super) fn schemas(u: &mut Unstructured<'_>, spare: usize) -> Vec<Vec<Column>> {
    let mut schemas: Vec<Vec<Column>> = (0..SCHEMAS).map(|index| schema(u, index)).collect();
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
    schemas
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
