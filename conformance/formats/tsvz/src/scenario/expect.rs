//! What a step must give.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::BytesOr;
use wireproof_vectors::{Bytes, Draft};

/// A cell of output: its decoded bytes, or a pattern.
pub type Cell = BytesOr<Pattern>;

/// Rows of cells. A sweep has many, and each form of a scenario shares them.
pub type Rows = Arc<[Vec<Cell>]>;

/// A stream or a file: its exact bytes, or conditions on them.
pub type Text = BytesOr<TextMatch>;

impl Text {
    /// Matches whatever there is.
    pub fn anything() -> Self {
        Self::Table(TextMatch::default())
    }
}

/// Conditions on a step's output and on the files that it leaves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// The exit status; 0 if not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// The records printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
    /// The first records printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_begin: Option<Rows>,
    /// Standard output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdout: Option<Text>,
    /// Standard error, or a handler's diagnostics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Text>,
    /// The handler closes the connection instead of replying.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
    /// The rows that the files hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holds: Option<Rows>,
    /// The data records that the step added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appended: Option<Rows>,
    /// All data records in the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<Rows>,
    /// Values in the final marker state.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub markers: BTreeMap<Marker, Vec<Bytes>>,
    /// The committed text of all parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
    /// Single files, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub after: BTreeMap<String, Check>,
}

impl Expect {
    /// Expects these records and status 0.
    pub fn rows<Row: AsRef<[Vec<u8>]>>(rows: impl IntoIterator<Item = Row>) -> Self {
        let cells = |row: Row| {
            row.as_ref()
                .iter()
                .map(|cell| cell.as_slice().into())
                .collect()
        };
        Self {
            rows: Some(rows.into_iter().map(cells).collect()),
            ..Self::default()
        }
    }

    /// Expects the files to hold these rows.
    pub fn holds<Row: AsRef<[Vec<u8>]>>(rows: impl IntoIterator<Item = Row>) -> Self {
        Self {
            holds: Self::rows(rows).rows,
            ..Self::default()
        }
    }

    /// Expects this status.
    pub fn status(status: u8) -> Self {
        Self {
            status: Some(Status::Is(status)),
            ..Self::default()
        }
    }

    /// The exit statuses that pass.
    pub fn statuses(&self) -> &[u8] {
        match &self.status {
            None => &[0],
            Some(Status::Is(status)) => std::slice::from_ref(status),
            Some(Status::OneOf(statuses)) => statuses,
        }
    }

    /// Whether it looks at the files.
    pub fn checks_files(&self) -> bool {
        let records = [&self.holds, &self.appended, &self.records];
        records.iter().any(|rows| rows.is_some())
            || self.text.is_some()
            || !self.markers.is_empty()
            || !self.after.is_empty()
    }

    /// These conditions, with those of `base` where they are silent.
    pub fn over(&self, base: &Self) -> Self {
        let (own, base) = (self.clone(), base.clone());
        Self {
            status: own.status.or(base.status),
            rows: own.rows.or(base.rows),
            rows_begin: own.rows_begin.or(base.rows_begin),
            stdout: own.stdout.or(base.stdout),
            stderr: own.stderr.or(base.stderr),
            closed: own.closed || base.closed,
            holds: own.holds.or(base.holds),
            appended: own.appended.or(base.appended),
            records: own.records.or(base.records),
            markers: base.markers.into_iter().chain(own.markers).collect(),
            text: own.text.or(base.text),
            after: base.after.into_iter().chain(own.after).collect(),
        }
    }
}

/// One allowed outcome of several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alternative {
    /// What the report calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The only draft that allows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    /// What it adds to the step's own expectations.
    #[serde(flatten)]
    pub expect: Expect,
}

impl Alternative {
    /// Its name, or else its draft's.
    pub fn name(&self) -> &str {
        self.name
            .as_deref()
            .or(self.draft.map(Draft::name))
            .unwrap_or_default()
    }
}

/// The exit statuses that pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an exit status or a list of them")]
pub enum Status {
    /// Just this one.
    Is(u8),
    /// Any of these.
    OneOf(Vec<u8>),
}

/// A cell whose spelling the text leaves open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Anything.
    Any(bool),
    /// One of these.
    OneOf(Vec<Bytes>),
    /// This, in any ASCII case.
    Caseless(String),
    /// Any path to this file.
    Path(String),
    /// Any spelling of this hexadecimal number.
    Ordinal(String),
    /// These flags in any order, a codec by any of its names.
    Flags(Vec<String>),
    /// Whatever meets these conditions.
    Text(Box<TextMatch>),
}

/// Conditions on bytes; all that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextMatch {
    /// Anything but this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_not: Option<Bytes>,
    /// Its start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub begins: Option<Bytes>,
    /// Its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends: Option<Bytes>,
    /// Pieces that occur in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub has: Vec<Bytes>,
    /// Pieces that don't.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<Bytes>,
    /// Whether it has to be well-formed UTF-8.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub utf8: bool,
    /// Whether its quotation marks are left out first, since a loose file may quote its fields.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unquoted: bool,
}

/// A condition on one file, against how it was before the tool ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// It does not exist.
    Absent,
    /// It exists.
    Present,
    /// It has the same bytes.
    Unchanged,
    /// It begins with its old bytes.
    Grown,
    /// It has the same inode and permissions.
    InPlace,
    /// It has these permissions, in octal.
    Mode(String),
    /// Each marker in it is an official one, or has two underscores on each side.
    MarkersInNamespace,
    /// Its bytes on disk match.
    Bytes(Text),
    /// Each compressed member ends a record, and holds one record or at most this many bytes.
    #[serde(rename = "member_size")]
    MemberSize(usize),
}

/// A marker that sets state, named without its `#_` and `_#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is named as the specification names it")]
pub enum Marker {
    Version,
    Defaults,
    StripTrailingWhites,
    FillEmptyWithDefault,
    ReturnDefaultsWhenMissing,
    Rotate,
    WriteAck,
    OnCorruption,
    MemberSize,
}
