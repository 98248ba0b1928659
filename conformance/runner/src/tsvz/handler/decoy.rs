//! A stand-in handler behind a pointer file that a client must not trust.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::net::{UnixListener, UnixStream};

use rustix::fs::FlockOperation;
use wireproof_vectors::tsvz::Decoy;

use super::inspect::host_name;
use crate::tsvz::disk::{Folder, replace, set_mode};

const ANSWER: &[u8] = b"answered-through-a-bad-pointer\n#0\n";

/// Looks like a handler in every way that the case's pointer file does not spoil.
pub(crate) struct StandIn {
    listener: Option<UnixListener>,
    clients: Vec<UnixStream>,
    _locked_pointer: File,
}

impl StandIn {
    pub(crate) fn start(decoy: &Decoy, folder: &Folder, store: &str) -> io::Result<Self> {
        let socket = tempfile::Builder::new()
            .tempdir_in(folder.temporary())?
            .keep()
            .join("s");
        let listener = (!decoy.dead)
            .then(|| UnixListener::bind(&socket))
            .transpose()?;
        if let Some(listener) = &listener {
            listener.set_nonblocking(true)?;
            set_mode(&socket, "600")?;
        }
        let text = replace(
            &decoy.pointer.to_vec(),
            "$SOCKET",
            socket.as_os_str().as_encoded_bytes(),
        );
        let text = replace(&text, "$HOST", host_name().as_bytes());
        let path = folder.path().join(format!("{store}.serve"));
        fs::write(
            &path,
            replace(&text, "$PID", std::process::id().to_string().as_bytes()),
        )?;
        set_mode(&path, decoy.mode.as_deref().unwrap_or("600"))?;
        let pointer = File::open(&path)?;
        if !decoy.dead {
            rustix::fs::flock(&pointer, FlockOperation::NonBlockingLockExclusive)?;
        }
        Ok(Self {
            listener,
            clients: Vec::new(),
            _locked_pointer: pointer,
        })
    }

    /// Answers whoever has connected.
    pub(crate) fn answer(&mut self) {
        if let Some(Ok((mut client, _))) = self.listener.as_ref().map(UnixListener::accept) {
            // A client may look at its peer and leave.
            let _ = client.write_all(ANSWER);
            self.clients.push(client);
        }
    }
}
