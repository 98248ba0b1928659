//! Asking a subject's processes for their coverage.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

/// An edge of the subject, and how often it was taken.
pub type Hit = (u64, u32);

/// What each process of a subject is told, and what its replies have said of their edges.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// Environment variables, such as those that name AFL's shared map.
    pub variables: Vec<(&'static str, String)>,
    reported: Arc<Mutex<Vec<Hit>>>,
}

#[derive(Deserialize)]
struct Reply {
    edges: BTreeMap<String, u32>,
}

impl Watch {
    /// Keeps the `edges` of an adapter's reply. They only steer a search, so malformed ones are ignored.
    pub fn note(&self, reply: &[u8]) {
        let has_edges = str::from_utf8(reply).is_ok_and(|it| it.contains("\"edges\""));
        if has_edges && let Ok(Reply { edges }) = serde_json::from_slice(reply) {
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            let hit = |(name, count)| (hasher.hash_one(name), count);
            self.reported().extend(edges.into_iter().map(hit));
        }
    }

    /// The edges that were reported since the last call.
    pub fn take(&self) -> Vec<Hit> {
        std::mem::take(&mut self.reported())
    }

    fn reported(&self) -> MutexGuard<'_, Vec<Hit>> {
        self.reported.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
