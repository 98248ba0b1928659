//! What a rewrite would destroy for good. The format would let it go on.

use std::fs::File;
use std::time::Duration;

use super::disk::publish;
use super::hold::Hold;
use super::view::View;
use crate::error::At;
use crate::name::with_suffix;
use crate::replay::Keep;
use crate::{Draft, Error, Finding, Level, Outcome, Problem, Replay};

/// The state that the held parts are to be replaced with.
pub(super) struct Rewrite<'a> {
    pub hold: &'a Hold,
    pub replay: &'a Replay,
    pub with_rows: bool,
}

impl Rewrite<'_> {
    /// Refuses to destroy what could not be read exactly, or with `force` saves a copy of it.
    /// `text` is a whole store with the new state.
    pub fn approve(&self, text: &[u8], force: bool, wait: Duration) -> Result<Outcome, Error> {
        let (replay, store) = (self.replay, self.hold.parts.name.path.display());
        let findings = || replay.findings().iter();
        // Nothing is wrong with such a part, so it is never given up.
        if let Some(finding) =
            findings().find(|found| matches!(found.problem, Problem::PastLimit(_)))
        {
            return Err(Error::Damaged(finding.clone()));
        }
        // [TSVZ-REV-NEWER-VERSION]
        if replay.declares_newer_version && replay.dialect.draft.protects_newer_versions() {
            return Err(Error::Refused(format!(
                "{store} declares a version above 1"
            )));
        }
        let is_defined = |finding: &Finding| {
            matches!(finding.problem, Problem::ZeroByte | Problem::IllFormedText)
                && replay.dialect.draft.defines_odd_bytes()
        };
        let objection = replay
            .fault()
            .or_else(|| findings().rfind(|found| self.is_lost(found) && !is_defined(found)));
        if let Some(finding) = objection.filter(|_| !force) {
            return Err(Error::Refused(format!(
                "{finding} (--x-force saves a copy and goes on)"
            )));
        }
        if replay.uses_newer_version && replay.dialect.draft == Draft::Unnamed {
            return Err(Error::Refused(format!(
                "{store} has markers or tokens of a version above 1 (--x-draft original gives them up)"
            )));
        }
        if replay.divides_the_drafts && !self.suits_both_drafts(text, wait)? {
            return Err(Error::Refused(format!(
                "the two drafts disagree on the rows of {store}; name one with --x-draft"
            )));
        }
        self.save_copies()
    }

    fn save_copies(&self) -> Result<Outcome, Error> {
        let mut outcome = Outcome::default();
        let mut parts = Vec::new();
        for finding in self.replay.findings() {
            if !matches!(finding.problem, Problem::Guard) {
                outcome.say(Level::Warning, finding);
            }
            let is_damage = finding.fatal || matches!(finding.problem, Problem::CorruptMember(_));
            parts.extend((is_damage || self.is_lost(finding)).then_some(&finding.part));
        }
        parts.dedup();
        for path in parts {
            let copy = with_suffix(path, format!("damaged-{:08x}", fastrand::u32(..)));
            publish(&copy, File::open(path).at(path)?, self.hold.active()?)?;
            let saved = format!("saved {} as {}", path.display(), copy.display());
            outcome.say(Level::Warning, saved);
        }
        Ok(outcome)
    }

    /// Whether someone could make more of the bytes than the new text has.
    fn is_lost(&self, finding: &Finding) -> bool {
        match finding.problem {
            Problem::TornTail | Problem::CutShort(_) | Problem::InvalidMarker | Problem::Guard => {
                false
            }
            Problem::EmptyKey | Problem::CommentedRow if self.replay.sheet.is_some() => false,
            _ => self.with_rows,
        }
    }

    /// Whether each draft finds the same rows live, and reads `text` as it is meant to.
    fn suits_both_drafts(&self, text: &[u8], wait: Duration) -> Result<bool, Error> {
        for draft in [Draft::Original, Draft::Revised] {
            let dialect = self.replay.dialect.under(draft);
            let before = View::load(self.hold, dialect, Keep::default(), false, wait)?.replay;
            let after = Replay::of(dialect, text);
            let has_the_rows = match self.with_rows {
                true => before.len() == self.replay.len() && after.rows().eq(before.rows()),
                false => after.is_empty(),
            };
            if !has_the_rows || after.markers() != before.markers() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
