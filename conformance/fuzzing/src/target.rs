//! The registry of fuzz targets.

use std::sync::OnceLock;

use wireproof_vectors::{Case, Format, builtin_cases};

use crate::{Bounds, Probe, oracles, seeds};

/// An oracle, with all that a fuzzer needs to know about it.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// `FORMAT_PROPERTY`, which is also its name in `fuzz/`.
    pub name: &'static str,
    /// The format whose cases seed it.
    pub format: Format,
    /// Judges one input, and panics on a finding. It must be deterministic.
    pub oracle: fn(&[u8], &mut Probe),
    /// Makes starting inputs from the format's cases.
    pub seeds: fn(&[Case]) -> Vec<Vec<u8>>,
    /// The longest input worth trying. Longer ones are cut to this.
    pub max_len: usize,
    /// What one input may cost.
    pub bounds: Bounds,
}

impl Target {
    /// A target that feeds its input to a generator, and so is seeded with entropy. Set `seeds`
    /// for one that reads its input as it is.
    pub const fn new(name: &'static str, format: Format, oracle: fn(&[u8], &mut Probe)) -> Self {
        Self {
            name,
            format,
            oracle,
            seeds: |_| seeds::entropy(0).take(64).collect(),
            max_len: 4096,
            bounds: Bounds::DEFAULT,
        }
    }

    /// Every target.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [
            oracles::tdbin::TARGETS,
            oracles::tsvz::TARGETS,
            oracles::jjson::TARGETS,
        ]
        .into_iter()
        .flatten()
    }

    /// The target with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|target| target.name == name)
    }

    /// Runs the oracle on one input, without the bounds that a [`crate::Harness`] adds.
    pub fn judge(&self, input: &[u8], probe: &mut Probe) {
        let input = &input[..input.len().min(self.max_len)];
        probe.begin(input.len());
        (self.oracle)(input, probe);
    }

    /// Its distinct starting inputs, made from the built-in cases of its format.
    pub fn starting_inputs(&self) -> Vec<Vec<u8>> {
        static CASES: [OnceLock<Vec<Case>>; Format::ALL.len()] = [const { OnceLock::new() }; _];
        let load = || builtin_cases(self.format).expect("the built-in cases load");
        let mut inputs = (self.seeds)(CASES[self.format as usize].get_or_init(load));
        inputs.retain(|input| input.len() <= self.max_len);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}
