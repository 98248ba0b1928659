use wireproof_tdbin::Layout;

use super::*;

const TEXT: &str = "type T { a: String, b: Option<String> }";
const EMPTY: &str = r#"{"a": "", "b": ""}"#;
const TWO_SLOTS: u64 = 2 << 48;
const SEVEN: (&str, &str) = ("type T { a: Int }", r#"{"a": "7"}"#);

fn body(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn list(offset: u64, element: u64, count: u64) -> u64 {
    1 | offset << 2 | element << 32 | count << 35
}

fn frame(flags: u8, payload: &[u8]) -> Vec<u8> {
    [
        b"TDB1",
        &[1, flags, 0, 0],
        &(payload.len() as u32).to_le_bytes(),
        payload,
    ]
    .concat()
}

/// What the writer was seen to choose, or the rule that it broke.
fn verdict(
    layout: Layout,
    wire: Wire,
    (source, value): (&str, &str),
    written: &[u8],
) -> Result<Vec<String>, String> {
    let codec = Codec::new(source, "T", layout).unwrap();
    let case = CodecCase {
        wire: Some(wire),
        value: Some(value.into()),
        ..CodecCase::default()
    };
    match judge(Some(&codec), &case, &case.allowed()[0], None, written) {
        Ok(choices) => Ok(choices.into_iter().map(|choice| choice.seen).collect()),
        Err(failure) => Err(failure.rule.unwrap_or(failure.cause)),
    }
}

fn rows(source: &str, value: &str, words: &[u64]) -> Result<Vec<String>, String> {
    verdict(Layout::Rows, Wire::Bare, (source, value), &body(words))
}

fn columns(source: &str, value: &str, words: &[u64]) -> Result<Vec<String>, String> {
    verdict(Layout::Columns, Wire::Bare, (source, value), &body(words))
}

#[test]
fn only_a_required_empty_field_may_be_null() {
    assert_eq!(
        rows(TEXT, EMPTY, &[TWO_SLOTS, 0, list(0, 2, 0)]).unwrap(),
        ["writes null"]
    );
    assert_eq!(
        rows(TEXT, EMPTY, &[TWO_SLOTS, list(1, 2, 0), list(0, 2, 0)]).unwrap(),
        ["writes it out"]
    );
    assert_eq!(
        rows(TEXT, EMPTY, &[TWO_SLOTS, 0, 0]).unwrap_err(),
        "TDBIN-PRIM-MAP"
    );
}

#[test]
fn bytes_that_decode_still_have_to_keep_the_writers_rules() {
    let value = r#"{"a": "x", "b": "y"}"#;
    let in_order = [TWO_SLOTS, list(1, 2, 1), list(1, 2, 1), 0x78, 0x79];
    assert!(rows(TEXT, value, &in_order).unwrap().is_empty());
    let wrong: [(&[u64], &str); 4] = [
        (
            &[TWO_SLOTS, list(2, 2, 1), list(0, 2, 1), 0x79, 0x78],
            "TDBIN-ENC-ORDER",
        ),
        (&[&in_order[..], &[0]].concat(), "TDBIN-ENC-ORDER"),
        (&[&in_order[..4], &[0x2079]].concat(), "TDBIN-ENC-ZERO"),
        (
            &[3 << 48, list(2, 2, 1), list(2, 2, 1), 0, 0x78, 0x79],
            "TDBIN-REC-ALLOC",
        ),
    ];
    for (words, rule) in wrong {
        assert_eq!(rows(TEXT, value, words).unwrap_err(), rule);
    }
    let absent = rows(
        "type T { a: Option<Int> }",
        r#"{"a": null}"#,
        &[2 << 32, 0, 5],
    );
    assert_eq!(absent.unwrap_err(), "TDBIN-PRIM-OPTION");
}

#[test]
fn a_struct_of_no_words_lies_anywhere_inside_the_body() {
    let (source, value) = (
        "type T { a: Option<U>, b: Option<U> }\ntype U {}",
        r#"{"a": {}, "b": null}"#,
    );
    assert_eq!(
        rows(source, value, &[TWO_SLOTS, 1 << 2, 0]).unwrap(),
        ["writes another offset"]
    );
    assert_eq!(
        rows(source, value, &[TWO_SLOTS, 2 << 2, 0]).unwrap_err(),
        "TDBIN-SAFE-BOUNDS"
    );
}

#[test]
fn any_nan_passes_but_infinity_does_not() {
    let written = |bits| rows("type T { a: Float }", r#"{"a": "NaN"}"#, &[1 << 32, bits]);
    assert!(written(u64::MAX).is_ok());
    assert!(written(f64::INFINITY.to_bits()).is_err());
}

#[test]
fn an_inner_option_takes_either_order() {
    let written = |tag| {
        rows(
            "type T { a: Option<Option<Int>> }",
            r#"{"a": ["5"]}"#,
            &[1 << 48, 2 << 32, tag, 5],
        )
    };
    assert_eq!(written(0).unwrap(), ["writes Some first"]);
    assert_eq!(written(1).unwrap(), ["writes None first"]);
    assert!(written(2).is_err());
}

#[test]
fn a_block_has_the_smallest_width_and_only_one_value_frees_its_floor() {
    let block = |value, length, words: &[u64]| {
        columns(
            "type T { a: List<Int> }",
            value,
            &[&[1 << 48, list(0, 2, length)], words].concat(),
        )
    };
    assert_eq!(
        block(r#"{"a": ["0"]}"#, 21, &[1, 9 << 32, 0]).unwrap(),
        ["writes another floor"]
    );
    let two = r#"{"a": ["0", "1"]}"#;
    assert!(block(two, 21, &[2, 2 << 32, 0]).is_ok());
    assert_eq!(
        block(two, 22, &[2, 2 << 32, 1 << 32]).unwrap_err(),
        "TDBIN-COL-INTBLOCK"
    );
}

#[test]
fn a_list_with_no_plan_needs_only_a_sound_form() {
    let written =
        |words: &[u64]| columns("type T { a: List<List<Bool>> }", r#"{"a": [[]]}"#, words);
    assert!(written(&[1 << 48, list(0, 4, 1), 0]).is_ok());
    assert_eq!(written(&[1 << 48, 3]).unwrap_err(), "TDBIN-PTR-RESERVED");
}

#[test]
fn packing_is_judged_by_unpacking_and_by_its_tags() {
    let packed = |written: Vec<u8>| verdict(Layout::Rows, Wire::Packed, SEVEN, &written);
    assert_eq!(
        packed(frame(1, b"\x10\x01\x01\x07")).unwrap(),
        ["leaves it out"]
    );
    assert_eq!(
        packed(frame(1, b"\x10\x01\x03\x07\x00")).unwrap_err(),
        "TDBIN-PACK-WORD"
    );
    assert_eq!(
        packed(frame(1, b"\x10\x01\x01")).unwrap_err(),
        "TDBIN-PACK-RUNS"
    );
    assert_eq!(
        packed(frame(0, &body(&[1 << 32, 7]))).unwrap_err(),
        "TDBIN-PACK"
    );
    assert_eq!(
        packed(frame(5, b"\x10\x01\x01\x07")).unwrap_err(),
        "TDBIN-MSG-FRAME"
    );
}

#[test]
fn a_stream_has_a_frame_for_each_message() {
    let one = frame(0, &body(&[1 << 32, 7]));
    let stream = |written: &[u8]| {
        verdict(
            Layout::Rows,
            Wire::Stream,
            (SEVEN.0, r#"[{"a": "7"}, {"a": "7"}]"#),
            written,
        )
    };
    assert!(stream(&one.repeat(2)).is_ok());
    assert_eq!(stream(&one).unwrap_err(), "TDBIN-MSG-STREAM");
}
