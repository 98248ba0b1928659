//! What a campaign is asked to do.

use std::num::NonZeroU32;
use std::path::PathBuf;

use globset::Glob;
use wireproof_runner::Shard;

/// What a campaign is asked to do.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The targets to run. With none, all run that are not `on-request`.
    pub targets: Vec<Glob>,
    /// The share of those to take.
    pub shard: Option<Shard>,
    /// The cargo-fuzz folder, or the project above it.
    pub dir: PathBuf,
    /// Where the corpora are kept, if not in the fuzz folder.
    pub corpus: Option<PathBuf>,
    /// Where findings are saved, if not in the fuzz folder.
    pub findings: Option<PathBuf>,
    /// By default the address sanitizer, if a compiler has it.
    pub sanitizer: Option<Sanitizer>,
    /// Whether to build without optimisation.
    pub dev: bool,
    /// Seconds of fuzzing.
    pub time: NonZeroU32,
    /// How many fuzzers run at once.
    pub jobs: usize,
    /// What the fuzzers' seeds derive from.
    pub seed: u32,
    /// Seconds for one input.
    pub timeout: NonZeroU32,
    /// MiB for one fuzzer.
    pub memory: NonZeroU32,
}

impl Settings {
    /// The limit of ClusterFuzzLite, so that a finding here is one there.
    pub const TIMEOUT: NonZeroU32 = NonZeroU32::new(25).unwrap();
    /// That of ClusterFuzzLite too.
    pub const MEMORY: NonZeroU32 = NonZeroU32::new(2560).unwrap();
}

/// What the targets are built with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sanitizer {
    /// AddressSanitizer, which needs a nightly compiler.
    Address,
    /// No sanitizer.
    None,
}

impl Sanitizer {
    /// Its name for cargo-fuzz, and in the report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::None => "none",
        }
    }
}
