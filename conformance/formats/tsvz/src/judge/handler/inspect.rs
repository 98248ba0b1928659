//! Facts about a running handler that its pointer file and socket show.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use crate::scenario::Inspection;
use rustix::fs::FlockOperation;
use rustix::process::Pid;
use wireproof_core::{Failure, visible};

use super::{Handler, pointer_value};
use crate::judge::disk::Folder;
use crate::record::Dialect;

/// The name of this machine.
pub(crate) fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

pub(crate) fn inspect(
    handler: &Handler,
    folder: &Folder,
    inspection: Inspection,
) -> Result<(), Box<Failure>> {
    let pointer = crate::judge::disk::read_small(&handler.pointer).unwrap_or_default();
    let entries = Dialect::tabs(None)
        .parse_output(&pointer)
        .unwrap_or_default();
    let (holds, fault) = match inspection {
        Inspection::PointerLines => (
            str::from_utf8(&pointer).is_ok()
                && !entries.is_empty()
                && entries.iter().all(|entry| entry.len() == 2),
            "the pointer file is not lines of a name and an encoded value",
        ),
        Inspection::PointerNames => {
            let standard: [&[u8]; 4] = [b"tsvz-handler", b"address", b"host", b"pid"];
            let is_allowed = |name: &[u8]| standard.contains(&name) || name.starts_with(b"x-");
            (
                entries.iter().all(|entry| is_allowed(&entry[0])),
                "the pointer file has a name of its own without `x-`",
            )
        }
        Inspection::Host => {
            // A host may go by its short or its full name.
            let short = |name: String| name.split('.').next().map(str::to_ascii_lowercase);
            (
                pointer_value(&pointer, "host").and_then(short) == short(host_name()),
                "the pointer file does not name this host",
            )
        }
        Inspection::Pid => {
            // Behind a wrapper, the handler is not the process that we started.
            let pid = pointer_value(&pointer, "pid")
                .and_then(|pid| pid.parse::<u32>().ok()?.try_into().ok())
                .and_then(Pid::from_raw);
            let is_running = pid.is_some_and(|pid| rustix::process::getpgid(Some(pid)).is_ok());
            (
                is_running,
                "the pointer file does not name a running process",
            )
        }
        Inspection::Locked => {
            let is_refused =
                |file| rustix::fs::flock(file, FlockOperation::NonBlockingLockShared).is_err();
            (
                File::open(&handler.pointer).is_ok_and(is_refused),
                "the pointer file has no exclusive lock",
            )
        }
        Inspection::OwnerOnly => (
            handler
                .pointer
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && file.mode() & 0o022 == 0),
            "the pointer file is not a regular file that only its owner may write",
        ),
        Inspection::PrivateSocket => {
            // The folders that we made are private, and must not count for the handler.
            let theirs = handler
                .socket
                .ancestors()
                .take_while(|path| ![folder.path(), folder.temporary()].contains(path));
            let keeps_out =
                |file: fs::Metadata| file.mode() & if file.is_dir() { 0o011 } else { 0o022 } == 0;
            (
                theirs.flat_map(fs::metadata).any(keeps_out),
                "neither the socket nor its folder keeps other users out",
            )
        }
    };
    if holds {
        Ok(())
    } else {
        Err(Box::new(Failure::new(
            fault,
            format!("{fault}: {}", visible::line(&pointer)),
        )))
    }
}
