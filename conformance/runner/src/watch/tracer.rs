//! The tracer of a system that has none.

use std::io;
use std::process::{Child, Command, ExitStatus};

use super::Watch;

pub(crate) enum Tracer {}

impl Tracer {
    pub(super) fn start(_: Command, _: Watch, _: usize) -> io::Result<(Child, Self)> {
        Err(io::Error::other("that needs Linux on x86-64 or AArch64"))
    }

    pub(crate) fn status(&self) -> Option<ExitStatus> {
        match *self {}
    }

    pub(crate) fn end(self) {
        match self {}
    }
}
