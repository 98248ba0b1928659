//! What a command line may hold: values, keys and the delimiter.

use serde_json::json;
use wireproof_core::sweep::sizes::letters;
use wireproof_core::sweep::utf8::WIDE;
use wireproof_core::sweep::{Joined, Pack, Reach};
use wireproof_vectors::Bytes;

use super::sizes::steps;
use super::{joined, lanes, spelt};
use crate::record::VARIANTS;
use crate::scenario::{Expect, Scenario, Step};

/// Many texts as the values of one `set`, and as the keys of one `delete`.
pub(super) fn written(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for (extension, delimiter) in VARIANTS {
        let is_first = delimiter == b'\t';
        // No argument holds a zero byte, and a final TAB in a key is an open point.
        let delimiter = format!("{}.", char::from(delimiter.max(1)));
        let specials = [&delimiter, "\n", "<", "#", "<sep>", "€"];
        let specials = &specials[..reach.pick(if is_first { 6 } else { 3 }, 6)];
        let texts = Vec::from_iter(
            specials
                .iter()
                .flat_map(|it| lanes::placed(it, Reach::Usual)),
        );
        if is_first || reach == Reach::Exhaustive {
            packs.push(Pack::of(texts.clone(), move |keys| {
                write("delete", extension, keys)
            }));
        }
        packs.push(Pack::of(texts, move |values| {
            write("set", extension, values)
        }));
    }
    // All arguments together stay under the 256 KiB that some systems allow.
    let mut lengths = steps(128, 4096);
    lengths.push(65537);
    let long = |n: usize| (format!("an argument of {n} bytes"), letters(n - 1) + "<");
    let long = lengths.into_iter().skip(1).map(long);
    packs.push(Pack::of(long, |values| write("set", "tsvz", values)));
    packs
}

fn write(operation: &str, extension: &str, texts: &[(String, String)]) -> Joined {
    let mut words = Vec::from_iter(texts.iter().map(|(_, text)| text.as_bytes().to_vec()));
    let records = if operation == "set" {
        words.insert(0, "k".into());
        vec![words.clone()]
    } else {
        words.iter().map(|key| vec![key.clone()]).collect()
    };
    let expect = Expect {
        appended: Expect::rows(records).rows,
        ..Expect::default()
    };
    let words = [operation.as_bytes()]
        .into_iter()
        .chain(words.iter().map(Vec::as_slice));
    let scenario = Scenario {
        store: Some(format!("s.{extension}")),
        steps: vec![Step {
            expect,
            ..Step::op(words)
        }],
        ..Scenario::default()
    };
    joined(&texts[0].0, scenario)
}

pub(super) fn ascii_delimiters(reach: Reach) -> Vec<Pack> {
    // One of each kind that means something to a pattern, a format string, an escape or an option.
    let usual = "\\-.%{< 0\t\x1f".chars();
    let all = ('\x01'..='\x7f').filter(|it| !['\n', '\r'].contains(it));
    delimiters(reach.pick(usual.collect(), all.collect()))
}

pub(super) fn wide_delimiters(_: Reach) -> Vec<Pack> {
    delimiters(WIDE.into())
}

fn delimiters(characters: Vec<char>) -> Vec<Pack> {
    Pack::each(characters, |&d| {
        let args = ["set", "$STORE", "k", "v", &format!("--delimiter={d}")];
        // A loose file's escaping is the tool's own. It may need the characters of tokens, markers and quotes.
        let step = if d.is_ascii_alphabetic() || "<>#_\"'".contains(d) {
            json!({"args": args, "stdout": {}, "status": [0, 2]})
        } else {
            let written = json!({"bytes": {"has": [format!("k{d}v")], "unquoted": true}});
            json!({"args": args, "stdout": {}, "after": {"$STORE": written}})
        };
        joined(
            format!("-d {d:?}"),
            spelt(json!({"store": "s.psv", "steps": [step]})),
        )
    })
}

/// Whatever a tool makes of these keys on the files, it has to make the same of them by a handler.
pub(super) fn routed_keys(reach: Reach) -> Vec<Pack> {
    const LOG: &str = "a\t0\n#_defaults_#\tx\ty\n\
        #_strip_trailing_whites_#\tfalse\nk \t1\n \t2\n#_strip_trailing_whites_#\n\
        k\t3\nj\t4\nk<sep>\t5\n<#>_defaults_#\t6\n<#>\t7\n-\t8\n--sync\t9\nk\r\t10\nk<LF>\t11\n\
        <lt>sep>\t12\n\u{feff}k\t13\nk\u{fffd}\t14\nk<lt>CR>\t15\n";
    const KEYS: [&[u8]; 15] = [
        b"k\r",
        b"k ",
        b"j ",
        b"k\t",
        b" ",
        b"",
        b"#_defaults_#",
        b"#",
        b"-",
        b"--sync",
        b"k\n",
        b"<sep>",
        b"\xef\xbb\xbfk",
        b"k\xff",
        b"k<CR>",
    ];
    // The last field of a request has troubles of its own, so each key takes that place in one operation.
    let operations = ["get", "pop", "has", "setdefault", "delete"];
    let mut members = Vec::new();
    for (index, key) in KEYS.into_iter().enumerate() {
        let taken = reach.pick(&operations[index % 2..][..1], &operations[..]);
        members.extend(taken.iter().map(|&operation| (operation, vec![key])));
    }
    members.extend([KEYS[1], KEYS[6]].map(|key| ("setdefault", vec![key])));
    members.push((
        "get",
        KEYS.into_iter()
            .filter(|key| str::from_utf8(key).is_ok_and(|it| !it.is_empty()))
            .collect(),
    ));
    Pack::each(members, |(operation, keys)| {
        let mut words = vec![Bytes::from(*operation)];
        words.extend(keys.iter().map(|&key| Bytes::from(key)));
        words.extend((*operation == "setdefault").then(|| "v".into()));
        let step = json!({"op": words, "status": [0, 1, 2, 3], "stdout": {}});
        let scenario = spelt(json!({"needs": ["handler"], "log": LOG, "steps": [step]}));
        joined(format!("{operation} {}", keys[0].escape_ascii()), scenario)
    })
}
