//! A hold on a whole store.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use super::disk::sync_folder;
use super::listing::{Listing, Parts};
use super::lock::{Access, Locked};
use crate::error::At;
use crate::{Error, PartName};

/// How often the parts may change under a process that is trying to lock them.
const ATTEMPTS: usize = 100;

/// Locks on the first and the last part, taken in that order. Every rewrite takes both, so they
/// stand for the whole store, however many parts it has.
pub(super) struct Hold {
    pub parts: Arc<Parts>,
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
            let (Ok(_), Some((guard, length))) = (&hold, &parts.spent_guard) else {
                return hold;
            };
            // To other tools it is still the last part, and would hide the write.
            let locked = Locked::open(guard, Access::Exclusive, wait)?;
            if locked.stamp.length == *length {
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
        Ok(Self {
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
