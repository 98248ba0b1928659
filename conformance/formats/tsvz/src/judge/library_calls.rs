//! A scenario's steps as the calls that a library offers.

use super::derived::adapt;
use super::library::{OPS, Request};
use super::operation;
use crate::record::{self, Dialect, Row, marker_name};
use crate::scenario::{Status, Step, Text};
use serde_json::json;

/// The requests that stand for an operation, or why none can.
pub(super) fn requests(step: &Step, dialect: Dialect) -> Result<Vec<Request>, String> {
    let no_call = || super::NEEDS_TOOL.to_owned();
    let name = operation::name(step).unwrap_or_default();
    if step.expectations().any(|expect| expect.statuses() == [2]) {
        return Err(no_call());
    }
    let arguments = operation::arguments(step);
    // Each row comes with whether its key names a marker.
    let rows: Vec<(bool, Row)> = if operation::is_bulk(step) {
        let input = step.stdin.clone().unwrap_or_default().to_vec();
        // What these mean on standard input is the tool's choice, which we can't make for it.
        let has = |piece: &str| memchr::memmem::find(&input, piece.as_bytes()).is_some();
        if ["\r", "\0", "<CR>", "<NUL>", "\u{feff}"]
            .into_iter()
            .any(has)
        {
            return Err(no_call());
        }
        let is_marker = |line: &[u8]| {
            line.split(|&byte| byte == dialect.delimiter)
                .next()
                .and_then(marker_name)
                .is_some()
        };
        let counts = |line: &&[u8]| is_marker(line) || !(line.is_empty() || line.starts_with(b"#"));
        record::lines(&input)
            .filter(counts)
            .map(|line| (is_marker(line), dialect.split(line)))
            .collect()
    } else {
        let rows = if matches!(name.as_str(), "get" | "delete") {
            arguments.iter().map(|key| vec![key.clone()]).collect()
        } else {
            vec![arguments.clone()]
        };
        rows.into_iter()
            .filter(|row| !row.is_empty())
            .map(|row| (marker_name(&row[0]).is_some(), row))
            .collect()
    };
    let request = |(is_marker, row): (bool, Row)| {
        let mut values: Vec<String> = row
            .into_iter()
            .map(String::from_utf8)
            .collect::<Result<_, _>>()
            .map_err(|_| "has text that JSON cannot carry")?;
        let key = values.remove(0);
        Ok(match name.as_str() {
            // §20.2.1 gives `get` and `delete` their own ways with white space, which a library need not share.
            "get" | "delete" if key.ends_with([' ', '\t']) => return Err(no_call()),
            "get" => ("get", json!({"key": key})),
            "delete" if is_marker => ("mark", json!({"marker": key, "values": []})),
            _ if is_marker => ("mark", json!({"marker": key, "values": values})),
            _ if name == "delete" || values.is_empty() => ("delete", json!({"key": key})),
            _ => ("set", json!({"key": key, "values": values})),
        })
    };
    match (name.as_str(), OPS.into_iter().find(|&op| op == name)) {
        ("get" | "set" | "append" | "delete", _) if !rows.is_empty() => {
            rows.into_iter().map(request).collect()
        }
        ("read" | "verify" | "clear" | "scrub", Some(op)) if arguments.is_empty() => {
            Ok(vec![(op, json!({}))])
        }
        _ => Err(no_call()),
    }
}

/// Leaves only the expectations that a call can meet: it has no streams, and one way to fail.
pub(super) fn as_call(step: &mut Step) {
    let is_verify = operation::is_one_of(step, &["verify"]);
    adapt(step, |expect| {
        let as_reply = |&status: &u8| match status {
            2 => 1,
            3 => 0,
            other => other,
        };
        expect.status = expect
            .status
            .is_some()
            .then(|| Status::OneOf(expect.statuses().iter().map(as_reply).collect()));
        expect.stderr = None;
        if is_verify {
            (expect.rows, expect.rows_begin, expect.stdout) = (None, None, None);
        }
        // A refusal carries no rows.
        if expect.statuses() == [1] {
            (expect.rows, expect.rows_begin, expect.stdout) = (None, None, Some(Text::anything()));
        }
    });
}
