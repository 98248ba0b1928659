//! What signals do to the tool.

use std::io;
use std::os::unix::net::UnixStream;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

/// A write past the file size limit must fail and be undone, not kill the process halfway.
pub(super) fn survive_size_limit() {
    let _ = signal_hook::flag::register(SIGXFSZ, Default::default());
}

/// A socket that becomes readable when the process is asked to end.
pub(super) fn alarm() -> io::Result<UnixStream> {
    let (alarm, bell) = UnixStream::pair()?;
    let hangup = (!ignores_hangups()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
    }
    Ok(alarm)
}

/// Whether the process runs under `nohup`, which catching the signal would undo.
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals & (1 << (SIGHUP - 1)) != 0)
}
