//! A cargo-fuzz folder, the compiler to build it with, and building it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::MetadataCommand;
use serde::Deserialize;
use wireproof_report::campaign::Problem;
use wireproof_report::visible;

use super::job;
use crate::{Sanitizer, output};

/// `[package.metadata.wireproof]`
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Options {
    on_request: Vec<String>,
    sanitizer_flags: Vec<String>,
}

pub struct Project {
    /// The fuzz folder, as the user would type it.
    pub folder: PathBuf,
    /// Where its targets are built and run, as under cargo-fuzz: the folder above it.
    pub home: PathBuf,
    pub targets: Vec<String>,
    /// The targets that run only when they are named.
    pub on_request: Vec<String>,
    pub sanitizer: Sanitizer,
    pub compiler: String,
    absolute: PathBuf,
    /// A rustup toolchain to use in place of the current one.
    toolchain: Option<String>,
    host: String,
    target_folder: PathBuf,
    /// The project's own flags for rustc under the sanitizer.
    sanitizer_flags: Vec<String>,
    dev: bool,
}

impl Project {
    pub fn open(dir: &Path, sanitizer: Option<Sanitizer>, dev: bool) -> Result<Self> {
        let dir = dir.strip_prefix(".").unwrap_or(dir);
        let folder = [dir.join("fuzz"), dir.to_owned()]
            .into_iter()
            .find(|folder| folder.join("Cargo.toml").is_file());
        let missing = || {
            let place = Path::new(".").join(dir);
            format!(
                "there is no cargo-fuzz folder in {}; name one with --dir, or make one with `cargo fuzz init`",
                place.display()
            )
        };
        let folder = folder.with_context(missing)?;
        let absolute = Path::new(".").join(&folder).canonicalize()?;
        let home = absolute.parent().unwrap_or(&absolute).to_owned();
        let ask = |words: &[&str]| ask(&home, words);

        ask(&["cargo", "fuzz", "--version"])
            .ok()
            .context("cargo-fuzz is not installed; run: cargo install --locked cargo-fuzz")?;
        let manifest = absolute.join("Cargo.toml");
        let metadata = MetadataCommand::new()
            .no_deps()
            .manifest_path(&manifest)
            .current_dir(&home)
            .exec()?;
        let package = metadata
            .packages
            .iter()
            .find(|package| {
                package.manifest_path == manifest && package.metadata["cargo-fuzz"] == true
            })
            .with_context(missing)?;
        let binaries = package.targets.iter().filter(|target| target.is_bin());

        let mut compiler = ask(&["rustc", "-vV"])?;
        let mut toolchain = None;
        if sanitizer != Some(Sanitizer::None) && !compiler.contains("-nightly") {
            let installed = ask(&["rustup", "toolchain", "list"]).unwrap_or_default();
            // The undated channel sorts after every dated one.
            toolchain = installed
                .split_whitespace()
                .filter(|name| name.starts_with("nightly"))
                .max()
                .map(String::from);
            if let Some(name) = &toolchain {
                compiler = ask(&["rustup", "run", name, "rustc", "-vV"])?;
            }
        }
        let sanitizer = match (sanitizer, compiler.contains("-nightly")) {
            (Some(Sanitizer::Address), false) => {
                bail!(
                    "the address sanitizer needs a nightly compiler; run: rustup toolchain install nightly"
                )
            }
            (Some(Sanitizer::None), _) | (None, false) => Sanitizer::None,
            (_, true) => Sanitizer::Address,
        };
        let host = compiler
            .lines()
            .find_map(|line| line.strip_prefix("host: "));
        let options = Option::<Options>::deserialize(&package.metadata["wireproof"])
            .context("cannot read [package.metadata.wireproof]")?
            .unwrap_or_default();
        Ok(Self {
            targets: binaries.map(|target| target.name.clone()).collect(),
            on_request: options.on_request,
            sanitizer_flags: options.sanitizer_flags,
            target_folder: metadata.target_directory.clone().into(),
            host: host.context("rustc names no host")?.to_owned(),
            compiler: compiler.lines().next().unwrap_or_default().to_owned(),
            folder,
            home,
            absolute,
            sanitizer,
            toolchain,
            dev,
        })
    }

    /// The dictionary named after a target, or else after its first word.
    pub fn dictionary(&self, target: &str) -> Option<PathBuf> {
        let names = [target, target.split('_').next().unwrap_or(target)];
        let paths = names.map(|name| self.absolute.join(format!("dictionaries/{name}.dict")));
        paths.into_iter().find(|path| path.is_file())
    }

    /// Each target's binary. One that an earlier build left behind never stands in for a failed one.
    pub fn build(&self, names: &[String]) -> Result<Vec<Result<PathBuf, Problem>>> {
        anstream::eprintln!(
            "building with {}, sanitizer {}",
            self.compiler,
            self.sanitizer.name()
        );
        let profile = if self.dev { "debug" } else { "release" };
        let binary = |name: &String| self.target_folder.join(&self.host).join(profile).join(name);
        // cargo-fuzz builds one target or all, and only all of them link in parallel.
        if 2 * names.len() > self.targets.len() && self.cargo_fuzz_build(None)?.is_ok() {
            return Ok(names.iter().map(|name| Ok(binary(name))).collect());
        }
        let one = |name: &String| Ok(self.cargo_fuzz_build(Some(name))?.map(|()| binary(name)));
        names.iter().map(one).collect()
    }

    fn cargo_fuzz_build(&self, target: Option<&str>) -> Result<Result<(), Problem>> {
        let mut command = job::command(if self.toolchain.is_some() {
            "rustup"
        } else {
            "cargo"
        });
        if let Some(toolchain) = &self.toolchain {
            command.args(["run", toolchain, "cargo"]);
        }
        // `--release` alone would drop the debug assertions and overflow checks.
        command
            .args([
                "fuzz",
                "build",
                if self.dev { "--dev" } else { "--release" },
                "--debug-assertions",
            ])
            .args(["--sanitizer", self.sanitizer.name(), "--target", &self.host])
            .arg("--fuzz-dir")
            .arg(&self.absolute)
            .args(target)
            .env("CARGO_TERM_COLOR", "never")
            .current_dir(&self.home);
        if self.sanitizer == Sanitizer::Address {
            // The last flag wins, so the user's own come last.
            let project = self.sanitizer_flags.join(" ");
            let user = std::env::var("RUSTFLAGS").unwrap_or_default();
            command.env("RUSTFLAGS", format!("{project} {user}"));
        }
        let spinner = output::spinner();
        let ended = job::run(command, None, |line| {
            spinner.set_message(visible::text_line(line.trim()))
        })?;
        if ended.failure.is_none() {
            return Ok(Ok(()));
        }
        let errors = ended
            .log
            .lines()
            .skip_while(|line| !line.starts_with("error"));
        let errors: Vec<&str> = errors
            .take_while(|line| !line.starts_with("Error: failed to build"))
            .collect();
        Ok(Err(Problem {
            summary: "did not build".to_owned(),
            log: if errors.is_empty() {
                ended.tail()
            } else {
                errors.join("\n")
            },
        }))
    }
}

/// The output of a quick command that has to succeed.
fn ask(folder: &Path, words: &[&str]) -> Result<String> {
    let mut command = Command::new(words[0]);
    let output = command.args(&words[1..]).current_dir(folder).output();
    let output = output.with_context(|| format!("cannot run {}", words[0]))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{}` failed:\n{}",
        words.join(" "),
        errors.trim_end()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
