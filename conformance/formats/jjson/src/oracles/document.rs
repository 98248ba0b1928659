//! Whole documents, well-formed or not.

use std::io::Cursor;

use wireproof_jjson::{Cell, Document, Error, Event, Result, Row, Rows, Value, json, recode};

use crate::model::{self, Token};
use wireproof_core::fuzz::Probe;

/// Each lookup may walk a whole list or row, so only this many of each are made.
const LOOKUPS: usize = 4;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let expected = model::document(input, probe).ok().map(|it| it.tokens);
    let document = match Document::open(input) {
        Ok(document) => document,
        Err(error) => {
            assert_eq!(expected, None, "a valid header was refused: {error}");
            return check_refusal(&error, input);
        }
    };
    probe.useful();

    let full = read_fully(&document).inspect_err(|error| check_refusal(error, input));
    assert_eq!(full.ok(), expected, "a full read differs from the model");

    let mut tokens = Vec::new();
    let lazy = document
        .rows()
        .and_then(|rows| read_lazily(rows, &mut tokens, probe));
    let lazy = lazy
        .inspect_err(|error| check_refusal(error, input))
        .map(|()| tokens);
    assert_eq!(lazy.ok(), expected, "a lazy read differs from the model");

    check_seeking(&document, input);
    if let Some(expected) = expected {
        // JSON repeats a column's name in every row.
        let columns = document
            .header()
            .schemas()
            .iter()
            .flat_map(|schema| schema.columns());
        let longest_name = columns
            .map(|column| column.name().len())
            .fold(0, usize::max);
        probe.stands_for(input.len() + expected.len() * longest_name / 16);
        check_copies(&document, input, &expected);
    }
}

/// A refusal says where and why, briefly and safely.
pub(super) fn check_refusal(error: &Error, input: &[u8]) {
    assert!(
        error.byte().is_some_and(|byte| byte <= input.len()),
        "no position: {error}"
    );
    assert!(error.rule().is_some(), "no rule: {error}");
    let message = error.to_string();
    assert!(
        message.len() < 2500 && !message.contains(char::is_control),
        "unsafe: {message:?}"
    );
}

/// A value of the reference in the model's spelling.
fn token_of(value: Value<'_>) -> Token {
    Token::Value(match value {
        Value::Float(float) => float.to_bits().to_string(),
        other => other.to_string(),
    })
}

fn read_fully(document: &Document<'_>) -> Result<Vec<Token>> {
    let token = |event| match event {
        Event::RowStart => Token::RowStart,
        Event::Value { value, .. } => token_of(value),
        Event::ListStart { .. } => Token::ListStart,
        Event::ListEnd => Token::ListEnd,
        Event::RowEnd => Token::RowEnd,
    };
    document.events().map(|event| event.map(token)).collect()
}

fn read_lazily(rows: Rows<'_>, tokens: &mut Vec<Token>, probe: &mut Probe) -> Result<()> {
    for (index, row) in rows.iter().enumerate() {
        let row = row?;
        if index + LOOKUPS >= rows.len() {
            if index > 0 && rows.schema().stride().is_some() {
                probe.rule("JJSON-STRIDE");
            }
            let by_index = rows
                .row(index)
                .expect("a row that was walked to can be looked up");
            check_lookups(&row, &by_index);
        }
        tokens.push(Token::RowStart);
        for cell in row.cells() {
            match cell? {
                Cell::Value(value) => tokens.push(token_of(value)),
                Cell::List(rows) => {
                    tokens.push(Token::ListStart);
                    read_lazily(rows, tokens, probe)?;
                    tokens.push(Token::ListEnd);
                }
            }
        }
        tokens.push(Token::RowEnd);
    }
    Ok(())
}

/// The last columns of a row read the same by name as in turn, refusals included.
fn check_lookups(walked: &Row<'_>, looked_up: &Row<'_>) {
    let glance = |cell: Result<Cell<'_>>| {
        cell.map(|cell| match cell {
            Cell::Value(value) => (Some(token_of(value)), 0),
            Cell::List(rows) => (None, rows.len()),
        })
    };
    let columns = walked.schema().columns();
    let cells = columns.iter().zip(walked.cells());
    for (column, cell) in cells.skip(columns.len().saturating_sub(LOOKUPS)) {
        let by_name = looked_up.follow(column.name(), &[]);
        assert_eq!(
            glance(by_name),
            glance(cell),
            "a lookup differs from a walk"
        );
    }
}

fn check_seeking(document: &Document<'_>, input: &[u8]) {
    let rows = document.rows();
    let index = rows.as_ref().map_or(0, |rows| rows.len() / 2);
    let mut buffer = Vec::new();
    let sought = document.seek_row(Cursor::new(input), index, &mut buffer);
    match (sought, rows.and_then(|rows| rows.row(index))) {
        (Ok(None), _) => assert_eq!(document.header().schemas()[0].stride(), None),
        (Ok(Some(sought)), Ok(row)) => check_lookups(&row, &sought),
        (sought, row) => assert_eq!(
            sought
                .err()
                .and_then(|error| error.downcast::<Error>().ok()),
            row.err(),
            "seeking differs from indexing"
        ),
    }
}

/// Written again, directly or by way of JSON, a document keeps its header and its values.
fn check_copies(document: &Document<'_>, input: &[u8], expected: &[Token]) {
    let copy = recode(input).expect("what was read can be written");
    assert!(
        copy.len() <= input.len(),
        "a copy is longer than its original"
    );
    let reread = Document::open(&copy).expect("a copy has a header");
    assert_eq!(
        reread.header(),
        document.header(),
        "a copy has another header"
    );
    assert_eq!(
        read_fully(&reread).as_deref(),
        Ok(expected),
        "a copy has other values"
    );

    let mapping = json::decode(input).expect("a valid document has a mapping");
    let from_json = json::encode(mapping.as_bytes()).and_then(|encoded| encoded.to_vec());
    assert_eq!(from_json, Ok(copy), "JSON changed a document");
}
