//! The file names of parts.

use std::cmp::Ordering;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::{Codec, Variant};

/// A part's number: hexadecimal, of any length, and compared by value.
#[derive(Clone, Debug)]
pub struct Ordinal(String);

impl Ordinal {
    /// The ordinal with these hexadecimal digits.
    pub fn parse(digits: &str) -> Option<Self> {
        let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        valid.then(|| Self(digits.to_owned()))
    }

    /// The digits as the file name has them.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The lowest ordinal after `last`, where `None` is the unnumbered part.
    pub(crate) fn after(last: Option<&Self>) -> Self {
        // Not `0`: the unnumbered part takes that name when it is rotated.
        let Some(last) = last else {
            return Self("00".into());
        };
        let head = last.0.trim_end_matches(['f', 'F']);
        let (kept, digit) = head.split_at(head.len().saturating_sub(1));
        let raised = u8::from_str_radix(digit, 16).unwrap_or(0) + 1;
        Self(format!(
            "{kept}{raised:x}{}",
            "0".repeat(last.0.len() - head.len())
        ))
    }

    /// A UUIDv7, unless that would not come after `last`.
    pub(crate) fn fresh(last: Option<&Self>) -> Self {
        let time = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis();
        let (high, low) = (
            fastrand::u16(..1 << 12),
            fastrand::u64(..1 << 62) | (1 << 63),
        );
        Self(format!("{time:012x}7{high:03x}{low:016x}")).max(Self::after(last)) // §17.6
    }

    fn value(&self) -> (usize, String) {
        let digits = self.0.trim_start_matches('0');
        (digits.len(), digits.to_ascii_lowercase())
    }
}

impl Ord for Ordinal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value().cmp(&other.value()) // §17.3
    }
}

impl PartialOrd for Ordinal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ordinal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ordinal {}

/// A path taken apart as `BASE[.ORDINAL[.rotated]][.CODEC]`. Suffixes may be in any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartName {
    /// The whole path.
    pub path: PathBuf,
    /// The path up to and including the format extension, which all parts of a store share.
    pub base: PathBuf,
    /// The variant that the extension names.
    pub variant: Variant,
    /// Whether the extension ends in `z`.
    pub strict: bool,
    /// The part's number, or `None` for the unnumbered part.
    pub ordinal: Option<Ordinal>,
    /// Whether the part is left out of the store.
    pub rotated: bool,
    /// The compression that the last suffix names.
    pub codec: Option<Codec>,
}

impl PartName {
    /// Takes a path apart, or gives `None` if it names no part.
    pub fn parse(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let mut rest = path.as_os_str().as_bytes();
        let codec = take_suffix(&mut rest, Codec::from_suffix); // §16.3
        let rotated = take_suffix(&mut rest, |text| {
            text.eq_ignore_ascii_case("rotated").then_some(())
        })
        .is_some();
        let ordinal = take_suffix(&mut rest, Ordinal::parse);
        let base = PathBuf::from(OsStr::from_bytes(rest));
        let (variant, strict) = take_suffix(&mut rest, format_of)?;
        let grammatical = ordinal.is_some() || !rotated; // §17.2
        grammatical.then(|| Self {
            path: path.to_owned(),
            base,
            variant,
            strict,
            ordinal,
            rotated,
            codec,
        })
    }

    /// The uncompressed part of the same store that has this ordinal.
    pub(crate) fn numbered(&self, ordinal: Ordinal) -> Self {
        let path = with_suffix(&self.base, ordinal.as_str());
        Self {
            path,
            ordinal: Some(ordinal),
            rotated: false,
            codec: None,
            ..self.clone()
        }
    }

    /// The last suffix as it is spelt, if it names a codec.
    pub(crate) fn codec_suffix(&self) -> Option<&str> {
        self.codec.and(self.path.extension())?.to_str()
    }

    /// Where `#_rotate_# rename` moves this part.
    pub(crate) fn rotated_path(&self) -> PathBuf {
        let ordinal = self.ordinal.as_ref().map_or("0", Ordinal::as_str); // §17.1
        let path = with_suffix(&with_suffix(&self.base, ordinal), "rotated");
        match self.codec_suffix() {
            Some(codec) => with_suffix(&path, codec), // §19.5
            None => path,
        }
    }
}

pub(crate) fn with_suffix(path: &Path, suffix: impl AsRef<OsStr>) -> PathBuf {
    OsString::from_iter([path.as_os_str(), ".".as_ref(), suffix.as_ref()]).into()
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn take_suffix<T>(name: &mut &[u8], read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let dot = memchr::memrchr(b'.', name)?;
    let meaning = read(str::from_utf8(&name[dot + 1..]).ok()?)?;
    *name = &name[..dot];
    Some(meaning)
}

/// The variant that an extension names, and whether it is strict.
pub(crate) fn format_of(extension: &str) -> Option<(Variant, bool)> {
    let extension = extension.to_ascii_lowercase();
    Variant::ALL.into_iter().find_map(|variant| {
        let lacking = variant.extension().strip_prefix(&extension)?;
        matches!(lacking, "" | "z").then_some((variant, lacking.is_empty())) // §5.2
    })
}
