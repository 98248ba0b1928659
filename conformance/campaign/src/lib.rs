//! Runs any cargo-fuzz folder for a set time, and cannot be green by accident.
//!
//! A [`Campaign`] builds the targets, shares the time among them, groups and shortens their findings,
//! and prunes their corpora. [`merge`] makes one result of those of several shards.

mod builder;
mod cause;
mod compiler;
mod corpus;
mod coverage;
mod files;
mod findings;
mod fuzzer;
mod job;
mod merge;
mod minimise;
mod progress;
mod project;
mod schedule;
mod session;
mod settings;
mod status;

use std::path::Path;

use anyhow::{Result, bail};
use wireproof_report::FORMAT_VERSION;
use wireproof_report::baseline::Baseline;
use wireproof_report::campaign::{CampaignReport, Lines, Problem, TargetReport};
use wireproof_runner::process::interrupt;

use builder::Builder;
use fuzzer::Fuzzer;
pub use job::Ended;
pub use merge::merge;
use project::Project;
use schedule::in_parallel;
use session::Session;
pub use settings::{Preset, Sanitizer, Settings};

/// Settings that do not fit the project. Any other error is the project's or the machine's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(String);

/// A fuzz folder, and those of its targets that are to run.
pub struct Campaign {
    settings: Settings,
    project: Project,
    names: Vec<String>,
    coverage: Option<coverage::Tools>,
}

impl Campaign {
    /// Finds the folder, the tools and the targets. Nothing is built yet.
    pub fn open(settings: Settings) -> Result<Self> {
        settings.check_libfuzzer()?;
        let project = Project::open(&settings.dir, settings.sanitizer)?;
        let names = select(&settings, &project)?;
        let coverage = settings
            .coverage
            .then(|| coverage::Tools::find(&project.compiler))
            .transpose()?;
        Ok(Self {
            settings,
            project,
            names,
            coverage,
        })
    }

    fn builder(&self) -> Result<Builder<'_>> {
        let compiler = &self.project.compiler;
        anstream::eprintln!(
            "building with {}, sanitizer {}",
            compiler.version(),
            compiler.sanitizer.name()
        );
        Builder::for_fuzzing(&self.settings, &self.project)
    }

    /// Builds and fuzzes the targets. A finding that `baseline` lists is marked as known.
    ///
    /// After an [`interrupt`] it saves and reports what it has.
    pub fn run(&self, baseline: Option<&Baseline>) -> Result<CampaignReport> {
        let Self {
            settings,
            project,
            names,
            ..
        } = self;
        let (builder, mut sessions, mut targets) = (self.builder()?, Vec::new(), Vec::new());
        for (name, built) in names.iter().zip(builder.build(names)?) {
            match built {
                Ok(binary) => sessions.push(Session::start(
                    Fuzzer::new(settings, project, name, binary),
                    baseline,
                )?),
                Err(problem) => targets.push(TargetReport {
                    name: name.clone(),
                    problem: interrupt().is_none().then_some(problem),
                    ..TargetReport::default()
                }),
            }
        }
        // What was found is saved even if a turn met an error.
        let fuzzed = progress::during(&sessions, settings.time.get(), || {
            schedule::run(&sessions, settings)
        });
        anstream::eprintln!("saving the findings and the corpora");
        targets.extend(in_parallel(sessions.len(), settings.jobs, |index| {
            sessions[index].finish()
        })?);
        fuzzed?;
        targets.sort_by(|a, b| a.name.cmp(&b.name));
        let lines = match &self.coverage {
            Some(tools) if interrupt().is_none() => self.measure(tools, &sessions, &mut targets)?,
            _ => Lines::default(),
        };
        Ok(CampaignReport {
            format_version: FORMAT_VERSION,
            compiler: project.compiler.version().to_owned(),
            sanitizer: project.compiler.sanitizer.name().to_owned(),
            seed: settings.seed,
            shard: settings.shard.map(|shard| shard.to_string()),
            interrupted: interrupt().is_some(),
            targets,
            lines,
        })
    }

    /// The lines that the corpora reach. Each of `targets` gets its own count, or a problem.
    fn measure(
        &self,
        tools: &coverage::Tools,
        sessions: &[Session<'_>],
        targets: &mut [TargetReport],
    ) -> Result<Lines> {
        anstream::eprintln!("measuring coverage");
        let builder = Builder::for_coverage(&self.settings, &self.project)?;
        let binaries = builder.build(&Vec::from_iter(
            sessions.iter().map(|session| session.fuzzer.name.clone()),
        ))?;
        let measured = in_parallel(sessions.len(), self.settings.jobs, |index| {
            let Session { fuzzer, corpus, .. } = &sessions[index];
            let lines = binaries[index]
                .clone()
                .map_err(|problem| problem.log)
                .and_then(|binary| {
                    tools
                        .measure(
                            &Fuzzer {
                                binary,
                                ..fuzzer.clone()
                            },
                            corpus.path(),
                        )
                        .map_err(|error| format!("{error:#}"))
                });
            Ok((&fuzzer.name, lines))
        })?;
        let mut all = Lines::default();
        for (name, lines) in measured {
            let target = targets
                .iter_mut()
                .find(|target| target.name == *name)
                .expect("each session has a report");
            match lines {
                Ok(lines) => {
                    target.lines = Some(lines.totals().0);
                    all.merge(lines);
                }
                Err(log) if interrupt().is_none() => {
                    target.problem.get_or_insert(Problem {
                        summary: "gave no line coverage".to_owned(),
                        log,
                    });
                }
                Err(_) => {}
            }
        }
        Ok(all)
    }

    /// Builds the one target, and runs it on the input in a file.
    pub fn replay(&self, input: &Path) -> Result<Ended> {
        let [name] = &self.names[..] else {
            bail!(Mistake("--replay takes exactly one target".to_owned()));
        };
        let (input, builder) = (files::read(input)?, self.builder()?);
        match builder.build(&self.names)?.remove(0) {
            Ok(binary) => Fuzzer::new(&self.settings, &self.project, name, binary).show(&input),
            Err(problem) => bail!("{name} {}\n{}", problem.summary, problem.log),
        }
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
                .keys()
                .filter(|name| matcher.is_match(name))
                .cloned(),
        );
        if names.len() == before {
            bail!(Mistake(format!(
                "`{glob}` matches none of {}",
                Vec::from_iter(project.targets.keys().cloned()).join(", ")
            )));
        }
    }
    if settings.targets.is_empty() {
        names.extend(
            project
                .targets
                .keys()
                .filter(|name| !project.options.on_request.contains(name))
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
