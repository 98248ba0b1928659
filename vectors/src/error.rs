//! Why a case file or a catalogue did not load.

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

    /// The fault that a TOML parser found in `text`.
    pub fn syntax(path: &str, text: &str, error: &toml::de::Error) -> Self {
        let split = error
            .span()
            .and_then(|span| text.split_at_checked(span.start));
        let line = split.map(|(before, _)| before.matches('\n').count() + 1);
        // The character at fault may pass for a space or a quote in an editor.
        let found = split.and_then(|(_, after)| after.chars().next());
        let message = match found.filter(|found| !found.is_ascii()) {
            Some(found) => format!("{}, found U+{:04X}", error.message(), u32::from(found)),
            None => error.message().to_owned(),
        };
        Self::new("syntax", path, line, message)
    }
}
