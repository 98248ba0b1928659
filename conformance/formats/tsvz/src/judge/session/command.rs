//! A step that runs the tool.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use crate::scenario::Step;
use wireproof_vectors::Bytes;

use super::lock::{held_up, locked_file};
use super::{Session, actor, cannot_stage};
use crate::judge::check::Evidence;
use crate::judge::disk::Snapshot;
use crate::judge::handler::GLANCE;
use crate::judge::handler::decoy::StandIn;
use crate::judge::tool::{Output, Tool};
use crate::record::Dialect;
use wireproof_core::Stop;
use wireproof_runner::process::Process;

impl Session<'_> {
    pub(super) fn run_command(
        &mut self,
        tool: &Tool,
        step: &Step,
        before: &Snapshot,
    ) -> Result<Output, Stop> {
        let store = self.store_of(step);
        let arguments = self.arguments(step, &store);
        let piped = self
            .played
            .outputs
            .last()
            .filter(|_| step.pipe)
            .map(|output| output.stdout.clone());
        let stdin = piped
            .or_else(|| step.stdin.as_ref().map(Bytes::to_vec))
            .unwrap_or_default();
        self.make_way();

        self.take_lock(step)?;
        let mut stand_in = step
            .decoy
            .as_ref()
            .map(|decoy| StandIn::start(decoy, &self.folder, &store))
            .transpose()
            .map_err(cannot_stage)?;
        self.transcript.command(step, &arguments, &stdin);
        let spawn = if step.terminal {
            Process::spawn_on_terminal
        } else {
            Process::spawn
        };
        let mut process = spawn(tool.command(&self.folder, &arguments), tool.limits)?;
        process.send(&stdin);
        process.close_input();

        if let Some(stand_in) = &mut stand_in {
            watch(&mut process, tool.limits.time, || stand_in.answer());
        }
        if let Some(lock) = step.lock.as_ref().filter(|lock| lock.byte.is_some()) {
            watch(&mut process, self.patience(step), || {});
            if matches!(process.poll(Duration::ZERO), Ok(None)) {
                held_up(step)?;
            }
            let (after, output) = (&Snapshot::of(self.folder.path()), &Output::default());
            let actor = &format!("{}, while the lock was held,", actor(step));
            let evidence = Evidence {
                actor,
                store: &store,
                folder: self.folder.path(),
                dialect: Dialect::tabs(None),
                output,
                before,
                after,
            };
            lock.meanwhile
                .iter()
                .try_for_each(|check| evidence.file(&locked_file(lock, &store), check))
                .map_err(|failure| *failure)?;
            if let (Some(file), Some(byte)) = (&self.lock, lock.no_process_lock_at)
                && super::lock::has_process_lock(file, byte)
            {
                let message = format!(
                    "the lock on byte {byte} belongs to the process, so closing any descriptor of the file drops it"
                );
                return Err(
                    wireproof_core::Failure::new("took a process-owned lock", message).into(),
                );
            }
            self.lock = None;
        }
        let output = Output::of(&mut process)?;
        self.lock = None;
        self.transcript.output(&output);
        Ok(output)
    }

    fn arguments(&self, step: &Step, store: &str) -> Vec<OsString> {
        let mut words: Vec<Vec<u8>> = step.words().collect();
        if step.op.is_some() {
            let needs_guard = words[1..]
                .iter()
                .any(|word| word.starts_with(b"-") && word != b"-");
            let named = step.store.as_deref().unwrap_or(store);
            words.splice(
                1..1,
                [named.into()]
                    .into_iter()
                    .chain(needs_guard.then(|| "--".into())),
            );
        }
        let meant = if step.op.is_some() {
            self.scenario.store()
        } else {
            store
        };
        words
            .iter()
            .map(|word| self.folder.argument(word, meant))
            .collect()
    }
}

/// Waits until the process ends or the time is up. How it ended is for the caller to find.
fn watch(process: &mut Process, longest: Duration, mut meanwhile: impl FnMut()) {
    let deadline = Instant::now() + longest;
    while Instant::now() < deadline && matches!(process.poll(GLANCE), Ok(None)) {
        meanwhile();
    }
}
