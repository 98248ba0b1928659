//! Turns references to a specification into a coverage matrix.
//!
//! A trace reads the rules (catalogues, texts or both), finds the references to them in a tree, joins
//! the results of tests and campaigns, and judges each rule and statement. The same inputs give the same report.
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

mod config;
mod context;
mod error;
mod evidence;
mod id;
mod judge;
mod lint;
mod matrix;
mod scan;
mod specs;
mod syntax;
mod test_code;
mod text;
mod waivers;

use std::path::{Path, PathBuf};

use wireproof_report::FORMAT_VERSION;
use wireproof_report::trace::{Drift, Kind, Notice, Reference, RuleTrace, TraceReport};

use config::Config;
use evidence::Evidence;
use scan::Scanner;
use specs::{Resolver, Specification, Specifications};

pub use context::add_context;
pub use error::Error;
pub use specs::Recorded;

/// What to trace.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files and folders to scan; the current folder if empty.
    ///
    /// A text beside one of the `specs` is one more of those, as when a shell expands `specs/*.md`,
    /// and so it is with the `results`.
    pub paths: Vec<PathBuf>,
    /// The texts of specifications, or folders of them.
    pub specs: Vec<PathBuf>,
    /// Catalogues. With no texts and no catalogues, those of the settings or the built-in ones apply.
    pub catalogues: Vec<PathBuf>,
    /// The settings, in place of the nearest `wireproof-trace.toml`.
    pub config: Option<PathBuf>,
    /// Run and campaign reports, JUnit XML and LCOV, or folders of JUnit XML.
    pub results: Vec<PathBuf>,
    /// The names of the specifications to report on; all if empty.
    pub only: Vec<String>,
}

/// The rules and settings of one trace.
pub struct Tracer {
    options: Options,
    config: Config,
    specs: Specifications,
    notices: Vec<Notice>,
}

impl Tracer {
    /// Reads the settings, catalogues and texts.
    pub fn new(mut options: Options) -> Result<Self, Error> {
        let several = take_siblings(&mut options.specs, &mut options.paths, specs::is_text);
        take_siblings(
            &mut options.results,
            &mut options.paths,
            evidence::is_result,
        );
        options.results = evidence::files(&options.results)?;
        if options.paths.is_empty() {
            options.paths.push(".".into());
        }
        let config = Config::find(options.config.as_deref(), &options.paths[0])?;
        let (specs, notices) = match options.specs.is_empty() && options.catalogues.is_empty() {
            true => Specifications::load(&config.specs, false, &config.catalogues),
            false => Specifications::load(&options.specs, several, &options.catalogues),
        }?;
        Ok(Self {
            options,
            config,
            specs,
            notices,
        })
    }

    /// Takes the texts as reviewed: writes their digests beside each catalogue.
    pub fn update_digests(&self) -> Result<Vec<Recorded>, Error> {
        self.specs.update_digests()
    }

    /// Writes a catalogue of the rules, and its digests. An existing `file` is an error.
    pub fn new_catalogue(&self, file: &Path) -> Result<Recorded, Error> {
        self.specs.new_catalogue(file)
    }

    /// Scans the tree and judges every rule.
    pub fn trace(&self) -> Result<TraceReport, Error> {
        let Self {
            options,
            config,
            specs,
            notices,
        } = self;
        let only = options
            .only
            .iter()
            .map(|name| specs.find(name, "--only"))
            .collect::<Result<Vec<_>, _>>()?;
        let (syntax, mut resolver) = (specs.syntax(config), Resolver::new(specs));
        let evidence = Evidence::read(&options.results)?;
        let inputs = options
            .results
            .iter()
            .chain(&options.config)
            .chain(&config.specs);
        let skipped = specs
            .files()
            .chain(inputs.cloned())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let scanner = Scanner {
            syntax: &syntax,
            config,
            skipped,
            names_tests: evidence.has_junit(),
        };
        let mut files = scanner.scan(&options.paths)?;
        evidence.attach(&mut files);
        let guessed = only.is_empty() && specs.files().next().is_none();
        let matrix = matrix::join(specs, &mut resolver, config, &files, guessed)?;

        let mut report = TraceReport {
            format_version: FORMAT_VERSION,
            dangling: matrix.dangling,
            broad: matrix.broad,
            elsewhere: matrix.elsewhere,
            notices: notices
                .iter()
                .chain(files.iter().flat_map(|file| &file.notices))
                .cloned()
                .collect(),
            ..TraceReport::default()
        };
        for (index, (spec, rules)) in specs.0.iter().zip(matrix.rules).enumerate() {
            let name = &spec.sources.name;
            if only.is_empty() || only.contains(&index) {
                report
                    .specs
                    .push(spec.sources.describe(resolver.numbering(index)));
                report
                    .problems
                    .extend(lint::problems(specs, index, &syntax, &resolver)?);
                add_rules(&mut report, spec, rules);
            } else {
                report
                    .dangling
                    .retain(|dangling| dangling.spec != *name || !dangling.ambiguous.is_empty());
                report.broad.retain(|broad| broad.spec != *name);
            }
        }
        evidence.join(&mut report, specs, &syntax, &resolver)?;
        judge::judge(&mut report, &waivers::waivers(specs, &resolver, config)?);
        Ok(report)
    }
}

/// Moves to `files` those of the `paths` that are of their kind and stand beside one, and says if any did.
fn take_siblings(
    files: &mut Vec<PathBuf>,
    paths: &mut Vec<PathBuf>,
    is_of_their_kind: fn(&Path) -> bool,
) -> bool {
    let is_sibling = |path: &mut PathBuf| {
        is_of_their_kind(path)
            && files
                .iter()
                .any(|it| it.is_file() && it.parent() == path.parent())
    };
    let siblings = Vec::from_iter(paths.extract_if(.., is_sibling));
    files.extend_from_slice(&siblings);
    !siblings.is_empty()
}

/// Whether `path` is a file with one of these extensions.
fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it)) && path.is_file()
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

fn add_rules(report: &mut TraceReport, spec: &Specification, rules: Vec<RuleTrace>) {
    let mut changes: Vec<_> = spec.drift.iter().collect();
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
            .filter(|it| it.id == *id && it.spec == spec.sources.name)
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
            spec: spec.sources.name.clone(),
            change,
            review,
        });
    }
    let listed = spec.listed();
    report.rules.extend(
        rules
            .into_iter()
            .filter(|rule| listed.contains(rule.id.as_str())),
    );
}
