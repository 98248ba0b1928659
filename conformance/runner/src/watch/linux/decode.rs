//! Which calls stop, and what a stopped one means for the folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::thread::Thread;
use crate::watch::Kind;

/// Where a call has its arguments. A number is the index of one.
#[derive(Clone, Copy)]
enum Shape {
    /// A descriptor comes first.
    On(Kind),
    /// A descriptor to write to, and a count of bytes or buffers.
    Write {
        to: usize,
        count: usize,
    },
    /// A path, with a folder before it unless it comes first. The flags follow.
    Open {
        path: usize,
    },
    /// The same, with the flags in a structure.
    OpenHow,
    /// Paths, each with a folder before it if `at`.
    Paths {
        kind: Kind,
        paths: &'static [usize],
        at: bool,
    },
    SyncAll,
    Flock,
    Fcntl,
    Map,
    Queue,
}

const WRITE: Shape = Shape::Write { to: 0, count: 2 };

const fn paths(kind: Kind, paths: &'static [usize], at: bool) -> Shape {
    Shape::Paths { kind, paths, at }
}

/// The `libc` crate lacks this number on AArch64.
const SENDFILE: i64 = if cfg!(target_arch = "x86_64") { 40 } else { 71 };

const CALLS: &[(i64, &str, Shape)] = &[
    (libc::SYS_read, "read", Shape::On(Kind::Read)),
    (libc::SYS_pread64, "pread", Shape::On(Kind::Read)),
    (libc::SYS_readv, "readv", Shape::On(Kind::Read)),
    (libc::SYS_preadv, "preadv", Shape::On(Kind::Read)),
    (libc::SYS_preadv2, "preadv2", Shape::On(Kind::Read)),
    (libc::SYS_getdents64, "getdents", Shape::On(Kind::List)),
    (libc::SYS_write, "write", WRITE),
    (libc::SYS_pwrite64, "pwrite", WRITE),
    (libc::SYS_writev, "writev", WRITE),
    (libc::SYS_pwritev, "pwritev", WRITE),
    (libc::SYS_pwritev2, "pwritev2", WRITE),
    (libc::SYS_sendto, "send", WRITE),
    (libc::SYS_sendmsg, "sendmsg", WRITE),
    (SENDFILE, "sendfile", Shape::Write { to: 0, count: 3 }),
    (libc::SYS_splice, "splice", Shape::Write { to: 2, count: 4 }),
    (
        libc::SYS_copy_file_range,
        "copy_file_range",
        Shape::Write { to: 2, count: 4 },
    ),
    (libc::SYS_ftruncate, "ftruncate", Shape::On(Kind::Resize)),
    (
        libc::SYS_truncate,
        "truncate",
        paths(Kind::Resize, &[0], false),
    ),
    (libc::SYS_fallocate, "fallocate", Shape::On(Kind::Reserve)),
    (libc::SYS_fsync, "fsync", Shape::On(Kind::Sync)),
    (libc::SYS_fdatasync, "fdatasync", Shape::On(Kind::Sync)),
    (libc::SYS_sync, "sync", Shape::SyncAll),
    (libc::SYS_syncfs, "syncfs", Shape::SyncAll),
    (libc::SYS_openat, "open", Shape::Open { path: 1 }),
    (libc::SYS_openat2, "open", Shape::OpenHow),
    (
        libc::SYS_renameat2,
        "rename",
        paths(Kind::Name, &[1, 3], true),
    ),
    (libc::SYS_linkat, "link", paths(Kind::Name, &[1, 3], true)),
    (libc::SYS_unlinkat, "unlink", paths(Kind::Name, &[1], true)),
    (libc::SYS_flock, "flock", Shape::Flock),
    (libc::SYS_fcntl, "lock", Shape::Fcntl),
    (libc::SYS_mmap, "mmap", Shape::Map),
    (libc::SYS_io_uring_setup, "io_uring_setup", Shape::Queue),
    (libc::SYS_io_setup, "io_setup", Shape::Queue),
    #[cfg(target_arch = "aarch64")]
    (38, "rename", paths(Kind::Name, &[1, 3], true)),
    #[cfg(target_arch = "x86_64")]
    (
        libc::SYS_renameat,
        "rename",
        paths(Kind::Name, &[1, 3], true),
    ),
    #[cfg(target_arch = "x86_64")]
    (
        libc::SYS_rename,
        "rename",
        paths(Kind::Name, &[0, 1], false),
    ),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, "link", paths(Kind::Name, &[0, 1], false)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, "unlink", paths(Kind::Name, &[0], false)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, "creat", paths(Kind::Create, &[0], false)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, "open", Shape::Open { path: 0 }),
];

const LOCK_COMMANDS: [i32; 4] = [
    libc::F_SETLK,
    libc::F_SETLKW,
    libc::F_OFD_SETLK,
    libc::F_OFD_SETLKW,
];

/// A filter that stops these calls and `more`, and lets all others through.
pub fn filter(more: impl Iterator<Item = i64>) -> Result<BpfProgram, BackendError> {
    let rule = |index, test, value: i32| {
        SeccompRule::new(vec![SeccompCondition::new(
            index,
            Dword,
            test,
            value as u64,
        )?])
    };
    let mut rules = BTreeMap::from_iter(more.map(|number| (number, Vec::new())));
    for &(number, _, shape) in CALLS {
        let only: Result<_, _> = match shape {
            Shape::Fcntl => LOCK_COMMANDS
                .into_iter()
                .map(|command| rule(1, SeccompCmpOp::Eq, command))
                .collect(),
            Shape::Map => rule(
                3,
                SeccompCmpOp::MaskedEq(libc::MAP_SHARED as u64),
                libc::MAP_SHARED,
            )
            .map(|rule| vec![rule]),
            _ => Ok(Vec::new()),
        };
        rules.insert(number, only?);
    }
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Trace(0),
        architecture,
    )?
    .try_into()
}

/// What a stopped call is.
pub enum Meaning {
    Watched(Request),
    /// A mapping through which a file of the folder can be written.
    SharedMapping,
    /// The setting up of a queue whose requests would pass us by.
    Queue,
}

pub struct Request {
    pub kind: Kind,
    pub name: &'static str,
    pub target: String,
    /// A path that opens the file of its descriptor.
    pub handle: Option<PathBuf>,
    /// The argument that holds a write's count.
    pub count: Option<usize>,
    /// Whether it is a write that syncs.
    pub syncs: bool,
}

/// The files that matter.
pub struct Scope {
    pub folder: PathBuf,
    /// The pipe that the program got as its standard output.
    pub output: Option<PathBuf>,
}

impl Scope {
    fn name_of(&self, path: &Path) -> Option<String> {
        if path == self.folder {
            return Some(".".into());
        }
        let name = path
            .file_name()
            .filter(|_| path.parent() == Some(&self.folder))?;
        Some(name.to_string_lossy().into_owned())
    }

    /// `None` is a call that does not concern us.
    pub fn decode(&self, thread: Thread, number: i64, arguments: [u64; 6]) -> Option<Meaning> {
        let &(_, name, shape) = CALLS.iter().find(|call| call.0 == number)?;
        let request = |kind, target| Request {
            kind,
            name,
            target,
            handle: None,
            count: None,
            syncs: false,
        };
        let on = |kind, descriptor| {
            Some(Request {
                handle: Some(thread.handle(descriptor)),
                ..request(kind, self.name_of(&thread.target(descriptor)?)?)
            })
        };
        let path = |index: usize, at: bool| {
            let folder = if at {
                arguments[index - 1]
            } else {
                libc::AT_FDCWD as u64
            };
            thread.path(folder, arguments[index])
        };
        let open = |path: PathBuf, flags: i32| {
            let (target, has) = (self.name_of(&path)?, |flag| flags & flag == flag);
            let kind = match path.exists() {
                _ if has(libc::O_TMPFILE) => Kind::Create,
                // Whoever makes a file that must not exist may be using it as a lock.
                true if has(libc::O_CREAT | libc::O_EXCL) => Kind::Lock,
                true if has(libc::O_TRUNC) => Kind::Resize,
                false if has(libc::O_CREAT) => Kind::Create,
                _ => Kind::Open,
            };
            Some(request(kind, target))
        };
        let watched = match shape {
            Shape::On(kind) => on(kind, arguments[0])?,
            Shape::Write { to, count } => {
                let target = thread.target(arguments[to])?;
                let request = if Some(&target) == self.output.as_ref() {
                    request(Kind::Output, "standard output".into())
                } else if target
                    .as_os_str()
                    .as_encoded_bytes()
                    .starts_with(b"socket:")
                {
                    request(Kind::Send, "a socket".into())
                } else {
                    let asks = number == libc::SYS_pwritev2
                        && arguments[5] as i32 & (libc::RWF_DSYNC | libc::RWF_SYNC) != 0;
                    let write = on(Kind::Write, arguments[to])?;
                    Request {
                        syncs: asks || thread.flags(arguments[to])? & libc::O_DSYNC != 0,
                        ..write
                    }
                };
                Request {
                    count: Some(count),
                    ..request
                }
            }
            Shape::Open { path: index } => {
                open(path(index, index > 0)?, arguments[index + 1] as i32)?
            }
            Shape::OpenHow => open(
                path(1, true)?,
                u64::from_ne_bytes(thread.read_array(arguments[2])?) as i32,
            )?,
            Shape::Paths { kind, paths, at } => {
                let names = paths
                    .iter()
                    .filter_map(|&index| self.name_of(&path(index, at)?));
                request(kind, names.reduce(|old, new| format!("{old} to {new}"))?)
            }
            Shape::SyncAll => request(Kind::Sync, "everything".into()),
            Shape::Flock => match arguments[1] as i32 & !libc::LOCK_NB {
                libc::LOCK_SH => on(Kind::Share, arguments[0])?,
                libc::LOCK_EX => on(Kind::Lock, arguments[0])?,
                _ => return None,
            },
            Shape::Fcntl => match i16::from_ne_bytes(thread.read_array(arguments[2])?).into() {
                libc::F_RDLCK => on(Kind::Share, arguments[0])?,
                libc::F_WRLCK => on(Kind::Lock, arguments[0])?,
                _ => return None,
            },
            Shape::Map => {
                let writes = arguments[2] as i32 & libc::PROT_WRITE != 0;
                return on(Kind::Write, arguments[4])
                    .filter(|_| writes)
                    .map(|_| Meaning::SharedMapping);
            }
            Shape::Queue => return Some(Meaning::Queue),
        };
        Some(Meaning::Watched(watched))
    }
}
