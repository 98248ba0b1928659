//! A store on disk, and running operations on it.
//!
//! Each module uses only those before it: `stamp`, `lock`, `disk`, `journal`, `mark`, `listing`,
//! `hold`, `view`, `guard`, `losses`, `state`, `repair`, `append`, `rewrite`, `new_part`.

mod append;
mod disk;
mod guard;
mod hold;
mod journal;
mod listing;
mod lock;
mod losses;
mod mark;
mod new_part;
mod repair;
mod rewrite;
mod stamp;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::io::Write;

pub(crate) use append::Job;
pub use state::{Options, Store};

use crate::query::{Printer, Reply};
use crate::replay::{Extent, Keep};
use crate::{Dialect, Error, Operation, Outcome};

impl Store {
    /// Runs an operation, and prints its records to `output`. A write is on disk when this
    /// returns. Only a popped row is printed under a lock, since it is deleted afterwards.
    pub fn run(&mut self, operation: &Operation, output: &mut dyn Write) -> Outcome {
        self.has_looked = false;
        let dialect = self.dialect;
        let result = if operation.maintains() {
            self.maintain(operation)
        } else if operation.appends() {
            let job = Job {
                operation,
                sync: true,
            };
            let replies = self.append_all(&[job], dialect, Some(&mut *output));
            replies
                .and_then(|mut replies| replies.remove(0))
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
            self.append_all(&writes, dialect, None).unwrap_or_default() // §18.3
        } else {
            Vec::new()
        }
        .into_iter();
        let run = |job: &Job<'_>| {
            if job.operation.appends() {
                batch
                    .next()
                    .unwrap_or_else(|| self.append_all(&[*job], dialect, None)?.remove(0))
            } else if job.operation.maintains() {
                Reply::capture(dialect, |_| self.maintain(job.operation))
            } else {
                Reply::capture(dialect, |printer| self.query(job.operation, printer))
            }
        };
        jobs.iter().map(run).collect()
    }

    /// Runs an operation that [maintains](Operation::maintains) the store.
    fn maintain(&mut self, operation: &Operation) -> Result<Outcome, Error> {
        let name = &self.listing.parts_if_any()?.name;
        if name.ordinal.is_some() {
            let (part, base) = (name.path.display(), name.base.display());
            let reason = format!("{part} is only one part of the store {base}");
            return Err(Error::Refused(reason)); // §17.5
        }
        // A handler does not wait for locks, but maintenance cannot be tried again halfway.
        let wait = self.wait;
        self.wait = wait.max(self.exclusive_wait());
        let outcome = match operation {
            Operation::Clear => self.clear(),
            Operation::Scrub => self.scrub(),
            Operation::Snapshot(action) => self.snapshot(*action),
            _ => self.start_part(),
        };
        self.wait = wait;
        outcome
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

    fn least_to_keep(&self, operation: &Operation) -> Keep {
        match operation {
            // Only a loose file's rows show what is wrong with it.
            Operation::Verify if !self.dialect.loose => Extent::Nothing.into(),
            Operation::Len | Operation::Keys => Extent::Keys.into(),
            Operation::Get(keys) if !self.follows => Keep::rows_of(keys, self.dialect),
            Operation::Has(key) if !self.follows => Keep::rows_of([key], self.dialect),
            _ => Keep::default(),
        }
    }
}
