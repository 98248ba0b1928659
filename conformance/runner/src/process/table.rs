//! What the system's process table says about us and our descendants. It is empty where there is no `/proc`.

struct Entry {
    id: i32,
    parent: u32,
    group: u32,
    resident_pages: u64,
}

fn entries() -> impl Iterator<Item = Entry> {
    std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|folder| {
            let folder = folder.ok()?;
            let id = folder.file_name().to_str()?.parse().ok()?;
            let stat = std::fs::read(folder.path().join("stat")).ok()?;
            // The program's name comes first, in parentheses, and may hold anything.
            let after_name = &stat[memchr::memrchr(b')', &stat)? + 1..];
            let fields: Vec<&str> = std::str::from_utf8(after_name)
                .ok()?
                .split_whitespace()
                .collect();
            Some(Entry {
                id,
                parent: fields.get(1)?.parse().ok()?,
                group: fields.get(2)?.parse().ok()?,
                resident_pages: fields.get(21)?.parse().ok()?,
            })
        })
}

/// The memory in use by a process group.
pub(super) fn resident_bytes(group: u32) -> u64 {
    let pages: u64 = entries()
        .filter(|entry| entry.group == group)
        .map(|entry| entry.resident_pages)
        .sum();
    pages * rustix::param::page_size() as u64
}

/// Our own children, adopted ones included.
pub(super) fn children() -> Vec<i32> {
    entries()
        .filter(|entry| entry.parent == std::process::id())
        .map(|entry| entry.id)
        .collect()
}

/// Whether this process ignores a signal.
pub(super) fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| mask & (1 << (signal - 1)) != 0)
}
