//! Walks trees in parallel, skipping what git ignores, and collects the mentions in every text file.

mod cases;
mod file;
mod kind;
mod rust;
mod source;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use wireproof_report::trace::{Kind, is_our_output};

use crate::Error;
use crate::config::{self, Config, Treatment};
use crate::syntax::Syntax;

pub(crate) use cases::case_blocks;
pub(crate) use file::{Site, excerpt};
pub(crate) use source::read_text;

pub(crate) struct File {
    /// As the command line leads to it.
    pub path: String,
    pub absolute: PathBuf,
    /// The specification that the settings give it.
    pub spec: Option<String>,
    pub sites: Vec<Site>,
    /// Whether its kind was only guessed from its name.
    guessed: bool,
    /// The Rust modules that it declares for tests only, as paths without an extension.
    test_modules: Vec<PathBuf>,
}

pub(crate) struct Scanner<'a> {
    pub syntax: &'a Syntax,
    pub config: &'a Config,
    /// The absolute paths of this run's own inputs and outputs.
    pub skipped: HashSet<PathBuf>,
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
    /// The files with mentions, sorted by path.
    pub fn scan(&self, roots: &[PathBuf]) -> Result<Vec<File>, Error> {
        let (sender, receiver) = mpsc::channel();
        for root in roots {
            let root = Root::new(root).map_err(|error| Error::new("unreadable", root, error))?;
            self.walk(&root, &sender);
        }
        drop(sender);
        let mut files = receiver.into_iter().collect::<Result<Vec<File>, Error>>()?;
        files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        if roots.len() > 1 {
            let mut seen = HashSet::new();
            files.retain(|file| seen.insert(file.absolute.clone()));
        }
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
        walk.build_parallel().run(|| {
            let mut buffer = Vec::new();
            Box::new(move |entry| {
                let scanned = match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                        let scanned = self.scan_file(root, entry.path(), &mut buffer);
                        scanned
                            .map_err(|error| Error::new("unreadable", entry.path(), error))
                            .transpose()
                    }
                    Err(error) if error.is_io() => {
                        Some(Err(Error::new("unreadable", root.given, error)))
                    }
                    _ => None,
                };
                if let Some(scanned) = scanned {
                    sender
                        .send(scanned)
                        .expect("the receiver outlives the walk");
                }
                WalkState::Continue
            })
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
        if matches!(treatment, Treatment::Ignore) {
            return Ok(None);
        }
        let source = read_text(path, buffer)?;
        let mentions = self.syntax.mentions(source);
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let tests = if is_rust {
            rust::test_items(source, mentions.last().map_or(0, |last| last.offset))
        } else {
            rust::TestItems::default()
        };
        if mentions.is_empty() && tests.modules.is_empty()
            || self.skipped.contains(&absolute)
            || path.ends_with(config::FILE_NAME)
            || is_our_output(source)
        {
            return Ok(None);
        }
        let kind = match treatment {
            Treatment::As(kind) => kind,
            _ => kind::by_name(absolute.strip_prefix(&root.base).unwrap_or(path)),
        };
        Ok(Some(File {
            path: path
                .strip_prefix(".")
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned(),
            spec: spec.map(str::to_owned),
            sites: file::sites(source, mentions, kind, &tests.spans),
            guessed: matches!(treatment, Treatment::Auto),
            test_modules: tests
                .modules
                .iter()
                .map(|name| module_path(&absolute, name))
                .collect(),
            absolute,
        }))
    }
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
            let shipped = file
                .sites
                .iter_mut()
                .filter(|site| site.kind == Kind::Implementation);
            shipped.for_each(|site| site.kind = Kind::Test);
        }
    }
}
