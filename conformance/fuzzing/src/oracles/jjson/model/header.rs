//! The model's header.

use std::collections::BTreeSet;

use super::{digits, split_line};
use crate::Probe;

#[derive(Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub holds: Holds,
}

#[derive(Debug, PartialEq)]
pub enum Holds {
    /// A type letter and the digits of a size.
    Value(char, String),
    /// A schema number.
    List(usize),
}

/// The schemas, and the bytes from the row count on.
pub fn header<'a>(bytes: &'a [u8], probe: &mut Probe) -> Option<(Vec<Vec<Column>>, &'a [u8])> {
    probe.rule("JJSON-VERSION");
    let mut rest = bytes.strip_prefix(b"0.6\n")?;
    let mut schemas = Vec::new();
    while rest.first() == Some(&b'#') {
        probe.rule("JJSON-LAYOUT");
        let (line, after) = split_line(rest)?;
        schemas.push(schema(line, probe)?);
        rest = after;
    }
    probe.rule("JJSON-SCHEMAS");
    for column in schemas.iter().flatten() {
        if let Holds::List(number) = column.holds {
            probe.rule("JJSON-LIST-SCHEMA");
            schemas.get(number.checked_sub(1)?)?;
        }
    }
    (!schemas.is_empty()).then_some((schemas, rest))
}

fn schema(line: &[u8], probe: &mut Probe) -> Option<Vec<Column>> {
    probe.rule("JJSON-SCHEMA-LINE");
    let declarations = line.split(|&byte| byte == b' ');
    let columns: Vec<Column> = declarations
        .map(|text| column(text, probe))
        .collect::<Option<_>>()?;
    if columns.len() > 1 {
        probe.rule("JJSON-NAME-UNIQUE");
    }
    let names: BTreeSet<&str> = columns.iter().map(|column| &*column.name).collect();
    (names.len() == columns.len()).then_some(columns)
}

fn column(text: &[u8], probe: &mut Probe) -> Option<Column> {
    let parts: Vec<&[u8]> = text
        .strip_prefix(b"#")?
        .split(|&byte| byte == b':')
        .collect();
    if !parts[0].is_ascii() {
        probe.rule("JJSON-NAME-UTF8");
    }
    probe.rule("JJSON-NAME");
    let name = String::from_utf8(parts[0].to_vec())
        .ok()
        .filter(|name| !name.contains('\0'))?;

    probe.rule("JJSON-TYPE");
    let letter = match parts.get(1)? {
        [letter] if b"ifsbydtnz".contains(letter) => Some(char::from(*letter)),
        _ => None,
    };
    let holds = match (letter, &parts[2..]) {
        (Some(letter), [size]) => {
            probe.rule("JJSON-SIZE");
            let size = digits(size, probe).filter(|size| size != "0")?;
            if size.parse::<u64>().is_err() {
                probe.rule("JJSON-HUGE-SIZE");
            }
            Holds::Value(letter, size)
        }
        (Some(_), []) => {
            probe.rule("JJSON-SIZE-REQUIRED");
            return None;
        }
        (None, []) => Holds::List(digits(parts[1], probe)?.parse().ok()?),
        (None, [_]) if digits(parts[1], probe).is_some() => {
            probe.rule("JJSON-LIST-NO-SIZE");
            return None;
        }
        _ => return None,
    };
    Some(Column { name, holds })
}
