//! Finds the parts of a store.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::SystemTime;

use super::guard::is_guard;
use super::stamp::Stamp;
use crate::error::{At, none_if};
use crate::name::folder_of;
use crate::{Error, PartName};

/// The parts of one store, listed anew only when their folder has changed.
pub(super) struct Listing {
    pub store: PartName,
    known: Option<(Stamp, Arc<[PartName]>)>,
}

impl Listing {
    pub fn new(store: PartName) -> Self {
        Self { store, known: None }
    }

    /// The parts in replay order; never none.
    pub fn parts(&mut self) -> Result<Arc<[PartName]>, Error> {
        let now = SystemTime::now();
        let stamp = Stamp::at(folder_of(&self.store.path));
        if let Some((_, parts)) = self
            .known
            .as_ref()
            .filter(|(known, _)| Some(*known) == stamp)
        {
            return Ok(parts.clone());
        }
        let parts: Arc<[PartName]> = self.list()?.into();
        if parts.is_empty() {
            return Err(Error::NoStore(self.store.path.clone())); // §20.2.2
        }
        self.known = stamp
            .filter(|stamp| stamp.is_settled_at(now))
            .map(|stamp| (stamp, parts.clone()));
        Ok(parts)
    }

    fn list(&self) -> Result<Vec<PartName>, Error> {
        let store = &self.store;
        let named = none_if(ErrorKind::NotFound, store.path.symlink_metadata()).at(&store.path)?;
        let named = named.map(|_| store.clone());
        if store.ordinal.is_some() {
            return Ok(Vec::from_iter(named));
        }
        let (mut numbered, unnumbered): (Vec<_>, Vec<_>) = self
            .siblings()?
            .into_iter()
            .partition(|part| part.ordinal.is_some());
        // Beside a loose file, `sales.csv.2024` is somebody's copy and not a part. §20.2.4
        numbered.retain(|part| !part.rotated && (store.strict || is_guard(part))); // §19.5
        numbered.sort_by_cached_key(|part| (part.ordinal.clone(), part.path.clone())); // §17.3

        // A file that differs from STORE only in compression is another store, unless numbered
        // parts are there for it to be part 0 of. §20.1.3
        let compressed = unnumbered
            .into_iter()
            .filter(|_| !numbered.is_empty())
            .min_by_key(|part| part.path.clone());
        Ok(named.or(compressed).into_iter().chain(numbered).collect()) // §17.1
    }

    fn siblings(&self) -> Result<Vec<PartName>, Error> {
        let base = &self.store.base;
        let (folder, prefix) = (
            folder_of(base),
            base.file_name().unwrap_or_default().as_bytes(),
        );
        let entries = none_if(ErrorKind::NotFound, folder.read_dir()).at(folder)?;
        let mut parts = Vec::new();
        for entry in entries.into_iter().flatten() {
            if let Some(suffix) = entry
                .at(folder)?
                .file_name()
                .as_bytes()
                .strip_prefix(prefix)
            {
                let path = [base.as_os_str().as_bytes(), suffix].concat();
                parts.extend(
                    PartName::parse(OsStr::from_bytes(&path)).filter(|part| part.base == *base),
                );
            }
        }
        Ok(parts)
    }
}
