//! Building targets with cargo-fuzz.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wireproof_report::campaign::Problem;
use wireproof_report::visible;
use wireproof_runner::process::interrupt;

use crate::job::{self, Ended};
use crate::project::Project;
use crate::{Sanitizer, Settings, files, progress};

/// The name of `cause/stacks.c` as a library. It lies beside each binary.
pub const STACKS: &str = "wireproof-stacks.so";

/// The problem of a program among the targets that does not hold libFuzzer.
pub const NO_TARGET: &str = "is no libFuzzer target; list it under `on-request`";

pub struct Builder<'a> {
    settings: &'a Settings,
    project: &'a Project,
    sanitizer: Sanitizer,
    flags: Vec<String>,
    target_folder: PathBuf,
    /// Links to the binaries, so that no other build can swap one while it is in use.
    stage: TempDir,
}

impl<'a> Builder<'a> {
    pub fn for_fuzzing(settings: &'a Settings, project: &'a Project) -> Result<Self> {
        let sanitizer = project.compiler.sanitizer;
        let flags = match sanitizer {
            Sanitizer::Address => project
                .options
                .sanitizer_flags
                .iter()
                .flat_map(|flags| flags.split_whitespace())
                .collect(),
            Sanitizer::None => Vec::new(),
        };
        Self::new(
            settings,
            project,
            sanitizer,
            &flags,
            project.target_folder.clone(),
        )
    }

    pub fn for_coverage(settings: &'a Settings, project: &'a Project) -> Result<Self> {
        let folder = project.target_folder.join("coverage");
        Self::new(
            settings,
            project,
            Sanitizer::None,
            &["-Cinstrument-coverage"],
            folder,
        )
    }

    fn new(
        settings: &'a Settings,
        project: &'a Project,
        sanitizer: Sanitizer,
        flags: &[&str],
        target_folder: PathBuf,
    ) -> Result<Self> {
        let stage = std::fs::create_dir_all(&target_folder)
            .and_then(|()| {
                tempfile::Builder::new()
                    .prefix("campaign-")
                    .tempdir_in(&target_folder)
            })
            .with_context(|| format!("cannot write in {}", target_folder.display()))?;
        compile_stacks(stage.path())?;
        // The last flag wins, so the user's own come last.
        let flags = flags
            .iter()
            .copied()
            .chain(project.rustflags.iter().map(String::as_str));
        let flags = flags
            .map(|flag| as_one_word(flag, &target_folder))
            .collect::<Result<_>>()?;
        Ok(Self {
            settings,
            project,
            sanitizer,
            flags,
            target_folder,
            stage,
        })
    }

    /// Each target's binary. One that an earlier build left behind never stands in for it.
    pub fn build(&self, names: &[String]) -> Result<Vec<Result<PathBuf, Problem>>> {
        // cargo-fuzz builds one target or all, and only all of them link in parallel.
        let all_built = 2 * names.len() > self.project.targets.len()
            && self.cargo_fuzz(None)?.failure.is_none();
        let mut binaries = Vec::new();
        // Cargo leaves a target with required features out of "all", and does not say so.
        for name in names {
            let is_built = all_built && self.project.targets[name].is_empty();
            binaries.push(is_built.then(|| self.stage(name)).transpose()?);
        }
        let alone = |name: &String| match self.cargo_fuzz(Some(name))? {
            Ended { failure: None, .. } => self.stage(name).map(Ok),
            ended => Ok(Err(problem(&ended))),
        };
        let binaries = names.iter().zip(binaries);
        binaries
            .map(|(name, binary)| binary.map_or_else(|| alone(name), |binary| Ok(Ok(binary))))
            .collect()
    }

    fn stage(&self, name: &str) -> Result<PathBuf> {
        let profile = if self.settings.dev {
            "debug"
        } else {
            "release"
        };
        let built = self
            .target_folder
            .join(&self.project.compiler.host)
            .join(profile)
            .join(name);
        let staged = self.stage.path().join(name);
        std::fs::hard_link(&built, &staged)
            .or_else(|_| std::fs::copy(&built, &staged).map(drop))
            .with_context(|| format!("cannot read {}", built.display()))?;
        Ok(staged)
    }

    fn cargo_fuzz(&self, target: Option<&String>) -> Result<Ended> {
        let required = target.map_or(&[][..], |name| &self.project.targets[name]);
        let mut command = self.project.compiler.command("cargo");
        // `--release` alone would drop the debug assertions and overflow checks.
        command
            .args([
                "fuzz",
                "build",
                if self.settings.dev {
                    "--dev"
                } else {
                    "--release"
                },
                "--debug-assertions",
            ])
            .args([
                "--sanitizer",
                self.sanitizer.name(),
                "--target",
                &self.project.compiler.host,
            ])
            .arg("--fuzz-dir")
            .arg(&self.project.absolute)
            .arg("--target-dir")
            .arg(&self.target_folder)
            .args(self.settings.feature_options(required))
            .args(target)
            .env("CARGO_TERM_COLOR", "never")
            // Findings are told apart by their source lines. cargo-fuzz asks for those in a release only.
            .env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only")
            .env("CARGO_PROFILE_DEV_STRIP", "false")
            .env("CARGO_PROFILE_RELEASE_STRIP", "false")
            // cargo-fuzz instruments through RUSTFLAGS, which this would override.
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .env_remove("RUSTFLAGS")
            .envs((!self.flags.is_empty()).then(|| ("RUSTFLAGS", self.flags.join(" "))));
        let spinner = progress::spinner();
        job::run(command, None, |line| {
            spinner.set_message(visible::text_line(line.trim()))
        })
    }
}

/// RUSTFLAGS is split at spaces, so a flag that holds one goes in a file for rustc to read.
fn as_one_word(flag: &str, target_folder: &Path) -> Result<String> {
    if !flag.contains(' ') {
        return Ok(flag.to_owned());
    }
    let file = files::add(
        &target_folder.join("campaign-flags"),
        "flag",
        flag.as_bytes(),
    )?;
    let word = format!("@{}", file.display());
    ensure!(
        !word.contains(' '),
        "cargo-fuzz cannot pass on the flag `{flag}`; set CARGO_TARGET_DIR to a path without a space"
    );
    Ok(word)
}

fn compile_stacks(folder: &Path) -> Result<()> {
    std::fs::write(folder.join("stacks.c"), include_str!("cause/stacks.c"))?;
    // rustc links with `cc`, so it is there.
    let mut command = job::command("cc");
    command
        .args([
            "-shared", "-fPIC", "-pthread", "stacks.c", "-o", STACKS, "-ldl",
        ])
        .current_dir(folder);
    let ended = job::run(command, None, |_| {})?;
    ensure!(
        ended.failure.is_none() || interrupt().is_some(),
        "cannot compile the helper for stack traces:\n{}",
        ended.tail()
    );
    Ok(())
}

fn problem(ended: &Ended) -> Problem {
    let errors = ended
        .log
        .lines()
        .skip_while(|line| !line.starts_with("error"));
    let errors =
        Vec::from_iter(errors.take_while(|line| !line.starts_with("Error: failed to build")));
    let says = |words: &str| errors.iter().any(|line| line.contains(words));
    let summary = if says("__sancov_gen_") || (says("sancov.") && says("discarded section")) {
        "did not build: link-time optimisation breaks fuzzing builds, so set CARGO_PROFILE_RELEASE_LTO=false"
    } else if says("__sanitizer_cov_pcs_init") {
        NO_TARGET
    } else {
        "did not build"
    };
    Problem {
        summary: summary.to_owned(),
        log: if errors.is_empty() {
            ended.tail()
        } else {
            errors.join("\n")
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_loses_the_counters_blames_link_time_optimisation() {
        let summary = |log: &str| {
            problem(&Ended {
                log: log.to_owned(),
                ..Ended::default()
            })
            .summary
        };
        let lost = "error: linking with `cc` failed\n  = note: rust-lld: error: undefined symbol: __sancov_gen_.7";
        assert!(summary(lost).contains("CARGO_PROFILE_RELEASE_LTO=false"));
        assert_eq!(summary("error: undefined symbol: inflate"), "did not build");
    }
}
