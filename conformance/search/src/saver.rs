//! Saving findings as case files, without ever replacing one from an earlier run.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use wireproof_core::{CaseResult, Judge, Suite};
use wireproof_runner::files;
use wireproof_vectors::Case;

/// The folder of findings.
pub struct Saver<'a> {
    suite: &'a dyn Suite,
    folder: &'a Path,
    /// For each finding, the file that this run has made for it, and its number.
    own: HashMap<String, (PathBuf, usize)>,
}

impl<'a> Saver<'a> {
    /// The folder is made when the first finding is saved.
    pub fn new(suite: &'a dyn Suite, folder: &'a Path) -> Self {
        let own = HashMap::new();
        Self { suite, folder, own }
    }

    /// The file that shows a finding: an earlier one if that still does, or else a new one.
    pub(crate) fn save(
        &mut self,
        case: &Case,
        cause: &str,
        judge: &dyn Judge,
    ) -> io::Result<PathBuf> {
        let own = self.own.get(&case.id).map(|(_, number)| *number);
        let mut number = own.unwrap_or(1);
        loop {
            // The IDs in one folder have to differ.
            let id = match number {
                1 => case.id.clone(),
                _ => format!("{}-{number}", case.id),
            };
            let name = id.replacen("/fuzz/", "/", 1).replace('/', "-");
            let path = self.folder.join(format!("{name}.toml"));
            let text = Case { id, ..case.clone() }.to_toml();
            let written = match own {
                Some(_) => files::write(&path, &text),
                None => files::write_new(&path, &text),
            };
            match written {
                Ok(()) => drop(self.own.insert(case.id.clone(), (path.clone(), number))),
                Err(_) if path.symlink_metadata().is_ok() && own.is_none() => {
                    let old = std::fs::read_to_string(&path).unwrap_or_default();
                    if old != text && !self.still_fails(&old, cause, judge) {
                        number += 1;
                        continue;
                    }
                }
                Err(error) => {
                    let message = format!("cannot write {}: {error}", path.display());
                    return Err(io::Error::other(message));
                }
            }
            return Ok(path);
        }
    }

    /// Removes this run's files for what has since turned out to be part of another finding.
    pub(crate) fn keep_only(&mut self, findings: &[CaseResult]) {
        let is_gone = |id: &String, _: &mut _| findings.iter().all(|it| it.id != *id);
        for (_, (path, _)) in self.own.extract_if(is_gone) {
            let _ = std::fs::remove_file(path);
        }
    }

    fn still_fails(&self, text: &str, cause: &str, judge: &dyn Judge) -> bool {
        let cases = self.suite.parse_cases("", text).unwrap_or_default();
        cases.iter().any(|case| {
            let result = judge.judge(case).map(|it| CaseResult::new(case, it));
            result.is_ok_and(|it| it.verdict.is_finding() && it.cause() == cause)
        })
    }
}
