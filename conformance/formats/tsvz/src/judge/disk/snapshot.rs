//! The files of a folder at one moment.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::scenario::Codec;
use walkdir::WalkDir;
use wireproof_vectors::Draft;

use super::LARGEST_FILE;
use super::compress::decompress;
use crate::model::Model;
use crate::record::{self, Dialect};

const MOST_FILES: usize = 50_000;

/// Every file under a folder, by its path from there.
#[derive(Clone, Debug, Default)]
pub struct Snapshot(pub BTreeMap<String, Entry>);

/// A file, seen through any symbolic link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// Its content, if it is a regular file that can be read.
    pub bytes: Option<Vec<u8>>,
    /// Its inode number.
    pub inode: u64,
    /// Its type and permissions.
    pub mode: u32,
}

/// One part of a store.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its path from the folder.
    pub name: String,
    /// Its decompressed text, with any torn tail.
    pub text: Vec<u8>,
    /// Whether all of it could be read.
    pub whole: bool,
}

/// If a file is a part of the store, a key that sorts it into replay order.
pub(crate) fn part_order(store: &str, name: &str) -> Option<Option<(usize, String)>> {
    if name == store {
        return Some(None);
    }
    let digits = record::stem(name)
        .strip_prefix(record::stem(store))?
        .strip_prefix('.')?;
    let is_ordinal = record::is_strict(store)
        && !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digits = digits.trim_start_matches('0').to_ascii_lowercase();
    is_ordinal.then_some(Some((digits.len(), digits)))
}

impl Snapshot {
    /// Reads a folder, the smallest files first. Those that no longer fit in memory stay unread.
    pub fn of(folder: &Path) -> Self {
        let paths = WalkDir::new(folder)
            .min_depth(1)
            .into_iter()
            .flatten()
            .map(walkdir::DirEntry::into_path);
        let name = |path: &Path| {
            path.strip_prefix(folder)
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned()
        };
        let mut paths = Vec::from_iter(paths.take(MOST_FILES));
        paths.sort_by_cached_key(|path| path.metadata().map_or(0, |it| it.len()));
        let mut room = LARGEST_FILE;
        let entry = |path: &std::path::PathBuf| (name(path), Entry::of(path, &mut room));
        Self(paths.iter().map(entry).collect())
    }

    /// The parts of a store, in replay order.
    pub fn parts(&self, store: &str) -> Vec<Part> {
        let mut files: Vec<_> = self
            .0
            .iter()
            .filter(|(name, _)| part_order(store, name).is_some())
            .collect();
        files.sort_by_key(|(name, _)| part_order(store, name));
        // Many small files may each unpack to a great deal.
        let mut unpacked = 0;
        let part = |(name, entry): (&String, &Entry)| {
            let unread = Entry::default();
            let part = if unpacked < LARGEST_FILE {
                entry
            } else {
                &unread
            }
            .part(name);
            unpacked += part.text.len() as u64;
            part
        };
        files.into_iter().map(part).collect()
    }

    /// Whether the store is the only file, and plain text that all readers take alike: printable ASCII in
    /// whole lines, with no marker or token that only some of them know.
    pub fn is_ordinary(&self, store: &str) -> bool {
        let text = self.0.get(store).and_then(|entry| entry.bytes.as_ref());
        let Some(text) = text.filter(|_| self.0.len() == 1 && Codec::of(store).is_none()) else {
            return false;
        };
        let delimiter = Dialect::of(store, None).delimiter;
        let is_printable = |&byte: &u8| matches!(byte, b' '..=b'~' | b'\n') || byte == delimiter;
        let lower = text.to_ascii_lowercase();
        let has = |piece: &&str| memchr::memmem::find(&lower, piece.as_bytes()).is_some();
        record::committed(text) == text
            && text.iter().all(is_printable)
            && !["#__", "#_checksum", "#_snapshot", "<cr>", "<nul>"]
                .iter()
                .any(has)
    }

    /// The store as a reader of one draft sees it.
    pub fn model(&self, store: &str, draft: Draft) -> Model {
        let texts: Vec<_> = self
            .parts(store)
            .into_iter()
            .map(|part| part.text)
            .collect();
        Model::replay(&texts, Dialect::of(store, None).delimiter, draft)
    }
}

impl Entry {
    fn of(path: &Path, room: &mut u64) -> Self {
        let Ok(metadata) = path.metadata() else {
            return Self::default();
        };
        let read = || {
            *room = room.checked_sub(metadata.len())?;
            let mut bytes = Vec::with_capacity(metadata.len() as usize);
            std::fs::File::open(path)
                .ok()?
                .take(LARGEST_FILE)
                .read_to_end(&mut bytes)
                .ok()
                .map(|_| bytes)
        };
        Self {
            bytes: metadata.is_file().then(read).flatten(),
            inode: metadata.ino(),
            mode: metadata.mode(),
        }
    }

    /// The file as a part with this name.
    pub fn part(&self, name: &str) -> Part {
        let (text, whole) = match (&self.bytes, Codec::of(name)) {
            (None, _) => (Vec::new(), false),
            (Some(bytes), None) => (bytes.clone(), true),
            (Some(bytes), Some(codec)) => decompress(codec, bytes),
        };
        Part {
            name: name.to_owned(),
            text,
            whole,
        }
    }
}
