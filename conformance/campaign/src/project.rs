//! A cargo-fuzz folder, as Cargo sees it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_config2::Config;
use cargo_metadata::MetadataCommand;
use serde::Deserialize;

use crate::Sanitizer;
use crate::cause::Sources;
use crate::compiler::Compiler;

/// `[package.metadata.wireproof]`
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The targets that run only when they are named.
    pub on_request: Vec<String>,
    /// Flags for rustc under the sanitizer.
    pub sanitizer_flags: Vec<String>,
    /// Whether the targets are those that [`crate::Settings::presets`] knows by these names.
    pub presets: bool,
}

pub struct Project {
    /// The fuzz folder, as the user would type it.
    pub folder: PathBuf,
    pub absolute: PathBuf,
    /// Where its targets run, as under cargo-fuzz: the folder above it.
    pub home: PathBuf,
    pub target_folder: PathBuf,
    /// Each target, with its `required-features`.
    pub targets: BTreeMap<String, Vec<String>>,
    pub options: Options,
    pub compiler: Compiler,
    /// What Cargo would give rustc, from the environment or from `.cargo/config.toml`.
    pub rustflags: Vec<String>,
    /// What `cargo run` would add to a target's environment.
    pub environment: BTreeMap<String, OsString>,
    pub sources: Sources,
}

/// The fuzz folder in or at `dir`.
pub fn folder(dir: &Path) -> Result<PathBuf> {
    let plain = dir.strip_prefix(".").unwrap_or(dir);
    [plain.join("fuzz"), plain.to_owned()]
        .into_iter()
        .find(|folder| folder.join("Cargo.toml").is_file())
        .with_context(|| missing(dir))
}

fn missing(dir: &Path) -> String {
    format!(
        "there is no cargo-fuzz folder in {}; name one with --dir, or make one with `cargo fuzz init`",
        dir.display()
    )
}

impl Project {
    pub fn open(dir: &Path, sanitizer: Option<Sanitizer>) -> Result<Self> {
        let folder = folder(dir)?;
        let absolute = Path::new(".").join(&folder).canonicalize()?;
        let home = absolute.parent().unwrap_or(&absolute).to_owned();
        let compiler = Compiler::choose(&absolute, sanitizer)?;

        let manifest = absolute.join("Cargo.toml");
        let metadata = MetadataCommand::new()
            .cargo_path("cargo")
            .no_deps()
            .manifest_path(&manifest)
            .current_dir(&absolute)
            .exec()?;
        let package = metadata
            .packages
            .iter()
            .find(|package| {
                package.manifest_path == manifest && package.metadata["cargo-fuzz"] == true
            })
            .with_context(|| missing(dir))?;
        let binaries = package.targets.iter().filter(|target| target.is_bin());
        let options = Option::<Options>::deserialize(&package.metadata["wireproof"])
            .context("cannot read [package.metadata.wireproof]")?;

        let config = Config::load_with_cwd(&absolute)?;
        let rustflags = config.rustflags(compiler.host.as_str())?;
        let configured = config
            .env
            .into_iter()
            .filter(|(name, entry)| entry.force || std::env::var_os(name).is_none())
            .map(|(name, entry)| (name, entry.value));
        let cargos = [
            ("CARGO_MANIFEST_DIR", absolute.clone().into()),
            ("CARGO_MANIFEST_PATH", manifest.into()),
            ("CARGO_PKG_NAME", package.name.to_string().into()),
            ("CARGO_PKG_VERSION", package.version.to_string().into()),
        ];
        let target_folder = PathBuf::from(&metadata.target_directory);
        Ok(Self {
            targets: binaries
                .map(|target| (target.name.clone(), target.required_features.clone()))
                .collect(),
            options: options.unwrap_or_default(),
            rustflags: rustflags.map(|flags| flags.flags).unwrap_or_default(),
            environment: configured
                .chain(cargos.map(|(name, value)| (name.to_owned(), value)))
                .collect(),
            sources: Sources::new(&home, metadata.workspace_root.as_std_path(), &target_folder),
            folder,
            absolute,
            home,
            target_folder,
            compiler,
        })
    }

    /// A variable as a target would see it under `cargo run`.
    pub fn variable(&self, name: &str) -> String {
        let value = self
            .environment
            .get(name)
            .cloned()
            .or_else(|| std::env::var_os(name));
        value.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The dictionary named after a target, or else after its first word.
    pub fn dictionary(&self, target: &str) -> Option<PathBuf> {
        let names = [target, target.split('_').next().unwrap_or(target)];
        let paths = names.map(|name| self.absolute.join(format!("dictionaries/{name}.dict")));
        paths.into_iter().find(|path| path.is_file())
    }
}
