//! The steps that concern a handler.

use crate::scenario::{Control, Step};
use wireproof_core::{Failure, visible};

use super::Session;
use super::lock::held_up;
use crate::judge::handler::inspect::inspect;
use crate::judge::handler::race::race;
use crate::judge::handler::{Connection, Handler};
use crate::judge::tool::Output;
use wireproof_core::Stop;

pub(crate) const REFUSED_TO_SERVE: &str = "refused to serve";

/// The connection of the steps that name none.
const USUAL: &str = "";

impl Session<'_> {
    /// Starts a handler that the scenario can't do without.
    pub(super) fn serve(&mut self) -> Result<(), Stop> {
        let output = self.start_handler(self.scenario.store())?;
        if self.handler.is_some() {
            return Ok(());
        }
        let failure = Failure::under(
            "§21.13.1",
            REFUSED_TO_SERVE,
            format!("`serve` exited with status {}", output.status),
        );
        Err(Failure {
            stderr: output.stderr,
            ..failure
        }
        .into())
    }

    /// Asks a running handler to stop, after which every acknowledged write is on disk.
    pub(super) fn stop_handler(&mut self) -> Result<(), Stop> {
        if self.handler.is_none() {
            return Ok(());
        }
        self.connections.clear();
        let response = self.request(&Step::default(), b"stop\n")?.remove(0);
        if response.closed || response.status != 0 {
            return Err(Failure::under(
                "§21.7.1",
                "did not acknowledge `stop`",
                "`stop` was not answered with status 0",
            )
            .into());
        }
        self.wait_for_handler().map(drop)
    }

    /// Frees a handler that takes one connection at a time for another client.
    pub(super) fn make_way(&mut self) {
        self.connections.remove(USUAL);
    }

    /// Does whatever a step does other than run a command or send a request.
    pub(super) fn attend_to_handler(&mut self, step: &Step) -> Result<Output, Stop> {
        match step.handler {
            Some(Control::Start) => return self.start_handler(&self.store_of(step)),
            Some(Control::Wait) => return self.wait_for_handler(),
            Some(Control::Kill) => {
                self.transcript.note("kill the handler");
                self.handler = None;
                self.connections.clear();
            }
            None => {}
        }
        for &inspection in &step.inspect {
            inspect(self.running()?, &self.folder, inspection).map_err(|failure| *failure)?;
        }
        if let Some(clients) = &step.race {
            self.make_way();
            self.transcript.note(&format!(
                "{} clients each send {:?}, {} times",
                clients.clients, clients.requests, clients.rounds
            ));
            race(self.running()?, clients, step.expect.statuses())?;
        }
        Ok(Output::default())
    }

    pub(super) fn request(&mut self, step: &Step, request: &[u8]) -> Result<Vec<Output>, Stop> {
        let name = step.connection.as_deref().unwrap_or(USUAL);
        let mut connection = match self.connections.remove(name) {
            Some(connection) => connection,
            None => self.running()?.connect()?,
        };
        self.take_lock(step)?;
        self.transcript.request(name, request);
        if !connection.unread().is_empty() {
            let message = format!(
                "the handler sent more than was asked for: {}",
                visible::line(connection.unread())
            );
            return Err(Failure::under("§21.6.1", "went on after a status line", message).into());
        }
        let responses = if step.partial || step.hang_up {
            connection.send(request)?;
            vec![Output::default()]
        } else {
            self.exchange(&mut connection, request, step)?
        };
        if step.hang_up {
            self.transcript.note("hang up");
            connection.hang_up()?;
        } else if !responses.iter().any(|response| response.closed) {
            self.connections.insert(name.to_owned(), connection);
        }
        Ok(responses)
    }

    fn exchange(
        &mut self,
        connection: &mut Connection,
        request: &[u8],
        step: &Step,
    ) -> Result<Vec<Output>, Stop> {
        connection.send(request)?;
        if self.lock.is_some() && !connection.answers_within(self.patience(step))? {
            held_up(step)?;
            self.transcript.note("release the lock");
            self.lock = None;
        }
        let mut responses = vec![connection.response()?];
        self.transcript.response(&responses[0]);
        if !step.split {
            return Ok(responses);
        }
        let halves = (1..request.len()).map(|at| {
            (
                format!("cut after byte {at}"),
                vec![&request[..at], &request[at..]],
            )
        });
        for (manner, pieces) in
            halves.chain([("a byte at a time".into(), request.chunks(1).collect())])
        {
            let response = connection.ask_in_pieces(pieces);
            if response
                .as_ref()
                .is_ok_and(|response| *response == responses[0])
            {
                continue;
            }
            self.transcript.note(&format!("the same request, {manner}"));
            let response = response?;
            self.transcript.response(&response);
            responses.push(response);
        }
        Ok(responses)
    }

    /// A handler that starts gives an empty output; one that exits gives its own.
    fn start_handler(&mut self, store: &str) -> Result<Output, Stop> {
        self.transcript.line(&format!(
            "$ tsvz serve {} &",
            visible::line(store.as_bytes())
        ));
        match Handler::start(self.tool()?, &self.folder, store)? {
            Ok(handler) => {
                self.handler = Some(handler);
                Ok(Output::default())
            }
            Err(output) => {
                self.transcript.output(&output);
                Ok(output)
            }
        }
    }

    fn wait_for_handler(&mut self) -> Result<Output, Stop> {
        self.transcript.note("wait for the handler to exit");
        self.make_way();
        let output = self.handler.take().ok_or_else(no_handler)?.wait()?;
        self.connections.clear();
        self.transcript.output(&output);
        Ok(output)
    }

    fn running(&self) -> Result<&Handler, Stop> {
        self.handler.as_ref().ok_or_else(no_handler)
    }
}

fn no_handler() -> Stop {
    Stop::Skip("the case talks to a handler that it has not started".into())
}
