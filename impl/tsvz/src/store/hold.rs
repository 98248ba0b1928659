//! A hold on a whole store.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use super::disk::sync_folder;
use super::listing::{Listing, Parts};
use super::lock::{Access, Locked};
use super::mark;
use super::stamp::Stamp;
use crate::error::At;
use crate::{Error, PartName};

/// How often the parts may change under a process that is trying to lock them.
const ATTEMPTS: usize = 100;

/// Locks on the first and the last part, taken in that order. Every rewrite takes both, so they
/// stand for the whole store, however many parts it has.
pub(super) struct Hold {
    pub parts: Arc<Parts>,
    /// Why a read may not give what was written.
    pub doubt: Option<String>,
    first: Option<Locked>,
    /// Only a reader goes on without it, to report it as unreadable.
    active: Option<Locked>,
}

impl Hold {
    pub fn take(listing: &mut Listing, access: Access, wait: Duration) -> Result<Self, Error> {
        let mut parts = listing.parts()?;
        for _ in 0..ATTEMPTS {
            let hold = Self::lock(parts.clone(), access, wait);
            if matches!(hold, Err(Error::Busy(_))) {
                return hold;
            }
            // Whoever had the lock may have added, rotated or replaced parts.
            let before = std::mem::replace(&mut parts, listing.parts()?);
            let replaced = matches!(&hold, Err(Error::Io { path, source }) if source.kind() == ErrorKind::NotFound && path.exists());
            if parts != before || replaced {
                continue;
            }
            if access == Access::Read {
                return hold;
            }
            parts.require_writable()?;
            if let Some(doubt) = hold.as_ref().ok().and_then(|hold| hold.doubt.clone()) {
                return Err(Error::Refused(doubt));
            }
            let (Ok(held), Some((guard, length))) = (&hold, &parts.spent_guard) else {
                return hold;
            };
            // To other tools it is still the last part, and would hide the write.
            let locked = Locked::open(guard, Access::Exclusive, wait)?;
            if locked.stamp.length == *length {
                mark::remove(&held.active()?.1.file);
                std::fs::remove_file(guard).at(guard)?;
                sync_folder(guard)?;
            }
            parts = listing.parts()?;
        }
        Err(Error::Busy(listing.store.path.clone()))
    }

    fn lock(parts: Arc<Parts>, access: Access, wait: Duration) -> Result<Self, Error> {
        let if_possible = |part: &PartName, access| match Locked::open(&part.path, access, wait) {
            Err(Error::Io { .. }) => Ok(None),
            other => other.map(Some),
        };
        let mut first = None;
        if let [oldest, _, ..] = &parts[..] {
            if access == Access::Exclusive {
                first = if_possible(oldest, access)?;
            }
            // An old part may well be read-only.
            if first.is_none() {
                first = if_possible(oldest, Access::Read)?;
            }
        }
        let last = &parts[parts.len() - 1]; // §17.7 §19.9 [TSVZ-REV-ACTIVE-PART]
        let active = match access {
            Access::Read => if_possible(last, access)?,
            _ => Some(Locked::open(&last.path, access, wait)?),
        };
        let unseen =
            |(part, locked): (_, &Option<Locked>)| unseen_guard(&parts, part, locked.as_ref()?);
        let held = [(&parts[0], &first), (last, &active)];
        let doubt = parts.doubt.clone().or(held.into_iter().find_map(unseen));
        Ok(Self {
            doubt,
            parts,
            first,
            active,
        })
    }

    pub fn is_last(&self, index: usize) -> bool {
        index + 1 == self.parts.len()
    }

    /// The part at `index`, if it is one of the two that are open.
    pub fn locked(&self, index: usize) -> Option<&Locked> {
        if self.is_last(index) {
            self.active.as_ref()
        } else {
            self.first.as_ref().filter(|_| index == 0)
        }
    }

    pub fn part(&self, index: usize) -> Result<(&PartName, &Locked), Error> {
        let part = &self.parts[index];
        Ok((
            part,
            self.locked(index)
                .ok_or(ErrorKind::PermissionDenied)
                .at(&part.path)?,
        ))
    }

    /// The part that appends go to.
    pub fn active(&self) -> Result<(&PartName, &Locked), Error> {
        self.part(self.parts.len() - 1)
    }
}

/// Says so if the part has a guard that is not among the parts of this name.
fn unseen_guard(parts: &Parts, part: &PartName, locked: &Locked) -> Option<String> {
    let places = mark::places(&locked.file, locked.stamp.file.1, &part.path)?;
    let guard = places.iter().find(|place| place.exists())?;
    let file = |path| Stamp::at(path).map(|stamp| stamp.file);
    let spent = parts.spent_guard.iter().map(|(path, _)| path);
    let mut seen = parts.iter().map(|part| &part.path).chain(spent);
    seen.all(|path| places.iter().all(|place| file(path) != file(place)))
        .then(|| {
            let (part, guard) = (part.path.display(), guard.display());
            format!(
                "a rewrite of {part} under another name is unfinished, and {guard} holds its rows; \
             scrub it under that name first"
            )
        })
}
