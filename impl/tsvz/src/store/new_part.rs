//! `x-snapshot` and `x-new-part`, which add a part to a store and may rotate the others away.

use std::{fs, io};

use super::Store;
use super::guard::{Guard, publish, sync_folder};
use super::lock::{Access, Hold};
use crate::error::At;
use crate::snapshot::Follows;
use crate::{Error, Level, Operation, Ordinal, Outcome, PartName, Rotate};

impl Store {
    pub(super) fn add_part(&mut self, operation: &Operation) -> Result<Outcome, Error> {
        if self.dialect.loose {
            let path = self.path().display();
            return Err(Error::Refused(format!(
                "{path}: a loose file has only one part"
            )));
        }
        match operation {
            Operation::Snapshot(action) => self.snapshot(*action),
            _ => self.start_part(),
        }
    }

    /// Writes are held off meanwhile, so the snapshot can simply be the new last part.
    fn snapshot(&mut self, action: Option<Rotate>) -> Result<Outcome, Error> {
        let hold = self.hold_exclusively()?; // §19.9
        let several = hold.parts.len() > 1;
        let replay = self.load(&hold, Guard::needs(&hold))?.replay;
        let mut outcome = self.approve_rewrite(&hold, &replay, true)?;
        let mut action = action.unwrap_or(replay.markers().rotate);
        let mut names = std::collections::BTreeSet::new();
        let mut clashes = hold
            .parts
            .iter()
            .map(PartName::rotated_path)
            .filter(|path| path.exists() || !names.insert(path.clone()));
        if let Some(path) = clashes.next().filter(|_| action == Rotate::Rename) {
            outcome.say(
                Level::Warning,
                format!(
                    "the old parts keep their names, since {} is taken",
                    path.display()
                ),
            );
            action = Rotate::Keep; // §19.5
        }

        let (last, active) = hold.active()?;
        let part = last.numbered(Ordinal::fresh(last.ordinal.as_ref()));
        // With some old parts gone and some not, deleted keys would come back.
        let guard = (several && action != Rotate::Keep)
            .then(|| {
                Guard::raise(
                    &hold,
                    part.ordinal.as_ref(),
                    &replay.guard(Follows::AnyPrefix, true),
                )
            })
            .transpose()?;
        let file = publish(&part.path, replay.snapshot_part().as_slice(), &active.file)?; // §19.2
        rotate(&hold.parts, action)?;
        if let Some(guard) = guard {
            guard.lower(&part, &file, &mut outcome)?;
        }
        outcome.say(
            Level::Info,
            format!("{}: {} rows", part.path.display(), replay.len()),
        );
        Ok(outcome)
    }

    fn start_part(&mut self) -> Result<Outcome, Error> {
        self.view = None;
        let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?;
        let (last, active) = hold.active()?;
        let part = last.numbered(Ordinal::fresh(last.ordinal.as_ref())); // §17.7
        publish(&part.path, io::empty(), &active.file)?;
        let mut outcome = Outcome::default();
        outcome.say(
            Level::Info,
            format!("{} is the active part", part.path.display()),
        );
        Ok(outcome)
    }
}

/// Goes from the last part to the first, so that what remains is always a beginning of the log.
pub(super) fn rotate(parts: &[PartName], action: Rotate) -> Result<(), Error> {
    for part in parts.iter().rev() {
        match action {
            Rotate::Keep => return Ok(()),
            Rotate::Rename => fs::rename(&part.path, part.rotated_path()).at(&part.path)?, // §19.5
            Rotate::Delete => fs::remove_file(&part.path).at(&part.path)?,
        }
        sync_folder(&part.path)?;
    }
    Ok(())
}
