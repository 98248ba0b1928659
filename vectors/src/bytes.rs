//! Any bytes, written so that a reviewer can read them.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most that one `Bytes` in a case file may expand to.
const MAX_EXPANDED: usize = 64 << 20;

/// Bytes as a case file spells them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Bytes {
    /// The UTF-8 of a string.
    Text(String),
    /// Hex digits.
    Hex {
        /// White space is ignored, and `#` starts a comment.
        hex: String,
    },
    /// A piece many times over.
    Repeat {
        /// The piece.
        repeat: Box<Bytes>,
        /// How often it stands.
        times: usize,
    },
    /// A text many times over, with each `@` replaced by the number of that copy, from 0.
    Numbered {
        /// The text.
        numbered: String,
        /// How often it stands.
        times: usize,
    },
    /// A piece wrapped many times over, each time as `before`, the length so far in decimal, a line
    /// feed, the bytes so far and `after`. jalapenojson nests its lists this way.
    Nest {
        /// The innermost piece.
        nest: Box<Bytes>,
        /// What each level has in front of the length.
        before: Box<Bytes>,
        /// What each level ends in.
        after: Box<Bytes>,
        /// The number of levels.
        times: usize,
    },
    /// Pieces one after another.
    Joined(Vec<Bytes>),
    /// Bytes that a program made. They are given a spelling only if they are saved.
    #[serde(serialize_with = "spell")]
    Computed(Vec<u8>),
}

impl Bytes {
    /// Spells binary data as hex, eight bytes to a line.
    pub fn hex(bytes: &[u8]) -> Self {
        let lines: Vec<String> = bytes.chunks(8).map(hex::encode).collect();
        Self::Hex {
            hex: lines.join("\n"),
        }
    }

    /// The bytes meant.
    pub fn to_vec(&self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.clone().into_bytes(),
            Self::Hex { hex } => {
                Bytes::decode_commented(hex).expect("hex is checked when it is loaded")
            }
            Self::Repeat { repeat, times } => repeat.to_vec().repeat(*times),
            Self::Numbered { numbered, times } => (0..*times)
                .flat_map(|number| numbered.replace('@', &number.to_string()).into_bytes())
                .collect(),
            Self::Nest {
                nest,
                before,
                after,
                times,
            } => nested(&nest.to_vec(), &before.to_vec(), &after.to_vec(), *times),
            Self::Joined(pieces) => pieces.iter().map(Self::to_vec).collect::<Vec<_>>().concat(),
            Self::Computed(bytes) => bytes.clone(),
        }
    }

    /// The largest size that any step of `to_vec` reaches.
    pub fn cost(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Hex { .. } | Self::Computed(_) => self.to_vec().len(),
            Self::Repeat { repeat, times } => repeat.cost().saturating_mul((*times).max(1)),
            Self::Numbered { numbered, times } => {
                let digits = numbered.matches('@').count() * times.to_string().len();
                (numbered.len() + digits).max(1).saturating_mul(*times)
            }
            Self::Nest {
                nest,
                before,
                after,
                times,
            } => {
                let length_line = MAX_EXPANDED.to_string().len() + 1;
                let level = before
                    .cost()
                    .saturating_add(after.cost())
                    .saturating_add(length_line);
                level
                    .saturating_mul((*times).max(1))
                    .saturating_add(nest.cost())
            }
            Self::Joined(pieces) => pieces.iter().map(Self::cost).fold(0, usize::saturating_add),
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<&str> for Bytes {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// Spells bytes as text, with hex for the stretches that are not UTF-8.
impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        if let Ok(text) = std::str::from_utf8(bytes) {
            return text.into();
        }
        let mut pieces = Vec::new();
        for chunk in bytes.utf8_chunks() {
            if !chunk.valid().is_empty() {
                pieces.push(chunk.valid().into());
            }
            if !chunk.invalid().is_empty() {
                pieces.push(Self::hex(chunk.invalid()));
            }
        }
        Self::Joined(pieces)
    }
}

fn spell<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let is_text = |text: &&str| text.ends_with('\n') && !text.starts_with(char::is_control);
    let text = str::from_utf8(bytes).ok().filter(is_text);
    text.map_or_else(|| Bytes::hex(bytes), Bytes::from)
        .serialize(serializer)
}

fn nested(core: &[u8], before: &[u8], after: &[u8], times: usize) -> Vec<u8> {
    // Lengths are known from the inside out, so the front is built backwards.
    let mut bytes = Vec::new();
    for level in 0..times {
        let length = bytes.len() + core.len() + level * after.len();
        bytes.extend(format!("{length}\n").bytes().rev());
        bytes.extend(before.iter().rev());
    }
    bytes.reverse();
    bytes.extend(core);
    bytes.extend(after.repeat(times));
    bytes
}

impl Bytes {
    /// Reads hex digits with white space and `#` comments.
    pub fn decode_commented(text: &str) -> Result<Vec<u8>, hex::FromHexError> {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let code = lines.flat_map(|line| line.split('#').next());
        hex::decode(String::from_iter(code.flat_map(str::split_whitespace)))
    }
}

// A derived untagged reader would answer every mistake with "matches no variant".
impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = deserializer.deserialize_any(BytesVisitor)?;
        if bytes.cost() > MAX_EXPANDED {
            return Err(D::Error::custom(format!(
                "these bytes expand to more than {} MiB",
                MAX_EXPANDED >> 20
            )));
        }
        Ok(bytes)
    }
}

struct BytesVisitor;

impl<'de> Visitor<'de> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, { hex }, { repeat, times }, { numbered, times }, { nest, before, after, times } or an array of those")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Bytes, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, pieces: A) -> Result<Bytes, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(pieces)).map(Bytes::Joined)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Bytes, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Piece {
            hex: Option<String>,
            repeat: Option<Box<Bytes>>,
            numbered: Option<String>,
            nest: Option<Box<Bytes>>,
            before: Option<Box<Bytes>>,
            after: Option<Box<Bytes>>,
            times: Option<usize>,
        }

        let piece = Piece::deserialize(MapAccessDeserializer::new(fields))?;
        let nest = (piece.nest, piece.before, piece.after);
        match (piece.hex, piece.repeat, piece.numbered, nest, piece.times) {
            (Some(hex), None, None, (None, None, None), None) => {
                match Bytes::decode_commented(&hex) {
                    Ok(_) => Ok(Bytes::Hex { hex }),
                    Err(error) => Err(A::Error::custom(format!("bad hex: {error}"))),
                }
            }
            (None, None, Some(numbered), (None, None, None), Some(times)) => {
                Ok(Bytes::Numbered { numbered, times })
            }
            (None, Some(repeat), None, (None, None, None), Some(times)) => {
                Ok(Bytes::Repeat { repeat, times })
            }
            (None, None, None, (Some(nest), Some(before), Some(after)), Some(times)) => {
                Ok(Bytes::Nest {
                    nest,
                    before,
                    after,
                    times,
                })
            }
            _ => Err(A::Error::custom(
                "expected { hex }, { repeat, times }, { numbered, times } or { nest, before, after, times }",
            )),
        }
    }
}
