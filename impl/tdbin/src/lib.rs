//! A reference implementation of TDBIN, driven by a `.td` schema at run time.
//!
//! It serves the whole schema language and both layouts. No input makes it panic, and none makes
//! it allocate past its [`Limits`]: the verifier adds up what a value would take before any of it
//! is built. Each [`Error`] has a stable code, a position and the rule that was broken.
//!
//! ```
//! use serde_json::json;
//! use wireproof_tdbin::{Code, Codec, Layout, View, Wire};
//!
//! let codec = Codec::new("type User { id: Int, name: String }", "User", Layout::Rows)?;
//! let user = codec.from_json(&json!({"id": 7, "name": "Ada"}))?;
//! let body = codec.encode(&user)?;
//! assert_eq!(codec.decode(&body)?, user);
//!
//! // Verify once, then read in place.
//! let verified = codec.verify(&body)?;
//! assert!(matches!(verified.root().field("name"), Some(View::String("Ada"))));
//!
//! let frame = codec.write(Wire::Packed, &[user])?;
//! let error = codec.read(Wire::Packed, &frame[..frame.len() - 1]).unwrap_err();
//! assert_eq!((error.code(), error.rule()), (Code::LengthMismatch, Some("TDBIN-MSG-FRAME")));
//! # Ok::<(), wireproof_tdbin::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read and write messages | [`Codec`], [`Value`], [`json`] |
//! | Read a field in place | [`Codec::verify`], [`View`] |
//! | See where fields lie | [`Codec::types`], [`layout`] |
//! | Look inside a message | [`explain()`], [`survey`], [`pointer`](mod@pointer) |
//! | Work without a schema | [`frame`], [`pack`], [`verify_structure`] |
//! | Evolve a schema | [`compat`], [`manifest`], [`Codec::with_manifest`] |

mod arena;
mod body;
mod codec;
mod column_budget;
pub mod compat;
mod cost;
mod decimal;
mod decode;
mod delta;
mod encode;
mod error;
mod explain;
pub mod frame;
pub mod json;
pub mod layout;
pub mod limits;
pub mod manifest;
pub mod pack;
pub mod pointer;
mod syntax;
mod value;
mod verify;
mod view;
mod wire;

pub use codec::Codec;
pub use decimal::Decimal;
pub use error::{Code, Error, Position, Result};
pub use explain::{Explanation, explain};
pub use layout::Layout;
pub use limits::Limits;
pub use syntax::Schema;
pub use value::Value;
pub use verify::{Object, Role, Verified, survey, verify_structure};
pub use view::{Fields, Items, ListView, View};
pub use wire::Wire;
