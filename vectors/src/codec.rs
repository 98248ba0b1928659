//! The body of a TDBIN or jalapenojson case.

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Bytes, Format, schemas};

/// Bytes to read, or a value to write, with the outcomes that the text allows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CodecCase {
    /// TDBIN: the name of a published schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// TDBIN: the text of a schema that is not published.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "text_of_bytes"
    )]
    pub source: Option<String>,
    /// TDBIN: the type of the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// TDBIN: 1, the default, or 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<u8>,
    /// TDBIN: the envelope, `bare` by default.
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
    #[serde(skip_serializing_if = "is_false")]
    pub both_ways: bool,
    /// `input` is also the `output`.
    #[serde(skip_serializing_if = "is_false")]
    pub canonical: bool,
    /// The input is valid, but its value is too deep or too large to travel as JSON.
    #[serde(skip_serializing_if = "is_false")]
    pub unprintable: bool,
    /// The only right answer is a refusal.
    #[serde(skip_serializing_if = "is_false")]
    pub reject: bool,
    /// The allowed outcomes of an open point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub either: Vec<Allowed>,
    /// Replaces `input` with many variations of it, all with the same outcomes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<Family>,
    /// TDBIN: the offsets of 8-byte fields in `input` that the subject's own hash is XORed into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hash_at: Vec<usize>,
    /// TDBIN: a type whose layout hash has to be the same. The case then has no input or value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash_equals: Option<Box<CodecCase>>,
    /// TDBIN: a type whose layout hash has to be another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash_differs_from: Option<Box<CodecCase>>,
}

/// How a TDBIN message is wrapped.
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
    #[serde(skip_serializing_if = "is_false")]
    pub reject: bool,
    /// JSON text. Falls back on the case's `value`; with neither, any value passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Bytes>,
    /// The bytes written. Falls back on the case's `output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Bytes>,
}

/// A set of inputs made from one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Family {
    /// Every proper prefix.
    Truncate {
        /// The lengths to leave out.
        #[serde(default)]
        except: Vec<usize>,
    },
    /// Each of the 256 bytes at one place.
    EveryByte {
        /// The offset of the byte that is replaced.
        at: usize,
        /// The bytes to leave out.
        #[serde(default)]
        except: Bytes,
    },
    /// Each of some pieces in place of a stretch.
    Replace {
        /// The stretch, which stands exactly once in the input.
        find: Bytes,
        /// The pieces.
        with: Vec<Bytes>,
    },
}

/// One input of a case.
#[derive(Clone, Debug)]
pub struct Member {
    /// How it differs from the case's `input`, in a family.
    pub label: Option<String>,
    /// The bytes to read.
    pub input: Vec<u8>,
}

fn is_false(flag: &bool) -> bool {
    !flag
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
    /// TDBIN: the schema's text, published or not.
    pub fn schema_source(&self) -> Option<&str> {
        self.source
            .as_deref()
            .or_else(|| schemas::source(self.schema.as_ref()?))
    }

    /// TDBIN: the type that the hash is compared with, and whether the two have to be equal.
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
        let Some(input) = self.input.as_ref().map(Bytes::to_vec) else {
            return Box::new(std::iter::empty());
        };
        let member = |label: String, input: Vec<u8>| Member {
            label: Some(label),
            input,
        };
        match &self.family {
            None => Box::new(std::iter::once(Member { label: None, input })),
            Some(Family::Truncate { except }) => {
                let lengths = (0..input.len()).filter(|length| !except.contains(length));
                Box::new(lengths.map(move |length| {
                    member(format!("cut to {length} bytes"), input[..length].to_vec())
                }))
            }
            Some(Family::EveryByte { at, except }) => {
                let except = except.to_vec();
                Box::new(
                    (0..=u8::MAX)
                        .filter(move |byte| !except.contains(byte))
                        .map(move |byte| {
                            let changed = [&input[..*at], &[byte], &input[at + 1..]].concat();
                            member(format!("byte {at} set to {byte:#04x}"), changed)
                        }),
                )
            }
            Some(Family::Replace { find, with }) => {
                let find = find.to_vec();
                let at = memchr::memmem::find(&input, &find).unwrap_or_default();
                Box::new(with.iter().enumerate().map(move |(index, piece)| {
                    let changed =
                        [&input[..at], &piece.to_vec(), &input[at + find.len()..]].concat();
                    member(format!("replacement {}", index + 1), changed)
                }))
            }
        }
    }

    pub(crate) fn validate(&self, format: Format, names_open_point: bool) -> Result<(), String> {
        self.validate_schema(format)?;
        self.validate_family()?;
        if let Some((other, _)) = self.hash_comparison() {
            let alone = self.input.is_none()
                && self.value.is_none()
                && (self.hash_equals.is_none() || self.hash_differs_from.is_none());
            if !alone || format != Format::Tdbin {
                return Err("a TDBIN case that compares hashes makes one comparison, and has no `input` or `value`".into());
            }
            return other.validate_schema(format);
        }
        let input_length = || self.input.as_ref().map_or(0, |input| input.to_vec().len());
        for text in self.value.iter().chain(
            self.either
                .iter()
                .filter_map(|allowed| allowed.value.as_ref()),
        ) {
            parse_json(text).map_err(|error| format!("`value` is not JSON: {error}"))?;
        }
        let plain_read = self.input.is_some() && !self.reject && self.either.is_empty();
        let mistakes = [
            (
                self.hash_at
                    .iter()
                    .any(|at| at.saturating_add(8) > input_length()),
                "`hash_at` is past the end of `input`",
            ),
            (
                self.canonical && (self.input.is_none() || self.output.is_some()),
                "`canonical` needs `input`, and takes the place of `output`",
            ),
            (
                self.input.is_none() && self.value.is_none(),
                "a case needs `input` or `value`",
            ),
            (
                plain_read && self.value.is_none() && !self.unprintable,
                "say what `input` gives: `value`, `reject`, `either` or `unprintable`",
            ),
            (
                self.reject && !self.either.is_empty(),
                "`reject` belongs inside `either`",
            ),
            (
                self.reject && self.input.is_some() && self.value.is_some(),
                "a refused `input` has no `value`",
            ),
            (
                self.both_ways && (self.input.is_none() || self.value.is_none()),
                "`both_ways` needs `input` and `value`",
            ),
            (
                !self.either.is_empty() && !names_open_point,
                "`either` needs `open`, the name of the open point",
            ),
        ];
        mistakes
            .iter()
            .find(|(made, _)| *made)
            .map_or(Ok(()), |(_, message)| Err((*message).into()))
    }

    fn validate_schema(&self, format: Format) -> Result<(), String> {
        if format != Format::Tdbin {
            let named = self.schema.is_some() || self.source.is_some() || self.root.is_some();
            let any =
                named || self.layout.is_some() || self.wire.is_some() || !self.hash_at.is_empty();
            return if any {
                Err(
                    "`schema`, `source`, `root`, `layout`, `wire` and `hash_at` are for TDBIN"
                        .into(),
                )
            } else {
                Ok(())
            };
        }
        if self.root.is_none() || self.schema.is_some() == self.source.is_some() {
            return Err("a TDBIN case needs `root`, and one of `schema` and `source`".into());
        }
        if self.schema_source().is_none() {
            return Err("no published schema has this name".into());
        }
        match self.layout {
            None | Some(1 | 2) => Ok(()),
            Some(_) => Err("`layout` is 1 or 2".into()),
        }
    }

    fn validate_family(&self) -> Result<(), String> {
        let Some(family) = &self.family else {
            return Ok(());
        };
        let input = self
            .input
            .as_ref()
            .ok_or("a family needs `input`")?
            .to_vec();
        match family {
            Family::EveryByte { at, .. } if *at >= input.len() => {
                Err("`at` is past the end of `input`".into())
            }
            Family::Replace { find, .. }
                if memchr::memmem::find_iter(&input, &find.to_vec()).count() != 1 =>
            {
                Err("`find` must stand exactly once in `input`".into())
            }
            _ if self.members().next().is_none() => Err("this family has no members".into()),
            _ => Ok(()),
        }
    }
}

fn parse_json(text: &Bytes) -> serde_json::Result<serde_json::Value> {
    serde_json::from_slice(&text.to_vec())
}
