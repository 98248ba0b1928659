//! The model's header.

use std::collections::BTreeSet;

use super::Notes;
use super::{digits, split_line};

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub holds: Holds,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Holds {
    /// A type letter and the digits of a size.
    Value(char, String),
    /// A schema number.
    List(usize),
}

/// The schemas, and the bytes from the row count on.
pub fn header<'a>(bytes: &'a [u8], notes: &mut Notes) -> Option<(Vec<Vec<Column>>, &'a [u8])> {
    notes.rule("JJSON-VERSION");
    let mut rest = bytes.strip_prefix(b"0.6\n")?;
    let mut schemas = Vec::new();
    while rest.first() == Some(&b'#') {
        notes.rule("JJSON-LAYOUT");
        let (line, after) = split_line(rest)?;
        schemas.push(schema(line, notes)?);
        rest = after;
    }
    notes.rule("JJSON-SCHEMAS");
    for column in schemas.iter().flatten() {
        if let Holds::List(number) = column.holds {
            notes.rule("JJSON-LIST-SCHEMA");
            schemas.get(number.checked_sub(1)?)?;
        }
    }
    (!schemas.is_empty()).then_some((schemas, rest))
}

fn schema(line: &[u8], notes: &mut Notes) -> Option<Vec<Column>> {
    let declarations = line.split(|&byte| byte == b' ');
    let columns: Vec<Column> = declarations
        .map(|text| column(text, notes))
        .collect::<Option<_>>()?;
    if columns.len() > 1 {
        notes.rule("JJSON-NAME-UNIQUE");
    }
    let names: BTreeSet<&str> = columns.iter().map(|column| &*column.name).collect();
    (names.len() == columns.len()).then_some(columns)
}

fn column(text: &[u8], notes: &mut Notes) -> Option<Column> {
    notes.rule("JJSON-SCHEMA-LINE");
    let parts: Vec<&[u8]> = text
        .strip_prefix(b"#")?
        .split(|&byte| byte == b':')
        .collect();
    if !parts[0].is_ascii() {
        notes.rule("JJSON-NAME-UTF8");
    }
    let name = String::from_utf8(parts[0].to_vec()).ok()?;
    notes.rule("JJSON-NAME");
    if name.contains('\0') {
        return None;
    }

    notes.rule("JJSON-TYPE");
    let letter = match parts.get(1)? {
        [letter] if b"ifsbydtnz".contains(letter) => Some(char::from(*letter)),
        _ => None,
    };
    let holds = match (letter, &parts[2..]) {
        (Some(letter), [size]) => {
            notes.rule("JJSON-SIZE");
            let size = digits(size, notes).filter(|size| size != "0")?;
            if size.parse::<u64>().is_err() {
                notes.aside("JJSON-HUGE-SIZE");
            }
            Holds::Value(letter, size)
        }
        (Some(_), []) => {
            notes.rule("JJSON-SIZE-REQUIRED");
            return None;
        }
        (None, []) => Holds::List(digits(parts[1], notes)?.parse().ok()?),
        (None, [_]) if digits(parts[1], notes).is_some() => {
            notes.rule("JJSON-LIST-NO-SIZE");
            return None;
        }
        _ => return None,
    };
    Some(Column { name, holds })
}
