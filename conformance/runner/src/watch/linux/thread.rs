//! What `/proc` shows of a stopped thread: its memory and its descriptors.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Thread(pub i32);

impl Thread {
    /// Up to `length` bytes; fewer where the mapping ends.
    pub fn read(self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let memory = File::open(format!("/proc/{}/mem", self.0)).ok()?;
        let got = memory.read_at(&mut bytes, address).ok()?;
        bytes.truncate(got);
        Some(bytes)
    }

    pub fn read_array<const N: usize>(self, address: u64) -> Option<[u8; N]> {
        self.read(address, N)?.try_into().ok()
    }

    pub fn write(self, address: u64, bytes: &[u8]) -> Option<()> {
        let memory = OpenOptions::new()
            .write(true)
            .open(format!("/proc/{}/mem", self.0));
        memory.ok()?.write_all_at(bytes, address).ok()
    }

    /// A path that opens the file behind a descriptor.
    pub fn handle(self, descriptor: u64) -> PathBuf {
        match descriptor as i32 {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.0).into(),
            descriptor => format!("/proc/{}/fd/{descriptor}", self.0).into(),
        }
    }

    /// The path of a descriptor's file, or a name such as `pipe:[7]`.
    pub fn target(self, descriptor: u64) -> Option<PathBuf> {
        fs::read_link(self.handle(descriptor)).ok()
    }

    /// The flags with which a descriptor is open.
    pub fn flags(self, descriptor: u64) -> Option<i32> {
        let info =
            fs::read_to_string(format!("/proc/{}/fdinfo/{}", self.0, descriptor as i32)).ok()?;
        let flags = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
        i32::from_str_radix(flags.trim(), 8).ok()
    }

    /// A path argument, made absolute.
    pub fn path(self, folder: u64, address: u64) -> Option<PathBuf> {
        let bytes = self.read(address, libc::PATH_MAX as usize)?;
        let path = Path::new(OsStr::from_bytes(&bytes[..memchr::memchr(0, &bytes)?]));
        match path.is_absolute() {
            true => Some(path.to_owned()),
            false => Some(self.target(folder)?.join(path)),
        }
    }
}
