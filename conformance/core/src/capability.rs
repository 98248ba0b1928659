//! What a subject may lack as a whole. Each capability has a name that fits after "needs" or "add".

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Unusable;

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

    /// Notes that the subject has answered an op, whatever a probe says of it.
    pub fn answered(&self, op: &str) {
        self.findings().insert(self::op(op), false);
    }

    fn findings(&self) -> MutexGuard<'_, BTreeMap<String, bool>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
