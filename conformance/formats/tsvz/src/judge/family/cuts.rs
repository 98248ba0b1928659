//! A log that a crash cut short: it is read, appended to and read again.

use crate::scenario::{Alternative, Codec, Expect, File, FileSpec, Scenario, Status, Step, Text};
use wireproof_vectors::Draft;

use crate::judge::disk::compress::compress;
use crate::model::Model;
use crate::record::{Dialect, committed};

const NEW_ROW: [&str; 2] = ["after-the-cut", "new"];

/// How many bytes are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    /// Of the text.
    Text(usize),
    /// Of a compressed file with a member for each line.
    Compressed(usize),
}

pub(super) fn members(log: &[u8], suffix: Option<&str>) -> Vec<Vec<u8>> {
    let codec = suffix.and_then(Codec::of).unwrap_or(Codec::Gzip);
    log.split_inclusive(|&byte| byte == b'\n')
        .map(|line| compress(codec, line))
        .collect()
}

impl Cut {
    pub(super) fn scenario(self, store: &str, log: &[u8], suffix: Option<&str>) -> Scenario {
        let (file, texts) = match self {
            Self::Text(at) => (log[..at].into(), vec![committed(&log[..at])]),
            Self::Compressed(at) => cut_members(log, suffix, at),
        };
        let dialect = Dialect::of(store, None);
        let new_line = dialect.line(&NEW_ROW.map(Vec::from));
        let outcomes = |name: &str, tail: &[u8]| -> Vec<Alternative> {
            let outcome = |text: &[u8], draft| {
                let rows = Model::replay(&[[text, tail].concat()], dialect.delimiter, draft).rows();
                Alternative {
                    name: Some(name.into()),
                    draft: Some(draft),
                    expect: Expect::rows(rows),
                }
            };
            texts
                .iter()
                .flat_map(|text| Draft::ALL.iter().map(move |&draft| outcome(text, draft)))
                .collect()
        };
        let mut first_read = Step {
            either: outcomes("read", b""),
            ..Step::op(["read"])
        };
        let mut write = Step::op(["set", NEW_ROW[0], NEW_ROW[1]]);
        let mut either = outcomes("appended", &new_line);
        if matches!(self, Self::Compressed(_)) {
            // The original draft lets a tool refuse a damaged part, but not lose a write in silence.
            let original = |name: &str, statuses: &[u8]| {
                let (status, stdout) =
                    (Some(Status::OneOf(statuses.into())), Some(Text::anything()));
                Alternative {
                    name: Some(name.into()),
                    draft: Some(Draft::Original),
                    expect: Expect {
                        status,
                        stdout,
                        ..Expect::default()
                    },
                }
            };
            first_read.either.push(original("refused", &[1]));
            write.either = vec![
                Alternative {
                    name: Some("appended".into()),
                    ..Alternative::default()
                },
                original("refused", &[1]),
            ];
            either.extend([original("appended", &[1]), original("refused", &[0, 1])]);
        }
        Scenario {
            store: Some(store.into()),
            log: Some(file),
            steps: vec![first_read, write],
            either,
            ..Scenario::default()
        }
    }
}

/// The file, and the texts that it may read as: with the line of the cut member, or without.
fn cut_members<'a>(log: &'a [u8], suffix: Option<&str>, at: usize) -> (File, Vec<&'a [u8]>) {
    let members = members(log, suffix);
    let (mut stored, mut text_length) = (0, 0);
    let mut texts = vec![&log[..0]];
    for (member, line) in members
        .iter()
        .zip(log.split_inclusive(|&byte| byte == b'\n'))
    {
        if stored >= at {
            break;
        }
        stored += member.len();
        text_length += line.len();
        if stored <= at {
            texts.clear();
        }
        texts.push(committed(&log[..text_length]));
    }
    (
        File::Table(FileSpec {
            raw: Some(members.concat()[..at].into()),
            ..FileSpec::default()
        }),
        texts,
    )
}
