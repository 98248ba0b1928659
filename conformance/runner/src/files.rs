//! Writing a file whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Creates or replaces a file, and the folders above it. A replaced file keeps its permissions, and a
/// symbolic link stays one.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    if is_stream(path) {
        let mut stream = File::options().append(true).open(path)?;
        return stream.write_all(content.as_ref());
    }
    let path = &followed(path)?;
    let draft = match File::options().write(true).open(path) {
        Ok(old) => {
            let old = old.metadata()?;
            let draft = draft(path, content.as_ref(), old.mode() & 0o777)?;
            // Only root may give a file away, and then it should not take this one.
            let _ = std::os::unix::fs::fchown(&draft, Some(old.uid()), Some(old.gid()));
            draft.as_file().set_permissions(old.permissions())?;
            draft.as_file().sync_all()?;
            draft
        }
        Err(error) if error.kind() == ErrorKind::NotFound => draft(path, content.as_ref(), 0o666)?,
        Err(error) => return Err(error),
    };
    draft.persist(path)?;
    Ok(())
}

/// Like [`write()`], but fails with [`ErrorKind::AlreadyExists`] rather than replace anything.
pub fn write_new(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    draft(path, content.as_ref(), 0o666)?.persist_noclobber(path)?;
    Ok(())
}

/// Fails now where [`write()`] would fail later, so that no long run is thrown away.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match File::options().write(true).open(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => draft(&followed(path)?, b"", 0o600).map(drop),
    }
}

/// Makes other processes that call this for the same file wait, until the result is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    // A write replaces the file itself, so the lock is on its folder.
    let folder = File::open(folder_for(&followed(path)?)?)?;
    folder.lock()?;
    Ok(folder)
}

/// Whether a path names a device, a pipe or an open descriptor, which cannot be replaced.
pub fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/fd", "/dev/stdout", "/dev/stderr", "/proc"];
    descriptors.iter().any(|place| path.starts_with(place))
        || path
            .metadata()
            .is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The file that a write to `path` reaches, which need not exist yet.
pub fn followed(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.read_link()) {
        (Err(error), Ok(target)) if error.kind() == ErrorKind::NotFound => {
            followed(&path.with_file_name("").join(target))
        }
        (Err(error), _) if error.kind() == ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            match (path.parent(), path.components().next_back()) {
                (Some(folder), Some(name)) => Ok(followed(folder)?.join(name)),
                _ => Err(error),
            }
        }
        (real, _) => real,
    }
}

fn folder_for(path: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(path)?.with_file_name("");
    fs::create_dir_all(&folder).map(|()| folder)
}

fn draft(path: &Path, content: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .prefix(".wireproof-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_for(path)?)?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_link_and_its_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link] = ["a/real", "link"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("a/real", &link).unwrap();
        write(&link, "first").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        write(&link, "second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"second");
        assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);

        let refusal = write_new(&real, "third").unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&real).unwrap(), b"second");
        assert_eq!(folder.path().join("a").read_dir().unwrap().count(), 1);
        write("/dev/null".as_ref(), "anything").unwrap();
    }
}
