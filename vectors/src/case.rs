//! A case: the fields that all formats share, around a body that is the format's own.

use serde::{Deserialize, Serialize};

use crate::codec::CodecCase;
use crate::tsvz::Scenario;
use crate::{Class, Format, Level};

/// One input with its allowed outcomes. Stored and generated cases have this one shape.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// Permanent and descriptive: `FORMAT/topic/name`.
    pub id: String,
    /// The format, which the ID begins with.
    #[serde(skip)]
    pub format: Format,
    /// The conformance class that it counts for.
    pub class: Class,
    /// `Should` turns a failure into a warning.
    pub level: Level,
    /// The rules that it tests, the main one first.
    pub rules: Vec<String>,
    /// Why the outcome is right.
    pub why: String,
    /// The open point that it observes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<String>,
    /// The input and the outcomes.
    #[serde(flatten)]
    pub body: Body,
    /// Where a stored case is written.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

/// What a case does and expects.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Body {
    /// Files and operations on a TSVZ store.
    Tsvz(Box<Scenario>),
    /// Bytes or a value for a TDBIN or jalapenojson codec.
    Codec(Box<CodecCase>),
}

/// The place of a case in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file.
    pub path: String,
    /// The line of its `[[case]]` header, from 1.
    pub line: usize,
}

#[derive(Deserialize)]
struct Shared {
    id: String,
    class: Class,
    level: Option<Level>,
    rules: Vec<String>,
    why: String,
    open: Option<String>,
    #[serde(flatten)]
    body: toml::Table,
}

impl Case {
    /// The text of a case file that holds this case alone.
    pub fn to_toml(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            case: [&'a Case; 1],
        }
        toml::to_string(&File { case: [self] }).expect("a case holds only what TOML can spell")
    }

    pub(crate) fn from_table(table: toml::Table) -> Result<Self, String> {
        let explain = |error: toml::de::Error| error.to_string().trim_end().replace('\n', " ");
        let shared: Shared = table.try_into().map_err(explain)?;
        let format = format_of(&shared.id)?;
        if shared.rules.is_empty() || shared.why.trim().is_empty() {
            return Err("a case needs at least one rule and a `why`".into());
        }
        let body = match format {
            Format::Tsvz => {
                let scenario: Scenario = shared.body.try_into().map_err(explain)?;
                scenario.validate()?;
                Body::Tsvz(Box::new(scenario))
            }
            Format::Tdbin | Format::Jjson => {
                let codec: CodecCase = shared.body.try_into().map_err(explain)?;
                codec.validate(format, shared.open.is_some())?;
                Body::Codec(Box::new(codec))
            }
        };
        Ok(Self {
            id: shared.id,
            format,
            class: shared.class,
            level: shared.level.unwrap_or(Level::Must),
            rules: shared.rules,
            why: shared.why,
            open: shared.open,
            body,
            origin: None,
        })
    }
}

/// IDs become file names, globs and shell words, so they keep to a small alphabet.
fn format_of(id: &str) -> Result<Format, String> {
    let plain = |segment: &str| {
        segment.starts_with(|first: char| first.is_ascii_alphanumeric())
            && segment
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'))
    };
    id.split_once('/')
        .filter(|_| id.split('/').all(plain))
        .and_then(|(format, _)| format.parse().ok())
        .ok_or_else(|| {
            "an ID is FORMAT/topic/name, in lower-case letters, digits, `-`, `_` and `.`".into()
        })
}
