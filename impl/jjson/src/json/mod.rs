//! Documents as JSON, at any depth.
//!
//! The *mapping* keeps everything: an object of `schemas` and `rows`, with integers as decimal
//! strings and bytes as hex. *Plain* JSON is just an array of objects, from which types and sizes
//! are worked out.
//!
//! ```
//! use wireproof_jjson::json;
//!
//! let bytes = json::encode_any(br#"[{"id": 7, "cur": "NOK"}]"#)?.to_vec()?;
//! assert_eq!(bytes, b"0.6\n#id:i:1 #cur:s:3\n1\n7NOK\n");
//! assert!(json::decode(&bytes)?.ends_with(r#""rows":[{"id":"7","cur":"NOK"}]}"#));
//! # Ok::<(), wireproof_jjson::Error>(())
//! ```

mod import;
mod infer;
mod print;
mod tape;

pub use print::Printer;

use crate::{Code, Document, Encoded, Error, Result};
use tape::{Shape, Tape};

const MAPPING: &str = r#"an object with "schemas" and "rows""#;

/// Reads a whole document and returns its mapping, on one line.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let document = Document::open(bytes)?;
    let mut text = Vec::new();
    Printer::new(&mut text)
        .document(&document)
        .map_err(|error| {
            let not_a_refusal =
                |error: std::io::Error| Error::new(Code::TooLarge, error.to_string());
            error.downcast().unwrap_or_else(not_a_refusal)
        })?;
    String::from_utf8(text).map_err(|_| Code::Utf8.into())
}

/// Encodes the mapping of a document. Integers and sizes may also be JSON numbers.
pub fn encode(json: &[u8]) -> Result<Encoded> {
    import::mapping(Tape::parse(json)?.root(), MAPPING)
}

/// Encodes a mapping, or a plain array of objects.
///
/// In plain JSON a column of whole numbers becomes `i`, one of other numbers `f`, one of booleans
/// `y`, and one of arrays of objects a list. Strings become `s`, or a date type if each is a date
/// of that type in its trimmed form. A column is as wide as its longest value.
pub fn encode_any(json: &[u8]) -> Result<Encoded> {
    let tape = Tape::parse(json)?;
    match tape.root() {
        rows if rows.shape() == Shape::Array => import::rows(&infer::header(rows)?, rows),
        mapping => import::mapping(mapping, &format!("an array of rows, or {MAPPING}")),
    }
}
