//! Every bound on size and waiting time.

use std::io::{self, BufRead, Read};
use std::time::Duration;

/// The longest line of a part or of standard input, in bytes.
pub const LINE: usize = 256 << 20;

/// The longest request line that the handler takes, in bytes.
pub const REQUEST_LINE: usize = 16 << 20;

/// The longest request line that every handler has to take, in bytes.
pub const PORTABLE_REQUEST_LINE: usize = 1 << 20;

/// The most bytes in the body of one bulk request.
pub const BULK_REQUEST: usize = 256 << 20;

/// The most bytes read from a pointer file.
pub const POINTER_FILE: u64 = 64 << 10;

/// The most memory that an xz stream may ask for, in bytes.
pub const XZ_MEMORY: u64 = 256 << 20;

/// Damaged members after which a part is given up, since each can cost a pass over the rest.
pub const DAMAGED_MEMBERS: usize = 100;

/// The bytes that are read or written at a time.
pub(crate) const BUFFER: usize = 64 << 10;

/// The most output of a compressed member that is kept until its fate is known. A larger member
/// is decoded a second time.
pub(crate) const KEPT_OUTPUT: usize = 4 << 20;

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

/// Refuses a line of more than [`LINE`] bytes.
pub(crate) fn check_line(length: usize) -> io::Result<()> {
    if length > LINE {
        return Err(io::Error::other("the line is longer than 256 MiB"));
    }
    Ok(())
}

/// Puts the next line in `line`, with its newline if it has one.
pub(crate) fn read_line(input: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    check_line(input.take(LINE as u64 + 1).read_until(b'\n', line)?)
}
