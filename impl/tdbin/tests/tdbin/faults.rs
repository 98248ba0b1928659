//! Each fault gets its own code and position.

use wireproof_tdbin::pointer::Element::{Byte, Composite, FourBytes, Word};
use wireproof_tdbin::{Code, Codec, Position, Wire, pack};

use crate::{body, columns, list, rows, structure};

#[track_caller]
fn refused(codec: &Codec, words: &[u64], code: Code, word: usize) {
    let error = codec.decode(&body(words)).unwrap_err();
    assert_eq!(
        (error.code(), error.position()),
        (code, &Position::Word(word)),
        "{error}"
    );
    assert_eq!(codec.check(Wire::Bare, &body(words)), Err(error));
}

#[test]
fn pointers() {
    let (codec, root) = (rows("type R { s: String }"), structure(0, 0, 1));
    refused(&codec, &[], Code::BadLength, 0);
    refused(&codec, &[0], Code::BadRoot, 0);
    refused(&codec, &[root], Code::OutOfBounds, 0);
    refused(&codec, &[root, 2], Code::ReservedPointer, 1);
    refused(&codec, &[root, list(-3, Byte, 1)], Code::OutOfBounds, 1);
    refused(&codec, &[root, list(0, Byte, 9), 0], Code::OutOfBounds, 1);
    refused(&codec, &[root, list(0, Word, 1), 0], Code::KindMismatch, 1);
    refused(
        &codec,
        &[root, list(0, Byte, 9), 0, 0xc3],
        Code::InvalidUtf8,
        3,
    );
}

#[test]
fn slots_that_no_decoder_reads() {
    let (codec, root) = (rows("type R {}"), structure(0, 0, 1));
    refused(&codec, &[root, 3], Code::ReservedPointer, 1);
    refused(
        &codec,
        &[root, list(0, Composite, 1), structure(2, 1, 0), 0],
        Code::BadCompositeTag,
        2,
    );
    refused(
        &codec,
        &[root, list(0, Composite, 0), structure(-1, 0, 0)],
        Code::BadCompositeTag,
        2,
    );
    refused(
        &codec,
        &[root, list(0, Composite, 1), structure(1, 0, 1), 2],
        Code::ReservedPointer,
        3,
    );
}

#[test]
fn unions() {
    let (codec, root) = (rows("union R { A(String), B, C }"), structure(0, 1, 1));
    refused(&codec, &[root, 1, list(0, Byte, 0)], Code::DeadSlot, 2);
    refused(&codec, &[root, 3, list(0, Byte, 1)], Code::OutOfBounds, 2);
    let newer = body(&[root, 3, list(0, Byte, 0)]);
    assert!(codec.verify(&newer).is_ok());
    assert_eq!(
        codec.decode(&newer).unwrap_err().unknown_variant(),
        Some(("R", 3))
    );
}

#[test]
fn values_that_cannot_be() {
    refused(
        &rows("type R { d: Decimal }"),
        &[structure(0, 2, 0), 0, 29 << 32],
        Code::InvalidDecimal,
        2,
    );
    refused(
        &rows("type R { r: R }"),
        &[structure(0, 0, 1), 0],
        Code::EndlessDefault,
        1,
    );
}

#[test]
fn var_columns() {
    let codec = columns("type R { s: List<String> }");
    let words = |lengths| {
        [
            structure(0, 0, 2),
            list(1, FourBytes, 2),
            list(1, Byte, 2),
            lengths,
            0xa9c3,
        ]
    };
    assert!(codec.decode(&body(&words(2))).is_ok());
    refused(&codec, &words(1 << 32 | 2), Code::MalformedColumn, 3);
    refused(&codec, &words(1 << 32 | 1), Code::InvalidUtf8, 4);
}

#[test]
fn frames() {
    let codec = rows("type R {}");
    let frame = codec
        .write(Wire::Framed, &[wireproof_tdbin::Value::Record(Vec::new())])
        .unwrap();
    let code = |input: &[u8]| codec.read(Wire::Framed, input).unwrap_err().code();
    let faults = [
        (0, Code::BadMagic),
        (4, Code::BadVersion),
        (5, Code::ReservedBits),
        (7, Code::ReservedBits),
        (8, Code::LengthMismatch),
        (12, Code::HashMismatch),
    ];
    for (byte, expected) in faults {
        let mut damaged = frame.clone();
        damaged[byte] ^= 0x10;
        assert_eq!(code(&damaged), expected);
    }
    assert!((0..frame.len()).all(|end| code(&frame[..end]) == Code::LengthMismatch));
    assert_eq!(code(&frame.repeat(2)), Code::LengthMismatch);
    assert_eq!(
        codec
            .read(Wire::Stream, &frame.repeat(2)[..frame.len() + 3])
            .unwrap_err()
            .frame(),
        Some(1)
    );
}

#[test]
fn packing() {
    for cut in [
        &[0][..],
        &[3, 1],
        &[0xff, 1, 1, 1, 1, 1, 1, 1, 1],
        &[0xff, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9],
    ] {
        assert_eq!(
            pack::unpack(cut, 99).unwrap_err().code(),
            Code::PackedTruncated
        );
    }
    assert_eq!(pack::unpack(&[0, 1], 16).unwrap(), [0; 16]);
    assert_eq!(
        pack::unpack(&[0, 2], 16).unwrap_err().code(),
        Code::OutputLimit
    );
}

#[test]
fn every_byte_of_a_string_is_checked_and_none_after_it() {
    let codec = rows("type R { s: String }");
    for (length, at) in (0..60).flat_map(|length| (0..64).map(move |at| (length, at))) {
        let mut message = [
            body(&[structure(0, 0, 1), list(0, Byte, length)]),
            vec![b'a'; 64],
        ]
        .concat();
        message[16 + at as usize] = 0x80;
        assert_eq!(codec.verify(&message).is_ok(), at >= length);
    }
}

#[test]
fn a_string_that_shares_a_character_with_its_neighbour_is_refused() {
    let codec = rows("type R { a: String, b: String }");
    let text = "é......1234567é.......".as_bytes();
    let verify = |word: i32, length: u32| {
        let pointers = [
            structure(0, 0, 2),
            list(1, Byte, 2),
            list(word, Byte, length),
        ];
        let message = [&body(&pointers)[..], text].concat();
        codec
            .verify(&message)
            .map(drop)
            .map_err(|error| error.code())
    };
    assert_eq!((verify(1, 7), verify(1, 9)), (Ok(()), Ok(())));
    assert_eq!(
        (verify(1, 8), verify(2, 4)),
        (Err(Code::InvalidUtf8), Err(Code::InvalidUtf8))
    );
}
