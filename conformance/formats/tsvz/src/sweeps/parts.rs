//! The names of parts: their ordinals and their codecs.

use serde_json::{Value, json};
use wireproof_core::sweep::{Pack, Reach};

use super::{joined, rows_of, spelt};
use crate::judge::disk::compress::compress;
use crate::scenario::{Codec, Expect, File, Scenario};

/// In ascending order: the first few hundred, and both sides of each digit count and of each integer's end.
fn ascending() -> Vec<String> {
    let mut ordinals = Vec::from_iter((0..258).map(|n| format!("{n:x}")));
    for digits in 3..=40 {
        let [zeros, ones] = ["0", "f"].map(|digit| digit.repeat(digits - 2));
        let above = |first| ["0", "1"].map(|last| format!("{first}{zeros}{last}"));
        ordinals.extend(above("1").into_iter().filter(|_| digits > 3));
        // 2^53 is 2 and 13 zeros.
        ordinals.extend(above("2").into_iter().filter(|_| digits == 14));
        ordinals.push(format!("7{ones}f"));
        ordinals.extend([format!("8{zeros}0"), format!("f{ones}f")]);
    }
    let respell = |(n, ordinal): (usize, String)| match n % 5 {
        1 => ordinal.to_ascii_uppercase(),
        3 => format!("{ordinal:0>32}"),
        _ => ordinal,
    };
    ordinals.into_iter().enumerate().map(respell).collect()
}

pub(super) fn ordinals(_: Reach) -> Vec<Pack> {
    let pack = |ordinals: &[String]| {
        Pack::of(ordinals.to_vec(), |ordinals| {
            let name = |ordinal: &String| format!("s.tsvz.{ordinal}");
            let text = |ordinal: &String| format!("k{ordinal}\t1\nlast\t{ordinal}\n");
            let log = String::from_iter(ordinals.iter().map(text)) + "last\tset\n";
            let listed = |(index, it): (usize, &String)| json!([index.to_string(), {"ordinal": it}, {"path": name(it)}, {"any": true}]);
            let listed = Vec::from_iter(ordinals.iter().enumerate().map(listed));
            let steps = json!([{"op": ["parts"], "rows": listed}, ["set", "last", "set"]]);
            let part = |ordinal| (name(ordinal), text(ordinal).as_str().into());
            let scenario = Scenario {
                files: ordinals.iter().map(part).collect(),
                expect: Expect::rows(rows_of(&log, '\t')),
                ..spelt(json!({"steps": steps}))
            };
            joined(format!("the ordinal {}", ordinals[0]), scenario)
        })
    };
    // Among so many other files, the parts take more than one batch of a folder's listing.
    let crowded = Pack::of(0..1100, |numbers| {
        let is_part = |n: &&usize| n.is_multiple_of(20);
        let file = |n: &usize| {
            let rotated = if is_part(&n) { "" } else { ".rotated" };
            (
                format!("s.tsvz.{n:x}{rotated}"),
                format!("k{n}\t1\n").as_str().into(),
            )
        };
        let log = String::from_iter(numbers.iter().filter(is_part).map(|n| format!("k{n}\t1\n")));
        let scenario = Scenario {
            log: Some("".into()),
            files: numbers.iter().map(file).collect(),
            expect: Expect::rows(rows_of(&log, '\t')),
            ..Scenario::default()
        };
        joined(format!("the ordinal {:x}", numbers[0]), scenario)
    });
    // A tool may hold every part open, and some systems allow 256 open files.
    let all = ascending();
    vec![pack(&all[..200]), pack(&all[240..]), crowded]
}

/// `parts` of two parts in one codec, so that a tool is judged on each codec that it has.
pub(super) fn listed_codecs(_: Reach) -> Vec<Pack> {
    Pack::each(Codec::SUFFIXES, |&(suffix, codec)| {
        let name = codec.feature().name();
        let [first, last] = [1, 2].map(|n| format!("s.tsvz.{n}.{suffix}"));
        let rows = |older: Value, newer: Value| json!([["0", {"ordinal": "1"}, {"path": first}, older], ["1", {"ordinal": "2"}, {"path": last}, newer]]);
        let (alone, active) = (json!({"flags": [name]}), json!({"flags": ["active", name]}));
        let either = json!([
            {"name": "last part active", "rows": rows(json!(name), json!(format!("active,{name}")))},
            {"name": "other spelling", "draft": "original", "rows": rows(alone.clone(), active)},
            {"name": "no part active", "draft": "original", "rows": rows(alone.clone(), alone)},
        ]);
        let files = json!({&first: "a\t1\n", &last: "a\t2\n"});
        let scenario = json!({"files": files, "steps": [{"op": ["parts"], "either": either}]});
        joined(format!(".{suffix}"), spelt(scenario))
    })
}

/// An operation, its status and output if every part is read, and the rows that it then leaves.
type Effect = (&'static [&'static str], u8, &'static str, &'static str);

const ROWS: &str = "b\t9\nd\t4\n";

/// Each answer depends on the compressed part.
const EFFECTS: [Effect; 12] = [
    (&["read"], 0, ROWS, ROWS),
    (&["clear"], 0, "", ""),
    (&["set", "e", "5"], 0, "", "b\t9\nd\t4\ne\t5\n"),
    (&["get", "b"], 0, "b\t9\n", ROWS),
    (&["has", "d"], 0, "", ROWS),
    (&["len"], 0, "2\n", ROWS),
    (&["keys"], 0, "b\nd\n", ROWS),
    (&["delete", "d"], 0, "", "b\t9\n"),
    (&["pop", "a"], 3, "", ROWS),
    (&["popitem", "first"], 0, "b\t9\n", "d\t4\n"),
    (&["setdefault", "d", "5"], 0, "d\t4\n", ROWS),
    (&["scrub"], 0, "", ROWS),
];

/// A tool that lacks a codec fails, or does just what one with the codec does.
pub(super) fn missing_codecs(reach: Reach) -> Vec<Pack> {
    let mut members = Vec::new();
    for (suffix, codec) in Codec::MAIN {
        // zstd is the one that tools most often lack.
        let is_thorough = reach.pick(codec == Codec::Zstd, true);
        let before_plain = if is_thorough { EFFECTS.len() } else { 1 };
        members.extend(
            EFFECTS[..before_plain]
                .iter()
                .map(|it| (suffix, codec, true, it)),
        );
        let last = reach.pick(if is_thorough { 3 } else { 0 }, EFFECTS.len());
        members.extend(EFFECTS[..last].iter().map(|it| (suffix, codec, false, it)));
    }
    let mut packs = Pack::each(members, |&(suffix, codec, plain_follows, effect)| {
        let &(op, status, printed, left) = effect;
        let cells = |text: &'static str| {
            Vec::from_iter(text.lines().map(|it| Vec::from_iter(it.split('\t'))))
        };
        let mut either = vec![
            json!({"name": "done", "status": status, "rows": cells(printed), "holds": cells(left)}),
            json!({"name": "refused", "status": 1, "after": {"*": "unchanged"}}),
        ];
        if !matches!(op[0], "clear" | "scrub") {
            either.push(json!({"name": "done, but failed", "status": 1, "holds": cells(left)}));
        }
        let packed = File::raw(&compress(codec, b"a\nb\t9\nc\nd\t4\n"));
        let mut files = json!({format!("s.tsvz.1.{suffix}"): packed});
        if plain_follows {
            files["s.tsvz.2"] = json!("#last\n");
        }
        let steps = [json!({"op": op, "either": either})];
        let scenario = json!({"log": "a\t1\nb\t2\nc\t3\n", "files": files, "steps": steps});
        joined(
            format!("{} with a part in .{suffix}", op[0]),
            spelt(scenario),
        )
    });
    packs.extend(Pack::each([()], |()| {
        let segment = b"#_checksum_crc32_#\na\t1\n#_checksum_crc32_#\t00000000\n";
        let files = json!({"s.tsvz.1.zst": File::raw(&compress(Codec::Zstd, segment))});
        let steps = json!([{"op": ["verify"], "status": [1, 4], "stdout": {}}]);
        let scenario = json!({"needs": ["crc32"], "log": "", "files": files, "steps": steps});
        joined("verify with a part in .zst", spelt(scenario))
    }));
    packs
}
