//! A naive model of checksum segments, written from Appendix B.

use std::collections::BTreeMap;

use crate::record::{BYTE_ORDER_MARK, lines};
use crate::scenario::Feature;
use sha2::Digest;

/// The algorithms that the text names.
pub const ALGORITHMS: [Feature; 4] = [
    Feature::Crc32,
    Feature::Sha256,
    Feature::Crc32c,
    Feature::Blake3,
];

/// The lines between two markers of one algorithm.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The index of the closing marker's part.
    pub part: usize,
    /// Its line in that part, from 1.
    pub line: usize,
    /// The algorithm.
    pub algorithm: Feature,
    /// The marker's value.
    pub stated: Vec<u8>,
    /// The digest of the lines.
    pub computed: String,
}

impl Segment {
    /// Whether the marker states a digest, and the wrong one.
    pub fn is_mismatch(&self) -> bool {
        !self.stated.is_empty() && !self.stated.eq_ignore_ascii_case(self.computed.as_bytes())
    }
}

/// Every closed segment of some parts.
pub fn segments(parts: &[impl AsRef<[u8]>], delimiter: u8) -> Vec<Segment> {
    let mut armed: BTreeMap<Feature, Vec<u8>> = BTreeMap::new();
    let mut closed = Vec::new();
    for (part, text) in parts.iter().map(AsRef::as_ref).enumerate() {
        for (index, line) in lines(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)).enumerate() {
            let mut fields = line
                .strip_suffix(b"\r")
                .unwrap_or(line)
                .split(|&byte| byte == delimiter);
            let key = fields.next().unwrap_or_default().to_ascii_lowercase();
            let name = key
                .strip_prefix(b"#_checksum_")
                .and_then(|rest| rest.strip_suffix(b"_#"));
            let marked = ALGORITHMS
                .into_iter()
                .find(|algorithm| name == Some(algorithm.name().as_bytes()));
            for (_, bytes) in armed
                .iter_mut()
                .filter(|(algorithm, _)| Some(**algorithm) != marked)
            {
                bytes.extend([line, b"\n"].concat());
            }
            if let Some(algorithm) = marked
                && let Some(bytes) = armed.insert(algorithm, Vec::new())
            {
                let stated = fields.next().unwrap_or_default().to_vec();
                closed.push(Segment {
                    part,
                    line: index + 1,
                    algorithm,
                    stated,
                    computed: digest(algorithm, &bytes),
                });
            }
        }
    }
    closed
}

/// The digest of some bytes, in lower-case hex.
pub fn digest(algorithm: Feature, bytes: &[u8]) -> String {
    match algorithm {
        Feature::Crc32 => format!("{:08x}", crc32fast::hash(bytes)),
        Feature::Crc32c => format!("{:08x}", crc32c::crc32c(bytes)),
        Feature::Sha256 => hex::encode(sha2::Sha256::digest(bytes)),
        _ => blake3::hash(bytes).to_string(),
    }
}
