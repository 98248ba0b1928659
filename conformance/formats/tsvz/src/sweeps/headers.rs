//! The first line of a part, which `clear` keeps if it is a comment, and the comments after it.

use serde_json::json;
use wireproof_core::sweep::sizes::letters;
use wireproof_core::sweep::{Pack, Reach};

use super::{joined, spelt};

/// A comment that is not the first line, although little or nothing of what precedes it is kept.
pub(super) fn comments(_: Reach) -> Vec<Pack> {
    let openings = [
        ("a blank line", "\n"),
        ("the version", "#_version_#\t1\n"),
        ("another marker", "#_defaults_#\tx\n"),
        ("an unknown marker", "#__wireproof__#\n"),
        ("a checksum marker", "#_checksum_crc32_#\n"),
        ("the header", "#head\n"),
        ("a tombstone", "gone\n"),
        ("a row without a key", "\t1\n"),
        ("a deleted row", "gone\t1\ngone\n"),
    ];
    Pack::each(openings, |(what, opening)| {
        let scrub = json!({"op": ["scrub"], "holds": [["a", "1"]], "text": {"lacks": ["remark"]}});
        let log = format!("{opening}#remark\na\t1\n");
        let scenario = spelt(json!({"log": log, "steps": [scrub]}));
        joined(format!("a comment after {what}"), scenario)
    })
}

/// The header and the defaults, which `clear` keeps, at lengths that outgrow a look at the file's start.
pub(super) fn long_headers(reach: Reach) -> Vec<Pack> {
    let lengths = reach.pick(
        vec![65537],
        vec![257, 4095, 4096, 4097, 65535, 65536, 65537],
    );
    Pack::each(lengths, |&n| {
        let (header, long) = (format!("#{}", letters(n - 2)), letters(n));
        let defaults = [vec![long.as_str()], vec!["x"; 300]].concat();
        let log = format!(
            "{header}\na\t1\n#_defaults_#\t{}\nb\t2\n",
            defaults.join("\t")
        );
        let clear = json!({
            "op": ["clear"], "holds": [], "text": {"begins": header}, "markers": {"defaults": defaults},
        });
        joined(
            format!("a header of {n} bytes"),
            spelt(json!({"log": log, "steps": [clear]})),
        )
    })
}
