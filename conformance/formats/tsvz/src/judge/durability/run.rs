//! Running a trial's operations under watch.

use std::time::{Duration, Instant};

use rustix::process::Signal;
use wireproof_core::{Failure, Outcome, Stop};
use wireproof_runner::process::{Halt, Process};
use wireproof_runner::watch::{Kind, Record, Steering, Watch};

use super::Bench;
use super::form::folder_of;
use super::operation::{Operation, SIGTERM};
use super::promises::by_key;
use crate::judge::disk::Folder;
use crate::judge::handler::{Connection, Handler};
use crate::judge::tool::Output;

/// How often a state that sends no signal is looked at.
pub(super) const GLANCE: Duration = Duration::from_micros(500);

/// How long a write that was acknowledged from memory gets before the next request is sent.
const SETTLING: Duration = Duration::from_millis(100);

/// One playing of the operations.
pub(super) struct Run {
    /// One for each operation that was begun.
    pub answers: Vec<Answer>,
    /// The hang or crash that ended it.
    pub halt: Option<Stop>,
    pub record: Record,
    /// The position at which a handler was ready, and the steering began.
    pub start: usize,
    /// The time from then.
    pub took: Duration,
}

/// What came of an operation. A position is a number of recorded calls.
pub(super) struct Answer {
    pub title: String,
    pub began: usize,
    pub ended: usize,
    /// None if it hung or died.
    pub output: Option<Output>,
}

impl Answer {
    /// The status, unless the connection was closed instead.
    pub fn status(&self) -> Option<i32> {
        self.output
            .as_ref()
            .filter(|output| !output.closed)
            .map(|output| output.status)
    }

    pub fn is_success(&self) -> bool {
        self.status() == Some(0)
    }

    /// Whether it gives a result, which a missing key or a bad digest is too.
    pub fn is_result(&self) -> bool {
        matches!(self.status(), Some(0 | 3 | 4))
    }
}

/// A watched folder, with its handler if the trial has one. The folder is dropped last.
pub(super) struct Stage {
    pub client: Option<Connection>,
    pub handler: Option<Handler>,
    pub watch: Watch,
    pub answers: Vec<Answer>,
    start: usize,
    started: Instant,
    pub folder: Folder,
}

/// An operation under way.
pub(super) enum Pending {
    Command(Process),
    Request(Connection),
}

impl Stage {
    /// Notes that an operation begins, and gives its index.
    pub fn note(&mut self, title: String) -> usize {
        let began = self.watch.position();
        self.answers.push(Answer {
            title,
            began,
            ended: usize::MAX,
            output: None,
        });
        self.answers.len() - 1
    }

    /// Sends a request on the first connection, or on a new one while that is in use.
    pub fn request(&mut self, request: &[u8]) -> Result<Pending, Stop> {
        let mut connection = match (self.client.take(), &self.handler) {
            (Some(connection), _) => connection,
            (None, Some(handler)) => handler.connect()?,
            (None, None) => {
                return Err(Stop::Skip(
                    "the case goes on after its handler has ended".into(),
                ));
            }
        };
        connection.send(request)?;
        Ok(Pending::Request(connection))
    }

    /// Waits for the end of the operation with this index.
    pub fn finish(&mut self, index: usize, pending: Pending) -> Result<(), Stop> {
        let (output, sent_at) = match pending {
            Pending::Command(mut process) => (Output::of(&mut process)?, None),
            Pending::Request(mut connection) => {
                let response = connection.response()?;
                self.client = Some(connection);
                // By now the handler may have synced what it had not when it answered.
                (
                    response,
                    self.watch
                        .last(Kind::Send)
                        .filter(|&at| at >= self.answers[index].began),
                )
            }
        };
        let answer = &mut self.answers[index];
        (answer.ended, answer.output) = (
            sent_at.unwrap_or_else(|| self.watch.position()),
            Some(output),
        );
        Ok(())
    }

    /// Asks the handler to shut down. To die of the signal is no clean shutdown, and promises nothing.
    fn terminate(&mut self, index: usize) -> Result<(), Stop> {
        self.client = None;
        let Some(handler) = self.handler.take() else {
            return Ok(());
        };
        let mut process = handler.process();
        process.signal(Signal::TERM);
        let status = match process.finish() {
            Err(Halt::Signal(signal)) => 128 + signal,
            ended => ended?,
        };
        let output = Output {
            status,
            stderr: process.take_stderr(),
            ..Output::default()
        };
        let answer = &mut self.answers[index];
        (answer.ended, answer.output) = (self.watch.position(), Some(output));
        Ok(())
    }

    /// A handler may tell of a failed `stop` by ending. One that stays owes the client a status.
    fn await_end(&self) -> Result<(), Stop> {
        let Some(handler) = &self.handler else {
            return Ok(());
        };
        match handler.connect().and_then(|mut it| it.ask(b"len\n")) {
            Ok(response) if !response.closed => Err(Failure::new(
                "neither answered `stop` nor ended",
                "the connection was closed with no status, and the handler goes on",
            )
            .into()),
            Err(hang @ Stop::Wrong(Outcome::Timeout, _)) => Err(hang),
            _ => match handler.process().finish() {
                Ok(_) | Err(Halt::Signal(_)) => Ok(()),
                Err(halt) => Err(halt.into()),
            },
        }
    }

    pub fn into_run(self, ended: Result<(), Stop>) -> Result<Run, Stop> {
        let mut halt = match ended {
            Err(stop @ (Stop::Skip(_) | Stop::Unusable(_))) => return Err(stop),
            ended => ended.err(),
        };
        if let Some(handler) = &self.handler {
            halt = halt.map(|stop| {
                stop.with(|failure| failure.stderr += &handler.process().take_stderr())
            });
        }
        Ok(Run {
            halt,
            record: self.watch.record(),
            answers: self.answers,
            start: self.start,
            took: self.started.elapsed(),
        })
    }
}

impl Bench<'_> {
    /// Lays out the files, starts any handler, and from then on steers.
    pub(super) fn stage(&self, steering: Steering) -> Result<Stage, Stop> {
        let folder = folder_of(&self.form.stored())?;
        let watch = Watch::new(folder.path())?;
        let (mut handler, mut client) = (None, None);
        if self.trial.served {
            let store = &self.form.store;
            let process = watch.spawn(
                self.tool.command(&folder, &["serve", store]),
                self.tool.limits,
            )?;
            let serving = Handler::await_socket(process, &folder, store)?;
            let serving =
                serving.map_err(|_| Stop::Skip("the tool does not serve this store".into()))?;
            // Once it has answered, the calls of its start are behind it.
            client.insert(serving.connect()?).ask(b"len\n")?;
            handler = Some(serving);
        }
        watch.steer(steering);
        Ok(Stage {
            client,
            handler,
            start: watch.position(),
            started: Instant::now(),
            watch,
            answers: Vec::new(),
            folder,
        })
    }

    pub(super) fn command(&self, stage: &Stage, operation: &Operation) -> Result<Pending, Stop> {
        let command = self
            .tool
            .command(&stage.folder, &operation.arguments(&self.form.store));
        let mut process = stage.watch.spawn(command, self.tool.limits)?;
        process.send(&operation.input);
        process.close_input();
        Ok(Pending::Command(process))
    }

    /// Begins an operation in the trial's own way, and gives its index.
    pub(super) fn begin(
        &self,
        stage: &mut Stage,
        operation: &Operation,
    ) -> Result<(usize, Pending), Stop> {
        let index = stage.note(operation.title());
        let pending = match self.trial.served {
            true => stage.request(&operation.request())?,
            false => self.command(stage, operation)?,
        };
        Ok((index, pending))
    }

    pub(super) fn play(&self, steering: Steering) -> Result<Run, Stop> {
        let mut stage = self.stage(steering)?;
        let ended = self.play_on(&mut stage);
        stage.into_run(ended)
    }

    fn play_on(&self, stage: &mut Stage) -> Result<(), Stop> {
        for operation in &self.operations {
            if operation.name() == SIGTERM {
                let index = stage.note(operation.title());
                return stage.terminate(index);
            }
            let (index, pending) = self.begin(stage, operation)?;
            stage.finish(index, pending)?;
            if stage.answers[index].status().is_none() {
                return match operation.stops() {
                    true => stage.await_end(),
                    false => Ok(()),
                };
            }
            // What `stop` does with a write that is still in memory is the very thing to see.
            let next = self.operations.get(index + 1);
            if self.trial.served
                && stage.answers[index].is_success()
                && next.is_some_and(|next| !next.stops())
            {
                self.settle(stage, index);
            }
        }
        Ok(())
    }

    /// Gives a write the time to reach the file, so that batches are the same in each run.
    fn settle(&self, stage: &Stage, index: usize) {
        let (deadline, due) = (Instant::now() + SETTLING, by_key(&self.states[index + 1]));
        while !stage.watch.has_struck()
            && self.read(&stage.watch.files()) != due
            && Instant::now() < deadline
        {
            std::thread::sleep(GLANCE);
        }
    }
}
