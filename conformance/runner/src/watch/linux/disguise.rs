//! Putting other user IDs into the answers that a program gets, so that one user can play several.

use std::mem::offset_of;

use super::thread::Thread;
use crate::watch::Disguise;

/// Where an answer has a user ID. A number is the index of the argument that points to it.
#[derive(Clone, Copy)]
enum Place {
    Result,
    Stat(usize),
    Statx,
    Credentials,
}

const CALLS: &[(i64, Place)] = &[
    (libc::SYS_getuid, Place::Result),
    (libc::SYS_geteuid, Place::Result),
    (libc::SYS_fstat, Place::Stat(1)),
    (libc::SYS_newfstatat, Place::Stat(2)),
    (libc::SYS_statx, Place::Statx),
    (libc::SYS_getsockopt, Place::Credentials),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_stat, Place::Stat(1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lstat, Place::Stat(1)),
];

/// Offsets in `struct statx`, which the `libc` crate lacks for musl.
const STATX_USER: u64 = 20;
const STATX_INODE: u64 = 32;
const STATX_DEVICE: u64 = 136;

pub fn numbers() -> impl Iterator<Item = i64> {
    CALLS.iter().map(|call| call.0)
}

impl Disguise {
    /// Changes the answer to a call that has succeeded.
    pub(super) fn apply(
        &self,
        thread: Thread,
        number: i64,
        arguments: [u64; 6],
        result: &mut u64,
    ) -> Option<()> {
        let long = |address| thread.read_array(address).map(u64::from_ne_bytes);
        let word = |address| thread.read_array(address).map(u32::from_ne_bytes);
        let owner = |file| self.owners.get(&file).copied().unwrap_or(self.user);
        let (address, user) = match CALLS.iter().find(|call| call.0 == number)?.1 {
            Place::Result => {
                *result = self.user.into();
                return Some(());
            }
            Place::Stat(index) => {
                let field = |offset| arguments[index] + offset as u64;
                let device = long(field(offset_of!(libc::stat, st_dev)))?;
                let inode = long(field(offset_of!(libc::stat, st_ino)))?;
                (
                    field(offset_of!(libc::stat, st_uid)),
                    owner((device, inode)),
                )
            }
            Place::Statx => {
                let start = arguments[4];
                let device =
                    libc::makedev(word(start + STATX_DEVICE)?, word(start + STATX_DEVICE + 4)?);
                (
                    start + STATX_USER,
                    owner((device, long(start + STATX_INODE)?)),
                )
            }
            Place::Credentials => {
                let option = (arguments[1] as i32, arguments[2] as i32);
                (option == (libc::SOL_SOCKET, libc::SO_PEERCRED)).then_some(())?;
                (
                    arguments[3] + offset_of!(libc::ucred, uid) as u64,
                    self.peer,
                )
            }
        };
        (word(address)? == rustix::process::geteuid().as_raw()).then_some(())?;
        thread.write(address, &user.to_ne_bytes())
    }
}
