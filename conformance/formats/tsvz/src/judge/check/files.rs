//! Checks on what a step left on disk.

use crate::scenario::{Cell, Check, Codec, Expect, Marker};
use wireproof_core::{Failure, visible};
use wireproof_vectors::Draft;

use super::rows::Width;
use super::{Checked, Evidence, match_text};
use crate::judge::disk::{Entry, compress, file_name};
use crate::judge::operation::Effect;
use crate::record::{self, Dialect, Row, committed};

impl Evidence<'_> {
    pub(super) fn files(&self, expect: &Expect) -> Checked {
        if !expect.checks_files() {
            return Ok(());
        }
        match self.dialect.draft {
            Some(draft) => self.store_as(draft, expect)?,
            None => self
                .store_as(Draft::Revised, expect)
                .or_else(|_| self.store_as(Draft::Original, expect))?,
        }
        if let Some(text) = &expect.text {
            let joined: Vec<u8> = self
                .after
                .parts(self.store)
                .iter()
                .flat_map(|part| committed(&part.text))
                .copied()
                .collect();
            match_text(text, &joined, "wrote the wrong text", "the store's text")?;
        }
        expect
            .after
            .iter()
            .try_for_each(|(name, check)| self.file(name, check))
    }

    /// Reads the files with the model, so that a fault in the subject's reader can't hide one in its writer.
    fn store_as(&self, draft: Draft, expect: &Expect) -> Checked {
        let model = self.after.model(self.store, draft);
        let compare =
            |expected: &[Vec<Cell>], actual: &[Row], width, cause: &str, message: &str| {
                let same = |actual: &[Row]| {
                    self.same_rows(expected, actual, width, Failure::new(cause, message))
                };
                // A reader may pass ill-formed UTF-8 through, or replace it.
                let mend = |row: &Row| {
                    row.iter()
                        .map(|cell| String::from_utf8_lossy(cell).into_owned().into_bytes())
                        .collect()
                };
                same(actual).or_else(|_| same(&actual.iter().map(mend).collect::<Vec<_>>()))
            };
        if let Some(rows) = &expect.holds {
            compare(
                rows,
                &model.rows(),
                Width::Free,
                "left the wrong rows on disk",
                "the files, read by the harness, hold other rows",
            )?;
        }
        if let Some(records) = &expect.records {
            compare(
                records,
                model.records(),
                Width::Exact,
                "left the wrong records on disk",
                "the files hold other data records",
            )?;
        }
        if let Some(records) = &expect.appended {
            let earlier = self.before.model(self.store, draft);
            let added = model.records().strip_prefix(earlier.records());
            let added = added.ok_or_else(|| {
                Failure::under(
                    "§3.1",
                    "changed committed records",
                    "the earlier records are no longer as they were",
                )
            })?;
            compare(
                records,
                added,
                Width::Exact,
                "appended the wrong records",
                "other data records were added",
            )?;
        }
        for (&marker, values) in &expect.markers {
            let cells = values.iter().cloned().map(Cell::Bytes).collect();
            let message = format!(
                "the final state of the marker {} differs",
                serde_json::json!(marker)
            );
            compare(
                &[cells],
                &[model.marker(marker).to_vec()],
                Width::Free,
                "left the wrong marker state",
                &message,
            )?;
        }
        Ok(())
    }

    pub(crate) fn file(&self, name: &str, check: &Check) -> Checked {
        if name == "*" {
            let names = self.before.0.keys().chain(self.after.0.keys());
            return names
                .filter(|name| !self.is_idle_companion(name))
                .try_for_each(|name| self.file(name, check));
        }
        let last = (name == "$LAST")
            .then(|| self.after.parts(self.store).pop())
            .flatten();
        let name = last.map_or_else(|| file_name(name, self.store), |part| part.name);
        let (old, new) = (self.before.0.get(&name), self.after.0.get(&name));
        let bytes = |entry: Option<&Entry>| {
            entry
                .and_then(|entry| entry.bytes.clone())
                .unwrap_or_default()
        };
        let cause = match (check, new) {
            (Check::Absent, None) | (Check::Present, Some(_)) => return Ok(()),
            (Check::Unchanged, _) if old.map(|old| &old.bytes) == new.map(|new| &new.bytes) => {
                return Ok(());
            }
            (_, None) => "lacks a file that must be there",
            (Check::Absent, _) => "left a file that must not be there",
            (Check::Unchanged, _) if old.is_none() => "left a file that must not be there",
            (Check::Unchanged, _) => "changed a file that must stay as it is",
            (Check::Grown, _) if bytes(new).starts_with(&bytes(old)) => return Ok(()),
            (Check::Grown, _) => "changed bytes that were already written",
            (Check::InPlace, Some(new))
                if old.is_some_and(|old| (old.inode, old.mode) == (new.inode, new.mode)) =>
            {
                return Ok(());
            }
            (Check::InPlace, _) => "replaced a file or changed its permissions",
            (Check::Mode(mode), Some(new)) if format!("{:o}", new.mode & 0o777) == *mode => {
                return Ok(());
            }
            (Check::Mode(_), _) => "left a file with other permissions",
            (Check::MarkersInNamespace, Some(new))
                if markers_in_namespace(&new.part(&name).text, Dialect::of(self.store, None)) =>
            {
                return Ok(());
            }
            (Check::MarkersInNamespace, _) => "wrote a marker of its own with single underscores",
            (Check::MemberSize(limit), _) if members_fit(&name, &bytes(new), *limit) => {
                return Ok(());
            }
            (Check::MemberSize(_), _) => "wrote a member that is too long or ends inside a record",
            (Check::Bytes(text), _) => {
                return match_text(text, &bytes(new), "wrote the wrong bytes", &name);
            }
        };
        let [expected, actual] = [old, new].map(|entry| visible::bytes(&bytes(entry)));
        Err(Box::new(Failure {
            expected,
            actual,
            ..Failure::new(cause, format!("{name}: {} {cause}", self.actor))
        }))
    }

    /// A new, empty file beside an existing store, such as a fresh part or a lock file, writes nothing to it.
    fn is_idle_companion(&self, name: &str) -> bool {
        let is_beside = name
            .strip_prefix(record::stem(self.store))
            .is_some_and(|rest| rest.starts_with('.'));
        let is_empty = |entry: &Entry| entry.bytes.is_some() && entry.part(name).text.is_empty();
        let is_new =
            !self.before.0.contains_key(name) && self.after.0.get(name).is_some_and(is_empty);
        is_beside && is_new && !self.before.parts(self.store).is_empty()
    }

    /// The rules that bind every operation, whatever its case is about.
    pub(crate) fn standing_rules(&self, effect: Effect) -> Checked {
        let earlier = self.before.parts(self.store);
        for part in self.after.parts(self.store) {
            let broke = |rule, cause: &str| {
                Box::new(Failure::under(
                    rule,
                    cause,
                    format!("{}: {} {cause}", part.name, self.actor),
                ))
            };
            let (old, new) = (self.before.0.get(&part.name), &self.after.0[&part.name]);
            if old.is_some_and(|old| old.inode != new.inode) {
                return Err(broke("§18.7", "replaced a part with another file"));
            }
            if effect == Effect::Reads && old.is_some_and(|old| old.bytes != new.bytes) {
                return Err(broke("§3.1", "changed a part while reading"));
            }
            let was = earlier.iter().find(|was| was.name == part.name);
            if effect != Effect::Appends || was.is_some_and(|was| !was.whole) {
                continue;
            }
            let old_text = was.map_or(&[][..], |was| &was.text);
            let added = part
                .text
                .strip_prefix(committed(old_text))
                .ok_or_else(|| broke("§3.1", "changed committed records"))?;
            let dialect = Dialect::of(self.store, self.dialect.draft);
            let is_bare =
                |line: &[u8]| !line.starts_with(b"#") && dialect.has_bare_introducer(line);
            // After a torn tail, the new text may begin with bytes that the tool did not write.
            if committed(old_text) == old_text && record::lines(added).any(is_bare) {
                return Err(Box::new(Failure {
                    actual: visible::bytes(added),
                    ..*broke("§13.3", "wrote a bare <")
                }));
            }
        }
        Ok(())
    }
}

fn markers_in_namespace(text: &[u8], dialect: Dialect) -> bool {
    let is_allowed = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).to_ascii_lowercase();
        (name.starts_with('_') && name.ends_with('_'))
            || name.starts_with("checksum_")
            || name == "snapshot"
            || serde_json::from_value::<Marker>(name.into()).is_ok()
    };
    let mut lines = record::lines(text).filter(|line| line.starts_with(b"#"));
    lines.all(|line| record::marker_name(&dialect.split(line)[0]).is_none_or(is_allowed))
}

fn members_fit(name: &str, bytes: &[u8], limit: usize) -> bool {
    let fits = |text: Vec<u8>| {
        committed(&text) == text && (text.len() <= limit || record::lines(&text).count() == 1)
    };
    Codec::of(name).is_some_and(|codec| compress::members(codec, bytes).all(fits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_official_markers_have_single_underscores() {
        let holds = |text: &str| markers_in_namespace(text.as_bytes(), Dialect::tabs(None));
        assert!(holds(
            "# a\n#_Version_#\t1\n#_checksum_md5_#\n#__mine__#\n<#>_key_#\t1\n"
        ));
        assert!(!holds("a\t1\n#_mine_#\t1\n"));
    }
}
