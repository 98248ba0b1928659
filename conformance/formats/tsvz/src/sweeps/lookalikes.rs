//! Marker keys with a character that Unicode's case rules, digits or compatibility forms turn into ASCII.

use serde_json::json;
use wireproof_core::sweep::{Pack, Reach};

use super::digests::{marker, verified};
use super::names::{SWITCHES, under_marker};
use super::requests::{answered, ask, served};
use super::{joined, rows_of, spelt};
use crate::generators::digests::{ALGORITHMS, digest};
use crate::scenario::{Expect, Scenario, Step};

const LOOKALIKES: [(&str, &str); 12] = [
    ("s", "ſ"),
    ("k", "\u{212a}"),
    ("i", "İ"),
    ("i", "ı"),
    ("ss", "ß"),
    ("st", "ﬆ"),
    ("fi", "ﬁ"),
    ("e", "ｅ"),
    ("2", "٢"),
    ("3", "３"),
    ("_", "＿"),
    ("_#", "_＃"),
];

const NOT_FOUND: &str = "#_return_defaults_when_missing_#";

/// A marker key with one lookalike in it, for each place that can take one.
fn lookalikes(key: &str) -> Vec<String> {
    let mut keys = Vec::new();
    for (plain, other) in LOOKALIKES {
        let with = |(at, _)| [&key[..at], other, &key[at + plain.len()..]].concat();
        keys.extend(key.match_indices(plain).map(with));
    }
    keys
}

/// Those of every family of marker.
fn all() -> Vec<String> {
    let others = [
        "#_version_#",
        "#_rotate_#",
        "#_write_ack_#",
        "#_snapshot_#",
        "#__task_2__#",
    ];
    let fixed = SWITCHES
        .map(|(key, _)| key)
        .into_iter()
        .chain([NOT_FOUND])
        .chain(others);
    let keys = fixed.map(str::to_owned).chain(ALGORITHMS.map(marker));
    keys.flat_map(|key| lookalikes(&key)).collect()
}

pub(super) fn markers(_: Reach) -> Vec<Pack> {
    let mut lines = Vec::new();
    for (key, value) in SWITCHES.into_iter().chain([(NOT_FOUND, "false")]) {
        lines.extend(lookalikes(key).into_iter().map(|key| (key, value)));
    }
    vec![Pack::of(lines.into_iter().enumerate(), |lines| {
        let text =
            |(row, (key, value)): &(usize, (String, &str))| under_marker(key, value, *row, '\t');
        let log = String::from_iter(lines.iter().map(text));
        let get = json!({"op": ["get", "none"], "status": 3, "rows": [["none"]]});
        let scenario = Scenario {
            expect: Expect::rows(rows_of(&log, '\t')),
            ..spelt(json!({"log": log, "steps": [get]}))
        };
        joined(&lines[0].1.0, scenario)
    })]
}

/// They stand inside a sound segment, and state a wrong digest.
pub(super) fn checksums(_: Reach) -> Vec<Pack> {
    let pack = |algorithm| {
        Pack::of(lookalikes(&marker(algorithm)), move |keys| {
            let wrong = digest(algorithm, b"other");
            let covered = String::from_iter(keys.iter().map(|key| format!("{key}\t{wrong}\n")));
            let (marker, right) = (marker(algorithm), digest(algorithm, covered.as_bytes()));
            let log = format!("{marker}\n{covered}{marker}\t{right}\n");
            joined(&keys[0], verified(&[algorithm], vec![log.into()]))
        })
    };
    ALGORITHMS.map(pack).into()
}

/// As an argument each is a data key. As a line it is a comment, which `set -` skips and `clear` keeps as the header.
pub(super) fn keys(reach: Reach) -> Vec<Pack> {
    let deleted = Pack::of(all(), |keys| {
        let words = ["delete"]
            .into_iter()
            .chain(keys.iter().map(String::as_str));
        let tombstones = Vec::from_iter(keys.iter().map(|key| [key]));
        let delete = json!({"op": Vec::from_iter(words), "appended": tombstones});
        joined(
            format!("delete {}", keys[0]),
            spelt(json!({"steps": [delete]})),
        )
    });
    let skipped = Pack::of(all(), |keys| {
        let stdin = String::from_iter(keys.iter().map(|key| format!("{key}\t1\n")));
        let set = json!({"op": ["set", "-"], "stdin": stdin, "holds": [], "text": {"lacks": keys}});
        joined(
            format!("{} on standard input", keys[0]),
            spelt(json!({"steps": [set]})),
        )
    });
    let usual = [
        "#_defaultſ_#",
        "#_chec\u{212a}sum_crc32_#",
        "#_versİon_#",
        "#_checksum_crc３2_#",
    ];
    let alone = Pack::each(reach.pick(usual.map(str::to_owned).into(), all()), |key| {
        let clear = json!({"op": ["clear"], "text": {"begins": format!("{key}\t1")}});
        let set = json!({"op": ["set", key, "v"], "holds": [[key, "v"]]});
        joined(
            key,
            spelt(json!({"log": format!("{key}\t1\na\t1\n"), "steps": [clear, set]})),
        )
    });
    [deleted, skipped].into_iter().chain(alone).collect()
}

pub(super) fn requests(_: Reach) -> Vec<Pack> {
    vec![Pack::of(all(), |keys| {
        let exchange = |key: &String| -> [Step; 3] {
            let row = |value: &str| [vec![key.as_bytes().to_vec(), value.into()]];
            [
                answered(&format!("setdefault\t{key}\t1\n"), row("1")),
                ask(&format!("set\t{key}\t2\n")),
                answered(&format!("pop\t{key}\n"), row("2")),
            ]
        };
        served(keys[0].clone(), keys.iter().flat_map(exchange))
    })]
}
