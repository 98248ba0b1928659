//! Comparing documents in their JSON mapping.

use serde_json::Value;
use wireproof_vectors::codec::CodecCase;

/// An expected document, whose schemas say how each cell is compared.
pub(super) struct Comparison<'a> {
    expected: &'a Value,
    /// A case that lists the spellings of an outcome has to tell them apart.
    tells_spellings_apart: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn of(case: &CodecCase, expected: &'a Value) -> Self {
        Self {
            expected,
            tells_spellings_apart: !case.either.is_empty(),
        }
    }

    pub(super) fn same_document(&self, actual: &Value) -> bool {
        let schemas = &self.expected["schemas"];
        let same_schema =
            |expected: &Value, actual: &Value| same_items(expected, actual, same_column);
        same_items(schemas, &actual["schemas"], same_schema)
            && self.same_rows(&schemas[0], &self.expected["rows"], &actual["rows"])
    }

    fn same_rows(&self, schema: &Value, expected: &Value, actual: &Value) -> bool {
        let columns = items(schema);
        same_items(expected, actual, |expected, actual| {
            actual
                .as_object()
                .is_some_and(|row| row.len() == columns.len())
                && columns.iter().all(|column| {
                    self.same_cell(column, cell(expected, column), cell(actual, column))
                })
        })
    }

    fn same_cell(&self, column: &Value, expected: &Value, actual: &Value) -> bool {
        match column["type"].as_str() {
            Some("list") => self.same_rows(schema_of(self.expected, column), expected, actual),
            Some("f") => same_float(expected, actual),
            Some("z") => expected == actual || self.same_in_utc(expected, actual),
            _ => expected == actual,
        }
    }

    /// Most date libraries keep an offset as a number, which has one zero.
    fn same_in_utc(&self, expected: &Value, actual: &Value) -> bool {
        let mut zeros = vec!["+00:00", "-00:00"];
        zeros.extend((!self.tells_spellings_apart).then_some("Z"));
        clock(expected, &zeros)
            .is_some_and(|expected| clock(actual, &["Z", "+00:00"]) == Some(expected))
    }
}

/// What stands before the zone, if that is one of `zones`.
fn clock<'v>(instant: &'v Value, zones: &[&str]) -> Option<&'v str> {
    zones
        .iter()
        .find_map(|zone| instant.as_str()?.strip_suffix(zone))
}

fn same_float(expected: &Value, actual: &Value) -> bool {
    let double = |value: &Value| {
        if value == "-0" {
            Some(-0.0)
        } else {
            value.as_f64()
        }
    };
    let (Some(expected), Some(actual)) = (double(expected), double(actual)) else {
        return false;
    };
    // Negative zero may lose its sign, but zero may not gain one.
    expected == actual && (expected.is_sign_negative() || actual.is_sign_positive())
}

fn same_column(expected: &Value, actual: &Value) -> bool {
    let same = |field| expected[field] == actual[field];
    let same_extent = if expected["type"] == "list" {
        same("schema")
    } else {
        // A reader that saturates at its widest integer, signed or not, reads every document rightly.
        same("size") || size_of(expected).is_none()
    };
    same("name") && same("type") && same_extent
}

fn same_items(expected: &Value, actual: &Value, same: impl Fn(&Value, &Value) -> bool) -> bool {
    let expected = items(expected);
    actual.as_array().is_some_and(|actual| {
        expected.len() == actual.len()
            && expected
                .iter()
                .zip(actual)
                .all(|(expected, actual)| same(expected, actual))
    })
}

/// A column's size, if it fits a signed 64-bit integer.
pub(super) fn size_of(column: &Value) -> Option<u64> {
    column["size"]
        .as_str()?
        .parse::<i64>()
        .ok()?
        .try_into()
        .ok()
}

/// Whether some row, at any depth, has a cell in a column that passes `test`.
pub(super) fn any_cell(document: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    let mut lists = vec![(&document["schemas"][0], &document["rows"])];
    while let Some((schema, rows)) = lists.pop() {
        for row in items(rows) {
            for column in items(schema) {
                if test(column) {
                    return true;
                }
                if column["type"] == "list" {
                    lists.push((schema_of(document, column), cell(row, column)));
                }
            }
        }
    }
    false
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn cell<'v>(row: &'v Value, column: &Value) -> &'v Value {
    &row[column["name"].as_str().unwrap_or_default()]
}

fn schema_of<'v>(document: &'v Value, list_column: &Value) -> &'v Value {
    let number = list_column["schema"]
        .as_str()
        .and_then(|digits| digits.parse::<usize>().ok());
    number
        .and_then(|number| number.checked_sub(1))
        .map_or(&Value::Null, |index| &document["schemas"][index])
}
