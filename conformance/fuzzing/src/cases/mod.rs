//! Generated cases, in the shape of stored ones: an input with the outcomes that the text allows.
//!
//! A generator is a total function of its entropy, in which a zero byte means "absent" or "plain",
//! so that lowering the entropy shrinks the case. A case lists only the rules that it really
//! involves, the most unusual first, because a finding is named after the first.
//!
//! ```
//! use wireproof_fuzzing::cases::{Options, case};
//! use wireproof_vectors::Format;
//!
//! let plainest = case(Format::Jjson, &[], &Options::default());
//! assert_eq!(plainest.rules, ["JJSON-LAYOUT"]);
//! ```

pub(crate) mod dice;
mod jjson;
mod tdbin;
mod tsvz;

use arbitrary::Unstructured;
use wireproof_vectors::{Body, Case, Class, Draft, Format, Level};

/// What is known of the subject, so that few cases are wasted on it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// TSVZ: the only draft whose answers pass.
    pub draft: Option<Draft>,
    /// TSVZ: the subject is a library behind an adapter.
    pub adapter: bool,
    /// The ops or optional features that the subject offers.
    pub features: Vec<String>,
    /// TDBIN: the subject takes only the published schemas.
    pub published_only: bool,
}

impl Options {
    /// Whether the subject offers this op or feature.
    pub fn offers(&self, feature: &str) -> bool {
        self.features.iter().any(|offered| offered == feature)
    }
}

/// The case that `entropy` stands for.
pub fn case(format: Format, entropy: &[u8], options: &Options) -> Case {
    let u = &mut Unstructured::new(entropy);
    match format {
        Format::Jjson => jjson::case(u, options),
        Format::Tdbin => tdbin::case(u, options),
        Format::Tsvz => tsvz::case(u, options),
    }
}

/// Wraps a generated body. The fuzzer names the case if it becomes a finding.
fn generated(format: Format, class: Class, rules: &[&str], why: &str, body: Body) -> Case {
    Case {
        id: format!("{format}/fuzz/generated"),
        format,
        class,
        level: Level::Must,
        rules: rules.iter().map(|&rule| rule.to_owned()).collect(),
        why: why.to_owned(),
        open: None,
        body,
        origin: None,
    }
}
