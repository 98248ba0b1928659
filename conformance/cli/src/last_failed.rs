//! The cases that went wrong last time, kept in the user's cache for `run --last-failed`.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;

use wireproof_report::CaseResult;
use wireproof_runner::files;

/// The record of one subject, and that of whichever subject last ran in this folder.
pub struct LastFailed(Vec<PathBuf>);

impl LastFailed {
    pub fn of(cases: impl Hash, subject: impl Hash) -> Self {
        let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache = cache.filter(|path| path.is_absolute());
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let place = (std::env::current_dir().ok(), cases);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let keys = [hasher.hash_one((&place, subject)), hasher.hash_one(&place)];
        let path = |key| {
            Some(
                cache
                    .as_ref()?
                    .join(format!("wireproof/last-failed/{key:016x}")),
            )
        };
        Self(keys.into_iter().filter_map(path).collect())
    }

    /// The IDs of the cases, with the earlier ones that they need.
    pub fn ids(&self) -> BTreeSet<String> {
        let text = self
            .0
            .iter()
            .find_map(|path| std::fs::read_to_string(path).ok());
        text.unwrap_or_default().lines().map(String::from).collect()
    }

    /// Takes in the results of a run. A cache that cannot be written changes no verdict.
    pub fn record(&self, results: &[CaseResult]) {
        let mut ids = self.ids();
        let had_any = !ids.is_empty();
        for result in results.iter().filter(|result| result.verdict.was_run()) {
            ids.remove(&result.id);
        }
        for result in results.iter().filter(|result| result.needs_mending()) {
            ids.extend(result.after.iter().chain([&result.id]).cloned());
        }
        if had_any || !ids.is_empty() {
            let text = String::from_iter(ids.into_iter().map(|id| id + "\n"));
            self.0.iter().for_each(|path| _ = files::write(path, &text));
        }
    }
}
