//! Generated cases, in the shape of stored ones: an input with the outcomes that the text allows.
//!
//! ```
//! use wireproof_fuzzing::cases::{Options, case};
//! use wireproof_vectors::Format;
//!
//! let plainest = case(Format::Jjson, &[], &Options::default());
//! assert_eq!(plainest.rules, ["JJSON-LAYOUT"]);
//! ```

use wireproof_core::fuzz::Unstructured;
use wireproof_vectors::{Case, Format};

pub use wireproof_core::fuzz::Options;

/// The case that `entropy` stands for. Fewer and lower bytes give a plainer one.
pub fn case(format: Format, entropy: &[u8], options: &Options) -> Case {
    wireproof_harness::suite(format).generate(&mut Unstructured::new(entropy), options)
}
