//! Writes catalogues and digests from the texts.

use std::io::Write;
use std::path::{Path, PathBuf};

use wireproof_report::trace::RuleTrace;
use wireproof_vectors::{Catalogue, Level, Rule};

use super::{Book, Volume, digests};
use crate::Error;

/// A file of digests that was written.
#[derive(Debug)]
pub struct Recorded {
    /// The file.
    pub path: PathBuf,
    /// The rules of the catalogue that none of its texts holds, so that their drift cannot be seen.
    pub elsewhere: Vec<String>,
}

impl Book {
    pub fn update_digests(&self) -> Result<Vec<Recorded>, Error> {
        let with_texts: Vec<&Volume> = self
            .0
            .iter()
            .filter(|volume| !volume.spec.texts.is_empty())
            .collect();
        if with_texts.is_empty() || with_texts.iter().any(|volume| volume.spec.file.is_none()) {
            let message = "needs each text as --spec and its catalogue as --catalogue; --new-catalogue makes one";
            return Err(Error::new("usage", "--update-digests", message));
        }
        with_texts
            .iter()
            .filter_map(|volume| Some(volume.record(volume.spec.file.as_ref()?)))
            .collect()
    }

    pub fn new_catalogue(&self, file: &Path) -> Result<Recorded, Error> {
        let [volume] = &self.0[..] else {
            return Err(Error::new(
                "usage",
                "--new-catalogue",
                "needs the texts of one specification as --spec",
            ));
        };
        let old = volume.spec.catalogue.as_ref();
        let rule = |rule: &RuleTrace| Rule {
            id: rule.id.clone(),
            section: rule.section.clone(),
            level: rule.level.unwrap_or(Level::Must),
            roles: old
                .and_then(|old| old.rule(&rule.id))
                .map(|old| old.roles.clone())
                .unwrap_or_default(),
            summary: rule.summary.clone(),
            input: rule.input,
            untestable: rule.untestable.clone(),
        };
        let catalogue = Catalogue {
            title: volume.spec.title.clone(),
            version: old.map(|old| old.version.clone()).unwrap_or_default(),
            rules: volume.rules.iter().map(rule).collect(),
            open_points: old.map(|old| old.open_points.clone()).unwrap_or_default(),
        };
        let text = toml::to_string(&catalogue).expect("a catalogue holds only what TOML can spell");
        // People edit catalogues, so one is never overwritten.
        let written =
            std::fs::File::create_new(file).and_then(|mut new| new.write_all(text.as_bytes()));
        written.map_err(|error| Error::new("unwritable", file, error))?;
        volume.record(file)
    }
}

impl Volume {
    fn record(&self, catalogue: &Path) -> Result<Recorded, Error> {
        let digests = self.spec.updated_digests(&self.rules)?;
        let path = digests::path_beside(catalogue);
        std::fs::write(&path, digests.to_toml())
            .map_err(|error| Error::new("unwritable", &path, error))?;
        Ok(Recorded {
            path,
            elsewhere: digests.elsewhere.into_iter().collect(),
        })
    }
}
