//! Writes catalogues and digests from the texts.

use std::path::{Path, PathBuf};

use wireproof_report::trace::RuleTrace;
use wireproof_vectors::{Catalogue, Level, Rule};

use super::{Specification, Specifications, digests};
use crate::Error;

/// A file of digests that was written.
#[derive(Debug)]
pub struct Recorded {
    /// The file.
    pub path: PathBuf,
    /// The rules of the catalogue that none of its texts holds, so that their drift cannot be seen.
    pub elsewhere: Vec<String>,
}

impl Specifications {
    pub fn update_digests(&self) -> Result<Vec<Recorded>, Error> {
        let with_texts: Vec<&Specification> = self
            .0
            .iter()
            .filter(|spec| !spec.sources.texts.is_empty())
            .collect();
        if with_texts.is_empty() || with_texts.iter().any(|spec| spec.sources.file.is_none()) {
            let message = "needs each text as --spec and its catalogue as --catalogue; --new-catalogue makes one";
            return Err(Error::new("usage", "--update-digests", message));
        }
        with_texts
            .iter()
            .filter_map(|spec| Some(spec.record(spec.sources.file.as_ref()?)))
            .collect()
    }

    pub fn new_catalogue(&self, file: &Path) -> Result<Recorded, Error> {
        let [spec] = &self.0[..] else {
            return Err(Error::new(
                "usage",
                "--new-catalogue",
                "needs the texts of one specification as --spec",
            ));
        };
        let old = spec.sources.catalogue.as_ref();
        let rule = |rule: &RuleTrace| {
            let old = old.and_then(|old| old.rule(&rule.id));
            Rule {
                id: rule.id.clone(),
                section: rule.section.clone(),
                level: rule.level.unwrap_or(Level::Must),
                roles: old.map(|old| old.roles.clone()).unwrap_or_default(),
                summary: rule.summary.clone(),
                input: rule.input,
                untestable: rule.untestable.clone(),
                steps: old.and_then(|old| old.steps),
                statements: old.map(|old| old.statements.clone()).unwrap_or_default(),
            }
        };
        let catalogue = Catalogue {
            title: spec.sources.title.clone(),
            version: old.map(|old| old.version.clone()).unwrap_or_default(),
            rules: spec.rules.iter().map(rule).collect(),
            open_points: old.map(|old| old.open_points.clone()).unwrap_or_default(),
            numberings: old.map(|old| old.numberings.clone()).unwrap_or_default(),
        };
        let text = toml::to_string(&catalogue).expect("a catalogue holds only what TOML can spell");
        // People edit catalogues, so one is never overwritten.
        wireproof_runner::files::write_new(file, text)
            .map_err(|error| Error::new("unwritable", file, error))?;
        spec.record(file)
    }
}

impl Specification {
    fn record(&self, catalogue: &Path) -> Result<Recorded, Error> {
        let digests = self.sources.updated_digests(&self.rules)?;
        let path = digests::path_beside(catalogue);
        wireproof_runner::files::write(&path, digests.to_toml())
            .map_err(|error| Error::new("unwritable", &path, error))?;
        Ok(Recorded {
            path,
            elsewhere: digests.elsewhere.into_iter().collect(),
        })
    }
}
