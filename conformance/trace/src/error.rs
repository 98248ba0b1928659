//! Why a trace could not be made.

use std::path::Path;

use wireproof_vectors::LoadError;

/// An input that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {message}")]
pub struct Error {
    /// `unreadable`, `unwritable`, `invalid`, `no-rules`, or `usage` for options that contradict the inputs.
    pub code: &'static str,
    /// The file or option at fault, with a line where there is one.
    pub path: String,
    /// What is wrong.
    pub message: String,
}

impl Error {
    pub(crate) fn new(code: &'static str, path: impl AsRef<Path>, message: impl ToString) -> Self {
        Self {
            code,
            path: path.as_ref().display().to_string(),
            message: message.to_string(),
        }
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let line = error.line.map(|line| format!(":{line}"));
        Self::new(
            "invalid",
            error.path + &line.unwrap_or_default(),
            error.message,
        )
    }
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::new("unreadable", path, error))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new(
            "unreadable",
            path,
            "it is neither UTF-8 nor, by a byte-order mark, UTF-16",
        )),
    }
}

pub(crate) fn parse_toml<T: serde::de::DeserializeOwned>(
    path: &Path,
    text: &str,
) -> Result<T, Error> {
    let path = path.display().to_string();
    Ok(toml::from_str(text).map_err(|error| LoadError::syntax(&path, text, &error))?)
}
