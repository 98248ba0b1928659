//! Turns references to a specification into a coverage matrix.
//!
//! A trace reads the rules (catalogues, texts or both), finds the references to them in a tree, joins
//! the results of runs and campaigns, and judges each rule. The same inputs give the same report.
//!
//! ```
//! use wireproof_report::trace::Status;
//! use wireproof_trace::{Options, Tracer};
//!
//! let tree = tempfile::tempdir()?;
//! std::fs::write(tree.path().join("spec.md"), "## [JAR-LID]\n\nA lid MUST fit.\n")?;
//! std::fs::write(tree.path().join("jar.py"), "check(lid)  # [JAR-LID]\n")?;
//! std::fs::write(tree.path().join("test_jar.py"), "# [JAR-LID], [JAR-LIP]\n")?;
//!
//! let options = Options {
//!     paths: vec![tree.path().into()],
//!     specs: vec![tree.path().join("spec.md")],
//!     ..Options::default()
//! };
//! let report = Tracer::new(options)?.trace()?;
//! assert_eq!(report.rules[0].status, Status::Covered);
//! assert_eq!(report.dangling[0].nearest.as_deref(), Some("JAR-LID"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod book;
mod config;
mod context;
mod error;
mod evidence;
mod id;
mod judge;
mod lint;
mod matrix;
mod scan;
mod syntax;
mod text;

use std::path::{Path, PathBuf};

use wireproof_report::FORMAT_VERSION;
use wireproof_report::trace::{Drift, Kind, Reference, RuleTrace, TraceReport};

use book::{Book, Resolver, Volume};
use config::Config;
use scan::Scanner;

pub use book::Recorded;
pub use context::add_context;
pub use error::Error;

/// What to trace.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files and folders to scan; the current folder if empty.
    pub paths: Vec<PathBuf>,
    /// The texts of specifications.
    pub specs: Vec<PathBuf>,
    /// Catalogues. With no texts and no catalogues, those of the settings or the built-in ones apply.
    pub catalogues: Vec<PathBuf>,
    /// The settings, in place of the nearest `wireproof-trace.toml`.
    pub config: Option<PathBuf>,
    /// Run and campaign reports.
    pub results: Vec<PathBuf>,
    /// The names of the specifications to report on; all if empty.
    pub only: Vec<String>,
}

/// The rules and settings of one trace.
pub struct Tracer {
    options: Options,
    config: Config,
    book: Book,
}

impl Tracer {
    /// Reads the settings, catalogues and texts.
    pub fn new(mut options: Options) -> Result<Self, Error> {
        if options.paths.is_empty() {
            options.paths.push(".".into());
        }
        let config = options
            .config
            .as_deref()
            .map_or_else(|| Config::find(&options.paths[0]), Config::load)?;
        let book = match options.specs.is_empty() && options.catalogues.is_empty() {
            true => Book::load(&config.specs, &config.catalogues),
            false => Book::load(&options.specs, &options.catalogues),
        }?;
        Ok(Self {
            options,
            config,
            book,
        })
    }

    /// Takes the texts as reviewed: writes their digests beside each catalogue.
    pub fn update_digests(&self) -> Result<Vec<Recorded>, Error> {
        self.book.update_digests()
    }

    /// Writes a catalogue of the rules, and its digests. An existing `file` is an error.
    pub fn new_catalogue(&self, file: &Path) -> Result<Recorded, Error> {
        self.book.new_catalogue(file)
    }

    /// Scans the tree and judges every rule.
    pub fn trace(&self) -> Result<TraceReport, Error> {
        let Self {
            options,
            config,
            book,
        } = self;
        let only = options
            .only
            .iter()
            .map(|name| book.find(name, "--only"))
            .collect::<Result<Vec<_>, _>>()?;
        let (syntax, resolver) = (book.syntax(&config.foreign), Resolver::new(book));
        let excuses = judge::excuses(book, &resolver, config)?;
        let inputs = book.files().chain(
            options
                .results
                .iter()
                .chain(&options.config)
                .chain(&config.specs)
                .cloned(),
        );
        let skipped = inputs.filter_map(|path| path.canonicalize().ok()).collect();
        let files = Scanner {
            syntax: &syntax,
            config,
            skipped,
        }
        .scan(&options.paths)?;
        let matrix = matrix::join(book, &resolver, config, &files)?;

        let mut report = TraceReport {
            format_version: FORMAT_VERSION,
            dangling: matrix.dangling,
            broad: matrix.broad,
            ..TraceReport::default()
        };
        for (index, (volume, references)) in book.0.iter().zip(matrix.references).enumerate() {
            let name = &volume.spec.name;
            if only.is_empty() || only.contains(&index) {
                report.specs.push(volume.spec.describe());
                report
                    .problems
                    .extend(lint::problems(book, index, &syntax, &resolver)?);
                add_rules(&mut report, volume, references);
            } else {
                report
                    .dangling
                    .retain(|dangling| dangling.spec != *name || !dangling.ambiguous.is_empty());
                report.broad.retain(|broad| broad.spec != *name);
            }
        }
        evidence::join(&mut report, &options.results)?;
        judge::judge(&mut report, &excuses);
        Ok(report)
    }
}

/// The rules that `typed` names: an ID as people write it, or a section with all beneath it.
///
/// If there is none, the error is the nearest ID.
pub fn look_up<'a>(
    report: &'a TraceReport,
    typed: &str,
) -> Result<Vec<&'a RuleTrace>, Option<&'a str>> {
    let id = id::canonical(typed);
    let parent = id.trim_end_matches(['*', '.', '-']);
    let mut found: Vec<&RuleTrace> = report
        .rules
        .iter()
        .filter(|rule| rule.id.eq_ignore_ascii_case(&id))
        .collect();
    if found.is_empty() {
        found.extend(
            report
                .rules
                .iter()
                .filter(|rule| id::is_beneath(&rule.id, parent)),
        );
    }
    match found.is_empty() {
        true => Err(id::nearest(
            &id,
            report.rules.iter().map(|rule| rule.id.as_str()),
        )),
        false => Ok(found),
    }
}

fn add_rules(report: &mut TraceReport, volume: &Volume, references: Vec<Vec<Reference>>) {
    let rules: Vec<RuleTrace> = volume
        .rules
        .iter()
        .zip(references)
        .map(|(rule, references)| RuleTrace {
            references,
            ..rule.clone()
        })
        .collect();
    let mut changes: Vec<_> = volume.drift.iter().collect();
    changes.sort_by(|(left, _), (right, _)| id::compare(left, right));
    for (id, &change) in changes {
        // The words of a section that is no rule itself bear on every rule in it.
        let is_rule = rules.iter().any(|rule| rule.id == *id);
        let concerned = rules.iter().filter(|rule| {
            if is_rule {
                rule.id == *id
            } else {
                id::is_beneath(&rule.id, id)
            }
        });
        let now_dangling = report
            .dangling
            .iter()
            .filter(|it| it.id == *id && it.spec == volume.spec.name)
            .map(|it| &it.at);
        let mut review: Vec<Reference> = concerned
            .flat_map(|rule| &rule.references)
            .chain(now_dangling)
            .filter(|it| it.kind != Kind::Doc)
            .cloned()
            .collect();
        review.sort_by(|left, right| {
            (left.kind, &left.path, left.line).cmp(&(right.kind, &right.path, right.line))
        });
        review.dedup();
        report.drift.push(Drift {
            id: id.clone(),
            spec: volume.spec.name.clone(),
            change,
            review,
        });
    }
    let listed = volume.listed();
    report.rules.extend(
        rules
            .into_iter()
            .filter(|rule| listed.contains(rule.id.as_str())),
    );
}
