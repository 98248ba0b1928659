//! What a replay noticed besides rows.

use std::fmt;
use std::path::PathBuf;

use super::{Place, Replay};

/// A kind of irregularity in a part.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Bytes follow the last newline.
    #[error("ignored a last line that no newline ends")]
    TornTail,
    /// What follows the last newline is no beginning of a record, or the part is not text at all.
    #[error("{0}")]
    NotALog(&'static str),
    /// A field holds a token of the revised draft, and no draft was named.
    #[error("read <CR> or <NUL> as text; --x-draft revised decodes them")]
    RevisedToken,
    /// The part is a guard that an interrupted rewrite left.
    #[error("a rewrite is unfinished, and this file holds the rows; scrub finishes it")]
    Guard,
    /// The files do not show which parts make up the store.
    #[error("{0}")]
    UnclearParts(String),
    /// A compressed member ends early.
    #[error("the compressed member at byte {0} is cut short")]
    CutShort(u64),
    /// A compressed member does not decode, or fails its check.
    #[error("the compressed member at byte {0} is corrupt")]
    CorruptMember(u64),
    /// A line holds a raw zero byte, which is damage under the revised draft.
    #[error("a zero byte marks the line as damaged")]
    ZeroByte,
    /// A row or marker is not UTF-8.
    #[error("read bytes that are not UTF-8 as U+FFFD")]
    IllFormedText,
    /// A marker has a value that it does not define.
    #[error("ignored a marker with an invalid value")]
    InvalidMarker,
    /// A checksum marker states another digest than its segment has.
    #[error("the digest does not match")]
    DigestMismatch,
    /// A line of a loose file deletes a key that is not there, so it may have been meant as data.
    #[error("the line has no delimiter, so it reads as a deletion (-d sets the delimiter)")]
    LoneField,
    /// A row of a loose file has values and an empty first field.
    #[error("ignored a row whose first field, its key, is empty")]
    EmptyKey,
    /// A line of a loose file, other than its header, has fields and begins with `#`.
    #[error("ignored a row that begins with #, as a comment (a key can begin with <#> instead)")]
    CommentedRow,
    /// A loose file other than `.csv` has quotes where a spreadsheet would put them.
    #[error(
        "read double quotes as text; they enclose a field only in a .csv file, whose delimiter -d sets"
    )]
    QuotesAsText,
    /// The part, or the rest of it, cannot be read.
    #[error("cannot be read: {0}")]
    Unreadable(String),
    /// The part may be sound, but is too much for this implementation.
    #[error("{0}")]
    PastLimit(String),
}

impl Problem {
    /// A name for the kind that does not change between releases.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TornTail => "torn-tail",
            Self::NotALog(_) => "not-a-log",
            Self::RevisedToken => "revised-token",
            Self::Guard => "guard",
            Self::UnclearParts(_) => "unclear-parts",
            Self::PastLimit(_) => "past-limit",
            Self::CutShort(_) => "cut-short",
            Self::CorruptMember(_) => "corrupt-member",
            Self::ZeroByte => "zero-byte",
            Self::IllFormedText => "ill-formed-text",
            Self::InvalidMarker => "invalid-marker",
            Self::DigestMismatch => "digest-mismatch",
            Self::LoneField => "lone-field",
            Self::EmptyKey => "empty-key",
            Self::CommentedRow => "commented-row",
            Self::QuotesAsText => "quotes-as-text",
            Self::Unreadable(_) => "unreadable",
        }
    }
}

/// The first problem of one kind in one part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub problem: Problem,
    /// The part.
    pub part: PathBuf,
    /// The line that was being read, from 1.
    pub line: u64,
    /// How often the part has this kind of problem.
    pub count: u64,
    /// Whether the read fails, because rows may be missing.
    pub fatal: bool,
}

/// Adds a problem at `place` to the findings, or counts it if that part has had one like it.
pub(super) fn record(findings: &mut Vec<Finding>, place: &Place, problem: Problem, fatal: bool) {
    let mut of_this_part = findings
        .iter_mut()
        .rev()
        .take_while(|finding| finding.part == place.part);
    match of_this_part
        .find(|finding| finding.problem.code() == problem.code() && finding.fatal == fatal)
    {
        Some(finding) => finding.count += 1,
        None => findings.push(Finding {
            problem,
            part: place.part.clone(),
            line: place.line(),
            count: 1,
            fatal,
        }),
    }
}

impl Replay {
    /// Forgets the torn tail of the last part, which has been cut or completed since.
    pub(crate) fn forget_torn_tail(&mut self) {
        let part = &self.place.part;
        self.findings.retain(|finding| {
            !matches!(finding.problem, Problem::TornTail | Problem::NotALog(_))
                || finding.part != *part
        });
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, line {}: {}",
            self.part.display(),
            self.line,
            self.problem
        )?;
        if self.count > 1 {
            write!(f, " (and {} more)", self.count - 1)?;
        }
        Ok(())
    }
}
