//! The handler's event loop.
//!
//! One thread does everything, so requests cannot interleave. Each round takes one request from
//! every client that has one; their writes form a batch.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::connection::Connection;
use super::pointer::{self, Claim, Pointer};
use super::socket::Socket;
use super::{Action, response};
use crate::error::At;
use crate::store::Job;
use crate::{Dialect, Error, Outcome, Store, limits};

/// How soon a request is tried again while another process holds a lock.
const RETRY: Duration = Duration::from_micros(500);

/// How long clients get to take their last responses.
const FAREWELL: Duration = Duration::from_secs(1);

/// File descriptors that clients may not use up, since the store needs some.
const RESERVED_DESCRIPTORS: u64 = 32;

/// A handler that owns its store's pointer file and is ready for clients.
pub struct Server {
    store: Store,
    dialect: Dialect,
    lock_wait: Duration,
    claim: Option<Claim>,
    socket: Socket,
    /// Becomes readable when the server is to stop.
    alarm: UnixStream,
    connections: Vec<Connection>,
    most_connections: usize,
    buffer: Vec<u8>,
}

impl Server {
    /// Creates the store if it is missing, and publishes the pointer file. The server stops, as
    /// for a `stop` request, once something is written to the other end of `alarm`.
    pub fn start(store: Store, alarm: UnixStream) -> Result<Self, Error> {
        let mut store = store.following();
        store.create()?; // §21.13.1
        let socket = Socket::bind()?;
        let pointer = Pointer::new(socket.path.clone(), pointer::describe(&mut store)?);
        let claim = Claim::take(store.path(), &pointer)?;
        Ok(Self {
            dialect: Dialect::tabs(store.dialect().draft),
            lock_wait: store.stop_waiting(),
            store,
            claim: Some(claim),
            socket,
            alarm,
            connections: Vec::new(),
            most_connections: most_connections(),
            buffer: vec![0; limits::BUFFER],
        })
    }

    /// The socket that clients connect to.
    pub fn socket(&self) -> &Path {
        &self.socket.path
    }

    /// Serves until told to stop. Every acknowledged write is then on disk.
    pub fn run(mut self) -> Result<(), Error> {
        // The first request would load the store anyway, and reports whatever is wrong with it.
        let _ = self.store.replay();
        let mut timeout = None;
        loop {
            let alarmed = self.wait(timeout).at(&self.socket.path)?;
            let progressed = self.answer();
            if alarmed || self.connections.iter().any(asks_to_stop) {
                return self.stop();
            }
            self.connections
                .retain(|connection| !connection.is_finished());
            let waiting = self
                .connections
                .iter()
                .any(|connection| connection.request.is_some());
            timeout = waiting.then_some(if progressed { Duration::ZERO } else { RETRY });
        }
    }

    /// Moves bytes on every socket that is ready, and tells whether the alarm has gone off.
    fn wait(&mut self, timeout: Option<Duration>) -> io::Result<bool> {
        let watched = |connection: &&Connection| !connection.interest().is_empty();
        let mut sockets = vec![
            PollFd::new(&self.alarm, PollFlags::IN),
            PollFd::new(&self.socket.listener, PollFlags::IN),
        ];
        sockets.extend(
            self.connections
                .iter()
                .filter(watched)
                .map(|client| PollFd::new(&client.stream, client.interest())),
        );
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        rustix::io::retry_on_intr(|| poll(&mut sockets, timeout.as_ref()))?;
        let ready: Vec<bool> = sockets
            .iter()
            .map(|socket| !socket.revents().is_empty())
            .collect();

        let clients = self
            .connections
            .iter_mut()
            .filter(|connection| watched(&&**connection));
        clients
            .zip(&ready[2..])
            .filter(|(_, ready)| **ready)
            .for_each(|(client, _)| client.advance(&mut self.buffer));
        if ready[1] {
            self.accept();
        }
        Ok(ready[0])
    }

    fn accept(&mut self) {
        // Idle clients must not be able to keep a new one out.
        if self.connections.len() >= self.most_connections {
            let idle = self
                .connections
                .iter()
                .enumerate()
                .filter(|(_, client)| client.request.is_none());
            let Some((longest, _)) = idle.min_by_key(|(_, client)| client.since) else {
                return;
            };
            self.connections.remove(longest);
        }
        match self
            .socket
            .listener
            .accept()
            .and_then(|(stream, _)| stream.set_nonblocking(true).map(|()| stream))
        {
            Ok(stream) => self.connections.push(Connection::new(stream, self.dialect)),
            Err(_) => std::thread::sleep(RETRY),
        }
    }

    /// Answers the waiting requests that no lock is in the way of, and tells whether there was one.
    fn answer(&mut self) -> bool {
        let requests = self
            .connections
            .iter()
            .filter_map(|connection| connection.request.as_ref());
        let jobs = Vec::from_iter(requests.filter_map(|request| match &request.action {
            Action::Run(operation) => Some(Job {
                operation,
                sync: request.sync,
            }),
            _ => None,
        }));
        // Even in memory mode the batch is written first, so a killed handler loses nothing. §21.9.1
        let mut replies = self.store.run_together(&jobs, self.dialect).into_iter();
        let mut progressed = false;
        for connection in &mut self.connections {
            let response = match connection.request.as_ref().map(|request| &request.action) {
                Some(Action::Refuse(error)) => response::of_outcome(&error.into(), self.dialect),
                Some(Action::Run(operation)) => match replies.next() {
                    // Maintenance has done its waiting already.
                    Some(Err(Error::Busy(_)))
                        if !operation.maintains()
                            && connection.since.elapsed() < self.lock_wait =>
                    {
                        continue;
                    }
                    Some(reply) => response::of_reply(reply, self.dialect),
                    None => continue,
                },
                Some(Action::Stop) | None => continue,
            };
            connection.respond(response);
            progressed = true;
        }
        progressed
    }

    fn stop(mut self) -> Result<(), Error> {
        let synced = self.store.sync(); // §21.9.3
        // The pointer goes first, so that a new handler can start as soon as `stop` returns.
        self.claim = None;
        let stopped = synced
            .as_ref()
            .map_or_else(Outcome::from, |()| Outcome::default());
        let refused = Outcome::from(Error::Refused("the handler is stopping".into()));
        for connection in self
            .connections
            .iter_mut()
            .filter(|connection| connection.request.is_some())
        {
            // §21.7.1
            let outcome = if asks_to_stop(connection) {
                &stopped
            } else {
                &refused
            };
            connection.respond(response::of_outcome(outcome, self.dialect));
        }
        self.linger();
        synced
    }

    /// Gives slow clients a moment to take the rest of their responses.
    fn linger(&mut self) {
        let started = Instant::now();
        while self.connections.iter().any(Connection::has_output) && started.elapsed() < FAREWELL {
            std::thread::sleep(RETRY);
            self.connections.retain(Connection::has_output);
            self.connections
                .iter_mut()
                .for_each(|connection| connection.advance(&mut self.buffer));
        }
    }
}

fn asks_to_stop(connection: &Connection) -> bool {
    connection
        .request
        .as_ref()
        .is_some_and(|request| matches!(request.action, Action::Stop))
}

/// Raises the limit on open files as far as it goes, and gives the clients' share.
fn most_connections() -> usize {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: maximum,
            maximum,
        },
    );
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(limit.saturating_sub(RESERVED_DESCRIPTORS).max(1)).unwrap_or(usize::MAX)
}
