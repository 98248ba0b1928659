//! What a campaign is asked to do.

use std::num::NonZeroU32;
use std::path::PathBuf;

use globset::Glob;
use wireproof_runner::Shard;

use crate::Mistake;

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
    /// The Cargo features of the fuzz package to turn on.
    pub features: Vec<String>,
    /// Whether to turn on all of them.
    pub all_features: bool,
    /// Whether to turn off the default ones.
    pub no_default_features: bool,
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
    /// More options for libFuzzer, each as `-NAME=VALUE`.
    pub libfuzzer: Vec<String>,
    /// Whether to measure the lines that the corpora reach.
    pub coverage: bool,
    /// What is built in for a target. It is asked only of a fuzz folder that sets `presets`.
    pub presets: fn(&str) -> Option<Preset>,
}

/// Starting inputs and a length that the caller knows for a target.
#[derive(Clone, Debug)]
pub struct Preset {
    /// The starting inputs.
    pub seeds: Vec<Vec<u8>>,
    /// The longest input worth making.
    pub max_len: usize,
}

impl Settings {
    /// The limit of ClusterFuzzLite, so that a finding here is one there.
    pub const TIMEOUT: NonZeroU32 = NonZeroU32::new(25).unwrap();
    /// That of ClusterFuzzLite too.
    pub const MEMORY: NonZeroU32 = NonZeroU32::new(2560).unwrap();

    /// The options for features, which cargo-fuzz and `wireproof campaign` spell alike.
    pub(crate) fn feature_options(&self, required: &[String]) -> Vec<String> {
        // cargo-fuzz refuses the other two beside `--all-features`, which covers them.
        if self.all_features {
            return vec!["--all-features".to_owned()];
        }
        let features = [&self.features, required].concat().join(",");
        let options = [
            (!features.is_empty(), "--features".to_owned()),
            (!features.is_empty(), features),
            (self.no_default_features, "--no-default-features".to_owned()),
        ];
        options
            .into_iter()
            .filter_map(|(is_set, option)| is_set.then_some(option))
            .collect()
    }

    /// The value that was last passed on for one of libFuzzer's options.
    pub(crate) fn libfuzzer_value(&self, name: &str) -> Option<&str> {
        let prefix = format!("-{name}=");
        self.libfuzzer
            .iter()
            .rev()
            .find_map(|option| option.strip_prefix(&prefix))
    }

    /// Refuses an option that libFuzzer would ignore, or that would blind the campaign.
    pub(crate) fn check_libfuzzer(&self) -> Result<(), Mistake> {
        for option in &self.libfuzzer {
            let name = option
                .strip_prefix('-')
                .and_then(|option| option.split_once('='));
            let advice = match name
                .map(|(name, _)| name)
                .filter(|name| !name.starts_with('-'))
            {
                None => "libFuzzer's options have the form -NAME=VALUE",
                Some("max_total_time") => "use --time",
                Some("fork" | "jobs" | "workers") => "use --jobs",
                Some("seed") => "use --seed",
                Some("timeout") => "use --timeout",
                Some("rss_limit_mb") => "use --memory",
                Some("artifact_prefix" | "exact_artifact_path") => "use --findings",
                Some("merge" | "set_cover_merge" | "minimize_crash" | "cleanse_crash") => {
                    "a campaign prunes and minimises by itself"
                }
                Some(
                    "verbosity"
                    | "print_final_stats"
                    | "close_fd_mask"
                    | "error_exitcode"
                    | "timeout_exitcode"
                    | "ignore_remaining_args"
                    | "help",
                ) => "a campaign reads libFuzzer's log and status, and needs them as they are",
                Some(_) => continue,
            };
            return Err(Mistake(format!("`{option}` cannot be passed on: {advice}")));
        }
        Ok(())
    }
}

wireproof_vectors::vocabulary! {
    /// What the targets are built with, by its name for cargo-fuzz.
    Sanitizer {
        /// AddressSanitizer, which needs a nightly compiler.
        Address = "address",
        /// No sanitizer.
        None = "none",
    }
}
