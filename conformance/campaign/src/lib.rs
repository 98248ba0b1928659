//! Runs any cargo-fuzz folder for a set time, and cannot be green by accident.
//!
//! A [`Campaign`] builds the targets, shares the time among them, groups and shortens their findings,
//! and prunes their corpora.

mod cause;
mod corpus;
mod fuzzer;
mod job;
mod minimise;
mod output;
mod project;
mod schedule;
mod session;
mod settings;

use std::path::Path;

use anyhow::{Context, Result, bail};
use wireproof_report::FORMAT_VERSION;
use wireproof_report::baseline::Baseline;
use wireproof_report::campaign::{CampaignReport, TargetReport};

use fuzzer::Fuzzer;
pub use job::Ended;
use project::Project;
use session::Session;
pub use settings::{Sanitizer, Settings};

/// Settings that do not fit the project. Any other error is the project's or the machine's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(String);

/// A fuzz folder, and those of its targets that are to run.
pub struct Campaign {
    settings: Settings,
    project: Project,
    names: Vec<String>,
}

impl Campaign {
    /// Finds the folder, the compiler and the targets. Nothing is built yet.
    pub fn open(settings: Settings) -> Result<Self> {
        let project = Project::open(&settings.dir, settings.sanitizer, settings.dev)?;
        let names = select(&settings, &project)?;
        Ok(Self {
            settings,
            project,
            names,
        })
    }

    /// Builds and fuzzes the targets. A finding that `baseline` lists is marked as known.
    pub fn run(&self, baseline: Option<&Baseline>) -> Result<CampaignReport> {
        let Self {
            settings,
            project,
            names,
        } = self;
        let (mut sessions, mut targets) = (Vec::new(), Vec::new());
        for (name, built) in names.iter().zip(project.build(names)?) {
            match built {
                Ok(binary) => {
                    let fuzzer = Fuzzer::new(settings, project, name, binary);
                    sessions.push(Session::start(settings, project, fuzzer, baseline)?);
                }
                Err(problem) => targets.push(TargetReport {
                    name: name.clone(),
                    problem: Some(problem),
                    ..TargetReport::default()
                }),
            }
        }
        targets.extend(schedule::run(
            &sessions,
            settings.time.get(),
            settings.jobs,
            settings.seed,
        )?);
        targets.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(CampaignReport {
            format_version: FORMAT_VERSION,
            compiler: project.compiler.clone(),
            sanitizer: project.sanitizer.name().to_owned(),
            seed: settings.seed,
            targets,
        })
    }

    /// Builds the one target, and runs it on the input in a file.
    pub fn replay(&self, input: &Path) -> Result<Ended> {
        let [name] = &self.names[..] else {
            bail!(Mistake("--replay takes exactly one target".to_owned()));
        };
        let input =
            std::fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
        let binary = match self.project.build(&self.names)?.remove(0) {
            Ok(binary) => binary,
            Err(problem) => bail!("{name} {}\n{}", problem.summary, problem.log),
        };
        Fuzzer::new(&self.settings, &self.project, name, binary).replay(&input, true)
    }
}

fn select(settings: &Settings, project: &Project) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for glob in &settings.targets {
        let matcher = glob.compile_matcher();
        let before = names.len();
        names.extend(
            project
                .targets
                .iter()
                .filter(|name| matcher.is_match(name))
                .cloned(),
        );
        if names.len() == before {
            bail!(Mistake(format!(
                "`{glob}` matches none of {}",
                project.targets.join(", ")
            )));
        }
    }
    if settings.targets.is_empty() {
        names.extend(
            project
                .targets
                .iter()
                .filter(|name| !project.on_request.contains(name))
                .cloned(),
        );
    }
    names.sort();
    names.dedup();
    let count = names.len();
    if let Some(shard) = settings.shard {
        names = shard.take(names);
    }
    match (names.is_empty(), count) {
        (true, 0) => bail!("{} has no fuzz target", project.folder.display()),
        (true, _) => bail!("this shard gets none of the {count} targets"),
        (false, _) => Ok(names),
    }
}
