//! Playing one scenario in a fresh folder.

mod command;
mod lock;
mod outcome;
mod socket;
mod transcript;

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use crate::scenario::{Expect, Scenario, Step};
use wireproof_core::Failure;
use wireproof_vectors::Draft;

pub(super) use outcome::Findings;
pub(super) use socket::REFUSED_TO_SERVE;
use transcript::Transcript;
pub(super) use transcript::show_file;

use super::check::Evidence;
use super::derived::{closing_holds, is_link, named_files};
use super::disk::{Folder, Snapshot, file_name};
use super::handler::{Connection, GLANCE, Handler};
use super::library::Library;
use super::operation;
use super::pool::Serving;
use super::tool::{Output, Tool};
use crate::record::{self, Dialect};
use wireproof_core::{Settings, Stop, Unusable};

/// How the subject is reached.
pub(super) enum Reach {
    Tool(Tool),
    Library(Box<Library>),
}

/// A scenario that passed.
pub(super) struct Played {
    pub findings: Findings,
    /// What each step gave.
    pub outputs: Vec<Output>,
}

// The folder comes last, so that it is dropped after the processes that use it.
struct Session<'a> {
    reach: &'a Reach,
    settings: &'a Settings,
    scenario: &'a Scenario,
    connections: BTreeMap<String, Connection>,
    handler: Option<Handler>,
    lock: Option<std::fs::File>,
    is_sparing: bool,
    /// The longest that a step has taken.
    slowest: Duration,
    transcript: Transcript,
    played: Played,
    folder: Folder,
}

pub(super) fn play(
    reach: &Reach,
    settings: &Settings,
    scenario: &Scenario,
) -> Result<Played, Stop> {
    let scenario = match reach {
        Reach::Tool(_) => scenario,
        Reach::Library(library) => &library.adapt(scenario)?,
    };
    Session::new(reach, settings, scenario, Folder::new()?).play()
}

/// Like [`play`], but the model alone does the closing `read` of a written store that is ordinary.
pub(super) fn play_sparingly(
    reach: &Reach,
    settings: &Settings,
    scenario: &Scenario,
) -> Result<Played, Stop> {
    let mut session = Session::new(reach, settings, scenario, Folder::new()?);
    session.is_sparing = true;
    session.play()
}

/// Plays a served scenario on a spare handler with an empty folder, or else on a new one, and gives
/// the handler back. A failure comes without detail.
pub(super) fn play_and_keep(
    reach: &Reach,
    settings: &Settings,
    scenario: &Scenario,
    spare: Option<Serving>,
) -> Result<Option<Serving>, Stop> {
    let (handler, folder) = match spare {
        Some(Serving { handler, folder }) => (Some(handler), folder),
        None => (None, Folder::new()?),
    };
    let mut session = Session::new(reach, settings, scenario, folder);
    session.handler = handler;
    session.run()?;
    let folder = session.folder;
    Ok(session.handler.map(|handler| Serving { handler, folder }))
}

/// The harness's own trouble with files is not the subject's fault.
fn cannot_stage(error: io::Error) -> Stop {
    Unusable(format!("cannot set up the files of a case: {error}")).into()
}

impl<'a> Session<'a> {
    fn new(
        reach: &'a Reach,
        settings: &'a Settings,
        scenario: &'a Scenario,
        folder: Folder,
    ) -> Self {
        Self {
            reach,
            settings,
            scenario,
            connections: BTreeMap::new(),
            handler: None,
            lock: None,
            is_sparing: false,
            slowest: Duration::ZERO,
            transcript: Transcript::default(),
            played: Played {
                findings: Findings::default(),
                outputs: Vec::new(),
            },
            folder,
        }
    }

    fn play(mut self) -> Result<Played, Stop> {
        self.run()
            .map_err(|stop| stop.with(|failure| self.explain(failure)))?;
        Ok(self.played)
    }

    fn run(&mut self) -> Result<(), Stop> {
        let mut files: Vec<_> = named_files(self.scenario).collect();
        files.sort_by_key(|(_, file)| is_link(file));
        files
            .iter()
            .try_for_each(|(name, file)| self.folder.write(name, file))
            .map_err(cannot_stage)?;
        if self.scenario.served && self.handler.is_none() {
            self.serve()?;
        }
        self.scenario
            .steps
            .iter()
            .try_for_each(|step| self.step(step))?;
        let Some(closing) = self.scenario.closing_read() else {
            return Ok(());
        };
        self.stop_handler()?;
        if let Some(holds) = closing_holds(self.scenario) {
            self.step(&holds)?;
            self.played.outputs.pop();
            let is_ordinary =
                || Snapshot::of(self.folder.path()).is_ordinary(self.scenario.store());
            if self.is_sparing
                && closing.either.is_empty()
                && closing.should.is_none()
                && is_ordinary()
            {
                return Ok(());
            }
        }
        self.step(&closing)
    }

    fn step(&mut self, step: &Step) -> Result<(), Stop> {
        self.change_files(step)
            .map_err(|error| Stop::Skip(format!("a step could not change its files: {error}")))?;
        let before = self.snapshot_for(step);
        let started = Instant::now();
        let outputs = self.act(step, &before)?;
        self.slowest = self.slowest.max(started.elapsed());
        for output in outputs {
            let judged = self.judge(step, &before, &output);
            if judged.is_err() && self.is_upset_by_own_part(step, &before) {
                return Err(Stop::Skip(
                    "the case does not allow for a writer that starts a part of its own".into(),
                ));
            }
            judged
                .map_err(|stop| stop.with(|failure| failure.stderr.clone_from(&output.stderr)))?;
            self.played.outputs.push(output);
        }
        Ok(())
    }

    /// The files are not read for a request that says nothing of them.
    fn snapshot_for(&self, step: &Step) -> Snapshot {
        match step.send.is_none() || step.expectations().any(Expect::checks_files) {
            true => Snapshot::of(self.folder.path()),
            false => Snapshot::default(),
        }
    }

    fn change_files(&mut self, step: &Step) -> io::Result<()> {
        let name = |name: &str| file_name(name, self.scenario.store());
        let path = |file: &str| self.folder.path().join(name(file));
        for (file, content) in &step.write {
            self.transcript.change("write", &name(file), content);
            let modified = path(file).metadata().and_then(|old| old.modified());
            self.folder.write(&name(file), content)?;
            if step.keep_time {
                self.transcript.note("restore its modification time");
                std::fs::File::open(path(file))?.set_modified(modified?)?;
            }
        }
        for (file, content) in &step.append {
            self.transcript.change("append to", &name(file), content);
            self.folder.append(&name(file), content)?;
        }
        for (old, new) in &step.rename {
            self.transcript
                .note(&format!("rename {} to {}", name(old), name(new)));
            std::fs::rename(path(old), path(new))?;
        }
        for file in &step.remove {
            self.transcript.note(&format!("remove {}", name(file)));
            std::fs::remove_file(path(file)).or_else(|_| std::fs::remove_dir(path(file)))?;
        }
        Ok(())
    }

    /// Does the step's action. Only a split request has more than one output.
    fn act(&mut self, step: &Step, before: &Snapshot) -> Result<Vec<Output>, Stop> {
        if let Some(request) = &step.send {
            return self.request(step, &request.to_vec());
        }
        let output = match self.reach {
            _ if step.op.is_none() && step.args.is_none() => self.attend_to_handler(step)?,
            Reach::Tool(tool) => self.run_command(tool, step, before)?,
            Reach::Library(library) => {
                let path = self.folder.path().join(self.store_of(step));
                library.call(step, &path, &mut |line| self.transcript.line(line))?
            }
        };
        Ok(vec![output])
    }

    fn judge(&mut self, step: &Step, before: &Snapshot, output: &Output) -> Result<(), Stop> {
        let (actor, store) = (actor(step), self.store_of(step));
        let draft: Option<Draft> = self.settings.draft;
        let dialect = if operation::prints_tabs(step) {
            Dialect::tabs(draft)
        } else {
            Dialect::of(&store, draft)
        };
        let deadline = Instant::now() + self.settings.limits.time;
        let missed = loop {
            let after = self.snapshot_for(step);
            let evidence = Evidence {
                actor: &actor,
                store: &store,
                folder: self.folder.path(),
                dialect,
                output,
                before,
                after: &after,
            };
            match self.played.findings.choose(step, &evidence) {
                Err(_) if step.eventually && Instant::now() < deadline => {
                    std::thread::sleep(GLANCE)
                }
                Err(failure) => return Err((*failure).into()),
                Ok(()) => {
                    // A handler may write at any moment, so its files have no before and after.
                    if let Some(effect) = operation::effect(step)
                        .filter(|_| self.handler.is_none() && record::is_strict(&store))
                    {
                        evidence
                            .standing_rules(effect)
                            .map_err(|failure| *failure)?;
                    }
                    break step
                        .should
                        .as_ref()
                        .and_then(|should| evidence.stated(should).err());
                }
            }
        };
        if let Some(mut warning) = missed.filter(|_| self.played.findings.warning.is_none()) {
            warning.stderr.clone_from(&output.stderr);
            self.explain(&mut warning);
            self.played.findings.warning = Some(warning);
        }
        Ok(())
    }

    /// The original §17.7 advises a writer to start a new part. That changes what `scrub`, `clear` and
    /// `parts` do, and which of its writes come after those that the case makes to the files.
    fn is_upset_by_own_part(&self, step: &Step, before: &Snapshot) -> bool {
        let store = self.scenario.store();
        let steps = &self.scenario.steps;
        let changed = steps.iter().flat_map(|step| {
            step.written()
                .map(|(name, _)| name)
                .chain(step.rename.values())
        });
        let ours: Vec<String> = named_files(self.scenario)
            .map(|(name, _)| name)
            .chain(changed.map(|name| file_name(name, store)))
            .collect();
        let now = step
            .send
            .is_some()
            .then(|| Snapshot::of(self.folder.path()));
        let has_own_part = (now.as_ref().unwrap_or(before))
            .parts(store)
            .iter()
            .any(|part| part.name != store && !ours.contains(&part.name));
        let depends_on_parts = |step: &Step| {
            step.changes_files() || step.lock.is_some() || operation::depends_on_parts(step)
        };
        self.settings.draft != Some(Draft::Revised)
            && has_own_part
            && steps.iter().chain([step]).any(depends_on_parts)
    }

    fn store_of(&self, step: &Step) -> String {
        file_name(
            step.store.as_deref().unwrap_or("$STORE"),
            self.scenario.store(),
        )
    }

    fn tool(&self) -> Result<&'a Tool, Stop> {
        match self.reach {
            Reach::Tool(tool) => Ok(tool),
            Reach::Library(_) => Err(Stop::Skip(super::NEEDS_TOOL.into())),
        }
    }

    /// Adds the input and the steps so far to a failure.
    fn explain(&self, failure: &mut Failure) {
        failure.input = named_files(self.scenario)
            .map(|(name, file)| transcript::show_file(&name, file))
            .collect::<Vec<_>>()
            .join("\n");
        failure.transcript = self.transcript.text();
        if let Some(handler) = &self.handler {
            let mut process = handler.process();
            // This only gathers what it has logged; the failure is already known.
            let _ = process.poll(GLANCE);
            failure.stderr.insert_str(0, &process.take_stderr());
        }
    }
}

fn actor(step: &Step) -> String {
    match operation::name(step) {
        Some(name) => format!("`{name}`"),
        None if step.args.is_none() && step.acts() => "the handler".into(),
        None => "the subject".into(),
    }
}
