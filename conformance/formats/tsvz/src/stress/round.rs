//! One store, from its first write through the kills to a last look.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::process::Signal;
use wireproof_core::Failure;

use super::action::{Action, KEYS, Row};
use super::history::{self, Answer, Event};
use super::{Fault, Mode, Property, Work};
use crate::judge::handler::{Handler, request_line};
use crate::judge::{Folder, Output, Tool};
use wireproof_core::{Stop, Unusable};
use wireproof_runner::process::Halt;

/// Commands in a round, over all clients. Short rounds keep the log small and a failure readable.
const COMMANDS: usize = 48;
/// How often a round starts and kills a handler.
const HANDLER_LIVES: usize = 6;
/// A handler is killed after a random number of ticks below this.
const LONGEST_LIFE: u64 = 240;

pub(super) struct Round<'a> {
    tool: &'a Tool,
    mode: &'a Mode,
    store: &'a str,
    clients: usize,
    folder: Folder,
    clock: AtomicU64,
    serial: AtomicU64,
    kills: AtomicU64,
    events: Mutex<Vec<Event>>,
}

impl<'a> Round<'a> {
    pub(super) fn new(
        tool: &'a Tool,
        mode: &'a Mode,
        store: &'a str,
        clients: usize,
    ) -> Result<Self, Unusable> {
        let (clock, serial, kills, events) = Default::default();
        Ok(Self {
            tool,
            mode,
            store,
            clients,
            folder: Folder::new()?,
            clock,
            serial,
            kills,
            events,
        })
    }

    pub(super) fn play(self, mut random: Rng, work: &mut Work) -> Result<Vec<Fault>, Unusable> {
        let played = self.work(&mut random);
        let events = self
            .events
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let settled = events.iter().filter(|event| event.is_settled());
        work.rounds += 1;
        work.kills += self.kills.into_inner();
        work.operations += events.len() as u64;
        work.durable_writes += settled
            .flat_map(|event| (0..KEYS).filter_map(|key| event.write(key)))
            .count() as u64;
        let mut faults = history::check(&events, self.mode.is_served);
        match played {
            Err(Stop::Unusable(unusable)) => return Err(unusable),
            Err(Stop::Wrong(outcome, failure)) => {
                faults.push((Property::KeepsWorking, outcome, failure))
            }
            Ok(()) | Err(Stop::Skip(_) | Stop::Lacks(_) | Stop::Declined(_)) => {}
        }
        Ok(faults)
    }

    fn work(&self, random: &mut Rng) -> Result<(), Stop> {
        let began = Instant::now();
        self.must_succeed(Action::Set(self.plain_row()))?;
        let usual_time = began.elapsed();
        if self.mode.is_served {
            (0..HANDLER_LIVES).try_for_each(|_| self.serve_until_killed(random))?;
        } else {
            self.on_each_client(random, |client, random| {
                self.run_commands(client, random, usual_time)
            })?;
        }
        [Action::Read, Action::Set(self.plain_row()), Action::Read]
            .into_iter()
            .try_for_each(|action| self.must_succeed(action))
    }

    fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn plain_row(&self) -> Row {
        Row {
            key: KEYS - 1,
            serial: self.serial.fetch_add(1, SeqCst),
            padding: 0,
        }
    }

    fn next_action(&self, random: &mut Rng) -> Action {
        Action::random(
            random,
            &mut std::iter::repeat_with(|| self.serial.fetch_add(1, SeqCst)),
        )
    }

    fn on_each_client(
        &self,
        random: &mut Rng,
        work: impl Fn(usize, Rng) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let work = &work;
        std::thread::scope(|scope| {
            let spawn = |(client, random)| scope.spawn(move || work(client, random));
            let clients: Vec<_> = (1..=self.clients)
                .map(|client| (client, random.fork()))
                .map(spawn)
                .collect();
            clients.into_iter().try_for_each(|client| {
                client
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// Enters an operation in the history, whatever becomes of it.
    fn record(
        &self,
        client: usize,
        action: Action,
        is_durable: bool,
        perform: impl FnOnce(&Action) -> Result<Option<Output>, Stop>,
    ) -> Result<Option<Output>, Stop> {
        let began = self.clock.fetch_add(1, SeqCst);
        let output = perform(&action).map_err(|stop| {
            stop.with(|failure| failure.message = format!("`{action}`: {}", failure.message))
        });
        let answer = output
            .as_ref()
            .ok()
            .and_then(Option::as_ref)
            .map(Answer::of);
        let event = Event {
            client,
            action,
            began,
            ended: self.clock.fetch_add(1, SeqCst),
            is_durable,
            answer,
        };
        self.events().push(event);
        output
    }

    fn must_succeed(&self, action: Action) -> Result<(), Stop> {
        let name = action.to_string();
        match self.record(0, action, true, |action| self.command(action, None))? {
            Some(output) if output.status != 0 => Err(refused(&name, output)),
            _ => Ok(()),
        }
    }

    fn run_commands(
        &self,
        client: usize,
        mut random: Rng,
        mut usual_time: Duration,
    ) -> Result<(), Stop> {
        for _ in 0..COMMANDS.div_ceil(self.clients) {
            // A command spends its first half starting up, where a kill shows little.
            let kill_after = random
                .bool()
                .then(|| usual_time.mul_f64(0.5 + random.f64() / 2.0));
            let began = Instant::now();
            if self
                .record(client, self.next_action(&mut random), true, |action| {
                    self.command(action, kill_after)
                })?
                .is_some()
            {
                usual_time = began.elapsed();
            }
        }
        Ok(())
    }

    /// Gives no output if the kill came in time.
    fn command(
        &self,
        action: &Action,
        kill_after: Option<Duration>,
    ) -> Result<Option<Output>, Stop> {
        let (mut words, input) = action.request();
        words.insert(1, self.store.to_owned());
        let kill_at = kill_after.map(|delay| Instant::now() + delay);
        let mut process = self.tool.spawn(&self.folder, &words)?;
        process.send(input.unwrap_or_default().as_bytes());
        process.close_input();
        if let Some(kill_at) = kill_at {
            while let Some(left) = kill_at.checked_duration_since(Instant::now())
                && matches!(process.poll(left), Ok(None))
            {}
            process.signal(Signal::KILL);
            if matches!(process.finish(), Err(Halt::Signal(signal)) if signal == Signal::KILL.as_raw())
            {
                self.kills.fetch_add(1, SeqCst);
                return Ok(None);
            }
        }
        Output::of(&mut process).map(Some)
    }

    fn serve_until_killed(&self, random: &mut Rng) -> Result<(), Stop> {
        let handler = Handler::start(self.tool, &self.folder, self.store)?
            .map_err(|output| refused("serve", output))?;
        let kill_at = self.clock.load(SeqCst) + random.u64(..LONGEST_LIFE);
        let is_killed = AtomicBool::new(false);
        let earlier_events = self.events().len();
        let served = self.on_each_client(random, |client, random| {
            let talked = self.talk(&handler, client, random, kill_at);
            // The first client to be done kills the handler under the others.
            if is_killed.swap(true, SeqCst) {
                return Ok(());
            }
            handler.process().signal(Signal::KILL);
            self.kills.fetch_add(u64::from(talked.is_ok()), SeqCst);
            talked.map_err(|stop| {
                stop.with(|failure| failure.stderr = handler.process().take_stderr())
            })
        });
        // A request without an answer could take effect for as long as the handler lived.
        drop(handler);
        let died = self.clock.fetch_add(1, SeqCst);
        for event in self.events()[earlier_events..]
            .iter_mut()
            .filter(|event| event.answer.is_none())
        {
            event.ended = died;
        }
        served
    }

    /// Sends requests until `kill_at`, and leaves the last one in flight.
    fn talk(
        &self,
        handler: &Handler,
        client: usize,
        mut random: Rng,
        kill_at: u64,
    ) -> Result<(), Stop> {
        let mut connection = handler.connect()?;
        loop {
            let action = self.next_action(&mut random);
            let syncs = matches!(action, Action::Pop(_)) || random.u8(..4) != 0;
            let is_last = self.clock.load(SeqCst) >= kill_at;
            self.record(client, action, syncs, |action| {
                let (mut words, input) = action.request();
                words.splice(..0, syncs.then(|| "--sync".to_owned()));
                connection.send(
                    &[
                        request_line(&words),
                        input.map(|rows| rows + "#\n").unwrap_or_default().into(),
                    ]
                    .concat(),
                )?;
                if is_last {
                    std::thread::sleep(Duration::from_micros(random.u64(..2000)));
                    return Ok(None);
                }
                match connection.response()? {
                    output if output.closed => Err(Failure::new(
                        "closed a connection",
                        "the handler hung up before it answered",
                    )
                    .into()),
                    output => Ok(Some(output)),
                }
            })?;
            if is_last {
                return Ok(());
            }
        }
    }
}

fn refused(command: &str, output: Output) -> Stop {
    let failure = Failure::new(
        "refused to go on",
        format!(
            "`{command}` exited with status {}, with nothing else running",
            output.status
        ),
    );
    Failure {
        stderr: output.stderr,
        ..failure
    }
    .into()
}
