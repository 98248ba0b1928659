//! What is known of a store between operations, and bringing that up to date.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::hold::Hold;
use super::listing::Listing;
use super::lock::{self, Access, Locked};
use super::stamp::Stamp;
use super::view::View;
use crate::error::At;
use crate::name::folder_of;
use crate::replay::Keep;
use crate::{Dialect, Draft, Error, PartName, Replay, limits};

/// How a store is read and written.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which text to follow.
    pub draft: Draft,
    /// The delimiter of a loose file. A strict extension overrides it.
    pub delimiter: Option<char>,
    /// How long to wait for a lock, in place of the times in [`limits`].
    pub lock_wait: Option<Duration>,
    /// Rewrite a store that could not be read exactly, after saving a copy of each such part.
    pub force: bool,
}

/// A store's name and options. No lock is held between operations.
pub struct Store {
    pub(super) listing: Listing,
    pub(super) options: Options,
    pub(super) dialect: Dialect,
    pub(super) follows: bool,
    /// How long reads and appends wait for a lock.
    pub(super) wait: Duration,
    pub(super) view: Option<View>,
    /// Whether the files have been looked at since the operations in hand arrived.
    pub(super) has_looked: bool,
    pub(super) unsynced: Unsynced,
}

/// The part that has acknowledged writes which are not yet on disk.
#[derive(Default)]
pub(super) struct Unsynced(Option<((u64, u64), File)>);

impl Unsynced {
    pub fn add(&mut self, part: &PartName, locked: &Locked) -> io::Result<()> {
        if self
            .0
            .as_ref()
            .is_none_or(|(file, _)| *file != locked.stamp.file)
        {
            self.sync()?;
            // A duplicate of the descriptor would keep its locks alive.
            self.0 = Some((locked.stamp.file, lock::open(&part.path, false)?));
        }
        Ok(())
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.0.iter().try_for_each(|(_, file)| file.sync_data())?;
        self.0 = None;
        Ok(())
    }
}

impl Store {
    /// Names a store. No file is touched until an operation runs.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = PartName::parse(path).ok_or_else(|| Error::UnknownExtension(path.to_owned()))?;
        let dialect = if name.strict {
            Dialect::strict(name.variant, options.draft)
        } else {
            Dialect::loose(name.variant, options.delimiter, options.draft).usable()?
        };
        Ok(Self {
            listing: Listing::new(name, dialect),
            wait: options.lock_wait.unwrap_or(limits::LOCK_WAIT),
            options,
            dialect,
            follows: false,
            view: None,
            has_looked: false,
            unsynced: Unsynced::default(),
        })
    }

    /// The path that names the store.
    pub fn path(&self) -> &Path {
        &self.listing.store.path
    }

    /// The path of the first part, which has a number once the store is promoted.
    pub(crate) fn first_part(&self) -> Option<PathBuf> {
        let parts = Listing::new(self.listing.store.clone(), self.dialect)
            .parts()
            .ok()?;
        Some(parts.first()?.path.clone())
    }

    /// How the store's lines are spelt.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Keeps the rows in memory between operations, and reads only what changes in the files.
    pub fn following(mut self) -> Self {
        self.follows = true; // §21.1.1
        self
    }

    /// The device and inode of the folder that the name is in. From now on, every operation
    /// fails while the path leads to another.
    pub(crate) fn pin_folder(&mut self) -> Result<(u64, u64), Error> {
        let folder = folder_of(self.path());
        let identity = Stamp::of(&folder.metadata().at(folder)?).file;
        Ok(*self.listing.pinned_folder.insert(identity))
    }

    /// The state that the files hold now, with whatever was found wrong in them.
    pub fn replay(&mut self) -> Result<&Replay, Error> {
        self.has_looked = false;
        self.current(Keep::default())
    }

    /// Makes reads and appends give up at once on a lock, and returns how long they would wait.
    pub(crate) fn stop_waiting(&mut self) -> Duration {
        std::mem::take(&mut self.wait)
    }

    /// Puts every acknowledged write on disk.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.unsynced.sync().at(&self.listing.store.path)
    }

    pub(super) fn exclusive_wait(&self) -> Duration {
        self.options.lock_wait.unwrap_or(limits::EXCLUSIVE_WAIT)
    }

    pub(super) fn hold_exclusively(&mut self) -> Result<Hold, Error> {
        let wait = self.exclusive_wait();
        Hold::take(&mut self.listing, Access::Exclusive, wait) // §3.1 §19.8
    }

    pub(super) fn current(&mut self, keep: Keep) -> Result<&Replay, Error> {
        let view = match self.take_unchanged_view()? {
            Some(view) => view,
            None => self.read_files(keep)?,
        };
        self.has_looked = true;
        Ok(&self.view.insert(view).replay)
    }

    fn read_files(&mut self, keep: Keep) -> Result<View, Error> {
        loop {
            let hold = Hold::take(&mut self.listing, Access::Read, self.wait)?;
            let view = self.view_under(&hold, keep.clone())?;
            // Another tool's snapshot may rotate a part away between listing and reading.
            if !view.lacks_a_part() || self.listing.parts()? == hold.parts {
                return Ok(view);
            }
        }
    }

    /// The kept view, if no file has changed. It takes no lock.
    fn take_unchanged_view(&mut self) -> Result<Option<View>, Error> {
        if !self.follows {
            return Ok(None);
        }
        if self.has_looked {
            return Ok(self.view.take());
        }
        let parts = self.listing.parts().inspect_err(|_| self.view = None)?;
        let active = parts.last().and_then(|part| Stamp::at(&part.path));
        Ok(self.view.take_if(|view| view.is_current(&parts, active)))
    }

    /// The state under a hold. The caller puts it back if it is still true afterwards.
    pub(super) fn view_under(&mut self, hold: &Hold, keep: Keep) -> Result<View, Error> {
        let follows = self.follows && !keep.spelling;
        self.has_looked = follows;
        let active = hold.active().ok().map(|(_, active)| active.stamp);
        let known = self.view.take().filter(|_| follows).and_then(|mut view| {
            match view.is_current(&hold.parts, active) {
                true => Some(view),
                false => view.catch_up(hold), // §21.1.2
            }
        });
        let keep = if follows { Keep::default() } else { keep };
        known.map_or_else(
            || View::load(hold, self.dialect, keep, follows, self.wait),
            Ok,
        )
    }
}
