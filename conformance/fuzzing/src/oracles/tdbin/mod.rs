//! The TDBIN targets.

use crate::Target;

/// Every TDBIN target.
pub const TARGETS: &[Target] = &[];
