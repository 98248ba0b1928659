//! The body of a case for a codec: something that reads bytes as a value, and writes them.

mod family;
mod validate;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Bytes, schemas};
pub use family::{Family, Member};

/// Bytes to read, or a value to write, with the outcomes that the text allows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CodecCase {
    /// With a schema: the name of a published schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// With a schema: the text of a schema that is not published.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "text_of_bytes"
    )]
    pub source: Option<String>,
    /// With a schema: the type of the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// With a schema: 1, the default, or 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<u8>,
    /// With a schema: the envelope, `bare` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wire: Option<Wire>,
    /// The bytes to read. A case without them gives `value` to the encoder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Bytes>,
    /// JSON text: what `input` reads as, or what to write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Bytes>,
    /// The bytes that a writer must produce, where the text fixes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Bytes>,
    /// Gives `value` to the encoder as well as reading `input`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub both_ways: bool,
    /// `input` is also the `output`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub canonical: bool,
    /// The input is valid, but its value is too deep or too large to travel as JSON.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unprintable: bool,
    /// The only right answer is a refusal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reject: bool,
    /// The allowed outcomes of an open point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub either: Vec<Allowed>,
    /// Replaces `input` with many variations of it, all with the same outcomes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<Family>,
    /// With a schema: the offsets of 8-byte fields in `input` that the subject's own hash is XORed into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hash_at: Vec<usize>,
    /// With a schema: a type whose layout hash has to be the same. The case then has no input or value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash_equals: Option<Box<CodecCase>>,
    /// With a schema: a type whose layout hash has to be another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash_differs_from: Option<Box<CodecCase>>,
    /// With a schema: what has to hold of its manifest. The case then has no input or value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<Manifest>,
    /// For a refused input with two faults: how to mend each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mends: Option<Mends>,
}

/// What holds of a layout manifest, whatever its syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Manifest {
    /// It has no white space.
    Compact,
    /// It has no name of a record.
    Nameless,
    /// The layout hash is its FNV-1a.
    Hashed,
}

/// An offset and the byte to put there, for each of two faults. A subject that tells the two apart
/// must not report the harmless one when both are there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mends {
    /// Mends the fault that leaves the input safe to pass on.
    pub harmless: (usize, u8),
    /// Mends the other.
    pub grave: (usize, u8),
}

/// How a message is wrapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wire {
    /// Words alone.
    #[default]
    Bare,
    /// One frame.
    Framed,
    /// One frame with a packed body.
    Packed,
    /// Frames back to back.
    Stream,
}

/// One outcome that the text allows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowed {
    /// What reports call it; `refuses` or `accepts` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A refusal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reject: bool,
    /// JSON text. Falls back on the case's `value`; with neither, any value passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Bytes>,
    /// The bytes written. Falls back on the case's `output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Bytes>,
}

fn text_of_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let bytes = Bytes::deserialize(deserializer)?.to_vec();
    String::from_utf8(bytes)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

impl Allowed {
    /// What reports call this outcome.
    pub fn label(&self) -> &str {
        self.name
            .as_deref()
            .unwrap_or(if self.reject { "refuses" } else { "accepts" })
    }

    /// The expected value, parsed.
    pub fn json(&self) -> Option<serde_json::Value> {
        self.value.as_ref().and_then(|text| parse_json(text).ok())
    }
}

impl CodecCase {
    /// A case with this one's schema, root, layout and wire, and nothing else.
    pub fn of_the_same_type(&self) -> Self {
        Self {
            schema: self.schema.clone(),
            source: self.source.clone(),
            root: self.root.clone(),
            layout: self.layout,
            wire: self.wire,
            ..Self::default()
        }
    }

    /// With a schema: the schema's text, published or not.
    pub fn schema_source(&self) -> Option<&str> {
        self.source
            .as_deref()
            .or_else(|| schemas::source(self.schema.as_ref()?))
    }

    /// With a schema: the type that the hash is compared with, and whether the two have to be equal.
    pub fn hash_comparison(&self) -> Option<(&Self, bool)> {
        let equal = self.hash_equals.as_deref().map(|other| (other, true));
        equal.or(self
            .hash_differs_from
            .as_deref()
            .map(|other| (other, false)))
    }

    /// The bytes that a writer must produce: `output`, or a `canonical` input.
    pub fn fixed_output(&self) -> Option<&Bytes> {
        self.output
            .as_ref()
            .or(self.input.as_ref().filter(|_| self.canonical))
    }

    /// The case's `value`, parsed.
    pub fn json(&self) -> Option<serde_json::Value> {
        self.value.as_ref().and_then(|text| parse_json(text).ok())
    }

    /// Every allowed outcome, with the case's own fields filled in.
    pub fn allowed(&self) -> Vec<Allowed> {
        let only = [Allowed {
            reject: self.reject,
            ..Allowed::default()
        }];
        let listed = if self.either.is_empty() {
            &only[..]
        } else {
            &self.either
        };
        let fill = |allowed: &Allowed| Allowed {
            value: allowed.value.as_ref().or(self.value.as_ref()).cloned(),
            output: allowed.output.as_ref().or(self.fixed_output()).cloned(),
            ..allowed.clone()
        };
        listed.iter().map(fill).collect()
    }

    /// The inputs to read: none, one, or a family.
    pub fn members(&self) -> Box<dyn Iterator<Item = Member> + '_> {
        match (self.input.as_ref().map(Bytes::to_vec), &self.family) {
            (Some(input), Some(family)) => family.members(input),
            (input, _) => Box::new(input.into_iter().map(|input| Member { label: None, input })),
        }
    }
}

fn parse_json(text: &Bytes) -> serde_json::Result<serde_json::Value> {
    serde_json::from_slice(&text.to_vec())
}
