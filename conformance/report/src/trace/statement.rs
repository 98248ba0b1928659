//! One sentence of a rule, with its own level and status.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wireproof_vectors::Level;

use super::{CaseOutcome, Need, Reference, Status};

/// A sentence that requires, recommends or allows something.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StatementTrace {
    /// `RULE/name`, if a catalogue lists it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The level of its strongest word.
    pub level: Level,
    /// Its words in the text or, without one, in the catalogue.
    pub text: String,
    /// Where a text has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Sentence>,
    /// Why it needs nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// The verdict.
    pub status: Status,
    /// What it has.
    pub met: Vec<Need>,
    /// What it needs and lacks, without a waiver or an exception.
    pub gaps: Vec<Need>,
    /// The mentions that quote or name it.
    pub references: Vec<Reference>,
    /// The cases in the run reports that name it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<CaseOutcome>,
}

/// The place of a statement in a text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sentence {
    /// The text's file.
    pub path: String,
    /// Its first line, from 1.
    pub line: usize,
    /// Its last line.
    pub last_line: usize,
    /// Its offsets in the text.
    #[serde(skip)]
    pub span: Range<usize>,
    /// How many words it has.
    #[serde(skip)]
    pub words: usize,
}

impl StatementTrace {
    /// A statement before anything is known about it.
    pub fn new(level: Level, text: String) -> Self {
        Self {
            id: None,
            level,
            text,
            source: None,
            untestable: None,
            status: Status::Missing,
            met: Vec::new(),
            gaps: Vec::new(),
            references: Vec::new(),
            cases: Vec::new(),
        }
    }

    /// Whether it is neither untestable nor waived.
    pub fn is_counted(&self) -> bool {
        !matches!(self.status, Status::Untestable | Status::Waived)
    }

    /// Whether it is a MUST or a SHOULD that lacks something.
    pub fn is_wanting(&self) -> bool {
        self.level != Level::May && !self.gaps.is_empty()
    }

    /// The status, with what is lacking.
    pub fn verdict(&self) -> String {
        super::verdict(self.status, &self.gaps)
    }
}
