//! JSON text to a tree.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};

use super::MAX_NESTING;
use super::read::excerpt;
use crate::error::{Code, Error, Position, Result};

/// Parses JSON text, after any byte-order mark.
///
/// Unlike `serde_json::from_slice`, it goes as deep as a message can, and it refuses a repeated
/// key, of which one value would be lost.
pub fn parse(text: &[u8]) -> Result<Json> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    let tree = Tree { depth: 0 }.deserialize(&mut parser);
    tree.and_then(|tree| parser.end().map(|()| tree))
        .map_err(|error| refusal(text, &error))
}

fn refusal(text: &[u8], error: &serde_json::Error) -> Error {
    let (line, column) = (error.line(), error.column());
    let problem = error.to_string();
    let problem = problem.trim_end_matches(&format!(" at line {line} column {column}"));
    let message = match str::from_utf8(text) {
        Err(_) => "it is not UTF-8".to_owned(),
        Ok(text) if text.trim().is_empty() => "it is empty".to_owned(),
        Ok(text) => {
            let faulty = text.lines().nth(line.saturating_sub(1));
            match faulty.and_then(|it| it.get(column.saturating_sub(1)..)) {
                Some(rest) if error.is_syntax() => format!("{problem}, at {}", excerpt(rest)),
                _ => problem.to_owned(),
            }
        }
    };
    let position = Position::Source {
        line: line as u32,
        column: column.max(1) as u32,
    };
    Error::new(
        Code::BadValue,
        position,
        format_args!("bad JSON: {message}"),
    )
}

#[derive(Clone, Copy)]
struct Tree {
    depth: u32,
}

impl<'de> DeserializeSeed<'de> for Tree {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<Json, D::Error> {
        if self.depth > MAX_NESTING {
            return Err(D::Error::custom("it nests deeper than any message can"));
        }
        parser.deserialize_any(Tree {
            depth: self.depth + 1,
        })
    }
}

macro_rules! leaves {
    ($($visit:ident($ty:ty),)*) => {$(
        fn $visit<E>(self, leaf: $ty) -> std::result::Result<Json, E> {
            Ok(leaf.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Tree {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    leaves! { visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), }

    fn visit_unit<E>(self) -> std::result::Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<Json, A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(A::Error::custom(format_args!(
                    "the key {} is repeated",
                    excerpt(&key)
                )));
            }
            object.insert(key, entries.next_value_seed(self)?);
        }
        Ok(object.into())
    }
}
