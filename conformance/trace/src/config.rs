//! `wireproof-trace.toml`, and Duvet's settings: what a tree says about itself.

use std::collections::BTreeMap;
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
    /// Names of documents whose sections are not ours.
    pub foreign: Vec<String>,
    /// The edition whose clause numbers the tree cites.
    pub numbering: Option<String>,
    #[serde(rename = "path")]
    pub paths: Vec<PathSetting>,
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
    #[serde(skip)]
    pub file: PathBuf,
    /// The signs that open the settings and the words of a quotation, where Duvet is told of any.
    #[serde(skip)]
    pub quotation_styles: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PathSetting {
    #[serde(deserialize_with = "globs")]
    globs: GlobSet,
    kind: Option<Treatment>,
    pub spec: Option<String>,
    /// The folder that the globs start from, as an absolute path.
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Duvet {
    source: Vec<DuvetSource>,
    specification: Vec<DuvetSpecification>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct DuvetSource {
    pattern: String,
    r#type: Option<String>,
    #[serde(default)]
    comment_style: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct DuvetSpecification {
    #[serde(default)]
    source: PathBuf,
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
    glob_set(&Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn glob_set(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        // A folder stands for everything in it.
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        for pattern in [pattern, &format!("{pattern}/**")] {
            set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
        }
    }
    set.build()
}

/// The nearest file of this name in or above `path`, within its repository.
fn nearest(name: &str, path: &Path) -> Result<Option<PathBuf>, Error> {
    let path = path
        .canonicalize()
        .map_err(|error| Error::new("unreadable", path, error))?;
    let here = std::env::current_dir().unwrap_or_default();
    for folder in path.ancestors() {
        let file = folder.join(name);
        if file.is_file() {
            return Ok(Some(file.strip_prefix(&here).unwrap_or(&file).to_owned()));
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(None)
}

fn absolute(folder: &Path) -> Result<PathBuf, Error> {
    folder
        .join(".")
        .canonicalize()
        .map_err(|error| Error::new("unreadable", folder, error))
}

impl Config {
    /// The settings in `file` or else those nearest to `tree`, and Duvet's after them.
    pub fn find(file: Option<&Path>, tree: &Path) -> Result<Self, Error> {
        let mut config = match file {
            Some(file) => Self::load(file)?,
            None => {
                nearest(FILE_NAME, tree)?.map_or(Ok(Self::default()), |file| Self::load(&file))?
            }
        };
        if let Some(file) = nearest(".duvet/config.toml", tree)? {
            config.add_duvet(&file)?;
        }
        Ok(config)
    }

    fn add_duvet(&mut self, file: &Path) -> Result<(), Error> {
        let duvet: Duvet = error::parse_toml(file, &error::read(file)?)?;
        let root = file.ancestors().nth(2).unwrap_or(Path::new(""));
        if self.specs.is_empty() && self.catalogues.is_empty() {
            // Duvet keeps the texts that it names by an address in this folder.
            let local = duvet
                .specification
                .iter()
                .map(|it| root.join(&it.source))
                .filter(|path| path.is_file());
            let downloaded =
                Some(file.with_file_name("specifications")).filter(|path| path.is_dir());
            self.specs.extend(local.chain(downloaded));
        }
        for mut source in duvet.source {
            let mut sign = |key, usual: &str| {
                source
                    .comment_style
                    .remove(key)
                    .filter(|it| !it.is_empty())
                    .unwrap_or(usual.into())
            };
            self.quotation_styles
                .push((sign("meta", "//="), sign("content", "//#")));
            if let Some(kind) = source
                .r#type
                .and_then(|it| it.parse().ok())
                .filter(|&kind| kind != Kind::Implementation)
            {
                self.paths.push(PathSetting {
                    globs: glob_set(&[source.pattern])
                        .map_err(|error| Error::new("invalid", file, error))?,
                    kind: Some(Treatment::As(kind)),
                    spec: None,
                    root: absolute(root)?,
                });
            }
        }
        Ok(())
    }

    fn load(file: &Path) -> Result<Self, Error> {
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
        let root = absolute(folder)?;
        config
            .paths
            .iter_mut()
            .for_each(|setting| setting.root.clone_from(&root));
        config.file = file.to_owned();
        Ok(config)
    }

    /// The first kind and the first specification that the settings give an absolute path.
    pub fn settings(&self, path: &Path) -> (Treatment, Option<&str>) {
        let matching = || {
            self.paths.iter().filter(|setting| {
                path.strip_prefix(&setting.root)
                    .is_ok_and(|path| setting.globs.is_match(path))
            })
        };
        (
            matching()
                .find_map(|setting| setting.kind)
                .unwrap_or(Treatment::Auto),
            matching().find_map(|setting| setting.spec.as_deref()),
        )
    }
}
