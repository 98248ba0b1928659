//! Every bound on size and waiting time.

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
