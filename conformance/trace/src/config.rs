//! `wireproof-trace.toml`: what a tree says about itself.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use wireproof_report::trace::{Kind, Need};

use crate::error::{self, Error};

pub(crate) const FILE_NAME: &str = "wireproof-trace.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub specs: Vec<PathBuf>,
    pub catalogues: Vec<PathBuf>,
    /// More names of documents whose sections are not ours.
    pub foreign: Vec<String>,
    #[serde(rename = "path")]
    pub paths: Vec<PathSetting>,
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
    #[serde(skip)]
    pub file: PathBuf,
    /// The folder that globs start from, as an absolute path.
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PathSetting {
    #[serde(deserialize_with = "globs")]
    globs: GlobSet,
    kind: Option<Treatment>,
    pub spec: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Treatment {
    /// As the file's name suggests.
    Auto,
    Ignore,
    As(Kind),
}

impl TryFrom<String> for Treatment {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        let kinds = Kind::ALL.iter().map(|&kind| (kind.name(), Self::As(kind)));
        let mut known = kinds.chain([("auto", Self::Auto), ("ignore", Self::Ignore)]);
        let found = known.find(|(name, _)| name.eq_ignore_ascii_case(&word));
        found
            .map(|(_, treatment)| treatment)
            .ok_or("a kind is implementation, test, vector, fuzz, doc, auto or ignore")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waiver {
    pub rules: Vec<String>,
    pub spec: Option<String>,
    #[serde(default = "every_need")]
    pub needs: Vec<Need>,
    pub reason: String,
}

fn every_need() -> Vec<Need> {
    Need::ALL.to_vec()
}

fn globs<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<GlobSet, D::Error> {
    let build = |patterns: Vec<String>| {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            // A folder stands for everything in it.
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            for pattern in [pattern, &format!("{pattern}/**")] {
                set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
            }
        }
        set.build()
    };
    build(Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Config {
    /// The nearest settings in or above `path`, within its repository.
    pub fn find(path: &Path) -> Result<Self, Error> {
        let path = path
            .canonicalize()
            .map_err(|error| Error::new("unreadable", path, error))?;
        let here = std::env::current_dir().unwrap_or_default();
        for folder in path.ancestors() {
            let file = folder.join(FILE_NAME);
            if file.is_file() {
                return Self::load(file.strip_prefix(&here).unwrap_or(&file));
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(Self::default())
    }

    pub fn load(file: &Path) -> Result<Self, Error> {
        let mut config: Self = error::parse_toml(file, &error::read(file)?)?;
        if let Some(waiver) = config
            .waivers
            .iter()
            .find(|waiver| waiver.reason.trim().is_empty())
        {
            return Err(Error::new(
                "invalid",
                file,
                format!("the waiver of {} needs a reason", waiver.rules.join(", ")),
            ));
        }
        let folder = file.parent().unwrap_or(Path::new(""));
        for path in config.specs.iter_mut().chain(&mut config.catalogues) {
            *path = folder.join(&path);
        }
        config.root = folder
            .join(".")
            .canonicalize()
            .map_err(|error| Error::new("unreadable", file, error))?;
        config.file = file.to_owned();
        Ok(config)
    }

    /// The first kind and the first specification that the settings give an absolute path.
    pub fn settings(&self, path: &Path) -> (Treatment, Option<&str>) {
        let relative = path.strip_prefix(&self.root).ok();
        let matching = || {
            self.paths
                .iter()
                .filter(|setting| relative.is_some_and(|path| setting.globs.is_match(path)))
        };
        (
            matching()
                .find_map(|setting| setting.kind)
                .unwrap_or(Treatment::Auto),
            matching().find_map(|setting| setting.spec.as_deref()),
        )
    }
}
