//! Each oddity across the end of a buffer. Each part is read afresh, so one store holds many files.

use std::collections::{BTreeMap, BTreeSet};

use wireproof_core::sweep::sizes::{around_powers, buffers, letters};
use wireproof_core::sweep::{Pack, Reach};
use wireproof_vectors::Bytes;

use super::sizes::MOST;
use super::{joined, rows_of};
use crate::record::Row;
use crate::scenario::{Expect, File, Scenario, Step};

/// Lines in which a buffer ends at one of the `¦`, or inside a wide character. `@` makes the keys their own.
const ODDITIES: [&str; 14] = [
    "k@\tv\r¦\n",
    "k@\t1\n¦k@\n",
    "k@\tv\r¦x\n",
    "k@\té€😀\n",
    "k@\tx<¦s¦e¦p¦>y\n",
    "k@\tv ¦ \n",
    "k@\tv ¦x\n",
    "k@\t1\nk@¦\t¦\n",
    "k@\t1\nk@¦\n",
    "k@\t1\n¦#c\tx\n",
    "k@\t1\n¦\u{feff}k@\t2\n",
    "k@¦#x\t1\n",
    "#c¦k@\ty\n",
    "#_defaults_¦#\tx\t@\nk@\t1\n#_defaults_#\n",
];

/// Lines that lie across an offset of their file.
#[derive(Clone)]
pub(super) struct Straddle {
    text: String,
    /// How many of their bytes come before the offset.
    before: usize,
    offset: usize,
}

impl Straddle {
    pub(super) fn label(&self) -> String {
        let (before, after) = self.text.as_bytes().split_at(self.before);
        let (before, after) = (before.escape_ascii(), after.escape_ascii());
        format!(
            "byte {} falls between \"{before}\" and \"{after}\"",
            self.offset
        )
    }
}

/// Each way to cut each oddity.
fn cuts() -> Vec<(String, usize)> {
    let mut cuts = Vec::new();
    for oddity in ODDITIES {
        // A number of one width, so that it moves no cut.
        let oddity = oddity.replace('@', "@@@@");
        let text = oddity.replace('¦', "");
        let marked = oddity.match_indices('¦').enumerate();
        let mut places = Vec::from_iter(marked.map(|(n, (at, mark))| at - n * mark.len()));
        if places.is_empty() {
            places.extend((0..text.len()).filter(|&at| !text.is_char_boundary(at)));
        }
        cuts.extend(places.into_iter().map(|at| (text.clone(), at)));
    }
    cuts
}

fn numbered(placed: impl Iterator<Item = ((String, usize), usize)>) -> Vec<Straddle> {
    let straddle = |(n, ((text, before), offset)): (usize, ((String, usize), usize))| {
        let text = text.replace("@@@@", &format!("{n:04}"));
        Straddle {
            text,
            before,
            offset,
        }
    };
    placed.enumerate().map(straddle).collect()
}

/// The first `kinds` cuts, each at the first and at later ends of every buffer up to `most`.
pub(super) fn straddles(kinds: usize, most: usize) -> Vec<Straddle> {
    let later = (2..16).flat_map(|n| [n << 12, n << 16]);
    let offsets = BTreeSet::from_iter(buffers().chain(later).chain([10_000, 100_000]));
    let at_each = |cut: (String, usize)| offsets.range(..=most).map(move |&it| (cut.clone(), it));
    numbered(cuts().into_iter().take(kinds).flat_map(at_each))
}

/// Comments of exactly this many bytes, in lines so short that no reader's buffer grows for them.
pub(super) fn padding(length: usize) -> Bytes {
    const LINE: usize = 500;
    let line = |length| match length {
        0..3 => "\n".repeat(length),
        _ => format!("#{}\n", letters(length - 2)),
    };
    let repeat = Box::new(line(LINE).into());
    let times = length / LINE;
    Bytes::Joined(vec![
        Bytes::Repeat { repeat, times },
        line(length % LINE).into(),
    ])
}

/// The texts of files that have each member at its offset. A new one begins where the offsets fall back.
pub(super) fn texts(members: &[Straddle]) -> Vec<Bytes> {
    let text = |members: &[Straddle]| {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for member in members {
            let start = member.offset - member.before;
            pieces.extend([padding(start - end), member.text.as_str().into()]);
            end = start + member.text.len();
        }
        Bytes::Joined(pieces)
    };
    members
        .chunk_by(|a, b| a.offset < b.offset)
        .map(text)
        .collect()
}

/// These files as the numbered parts of `s.tsvz`.
pub(super) fn as_parts(
    files: impl IntoIterator<Item = File>,
    suffix: &str,
) -> BTreeMap<String, File> {
    let name = |n: usize| format!("s.tsvz.{n:x}{suffix}");
    (1..).map(name).zip(files).collect()
}

fn expected(members: &[Straddle]) -> Vec<Row> {
    let log = String::from_iter(members.iter().map(|member| member.text.as_str()));
    rows_of(&log, '\t')
}

pub(super) fn read(reach: Reach) -> Vec<Pack> {
    let pack = |(suffix, most): (&'static str, usize)| {
        Pack::of(straddles(usize::MAX, most), move |members| {
            let scenario = Scenario {
                files: as_parts(texts(members).into_iter().map(File::Bytes), suffix),
                expect: Expect::rows(expected(members)),
                ..Scenario::default()
            };
            joined(members[0].label(), scenario)
        })
    };
    let mut stores = vec![("", 1 << 20), (".gz", reach.pick(1 << 17, 1 << 20))];
    stores.extend(reach.pick(
        &[][..],
        &[(".bz2", 1 << 17), (".xz", 1 << 17), (".zst", 1 << 20)],
    ));
    stores.into_iter().map(pack).collect()
}

/// Standard input is one stream, so the cuts take turns: each comes at a multiple of 64 KiB.
pub(super) fn bulk(_: Reach) -> Vec<Pack> {
    let mut cuts = cuts();
    cuts.retain(|(text, _)| !text.contains('\u{feff}'));
    let at_page = |page: usize| match page % 16 {
        0 => (cuts[page / 16 - 1].clone(), page << 12),
        _ => (cuts[page % cuts.len()].clone(), page << 12),
    };
    let members = numbered((1..=16 * cuts.len()).map(at_page));
    vec![Pack::of(members, |members| {
        let set = Step {
            stdin: texts(members).pop(),
            expect: Expect::holds(expected(members)),
            ..Step::op(["set", "-"])
        };
        let scenario = Scenario {
            steps: vec![set],
            ..Scenario::default()
        };
        joined(members[0].label(), scenario)
    })]
}

/// Parts of every size near a power of two that end in a line feed or not, and torn tails of such a size.
pub(super) fn file_ends(_: Reach) -> Vec<Pack> {
    let mut members = Vec::new();
    for n in around_powers(MOST).into_iter().filter(|&n| n > 30) {
        let mut add = |label: String, size: Option<usize>, tail: String| {
            let row = format!("k{}\t1\n", members.len());
            let pad = size.map_or(0, |size| size - row.len() - tail.len());
            members.push((label, pad, row, tail));
        };
        add(format!("a part of {n} bytes"), Some(n), String::new());
        add(
            format!("a torn part of {n} bytes"),
            Some(n),
            "torn\t1".into(),
        );
        add(
            format!("a torn tail of {n} bytes"),
            None,
            format!("t\t{}", letters(n - 2)),
        );
    }
    vec![Pack::of(members, |members| {
        let file = |(_, pad, row, tail): &(_, usize, String, String)| {
            File::Bytes(Bytes::Joined(vec![
                padding(*pad),
                format!("{row}{tail}").into(),
            ]))
        };
        let log = String::from_iter(members.iter().map(|(_, _, row, _)| row.as_str()));
        let scenario = Scenario {
            files: as_parts(members.iter().map(file), ""),
            expect: Expect::rows(rows_of(&log, '\t')),
            ..Scenario::default()
        };
        joined(&members[0].0, scenario)
    })]
}

/// A writer looks for the last line feed backwards, a block at a time.
pub(super) fn torn_tails(reach: Reach) -> Vec<Pack> {
    let usual = vec![
        511,
        512,
        4095,
        4096,
        4097,
        8192,
        32768,
        65535,
        65536,
        65537,
        1 << 20,
    ];
    let lengths = reach.pick(usual, around_powers(1 << 20).split_off(1));
    Pack::each(lengths, |&n| {
        let log = Bytes::Joined(vec![
            padding(2 * n + 100),
            format!("a\t1\n{}", letters(n)).into(),
        ]);
        let set = Step {
            expect: Expect::holds(rows_of("a\t1\nb\t2\n", '\t')),
            ..Step::op(["set", "b", "2"])
        };
        let scenario = Scenario {
            log: Some(File::Bytes(log)),
            steps: vec![set],
            ..Scenario::default()
        };
        joined(format!("a torn tail of {n} bytes"), scenario)
    })
}
