//! Handlers that outlive their case, so that the next one costs no process.
//!
//! No rule makes a handler follow a store whose files are swapped under it. So a pass here is
//! taken as it is, and anything else only means that the case needs a handler of its own.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use wireproof_core::{Outcome, Settings, Stop};

use super::disk::Folder;
use super::handler::Handler;
use super::route::without_stopping;
use super::session::{Reach, play_and_keep};
use crate::scenario::Scenario;

/// The most handlers that wait for a case. Each store name needs its own.
const MOST_IDLE: usize = 16;

/// A running handler with its folder. The folder comes last, so that it is dropped after the handler.
pub(super) struct Serving {
    pub handler: Handler,
    pub folder: Folder,
}

#[derive(Default)]
pub(super) struct Pool {
    /// Each with the name of its store; the longest idle comes first.
    idle: Mutex<Vec<(String, Serving)>>,
    /// A handler that hangs on a swap would cost the time limit for each case.
    has_hung: AtomicBool,
}

impl Pool {
    /// Whether a served scenario passes on a handler that may have served others before.
    pub(super) fn passes(&self, reach: &Reach, settings: &Settings, scenario: &Scenario) -> bool {
        let store = scenario.store();
        if store.contains('/') || self.has_hung.load(Ordering::Relaxed) {
            return false;
        }
        let spare = self.take(store);
        // While the old files are open, no new one can get the inode number of an old one.
        let Ok(_old_files) = spare.as_ref().map(|it| vacate(it, store)).transpose() else {
            return false;
        };
        match play_and_keep(reach, settings, &without_stopping(scenario), spare) {
            Ok(serving) => {
                let mut idle = self.idle();
                idle.extend(serving.map(|serving| (store.to_owned(), serving)));
                let surplus = idle.len().saturating_sub(MOST_IDLE);
                idle.drain(..surplus);
                true
            }
            Err(stop) => {
                let has_hung = matches!(stop, Stop::Wrong(Outcome::Timeout, _));
                self.has_hung.fetch_or(has_hung, Ordering::Relaxed);
                false
            }
        }
    }

    fn take(&self, store: &str) -> Option<Serving> {
        let mut idle = self.idle();
        let index = idle.iter().rposition(|(served, _)| served == store)?;
        Some(idle.remove(index).1)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(String, Serving)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Removes all but the handler's pointer and socket, and gives the removed files, open.
fn vacate(serving: &Serving, store: &str) -> io::Result<Vec<File>> {
    let pointer = format!("{store}.serve");
    let mut removed = Vec::new();
    for entry in fs::read_dir(serving.folder.path())? {
        let entry = entry?;
        let (kind, path) = (entry.file_type()?, entry.path());
        if kind.is_dir() {
            fs::remove_dir_all(path)?;
        } else if !kind.is_socket() && !entry.file_name().to_string_lossy().starts_with(&pointer) {
            removed.extend(kind.is_file().then(|| File::open(&path)).transpose()?);
            fs::remove_file(path)?;
        }
    }
    Ok(removed)
}
