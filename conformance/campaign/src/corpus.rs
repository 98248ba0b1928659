//! A target's inputs. Fuzzers work on a copy, so that a failing input can be set aside for this
//! campaign and still be there for the next.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use wireproof_runner::process::scratch_dir;

use super::fuzzer::Fuzzer;

pub struct Corpus {
    kept: PathBuf,
    /// What `kept` held at the start. Nothing else is ever removed from it.
    inherited: Vec<PathBuf>,
    copy: TempDir,
}

/// The files in a folder and below it. A folder that is not there has none.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        files.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
    }
    Ok(files)
}

/// libFuzzer names its inputs by their SHA-1. A file with another name is somebody's own.
fn is_generated(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == 40 && name.iter().all(u8::is_ascii_hexdigit)
}

/// Another process may have removed a file first.
fn unless_gone<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Corpus {
    /// Starts from what is in `kept`, the files in `others`, and `seeds`.
    pub fn open(kept: PathBuf, others: &[PathBuf], seeds: &[Vec<u8>]) -> Result<Self> {
        std::fs::create_dir_all(&kept)
            .with_context(|| format!("cannot make {}", kept.display()))?;
        let (inherited, copy) = (files(&kept)?, scratch_dir()?);
        let mut sources = inherited.clone();
        for folder in others {
            sources.extend(files(folder)?);
        }
        for (index, source) in sources.iter().enumerate() {
            let copied = std::fs::copy(source, copy.path().join(format!("copy-{index}")));
            copied.with_context(|| format!("cannot read {}", source.display()))?;
        }
        wireproof_core::fuzz::seeds::write(copy.path(), seeds)?;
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

    /// Takes a failing input out of the copy, so that the next process gets past it. A file is
    /// read only as far as the fuzzer's longest input, hence `cut_at`.
    pub fn set_aside(&self, input: &[u8], cut_at: usize) -> Result<()> {
        for path in files(self.path())? {
            if unless_gone(std::fs::read(&path))?
                .is_some_and(|file| file[..file.len().min(cut_at)] == *input)
            {
                unless_gone(std::fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// Keeps a finding for good, so that it fails every campaign until it is mended.
    pub fn keep(&self, name: &str, input: &[u8]) -> Result<()> {
        crate::output::write(&self.kept.join(name), input)
    }

    /// Keeps the inputs that add coverage and, if `may_drop`, removes the others.
    pub fn save(&self, fuzzer: &Fuzzer, may_drop: bool) -> Result<()> {
        let merged = scratch_dir()?;
        let pruned = may_drop && fuzzer.merge(merged.path(), self.path())?;
        let mut wanted = files(if pruned { merged.path() } else { self.path() })?;
        wanted.retain(|path| is_generated(path));
        let name = |path: &'_ PathBuf| path.file_name().map(OsStr::to_owned).unwrap_or_default();
        for path in &wanted {
            crate::output::write(&self.kept.join(name(path)), std::fs::read(path)?)?;
        }
        let wanted: HashSet<_> = wanted.iter().map(name).collect();
        for path in self.inherited.iter().filter(|path| is_generated(path)) {
            if pruned && !wanted.is_empty() && !wanted.contains(&name(path)) {
                unless_gone(std::fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// How many files are kept.
    pub fn count(&self) -> Result<usize> {
        Ok(files(&self.kept)?.len())
    }
}
