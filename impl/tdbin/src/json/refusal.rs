//! How a refusal of JSON text is worded and placed.

use std::fmt::Display;

use crate::error::{Code, Error, Position};

/// A value that does not fit its type.
pub(super) struct Misfit {
    pub message: String,
    /// The steps from the value up to the root, such as `.name` and `[2]`.
    pub steps: Vec<String>,
}

impl From<Misfit> for Error {
    fn from(Misfit { message, steps }: Misfit) -> Self {
        let path = String::from_iter(steps.into_iter().rev());
        Self::at_path(Code::BadValue, &format!("${path}"), message)
    }
}

/// The start of a text, quoted and escaped so that it is safe to print.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub(super) fn not_utf8(valid: &[u8]) -> Error {
    let lines = valid.split(|&byte| byte == b'\n');
    let column = lines.clone().next_back().map_or(0, <[u8]>::len) + 1;
    bad_json(lines.count(), column, "it is not UTF-8")
}

pub(super) fn bad_syntax(text: &str, error: &serde_json::Error) -> Error {
    let (line, column) = (error.line(), error.column());
    let problem = error.to_string();
    let problem = problem.trim_end_matches(&format!(" at line {line} column {column}"));
    let faulty = text.lines().nth(line.saturating_sub(1));
    let message = match faulty.and_then(|it| it.get(column.saturating_sub(1)..)) {
        _ if text.trim().is_empty() => "it is empty".to_owned(),
        Some(rest) if error.is_syntax() => format!("{problem}, at {}", excerpt(rest)),
        _ => problem.to_owned(),
    };
    bad_json(line, column, message)
}

fn bad_json(line: usize, column: usize, message: impl Display) -> Error {
    let position = Position::Source {
        line: line as u32,
        column: column.max(1) as u32,
    };
    let message = format_args!("bad JSON: {message}");
    Error::new(Code::BadValue, position, message)
}
