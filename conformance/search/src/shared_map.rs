//! AFL's shared map: System V memory, in which an instrumented process counts its edges.

#![expect(unsafe_code, reason = "System V shared memory has no safe interface")]

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use wireproof_core::fuzz::Hit;

/// As large as AFL++'s own. A program does not check that its edges fit.
const BYTES: usize = 8 << 20;
/// The whole map is searched after this many cases, and after each power of two of them.
const SEARCH_EVERY: u64 = 1 << 12;

pub(crate) struct SharedMap {
    id: libc::c_int,
    /// Mapped until this is dropped. Other processes write to it, hence the atomics.
    words: &'static [AtomicU64],
    /// Most programs use the first few thousand bytes, so only so many words are read each time.
    used: usize,
    takings: u64,
}

impl SharedMap {
    pub fn new() -> io::Result<Self> {
        // SAFETY: this takes no pointer.
        let id = unsafe { libc::shmget(libc::IPC_PRIVATE, BYTES, libc::IPC_CREAT | 0o600) };
        if id < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: with a null address, the system picks an unused one.
        let start = unsafe { libc::shmat(id, std::ptr::null(), 0) };
        let failure = (start.addr() == usize::MAX).then(io::Error::last_os_error);
        // Linux lets a removed segment be attached, so there not even a kill leaves it behind.
        if cfg!(target_os = "linux") || failure.is_some() {
            remove(id);
        }
        failure.map_or(Ok(()), Err)?;
        Ok(Self {
            id,
            // SAFETY: the segment is aligned to a page, zeroed, and BYTES long.
            words: unsafe { std::slice::from_raw_parts(start.cast(), BYTES / 8) },
            used: 0,
            takings: 0,
        })
    }

    /// What tells AFL's runtime of the map.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("__AFL_SHM_ID", self.id.to_string()),
            ("AFL_MAP_SIZE", BYTES.to_string()),
        ]
    }

    /// Moves the counts out of the map.
    pub fn take(&mut self, hits: &mut Vec<Hit>) {
        self.takings += 1;
        let is_due = self.takings.is_power_of_two() || self.takings.is_multiple_of(SEARCH_EVERY);
        let end = if is_due { self.words.len() } else { self.used };
        let mut last = 0;
        for (index, word) in self.words[..end].iter().enumerate() {
            let counts = word.load(Relaxed);
            if counts != 0 {
                word.store(0, Relaxed);
                let edges = (8 * index as u64..).zip(counts.to_ne_bytes().map(u32::from));
                hits.extend(edges.filter(|&(_, count)| count > 0));
                last = index + 1;
            }
        }
        self.used = self.used.max(2 * last).min(self.words.len());
    }
}

fn remove(id: libc::c_int) {
    // SAFETY: IPC_RMID reads no buffer.
    unsafe { libc::shmctl(id, libc::IPC_RMID, std::ptr::null_mut()) };
}

impl Drop for SharedMap {
    fn drop(&mut self) {
        remove(self.id);
        // SAFETY: the address is the one that was attached, and no reference outlives `self`.
        unsafe { libc::shmdt(self.words.as_ptr().cast()) };
    }
}
