//! The body of a TSVZ case: files, steps and what each must give. `docs/contributing/cases-tsvz.md` is the reference.

mod expect;
mod file;
mod handler;
mod step;
mod trial;

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

pub use expect::{
    Alternative, Cell, Check, Expect, Marker, Pattern, Rows, Status, Text, TextMatch,
};
pub use file::{Codec, Corruption, File, FileSpec, Member, MemberSpec};
pub use handler::{Control, Decoy, Inspection, Race};
pub use step::{Lock, Step};
pub use trial::{Layout, Method, Trial, Users};

use wireproof_vectors::{Bytes, Draft};

/// The store's name where a scenario gives none.
pub const DEFAULT_STORE: &str = "s.tsvz";

/// Files to start from, steps to take, and what a closing `read` gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// The store's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store: Option<String>,
    /// The only draft that asks for this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    /// Optional features without which the case is skipped, beside the codecs of its files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Feature>,
    /// The other forms to run it in; `None` leaves that to its class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub families: Option<Vec<Family>>,
    /// The file at the store's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<File>,
    /// More files, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, File>,
    /// Whether the tool's handler is started before the first step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub served: bool,
    /// Whether its `should` binds only a tool that forwards operations to a handler.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_client: bool,
    /// What is done, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// What a closing `read` must give.
    #[serde(flatten)]
    pub expect: Expect,
    /// Its allowed outcomes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub either: Vec<Alternative>,
    /// What it should give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub should: Option<Expect>,
}

/// Something that a tool may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each is named as the specification names it")]
pub enum Feature {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
    Crc32,
    Crc32c,
    Sha256,
    Blake3,
    FileFirst,
    Handler,
}

impl Feature {
    /// Every feature, with its name in cases and on the command line.
    pub const ALL: [(Self, &str); 10] = [
        (Self::Gzip, "gzip"),
        (Self::Bzip2, "bzip2"),
        (Self::Xz, "xz"),
        (Self::Zstd, "zstd"),
        (Self::Crc32, "crc32"),
        (Self::Crc32c, "crc32c"),
        (Self::Sha256, "sha256"),
        (Self::Blake3, "blake3"),
        (Self::FileFirst, "file-first"),
        (Self::Handler, "handler"),
    ];

    /// Its name in cases and on the command line.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// A way to run one case in many forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// With each delimiter.
    Variants,
    /// In each codec.
    Codecs,
    /// With the log split into parts.
    Parts,
    /// With the log cut at every byte, then read, appended to and read again.
    Cuts,
    /// The same, cutting the bytes of a compressed log that has a member for each line.
    MemberCuts,
}

/// Plain bytes, or a table that says more.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum BytesOr<T> {
    /// The short form.
    Bytes(Bytes),
    /// The long form.
    Table(T),
}

impl<T> From<&str> for BytesOr<T> {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl<T> From<&[u8]> for BytesOr<T> {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.into())
    }
}

// A derived untagged reader would hide which field is misspelt.
impl<'de, T: DeserializeOwned> Deserialize<'de> for BytesOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        let spells_bytes =
            |key: &String| matches!(key.as_str(), "hex" | "repeat" | "numbered" | "nest");
        let is_table = value
            .as_object()
            .is_some_and(|table| !table.keys().any(spells_bytes));
        let read = if is_table {
            T::deserialize(value).map(Self::Table)
        } else {
            Bytes::deserialize(value).map(Self::Bytes)
        };
        read.map_err(D::Error::custom)
    }
}

/// A case may only touch its own folder.
fn check_name(name: &str) -> Result<(), String> {
    let inside = name.strip_prefix("$DIR/").unwrap_or(name);
    if inside.is_empty()
        || inside.starts_with('/')
        || inside.contains("$DIR")
        || inside.split('/').any(|part| part == "..")
    {
        return Err(format!("{name:?} is not a name inside the case's folder"));
    }
    Ok(())
}

impl Scenario {
    /// The store's name.
    pub fn store(&self) -> &str {
        self.store.as_deref().unwrap_or(DEFAULT_STORE)
    }

    /// The closing `read`, if the scenario expects anything of one.
    pub fn closing_read(&self) -> Option<Step> {
        let wanted =
            self.expect != Expect::default() || !self.either.is_empty() || self.should.is_some();
        wanted.then(|| Step {
            expect: self.expect.clone(),
            either: self.either.clone(),
            should: self.should.clone(),
            ..Step::op(["read"])
        })
    }

    /// Refuses a scenario that could not be run, or would judge nothing.
    pub fn validate(&self) -> Result<(), String> {
        check_name(self.store())?;
        self.log.iter().try_for_each(file::validate)?;
        file::validate_all(&self.files)?;
        let closing = self.closing_read();
        if closing.is_none() && !self.steps.iter().any(Step::acts) {
            return Err("the case never runs the tool: give `rows` or a step".into());
        }
        for (index, step) in self.steps.iter().enumerate() {
            step.validate()
                .map_err(|message| format!("step {}: {message}", index + 1))?;
        }
        closing.iter().try_for_each(Step::validate)?;

        let has = |family| self.families.iter().flatten().any(|&given| given == family);
        let plain_log = matches!(self.log, Some(File::Bytes(_)));
        if has(Family::Parts) && !plain_log {
            return Err("the `parts` family needs a `log` of plain bytes".into());
        }
        if (has(Family::Cuts) || has(Family::MemberCuts))
            && !(plain_log && self.steps.is_empty() && self.files.is_empty())
        {
            return Err(
                "a cut family takes a `log` of plain bytes, and no steps or other files".into(),
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_bytes_can_stand_for_a_file() {
        let file: File = serde_json::from_str(r#"{"numbered": "k@ ", "times": 2}"#).unwrap();
        assert!(matches!(file, File::Bytes(bytes) if bytes.to_vec() == b"k0 k1 "));
    }
}
