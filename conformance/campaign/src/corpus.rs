//! A target's inputs. Fuzzers work on a copy, so that a failing input can be set aside for this
//! campaign and still be there for the next.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;
use wireproof_runner::process::{interrupt, scratch_dir};

use crate::files::{self, unless_gone};
use crate::fuzzer::{Fuzzer, LONGEST_INPUT};
use crate::job::ask;

pub struct Corpus {
    kept: PathBuf,
    /// What `kept` held at the start. Nothing else is ever removed from it.
    inherited: Vec<PathBuf>,
    copy: TempDir,
}

/// libFuzzer names its inputs by their SHA-1. A file with another name is somebody's own.
fn is_generated(path: &Path) -> bool {
    let name = files::name(path);
    name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_longer(path: &Path, length: usize) -> bool {
    path.metadata().is_ok_and(|file| file.len() > length as u64)
}

/// The names of the files in `folder` that git tracks, unless it is in a repository that git cannot read.
fn tracked(folder: &Path) -> Option<HashSet<String>> {
    let folder = folder.canonicalize().ok()?;
    match ask(Command::new("git")
        .args(["ls-files", "-z"])
        .current_dir(&folder))
    {
        Ok(names) => Some(names.split('\0').map(String::from).collect()),
        Err(_) if folder.ancestors().any(|above| above.join(".git").exists()) => None,
        Err(_) => Some(HashSet::new()),
    }
}

impl Corpus {
    /// Starts from what is in `kept`, the files in `others`, and `seeds`.
    pub fn open(kept: PathBuf, others: &[PathBuf], seeds: &[Vec<u8>]) -> Result<Self> {
        std::fs::create_dir_all(&kept)
            .with_context(|| format!("cannot make {}", kept.display()))?;
        let (inherited, copy) = (files::list(&kept)?, scratch_dir()?);
        let mut sources = inherited.clone();
        for folder in others {
            sources.extend(files::list(folder)?);
        }
        for (index, source) in sources.iter().enumerate() {
            let copied = std::fs::copy(source, copy.path().join(format!("copy-{index}")));
            unless_gone(copied).with_context(|| format!("cannot read {}", source.display()))?;
        }
        for (index, seed) in seeds.iter().enumerate() {
            std::fs::write(copy.path().join(format!("seed-{index}")), seed)?;
        }
        Ok(Self {
            kept,
            inherited,
            copy,
        })
    }

    /// The folder that fuzzers read and add to.
    pub fn path(&self) -> &Path {
        self.copy.path()
    }

    /// The inputs that a fuzzer would cut at `length`.
    pub fn longer_than(&self, length: usize) -> Result<Vec<PathBuf>> {
        let mut inputs = files::list(self.path())?;
        inputs.retain(|path| is_longer(path, length));
        Ok(inputs)
    }

    /// Takes a failing input out of the copy, so that the next process gets past it. A file is
    /// read only as far as the fuzzer's longest input, hence `cut_at`.
    pub fn set_aside(&self, input: &[u8], cut_at: usize) -> Result<()> {
        // Another fuzzer of this target may be removing files, which would fail a walk.
        for path in self.path().read_dir()?.flatten().map(|entry| entry.path()) {
            let may_be_it = path
                .metadata()
                .is_ok_and(|file| file.len().min(cut_at as u64) == input.len() as u64);
            if may_be_it
                && unless_gone(std::fs::read(&path))?.is_some_and(|file| file.starts_with(input))
            {
                unless_gone(std::fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// Keeps a finding for good, so that it fails every campaign until it is mended.
    pub fn keep(&self, name: &str, input: &[u8]) -> Result<()> {
        files::add(&self.kept, name, input).map(drop)
    }

    /// Keeps the inputs that add coverage and, if `may_drop`, removes the others.
    pub fn save(&self, fuzzer: &Fuzzer<'_>, may_drop: bool) -> Result<()> {
        let merged = scratch_dir()?;
        let pruned =
            may_drop && interrupt().is_none() && fuzzer.merge(merged.path(), self.path())?;
        let mut wanted = files::list(if pruned { merged.path() } else { self.path() })?;
        wanted.retain(|path| is_generated(path));
        for path in &wanted {
            files::add(&self.kept, &files::name(path), &files::read(path)?)?;
        }
        let Some(mut spared) = tracked(&self.kept).filter(|_| pruned && !wanted.is_empty()) else {
            return Ok(());
        };
        spared.extend(wanted.iter().map(|path| files::name(path)));
        for path in &self.inherited {
            // A merge sees only the start of a long input, and a folder within may be another repository.
            let is_ours = is_generated(path)
                && path.parent() == Some(&self.kept)
                && !is_longer(path, LONGEST_INPUT);
            if is_ours && !spared.contains(&files::name(path)) {
                unless_gone(std::fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// How many files are kept.
    pub fn count(&self) -> Result<usize> {
        Ok(files::list(&self.kept)?.len())
    }
}
