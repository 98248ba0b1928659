//! What a subject may lack as a whole. Each capability has a name that fits after "needs" or "add".

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Subject, Unusable};

/// The name of an op as a capability.
pub fn op(name: &str) -> String {
    format!("the op `{name}`")
}

/// The capabilities that a subject has been found to lack, or to have.
#[derive(Debug, Default)]
pub struct Known(Mutex<BTreeMap<String, bool>>);

impl Known {
    /// Whether the subject lacks a capability. `probe` finds that out the first time.
    pub fn lacks(
        &self,
        name: &str,
        probe: impl FnOnce() -> Result<bool, Unusable>,
    ) -> Result<bool, Unusable> {
        if let Some(&lacks) = self.findings().get(name) {
            return Ok(lacks);
        }
        let lacks = probe()?;
        Ok(*self.findings().entry(name.into()).or_insert(lacks))
    }

    /// Moves the ops that a subject lists, but has been found to lack, to those that are absent.
    pub fn correct(&self, mut subject: Subject) -> Subject {
        let is_lacking = |name: &mut String| self.findings().get(&op(name)) == Some(&true);
        subject
            .absent
            .extend(subject.features.extract_if(.., is_lacking));
        subject
    }

    /// Notes that the subject has answered an op, whatever a probe says of it.
    pub fn answered(&self, op: &str) {
        self.findings().insert(self::op(op), false);
    }

    fn findings(&self) -> MutexGuard<'_, BTreeMap<String, bool>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
