//! Runs a program under test: child processes within limits, the adapter protocol, and many cases at once.

mod adapter;
pub mod files;
mod history;
pub mod process;
mod run;
mod select;
mod session;
pub mod watch;

use wireproof_core::{Implementation, Judge, Launcher, Settings, Suite, Unusable};

pub use adapter::Adapter;
pub use run::Ran;
pub use select::{SelectError, Selection, Shard};
pub use session::{Concluded, Pace, Session};

/// A program to judge.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its command line. Without one it is the reference, which is run as a process like any other
    /// and so needs the current program to be `wireproof`.
    pub launcher: Option<Launcher>,
    /// Whether it is an adapter, in a format whose subjects are otherwise command-line tools.
    pub is_adapter: bool,
}

impl Program {
    /// Its command line, if it is a tool that is started for each operation.
    pub fn tool(
        &self,
        suite: &dyn Suite,
        settings: &Settings,
    ) -> Result<Option<Launcher>, Unusable> {
        let reference = suite.reference_tool(settings.draft);
        let reference = reference.filter(|_| !self.is_adapter);
        reference.map(|words| self.launcher_or(words)).transpose()
    }

    /// Starts it, and finds out what it offers.
    pub fn judge(
        &self,
        suite: &dyn Suite,
        settings: &Settings,
    ) -> Result<Box<dyn Judge>, Unusable> {
        let implementation: Box<dyn Implementation> = match self.tool(suite, settings)? {
            Some(tool) => Box::new(tool),
            None => {
                let mut reference = vec!["adapter", suite.format().name()];
                let draft = settings.draft.filter(|_| suite.has_drafts());
                reference.extend(draft.iter().flat_map(|draft| ["--draft", draft.name()]));
                let launcher = self.launcher_or(&reference)?;
                Box::new(Adapter::start(launcher, suite.format(), settings.limits)?)
            }
        };
        suite.judge(implementation, settings)
    }

    fn launcher_or(&self, reference: &[&str]) -> Result<Launcher, Unusable> {
        let own = self.launcher.clone();
        own.map_or_else(|| Launcher::reference(reference), Ok)
    }
}
