//! A reader and an encoder for jalapenojson 0.6, a format of typed rows with fixed-size fields.
//!
//! The format sets no limits and neither does this crate: nothing recurses, and time and memory
//! are linear in the input. Reading borrows from the input and allocates nothing on the word of a
//! count.
//!
//! | To | Use |
//! |---|---|
//! | Check a whole document | [`validate`] |
//! | Read every value, in order | [`Document::events`] |
//! | Read some values, skipping the rest | [`Document::rows`], [`Document::get`] |
//! | Read one row of a file without loading it | [`read_header`], [`Document::seek_row`] |
//! | Write a document | [`Encoder`] |
//! | Convert to and from JSON | [`json`] |
//!
//! ```
//! use wireproof_jjson::{Cell, Column, Document, Encoder, Header, Type, Value};
//!
//! let header = Header::new(vec![vec![
//!     Column::sized("id", Type::Int, 4)?,
//!     Column::sized("cur", Type::Text, 3)?,
//! ]])?;
//! let mut encoder = Encoder::new(&header);
//! for (id, currency) in [(1001, "NOK"), (7, "EUR")] {
//!     encoder.value(Value::Int(id))?;
//!     encoder.value(Value::Text(currency))?;
//!     encoder.end_row()?;
//! }
//! let bytes = encoder.finish()?.to_vec()?;
//! assert_eq!(bytes, b"0.6\n#id:i:4 #cur:s:3\n2\n1001NOK\n7\0\0\0EUR\n");
//!
//! let document = Document::open(&bytes)?;
//! let cell = document.rows()?.row(1)?.get("cur")?;
//! assert!(matches!(cell, Cell::Value(Value::Text("EUR"))));
//! # Ok::<(), wireproof_jjson::Error>(())
//! ```

mod cursor;
mod date;
mod document;
mod encoded;
mod encoder;
mod error;
mod events;
mod field;
mod header;
pub mod json;
mod lazy;
mod number;
mod row_layout;
mod schema;
mod seek;
mod value;

pub use date::{Date, Time, Zone};
pub use document::Document;
pub use encoded::Encoded;
pub use encoder::Encoder;
pub use error::{Code, Error, Result};
pub use events::{Event, Events};
pub use header::Header;
pub use lazy::{Cell, Cells, Row, RowIter, Rows};
pub use schema::{Column, Kind, Schema, Size};
pub use seek::read_header;
pub use value::{Type, Value};

/// The version of the format that this crate reads and writes.
pub const VERSION: &str = "0.6";

/// Reads every value of a document, and fails at the first fault.
pub fn validate(bytes: &[u8]) -> Result<()> {
    Document::open(bytes)?.validate()
}

/// Reads a document and writes it again, without leading zeros and with NUL after each break.
pub fn recode(bytes: &[u8]) -> Result<Vec<u8>> {
    let document = Document::open(bytes)?;
    let mut encoder = Encoder::new(document.header());
    for event in document.events() {
        match event? {
            Event::RowStart => {}
            Event::Value { value, .. } => encoder.value(value)?,
            Event::ListStart { .. } => encoder.begin_list()?,
            Event::ListEnd => encoder.end_list()?,
            Event::RowEnd => encoder.end_row()?,
        }
    }
    encoder.finish()?.into_vec()
}
