//! Finds the parts of a store, and whether they are its own.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::journal::{Journal, Verdict};
use super::stamp::Stamp;
use crate::error::{At, none_if};
use crate::name::folder_of;
use crate::{Dialect, Error, PartName};

/// How many symbolic links are followed. The system gives up there too.
const LINKS: usize = 40;

/// The parts of a store in replay order, and what else the names beside them mean.
#[derive(PartialEq, Eq)]
pub(super) struct Parts {
    list: Vec<PartName>,
    /// The store's name, at the end of any symbolic links.
    pub name: PartName,
    /// How many of the last parts are guards.
    pub guards: usize,
    /// A guard that is left out since it adds nothing, and its length.
    pub spent_guard: Option<(PathBuf, u64)>,
    /// Another unnumbered file, which would take any numbered part for its own.
    twin: Option<PathBuf>,
    /// Why a read may not give what was written.
    pub doubt: Option<String>,
    /// Why a write could change another store, or be hidden.
    refusal: Option<String>,
}

impl Deref for Parts {
    type Target = [PartName];

    fn deref(&self) -> &[PartName] {
        &self.list
    }
}

impl Parts {
    pub fn require_writable(&self) -> Result<(), Error> {
        let reason = self.doubt.as_ref().or(self.refusal.as_ref());
        reason.map_or(Ok(()), |reason| Err(Error::Refused(reason.clone())))
    }

    pub fn require_no_twin(&self) -> Result<(), Error> {
        self.sharing()
            .map_or(Ok(()), |reason| Err(Error::Refused(reason)))
    }

    fn sharing(&self) -> Option<String> {
        let (name, twin) = (self.name.path.display(), self.twin.as_ref()?.display());
        Some(format!(
            "numbered parts of {name} are parts of {twin} too; give one of them another name or folder"
        ))
    }

    /// What lies beside `name`, whether or not that is a link.
    fn beside(name: &PartName, dialect: Dialect) -> Result<Self, Error> {
        let named = none_if(ErrorKind::NotFound, name.path.symlink_metadata()).at(&name.path)?;
        let mut parts = Self {
            list: Vec::from_iter(named.map(|_| name.clone())),
            name: name.clone(),
            guards: 0,
            spent_guard: None,
            twin: None,
            doubt: None,
            refusal: None,
        };
        if name.ordinal.is_some() {
            return Ok(parts);
        }
        let mut siblings = siblings(&name.base)?;
        siblings.sort_by_cached_key(|part| (part.ordinal.clone(), part.path.clone())); // §17.3
        let (mut numbered, unnumbered): (Vec<_>, Vec<_>) = siblings
            .into_iter()
            .partition(|part| part.ordinal.is_some());
        // Beside a loose file, `sales.csv.2024` is somebody's copy and not a part. §20.2.4
        numbered.retain(|part| !part.rotated && (name.strict || Journal::of(part).is_some())); // §19.5
        let guards = Vec::from_iter(numbered.iter().rev().map_while(Journal::of));
        let owner = guards.first().and_then(|guard| guard.owner(&unnumbered));
        let shares = numbered.len() > owner.map_or(0, |_| guards.len());

        // A file that differs from STORE only in compression is another store, unless numbered
        // parts are there for it to be part 0 of. §20.1.3
        let stands_in = parts.is_empty() && shares;
        parts
            .list
            .extend(unnumbered.first().filter(|_| stands_in).cloned());
        // Compressing part 0 keeps the plain name good, but no other.
        let own = parts
            .first()
            .filter(|_| name.codec.is_none())
            .unwrap_or(name);
        let twin = unnumbered.iter().find(|other| other.path != own.path);
        parts.twin = twin.map(|twin| twin.path.clone());
        parts.refusal = parts.sharing().filter(|_| shares);

        let mut guards = &guards[..];
        if let Some(owner) = owner.filter(|&owner| Some(owner) != parts.first()) {
            let owner = owner.path.display();
            parts.refusal = Some(format!(
                "a rewrite of {owner} is unfinished; scrub that first"
            ));
            numbered.truncate(numbered.len() - std::mem::take(&mut guards).len());
        }
        parts.list.extend(numbered); // §17.1
        parts.settle(guards, dialect);
        Ok(parts)
    }

    /// Leaves out the guards, last first, that are not to override the part before them.
    fn settle(&mut self, guards: &[Journal], dialect: Dialect) {
        let others = self.len() - guards.len();
        self.guards = guards.len();
        let (Some(guard), Some(part)) = (guards.first(), self[..others].last()) else {
            return;
        };
        match guard.verdict(part, dialect) {
            Verdict::Spent if guards.len() == 1 => {
                self.spent_guard = Some((guard.path.clone(), guard.length));
            }
            Verdict::Overtaken => {
                let (part, guard) = (part.path.display(), guard.path.display());
                self.doubt = Some(format!(
                    "{part} was changed after an interrupted rewrite left the rows of that time \
                     in {guard}; take from there what you need, and remove it"
                ));
            }
            _ => return,
        }
        self.list.truncate(others);
        self.guards = 0;
    }
}

/// The parts of one store, listed anew only when one of their folders has changed.
pub(super) struct Listing {
    pub store: PartName,
    dialect: Dialect,
    /// The only folder in which the name is good, if there is one.
    pub pinned_folder: Option<(u64, u64)>,
    /// The folders of the name and of what it links to, as they were.
    folders: Vec<(PathBuf, Option<Stamp>)>,
    known: Option<Arc<Parts>>,
}

impl Listing {
    pub fn new(store: PartName, dialect: Dialect) -> Self {
        Self {
            store,
            dialect,
            pinned_folder: None,
            folders: Vec::new(),
            known: None,
        }
    }

    /// The parts in replay order; never none.
    pub fn parts(&mut self) -> Result<Arc<Parts>, Error> {
        let parts = self.parts_if_any()?;
        if parts.is_empty() {
            return Err(Error::NoStore(self.store.path.clone())); // §20.2.2
        }
        Ok(parts)
    }

    pub fn parts_if_any(&mut self) -> Result<Arc<Parts>, Error> {
        let is_unchanged = |(folder, stamp): &(PathBuf, _)| Stamp::at(folder) == *stamp;
        if let Some(parts) = self
            .known
            .as_ref()
            .filter(|_| self.folders.iter().all(is_unchanged))
        {
            return Ok(parts.clone());
        }
        let now = SystemTime::now();
        (self.known, self.folders) = (None, Vec::new());
        let parts = self.list(&self.store.clone(), LINKS);
        let folder = self.folders[0].1.map(|stamp| stamp.file);
        if self
            .pinned_folder
            .is_some_and(|pinned| Some(pinned) != folder)
        {
            return Err(Error::Moved(self.store.path.clone()));
        }
        let parts = Arc::new(parts?);
        // What a guard means depends on more than names.
        let has_guard = parts.guards > 0 || parts.spent_guard.is_some() || parts.doubt.is_some();
        let is_settled =
            |(_, stamp): &(_, Option<Stamp>)| stamp.is_some_and(|stamp| stamp.is_settled_at(now));
        self.known = (!has_guard && self.folders.iter().all(is_settled)).then(|| parts.clone());
        Ok(parts)
    }

    /// A link names the store that it leads to, unless it has parts of its own.
    fn list(&mut self, name: &PartName, links: usize) -> Result<Parts, Error> {
        self.watch(&name.path);
        let mut own = Parts::beside(name, self.dialect)?;
        let (mut path, mut target) = (name.path.clone(), None);
        for _ in 0..links {
            let Ok(link) = path.read_link() else { break };
            path = path.with_file_name("").join(link);
            self.watch(&path);
            target = PartName::parse(&path);
            if target.is_some() {
                break;
            }
        }
        let Some(target) = target.filter(|_| name.ordinal.is_none()) else {
            return Ok(own);
        };
        let theirs = self.list(&target, links - 1)?;
        let file = |part: &PartName| Stamp::at(&part.path).map(|stamp| stamp.file);
        let is_theirs = |part| theirs.iter().any(|other| file(other) == file(part));
        let format = |name: &PartName| (name.variant, name.strict, name.codec);
        let has_own_guard = own.spent_guard.is_some() || own.doubt.is_some();
        if format(name) == format(&target) && !has_own_guard && own.iter().skip(1).all(is_theirs) {
            return Ok(theirs);
        }
        if theirs.iter().any(|part| part.path != theirs.name.path) {
            let (name, target) = (name.path.display(), target.path.display());
            own.doubt = Some(format!(
                "{name} links to {target}, which has other parts or another format; name that store"
            ));
        }
        Ok(own)
    }

    fn watch(&mut self, file: &Path) {
        let folder = folder_of(file);
        if self.folders.iter().all(|(known, _)| known != folder) {
            self.folders.push((folder.to_owned(), Stamp::at(folder)));
        }
    }
}

fn siblings(base: &Path) -> Result<Vec<PartName>, Error> {
    let (folder, prefix) = (folder_of(base), base.file_name().unwrap_or_default());
    let entries = none_if(ErrorKind::NotFound, folder.read_dir()).at(folder)?;
    let mut parts = Vec::new();
    for entry in entries.into_iter().flatten() {
        let name = entry.at(folder)?.file_name();
        if let Some(suffix) = name.as_bytes().strip_prefix(prefix.as_bytes()) {
            let path = [base.as_os_str().as_bytes(), suffix].concat();
            parts
                .extend(PartName::parse(OsStr::from_bytes(&path)).filter(|part| part.base == base));
        }
    }
    Ok(parts)
}
