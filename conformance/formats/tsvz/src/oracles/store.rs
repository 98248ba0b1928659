//! What the oracles share: a generated store on disk, and the reference's view of it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::record::{self, Dialect, Row};
use crate::scenario::Feature;
use arbitrary::Unstructured;
use tempfile::TempDir;
use wireproof_tsvz::cli::{self, Streams};
use wireproof_tsvz::{Codec, PartName, Replay};
use wireproof_vectors::Draft;

use crate::generators::{Part, Scope, Story};
use wireproof_core::fuzz::Choose;

pub(super) fn reference_draft(draft: Draft) -> wireproof_tsvz::Draft {
    match draft {
        Draft::Original => wireproof_tsvz::Draft::Original,
        Draft::Revised => wireproof_tsvz::Draft::Revised,
    }
}

/// Rows as text, without their trailing empty cells.
pub(super) fn trimmed<Cell: AsRef<[u8]>>(
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> Vec<Vec<String>> {
    let trim = |row: Vec<Cell>| {
        record::trimmed(row)
            .iter()
            .map(|cell| String::from_utf8_lossy(cell.as_ref()).into_owned())
            .collect()
    };
    rows.into_iter().map(trim).collect()
}

pub(super) fn rows_of(replay: &Replay) -> Vec<Vec<String>> {
    trimmed(replay.rows())
}

/// A part's members as they lie on disk.
pub(super) fn stored(part: &Part) -> Vec<Vec<u8>> {
    let codec = PartName::parse(&part.name).and_then(|name| name.codec);
    part.members
        .iter()
        .map(|text| codec.map_or_else(|| text.clone(), |codec| compress(codec, text)))
        .collect()
}

pub(super) fn compress(codec: Codec, text: &[u8]) -> Vec<u8> {
    codec.compress(text).expect("compressing in memory")
}

/// A story's files in a folder of their own.
pub(super) struct OnDisk {
    pub story: Story,
    pub draft: Draft,
    pub folder: TempDir,
}

impl OnDisk {
    pub(super) fn new(u: &mut Unstructured<'_>) -> Self {
        let draft = u.pick(Draft::ALL);
        let features = Feature::ALL.map(|(feature, _)| feature).into();
        let story = Story::new(
            u,
            &Scope {
                draft: Some(draft),
                is_reference: true,
                features,
                is_library: false,
            },
        );
        let on_disk = Self {
            story,
            draft,
            folder: TempDir::new().expect("a scratch folder"),
        };
        for part in &on_disk.story.parts {
            on_disk.write(&part.name, &stored(part).concat());
        }
        on_disk
    }

    pub(super) fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.folder.path().join(name), bytes).expect("a scratch file");
    }

    pub(super) fn store(&self) -> PathBuf {
        self.folder.path().join(&self.story.store)
    }

    /// Runs an operation as a command line, and gives its status and rows.
    pub(super) fn command(&self, words: &[impl AsRef<[u8]>], mut stdin: &[u8]) -> (u8, Vec<Row>) {
        let mut arguments: Vec<OsString> = ["--x-draft", self.draft.name(), "--"]
            .map(Into::into)
            .into();
        arguments.extend(
            words
                .iter()
                .map(|word| OsString::from_vec(word.as_ref().to_vec())),
        );
        arguments.insert(4, self.store().into());
        let mut stdout = Vec::new();
        let status = cli::run(
            arguments,
            Streams {
                stdin: &mut stdin,
                stdout: &mut stdout,
                stderr: &mut std::io::sink(),
                terminal: false,
            },
        );
        let dialect = if words[0].as_ref() == b"verify" {
            Dialect::tabs(Some(self.draft))
        } else {
            self.story.dialect
        };
        (status, printed_rows(dialect, &stdout))
    }
}

/// The reference prints a row as a part would hold it, so a last CR is followed by CRLF.
pub(super) fn printed_rows(dialect: Dialect, output: &[u8]) -> Vec<Row> {
    let text = std::str::from_utf8(output)
        .expect("output is UTF-8")
        .replace("\r\n", "\n");
    dialect
        .parse_output(text.as_bytes())
        .unwrap_or_else(|fault| panic!("the output holds {fault}: {text:?}"))
}
