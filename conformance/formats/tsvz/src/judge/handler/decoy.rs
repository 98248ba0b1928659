//! A stand-in handler, which shows how a tool behaves as a client.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Instant;

use crate::scenario::{DEFAULT_STORE, Decoy};
use rustix::fs::FlockOperation;

use super::inspect::host_name;
use super::{GLANCE, Handler};
use crate::judge::disk::{Folder, replace, set_mode};
use crate::judge::tool::Tool;
use crate::record::lines;

const WRONG_ANSWER: &[u8] = b"answered-through-a-bad-pointer\n#0\n";

/// Looks like a handler in every way that the case's pointer file does not spoil.
pub(crate) struct StandIn {
    listener: Option<UnixListener>,
    foreign: bool,
    /// Each client, with what it has sent and not had answered.
    clients: Vec<(UnixStream, Vec<u8>)>,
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
            foreign: decoy.foreign,
            clients: Vec::new(),
            _locked_pointer: pointer,
        })
    }

    /// Answers whoever has sent a whole request.
    pub(crate) fn answer(&mut self) {
        if let Some(Ok((client, _))) = self.listener.as_ref().map(UnixListener::accept)
            && client.set_nonblocking(true).is_ok()
        {
            self.clients.push((client, Vec::new()));
        }
        // A client may leave at any point, so errors on its stream mean nothing.
        for (client, received) in &mut self.clients {
            let _ = client.take(1 << 16).read_to_end(received);
            if let Some(answer) = plain_answer(received) {
                let _ = client.write_all(if self.foreign { answer } else { WRONG_ANSWER });
                received.clear();
            }
        }
    }
}

/// Whether a tool forwards operations at all, which §20.8.1 leaves to it. The pointer is that of its own
/// handler, with a stand-in's address.
pub(crate) fn is_client(tool: &Tool) -> Option<bool> {
    let folder = Folder::with_log("k\t1\n").ok()?;
    let handler = Handler::start(tool, &folder, DEFAULT_STORE).ok()?.ok()?;
    let own = fs::read(&handler.pointer).ok()?;
    fs::remove_file(&handler.pointer).ok()?;
    let redirect = |line: &[u8]| match line.starts_with(b"address\t") {
        true => b"address\tunix:$SOCKET\n".to_vec(),
        false => [line, b"\n"].concat(),
    };
    let decoy = Decoy {
        pointer: Vec::from_iter(lines(&own).flat_map(redirect))[..].into(),
        mode: None,
        dead: false,
        foreign: true,
    };
    let mut stand_in = StandIn::start(&decoy, &folder, DEFAULT_STORE).ok()?;
    for operation in ["get", "set"] {
        let mut process = tool.spawn(&folder, &[operation, DEFAULT_STORE, "k"]).ok()?;
        let deadline = Instant::now() + tool.limits.time;
        let mut is_running = true;
        while is_running && stand_in.clients.is_empty() && Instant::now() < deadline {
            is_running = matches!(process.poll(GLANCE), Ok(None));
            stand_in.answer();
        }
    }
    Some(!stand_in.clients.is_empty())
}

/// What a handler with no extensions and an empty store says, once the request is whole.
fn plain_answer(received: &[u8]) -> Option<&'static [u8]> {
    let request = lines(received).next()?;
    if request.ends_with(b"\t-") && !received.ends_with(b"\n#\n") {
        return None;
    }
    let mut fields = request.split(|&byte| byte == b'\t');
    Some(match fields.find(|&field| field != b"--sync") {
        Some(b"len") => b"0\n#0\n",
        Some(b"get" | b"has" | b"pop" | b"popitem") => b"#3\n",
        Some(b"set" | b"append" | b"delete" | b"read" | b"keys" | b"verify" | b"parts") => b"#0\n",
        _ => b"#2\tunknown operation or option\n",
    })
}
