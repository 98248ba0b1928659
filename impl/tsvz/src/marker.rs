//! Marker lines and the state that they set.

use std::sync::Arc;

use crate::dialect::line_end;
use crate::{Dialect, Draft};

pub(crate) const VERSION: &str = "#_version_#";
pub(crate) const DEFAULTS: &str = "#_defaults_#";
pub(crate) const STRIP: &str = "#_strip_trailing_whites_#";
pub(crate) const FILL: &str = "#_fill_empty_with_default_#";
const RETURN_DEFAULTS: &str = "#_return_defaults_when_missing_#";
const ROTATE: &str = "#_rotate_#";
const WRITE_ACK: &str = "#_write_ack_#";
const ON_CORRUPTION: &str = "#_on_corruption_#";
const MEMBER_SIZE: &str = "#_member_size_#";
pub(crate) const SNAPSHOT: &str = "#_snapshot_#";

/// Opens a part that stands in for a store while another part is rewritten.
pub(crate) const GUARD: &str = "#__wireproof_guard__#"; // §12.2.2

// The first spelling of a value is the one that is written. [TSVZ-REV-VALUE-FORMS]
const BOOLEANS: [(&str, bool); 8] = [
    ("true", true),
    ("yes", true),
    ("on", true),
    ("1", true),
    ("false", false),
    ("no", false),
    ("off", false),
    ("0", false),
];
const ROTATIONS: [(&str, Rotate); 3] = [
    ("keep", Rotate::Keep),
    ("rename", Rotate::Rename),
    ("delete", Rotate::Delete),
];
const ACKNOWLEDGEMENTS: [(&str, bool); 2] = [("memory", false), ("disk", true)];
const POLICIES: [(&str, OnCorruption); 3] = [
    ("recover", OnCorruption::Recover),
    ("skip", OnCorruption::Skip),
    ("stop", OnCorruption::Stop),
];

/// What becomes of the parts that a snapshot supersedes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rotate {
    /// They stay.
    Keep,
    /// They get `.rotated` in their names.
    Rename,
    /// They are removed.
    Delete,
}

impl Rotate {
    /// The action called `keep`, `rename` or `delete`.
    pub fn from_name(name: &str) -> Option<Self> {
        meaning(&ROTATIONS, name)
    }
}

/// What damage does to a read under the revised draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnCorruption {
    /// Use what can be read of it.
    Recover,
    /// Use none of it.
    Skip,
    /// Read no further.
    Stop,
}

/// The default of each value column, without trailing empty ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Defaults(Option<(Dialect, Arc<str>)>);

impl Defaults {
    /// Whether every default is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The decoded values.
    pub fn to_vec(&self) -> Vec<String> {
        let fields = self.0.iter().map(|(dialect, cells)| dialect.fields(cells));
        fields.flatten().skip(1).collect()
    }

    /// The encoded values, each after a delimiter.
    pub(crate) fn cells(&self) -> &str {
        self.0.as_ref().map_or("", |(_, cells)| cells)
    }
}

/// The state that markers have set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Markers {
    /// The declared version in decimal. Only version 1 exists, so it is always the effective one.
    pub version: String,
    /// What absent cells read as.
    pub defaults: Defaults,
    /// Whether fields lose trailing spaces and tabs.
    pub strip: bool,
    /// Whether an empty cell takes its column's default.
    pub fill: bool,
    /// Whether a missing key reads as the defaults.
    pub return_defaults: bool,
    /// What a snapshot does with the parts before it.
    pub rotate: Rotate,
    /// Whether a handler syncs before it acknowledges.
    pub ack_on_disk: bool,
    /// What damage does.
    pub on_corruption: OnCorruption,
    /// The most uncompressed bytes that a member should hold.
    pub member_size: usize,
}

impl Default for Markers {
    fn default() -> Self {
        Self {
            version: "1".into(), // §6.4 §12.4
            defaults: Defaults::default(),
            strip: true, // §10.3
            fill: false,
            return_defaults: true,
            rotate: Rotate::Keep,
            ack_on_disk: false,
            on_corruption: OnCorruption::Recover,
            member_size: 1 << 20,
        }
    }
}

impl Markers {
    /// Applies a marker line, and tells whether its key is a known one. `None` means that the
    /// value is invalid, and the state is as it was.
    pub(crate) fn apply(&mut self, line: &str, dialect: Dialect) -> Option<bool> {
        let (key, cells) = dialect.cut(line);
        let value = &first_value(line, dialect);
        let built_in = Self::default();
        let added = dialect.draft.keeps_added_markers();
        // Version 1 is all that is implemented and later ones only add, so the declared version
        // switches no marker on or off. §6.2 §6.3
        match key.to_ascii_lowercase().as_str() {
            VERSION => {
                self.version = parse(value, built_in.version, |text| {
                    positive(text).map(Into::into)
                })?
            }
            DEFAULTS => {
                let mut text = String::new();
                dialect.respell(cells, dialect, false, &mut text);
                let kept = text.trim_end_matches(dialect.delimiter);
                self.defaults = Defaults((!kept.is_empty()).then(|| (dialect, kept.into()))); // §14.1
            }
            STRIP => self.strip = choose(&BOOLEANS, value, built_in.strip)?,
            FILL => self.fill = choose(&BOOLEANS, value, built_in.fill)?,
            RETURN_DEFAULTS => {
                self.return_defaults = choose(&BOOLEANS, value, built_in.return_defaults)?
            }
            // Replay never looks at the two advisory markers. §12.4.3
            ROTATE => self.rotate = choose(&ROTATIONS, value, built_in.rotate)?,
            WRITE_ACK => self.ack_on_disk = choose(&ACKNOWLEDGEMENTS, value, built_in.ack_on_disk)?,
            ON_CORRUPTION if added => {
                self.on_corruption = choose(&POLICIES, value, built_in.on_corruption)?
            }
            MEMBER_SIZE if added => {
                let size = |text: &str| Some(positive(text)?.parse().unwrap_or(usize::MAX));
                self.member_size = parse(value, built_in.member_size, size)?;
            }
            _ => return Some(false), // §12.3.1
        }
        Some(true)
    }

    /// The key that a row appended under this state would have, if this is its first field.
    pub(crate) fn key_as_written<'a>(&self, key: &'a str, dialect: Dialect) -> &'a str {
        if self.strip {
            dialect.stripped(key)
        } else {
            key
        }
    }

    /// Appends the lines that turn the state `from` into this one, defaults last. From an
    /// unknown state, that is every marker.
    pub(crate) fn push_changes(&self, from: Option<&Self>, dialect: Dialect, text: &mut String) {
        let before = from.map(|from| from.settings(dialect.draft));
        for setting in self.settings(dialect.draft) {
            if before
                .as_ref()
                .is_none_or(|before| !before.contains(&setting))
            {
                dialect.push_marker(setting.0, [setting.1], text);
            }
        }
        if from.is_none_or(|from| from.defaults != self.defaults) {
            let cells = self.defaults.cells();
            text.extend([DEFAULTS, cells, line_end(cells)]);
        }
    }

    fn settings(&self, draft: Draft) -> Vec<(&'static str, String)> {
        let mut settings = vec![
            (VERSION, self.version.clone()),
            (STRIP, spelling(&BOOLEANS, self.strip)),
            (FILL, spelling(&BOOLEANS, self.fill)),
            (RETURN_DEFAULTS, spelling(&BOOLEANS, self.return_defaults)),
            (ROTATE, spelling(&ROTATIONS, self.rotate)),
            (WRITE_ACK, spelling(&ACKNOWLEDGEMENTS, self.ack_on_disk)),
        ];
        if draft.keeps_added_markers() {
            settings.push((ON_CORRUPTION, spelling(&POLICIES, self.on_corruption)));
            settings.push((MEMBER_SIZE, self.member_size.to_string()));
        }
        settings
    }
}

/// Whether a raw first field has the shape of a marker key, official or custom.
pub(crate) fn is_reserved(field: &str) -> bool {
    let name = field
        .strip_prefix("#_")
        .and_then(|rest| rest.strip_suffix("_#"));
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'); // §12.2.3
    name.is_some_and(|name| !name.is_empty() && name.bytes().all(allowed)) // §12.2.1
}

/// The decoded first value of a marker line, or nothing.
pub(crate) fn first_value(line: &str, dialect: Dialect) -> String {
    let value = dialect.split(line).nth(1).unwrap_or_default();
    dialect.decode(&value).into_owned()
}

fn parse<T>(value: &str, built_in: T, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    if value.is_empty() {
        return Some(built_in); // §12.1
    }
    read(value) // [TSVZ-REV-INVALID-VALUE]
}

fn choose<T: Copy>(choices: &[(&str, T)], value: &str, built_in: T) -> Option<T> {
    parse(value, built_in, |text| meaning(choices, text))
}

fn meaning<T: Copy>(choices: &[(&str, T)], text: &str) -> Option<T> {
    let found = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text)); // §12.4.1
    found.map(|(_, value)| *value)
}

fn spelling<T: PartialEq>(choices: &[(&str, T)], value: T) -> String {
    choices
        .iter()
        .filter(|(_, choice)| *choice == value)
        .take(1)
        .map(|(name, _)| *name)
        .collect()
}

/// The digits of an integer of at least 1, without leading zeros.
fn positive(text: &str) -> Option<&str> {
    let digits = text.trim_start_matches('0');
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}
