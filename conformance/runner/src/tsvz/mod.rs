//! Judging a TSVZ implementation.

use crate::{Driver, Launcher, Settings, Unusable};

pub(crate) fn start(
    _launcher: Option<Launcher>,
    _settings: &Settings,
) -> Result<Box<dyn Driver>, Unusable> {
    Err(Unusable("TSVZ has no driver yet".into()))
}
