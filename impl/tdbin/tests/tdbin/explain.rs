//! Messages word by word.

use serde_json::json;
use wireproof_tdbin::{Limits, Wire, explain};

use crate::{encode, rows};

#[test]
fn each_word_has_its_meaning_with_a_schema_and_without() {
    let codec = rows("type R { n: Int, s: String }");
    let body = encode(&codec, json!({"n": 7, "s": "a\u{1b}"}));
    assert_eq!(
        explain(Limits::SMALL, Some(&codec), Wire::Bare, &body, 9)
            .text
            .lines()
            .collect::<Vec<_>>(),
        [
            "      0  00 00 00 00 01 00 01 00  root: struct at word 1, 1 data word(s), 1 slot(s)",
            "      1  07 00 00 00 00 00 00 00  R: n = 7",
            "      2  01 00 00 00 12 00 00 00  R.s: byte list at word 3, 2 element(s)",
            r#"      3  61 1b 00 00 00 00 00 00  text 0..2: "a\u{1b}""#,
        ]
    );
    assert!(
        explain(Limits::SMALL, None, Wire::Bare, &body, 9)
            .text
            .contains("slot 0: byte list at word 3")
    );
}

#[test]
fn a_fault_is_marked_however_far_in() {
    let codec = rows("type R { s: String }");
    let mut body = encode(&codec, json!({"s": "a".repeat(800)}));
    body[8 * 50] = 0xff;
    let text = explain(Limits::SMALL, Some(&codec), Wire::Bare, &body, 2).text;
    assert!(text.contains("44 word(s) not shown\n"), "{text}");
    assert!(text.contains("\n>    50  ff 61"), "{text}");
    assert!(text.ends_with("[TDBIN-SAFE-UTF8]\n"), "{text}");
}
