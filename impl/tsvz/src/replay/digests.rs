//! The running digests that checksum markers arm and verify.

use std::path::PathBuf;

use sha2::Digest as _;

/// A segment whose digest is not the one that its closing marker states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The part that holds the closing marker.
    pub part: PathBuf,
    /// The marker's line in that part, from 1.
    pub line: u64,
    /// The algorithm, in lower case.
    pub algorithm: &'static str,
    /// The marker's value, in lower case.
    pub expected: String,
    /// The digest of the segment.
    pub computed: String,
}

pub(super) enum Accumulator {
    Crc32(crc32fast::Hasher),
    Crc32c(u32),
    Sha256(sha2::Sha256),
    Blake3(Box<blake3::Hasher>),
}

impl Accumulator {
    /// A fresh accumulator, if `key` is the checksum marker of an implemented algorithm.
    pub fn for_marker(key: &str) -> Option<Self> {
        let key = key.to_ascii_lowercase();
        match key.strip_prefix("#_checksum_")?.strip_suffix("_#")? {
            "crc32" => Some(Self::Crc32(crc32fast::Hasher::new())), // §15.2
            "crc32c" => Some(Self::Crc32c(0)),
            "sha256" => Some(Self::Sha256(sha2::Sha256::new())),
            "blake3" => Some(Self::Blake3(Box::default())),
            _ => None,
        }
    }

    pub fn algorithm(&self) -> &'static str {
        match self {
            Self::Crc32(_) => "crc32",
            Self::Crc32c(_) => "crc32c",
            Self::Sha256(_) => "sha256",
            Self::Blake3(_) => "blake3",
        }
    }

    fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Crc32(state) => state.update(bytes),
            Self::Crc32c(state) => *state = crc32c::crc32c_append(*state, bytes),
            Self::Sha256(state) => state.update(bytes),
            Self::Blake3(state) => _ = state.update(bytes),
        }
    }

    fn finish(self) -> String {
        match self {
            Self::Crc32(state) => format!("{:08x}", state.finalize()), // [TSVZ-REV-DIGESTS]
            Self::Crc32c(state) => format!("{state:08x}"),
            Self::Sha256(state) => hex::encode(state.finalize()),
            Self::Blake3(state) => hex::encode(state.finalize().as_bytes()),
        }
    }
}

/// One accumulator for each algorithm that a marker has armed, and none before that.
#[derive(Default)]
pub(super) struct Digests(Vec<Accumulator>); // §15.1 §15.5

impl Digests {
    /// Adds a line as it is on disk, terminator and all.
    pub fn feed(&mut self, raw: &[u8]) {
        self.0
            .iter_mut()
            .for_each(|accumulator| accumulator.update(raw)); // §7.4 §15.4
    }

    /// Starts a segment at the marker line `raw`, and gives the digest of the one that it closes.
    pub fn restart(&mut self, fresh: Accumulator, raw: &[u8]) -> Option<String> {
        let armed = self
            .0
            .iter()
            .position(|armed| armed.algorithm() == fresh.algorithm());
        let closed = armed.map(|position| self.0.swap_remove(position).finish());
        // Only the other algorithms cover this line. §15.6
        self.feed(raw);
        self.0.push(fresh);
        closed
    }
}
