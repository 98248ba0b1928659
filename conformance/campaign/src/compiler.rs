//! The Rust toolchain that builds the targets.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::Sanitizer;
use crate::job::{self, ask};

pub struct Compiler {
    pub sanitizer: Sanitizer,
    pub host: String,
    /// What `rustc -vV` says.
    about: String,
    /// A rustup toolchain to use in place of the current one.
    toolchain: Option<String>,
    /// The fuzz folder. Its own `.cargo` and `rust-toolchain.toml` count, and all those above it.
    folder: PathBuf,
}

impl Compiler {
    /// Prefers a nightly, for its sanitizer.
    pub fn choose(folder: &Path, sanitizer: Option<Sanitizer>) -> Result<Self> {
        let ask =
            |words: &[&str]| ask(Command::new(words[0]).args(&words[1..]).current_dir(folder));
        ask(&["cargo", "fuzz", "--version"])
            .ok()
            .context("cargo-fuzz is not installed; run: cargo install --locked cargo-fuzz")?;
        let mut about = ask(&["rustc", "-vV"])?;
        let mut toolchain = None;
        if sanitizer != Some(Sanitizer::None) && !about.contains("-nightly") {
            let installed = ask(&["rustup", "toolchain", "list"]).unwrap_or_default();
            // The undated channel sorts after every dated one.
            toolchain = installed
                .split_whitespace()
                .filter(|name| name.starts_with("nightly"))
                .max()
                .map(String::from);
            if let Some(name) = &toolchain {
                about = ask(&["rustup", "run", name, "rustc", "-vV"])?;
            }
        }
        let sanitizer = match (sanitizer, about.contains("-nightly")) {
            (Some(Sanitizer::Address), false) => {
                bail!(
                    "the address sanitizer needs a nightly compiler; run: rustup toolchain install nightly"
                )
            }
            (Some(Sanitizer::None), _) | (None, false) => Sanitizer::None,
            (_, true) => Sanitizer::Address,
        };
        let host = about.lines().find_map(|line| line.strip_prefix("host: "));
        Ok(Self {
            host: host.context("rustc names no host")?.to_owned(),
            folder: folder.to_owned(),
            sanitizer,
            about,
            toolchain,
        })
    }

    pub fn version(&self) -> &str {
        self.about.lines().next().unwrap_or_default()
    }

    /// A [`job::command`] for `cargo` or `rustc`.
    pub fn command(&self, tool: &str) -> Command {
        let mut command = job::command(if self.toolchain.is_some() {
            "rustup"
        } else {
            tool
        });
        if let Some(toolchain) = &self.toolchain {
            command.args(["run", toolchain, tool]);
        }
        command.current_dir(&self.folder);
        command
    }

    /// One of LLVM's tools. That of another version cannot read this compiler's profiles.
    pub fn llvm_tool(&self, name: &str) -> Result<PathBuf> {
        let version = self
            .about
            .lines()
            .find_map(|line| line.strip_prefix("LLVM version: "));
        let major = version
            .and_then(|version| version.split('.').next())
            .unwrap_or_default();
        let libraries = ask(self.command("rustc").args(["--print", "target-libdir"]))?;
        let bundled = Path::new(libraries.lines().last().unwrap_or_default()).with_file_name("bin");
        let fits = |tool: &PathBuf| {
            ask(Command::new(tool).args(["show", "--version"]))
                .is_ok_and(|about| about.contains(&format!("version {major}.")))
        };
        let candidates = [
            bundled.join(name),
            format!("{name}-{major}").into(),
            name.into(),
        ];
        candidates.into_iter().find(fits).with_context(|| {
            let toolchain = self.toolchain.iter().map(|name| format!(" --toolchain {name}"));
            format!(
                "coverage needs {name} of LLVM {major}; put it on PATH, or run: rustup component add llvm-tools{}",
                String::from_iter(toolchain)
            )
        })
    }
}
