//! Sends a command line's operation to the store's handler.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::pointer::{self, Pointer};
use super::response::Response;
use super::{request, socket};
use crate::dialect::lines_in;
use crate::query::Printer;
use crate::{Diagnostic, Dialect, Error, Level, Operation, Outcome, Status, Store, limits};

/// How an operation ended in a handler, which may give any status.
pub(crate) struct Routed {
    pub status: u8,
    pub diagnostics: Vec<Diagnostic>,
}

struct Client {
    file: File,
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
            file,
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
    store: &mut Store,
    operation: &Operation,
    output: &mut dyn Write,
    notes: &mut Outcome,
) -> Result<Option<Routed>, Error> {
    let dialect = store.dialect();
    let path = pointer::path_for(store.path());
    let mut ignore = |error: io::Error| {
        let warning = format!("{}: ignored: {error}", path.display());
        notes.say(Level::Warning, warning); // §20.8.2 §21.2.4
        Ok(None)
    };
    let mut client = match Client::connect(store) {
        Ok(Some(client)) => client,
        Ok(None) => return Ok(None),
        Err(error) => return ignore(error),
    };
    // The handler of another implementation does not say which store it serves.
    let is_alike = client.pointer.serves == Some(pointer::describe(store)?); // §20.8.2
    let Some(request) = request::encode(operation, client.dialect).filter(|_| is_alike) else {
        notes.say(
            Level::Info,
            "the handler may give another result, so the files are used",
        );
        return Ok(None);
    };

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
        match client.exchange(&request, limits::HANDLER_WAIT) {
            Ok(response) => response,
            Err(error) => return ignore(error),
        }
    };
    if response.status == Status::Moved as u8 {
        return ignore(io::Error::other(
            "its handler was started before the folder moved",
        ));
    }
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
    for line in lines_in(&response.output) {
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
        // A copy of a pointer file has no lock, and names the handler of the original.
        if client.file.try_lock_shared().is_ok() {
            return Err(io::Error::other(
                "no handler holds the lock of its pointer file",
            ));
        }
        client.exchange("stop\n", limits::STOP_WAIT)
    };
    // §21.13.2
    let no_answer = |error| {
        let path = store.path().display();
        Error::Handler(format!("{path}: no handler answers: {error}"))
    };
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
