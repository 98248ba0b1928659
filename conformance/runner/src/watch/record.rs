//! The calls that were seen, and what each did to the folder.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wireproof_core::visible;

/// The bytes of a file.
pub type Content = Arc<[u8]>;

/// The regular files of a folder, by name.
pub type Files = BTreeMap<String, Content>;

/// A file, whatever names it has: its index in [`Record::originals`].
pub type FileId = usize;

/// All that happened in a folder.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The names at the start.
    pub names: BTreeMap<String, FileId>,
    /// What each file held when it was first seen.
    pub originals: Vec<Content>,
    /// The calls, in the order in which they returned. A send stands where it began.
    pub calls: Vec<Call>,
    /// The files at the end.
    pub left: Files,
    /// Why the calls may not be the whole story.
    pub gap: Option<&'static str>,
    /// Whether a program asked for io_uring or Linux AIO. It is told that there is none.
    pub wanted_queues: bool,
}

/// What a call is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Opens a file or the folder, and changes nothing.
    Open,
    /// Reads a file.
    Read,
    /// Lists the folder.
    List,
    /// Makes a file.
    Create,
    /// Writes to a file.
    Write,
    /// Sets a file's length.
    Resize,
    /// Reserves space.
    Reserve,
    /// Renames, links or removes a file.
    Name,
    /// Syncs a file, the folder or everything.
    Sync,
    /// Asks for a shared lock.
    Share,
    /// Asks for an exclusive lock.
    Lock,
    /// Writes to standard output.
    Output,
    /// Writes to a socket.
    Send,
}

/// Calls that a broken device fails together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    /// Opening, reading and listing.
    Read,
    /// All that changes a file or a name.
    Write,
    /// Syncing.
    Sync,
    /// Writing to standard output.
    Output,
}

impl Kind {
    /// Its group, if it is ever made to fail.
    pub fn group(self) -> Option<Group> {
        match self {
            Self::Open | Self::Read | Self::List => Some(Group::Read),
            Self::Create | Self::Write | Self::Resize | Self::Reserve | Self::Name => {
                Some(Group::Write)
            }
            Self::Sync => Some(Group::Sync),
            Self::Output => Some(Group::Output),
            Self::Share | Self::Lock | Self::Send => None,
        }
    }
}

/// A call by its place among those of its kind, which is the same in another run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nth {
    /// Its kind.
    pub kind: Kind,
    /// How many of that kind came before it since the steering was set.
    pub index: usize,
}

/// One system call.
#[derive(Clone, Debug)]
pub struct Call {
    /// The program that made it, itself or through a child.
    pub program: usize,
    /// Its kind and place.
    pub nth: Nth,
    /// The system's name for it.
    pub name: &'static str,
    /// The names of its files within the folder; `.` for the folder itself.
    pub target: String,
    /// How many bytes, or buffers, a write was given.
    pub count: Option<u64>,
    /// Its result, or its error number.
    pub result: Result<u64, i32>,
    /// Whether it was failed or cut short on purpose.
    pub is_struck: bool,
    /// What it did.
    pub effects: Vec<Effect>,
}

/// A change to the folder, or to how much of it is on disk.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A file was written or resized.
    Changed {
        /// The file.
        file: FileId,
        /// Its bytes before the call.
        before: Content,
        /// Its bytes afterwards.
        after: Content,
    },
    /// Names came to stand for other files, or for none, in one step.
    Named(Vec<(String, Option<FileId>)>),
    /// A file was synced.
    Synced(FileId),
    /// A file's sync failed, and was not just interrupted.
    SyncFailed(FileId),
    /// The folder was synced.
    FolderSynced,
    /// Everything was.
    AllSynced,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, visible::text_line(&self.target))?;
        for effect in &self.effects {
            let Effect::Changed { before, after, .. } = effect else {
                continue;
            };
            match after.strip_prefix(&before[..]) {
                _ if self.nth.kind != Kind::Write => write!(f, ", to {} bytes", after.len())?,
                Some(added) if added.len() <= 40 && str::from_utf8(added).is_ok() => {
                    write!(f, ", adding {}", visible::line(added))?
                }
                Some(added) => write!(f, ", adding {} bytes", added.len())?,
                None => write!(f, ", over its bytes")?,
            }
        }
        match (self.result, self.count) {
            (Err(number), _) => {
                let error = std::io::Error::from_raw_os_error(number).to_string();
                write!(f, ": {}", error.split(" (os").next().unwrap_or_default())
            }
            (Ok(done), Some(count)) if self.is_struck => write!(f, ": {done} of {count} bytes"),
            (Ok(_), _) => Ok(()),
        }
    }
}
