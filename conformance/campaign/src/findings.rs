//! One target's failures: grouped by cause, shortened, and saved.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use wireproof_core::hex_of;
use wireproof_report::baseline::Baseline;
use wireproof_report::campaign::Finding;
use wireproof_runner::process::interrupt;

use crate::cause::Cause;
use crate::corpus::Corpus;
use crate::fuzzer::{Effort, Fuzzer};
use crate::job::Ended;
use crate::minimise::minimise;
use crate::{Settings, files};

/// The time for minimising all of one target's findings.
const MINIMISING: Duration = Duration::from_secs(20);

/// The longest input that a report holds.
const MOST_SHOWN_BYTES: usize = 256;

pub struct Findings<'a> {
    fuzzer: Fuzzer<'a>,
    baseline: Option<&'a Baseline>,
    folder: PathBuf,
    met: Mutex<Met>,
}

#[derive(Default)]
struct Met {
    groups: Vec<Group>,
    /// The limit that spares the wait for a hang that was met before.
    short_timeout: Option<u32>,
    /// The user's suppressions match names, so the sanitizer cannot do without them.
    needs_names: bool,
}

/// The failures of one cause.
struct Group {
    cause: Cause,
    shortest: Vec<u8>,
    hits: u64,
}

impl<'a> Findings<'a> {
    pub fn new(fuzzer: Fuzzer<'a>, baseline: Option<&'a Baseline>, folder: PathBuf) -> Self {
        Self {
            fuzzer,
            baseline,
            folder,
            met: Mutex::default(),
        }
    }

    fn met(&self) -> MutexGuard<'_, Met> {
        self.met.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn id(&self, cause: &str) -> String {
        format!("{}/fuzz/{cause}", self.fuzzer.name.to_lowercase())
    }

    pub fn ids(&self) -> Vec<String> {
        let id = |Group { cause, .. }: &Group| self.id(&format!("{}/{}", cause.kind, cause.name));
        self.met().groups.iter().map(id).collect()
    }

    /// The effort for the next process. A finding comes up again and again, and must not starve its target.
    pub fn effort(&self) -> Effort {
        let (met, full) = (self.met(), self.fuzzer.full_effort());
        Effort {
            timeout: met
                .short_timeout
                .map_or(full.timeout, |short| short.min(full.timeout)),
            names: met.groups.is_empty() || met.needs_names,
        }
    }

    /// Takes a failure, and says whether it is one at full effort too.
    pub fn add(&self, ended: &Ended, input: &[u8], effort: Effort) -> Result<bool> {
        let (mut cause, full) = (self.fuzzer.cause(ended, input)?, self.fuzzer.full_effort());
        let is_doubtful = match cause.kind {
            "timeout" => effort.timeout < full.timeout,
            "leak" | "sanitizer" => !effort.names,
            _ => false,
        };
        if is_doubtful {
            if let Some(group) = self
                .met()
                .groups
                .iter_mut()
                .find(|group| group.cause.is(&cause))
            {
                group.hits += 1;
                return Ok(true);
            }
            let again = self.fuzzer.replay(input, full)?;
            match (again.failure.is_some() && interrupt().is_none(), cause.kind) {
                (true, _) => cause = self.fuzzer.cause(&again, input)?,
                (false, "timeout") => {
                    self.met().short_timeout = Some(effort.timeout.saturating_mul(2));
                    return Ok(false);
                }
                (false, "leak") => {
                    self.met().needs_names = true;
                    return Ok(false);
                }
                (false, _) => {}
            }
        }

        let mut met = self.met();
        if cause.kind == "timeout" {
            met.short_timeout.get_or_insert(1);
        }
        match met.groups.iter_mut().find(|group| group.cause.is(&cause)) {
            None => met.groups.push(Group {
                cause,
                shortest: input.to_vec(),
                hits: 1,
            }),
            Some(group) => {
                group.hits += 1;
                if input.len() < group.shortest.len() {
                    (group.cause.log, group.shortest) = (cause.log, input.to_vec());
                }
            }
        }
        Ok(true)
    }

    /// Saves the smallest input of each cause, in the folder of findings and in the corpus.
    pub fn save(&self, corpus: &Corpus) -> Result<Vec<Finding>> {
        let groups = std::mem::take(&mut self.met().groups);
        let share = MINIMISING / groups.len().max(1) as u32;
        let saved = groups
            .into_iter()
            .map(|group| self.save_one(group, corpus, Instant::now() + share));
        let mut findings = saved.collect::<Result<Vec<_>>>()?;
        findings.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(findings)
    }

    fn save_one(&self, group: Group, corpus: &Corpus, deadline: Instant) -> Result<Finding> {
        let Group {
            cause,
            shortest: mut input,
            hits,
        } = group;
        let is_listed = |id: &String| self.baseline.is_some_and(|baseline| baseline.lists(id));
        let mut ids = std::iter::once(&cause.name)
            .chain(&cause.variants)
            .map(|name| self.id(&format!("{}/{name}", cause.kind)));
        let id = ids.next().unwrap_or_default();
        let is_listed_now = is_listed(&id) || ids.any(|id| is_listed(&id));
        let listed_as =
            Some(self.id(&cause.former)).filter(|former| !is_listed_now && is_listed(former));
        let known = is_listed_now || listed_as.is_some();

        let (mut log, quick) = (
            cause.log.clone(),
            Effort {
                names: false,
                ..self.fuzzer.full_effort()
            },
        );
        let mut still_fails = |input: &[u8]| {
            let ended = self.fuzzer.replay(input, quick)?;
            let now = ended
                .failure
                .is_some()
                .then(|| self.fuzzer.cause(&ended, input))
                .transpose()?;
            Ok(now
                .filter(|now| now.is(&cause))
                .map(|now| log = now.log)
                .is_some())
        };
        // Each trial of a slow input would take the whole limit.
        let is_tried = !known && !cause.is_slow && interrupt().is_none();
        let mut reproduces = is_tried.then(|| still_fails(&input)).transpose()?;
        match reproduces {
            Some(true) => {
                input = minimise(
                    input,
                    || Instant::now() < deadline && interrupt().is_none(),
                    still_fails,
                )?
            }
            _ => reproduces = reproduces.filter(|_| interrupt().is_none()),
        }

        let name = format!("{}-{}", cause.kind, cause.name);
        let path = files::add(&self.folder, &name, &input)?;
        corpus.keep(&name, &input)?;
        Ok(Finding {
            input: path.display().to_string(),
            size: input.len(),
            hex: (1..=MOST_SHOWN_BYTES)
                .contains(&input.len())
                .then(|| hex_of(&input)),
            replay: self.replay_command(&path)?,
            id,
            log,
            hits,
            reproduces,
            known,
            listed_as,
        })
    }

    fn replay_command(&self, input: &Path) -> Result<String> {
        let Fuzzer {
            name,
            settings,
            project,
            ..
        } = &self.fuzzer;
        let Settings {
            dir,
            timeout,
            memory,
            ..
        } = settings;
        let mut words = Vec::from(["wireproof", "campaign", name].map(String::from));
        for (option, value, is_wanted) in [
            ("--replay", input.display().to_string(), true),
            (
                "--sanitizer",
                project.compiler.sanitizer.name().to_owned(),
                true,
            ),
            ("--dir", dir.display().to_string(), dir != Path::new(".")),
            (
                "--timeout",
                timeout.to_string(),
                *timeout != Settings::TIMEOUT,
            ),
            ("--memory", memory.to_string(), *memory != Settings::MEMORY),
        ] {
            words.extend([option.to_owned(), value].into_iter().filter(|_| is_wanted));
        }
        words.extend(settings.dev.then(|| "--dev".to_owned()));
        words.extend(settings.feature_options(&[]));
        words.extend(settings.libfuzzer.first().map(|_| "--".to_owned()));
        words.extend(settings.libfuzzer.iter().cloned());
        Ok(wireproof_core::shell::join(words))
    }
}
