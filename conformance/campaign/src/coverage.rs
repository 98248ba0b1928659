//! The lines of the project that a corpus reaches.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use lcov::Record;
use wireproof_report::campaign::Lines;
use wireproof_runner::process::{interrupt, scratch_dir};

use crate::cause::Origin;
use crate::compiler::Compiler;
use crate::files;
use crate::fuzzer::Fuzzer;
use crate::job::ask;

/// As many paths as fit on any command line.
const INPUTS_AT_ONCE: usize = 500;

pub struct Tools {
    profdata: PathBuf,
    cov: PathBuf,
}

impl Tools {
    pub fn find(compiler: &Compiler) -> Result<Self> {
        Ok(Self {
            profdata: compiler.llvm_tool("llvm-profdata")?,
            cov: compiler.llvm_tool("llvm-cov")?,
        })
    }

    /// Runs the inputs in `corpus` through a binary that was built for coverage.
    pub fn measure(&self, fuzzer: &Fuzzer<'_>, corpus: &Path) -> Result<Lines> {
        let (scratch, mut inputs) = (scratch_dir()?, files::list(corpus)?);
        // libFuzzer runs the empty input too, and keeps no file of it.
        inputs.push(files::add(scratch.path(), "empty", b"")?);
        let (profiles, merged) = (scratch.path().join("raw"), scratch.path().join("merged"));
        for batch in inputs.chunks(INPUTS_AT_ONCE) {
            run_what_passes(fuzzer, batch, &profiles)?;
        }
        if !profiles.exists() {
            bail!("none of its {} inputs ran to the end", inputs.len());
        }
        ask(Command::new(&self.profdata)
            .args(["merge", "--sparse", "--output"])
            .args([&merged, &profiles]))?;
        let mut export = Command::new(&self.cov);
        export
            .args([
                "export",
                "--format=lcov",
                "--skip-functions",
                "--instr-profile",
            ])
            .args([&merged, &fuzzer.binary]);

        let (project, here) = (fuzzer.project, std::env::current_dir()?);
        let (mut lines, mut file) = (Lines::default(), None);
        for record in lcov::Reader::new(ask(&mut export)?.as_bytes()) {
            match (record?, &file) {
                (Record::SourceFile { path }, _) => {
                    let is_own = project.sources.origin_of_file(&path) == Origin::Own;
                    file = is_own.then(|| {
                        path.strip_prefix(&here)
                            .unwrap_or(&path)
                            .display()
                            .to_string()
                    });
                }
                (Record::LineData { line, count, .. }, Some(file)) => {
                    lines.count(file, line, count)
                }
                _ => {}
            }
        }
        Ok(lines)
    }
}

/// A process that dies writes no counts, so its inputs run again in halves, down to the one that fails.
fn run_what_passes(fuzzer: &Fuzzer<'_>, inputs: &[PathBuf], profiles: &Path) -> Result<()> {
    if interrupt().is_none()
        && fuzzer.profile(inputs, profiles)?.failure.is_some()
        && inputs.len() > 1
    {
        for half in inputs.chunks(inputs.len().div_ceil(2)) {
            run_what_passes(fuzzer, half, profiles)?;
        }
    }
    Ok(())
}
