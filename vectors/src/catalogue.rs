//! The rules of a format, and the points that its text leaves open.

use std::collections::{BTreeMap, HashSet};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::{Format, Level, LoadError, Role};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/catalogue");

/// Every rule of one specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    /// The specification's name.
    pub title: String,
    /// The version of the text that the rules were taken from.
    pub version: String,
    /// The rules, in the order of the text.
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    /// Where the text leaves a choice.
    #[serde(rename = "open", default)]
    pub open_points: Vec<OpenPoint>,
    /// Other editions of the text, by name, with the rules that their clause numbers add.
    #[serde(
        rename = "numbering",
        default,
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub numberings: BTreeMap<String, Numbering>,
}

/// For each clause of an edition, the rules that it states beyond the one with its number.
pub type Numbering = BTreeMap<String, Vec<String>>;

/// What a specification says under one ID.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// A clause number with its section sign, or a tag without brackets.
    pub id: String,
    /// The section that it stands in.
    pub section: String,
    /// How strongly it binds.
    pub level: Level,
    /// Whom it binds.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// What it says, in our words.
    pub summary: String,
    /// Whether it is about input bytes, so that a fuzz target has to reach it.
    #[serde(default)]
    pub input: bool,
    /// Why no case can show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// How many numbered steps it has, which people cite as if they were clauses beneath it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// Its requirements, in the order of the text.
    #[serde(rename = "statement", default, skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<Statement>,
}

/// One sentence of a rule that requires, recommends or allows something.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    /// Its name within the rule. Cases call it `RULE/name`.
    pub name: String,
    /// How strongly it binds.
    pub level: Level,
    /// What it says, in our words.
    pub text: String,
    /// Why no case can show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
}

/// A point on which several behaviours are legal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OpenPoint {
    /// The name that cases use.
    pub id: String,
    /// The rules that leave it open.
    pub rules: Vec<String>,
    /// What is open and what is allowed.
    pub summary: String,
}

impl Catalogue {
    /// The catalogue of a format that this program knows.
    pub fn builtin(format: Format) -> &'static Self {
        format.catalogue()
    }

    /// The text of a file in the built-in catalogue folder.
    pub fn builtin_file(name: &str) -> Option<&'static str> {
        FILES.get_file(name)?.contents_utf8()
    }

    /// Reads a catalogue. `path` only names it in errors.
    pub fn parse(path: &str, text: &str) -> Result<Self, LoadError> {
        let catalogue: Self =
            toml::from_str(text).map_err(|error| LoadError::syntax(path, text, &error))?;
        let rule_ids = catalogue.rules.iter().map(|rule| &rule.id);
        let mut seen = HashSet::new();
        if let Some(id) = rule_ids
            .chain(catalogue.open_points.iter().map(|point| &point.id))
            .find(|id| !seen.insert(*id))
        {
            return Err(LoadError::new(
                "repeated-id",
                path,
                None,
                format!("{id} stands twice"),
            ));
        }
        for point in &catalogue.open_points {
            if let Some(id) = point.rules.iter().find(|id| !seen.contains(id)) {
                let message = format!("open point {} names the unknown rule {id}", point.id);
                return Err(LoadError::new("unknown-rule", path, None, message));
            }
        }
        for (name, numbering) in &catalogue.numberings {
            if let Some(id) = numbering.values().flatten().find(|id| !seen.contains(id)) {
                let message = format!("the numbering {name} names the unknown rule {id}");
                return Err(LoadError::new("unknown-rule", path, None, message));
            }
        }
        for rule in &catalogue.rules {
            let mut names = HashSet::new();
            if let Some(second) = rule.statements.iter().find(|it| !names.insert(&it.name)) {
                let message = format!("{}/{} stands twice", rule.id, second.name);
                return Err(LoadError::new("repeated-id", path, None, message));
            }
        }
        Ok(catalogue)
    }

    /// The rule with this ID.
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// The statement that a case calls `RULE/name`.
    pub fn statement(&self, id: &str) -> Option<&Statement> {
        let (rule, name) = id.split_once('/')?;
        self.rule(rule)?
            .statements
            .iter()
            .find(|it| it.name == name)
    }

    /// The open point with this ID.
    pub fn open_point(&self, id: &str) -> Option<&OpenPoint> {
        self.open_points.iter().find(|point| point.id == id)
    }
}
