//! Values and their bytes, worked out from the rules.

use serde_json::json;
use wireproof_tdbin::pointer::Element::{Bit, Byte, Composite, FourBytes, Pointer, Void, Word};
use wireproof_tdbin::{Codec, Wire, pack};

use crate::{body, columns, decode, encode, list, rows, structure};

#[track_caller]
fn golden(codec: &Codec, value: serde_json::Value, words: &[u64]) {
    assert_eq!(
        hex::encode(encode(codec, value.clone())),
        hex::encode(body(words))
    );
    assert_eq!(decode(codec, &body(words)), value);
}

#[test]
fn pointer_words() {
    assert_eq!(structure(-1, 2, 3), 0x0003_0002_ffff_fffc);
    assert_eq!(list(1, Byte, 5), 0x0000_002a_0000_0005);
}

#[test]
fn a_gap_before_an_aligned_uuid_is_refilled() {
    golden(
        &rows("type R { a: Bool, id: Uuid, n: Int, b: Option<Bool> }"),
        json!({"a": true, "id": "00010203-0405-0607-0809-0a0b0c0d0e0f", "n": "-1", "b": false}),
        &[
            structure(0, 4, 0),
            0b011,
            u64::MAX,
            0x0706_0504_0302_0100,
            0x0f0e_0d0c_0b0a_0908,
        ],
    );
}

#[test]
fn a_payload_shares_the_discriminants_word() {
    let codec = rows("union R { A(String, String), B { on: Bool, d: Decimal }, C = 9 }");
    let value = json!({"B": {"on": true, "d": "-1.50"}});
    golden(
        &codec,
        value,
        &[structure(0, 4, 2), 0b101, 0, 150, 0x8002 << 32, 0, 0],
    );
    golden(&codec, json!("C"), &[structure(0, 4, 2), 2, 0, 0, 0, 0, 0]);
}

#[test]
fn a_default_is_null_and_some_is_not() {
    golden(
        &rows("type E {} type R { a: String, b: Option<String>, c: E, d: Option<E> }"),
        json!({"a": "", "b": "", "c": {}, "d": {}}),
        &[
            structure(0, 0, 4),
            0,
            list(2, Byte, 0),
            0,
            structure(-1, 0, 0),
        ],
    );
}

#[test]
fn lists_of_layout_1() {
    let source = "type E {} type R { u: List<Unit>, b: List<Bool>, s: List<String>, o: List<Option<Int>>, e: List<E> }";
    let value = json!({"u": [{}, {}], "b": [true, false, true], "s": ["a"], "o": [null, "7"], "e": [{}, {}, {}]});
    let root = [
        list(4, Void, 2),
        list(3, Bit, 3),
        list(3, Pointer, 1),
        list(4, Composite, 4),
        list(8, Composite, 0),
    ];
    let options = [structure(2, 2, 0), 0, 0, 1, 7];
    let rest = [
        &[0b101, list(0, Byte, 1), 0x61][..],
        &options,
        &[structure(3, 0, 0)],
    ]
    .concat();
    golden(
        &rows(source),
        value,
        &[&[structure(0, 0, 5)][..], &root, &rest].concat(),
    );
}

#[test]
fn an_option_in_an_option_is_a_union() {
    let codec = rows("type R { x: Option<Option<Bool>> }");
    golden(&codec, json!({"x": null}), &[structure(0, 0, 1), 0]);
    golden(
        &codec,
        json!({"x": [null]}),
        &[structure(0, 0, 1), structure(0, 1, 0), 1],
    );
    golden(
        &codec,
        json!({"x": [true]}),
        &[structure(0, 0, 1), structure(0, 1, 0), 0b10],
    );
}

#[test]
fn a_delta_block_has_the_least_floor_and_width() {
    // The deltas 1, 3 and 2 zigzag to 2, 6 and 4: floor 2, then 0, 4 and 2 in 3 bits each.
    golden(
        &columns("type R { n: List<Int> }"),
        json!({"n": ["10", "11", "14", "16"]}),
        &[
            structure(0, 0, 1),
            list(0, Byte, 23),
            10 << 32 | 4,
            2 << 32,
            0b010_100_000 << 40 | 3 << 32,
        ],
    );
}

#[test]
fn a_union_group_is_dense() {
    let group = [
        3,
        list(3, Byte, 3),
        list(3, FourBytes, 2),
        list(3, Byte, 3),
        list(3, Word, 1),
    ];
    let contents = [0x00_01_00, 1 << 32 | 2, 0x63_62_61, 1.5f64.to_bits()];
    golden(
        &columns("union U { S(String), F(Float) } type R { u: List<U> }"),
        json!({"u": [{"S": ["ab"]}, {"F": [1.5]}, {"S": ["c"]}]}),
        &[
            &[structure(0, 0, 1), structure(0, 1, 4)][..],
            &group,
            &contents,
        ]
        .concat(),
    );
}

#[test]
fn an_optional_int_column_is_read_as_raw_words_too() {
    let words = [
        structure(0, 0, 1),
        structure(0, 1, 2),
        2,
        list(1, Bit, 2),
        list(1, Word, 2),
        0b10,
        0,
        7,
    ];
    let codec = columns("type P { n: Option<Int> } type R { p: List<P> }");
    assert_eq!(
        decode(&codec, &body(&words)),
        json!({"p": [{"n": null}, {"n": "7"}]})
    );
}

#[test]
fn a_stream_carries_the_hash_once() {
    let codec = rows("type R { n: Int }").with_hash(0x0102);
    let values = codec
        .messages_from_json(Wire::Stream, &json!([{"n": 1}, {"n": 2}]))
        .unwrap();
    let stream = codec.write(Wire::PackedStream, &values).unwrap();
    let first = "54444231 01 03 0000 04000000 0201000000000000 1001 0101";
    let second = "54444231 01 01 0000 04000000 1001 0102";
    assert_eq!(
        hex::encode(&stream),
        format!("{first}{second}").replace(' ', "")
    );
    assert_eq!(codec.read(Wire::Stream, &stream).unwrap(), values);
}

#[test]
fn runs_end_after_256_words() {
    assert_eq!(pack::pack(&[0; 257 * 8]).unwrap(), [0, 255, 0, 0]);
    let packed = pack::pack(&[1; 257 * 8]).unwrap();
    assert_eq!(
        (packed[9], packed[10 + 255 * 8], packed.len()),
        (255, 0xff, 20 + 255 * 8)
    );
}
