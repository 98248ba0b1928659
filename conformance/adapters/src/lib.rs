//! The references, speaking the adapter protocol.
//!
//! They stand apart from the judge, so that a reference can be rebuilt, or mutated, without it.
//!
//! ```
//! use wireproof_vectors::Format;
//!
//! let request = br#"{"id":1,"op":"check","hex":"302e36"}"#;
//! let mut reply = Vec::new();
//! wireproof_adapters::serve(Format::Jjson, None, &request[..], &mut reply)?;
//! assert!(reply.starts_with(br#"{"id":1,"reject":"#));
//! # Ok::<(), std::io::Error>(())
//! ```

mod jjson;
mod protocol;
mod tdbin;
mod tsvz;

use std::io::{self, BufRead, Write};

use wireproof_vectors::{Draft, Format};

use protocol::converse;

/// The longest answer. A short request can ask for far more, and a reply is copied on its way out.
const LONGEST_ANSWER: usize = 32 << 20;

/// Answers each line of `requests` until it ends. Only TSVZ has a `draft`, by default the original.
pub fn serve(
    format: Format,
    draft: Option<Draft>,
    requests: impl BufRead,
    replies: impl Write,
) -> io::Result<()> {
    match format {
        Format::Tsvz => converse(tsvz::Tsvz::new(draft), requests, replies),
        Format::Tdbin => converse(tdbin::Tdbin::default(), requests, replies),
        Format::Jjson => converse(jjson::Jjson, requests, replies),
    }
}
