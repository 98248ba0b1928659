//! The files that a scenario makes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BytesOr, Feature, check_name};
use wireproof_vectors::Bytes;

/// A file: its text, compressed if its name says so, or a fuller description.
pub type File = BytesOr<FileSpec>;

impl File {
    /// A file of just these bytes, whatever its name.
    pub fn raw(bytes: &[u8]) -> Self {
        let raw = Some(Bytes::hex(bytes));
        Self::Table(FileSpec {
            raw,
            ..FileSpec::default()
        })
    }
}

/// A member of a compressed file: its text, or a fuller description.
pub type Member = BytesOr<MemberSpec>;

/// One kind of file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileSpec {
    /// Text, compressed if the name says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Bytes>,
    /// Bytes that are stored as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Bytes>,
    /// Compressed members.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<Vec<Member>>,
    /// A folder.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dir: bool,
    /// A symbolic link to this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symlink: Option<String>,
    /// Another name for this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hardlink: Option<String>,
    /// The codec, where the name's suffix is not to decide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codec: Option<Codec>,
    /// Permissions, in octal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
}

/// A member that is damaged, or bytes between members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemberSpec {
    /// What it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Bytes>,
    /// Bytes that are stored as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Bytes>,
    /// How many compressed bytes are missing from its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<usize>,
    /// How many compressed bytes are left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<usize>,
    /// Where it is damaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrupt: Option<Corruption>,
}

/// The damaged piece of a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Corruption {
    /// The check value: the text decodes, and then fails.
    Check,
    /// The start of the compressed data: nothing decodes.
    Body,
}

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Codec {
    /// `.gz`, `.gzip`
    Gzip,
    /// `.bz2`, `.bzip2`
    Bzip2,
    /// `.xz`, `.lzma`
    Xz,
    /// The container that came before xz.
    Lzma,
    /// `.zst`, `.zstd`
    Zstd,
}

impl Codec {
    /// The four codecs of the text, each with its usual suffix.
    pub const MAIN: [(&str, Self); 4] = *Self::SUFFIXES.first_chunk().unwrap();

    /// Every suffix, without its dot.
    pub const SUFFIXES: [(&str, Self); 8] = [
        ("gz", Self::Gzip),
        ("bz2", Self::Bzip2),
        ("xz", Self::Xz),
        ("zst", Self::Zstd),
        ("gzip", Self::Gzip),
        ("bzip2", Self::Bzip2),
        ("lzma", Self::Xz),
        ("zstd", Self::Zstd),
    ];

    /// The codec of a file name, or of a bare suffix.
    pub fn of(name: &str) -> Option<Self> {
        let last = name.rsplit('.').next()?;
        Self::SUFFIXES
            .iter()
            .find(|(suffix, _)| suffix.eq_ignore_ascii_case(last))
            .map(|&(_, codec)| codec)
    }

    /// The feature that a tool needs for it.
    pub fn feature(self) -> Feature {
        match self {
            Self::Gzip => Feature::Gzip,
            Self::Bzip2 => Feature::Bzip2,
            Self::Xz | Self::Lzma => Feature::Xz,
            Self::Zstd => Feature::Zstd,
        }
    }
}

pub(super) fn validate_all(files: &BTreeMap<String, File>) -> Result<(), String> {
    files
        .iter()
        .try_for_each(|(name, file)| check_name(name).and_then(|()| validate(file)))
}

pub(super) fn validate(file: &File) -> Result<(), String> {
    let File::Table(spec) = file else {
        return Ok(());
    };
    let links = [&spec.symlink, &spec.hardlink];
    let contents = [
        spec.text.is_some(),
        spec.raw.is_some(),
        spec.members.is_some(),
        spec.dir,
    ];
    if contents
        .into_iter()
        .chain(links.map(Option::is_some))
        .filter(|&given| given)
        .count()
        != 1
    {
        return Err(
            "a file is one of `text`, `raw`, `members`, `dir`, `symlink` and `hardlink`".into(),
        );
    }
    if spec
        .mode
        .as_ref()
        .is_some_and(|mode| !u32::from_str_radix(mode, 8).is_ok_and(|bits| bits <= 0o777))
    {
        return Err("`mode` is three octal digits".into());
    }
    let is_unclear = |member: &Member| matches!(member, Member::Table(spec) if spec.text.is_some() == spec.raw.is_some());
    if spec.members.iter().flatten().any(is_unclear) {
        return Err("a member has either `text` or `raw`".into());
    }
    links
        .into_iter()
        .flatten()
        .try_for_each(|target| check_name(target))
}
