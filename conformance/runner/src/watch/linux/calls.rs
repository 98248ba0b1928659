//! Taking one program's calls from their entry to their return.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use super::decode::{Meaning, Request, Scope};
use super::sys::{self, Registers};
use super::thread::Thread;
use crate::watch::log::Log;
use crate::watch::steering::Course;
use crate::watch::{Call, Disguise, Effect, Group, Kind, Nth, Watch};

/// How long a slow sync takes.
const SLOW_SYNC: Duration = Duration::from_millis(15);

/// Errors from this number up only tell the kernel to restart a call.
const RESTART: i32 = 512;

pub struct Calls {
    watch: Watch,
    program: usize,
    scope: Scope,
    disguise: Option<Disguise>,
    /// Threads that stand before a call, in the order of their coming.
    waiting: Vec<Waiting>,
    inside: BTreeMap<i32, Inside>,
}

struct Waiting {
    thread: i32,
    registers: Registers,
    request: Request,
    nth: Nth,
    not_before: Instant,
}

struct Inside {
    /// As they were at the entry.
    registers: Registers,
    /// The result of a call that is not really made.
    forged: Option<i64>,
    watched: Option<(Request, Call)>,
}

/// Such calls go one at a time, so that each change has one author.
fn changes_files(kind: Kind) -> bool {
    matches!(kind.group(), Some(Group::Write | Group::Sync))
}

impl Inside {
    fn changes_files(&self) -> bool {
        self.watched
            .as_ref()
            .is_some_and(|(request, _)| changes_files(request.kind))
    }
}

fn values(mut registers: Registers) -> [u64; 6] {
    registers.arguments().map(|argument| *argument)
}

impl Calls {
    pub fn new(watch: Watch, program: usize, root: i32, disguise: Option<Disguise>) -> Self {
        let folder = watch.log().mirror.folder.clone();
        let output = Thread(root).target(1);
        Self {
            watch,
            program,
            scope: Scope { folder, output },
            disguise,
            waiting: Vec::new(),
            inside: BTreeMap::new(),
        }
    }

    pub fn enter(&mut self, thread: i32) -> io::Result<()> {
        let registers = Registers::of(thread)?;
        let unwatched = |forged| Inside {
            registers,
            forged,
            watched: None,
        };
        match self
            .scope
            .decode(Thread(thread), registers.number(), values(registers))
        {
            Some(Meaning::Watched(request)) => {
                let helm = &mut self.watch.log().helm;
                let is_slow = helm.steering.slow_syncs && request.kind == Kind::Sync;
                self.waiting.push(Waiting {
                    thread,
                    registers,
                    nth: helm.count(request.kind),
                    request,
                    not_before: Instant::now() + if is_slow { SLOW_SYNC } else { Duration::ZERO },
                });
                Ok(())
            }
            Some(Meaning::SharedMapping) => {
                self.watch.log().note_gap("writes through a shared mapping");
                sys::resume(thread, 0)
            }
            // Runtimes set one up just in case, and do without it on a kernel that has none.
            Some(Meaning::Queue) => {
                self.watch.log().record.wanted_queues = true;
                self.step(thread, registers, unwatched(Some(-i64::from(libc::ENOSYS))))
            }
            None if self.disguise.is_some() => self.step(thread, registers, unwatched(None)),
            None => sys::resume(thread, 0),
        }
    }

    /// Lets each call begin whose turn has come. Says whether one waits for more than another call.
    pub fn admit_waiting(&mut self) -> bool {
        let mut is_any_held = false;
        for waiting in std::mem::take(&mut self.waiting) {
            let is_held = self.watch.log().helm.steering.hold == Some(waiting.nth)
                || Instant::now() < waiting.not_before;
            is_any_held |= is_held;
            if is_held
                || (changes_files(waiting.nth.kind)
                    && self.inside.values().any(Inside::changes_files))
            {
                self.waiting.push(waiting);
            } else {
                // If the thread was killed meanwhile, its end is reported next.
                let _ = self.begin(waiting);
            }
        }
        is_any_held
    }

    fn begin(&mut self, waiting: Waiting) -> io::Result<()> {
        let Waiting {
            thread,
            registers,
            request,
            nth,
            ..
        } = waiting;
        let count = request.count.map(|index| values(registers)[index]);
        let mut log = self.watch.log();
        let course = log.helm.course(nth, count);
        let call = Call {
            program: self.program,
            nth,
            name: request.name,
            target: request.target.clone(),
            count,
            result: Ok(count.unwrap_or_default()),
            is_struck: course != Course::Run,
            effects: Vec::new(),
        };
        match nth.kind {
            // Its reader may act on it before it returns.
            Kind::Send => {
                log.add(call);
                return sys::resume(thread, 0);
            }
            Kind::Share | Kind::Lock => drop(log.locking.insert(thread, self.program)),
            kind if changes_files(kind) => {
                log.check_mirror();
                let _ = request
                    .handle
                    .as_ref()
                    .map(|handle| log.mirror.identify(handle));
                log.changing += 1;
            }
            _ => {}
        }
        drop(log);
        let mut altered = registers;
        if let (Course::Halve, Some(index)) = (course, request.count) {
            *altered.arguments()[index] /= 2;
        }
        let forged = match course {
            Course::Fail(number) => Some(-i64::from(number)),
            // The model knows what a sync does, so the real disk need not be waited for.
            _ => (nth.kind == Kind::Sync).then_some(0),
        };
        let watched = Some((request, call));
        self.step(
            thread,
            altered,
            Inside {
                registers,
                forged,
                watched,
            },
        )
    }

    fn step(&mut self, thread: i32, mut altered: Registers, inside: Inside) -> io::Result<()> {
        if inside.forged.is_some() {
            // With no valid descriptor or address, the call fails before it does anything.
            altered
                .arguments()
                .into_iter()
                .for_each(|argument| *argument = u64::MAX);
        }
        let is_altered = values(altered) != values(inside.registers);
        self.inside.insert(thread, inside);
        if is_altered {
            altered.store(thread)?;
        }
        sys::step_over_call(thread)
    }

    pub fn leave(&mut self, thread: i32) -> io::Result<()> {
        let mut registers = Registers::of(thread)?;
        let Some(inside) = self.inside.remove(&thread) else {
            return sys::resume(thread, 0);
        };
        let (number, arguments) = (inside.registers.number(), values(inside.registers));
        let mut result = inside
            .forged
            .map_or(*registers.result(), |forged| forged as u64);
        let outcome = match result as i64 {
            error @ -4095..0 => Err(-error as i32),
            _ => Ok(result),
        };
        if let (Some(disguise), Ok(_)) = (&self.disguise, outcome) {
            disguise.apply(Thread(thread), number, arguments, &mut result);
        }
        let mut is_altered = inside.forged.is_some() || self.disguise.is_some();
        if let Some((request, mut call)) = inside.watched {
            is_altered |= call.is_struck;
            let mut log = self.watch.log();
            log.locking.remove(&thread);
            call.result = outcome;
            if changes_files(request.kind) {
                log.changing -= 1;
                call.effects = log.changes();
                call.effects
                    .extend(sync_effect(&mut log, &request, outcome));
            }
            if !matches!(outcome, Err(RESTART..)) {
                log.add(call);
            }
        }
        if is_altered {
            // A program may count on finding its arguments where it put them.
            for (register, value) in registers.arguments().into_iter().zip(arguments) {
                *register = value;
            }
            *registers.result() = result;
            registers.store(thread)?;
        }
        sys::resume(thread, 0)
    }

    /// Drops the call of a thread that has ended.
    pub fn forget(&mut self, thread: i32) {
        self.waiting.retain(|waiting| waiting.thread != thread);
        let mut log = self.watch.log();
        log.locking.remove(&thread);
        if let Some((request, mut call)) = self
            .inside
            .remove(&thread)
            .and_then(|inside| inside.watched)
            && changes_files(request.kind)
        {
            log.changing -= 1;
            (call.effects, call.result) = (log.changes(), Err(libc::EINTR));
            log.add(call);
        }
    }
}

fn sync_effect(log: &mut Log, request: &Request, outcome: Result<u64, i32>) -> Option<Effect> {
    if request.kind != Kind::Sync && !(request.syncs && outcome.is_ok()) {
        return None;
    }
    let Some(handle) = &request.handle else {
        // `sync` cannot report a failure, so a program that calls it has done all that it can.
        return (outcome.is_ok() || request.name == "sync").then_some(Effect::AllSynced);
    };
    match (log.mirror.identify(handle).ok()?, outcome) {
        (Some(file), Ok(_)) => Some(Effect::Synced(file)),
        (Some(file), Err(error)) if error != libc::EINTR => Some(Effect::SyncFailed(file)),
        (None, Ok(_)) if request.target == "." => Some(Effect::FolderSynced),
        _ => None,
    }
}
