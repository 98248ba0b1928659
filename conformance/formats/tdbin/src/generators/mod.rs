//! Random TDBIN schemas and values, valid by construction; changes to schemas; pointer graphs.
//!
//! [`crate::cases`] builds on these for unusual spellings of a message, and for aimed faults.
//!
//! ```
//! use arbitrary::Unstructured;
//! use wireproof_suite_tdbin::generators::{ROOT, schema, value};
//! use wireproof_tdbin::{Codec, Layout};
//!
//! let u = &mut Unstructured::new(b"any entropy at all, as much or as little as there is");
//! let codec = Codec::new(&schema(u).source, ROOT, Layout::Columns)?;
//! let message = value(u, codec.types()).expect("a generated schema has values");
//! assert_eq!(codec.decode(&codec.encode(&message)?)?, message);
//! # Ok::<(), wireproof_tdbin::Error>(())
//! ```

mod design;
mod evolve;
mod graph;
mod planned;
mod rules;
mod scalars;
mod source;
mod values;

use arbitrary::Unstructured;

pub use design::Design;
pub use graph::{Graph, Traversal};
pub use planned::planned_schema;
pub use rules::value_rules;
pub use source::{ROOT, Source};
pub use values::value;

/// A schema whose root is [`ROOT`]. It is valid at both layouts, and all its defaults are finite.
pub fn schema(u: &mut Unstructured<'_>) -> Source {
    Design::new(u).spell(u)
}
