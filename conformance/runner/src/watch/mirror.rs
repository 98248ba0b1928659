//! A copy of the folder in memory, by which the effects of a call are found.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::{Content, Effect, FileId, Files};

/// The most bytes that all versions of all files may take.
const BUDGET: u64 = 256 << 20;

pub(super) struct Mirror {
    pub folder: PathBuf,
    pub names: BTreeMap<String, FileId>,
    files: Vec<Mirrored>,
    spent: u64,
}

struct Mirrored {
    /// While it is open, no other file can get its inode.
    handle: File,
    inode: u64,
    original: Content,
    content: Content,
}

impl Mirror {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let mut mirror = Self {
            folder: folder.to_owned(),
            names: BTreeMap::new(),
            files: Vec::new(),
            spent: 0,
        };
        mirror.update().map(|_| mirror)
    }

    pub fn files(&self) -> Files {
        let named =
            |(name, &file): (&String, &FileId)| (name.clone(), self.files[file].content.clone());
        self.names.iter().map(named).collect()
    }

    pub fn originals(&self) -> Vec<Content> {
        self.files
            .iter()
            .map(|file| file.original.clone())
            .collect()
    }

    /// The regular file at a path. It is mirrored from now on, even while it has no name.
    pub fn identify(&mut self, path: &Path) -> io::Result<Option<FileId>> {
        let metadata = path.metadata()?;
        let known = self
            .files
            .iter()
            .position(|file| file.inode == metadata.ino());
        if known.is_some() || !metadata.is_file() {
            return Ok(known);
        }
        let handle = File::open(path)?;
        let content = read(&handle, self.spent)?;
        self.spent += content.len() as u64;
        self.files.push(Mirrored {
            handle,
            inode: metadata.ino(),
            original: content.clone(),
            content,
        });
        Ok(Some(self.files.len() - 1))
    }

    /// Catches up with the folder, and gives what has changed.
    pub fn update(&mut self) -> io::Result<Vec<Effect>> {
        let mut effects = Vec::new();
        for (id, file) in self.files.iter_mut().enumerate() {
            let after = read(&file.handle, self.spent)?;
            if after != file.content {
                self.spent += after.len() as u64;
                let before = std::mem::replace(&mut file.content, after.clone());
                effects.push(Effect::Changed {
                    file: id,
                    before,
                    after,
                });
            }
        }
        let mut names = BTreeMap::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            match self.identify(&entry.path()) {
                Ok(Some(file)) => {
                    names.insert(entry.file_name().to_string_lossy().into_owned(), file);
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        let gone = self.names.keys().filter(|name| !names.contains_key(*name));
        let new = names
            .iter()
            .filter(|&(name, file)| self.names.get(name) != Some(file));
        let changes: Vec<_> = gone
            .map(|name| (name.clone(), None))
            .chain(new.map(|(name, &file)| (name.clone(), Some(file))))
            .collect();
        effects.extend((!changes.is_empty()).then_some(Effect::Named(changes)));
        self.names = names;
        Ok(effects)
    }
}

fn read(file: &File, spent: u64) -> io::Result<Content> {
    let length = file.metadata()?.len();
    if spent.saturating_add(length) > BUDGET {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = vec![0; length as usize];
    let got = file.read_at(&mut bytes, 0)?;
    Ok(bytes[..got].into())
}
