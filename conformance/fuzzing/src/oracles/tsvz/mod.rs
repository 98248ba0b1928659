//! The TSVZ targets.

use crate::Target;

/// Every TSVZ target.
pub const TARGETS: &[Target] = &[];
