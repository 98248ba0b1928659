//! What the generators and the fuzz targets of every suite share.

pub mod agreement;
mod bounds;
mod choose;
mod finding;
mod probe;
pub mod seeds;
mod target;
mod values;
mod watch;

use serde::{Deserialize, Serialize};
use wireproof_vectors::Draft;
use wireproof_vectors::codec::CodecCase;

use crate::Subject;
pub use arbitrary::Unstructured;
pub use bounds::{Bounds, Heap, Meter};
pub use choose::Choose;
pub use finding::{finding, finding_id, names_findings};
pub use probe::Probe;
pub use target::Target;
pub use values::{Change, ValueKind};
pub use watch::{Hit, Watch};

/// The environment variable that names the file in which a fuzz target keeps its [`Stats`].
pub const STATS_VARIABLE: &str = "WIREPROOF_FUZZ_STATS";

/// What the inputs of one process amounted to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// The inputs judged.
    pub inputs: u64,
    /// Those that were useful.
    pub useful: u64,
    /// The rules that they exercised.
    pub rules: Vec<String>,
}

/// What is known of the subject, so that few cases are wasted on it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The only draft whose answers pass.
    pub draft: Option<Draft>,
    /// The subject is a library, where it could have been a command-line tool.
    pub adapter: bool,
    /// The ops or optional features that the subject offers.
    pub features: Vec<String>,
    /// The subject takes only the published schemas.
    pub published_only: bool,
    /// The only types that cases may be about, each as a case with nothing else in it; or none.
    pub own_types: Vec<CodecCase>,
}

/// A user's schema, whose types are to be fuzzed.
#[derive(Clone, Debug)]
pub struct OwnSchema {
    /// The content of its file.
    pub text: Vec<u8>,
    /// The types of the messages; without any, the suite chooses.
    pub roots: Vec<String>,
    /// The number of their layout.
    pub layout: u8,
}

impl Options {
    /// The options that follow from what a subject offers.
    pub fn of(subject: &Subject) -> Self {
        Self {
            draft: subject.draft,
            features: subject.features.clone(),
            ..Self::default()
        }
    }

    /// Whether the subject offers this op or feature.
    pub fn offers(&self, feature: &str) -> bool {
        self.features.iter().any(|offered| offered == feature)
    }
}
