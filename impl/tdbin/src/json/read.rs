//! JSON to values, with errors that give the path.

use std::collections::HashSet;
use std::fmt;

use serde_json::{Map, Value as Json};

use super::{MAX_NESTING, NAMED_FLOATS, is_option, uuid_text};
use crate::error::{Code, Error, Position, Result};
use crate::layout::{Field, Kind, Struct, TypeId, Types, Variant};
use crate::{Decimal, Value};

pub(super) fn read(types: &Types, json: &Json) -> Result<Value> {
    Reader(types).value(
        types.root(),
        json,
        &Path {
            parent: None,
            step: Step::Root,
            depth: 0,
        },
    )
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Root,
    Key(&'a str),
    Index(usize),
}

struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    step: Step<'a>,
    depth: u32,
}

impl<'a> Path<'a> {
    fn then(&'a self, step: Step<'a>) -> Self {
        Self {
            parent: Some(self),
            step,
            depth: self.depth + 1,
        }
    }

    fn error(&self, message: impl fmt::Display) -> Error {
        Error::new(Code::BadValue, Position::Path(self.to_string()), message)
    }

    fn expected(&self, what: impl fmt::Display, found: &Json) -> Error {
        let found = match found {
            Json::Array(items) => format!("an array of {}", items.len()),
            Json::Object(_) => "an object".to_owned(),
            Json::String(text) => excerpt(text),
            _ => found.to_string(),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parent.map_or(Ok(()), |parent| parent.fmt(f))?;
        match self.step {
            Step::Root => f.write_str("$"),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// The start of a text, quoted and escaped so that it is safe to print.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

struct Reader<'a>(&'a Types);

impl Reader<'_> {
    fn value(&self, ty: TypeId, json: &Json, path: &Path<'_>) -> Result<Value> {
        if path.depth > MAX_NESTING {
            return Err(path.error("the value nests deeper than any message can"));
        }
        match (&self.0[ty].kind, json) {
            (&Kind::List(item, _), Json::Array(items)) => {
                let read = |(index, it)| self.value(item, it, &path.then(Step::Index(index)));
                items
                    .iter()
                    .enumerate()
                    .map(read)
                    .collect::<Result<_>>()
                    .map(Value::List)
            }
            (Kind::Option(_), Json::Null) => Ok(Value::Option(None)),
            (&Kind::Option(inner), _) => {
                Ok(Value::Option(Some(Box::new(self.some(inner, json, path)?))))
            }
            (Kind::Record(record), _) => self
                .payload(&record.variants[0], json, path)
                .map(Value::Record),
            (Kind::Enum(union) | Kind::Union(union), _) => self.variant(ty, union, json, path),
            (kind, _) => scalar(kind, json).ok_or_else(|| path.expected(describe(kind), json)),
        }
    }

    /// Reads the `x` of `Some(x)`.
    fn some(&self, ty: TypeId, json: &Json, path: &Path<'_>) -> Result<Value> {
        match json.as_array().map(Vec::as_slice) {
            _ if !is_option(self.0, ty) => self.value(ty, json, path),
            Some([inner]) => self.value(ty, inner, &path.then(Step::Index(0))),
            _ => Err(path.expected("null or an array of 1, for an option of an option", json)),
        }
    }

    fn variant(&self, ty: TypeId, union: &Struct, json: &Json, path: &Path<'_>) -> Result<Value> {
        let type_name = &self.0[ty].name;
        let only_entry = json
            .as_object()
            .filter(|it| it.len() == 1)
            .and_then(|it| it.iter().next());
        let (name, payload) = match (json, only_entry) {
            (Json::Null, _) if union.is_option => return Ok(Value::Variant(1, Vec::new())),
            _ if union.is_option => {
                return Ok(Value::Variant(
                    0,
                    vec![self.some(union.variants[0].fields[0].ty, json, path)?],
                ));
            }
            (Json::String(name), _) => (name, None),
            (_, Some((name, payload))) => (name, Some(payload)),
            _ => {
                let what =
                    format_args!("a variant of {type_name}: a name, or an object of one key");
                return Err(path.expected(what, json));
            }
        };
        let Some(ordinal) = union.ordinal_of(name) else {
            return Err(path.error(format_args!("{type_name} has no variant {}", excerpt(name))));
        };
        let variant = &union.variants[usize::from(ordinal)];
        let fields = match payload {
            Some(payload) => self.payload(variant, payload, &path.then(Step::Key(name)))?,
            None if variant.fields.is_empty() => Vec::new(),
            None => {
                return Err(path.error(format_args!(
                    "{name} has a payload: write {{\"{name}\": ...}}"
                )));
            }
        };
        Ok(Value::Variant(ordinal, fields))
    }

    fn payload(&self, variant: &Variant, json: &Json, path: &Path<'_>) -> Result<Vec<Value>> {
        let count = variant.fields.len();
        match json {
            Json::Object(entries) if !variant.tuple => self.named_fields(variant, entries, path),
            Json::Array(items) if variant.tuple && items.len() == count => (0..count)
                .map(|it| {
                    self.value(
                        variant.fields[it].ty,
                        &items[it],
                        &path.then(Step::Index(it)),
                    )
                })
                .collect(),
            _ if variant.tuple => Err(path.expected(format_args!("an array of {count}"), json)),
            _ => Err(path.expected("an object", json)),
        }
    }

    fn named_fields(
        &self,
        variant: &Variant,
        entries: &Map<String, Json>,
        path: &Path<'_>,
    ) -> Result<Vec<Value>> {
        let fields = &variant.fields;
        // A misspelt key explains a missing one, so it is reported first.
        if fields
            .iter()
            .filter(|it| entries.contains_key(&it.name))
            .count()
            < entries.len()
        {
            let known: HashSet<_> = fields.iter().map(|it| &it.name).collect();
            let stray = entries
                .keys()
                .find(|key| !known.contains(key))
                .map_or("", String::as_str);
            return Err(path.error(format_args!("there is no field {}", excerpt(stray))));
        }
        let read = |field: &Field| match entries.get(&field.name) {
            Some(json) => self.value(field.ty, json, &path.then(Step::Key(&field.name))),
            None if matches!(self.0[field.ty].kind, Kind::Option(_)) => Ok(Value::Option(None)),
            None => Err(path.error(format_args!("the field \"{}\" is missing", field.name))),
        };
        fields.iter().map(read).collect()
    }
}

fn scalar(kind: &Kind, json: &Json) -> Option<Value> {
    let integer = || json.as_i64().or_else(|| json.as_str()?.parse().ok());
    Some(match kind {
        Kind::Unit if json.as_object()?.is_empty() => Value::Unit,
        Kind::Bool => Value::Bool(json.as_bool()?),
        Kind::Int => Value::Int(integer()?),
        Kind::DateTime => Value::DateTime(integer()?),
        Kind::Float => {
            let named = || NAMED_FLOATS.iter().find(|it| json == it.0).map(|it| it.1);
            Value::Float(json.as_f64().or_else(named)?)
        }
        Kind::Uuid => {
            let text = json.as_str()?;
            let bytes = hex::FromHex::from_hex(text.replace('-', "")).ok()?;
            uuid_text(&bytes)
                .eq_ignore_ascii_case(text)
                .then_some(Value::Uuid(bytes))?
        }
        Kind::Decimal => Value::Decimal(Decimal::parse(json.as_str()?)?),
        Kind::String => Value::String(json.as_str()?.to_owned()),
        Kind::Bytes => Value::Bytes(hex::decode(json.as_str()?).ok()?),
        _ => return None,
    })
}

fn describe(kind: &Kind) -> &'static str {
    match kind {
        Kind::Unit => "{}",
        Kind::Bool => "true or false",
        Kind::Int => "a 64-bit integer",
        Kind::DateTime => "a 64-bit count of microseconds from 1970",
        Kind::Float => r#"a number, "-0", "NaN", "Infinity" or "-Infinity""#,
        Kind::Uuid => "a UUID as 8-4-4-4-12 hex digits",
        Kind::Decimal => r#"a decimal in quotes, such as "1.50", of at most 96 bits and 28 places"#,
        Kind::String => "a string",
        Kind::Bytes => "a string of hex digits, two for each byte",
        _ => "an array",
    }
}
