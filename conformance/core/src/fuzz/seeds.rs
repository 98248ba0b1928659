//! Starting inputs.

use std::io;
use std::path::Path;

use wireproof_vectors::Case;
use wireproof_vectors::codec::CodecCase;

/// A fuzzer finds the rest of a family by itself.
const MEMBERS_PER_FAMILY: usize = 3;

/// Endless reproducible inputs for a generator, of 16 to 2,048 bytes.
pub fn entropy(seed: u64) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(move || {
        let mut bytes = vec![0; 16 << rng.u8(..8)];
        rng.fill(&mut bytes);
        bytes
    })
}

/// The bodies of the cases for a codec.
pub fn codec_cases(cases: &[Case]) -> impl Iterator<Item = &CodecCase> {
    cases.iter().filter_map(|case| case.body.codec())
}

/// The bytes that a case reads, or the first few members of its family.
pub fn inputs_of(case: &CodecCase) -> impl Iterator<Item = Vec<u8>> {
    case.members()
        .take(MEMBERS_PER_FAMILY)
        .map(|member| member.input)
}

/// The bytes that the cases for a codec read.
pub fn codec_inputs(cases: &[Case]) -> Vec<Vec<u8>> {
    codec_cases(cases).flat_map(inputs_of).collect()
}

/// Writes inputs as the files of a corpus folder.
pub fn write(folder: &Path, inputs: &[Vec<u8>]) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut numbered = inputs.iter().enumerate();
    numbered.try_for_each(|(n, input)| std::fs::write(folder.join(format!("seed-{n}")), input))
}
