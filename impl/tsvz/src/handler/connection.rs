//! One client of the server. Nothing here ever waits for it.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Instant;

use rustix::event::PollFlags;

use super::{Request, RequestParser, response};
use crate::{Dialect, Error};

pub(super) struct Connection {
    pub stream: UnixStream,
    /// The request that is waiting for its answer. The next is not looked at until that is sent,
    /// so a client that does not read costs one response.
    pub request: Option<Request>,
    /// When the client last sent a whole request.
    pub since: Instant,
    dialect: Dialect,
    parser: RequestParser,
    output: Vec<u8>,
    sent: usize,
    input_ended: bool,
    /// The client has gone. What it sent whole is still carried out.
    deaf: bool,
}

impl Connection {
    pub fn new(stream: UnixStream, dialect: Dialect) -> Self {
        let parser = RequestParser::new(dialect.draft);
        let since = Instant::now();
        Self {
            stream,
            request: None,
            since,
            dialect,
            parser,
            output: Vec::new(),
            sent: 0,
            input_ended: false,
            deaf: false,
        }
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// What the connection waits for, unless it waits for the store.
    pub fn interest(&self) -> PollFlags {
        match (self.has_output(), &self.request) {
            (true, _) => PollFlags::OUT,
            (false, None) => PollFlags::IN,
            (false, Some(_)) => PollFlags::empty(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.input_ended && self.request.is_none() && !self.has_output()
    }

    /// Goes on after the socket has become ready.
    pub fn advance(&mut self, buffer: &mut [u8]) {
        if self.has_output() {
            return self.send();
        }
        match self.stream.read(buffer).map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Ok(0) | Err(_) => self.input_ended = true,
            Ok(count) => {
                self.parser.feed(&buffer[..count]);
                self.parse();
            }
        }
    }

    pub fn respond(&mut self, response: Vec<u8>) {
        (self.request, self.output, self.sent) = (None, response, 0);
        self.send();
    }

    fn send(&mut self) {
        while self.sent < self.output.len() && !self.deaf {
            let written = self.stream.write(&self.output[self.sent..]);
            match written.map_err(|error| error.kind()) {
                Ok(count) => self.sent += count,
                Err(ErrorKind::WouldBlock | ErrorKind::Interrupted) => return,
                Err(_) => self.deaf = true,
            }
        }
        self.output = Vec::new();
        self.parse();
    }

    /// Takes requests one at a time, in the order received.
    fn parse(&mut self) {
        match self.parser.next_request() {
            Ok(None) => {}
            Ok(request) => (self.request, self.since) = (request, Instant::now()), // §21.3.2 §21.8.3
            Err(too_long) => {
                (self.parser, self.input_ended) = (RequestParser::new(self.dialect.draft), true);
                self.respond(response::of_outcome(
                    &Error::Refused(too_long.to_string()).into(),
                    self.dialect,
                ));
            }
        }
    }
}
