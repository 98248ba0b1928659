#![doc = include_str!("../README.md")]

mod formats;
mod tests;

pub use formats::*;
pub use tests::Tests;
pub use wireproof_core::{Hex, Implementation, Library, Refusal, Request, Suite};
pub use wireproof_vectors::{Draft, Format};
