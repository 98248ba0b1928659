//! Tiny cargo-fuzz projects. They share one build folder, so each compiles only its own few lines.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Folder, Ran};

/// `is` hides its word from the fuzzer, so that only a seed reaches what is behind it.
const PRELUDE: &str = "#![no_main]\n#![allow(unused, unexpected_cfgs)]\nuse std::hint::black_box;\n\
    fn is(data: &[u8], word: &str) -> bool {\n\
    let sum = |bytes: &[u8]| bytes.iter().fold(7u64, |sum, &byte| (sum ^ byte as u64).wrapping_mul(1_000_003));\n\
    sum(data) == sum(word.as_bytes())\n}\n\
    libfuzzer_sys::fuzz_target!(|data: &[u8]| check(data));\n";

fn build_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("campaign")
}

/// libFuzzer, compiled once and not again for each set of flags.
static LIBFUZZER: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, built) = (Folder::new(), build_folder().join("libfuzzer"));
    folder.write("src/lib.rs", "");
    folder.write("Cargo.toml", "[package]\nname = \"engine\"\n[workspace]\n[dependencies]\nlibfuzzer-sys = \"0.4\"\n[profile.dev]\ndebug = false");
    let mut cargo = Command::new("cargo");
    cargo
        .args(["build", "--quiet", "--target-dir"])
        .arg(&built)
        .current_dir(folder.path(""));
    assert!(cargo.status().unwrap().success());
    let builds = built.join("debug/build").read_dir().unwrap();
    builds
        .map(|build| build.unwrap().path().join("out/libfuzzer.a"))
        .find(|path| path.exists())
        .unwrap()
});

/// A workspace whose member `jar/fuzz` has a target with the package's name. Its profile would
/// drop all that names a stack's frames.
pub struct Project {
    pub folder: Folder,
    name: &'static str,
}

impl Project {
    /// No two tests may share a `name`. `source` defines `fn check(data: &[u8])`.
    pub fn new(name: &'static str, source: &str) -> Self {
        let project = Self {
            folder: Folder::new(),
            name,
        };
        project.folder.write(
            "Cargo.toml",
            "[workspace]\nresolver = \"3\"\nmembers = [\"jar/fuzz\"]\n\
             [profile.dev]\ndebug = false\nstrip = true\n",
        );
        project.folder.write(
            "jar/fuzz/Cargo.toml",
            format!(
                "[package]\nname = \"{name}\"\nedition = \"2024\"\n[package.metadata]\ncargo-fuzz = true\n\
                 [dependencies]\nlibfuzzer-sys = \"0.4\"\n"
            ),
        );
        project.add_target(name, source);
        project
    }

    pub fn add_target(&self, name: &str, source: &str) {
        self.append_to_manifest(&format!("[[bin]]\nname = \"{name}\"\npath = \"{name}.rs\""));
        self.folder
            .write(&format!("jar/fuzz/{name}.rs"), format!("{PRELUDE}{source}"));
    }

    pub fn append_to_manifest(&self, lines: &str) {
        let manifest = self.folder.read("jar/fuzz/Cargo.toml");
        self.folder
            .write("jar/fuzz/Cargo.toml", format!("{manifest}{lines}\n"));
    }

    /// Changes the first target's source, and moves every line of it.
    pub fn edit(&self, from: &str, to: &str) {
        let path = format!("jar/fuzz/{}.rs", self.name);
        let source = self.folder.read(&path);
        assert!(source.contains(from));
        self.folder.write(
            &path,
            format!("// An edit.\n{}", source.replacen(from, to, 1)),
        );
    }

    pub fn seed(&self, words: &[&str]) {
        for word in words {
            self.folder
                .write(&format!("jar/fuzz/seeds/{}/{word}", self.name), word);
        }
    }

    /// `wireproof` with these arguments and no others.
    pub fn bare(&self, args: &[&str]) -> Command {
        let mut command = self.folder.command(args);
        command
            .env("CARGO_TARGET_DIR", build_folder())
            .env("CUSTOM_LIBFUZZER_PATH", &*LIBFUZZER)
            .env_remove("RUSTFLAGS");
        command
    }

    pub fn command(&self, args: &str) -> Command {
        let mut line =
            "campaign --dir jar --dev --jobs 1 --seed 1 --json report.json --junit report.xml"
                .to_owned();
        for (option, usual) in [("--time", "1"), ("--sanitizer", "none")] {
            if !args.split(' ').any(|word| word == option) {
                line += &format!(" {option} {usual}");
            }
        }
        self.bare(&Vec::from_iter(
            line.split(' ').chain(args.split_whitespace()),
        ))
    }

    pub fn run(&self, args: &str) -> Ran {
        ran(&mut self.command(args))
    }

    /// The first target in the last report.
    pub fn target(&self) -> Value {
        self.folder.json("report.json")["targets"][0].clone()
    }

    pub fn findings(&self) -> Vec<Value> {
        self.target()["findings"].as_array().unwrap().clone()
    }

    /// The ID of each finding, from its kind to its digest.
    pub fn causes(&self) -> Vec<String> {
        let cause = |finding: &Value| {
            Some(
                finding["id"]
                    .as_str()?
                    .split_once("/fuzz/")?
                    .1
                    .rsplit_once('-')?
                    .0
                    .to_owned(),
            )
        };
        self.findings()
            .iter()
            .map(|finding| cause(finding).unwrap_or(finding["id"].to_string()))
            .collect()
    }
}

pub fn ran(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}
