//! Running the binary in a scratch folder.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const WIREPROOF: &str = env!("CARGO_BIN_EXE_wireproof");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Builds a subject of `conformance/selftest` under its own name, with this C compiler.
    pub fn build_selftest(&self, name: &str, compiler: &str) {
        let script = format!("{}/../selftest/{name}/build", env!("CARGO_MANIFEST_DIR"));
        let mut build = Command::new(script);
        let built = build
            .arg(self.path(name))
            .env("CC", compiler)
            .output()
            .unwrap();
        assert!(built.status.success(), "{built:?}");
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(WIREPROOF);
        command
            .args(args)
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env_remove("GITHUB_STEP_SUMMARY")
            .env_remove("GITHUB_ACTIONS");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, b"")
    }

    pub fn run_with_input(&self, args: &[&str], input: &[u8]) -> Ran {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        let output = self.command(args).stdin(file).output().unwrap();
        Ran {
            status: output.status.code().expect("wireproof died of a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    /// Asserts the status, and that standard output or error holds `text`.
    #[track_caller]
    pub fn expect(&self, status: i32, text: &str) -> &Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.status == status && found,
            "expected status {status} and {text:?}, got {}\n{}{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }
}
