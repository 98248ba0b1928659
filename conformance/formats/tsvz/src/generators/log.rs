//! The lines of a log: rows, tombstones, comments and markers, in legal but unusual spellings.

use crate::scenario::Feature;
use arbitrary::Unstructured;

use super::pieces::{self, Choice, Word};
use super::state::State;
use super::{Needs, digests};
use wireproof_core::fuzz::Choose;

/// Lines that change nothing. A TAB stands for the delimiter.
const INERT: &[Choice] = &[
    (
        &[b"#", b"# note", b"#key\tvalue", b"#k "],
        &["§11.1", "§11.2", "§11.3", "§7.3", "§4.6"],
        Needs::Nothing,
    ),
    (
        &[b"", b"\tvalue", b"\t"],
        &["§8.4", "§9.3", "§7.7"],
        Needs::Nothing,
    ),
    (
        &[b"#_unknown_#\tx", b"#_checksum_none_#\t00"],
        &["§12.3.1", "§7.5"],
        Needs::Nothing,
    ),
    (
        &[b"#__defaults__#\tx", b"#__strip_trailing_whites__#\tfalse"],
        &["§12.2.2", "§12.2.3"],
        Needs::Nothing,
    ),
    (
        &[
            b"#_defaults_# \tx",
            b"#_defaults_#x\tx",
            b"#_defaults\tx",
            "#_default\u{17f}_#\tx".as_bytes(),
        ],
        &["§12.2.1", "§10.4"],
        Needs::Nothing,
    ),
    (
        &[
            b"#_rotate_#\trename",
            b"#_write_ack_#\tDISK",
            b"#_write_ack_#",
            b"#_version_#\t1",
        ],
        &["§12.4.3", "§12.4"],
        Needs::Nothing,
    ),
    (
        &[b"#_version_#\t2", b"#_version_#\t99999999999999999999"],
        &["§6.3", "§6.1", "§6.2", "§6.4"],
        Needs::Nothing,
    ),
    (
        &[b"#_snapshot_#\tlate"],
        &["TSVZ-REV-SNAPSHOT-MARKER"],
        Needs::Nothing,
    ),
    (
        &[
            b"#_on_corruption_#\tskip",
            b"#_on_corruption_#",
            b"#_member_size_#\t9",
        ],
        &["TSVZ-REV-ON-CORRUPTION"],
        Needs::Nothing,
    ),
];

pub(super) const SWITCHES: &[Choice] = &[
    (
        &[b"#_strip_trailing_whites_#"],
        &["§10.3", "§12.4.4"],
        Needs::Nothing,
    ),
    (
        &[b"#_fill_empty_with_default_#"],
        &["§14.2", "§14.7", "§7.9"],
        Needs::Nothing,
    ),
    (
        &[b"#_return_defaults_when_missing_#"],
        &["§14.5"],
        Needs::Nothing,
    ),
];

const SWITCH_VALUES: &[Choice] = &[
    (&[b"\tfalse", b"\ttrue"], &[], Needs::Nothing),
    (&[b"\ttrue", b"\tfalse"], &[], Needs::Nothing),
    (&[b"\tFALSE", b"\tTrue"], &["§12.4.1"], Needs::Nothing),
    (&[b"", b"\t"], &["§12.1"], Needs::Nothing),
    (
        &[b"\tno", b"\tON", b"\t0", b"\t1"],
        &["TSVZ-REV-VALUE-FORMS"],
        Needs::Settled,
    ),
    (
        &[b"\tmaybe", b"\tfalse ", b"\ttrue "],
        &["TSVZ-REV-INVALID-VALUE"],
        Needs::Settled,
    ),
];

const ENDINGS: &[Choice] = &[
    (&[b"\n"], &[], Needs::Nothing),
    (&[b"\n"], &[], Needs::Nothing),
    (&[b"\n"], &[], Needs::Nothing),
    (&[b"\r\n"], &["§4.2", "§7.1"], Needs::Nothing),
];

/// Adds one line, or none.
pub(super) fn add_line(u: &mut Unstructured<'_>, state: &mut State<'_>) {
    let kind = u.below(20);
    let mut ending = Word::default();
    ending.push(u, state.scope, ENDINGS);
    let mut line = match kind {
        0..=3 => return,
        4..=11 => row(u, state),
        12..=13 => tombstone(u, state),
        14..=15 => defaults(u, state),
        16..=17 => spelt(u, state, &[SWITCHES, SWITCH_VALUES]),
        18 => spelt(u, state, &[INERT]),
        _ => checksum(u, state),
    };
    line.join(b"", ending);
    if state.append(&line.bytes) {
        let is_odd =
            |rule: &&str| ["§6.3", "TSVZ-REV-BAD-UTF8", "TSVZ-REV-ZERO-DAMAGE"].contains(rule);
        state.resists_rewriting |= line.rules.iter().any(is_odd);
        state.note(&line.rules);
    }
}

/// A key as a line may spell it.
fn key(u: &mut Unstructured<'_>, state: &State<'_>) -> Word {
    let mut key = state.key(u).encoded(state.dialect);
    if u.once_in(6) {
        key.join(
            b"",
            Word {
                bytes: b" ".into(),
                rules: vec!["§7.7", "§9.1", "§8.1"],
            },
        );
    }
    key
}

fn with_fields(u: &mut Unstructured<'_>, state: &State<'_>, mut line: Word, count: usize) -> Word {
    for _ in 0..count {
        line.join(
            &[state.dialect.delimiter],
            pieces::field(u, state.scope, state.dialect),
        );
    }
    line
}

fn row(u: &mut Unstructured<'_>, state: &State<'_>) -> Word {
    let mut line = key(u, state);
    let key = state.dialect.decode(&line.bytes);
    let model = state.model();
    if model.rows().iter().any(|row| row[0] == key) {
        line.rules.extend(["§3.3", "§3.4", "§7.10"]);
    } else if model.records().iter().any(|record| record[0] == key)
        && state.scope.allows(Needs::Settled)
    {
        line.rules.push("TSVZ-REV-REINSERT");
    }
    let width = u.pick(&[1, 2, 1, 3]);
    if width > 1 {
        line.rules.extend(["§3.6", "§7.2", "§8.2"]);
    }
    with_fields(u, state, line, width)
}

fn tombstone(u: &mut Unstructured<'_>, state: &State<'_>) -> Word {
    let mut line = key(u, state);
    line.rules.extend(["§9.2", "§7.6", "§7.8", "§9.5"]);
    if state.rules.contains(&"§14.1") {
        line.rules.push("§9.4");
    }
    line
}

fn defaults(u: &mut Unstructured<'_>, state: &State<'_>) -> Word {
    let mut line = Word {
        bytes: b"#_defaults_#".into(),
        rules: vec!["§14.1", "§14.3"],
    };
    if u.once_in(5) {
        line.bytes.make_ascii_uppercase();
        line.rules.push("§12.2.1");
    }
    if !state.model().rows().is_empty() {
        line.rules.push("§14.4");
    }
    let width = u.pick(&[2, 3, 1, 0, 3]);
    with_fields(u, state, line, width)
}

fn spelt(u: &mut Unstructured<'_>, state: &State<'_>, tables: &[&[Choice]]) -> Word {
    let mut line = Word::default();
    tables
        .iter()
        .for_each(|choices| line.push(u, state.scope, choices));
    line.bytes
        .iter_mut()
        .filter(|byte| **byte == b'\t')
        .for_each(|byte| *byte = state.dialect.delimiter);
    line
}

fn checksum(u: &mut Unstructured<'_>, state: &State<'_>) -> Word {
    let offered: Vec<Feature> = digests::ALGORITHMS
        .into_iter()
        .filter(|algorithm| state.scope.features.contains(algorithm))
        .collect();
    if offered.is_empty() {
        return Word::default();
    }
    // The first is favoured, so that a segment is often closed.
    let algorithm = if u.once_in(3) {
        u.pick(&offered)
    } else {
        offered[0]
    };
    let mut line = Word {
        bytes: format!("#_checksum_{}_#", algorithm.name()).into(),
        rules: vec!["§15.3", "§15.1", "§15.2"],
    };
    let segments = digests::segments(
        &[[&state.text, &line.bytes, &b"\n"[..]].concat()],
        state.dialect.delimiter,
    );
    let closed = segments.last().filter(|segment| {
        segment.line == state.text.iter().filter(|&&byte| byte == b'\n').count() + 1
    });
    let right = closed.map_or("ignored", |segment| &segment.computed);
    if closed.is_some() {
        line.rules.extend(["§15.4", "§7.4", "TSVZ-REV-DIGESTS"]);
    }
    if segments
        .iter()
        .any(|segment| segment.algorithm != algorithm)
    {
        line.rules.extend(["§15.5", "§15.6"]);
    }
    let stated = match u.below(6) {
        1 => String::new(),
        2 => "0".repeat(right.len()),
        3 if state.scope.allows(Needs::Settled) => {
            line.rules.push("TSVZ-REV-DIGEST-CASE");
            right.to_uppercase()
        }
        _ => right.to_owned(),
    };
    line.bytes
        .extend([&[state.dialect.delimiter], stated.as_bytes()].concat());
    line
}
