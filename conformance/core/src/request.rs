//! A request as a library sees it, and what the library may answer.

use std::collections::HashMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

/// The longest answer of a reference. A short request can ask for far more, and a reply is copied on its way out.
pub const LONGEST_ANSWER: usize = 32 << 20;

/// The JSON text for `ok`, or why there is none.
pub type Answer = Result<String, Refusal>;

/// Why a request has no value. `?` turns any error into a [`Self::Reject`].
#[derive(Debug)]
pub enum Refusal {
    /// The implementation refuses the input.
    Reject {
        /// What it says.
        message: String,
        /// Its stable name for the error, if it has one.
        code: Option<&'static str>,
    },
    /// The request could not be put to it. A malformed request must not pass for a refused input.
    Unsupported(String),
}

impl Refusal {
    /// A refusal of the input, with a stable code.
    pub fn reject(message: impl Display, code: &'static str) -> Self {
        let (message, code) = (message.to_string(), Some(code));
        Self::Reject { message, code }
    }

    /// The request cannot be put to the implementation.
    pub fn unsupported(reason: impl Display) -> Self {
        Self::Unsupported(reason.to_string())
    }
}

impl<E: Display> From<E> for Refusal {
    fn from(error: E) -> Self {
        let (message, code) = (error.to_string(), None);
        Self::Reject { message, code }
    }
}

/// The answer that holds this value.
pub fn ok(value: impl Serialize) -> Answer {
    serde_json::to_string(&value).map_err(Refusal::unsupported)
}

/// Bytes as an answer.
#[derive(Debug)]
pub struct Hex<T>(pub T);

impl<T: AsRef<[u8]>> Serialize for Hex<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex_of(self.0.as_ref()))
    }
}

/// Several times quicker than `hex::encode`, which goes by characters.
pub fn hex_of(bytes: &[u8]) -> String {
    let mut digits = vec![0; 2 * bytes.len()];
    hex::encode_to_slice(bytes, &mut digits).expect("there are two digits for each byte");
    String::from_utf8(digits).expect("digits are text")
}

/// The fields of a request, each left as text until it is asked for.
#[derive(Deserialize)]
pub struct Request<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

impl<'a> Request<'a> {
    /// The JSON text of a field, at any depth.
    pub fn text(&self, name: &str) -> Result<&'a str, Refusal> {
        let value = self.0.get(name).map(|value| value.get());
        value.ok_or_else(|| Refusal::unsupported(format!("the request has no `{name}`")))
    }

    /// A field. An absent one reads as `null`, so an `Option` makes it optional.
    pub fn field<T: Deserialize<'a>>(&self, name: &str) -> Result<T, Refusal> {
        match self.text(name) {
            Ok(text) => serde_json::from_str(text).map_err(|error| malformed(name, error)),
            Err(absent) => serde_json::from_str("null").or(Err(absent)),
        }
    }

    /// The bytes in `hex`.
    pub fn bytes(&self) -> Result<Vec<u8>, Refusal> {
        hex::decode(self.field::<String>("hex")?).map_err(|error| malformed("hex", error))
    }
}

fn malformed(name: &str, error: impl Display) -> Refusal {
    Refusal::unsupported(format!("`{name}`: {error}"))
}
