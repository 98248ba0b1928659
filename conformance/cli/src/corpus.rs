//! The options that choose cases.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use wireproof_core::Suite;
use wireproof_runner::Selection;
use wireproof_vectors::{Case, Class, Format, Level, LoadError, load_cases};

use crate::exit::usage;
use crate::suites;

#[derive(clap::Args)]
#[command(next_help_heading = "Cases")]
pub struct CorpusArgs {
    /// Take the cases from this file or folder, not from the built-in corpus
    #[arg(long, value_name = "DIR")]
    pub vectors: Option<PathBuf>,
    /// Only the cases whose ID matches, such as 'tsvz/framing/*' (repeatable)
    #[arg(long = "case", value_name = "GLOB")]
    ids: Vec<String>,
    /// Only the cases that test a rule, such as 4.3, 12 or 'TDBIN-COL-*' (repeatable)
    #[arg(long = "rule", value_name = "GLOB", value_delimiter = ',')]
    rules: Vec<String>,
    /// Only these classes: reader, writer, cli, handler, layout2, durability
    #[arg(long = "class", value_name = "CLASS", value_delimiter = ',')]
    classes: Vec<Class>,
    /// Only these levels: must, should
    #[arg(long = "level", value_name = "LEVEL", value_delimiter = ',')]
    levels: Vec<Level>,
}

/// The built-in cases of one format, or of all.
pub fn builtin(format: Option<Format>) -> Result<Vec<Case>> {
    gather(format, |suite| suite.cases())
}

/// Those of them whose text holds any of `words`.
pub fn builtin_with(format: Option<Format>, words: &[&str]) -> Result<Vec<Case>> {
    gather(format, |suite| suite.cases_with(words))
}

fn gather(
    format: Option<Format>,
    load: impl Fn(&dyn Suite) -> Result<Vec<Case>, LoadError>,
) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for &suite in suites::all() {
        if format.is_none_or(|format| format == suite.format()) {
            cases.extend(load(suite)?);
        }
    }
    Ok(cases)
}

impl CorpusArgs {
    /// The cases that the filters may choose from. A rerun names its case, and should not wait for the rest.
    pub fn candidates(&self, format: Option<Format>) -> Result<Vec<Case>> {
        let is_plain = |id: &String| {
            id.bytes()
                .all(|it| matches!(it, b'a'..=b'z' | b'-'..=b'9' | b'_'))
        };
        let names_cases = !self.ids.is_empty() && self.ids.iter().all(is_plain);
        if names_cases && self.vectors.is_none() && self.rules.is_empty() {
            let words = Vec::from_iter(self.ids.iter().map(|id| id.trim_end_matches('/')));
            return builtin_with(format, &words);
        }
        self.load(format)
    }

    /// Every case of one format, or of all, before the filters.
    pub fn load(&self, format: Option<Format>) -> Result<Vec<Case>> {
        let Some(path) = &self.vectors else {
            return builtin(format);
        };
        let mut cases = load_cases(path, &|format, fields, is_open| {
            suites::of(format).read_body(fields, is_open)
        })?;
        cases.retain(|case| format.is_none_or(|format| case.format == format));
        ensure!(
            !cases.is_empty(),
            "{} holds no {}case",
            path.display(),
            format
                .map(|format| format!("{format} "))
                .unwrap_or_default()
        );
        Ok(cases)
    }

    pub fn select<'a>(&self, cases: &'a [Case]) -> Result<Vec<&'a Case>> {
        let selection = Selection {
            ids: self.ids.clone(),
            rules: self.rules.clone(),
            classes: self.classes.clone(),
            levels: self.levels.clone(),
        };
        selection.apply(cases).map_err(usage)
    }
}
