//! Whose code a frame is in, and what to call it there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::statement::{Place, Position, Statements};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: String,
    /// None without debug information.
    pub file: Option<PathBuf>,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The standard library, the sanitizer or libFuzzer.
    Runtime,
    Dependency,
    Own,
}

/// How exactly a frame is named. Only a panic's column holds in every build.
#[derive(Clone, Copy)]
pub enum Grain {
    Function,
    Statement,
    Word,
}

pub struct Sources {
    pub home: PathBuf,
    /// What the compiler's relative paths start from.
    workspace: PathBuf,
    target_folder: PathBuf,
    parsed: Mutex<HashMap<PathBuf, Option<Statements>>>,
}

impl Sources {
    pub fn new(home: &Path, workspace: &Path, target_folder: &Path) -> Self {
        Self {
            home: home.to_owned(),
            workspace: workspace.to_owned(),
            target_folder: target_folder.to_owned(),
            parsed: Mutex::default(),
        }
    }

    pub fn origin_of_file(&self, file: &Path) -> Origin {
        let holds = |parts: &[&str]| {
            parts
                .iter()
                .any(|part| file.to_string_lossy().contains(part))
        };
        let is_std = [
            "/rustc",
            "/rust/deps",
            "library/core",
            "library/alloc",
            "library/std",
        ];
        if is_std.iter().any(|root| file.starts_with(root))
            || holds(&[
                "/rustlib/src/",
                "/compiler-rt/",
                "/libfuzzer-sys",
                "/include/c++/",
            ])
        {
            Origin::Runtime
        } else if holds(&["/registry/src/", "/git/checkouts/"])
            || file.starts_with(&self.target_folder)
        {
            Origin::Dependency
        } else {
            Origin::Own
        }
    }

    pub fn origin(&self, frame: &Frame) -> Origin {
        let path = frame.function.trim_start_matches(['<', '&']);
        let is_runtime = ["std::", "core::", "alloc::", "libfuzzer_sys::", "__"]
            .iter()
            .any(|name| path.starts_with(name));
        match &frame.file {
            Some(file) => self.origin_of_file(file),
            None if is_runtime || !path.contains("::") => Origin::Runtime,
            None => Origin::Own,
        }
    }

    /// A name that holds in any checkout, and with any compiler.
    pub fn name(&self, frame: &Frame, grain: Grain) -> String {
        let Some(file) = frame.file.as_ref().map(|file| self.workspace.join(file)) else {
            return frame.function.clone();
        };
        let label: PathBuf = match self.origin_of_file(&file) {
            Origin::Own => self
                .home
                .ancestors()
                .find_map(|above| file.strip_prefix(above).ok())
                .unwrap_or(&file)
                .into(),
            // The folders above hold a version or a hash.
            _ => file.file_name().unwrap_or_default().into(),
        };
        let label = label.display();
        match (self.place(&file, frame.position), grain) {
            (None, Grain::Word) => format!("{label} {:?}", frame.position),
            (None, _) => format!("{label} {}", frame.function),
            (Some(place), Grain::Function) => format!("{label} {}", place.scope),
            (Some(place), Grain::Statement) => {
                format!("{label} {}{}", place.scope, place.statement)
            }
            (Some(place), Grain::Word) => {
                format!("{label} {}{} {}", place.scope, place.statement, place.word)
            }
        }
    }

    fn place(&self, file: &Path, position: Position) -> Option<Place> {
        file.extension().filter(|&extension| extension == "rs")?;
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let parse = || Statements::parse(&std::fs::read_to_string(file).ok()?);
        parsed
            .entry(file.to_owned())
            .or_insert_with(parse)
            .as_ref()?
            .at(position)
    }
}
