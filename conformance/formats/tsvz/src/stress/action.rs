//! What a client does next.

use std::fmt;

use fastrand::Rng;

/// Few keys, so that clients keep meeting on them.
pub(super) const KEYS: usize = 12;

/// A row that no other write produces, and that shows any byte lost from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub key: usize,
    pub serial: u64,
    pub padding: usize,
}

impl Row {
    pub(super) fn cells(self) -> [String; 3] {
        [
            key_name(self.key),
            format!("v{}", self.serial),
            "x".repeat(self.padding) + ".",
        ]
    }

    /// The row that a line of output spells, if it spells one.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let line = std::str::from_utf8(line).ok()?.trim_end_matches('\t');
        let [key, serial, padding] = line.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let row = Self {
            key: key
                .strip_prefix('k')?
                .parse()
                .ok()
                .filter(|&key| key < KEYS)?,
            serial: serial.strip_prefix('v')?.parse().ok()?,
            padding: padding.len().checked_sub(1)?,
        };
        (row.cells().join("\t") == line).then_some(row)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "k{} v{} ({} bytes)",
            self.key,
            self.serial,
            self.padding + 1
        )
    }
}

pub(super) fn key_name(key: usize) -> String {
    format!("k{key}")
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Set(Row),
    /// Rows of distinct keys, in one batch.
    SetMany(Vec<Row>),
    Delete(usize),
    Pop(usize),
    Get(usize),
    Read,
}

impl Action {
    pub(super) fn random(random: &mut Rng, serials: &mut impl Iterator<Item = u64>) -> Self {
        // The product favours the first keys, so that two `pop`s often race for one row.
        let key = random.usize(..=KEYS) * random.usize(..KEYS) / KEYS;
        let mut row = |key, random: &mut Rng| {
            // Only a write of several pages can be torn by a kill.
            let padding = if random.u8(..6) == 0 {
                random.usize(..100_000)
            } else {
                random.usize(..40)
            };
            Row {
                key,
                serial: serials.next().unwrap_or_default(),
                padding,
            }
        };
        match random.u8(..20) {
            0..=6 => Self::Set(row(key, random)),
            7..=9 => Self::SetMany(
                (key..=random.usize(key..KEYS))
                    .map(|key| row(key, random))
                    .collect(),
            ),
            10 => Self::Delete(key),
            11..=14 => Self::Pop(key),
            15 => Self::Read,
            _ => Self::Get(key),
        }
    }

    /// The operation with its arguments, and its bulk input.
    pub(super) fn request(&self) -> (Vec<String>, Option<String>) {
        let on = |operation: &str, key: &usize| (vec![operation.to_owned(), key_name(*key)], None);
        match self {
            Self::Set(row) => ([&["set".to_owned()], &row.cells()[..]].concat(), None),
            Self::SetMany(rows) => (
                vec!["set".into(), "-".into()],
                Some(
                    rows.iter()
                        .map(|row| row.cells().join("\t") + "\n")
                        .collect(),
                ),
            ),
            Self::Delete(key) => on("delete", key),
            Self::Pop(key) => on("pop", key),
            Self::Get(key) => on("get", key),
            Self::Read => (vec!["read".into()], None),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(row) => write!(f, "set {row}"),
            Self::SetMany(rows) => write!(
                f,
                "set - with {}",
                Vec::from_iter(
                    rows.iter()
                        .map(|row| format!("k{} v{}", row.key, row.serial))
                )
                .join(", ")
            ),
            _ => f.write_str(&self.request().0.join(" ")),
        }
    }
}
