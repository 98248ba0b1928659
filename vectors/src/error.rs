//! Why a case file or a catalogue did not load.

use std::ops::Range;

/// A fault in a case file or a catalogue, with its place.
#[derive(Debug, thiserror::Error)]
#[error("{path}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct LoadError {
    /// One of `unreadable`, `syntax`, `invalid`, `repeated-id`, `unknown-rule`, `unknown-open-point`.
    pub code: &'static str,
    /// The file.
    pub path: String,
    /// The line, from 1, where the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl LoadError {
    pub(crate) fn new(
        code: &'static str,
        path: &str,
        line: Option<usize>,
        message: impl ToString,
    ) -> Self {
        Self {
            code,
            path: path.to_owned(),
            line,
            message: message.to_string(),
        }
    }

    pub(crate) fn syntax(path: &str, text: &str, error: &toml::de::Error) -> Self {
        let line = |span: Range<usize>| {
            text.bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count()
                + 1
        };
        Self::new("syntax", path, error.span().map(line), error.message())
    }
}
