//! `x-snapshot` and `x-new-part`, which add a part to a store and may rotate the others away.

use std::io;
use std::os::unix::fs::MetadataExt;

use super::disk::{publish, rotate};
use super::guard::{Cover, Guard};
use super::hold::Hold;
use super::lock::Access;
use super::losses::Rewrite;
use super::state::Store;
use crate::error::At;
use crate::snapshot::Follows;
use crate::{Error, Level, Ordinal, Outcome, PartName, Rotate};

impl Store {
    /// The name of the part that is to follow the held ones, if it would be this store's alone.
    fn next_part(&self, hold: &Hold) -> Result<PartName, Error> {
        let (last, active) = hold.active()?;
        let path = last.path.display();
        if self.dialect.loose {
            return Err(Error::Refused(format!(
                "{path}: a loose file has only one part"
            )));
        }
        hold.parts.require_no_twin()?;
        let is_linked = active.file.metadata().at(&last.path)?.nlink() > 1;
        if is_linked && last.ordinal.is_none() && !self.options.force {
            return Err(Error::Refused(format!(
                "{path} has another name, under which a new part would not be seen (--x-force goes on)"
            )));
        }
        Ok(last.numbered(Ordinal::fresh(last.ordinal.as_ref()))) // §17.7
    }

    /// Writes are held off meanwhile, so the snapshot can simply be the new last part.
    pub(super) fn snapshot(&mut self, action: Option<Rotate>) -> Result<Outcome, Error> {
        let hold = self.hold_exclusively()?; // §19.9
        let (part, several) = (self.next_part(&hold)?, hold.parts.len() > 1);
        let replay = &self.view_under(&hold, Guard::needs(&hold, true))?.replay;
        let text = replay.snapshot_part();
        let rewrite = Rewrite {
            hold: &hold,
            replay,
            with_rows: true,
        };
        let mut outcome = rewrite.approve(&text, self.options.force, self.wait)?;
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

        let cover = Cover {
            replay,
            follows: Follows::AnyPrefix,
            text: [&text, b""],
            change: None,
        };
        // With some old parts gone and some not, deleted keys would come back.
        let guard = (several && action != Rotate::Keep)
            .then(|| Guard::raise(&hold, part.ordinal.as_ref(), &cover))
            .transpose()?;
        let file = publish(&part.path, text.as_slice(), hold.active()?)?; // §19.2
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

    pub(super) fn start_part(&mut self) -> Result<Outcome, Error> {
        self.view = None;
        let hold = Hold::take(&mut self.listing, Access::Append, self.wait)?;
        let part = self.next_part(&hold)?;
        publish(&part.path, io::empty(), hold.active()?)?;
        let mut outcome = Outcome::default();
        outcome.say(
            Level::Info,
            format!("{} is the active part", part.path.display()),
        );
        Ok(outcome)
    }
}
