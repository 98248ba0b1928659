//! The JSON mapping.

use serde_json::{Value, json};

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
        wireproof_tdbin::json::parse(text.as_bytes())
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
