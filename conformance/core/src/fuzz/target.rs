//! A fuzz target for a reference.

use wireproof_vectors::{Case, Format};

use super::{Bounds, Probe, seeds};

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

    /// Runs the oracle on one input, without the bounds that a harness adds.
    pub fn judge(&self, input: &[u8], probe: &mut Probe) {
        let input = &input[..input.len().min(self.max_len)];
        probe.begin(input.len());
        (self.oracle)(input, probe);
    }

    /// Its distinct starting inputs, made from the stored cases of its format.
    pub fn starting_inputs(&self, cases: &[Case]) -> Vec<Vec<u8>> {
        let mut inputs = (self.seeds)(cases);
        inputs.retain(|input| input.len() <= self.max_len);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}
