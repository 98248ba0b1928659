//! A case: the fields that all formats share, around a body that is the format's own.

use serde::{Deserialize, Serialize};

use crate::codec::CodecCase;
use crate::{Body, Class, Format, Level, ReadBody, from_table};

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
    /// The statements that it tests, each as `RULE/name`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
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
    #[serde(default)]
    statements: Vec<String>,
    why: String,
    open: Option<String>,
    written: Option<Written>,
    #[serde(flatten)]
    body: toml::Table,
}

/// A second case, which gives the value that the first one reads to the encoder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: String,
    rules: Option<Vec<String>>,
    #[serde(default)]
    statements: Vec<String>,
    why: Option<String>,
    /// Without an open point, the bytes written have to be those that were read.
    open: Option<String>,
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

    /// A case that a generator made. A search names it if it becomes a finding.
    pub fn generated(format: Format, class: Class, rules: &[&str], why: &str, body: Body) -> Self {
        Self {
            id: format!("{format}/fuzz/generated"),
            format,
            class,
            level: Level::Must,
            rules: rules.iter().map(|&rule| rule.to_owned()).collect(),
            statements: Vec::new(),
            why: why.to_owned(),
            open: None,
            body,
            origin: None,
        }
    }

    /// The same case, as one whose outcome this open point leaves to the subject.
    pub fn left_open(self, point: &str) -> Self {
        Self {
            why: "The text leaves the outcome open.".into(),
            open: Some(point.into()),
            ..self
        }
    }

    /// A case like this one with another body, which observes no open point.
    pub fn with_body(&self, body: Body) -> Self {
        Self {
            id: self.id.clone(),
            rules: self.rules.clone(),
            statements: self.statements.clone(),
            why: self.why.clone(),
            open: None,
            body,
            origin: None,
            ..*self
        }
    }

    /// The case in a `[[case]]` table, and the one for the other direction if it states that too.
    pub(crate) fn from_table(table: toml::Table, read: ReadBody) -> Result<Vec<Self>, String> {
        let shared: Shared = from_table(table)?;
        let format = format_of(&shared.id)?;
        let case = Self {
            body: read(format, shared.body, shared.open.is_some())?,
            id: shared.id,
            format,
            class: shared.class,
            level: shared.level.unwrap_or(Level::Must),
            rules: shared.rules,
            statements: shared.statements,
            why: shared.why,
            open: shared.open,
            origin: None,
        };
        let written = shared.written.map(|it| case.written(it)).transpose()?;
        let cases = Vec::from_iter([case].into_iter().chain(written));
        let is_bare = |case: &Self| case.rules.is_empty() || case.why.trim().is_empty();
        if cases.iter().any(is_bare) {
            return Err("a case needs at least one rule and a `why`".into());
        }
        Ok(cases)
    }

    fn written(&self, written: Written) -> Result<Self, String> {
        let is_plain = |read: &&CodecCase| {
            read.input.is_some() && read.value.is_some() && read.either.is_empty()
        };
        let read = self.body.codec().filter(is_plain);
        let read = read.ok_or("`written` needs `input` and one `value`")?;
        if format_of(&written.id)? != self.format {
            return Err("`written` has an ID of another format".into());
        }
        let body = CodecCase {
            value: read.value.clone(),
            output: read.input.clone().filter(|_| written.open.is_none()),
            ..read.of_the_same_type()
        };
        Ok(Self {
            id: written.id,
            class: match self.class {
                Class::Reader => Class::Writer,
                both_ways => both_ways,
            },
            rules: written.rules.unwrap_or_else(|| self.rules.clone()),
            statements: written.statements,
            why: written.why.unwrap_or_else(|| self.why.clone()),
            open: written.open,
            body: Body::Codec(Box::new(body)),
            origin: None,
            ..*self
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
