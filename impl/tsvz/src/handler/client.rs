//! Sends a command line's operation to the store's handler.

use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::pointer::{self, Pointer};
use super::response::Response;
use super::{foreign, request, socket};
use crate::dialect::unframe;
use crate::query::Printer;
use crate::{Diagnostic, Dialect, Error, Level, Operation, Outcome, Store, limits};

/// How an operation ended in a handler, which may give any status.
pub(crate) struct Routed {
    pub status: u8,
    pub diagnostics: Vec<Diagnostic>,
}

struct Client {
    pointer: Pointer,
    stream: BufReader<UnixStream>,
    dialect: Dialect,
}

impl Client {
    /// `None` means that the store has no pointer file.
    fn connect(store: &Store) -> io::Result<Option<Self>> {
        let file = match pointer::open(&pointer::path_for(store.path())) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                ) =>
            {
                return Ok(None);
            }
            file => file?,
        };
        let store_owner = store
            .first_part()
            .and_then(|part| part.metadata().ok())
            .map(|metadata| metadata.uid());
        let (pointer, owner) = Pointer::read(
            &file,
            &Vec::from_iter(store_owner.into_iter().chain([socket::this_user()])),
        )?;
        let stream = BufReader::new(socket::connect(&pointer.socket, owner)?);
        Ok(Some(Self {
            pointer,
            stream,
            dialect: Dialect::tabs(store.dialect().draft),
        }))
    }

    fn exchange(&mut self, request: &str, wait: Duration) -> io::Result<Response> {
        let mut stream = self.stream.get_ref();
        stream.set_read_timeout(Some(wait))?;
        stream.set_write_timeout(Some(wait))?;
        let response = stream
            .write_all(request.as_bytes())
            .and_then(|()| Response::read(&mut self.stream, self.dialect));
        response.map_err(|error| name_silence(error, wait))
    }
}

fn name_silence(error: io::Error, wait: Duration) -> io::Error {
    match error.kind() {
        ErrorKind::WouldBlock => {
            io::Error::other(format!("its handler was silent for {} s", wait.as_secs()))
        }
        _ => error,
    }
}

/// Runs `operation` in the store's handler. `None` means that it has not run and belongs on the
/// files; any reason goes to `notes`.
pub(crate) fn route(
    store: &Store,
    operation: &Operation,
    output: &mut dyn Write,
    notes: &mut Outcome,
) -> Result<Option<Routed>, Error> {
    let dialect = store.dialect();
    let Some(request) = request::encode(operation, Dialect::tabs(dialect.draft)) else {
        return Ok(None);
    };
    let path = pointer::path_for(store.path());
    let mut ignore = |error: io::Error| {
        notes.say(
            Level::Warning,
            format!("{}: ignored: {error}", path.display()),
        ); // §20.8.2 §21.2.4
        Ok(None)
    };
    let mut client = match Client::connect(store) {
        Ok(Some(client)) => client,
        Ok(None) => return Ok(None),
        Err(error) => return ignore(error),
    };
    let shares_options = match &client.pointer.dialect {
        Some(theirs) => *theirs == pointer::describe(dialect),
        None => foreign::can_take(&request, operation, dialect),
    };
    if !shares_options {
        notes.say(
            Level::Info,
            "the handler may follow other options, so the files are used",
        ); // §20.8.2
        return Ok(None);
    }

    let response = if operation.appends() || operation.maintains() {
        // A write that is sent and not answered cannot be repeated, so the handler first shows that it answers.
        if let Err(error) = client.exchange("len\n", limits::HANDLER_WAIT) {
            return ignore(error);
        }
        let unsure = |error| {
            let path = path.display();
            Error::Handler(format!(
                "{path}: {error}; the write may or may not have happened"
            ))
        };
        client
            .exchange(&request, limits::ACKNOWLEDGEMENT_WAIT)
            .map_err(unsure)?
    } else {
        let response = match client.exchange(&request, limits::HANDLER_WAIT) {
            Ok(response) => response,
            Err(error) => return ignore(error),
        };
        if foreign::is_ambiguous(&response, &client.pointer) {
            return Ok(None);
        }
        response
    };
    notes.say(
        Level::Info,
        format!(
            "answered by the handler at unix:{}",
            client.pointer.socket.display()
        ),
    );
    let mut printer = Printer {
        sink: output,
        dialect,
    };
    for line in response.output.split_inclusive('\n') {
        let line = &line[..unframe(line.as_bytes()).len()];
        // A count is no record, whatever the delimiter.
        if *operation == Operation::Len {
            writeln!(printer.sink, "{line}")
        } else {
            printer.line(line, client.dialect) // §20.8.1
        }
        .map_err(Error::Output)?;
    }
    Ok(Some(Routed {
        status: response.status,
        diagnostics: response.diagnostics,
    }))
}

/// Asks the store's handler to stop, and waits for its reply.
pub(crate) fn stop(store: &Store) -> Result<Routed, Error> {
    let stop = || {
        let mut client =
            Client::connect(store)?.ok_or_else(|| io::Error::other("there is no pointer file"))?;
        client.exchange("stop\n", limits::STOP_WAIT)
    };
    let no_answer = |error| {
        Error::Handler(format!(
            "{}: no handler answers: {error}",
            store.path().display()
        ))
    }; // §21.13.2
    let Response {
        status,
        diagnostics,
        ..
    } = stop().map_err(no_answer)?;
    Ok(Routed {
        status,
        diagnostics,
    })
}
