//! The bounds on size and waiting time that a user can meet.

use std::io::{self, BufRead, Read};
use std::time::Duration;

/// The longest line of a part or of standard input, in bytes.
pub const LINE: usize = 256 << 20;

/// The longest request line that the handler takes, in bytes.
pub const REQUEST_LINE: usize = 16 << 20;

/// The most bytes in the body of one bulk request.
pub const BULK_REQUEST: usize = 256 << 20;

/// The most bytes read from a pointer file.
pub const POINTER_FILE: u64 = 64 << 10;

/// The most memory that an xz stream may ask for, in bytes.
pub const XZ_MEMORY: u64 = 256 << 20;

/// The largest zstd window, as a power of two.
pub const ZSTD_WINDOW_LOG: u32 = 27;

/// Damaged members after which a part is given up, since each can cost a pass over the rest.
pub const DAMAGED_MEMBERS: usize = 100;

/// The bytes that are read or written at a time.
pub(crate) const BUFFER: usize = 64 << 10;

/// The most threads that compress at once. Each may take 100 MiB.
pub(crate) const THREADS: usize = 8;

/// How long a read or an append waits for a lock.
pub const LOCK_WAIT: Duration = Duration::from_secs(60);

/// How long a rewrite waits for exclusive access.
pub const EXCLUSIVE_WAIT: Duration = Duration::from_secs(5);

/// How long a silent handler is waited for before the files are used.
pub const HANDLER_WAIT: Duration = Duration::from_secs(3);

/// How long a handler may take to acknowledge a write.
pub const ACKNOWLEDGEMENT_WAIT: Duration = Duration::from_secs(300);

/// How long a handler may take to reply to `stop`.
pub const STOP_WAIT: Duration = Duration::from_secs(15);

/// The error for sound input that is too much for this implementation.
pub(crate) fn past(limit: String) -> io::Error {
    io::Error::new(
        io::ErrorKind::QuotaExceeded,
        format!("past a limit: {limit}"),
    )
}

/// Refuses a line of more than [`LINE`] bytes.
pub(crate) fn check_line(length: usize) -> io::Result<()> {
    if length > LINE {
        return Err(past(format!("a line may have {} MiB", LINE >> 20)));
    }
    Ok(())
}

/// Adds the rest of the line that `text` ends in, with its newline if it has one.
pub(crate) fn finish_line(input: &mut dyn BufRead, text: &mut Vec<u8>) -> io::Result<()> {
    let start = memchr::memrchr(b'\n', text).map_or(0, |end| end + 1);
    input.take(LINE as u64 + 1).read_until(b'\n', text)?;
    check_line(text.len() - start)
}
