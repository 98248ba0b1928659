//! Walks trees in parallel, and collects the citations in every text file that git tracks or would.

mod cases;
mod duvet;
mod file;
mod kind;
mod source;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use wireproof_report::trace::{Kind, Notice, is_our_output};

use crate::Error;
use crate::config::{self, Config, Treatment};
use crate::syntax::Syntax;
use crate::test_code;

pub(crate) use cases::case_blocks;
pub(crate) use file::{Citation, citations, excerpt};
pub(crate) use source::read_text;

#[derive(Default)]
pub(crate) struct File {
    /// As the command line leads to it.
    pub path: String,
    pub absolute: PathBuf,
    /// The specification that the settings give it.
    pub spec: Option<String>,
    pub citations: Vec<Citation>,
    /// In prose, the numbers of its own sections.
    pub own_clauses: HashSet<String>,
    /// What was passed over in it.
    pub notices: Vec<Notice>,
    /// Whether its kind was only guessed from its name.
    guessed: bool,
    /// The Rust modules that it declares for tests only, as paths without an extension.
    test_modules: Vec<PathBuf>,
}

pub(crate) struct Scanner<'a> {
    pub syntax: &'a Syntax,
    pub config: &'a Config,
    /// The absolute paths of this run's own inputs.
    pub skipped: HashSet<PathBuf>,
    /// Whether results are waiting for the names of the tests.
    pub names_tests: bool,
}

struct Root<'a> {
    given: &'a Path,
    absolute: PathBuf,
    /// The folder above which names say nothing about a file's kind.
    base: PathBuf,
}

impl<'a> Root<'a> {
    fn new(given: &'a Path) -> io::Result<Self> {
        let absolute = given.canonicalize()?;
        let here = std::env::current_dir()?;
        let own_names = if absolute.is_dir() { 1 } else { 2 };
        let base = match absolute.starts_with(&here) {
            true => here,
            false => absolute
                .ancestors()
                .nth(own_names)
                .unwrap_or(Path::new("/"))
                .to_owned(),
        };
        Ok(Self {
            given,
            absolute,
            base,
        })
    }
}

impl Scanner<'_> {
    /// The files with citations, numbered sections or notices, sorted by path.
    pub fn scan(&self, roots: &[PathBuf]) -> Result<Vec<File>, Error> {
        let (sender, receiver) = mpsc::channel();
        for root in roots {
            let root = Root::new(root).map_err(|error| Error::new("unreadable", root, error))?;
            self.walk(&root, &sender);
        }
        drop(sender);
        let mut files = receiver.into_iter().collect::<Result<Vec<File>, Error>>()?;
        files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.absolute.clone()));
        mark_test_modules(&mut files);
        Ok(files)
    }

    fn walk(&self, root: &Root, sender: &mpsc::Sender<Result<File, Error>>) {
        // An unpacked archive has no repository, but its own ignore files still mean what they say.
        let in_repository = root
            .absolute
            .ancestors()
            .any(|folder| folder.join(".git").exists());
        let mut walk = WalkBuilder::new(root.given);
        walk.hidden(false)
            .ignore(false)
            .require_git(in_repository)
            .parents(in_repository)
            .git_global(in_repository);
        walk.filter_entry(|entry| {
            ![".git", ".hg", ".jj", ".svn"]
                .iter()
                .any(|name| entry.file_name() == *name)
        });
        let send = |path: &Path, buffer: &mut Vec<u8>| {
            let scanned = self
                .scan_file(root, path, buffer)
                .map_err(|error| Error::new("unreadable", path, error));
            if let Some(scanned) = scanned.transpose() {
                _ = sender.send(scanned);
            }
        };
        std::thread::scope(|scope| {
            if in_repository && root.absolute.is_dir() {
                scope.spawn(|| match tracked_but_ignored(root.given) {
                    Ok(paths) => paths.iter().for_each(|path| send(path, &mut Vec::new())),
                    Err(error) => {
                        let message = format!("git did not list its files, so any that it both tracks and ignores are not read: {error}");
                        let notices = vec![Notice { path: root.given.display().to_string(), message }];
                        _ = sender.send(Ok(File { absolute: root.absolute.clone(), notices, ..File::default() }));
                    }
                });
            }
            walk.build_parallel().run(|| {
                let mut buffer = Vec::new();
                Box::new(move |entry| {
                    match entry {
                        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                            send(entry.path(), &mut buffer)
                        }
                        Err(error) if error.is_io() => {
                            _ = sender.send(Err(Error::new("unreadable", root.given, error)))
                        }
                        _ => {}
                    }
                    WalkState::Continue
                })
            });
        });
    }

    fn scan_file(
        &self,
        root: &Root,
        path: &Path,
        buffer: &mut Vec<u8>,
    ) -> io::Result<Option<File>> {
        let mut absolute = root.absolute.clone();
        absolute.extend(path.strip_prefix(root.given).unwrap_or(path));
        let (treatment, spec) = self.config.settings(&absolute);
        if matches!(treatment, Treatment::Ignore)
            || self.skipped.contains(&absolute)
            || path.ends_with(config::FILE_NAME)
            || absolute.ends_with(".duvet/snapshot.txt")
        {
            return Ok(None);
        }
        let kind = match treatment {
            Treatment::As(kind) => kind,
            _ => kind::by_name(absolute.strip_prefix(&root.base).unwrap_or(path)),
        };
        let mut file = File {
            path: path
                .strip_prefix(".")
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned(),
            spec: spec.map(str::to_owned),
            guessed: matches!(treatment, Treatment::Auto),
            absolute,
            ..File::default()
        };
        let source = read_text(path, buffer)?;
        let fault = match source {
            None => Some(
                "it is not read: it has zero bytes, as a binary file or UTF-16 without a byte-order mark has",
            ),
            Some(source) => str::from_utf8(source)
                .err()
                .map(|_| "it is not UTF-8, so a § or a quotation in it may be missed"),
        };
        if let Some(fault) = fault.filter(|_| kind::should_be_text(path, kind)) {
            file.note(None, fault);
        }
        if let Some(source) = source.filter(|source| !is_our_output(source)) {
            self.read(&mut file, source, kind);
        }
        let is_idle = file.citations.is_empty()
            && file.own_clauses.is_empty()
            && file.test_modules.is_empty()
            && file.notices.is_empty();
        Ok((!is_idle).then_some(file))
    }

    fn read(&self, file: &mut File, source: &[u8], kind: Kind) {
        let note_fault = |file: &mut File, error: toml::de::Error, what: &str| {
            let line = error
                .span()
                .map(|span| memchr::memchr_iter(b'\n', &source[..span.start]).count() + 1);
            file.note(
                line,
                format!("it is not read as {what}: {}", error.message()),
            );
        };
        if duvet::is_list(&file.path, source) {
            // As data it would be a document, in which no exception counts.
            let kind = if file.guessed && kind == Kind::Doc {
                Kind::Implementation
            } else {
                kind
            };
            return match duvet::mentions(self.syntax, source) {
                Ok(mentions) => file.citations = citations(source, mentions, kind, &[]),
                Err(error) => note_fault(file, error, "a list of Duvet's"),
            };
        }
        if file.path.ends_with(".rs") {
            let names = test_code::rust::test_modules(source);
            file.test_modules = names
                .iter()
                .map(|name| module_path(&file.absolute, name))
                .collect();
        }
        if kind == Kind::Doc && file.path.ends_with(".md") {
            file.own_clauses = file::own_clauses(source);
        }
        let mentions = self.syntax.mentions(source);
        if mentions.is_empty() {
            return;
        }
        let cases = match if kind == Kind::Vector {
            case_blocks(&file.path, source)
        } else {
            Ok(Vec::new())
        } {
            Ok(cases) => cases,
            Err(error) => return note_fault(file, error, "a case file"),
        };
        file.citations = citations(source, mentions, kind, &cases);
        test_code::assign(
            &file.absolute,
            source,
            &mut file.citations,
            self.names_tests,
        );
        let settings = file.citations.iter().filter(|_| kind != Kind::Doc);
        let unknown =
            settings.filter_map(|it| Some((it.line, it.quotation.as_ref()?.unknown.clone()?)));
        for (line, setting) in Vec::from_iter(unknown) {
            file.note(
                Some(line),
                format!("this quotation counts for nothing, since {setting} is unknown"),
            );
        }
    }
}

impl File {
    pub fn note(&mut self, line: Option<usize>, message: impl Into<String>) {
        let path = line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path));
        self.notices.push(Notice {
            path,
            message: message.into(),
        });
    }
}

/// The files under a folder that match an ignore rule, which git tracks all the same.
fn tracked_but_ignored(folder: &Path) -> io::Result<Vec<PathBuf>> {
    // A repository's settings can name a program to run as its monitor.
    let arguments = [
        "-c",
        "core.fsmonitor=false",
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-standard",
    ];
    let output = Command::new("git")
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(
            message.lines().next().unwrap_or_default().to_owned(),
        ));
    }
    let paths = output
        .stdout
        .split(|&byte| byte == 0)
        .map(|name| folder.join(OsStr::from_bytes(name)));
    Ok(paths
        .filter(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()))
        .collect())
}

fn module_path(declared_in: &Path, name: &str) -> PathBuf {
    match ["lib.rs", "main.rs", "mod.rs"]
        .iter()
        .any(|root| declared_in.ends_with(root))
    {
        true => declared_in.with_file_name(name),
        false => declared_in.with_extension("").join(name),
    }
}

fn mark_test_modules(files: &mut [File]) {
    let modules: HashSet<PathBuf> = files
        .iter_mut()
        .flat_map(|file| std::mem::take(&mut file.test_modules))
        .collect();
    for file in files
        .iter_mut()
        .filter(|file| file.guessed && !modules.is_empty())
    {
        if file
            .absolute
            .with_extension("")
            .ancestors()
            .any(|path| modules.contains(path))
        {
            let shipped = file.citations.iter_mut().filter(|it| it.may_be_a_test());
            shipped.for_each(|it| it.kind = Kind::Test);
        }
    }
}
