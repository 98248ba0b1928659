//! Small messages that ask for much. Each is refused before anything is built.

use wireproof_tdbin::pointer::Element::{Bit, Byte, Composite, FourBytes, Pointer, Void};
use wireproof_tdbin::{Code, Codec, Limits, Value, Wire};

use crate::{body, columns, list, rows, structure};

const MOST: u32 = (1 << 29) - 1;

fn code(codec: &Codec, words: &[u64]) -> Code {
    codec.decode(&body(words)).unwrap_err().code()
}

#[test]
fn depth_stops_at_64_pointers_both_ways() {
    let codec = rows("type R { next: Option<R> }");
    let chain = |pointers| [vec![structure(0, 0, 1); pointers], vec![0]].concat();
    let deepest = codec.decode(&body(&chain(64))).unwrap();
    assert_eq!(codec.encode(&deepest).unwrap(), body(&chain(64)));
    assert_eq!(code(&codec, &chain(65)), Code::DepthExceeded);
    let deeper = Value::Record(vec![Value::Option(Some(Box::new(deepest)))]);
    assert_eq!(
        codec.encode(&deeper).unwrap_err().code(),
        Code::DepthExceeded
    );
}

#[test]
fn cycles_and_shared_targets() {
    let cycle = [structure(0, 0, 1), structure(-1, 0, 1)];
    assert_eq!(
        code(&rows("type R { next: Option<R> }"), &cycle),
        Code::AmplificationExceeded
    );
    let shared = [
        structure(0, 0, 1),
        list(0, Pointer, 2),
        list(1, Byte, 8),
        list(0, Byte, 8),
        0,
    ];
    assert_eq!(
        code(&rows("type R { s: List<Bytes> }"), &shared),
        Code::AmplificationExceeded
    );
}

#[test]
fn elements_of_no_width() {
    let root = structure(0, 0, 1);
    assert_eq!(
        code(
            &rows("type R { u: List<Unit> }"),
            &[root, list(0, Void, MOST)]
        ),
        Code::MemoryLimit
    );
    let empties = [root, list(0, Composite, 0), structure(MOST as i32, 0, 0)];
    for item in ["R", "Decimal", "Option<Int>"] {
        assert_eq!(
            code(&rows(&format!("type R {{ e: List<{item}> }}")), &empties),
            Code::MemoryLimit
        );
    }
}

#[test]
fn a_default_that_doubles_at_each_level() {
    let levels: String = (0..100)
        .map(|n| format!("type T{n} {{ a: T{0}, b: T{0} }}\n", n + 1))
        .collect();
    let codec = rows(&format!("{levels} type T100 {{}} type R {{ t: T0 }}"));
    assert!(code(&codec, &[structure(0, 0, 1), 0]).is_own_limit());
}

#[test]
fn forged_counts_in_columns() {
    let root = structure(0, 0, 1);
    let block = |count| [root, list(0, Byte, 21), count, 0, 0];
    let ints = columns("type R { n: List<Int> }");
    assert_eq!(code(&ints, &block(1 << 26)), Code::MemoryLimit);
    assert_eq!(
        code(&ints, &block((1 << 26) + 1)),
        Code::AmplificationExceeded
    );

    let groups = columns("type P { f: List<Float> } type R { p: List<P> }");
    assert_eq!(
        code(&groups, &[root, structure(0, 1, 0), 1 << 26]),
        Code::MemoryLimit
    );
    assert_eq!(
        code(&groups, &[root, structure(0, 1, 0), 1 << 28]),
        Code::AmplificationExceeded
    );
    assert_eq!(
        code(&groups, &[root, structure(0, 1, 0), 1 << 32]),
        Code::MalformedColumn
    );
    let joined = |length| [root, structure(0, 1, 1), 1, list(0, FourBytes, 1), length];
    assert_eq!(code(&groups, &joined(MOST.into())), Code::MemoryLimit);
    assert_eq!(
        code(&groups, &joined(u32::MAX.into())),
        Code::MalformedColumn
    );
}

#[test]
fn short_elements_cannot_be_recoded_past_the_output_limit() {
    let wide = vec!["Uuid"; 1000].join(", ");
    let codec = rows(&format!(
        "union U {{ Small, Wide({wide}) }} type R {{ u: List<U> }}"
    ));
    let value = codec.decode(&body(&[
        structure(0, 0, 1),
        list(0, Composite, 0),
        structure(9999, 0, 0),
    ]));
    assert_eq!(
        codec.encode(&value.unwrap()).unwrap_err().code(),
        Code::OutputLimit
    );
}

#[test]
fn the_messages_of_a_stream_share_the_memory_limit() {
    let codec = rows("type R { u: List<Unit> }").with_limits(Limits::fixed(8000, 8000));
    let message = Value::Record(vec![Value::List(vec![Value::Unit; 100])]);
    let frame = codec.write(Wire::Framed, &[message]).unwrap();
    assert!(codec.read(Wire::Stream, &frame).is_ok());
    assert_eq!(
        codec
            .read(Wire::Stream, &frame.repeat(2))
            .unwrap_err()
            .code(),
        Code::MemoryLimit
    );
}

#[test]
fn short_structs_are_charged_for_their_defaults_without_visiting_them() {
    // Visiting each field of each element would take ten billion steps.
    let fields: String = (0..25_000)
        .map(|n| format!("s{n}: String, d{n}: Decimal,"))
        .collect();
    let codec = rows(&format!("type P {{ {fields} }} type R {{ p: List<P> }}"));
    let mut words = vec![
        structure(0, 0, 1),
        list(0, Composite, 200_000),
        structure(200_000, 1, 0),
    ];
    words.resize(3 + 200_000, 0);
    assert_eq!(code(&codec, &words), Code::MemoryLimit);
}

/// A visit to each field of each group would take 3,600 million steps.
#[test]
fn short_groups_cost_nothing_for_the_columns_that_they_lack() {
    const MANY: u32 = 60_000;
    let fields: String = (0..MANY).map(|index| format!("f{index}: Bool, ")).collect();
    let codec = columns(&format!(
        "type R {{ a: List<List<Row>> }} type Row {{ {fields} }}"
    ));
    let mut words = vec![structure(0, 0, 1), list(0, Pointer, MANY)];
    words.resize(2 + MANY as usize, structure(-1, 0, 0));
    let empty_lists = vec![Value::List(Vec::new()); MANY as usize];
    assert_eq!(
        codec.decode(&body(&words)),
        Ok(Value::Record(vec![Value::List(empty_lists)]))
    );
}

#[test]
fn rows_that_only_lengths_claim_draw_on_the_budget() {
    let claim = |rows: u64| {
        body(&[
            structure(0, 0, 1),
            structure(0, 1, 1),
            1,
            list(0, FourBytes, 1),
            rows,
        ])
    };
    for item in ["K", "U", "Int"] {
        let codec = columns(&format!(
            "type K {{ b: Bool }} union U {{ A(K) }} type P {{ l: List<{item}> }} type R {{ p: List<P> }}"
        ));
        assert!(codec.verify(&claim((1 << 26) - 1)).is_ok());
        let error = codec.verify(&claim(1 << 26)).unwrap_err();
        assert_eq!(
            (error.code(), error.rule()),
            (Code::AmplificationExceeded, Some("TDBIN-COL-SAFE"))
        );
    }
}

#[test]
fn the_default_limits_grow_with_the_message() {
    const BITS: u32 = 1 << 26;
    let codec = rows("type R { flags: List<Bool> }");
    let mut message = body(&[structure(0, 0, 1), list(0, Bit, BITS)]);
    message.resize(16 + BITS as usize / 8, 0xff);
    assert_eq!(codec.check(Wire::Bare, &message), Ok(()));
    let error = codec.with_limits(Limits::SMALL).check(Wire::Bare, &message);
    assert_eq!(error.unwrap_err().code(), Code::MemoryLimit);
}

#[test]
fn nesting_past_our_limit_is_no_fault_of_the_message() {
    let chain: String = (0..200)
        .map(|n| format!("type T{n} {{ t: T{} }}\n", n + 1))
        .collect();
    let defaults = rows(&format!("{chain} type T200 {{}} type R {{ t: T0 }}"));
    assert_eq!(
        code(&defaults, &[structure(0, 0, 1), 0]),
        Code::NestingLimit
    );

    let lists = |inner: &str| format!("{}{inner}{}", "List<".repeat(100), ">".repeat(100));
    let (outer, inner) = (lists("Q"), lists("Bool"));
    let codec = columns(&format!(
        "type R {{ p: List<P> }} type P {{ l: {outer} }} type Q {{ l: {inner} }}"
    ));
    let mut words = vec![structure(0, 0, 1), structure(0, 1, 101), 0];
    words.extend([0; 100].iter().chain(&[structure(0, 1, 1), 0, 0]));
    assert_eq!(code(&codec, &words), Code::NestingLimit);
}
