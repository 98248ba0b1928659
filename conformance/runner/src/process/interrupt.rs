//! The signal that has asked this program to stop.

use std::sync::OnceLock;

use wireproof_core::Unusable;

pub(super) static SIGNAL: OnceLock<i32> = OnceLock::new();

/// A request to stop, from Ctrl-C, SIGTERM or SIGHUP.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted by {}", signal_hook::low_level::signal_name(*.0).unwrap_or("a signal"))]
pub struct Interrupt(i32);

/// The interrupt that has come under [`Janitor::start_gently`](super::Janitor::start_gently), if any.
pub fn interrupt() -> Option<Interrupt> {
    SIGNAL.get().copied().map(Interrupt)
}

impl Interrupt {
    /// The exit status that a shell would report.
    pub fn status(self) -> u8 {
        128 + self.0 as u8
    }
}

impl From<Interrupt> for Unusable {
    fn from(interrupt: Interrupt) -> Self {
        Self(interrupt.to_string())
    }
}
