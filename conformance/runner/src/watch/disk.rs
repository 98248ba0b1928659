//! The model of a disk: what it may hold if the power goes. `docs/formats/tsvz-durability.md` states it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, Content, Effect, FileId, Files, Kind, Record};

/// The unit in which the later bytes of an overwrite may land before the earlier ones.
const SECTOR: usize = 512;

/// The most bytes that the torn forms of one file may take.
const BUDGET: usize = 64 << 20;

type Names = BTreeMap<String, FileId>;

/// At how many places a write is torn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// At both ends, and a few between.
    Coarse,
    /// At every byte.
    Fine,
}

/// A folder on its way to the disk.
#[derive(Clone, Debug)]
pub struct Disk {
    /// The names that are on disk.
    names: Names,
    /// Each step that has changed them since.
    naming: Vec<Vec<(String, Option<FileId>)>>,
    files: Vec<Versions>,
    /// Whether a sync achieves nothing after one that failed, until the file is written again.
    /// Linux drops the pages that it could not write, and reports that only once.
    pub drops_failed_pages: bool,
}

#[derive(Clone, Debug)]
struct Versions {
    /// The one on disk, then each later one.
    all: Vec<Content>,
    has_failed: bool,
}

impl Disk {
    /// The disk before the first call of a record.
    pub fn before(record: &Record) -> Self {
        let versions = |content: &Content| Versions {
            all: vec![content.clone()],
            has_failed: false,
        };
        Self {
            names: record.names.clone(),
            naming: Vec::new(),
            files: record.originals.iter().map(versions).collect(),
            drops_failed_pages: false,
        }
    }

    /// Takes in the next call. With `syncs` false it stops short of any sync that the call makes.
    pub fn apply(&mut self, call: &Call, syncs: bool) {
        for effect in &call.effects {
            match effect {
                Effect::Changed { file, after, .. } => {
                    self.files[*file].all.push(after.clone());
                    self.files[*file].has_failed = false;
                }
                Effect::Named(step) => self.naming.push(step.clone()),
                Effect::SyncFailed(file) => self.files[*file].has_failed = self.drops_failed_pages,
                _ if !syncs => {}
                Effect::Synced(file) => self.files[*file].sync(),
                Effect::FolderSynced => self.sync_folder(),
                Effect::AllSynced => {
                    self.files.iter_mut().for_each(Versions::sync);
                    self.sync_folder();
                }
            }
        }
        // Writing the same bytes again shows no change, and is the very cure for a failed sync.
        if call.nth.kind == Kind::Write && call.result.is_ok() && call.effects.is_empty() {
            self.files
                .iter_mut()
                .for_each(|file| file.has_failed = false);
        }
    }

    fn sync_folder(&mut self) {
        self.names = self.names_after(|_| true);
        self.naming.clear();
    }

    fn names_after(&self, has_landed: impl Fn(usize) -> bool) -> Names {
        let mut names = self.names.clone();
        let steps = self.naming.iter().enumerate();
        for (name, file) in steps
            .filter(|&(index, _)| has_landed(index))
            .flat_map(|(_, step)| step)
        {
            match file {
                Some(file) => names.insert(name.clone(), *file),
                None => names.remove(name),
            };
        }
        names
    }

    /// What a power cut may leave now of the files whose names matter, each state once.
    ///
    /// One file at a time is torn, while the others are each as synced or as last written.
    pub fn states(&self, matters: &dyn Fn(&str) -> bool, grain: Grain) -> BTreeSet<Files> {
        let mut namings = BTreeSet::from([self.names.clone()]);
        for step in 0..self.naming.len() {
            namings.insert(self.names_after(|index| index <= step));
            namings.insert(self.names_after(|index| index != step));
            namings.insert(self.names_after(|index| index == step));
        }
        let namings = BTreeSet::from_iter(namings.into_iter().map(|mut names| {
            names.retain(|name, _| matters(name));
            names
        }));
        let mut forms: BTreeMap<FileId, BTreeSet<Content>> = BTreeMap::new();
        let mut states = BTreeSet::new();
        for names in &namings {
            for is_latest in [false, true] {
                let whole = |(name, &file): (&String, &FileId)| {
                    let all = &self.files[file].all;
                    (
                        name.clone(),
                        all[if is_latest { all.len() - 1 } else { 0 }].clone(),
                    )
                };
                let others: Files = names.iter().map(whole).collect();
                for (name, &file) in names {
                    for form in &*forms
                        .entry(file)
                        .or_insert_with(|| self.files[file].forms(grain))
                    {
                        let mut state = others.clone();
                        state.insert(name.clone(), form.clone());
                        states.insert(state);
                    }
                }
                states.insert(others);
            }
        }
        states
    }
}

impl Versions {
    fn sync(&mut self) {
        if !self.has_failed {
            self.all.drain(..self.all.len() - 1);
        }
    }

    /// Each version, and each way in which the step to it can be half done.
    fn forms(&self, grain: Grain) -> BTreeSet<Content> {
        let mut forms = BTreeSet::from_iter(self.all.iter().cloned());
        // The bytes that an overwrite replaced, which a later cut may overtake.
        let mut overwritten: Option<&Content> = None;
        for (old, new) in self.all.iter().zip(&self.all[1..]) {
            if new.len() < old.len() {
                forms.extend(
                    overwritten
                        .and_then(|bytes| bytes.get(..new.len()))
                        .map(Content::from),
                );
                continue;
            }
            let same = old
                .iter()
                .zip(new.iter())
                .take_while(|(old, new)| old == new)
                .count();
            if same < old.len() {
                overwritten.get_or_insert(old);
            }
            let most = match grain {
                Grain::Coarse => 5,
                Grain::Fine => (BUDGET / (2 * self.all.len() * new.len().max(1))).max(5),
            };
            let span = new.len() - same;
            let spread = (0..span.min(most)).map(|step| same + step * span / span.min(most));
            let ends = [same + 1, new.len().saturating_sub(1)];
            for cut in spread
                .chain(ends)
                .filter(|cut| (same..new.len()).contains(cut))
            {
                let mut torn = [&new[..cut], old.get(cut..).unwrap_or_default()].concat();
                forms.insert(torn[..].into());
                torn.resize(new.len(), 0);
                forms.insert(torn.into());
            }
            let sectors = (same + 1..old.len())
                .filter(|cut| cut % SECTOR == 0)
                .take(most);
            forms.extend(sectors.map(|cut| [&old[..cut], &new[cut..]].concat().into()));
        }
        forms
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::watch::Nth;

    /// The states after these effects on a folder whose `f` holds `old`. File 1 is new.
    fn states(effects: &[Effect], drops_failed_pages: bool) -> Vec<String> {
        let mut disk = Disk::before(&Record {
            names: [("f".into(), 0)].into(),
            originals: vec![b"old"[..].into(), b""[..].into()],
            ..Record::default()
        });
        disk.drops_failed_pages = drops_failed_pages;
        let call = Call {
            program: 0,
            nth: Nth {
                kind: Kind::Write,
                index: 0,
            },
            name: "write",
            target: String::new(),
            count: None,
            result: Ok(0),
            is_struck: false,
            effects: effects.to_vec(),
        };
        disk.apply(&call, true);
        let file = |(name, bytes): (String, Content)| {
            format!("{name}={}", String::from_utf8_lossy(&bytes))
        };
        let show = |state: Files| Vec::from_iter(state.into_iter().map(file)).join(" ");
        disk.states(&|_| true, Grain::Fine)
            .into_iter()
            .map(show)
            .collect()
    }

    fn becomes(file: FileId, after: &str) -> Effect {
        let (before, after) = (Content::default(), after.as_bytes().into());
        Effect::Changed {
            file,
            before,
            after,
        }
    }

    #[test]
    fn an_append_is_cut_or_zeroed_until_it_is_synced() {
        let unsynced = ["f=old", "f=old\0\0", "f=old1", "f=old1\0", "f=old12"];
        assert_eq!(states(&[becomes(0, "old12")], false), unsynced);
        assert_eq!(
            states(&[becomes(0, "old12"), Effect::Synced(0)], false),
            ["f=old12"]
        );
    }

    #[test]
    fn an_overwrite_lands_in_part_and_a_cut_may_overtake_it() {
        let rewrite = [becomes(0, "NEd"), becomes(0, "NE")];
        assert_eq!(
            states(&rewrite, false),
            ["f=NE", "f=NEd", "f=Nld", "f=ol", "f=old"]
        );
    }

    #[test]
    fn names_land_in_any_order_until_the_folder_is_synced() {
        let mut effects = vec![
            Effect::Named(vec![("g".into(), Some(1))]),
            becomes(1, "new"),
            Effect::Synced(1),
            Effect::Named(vec![("f".into(), None)]),
        ];
        assert_eq!(
            states(&effects, false),
            ["", "f=old", "f=old g=new", "g=new"]
        );
        effects.insert(3, Effect::FolderSynced);
        assert_eq!(states(&effects, false), ["f=old g=new", "g=new"]);
    }

    #[test]
    fn a_second_sync_may_not_make_up_for_one_that_failed() {
        let effects = [becomes(0, "old1"), Effect::SyncFailed(0), Effect::Synced(0)];
        assert_eq!(states(&effects, false), ["f=old1"]);
        assert_eq!(states(&effects, true), ["f=old", "f=old\0", "f=old1"]);
    }
}
