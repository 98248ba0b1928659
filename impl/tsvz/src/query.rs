//! The operations that only read, and how their lines are printed.

use std::io::{self, Write};

use crate::dialect::line_end;
use crate::replay::Row;
use crate::{Dialect, Error, Level, Operation, Outcome, PartName, Replay, Status};

/// Where an operation's lines go, and in which dialect.
pub(crate) struct Printer<'a> {
    pub sink: &'a mut dyn Write,
    pub dialect: Dialect,
}

/// What an operation printed, and how it ended.
pub(crate) struct Reply {
    pub output: Vec<u8>,
    pub outcome: Outcome,
}

impl Reply {
    pub fn capture(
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

impl Printer<'_> {
    /// Prints a line that is encoded in the dialect `from`.
    pub fn line(&mut self, line: &str, from: Dialect) -> io::Result<()> {
        if from != self.dialect {
            let mut text = String::new();
            from.respell(line, self.dialect, false, &mut text);
            return self.line(&text, self.dialect);
        }
        self.sink.write_all(line.as_bytes())?;
        self.sink.write_all(line_end(line).as_bytes())
    }

    /// Prints a row just as a part would hold it, so that `set -` can take it.
    pub fn row(&mut self, replay: &Replay, row: Row<'_>) -> io::Result<()> {
        self.line(&replay.resolved(row), replay.dialect) // §20.3.2 §20.4.1
    }

    /// Prints a line of `verify` or `parts`, which has tabs in every variant.
    fn report(&mut self, fields: &[&str]) -> io::Result<()> {
        let mut line = String::new();
        // A leading `#` becomes a token, so no output looks like a status line. §21.6.2
        Dialect::tabs(self.dialect.draft).push_row(fields, &mut line); // §20.4.1
        self.sink.write_all(line.as_bytes())
    }

    pub fn parts(&mut self, parts: &[PartName]) -> io::Result<()> {
        parts.iter().enumerate().try_for_each(|(index, part)| {
            let active = (index + 1 == parts.len()).then_some("active");
            let codec = part.codec.map(|codec| codec.name());
            let flags = Vec::from_iter(active.into_iter().chain(codec)); // [TSVZ-REV-PARTS-FLAGS]
            let ordinal = part.ordinal.as_ref().map_or("", |ordinal| ordinal.as_str());
            self.report(&[
                &index.to_string(),
                ordinal,
                &part.path.to_string_lossy(),
                &flags.join(","),
            ])
        })
    }
}

impl Replay {
    /// Runs `read`, `get`, `has`, `len`, `keys` or `verify` on what has been replayed. Any other
    /// operation needs a [`Store`](crate::Store), and is a usage error.
    pub fn query(&self, operation: &Operation, output: &mut dyn Write) -> Outcome {
        let printer = &mut Printer {
            sink: output,
            dialect: self.dialect,
        };
        self.answer(operation, printer)
            .unwrap_or_else(Outcome::from)
    }

    pub(crate) fn answer(
        &self,
        operation: &Operation,
        printer: &mut Printer<'_>,
    ) -> Result<Outcome, Error> {
        let mut status = Status::Done;
        let printed = match operation {
            Operation::Read => self.live.iter().try_for_each(|row| printer.row(self, row)), // §20.2.1
            Operation::Keys => self
                .live
                .iter()
                .try_for_each(|row| printer.line(row.encoded_key(), self.dialect)),
            Operation::Len => writeln!(printer.sink, "{}", self.len()),
            Operation::Get(keys) => keys.iter().try_for_each(|key| {
                let key = self.key_to_get(key);
                if let Some(row) = self.row(key) {
                    return printer.row(self, row);
                }
                // Only the status tells a missing key from one that holds the defaults. §14.6 §20.5.3
                status = Status::Missing;
                self.print_missing(key, printer)
            }),
            Operation::Has(key) => {
                status = self
                    .row(self.key_named(key))
                    .map_or(Status::Missing, |_| Status::Done);
                Ok(())
            }
            // Without checksum markers there is no mismatch, and so nothing to fail. §20.2.3
            Operation::Verify => self.mismatches().iter().try_for_each(|found| {
                status = Status::Mismatch;
                let (part, line) = (found.part.to_string_lossy(), found.line.to_string());
                printer.report(&[
                    &part,
                    &line,
                    found.algorithm,
                    &found.expected,
                    &found.computed,
                ])
            }),
            _ => {
                return Err(crate::error::usage(
                    "the operation needs the files of a store",
                ));
            }
        };
        printed.map_err(Error::Output)?;
        Ok(self.outcome(status))
    }

    fn print_missing(&self, key: &str, printer: &mut Printer<'_>) -> io::Result<()> {
        if !self.markers().return_defaults {
            return Ok(());
        }
        let mut line = String::new();
        self.dialect.encode_key(key, &mut line);
        line += self.markers().defaults.cells(); // §14.5
        printer.line(&line, self.dialect)
    }

    /// The findings as diagnostics. A shorter store never passes for the whole.
    pub(crate) fn outcome(&self, status: Status) -> Outcome {
        let mut outcome = Outcome {
            status,
            ..Outcome::default()
        };
        for finding in self.findings() {
            outcome.say(
                if finding.fatal {
                    Level::Error
                } else {
                    Level::Warning
                },
                finding,
            );
            if finding.fatal {
                outcome.status = Status::Failed; // §21.8.5 [TSVZ-REV-PARTIAL-ANSWER]
            }
        }
        outcome
    }

    /// Fails unless the whole store was read.
    pub(crate) fn require_whole(&self) -> Result<(), Error> {
        self.fault()
            .map_or(Ok(()), |fault| Err(Error::Damaged(fault.clone())))
    }
}
