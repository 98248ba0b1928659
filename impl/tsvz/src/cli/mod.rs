//! The command-line tool.
//!
//! ```
//! use wireproof_tsvz::cli::{Streams, run};
//!
//! let folder = tempfile::tempdir()?;
//! let store = folder.path().join("s.tsvz");
//! std::fs::write(&store, "a\t1\n")?;
//! let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
//! let streams = Streams { stdin: &mut &b""[..], stdout: &mut stdout, stderr: &mut stderr, terminal: false };
//! let status = run(vec!["get".into(), store.into(), "a".into(), "b".into()], streams);
//! assert_eq!((status, stdout.as_slice()), (3, &b"a\t1\nb\n"[..]));
//! # Ok::<(), std::io::Error>(())
//! ```

mod arguments;
mod signals;
mod table;

use std::ffi::OsString;
use std::io::{self, BufRead, BufWriter, IsTerminal, Read, Write};
use std::path::Path;

use crate::error::At;
use crate::handler::{self, Routed, Server};
use crate::{Diagnostic, Dialect, Error, Level, Operation, Outcome, Records, Store, limits};
use arguments::{Command, Format, Settings};

/// The standard streams of one run.
pub struct Streams<'a> {
    /// Read only for bulk input.
    pub stdin: &'a mut dyn BufRead,
    /// Gets the operation's output and nothing else.
    pub stdout: &'a mut dyn Write,
    /// Gets every diagnostic.
    pub stderr: &'a mut dyn Write,
    /// Whether `stdout` is a terminal.
    pub terminal: bool,
}

/// Runs the tool as this process, and gives its exit status. `args` lacks the program's name.
pub fn main(args: Vec<OsString>) -> u8 {
    signals::survive_size_limit();
    let terminal = io::stdout().is_terminal();
    let stdout = &mut BufWriter::with_capacity(limits::BUFFER, io::stdout().lock());
    run(
        args,
        Streams {
            stdin: &mut io::stdin().lock(),
            stdout,
            stderr: &mut io::stderr(),
            terminal,
        },
    )
}

/// Runs the tool on the given streams, and gives its exit status.
pub fn run(args: Vec<OsString>, streams: Streams<'_>) -> u8 {
    let mut tool = Tool {
        streams,
        verbosity: Level::Warning,
    };
    let status = arguments::parse(args).and_then(|(command, settings)| {
        tool.verbosity = settings.verbosity;
        let status = match command {
            Command::Help => tool.print(include_str!("help.txt")),
            Command::Version => {
                tool.print(concat!("wireproof tsvz ", env!("CARGO_PKG_VERSION"), "\n"))
            }
            Command::Run {
                name,
                store,
                arguments,
            } => tool.command(&name, &store, &arguments, &settings),
        }?;
        tool.streams
            .stdout
            .flush()
            .map_err(Error::Output)
            .map(|()| status)
    });
    status.unwrap_or_else(|error| tool.finish(&error.into()))
}

struct Tool<'a> {
    streams: Streams<'a>,
    verbosity: Level,
}

impl Tool<'_> {
    fn print(&mut self, text: &str) -> Result<u8, Error> {
        self.streams
            .stdout
            .write_all(text.as_bytes())
            .map_err(Error::Output)
            .map(|()| 0)
    }

    fn say(&mut self, level: Level, text: &str) {
        let label = match level {
            Level::Error => "error: ",
            Level::Warning => "warning: ",
            Level::Info => "",
        };
        if level <= self.verbosity {
            // There is nowhere left to report a failure to.
            let line = format!("tsvz: {label}{}\n", table::visible(text));
            let _ = self.streams.stderr.write_all(line.as_bytes()); // §20.5.2
        }
    }

    fn report(&mut self, diagnostics: &[Diagnostic]) {
        diagnostics
            .iter()
            .for_each(|diagnostic| self.say(diagnostic.level, &diagnostic.text));
    }

    fn finish(&mut self, outcome: &Outcome) -> u8 {
        self.report(&outcome.diagnostics);
        outcome.status as u8
    }

    fn command(
        &mut self,
        name: &str,
        path: &Path,
        arguments: &[String],
        settings: &Settings,
    ) -> Result<u8, Error> {
        let bulk = Operation::bulk(name).filter(|_| arguments == ["-"]);
        // Wrong usage is reported before anything about the store.
        let operation = match name {
            "serve" | "stop" if arguments.is_empty() => None, // §20.2.6
            _ => Some(Operation::parse(name, arguments)?),
        };
        let mut store = Store::open(path, settings.options.clone())?;
        // §20.7.1
        if settings
            .options
            .delimiter
            .is_some_and(|asked| asked != store.dialect().delimiter)
            && !matches!(settings.input, Some((_, false)))
        {
            self.say(
                Level::Warning,
                "-d is ignored, since a strict extension sets the delimiter",
            );
        }
        let mut notes = Outcome::default();
        let operation = match (bulk, operation) {
            (Some(build), _) => {
                build(self.bulk_input(name, store.dialect(), settings, &mut notes)?)
            }
            (None, Some(operation)) => operation,
            (None, None) if name == "serve" => return self.serve(store),
            (None, None) => {
                let stopped = handler::stop(&store)?;
                self.report(&stopped.diagnostics);
                return Ok(stopped.status);
            }
        };

        let stdout = &mut *self.streams.stdout; // §20.5.1
        let is_table = |format| format == Format::Table;
        // §20.4.3
        let stdout: &mut dyn Write = match settings.format.map_or(self.streams.terminal, is_table) {
            true => &mut table::Table {
                records: Vec::new(),
                operation: &operation,
                dialect: store.dialect(),
                output: stdout,
            },
            false => stdout,
        };
        let status = operate(&mut store, &operation, settings, stdout, &mut notes)?;
        // On a terminal, a warning belongs after the rows, where it is seen.
        stdout.flush().map_err(Error::Output)?;
        self.report(&notes.diagnostics);
        self.say(
            Level::Info,
            &format!("{name} {}: status {status}", path.display()),
        );
        Ok(status)
    }

    fn bulk_input(
        &mut self,
        name: &str,
        store: Dialect,
        settings: &Settings,
        notes: &mut Outcome,
    ) -> Result<Records, Error> {
        let dialect = match settings.input {
            Some((variant, true)) => Dialect::strict(variant, store.draft),
            Some((variant, false)) => {
                // With a loose store, -d is about that.
                let delimiter = settings.options.delimiter.filter(|_| !store.loose);
                Dialect::loose(variant, delimiter, store.draft).usable()?
            }
            None => store,
        };
        // A loose file needs no last newline.
        let is_loose_file = matches!(settings.input, Some((_, false)));
        let end: &[u8] = if is_loose_file { b"\n" } else { b"" };
        let records = Records::read(&mut (&mut self.streams.stdin).chain(end), dialect, notes)?;
        if is_loose_file
            && name != "delete"
            && records.are_bare_keys()
            && records.keys().next().is_some()
        {
            return Err(Error::Refused(format!(
                "standard input: no line has a {:?}, so each would delete a key",
                dialect.delimiter
            )));
        }
        if let Some(other) = records.likely_variant(dialect).filter(|_| name != "delete") {
            let (delimiter, other) = (dialect.delimiter, other.extension());
            notes.say(
                Level::Warning,
                format!(
                    "standard input was split at {delimiter:?}, so each line without one deleted a \
                 key and set nothing; it looks like .{other}, which --x-from {other} converts"
                ),
            );
        }
        Ok(records)
    }

    fn serve(&mut self, store: Store) -> Result<u8, Error> {
        let path = store.path().to_owned();
        let server = Server::start(store, signals::alarm().at(&path)?)?;
        self.announce(&path, &server);
        server.run().map(|()| 0) // §21.13.1
    }

    fn announce(&mut self, path: &Path, server: &Server) {
        if self.verbosity >= Level::Warning {
            let text = format!(
                "serving {} at unix:{} (pid {})",
                path.display(),
                server.socket().display(),
                std::process::id()
            );
            let _ = writeln!(self.streams.stderr, "tsvz: {}", table::visible(&text));
        }
    }
}

/// Runs an operation in the store's handler if that gives the same result, or else on the files.
fn operate(
    store: &mut Store,
    operation: &Operation,
    settings: &Settings,
    output: &mut dyn Write,
    notes: &mut Outcome,
) -> Result<u8, Error> {
    let routed = if settings.direct {
        None
    } else {
        handler::route(store, operation, output, notes)?
    };
    let Routed {
        status,
        diagnostics,
    } = routed.unwrap_or_else(|| {
        let outcome = store.run(operation, output);
        Routed {
            status: outcome.status as u8,
            diagnostics: outcome.diagnostics,
        }
    });
    notes.diagnostics.extend(diagnostics);
    Ok(status)
}
