//! A store on disk, and running operations on it.

mod append;
mod cache;
mod caution;
mod guard;
mod listing;
mod lock;
mod maintain;
mod new_part;
mod stamp;
mod view;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use append::Unsynced;
use listing::Listing;
use lock::{Access, Hold};
use view::View;

use crate::query::Printer;
use crate::replay::Keep;
use crate::{Dialect, Draft, Error, Operation, Outcome, PartName, Replay, limits};

/// How a store is read and written.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which text to follow.
    pub draft: Draft,
    /// The delimiter of a loose file. A strict extension overrides it.
    pub delimiter: Option<char>,
    /// How long to wait for a lock, in place of the times in [`limits`].
    pub lock_wait: Option<Duration>,
    /// Rewrite a store that could not be read exactly, after saving a copy of each such part.
    pub force: bool,
}

/// A store's name and options. No lock is held between operations.
pub struct Store {
    listing: Listing,
    options: Options,
    dialect: Dialect,
    follows: bool,
    /// How long reads and appends wait for a lock.
    wait: Duration,
    view: Option<View>,
    /// Whether the files have been looked at since the operations in hand arrived.
    has_looked: bool,
    unsynced: Unsynced,
}

/// An operation, and whether its writes have to be on disk before it is acknowledged.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub operation: &'a Operation,
    pub sync: bool,
}

/// What an operation printed, and how it ended.
pub(crate) struct Reply {
    pub output: Vec<u8>,
    pub outcome: Outcome,
}

impl Reply {
    fn capture(
        dialect: Dialect,
        run: impl FnOnce(&mut Printer<'_>) -> Result<Outcome, Error>,
    ) -> Result<Self, Error> {
        let mut output = Vec::new();
        let outcome = run(&mut Printer {
            sink: &mut output,
            dialect,
        })?;
        Ok(Self { output, outcome })
    }
}

impl Store {
    /// Names a store. No file is touched until an operation runs.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = PartName::parse(path).ok_or_else(|| Error::UnknownExtension(path.to_owned()))?;
        let dialect = if name.strict {
            Dialect::strict(name.variant, options.draft)
        } else {
            Dialect::loose(name.variant, options.delimiter, options.draft).usable()?
        };
        Ok(Self {
            listing: Listing::new(name),
            wait: options.lock_wait.unwrap_or(limits::LOCK_WAIT),
            options,
            dialect,
            follows: false,
            view: None,
            has_looked: false,
            unsynced: Unsynced::default(),
        })
    }

    /// The path that names the store.
    pub fn path(&self) -> &Path {
        &self.listing.store.path
    }

    /// The path of the first part, which has a number once the store is promoted.
    pub(crate) fn first_part(&self) -> Option<PathBuf> {
        let parts = Listing::new(self.listing.store.clone()).parts().ok()?;
        Some(parts.first()?.path.clone())
    }

    /// How the store's lines are spelt.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Runs an operation, and prints its records to `output`. A write is on disk when this
    /// returns, and no lock is held while printing.
    pub fn run(&mut self, operation: &Operation, output: &mut dyn Write) -> Outcome {
        self.has_looked = false;
        let dialect = self.dialect;
        let result = if operation.maintains() {
            self.maintain(operation)
        } else if operation.appends() {
            self.append_one(
                Job {
                    operation,
                    sync: true,
                },
                dialect,
            )
            .and_then(|reply| {
                output.write_all(&reply.output).map_err(Error::Output)?;
                Ok(reply.outcome)
            })
        } else {
            self.query(
                operation,
                &mut Printer {
                    sink: output,
                    dialect,
                },
            )
        };
        result.unwrap_or_else(Outcome::from)
    }

    /// The state that the files hold now, with whatever was found wrong in them.
    pub fn replay(&mut self) -> Result<&Replay, Error> {
        self.has_looked = false;
        self.current(Keep::Live)
    }

    /// Makes reads and appends give up at once on a lock, and returns how long they would wait.
    pub(crate) fn stop_waiting(&mut self) -> Duration {
        std::mem::take(&mut self.wait)
    }

    /// Runs jobs that arrived together, in any order, with one append and at most one sync.
    pub(crate) fn run_together(
        &mut self,
        jobs: &[Job<'_>],
        dialect: Dialect,
    ) -> Vec<Result<Reply, Error>> {
        self.has_looked = false; // §21.8.1
        let writes: Vec<Job<'_>> = jobs
            .iter()
            .copied()
            .filter(|job| job.operation.appends())
            .collect();
        // If the batch fails, each write gets a try, and so an error, of its own.
        let mut batch = if writes.len() >= 2 {
            self.append_all(&writes, dialect).unwrap_or_default() // §18.3
        } else {
            Vec::new()
        }
        .into_iter();
        let run = |job: &Job<'_>| {
            if job.operation.appends() {
                batch
                    .next()
                    .unwrap_or_else(|| self.append_one(*job, dialect))
            } else if job.operation.maintains() {
                Reply::capture(dialect, |_| self.maintain(job.operation))
            } else {
                Reply::capture(dialect, |printer| self.query(job.operation, printer))
            }
        };
        jobs.iter().map(run).collect()
    }

    fn query(
        &mut self,
        operation: &Operation,
        printer: &mut Printer<'_>,
    ) -> Result<Outcome, Error> {
        if *operation == Operation::Parts {
            printer
                .parts(&self.listing.parts()?)
                .map_err(Error::Output)?;
            return Ok(Outcome::default());
        }
        let keep = self.least_to_keep(operation);
        self.current(keep)?.answer(operation, printer)
    }

    /// `verify` has no use for rows, but only a loose file's rows show what is wrong with it.
    fn least_to_keep(&self, operation: &Operation) -> Keep {
        if *operation == Operation::Verify && !self.dialect.loose {
            Keep::Nothing
        } else {
            Keep::Live
        }
    }

    fn current(&mut self, keep: Keep) -> Result<&Replay, Error> {
        let view = match self.take_unchanged_view()? {
            Some(view) => view,
            None => self.read_files(keep)?,
        };
        self.has_looked = true;
        Ok(&self.view.insert(view).replay)
    }

    fn read_files(&mut self, keep: Keep) -> Result<View, Error> {
        loop {
            let hold = Hold::take(&mut self.listing, Access::Read, self.wait)?;
            let view = self.view_under(&hold, keep)?;
            // Another tool's snapshot may rotate a part away between listing and reading.
            if !view.lacks_a_part() || self.listing.parts()? == hold.parts {
                return Ok(view);
            }
        }
    }

    /// The state under a hold. The caller puts it back if it is still true afterwards.
    fn view_under(&mut self, hold: &Hold, keep: Keep) -> Result<View, Error> {
        let known = self.take_updated_view(hold);
        self.has_looked = true;
        let keep = if self.follows { Keep::Live } else { keep };
        known.map_or_else(
            || View::load(hold, self.dialect, keep, self.follows, self.wait), // §21.1.2
            Ok,
        )
    }
}
