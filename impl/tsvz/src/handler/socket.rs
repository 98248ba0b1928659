//! The handler's private socket, and connecting to one that can be trusted.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use tempfile::TempDir;

use crate::error::At;
use crate::{Error, limits};

const FOLDER_PREFIX: &str = "wireproof-tsvz-";

/// A socket's path has room for about 100 bytes, of which the private folder takes 24.
const LONGEST_PARENT: usize = 75;

/// A listening socket in a folder of its own, which goes with it.
pub(super) struct Socket {
    pub listener: UnixListener,
    pub path: PathBuf,
    _folder: TempDir,
}

impl Socket {
    pub fn bind() -> Result<Self, Error> {
        let parent = parent_folder();
        let private = Permissions::from_mode(0o700); // §21.11.1
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(private)
            .tempdir_in(&parent)
            .at(&parent)?;
        let path = folder.path().join("s");
        let listener = UnixListener::bind(&path).at(&path)?; // §21.3.1
        fs::set_permissions(&path, Permissions::from_mode(0o600)).at(&path)?;
        listener.set_nonblocking(true).at(&path)?;
        Ok(Self {
            listener,
            path,
            _folder: folder,
        })
    }
}

/// The folder for temporary files, unless a pointer file could not name a socket in it.
fn parent_folder() -> PathBuf {
    let nameable = |parent: &PathBuf| {
        let fits = |text: &str| text.len() <= LONGEST_PARENT && !text.contains(char::is_control);
        parent.is_absolute() && parent.is_dir() && parent.to_str().is_some_and(fits)
    };
    Some(std::env::temp_dir())
        .filter(nameable)
        .unwrap_or_else(|| "/tmp".into())
}

pub(super) fn this_user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Connects to a socket if it is `owner`'s.
pub(super) fn connect(path: &Path, owner: u32) -> io::Result<UnixStream> {
    let metadata = path.symlink_metadata()?;
    if !metadata.file_type().is_socket() || metadata.uid() != owner {
        return Err(io::Error::other("its address is not a socket of its owner")); // §21.2.4
    }
    // The timeouts are set first, since connecting waits while the listener's queue is full.
    let stream = UnixStream::from(rustix::net::socket(
        AddressFamily::UNIX,
        SocketType::STREAM,
        None,
    )?);
    rustix::io::fcntl_setfd(&stream, rustix::io::FdFlags::CLOEXEC)?;
    stream.set_write_timeout(Some(limits::HANDLER_WAIT))?;
    stream.set_read_timeout(Some(limits::HANDLER_WAIT))?;
    rustix::net::connect(&stream, &SocketAddrUnix::new(path)?)?;
    #[cfg(target_os = "linux")]
    if nix::sys::socket::getsockopt(&stream, nix::sys::socket::sockopt::PeerCredentials)?.uid()
        != owner
    {
        return Err(io::Error::other("its handler runs as another user")); // §21.2.4
    }
    Ok(stream)
}

/// Removes the socket and folder of one of this implementation's handlers that was killed.
pub(super) fn remove_abandoned(path: &Path) {
    let is_ours = |folder: &&Path| {
        folder
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(FOLDER_PREFIX))
    };
    // A copied pointer file can name a socket that is still in use.
    let is_dead = || {
        connect(path, this_user()).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
    };
    if let Some(folder) = path.parent().filter(is_ours).filter(|_| is_dead()) {
        let _ = fs::remove_file(path).and_then(|()| fs::remove_dir(folder));
    }
}
