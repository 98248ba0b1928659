//! Folders of inputs. A file appears in one whole or not at all, and never replaces another.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The files in a folder and below it, as libFuzzer finds them. A folder that is not there has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let is_hidden_folder = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk
        .into_iter()
        .filter_entry(|entry| !is_hidden_folder(entry))
    {
        files.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
    }
    Ok(files)
}

pub fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Another process may have removed a file first.
pub fn unless_gone<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Puts `content` in `folder` under `name`, or with a number after it if other bytes have that name.
pub fn add(folder: &Path, name: &str, content: &[u8]) -> Result<PathBuf> {
    let (mut path, mut number) = (folder.join(name), 1);
    let failed = || format!("cannot write {}", folder.join(name).display());
    std::fs::create_dir_all(folder).with_context(failed)?;
    loop {
        if path.symlink_metadata().is_err() {
            match create(folder, &path, content) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return created.map(|()| path).with_context(failed),
            }
        }
        if std::fs::read(&path).is_ok_and(|saved| saved == content) {
            return Ok(path);
        }
        number += 1;
        path = folder.join(format!("{name}-{number}"));
    }
}

fn create(folder: &Path, path: &Path, content: &[u8]) -> std::io::Result<()> {
    // In a hidden folder, a draft that a kill leaves behind is never taken for an input.
    let drafts = tempfile::tempdir_in(folder)?;
    let mut draft = tempfile::Builder::new()
        .permissions(PermissionsExt::from_mode(0o666))
        .tempfile_in(&drafts)?;
    draft.write_all(content)?;
    draft.persist_noclobber(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_file_is_neither_replaced_nor_doubled() {
        let folder = tempfile::tempdir().unwrap();
        let saved = ["one", "two", "one", "two"]
            .map(|content| name(&add(folder.path(), "found", content.as_bytes()).unwrap()));
        assert_eq!(saved, ["found", "found-2", "found", "found-2"]);
        assert_eq!(read(&folder.path().join("found")).unwrap(), b"one");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
