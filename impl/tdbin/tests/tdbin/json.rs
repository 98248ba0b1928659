//! The JSON mapping.

use serde_json::{Value, json};
use wireproof_tdbin::Wire;

use crate::{decode, encode, rows};

fn through(ty: &str, value: Value) -> Value {
    let codec = rows(&format!("type R {{ x: {ty} }}"));
    decode(&codec, &encode(&codec, json!({"x": value})))["x"].take()
}

#[test]
fn edge_values_come_back_unchanged() {
    for (ty, values) in [
        (
            "Int",
            json!(["-9223372036854775808", "9223372036854775807"]),
        ),
        (
            "Float",
            json!(["-0", "NaN", "Infinity", "-Infinity", 5e-324, 0.0]),
        ),
        (
            "Decimal",
            json!([
                "-0.00",
                "79228162514264337593543950335",
                "0.0000000000000000000000000001"
            ]),
        ),
        ("Option<Unit>", json!([null, {}])),
        (
            "Option<Option<Option<Option<Int>>>>",
            json!([null, [null], [[null]], [[[null]]], [[["1"]]]]),
        ),
        (
            "Option<List<Option<String>>>",
            json!([null, [], [null, ""]]),
        ),
    ] {
        for value in values.as_array().unwrap() {
            assert_eq!(&through(ty, value.clone()), value, "{ty}");
        }
    }
}

#[test]
fn plain_integers_and_capital_hex_are_read() {
    assert_eq!(through("DateTime", json!(-5)), json!("-5"));
    assert_eq!(through("Bytes", json!("AB")), json!("ab"));
}

#[test]
fn nothing_is_rounded_or_dropped() {
    for (ty, value) in [
        ("Int", json!(1.5)),
        ("Int", json!("9223372036854775808")),
        ("Decimal", json!("79228162514264337593543950336")),
        ("Decimal", json!("0.00000000000000000000000000001")),
        ("Decimal", json!(1.5)),
        ("Uuid", json!("0001020304050607-0809-0a0b-0c0d-0e0f")),
        ("Unit", json!({"a": 1})),
    ] {
        let error = rows(&format!("type R {{ x: {ty} }}"))
            .from_json(&json!({"x": value}))
            .unwrap_err();
        assert_eq!(error.position().to_string(), "$.x", "{ty}");
    }
}

#[test]
fn errors_give_the_path() {
    let codec = rows("union U { A { n: Int }, B } type R { u: List<U> }");
    let error = |value| {
        codec
            .from_json(&json!({"u": ["B", value]}))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error(json!({"A": {"m": 1}})),
        r#"BadValue at $.u[1].A: there is no field "m""#
    );
    assert_eq!(
        error(json!({"A": {}})),
        r#"BadValue at $.u[1].A: the field "n" is missing"#
    );
    assert_eq!(
        error(json!("C")),
        r#"BadValue at $.u[1]: U has no variant "C""#
    );
}

#[test]
fn text_that_is_not_json_is_quoted() {
    let message = |text: &str| {
        rows("type R {}")
            .parse_json(Wire::Bare, text.as_bytes())
            .unwrap_err()
            .message()
            .to_owned()
    };
    assert_eq!(message("\u{feff} \n"), "bad JSON: it is empty");
    assert_eq!(
        message("{\"é\": NaN}"),
        r#"bad JSON: expected value, at "NaN}""#
    );
    assert_eq!(
        message("[\r\n// note\r\n]"),
        r#"bad JSON: expected value, at "// note""#
    );
}

#[test]
fn a_float_never_becomes_zero_or_another_integer() {
    let codec = rows("type R { x: List<Option<Float>> }");
    let read = |number: &str| {
        let body = codec.write_json(Wire::Bare, format!(r#"{{"x": [{number}]}}"#).as_bytes());
        body.map(|body| decode(&codec, &body)["x"][0].as_f64().unwrap())
    };
    for (number, held) in [
        ("9007199254740992", 9007199254740992.0),
        ("18446744073709551616", 2f64.powi(64)),
        ("18446744073709552000", 2f64.powi(64)),
        ("9007199254740993e0", 9007199254740992.0),
        ("0.1", 0.1),
        ("0.0e-999", 0.0),
    ] {
        assert_eq!(read(number), Ok(held), "{number}");
    }
    for number in [
        "9007199254740993",
        "-9007199254740993.0",
        "18446744073709551617",
        "1e-999",
        "1e999",
    ] {
        assert_eq!(read(number).unwrap_err().position().to_string(), "$.x[0]");
    }
}

#[test]
fn keys_come_in_any_order_but_once() {
    let codec = rows("type R { a: Int, b: Option<R>, c: List<R> }");
    let write = |text: &str| codec.write_json(Wire::Bare, text.as_bytes());
    assert_eq!(
        write(r#"{"c": [{"c": [], "\u0061": 2}], "a": 1}"#),
        write(r#"{"a": 1, "b": null, "c": [{"a": 2, "b": null, "c": []}]}"#)
    );
    assert_eq!(
        write(r#"{"b": null, "a": 1, "b": null}"#)
            .unwrap_err()
            .to_string(),
        r#"BadValue at $: the key "b" is repeated"#
    );
    let deep = r#"{"b":"#.repeat(1000) + "null" + &"}".repeat(1000);
    assert!(write(&deep).unwrap_err().message().contains("nests deeper"));
}

#[test]
fn a_stream_names_the_message_at_fault() {
    let codec = rows("type R { n: Int }");
    let error = |text: &str| {
        let written = codec.write_json(Wire::Stream, text.as_bytes());
        written.unwrap_err().to_string()
    };
    assert_eq!(
        error(r#"[{"n": 1}, {"n": [1, 2]}]"#),
        "BadValue at $.n (frame 1): expected a 64-bit integer, found an array of 2"
    );
    assert_eq!(
        error("{}"),
        "BadValue at $: a stream is an array of messages"
    );
}
