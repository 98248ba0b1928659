use wireproof_jjson::{Code, Column, Encoder, Header, Result, Type, Value, json};

fn encode_one(ty: &str, size: &str, row: &str) -> Result<Vec<u8>> {
    let column = format!(r#"{{"name": "a", "type": "{ty}", "size": "{size}"}}"#);
    json::encode(format!(r#"{{"rows": [{row}], "schemas": [[{column}]]}}"#).as_bytes())?.to_vec()
}

fn plain(text: &str) -> Result<String> {
    let bytes = json::encode_any(text.as_bytes())?.to_vec()?;
    Ok(String::from_utf8(bytes).unwrap())
}

#[test]
fn what_cannot_be_written_is_refused() {
    for (ty, size, row, code) in [
        ("s", "1", r#"{"a": "é"}"#, Code::TooLong),
        ("s", "3", r#"{"a": "\u0000"}"#, Code::BreakInValue),
        ("s", "9", r#"{"a": "\ud800"}"#, Code::Utf8),
        ("s", "3", r#"{"a": 1}"#, Code::WrongType),
        ("b", "2", r#"{"a": "00"}"#, Code::BytesLength),
        ("f", "9", r#"{"a": "NaN"}"#, Code::FloatRange),
        ("f", "3", r#"{"a": 0.125}"#, Code::TooLong),
        ("y", "1", r#"{"a": "1"}"#, Code::WrongType),
        ("i", "1", r#"{"a": null}"#, Code::MissingValue),
        ("i", "1", "{}", Code::MissingValue),
        ("i", "1", r#"{"a": 1, "b": 1}"#, Code::ExtraValue),
        ("i", "1", r#"{"a": 1, "a": 2}"#, Code::JsonShape),
        ("i", "1", r#"{"a": 1,}"#, Code::JsonSyntax),
        ("i", "0", "", Code::Size),
        ("1", "1", "", Code::Type),
        ("list", "1", "", Code::ListSchema),
        ("i", "99999999999999999999", r#"{"a": 1}"#, Code::TooLarge),
    ] {
        let error = encode_one(ty, size, row).unwrap_err();
        assert_eq!(error.code(), code, "{ty}:{size} {row}: {error}");
        assert!(error.byte().is_some());
    }
}

#[test]
fn a_slip_in_the_json_is_named() {
    for (text, cause) in [
        ("[{\"a\": 1},\n]", "after a trailing comma"),
        ("\u{feff}[{\"a\": 1, }]", "after a trailing comma"),
        ("// Orders\n[]", r#"found "// Orders\n""#),
        ("[\n{\"a\": NaN}]", r#"found "NaN}]""#),
        ("[{\"a\":\u{a0}1}]", r#"found "\u{a0}1}]""#),
        ("{\"a\": 1}", "expected an array of rows, or an object with"),
    ] {
        let message = json::encode_any(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn a_float_takes_its_shortest_spelling() {
    for (value, spelling) in [
        (100.0, "100"),
        (1e3, "1e3"),
        (0.01, "0.01"),
        (1.5e-7, "15e-8"),
    ] {
        assert_eq!(Value::Float(value).to_string(), spelling);
    }
}

#[test]
fn a_failed_call_leaves_the_encoder_usable() {
    let header = Header::new(vec![vec![Column::sized("a", Type::Int, 1).unwrap()]]).unwrap();
    let mut encoder = Encoder::new(&header);
    assert_eq!(
        encoder.value(Value::Int(10)).unwrap_err().code(),
        Code::TooLong
    );
    assert_eq!(encoder.begin_list().unwrap_err().code(), Code::WrongType);
    assert_eq!(encoder.end_list().unwrap_err().code(), Code::Unbalanced);
    assert_eq!(encoder.end_row().unwrap_err().code(), Code::MissingValue);
    encoder.value(Value::Int(9)).unwrap();
    encoder.end_row().unwrap();
    assert_eq!(
        encoder.finish().unwrap().to_vec().unwrap(),
        b"0.6\n#a:i:1\n1\n9\n"
    );
}

#[test]
fn plain_json_gets_types_and_sizes() {
    let text = "\u{feff}[{\"i\": -10, \"f\": 1, \"y\": true, \"d\": \"2026-01-15\", \"s\": \"\"},\r\n\
        {\"s\": \"\\\"\", \"d\": \"2026-01-16\", \"y\": false, \"f\": 0.5, \"i\": 7}]";
    assert_eq!(
        plain(text).unwrap(),
        "0.6\n#i:i:3 #f:f:3 #y:y:1 #d:d:10 #s:s:1\n2\n-101\0\x0012026-01-15\0\n7\0\x000.502026-01-16\"\n"
    );
    assert_eq!(
        plain(r#"[{"l": []}, {"l": [{"x": 1, "more": []}]}]"#).unwrap(),
        "0.6\n#l:2\n#x:i:1 #more:2\n2\n2\n0\n\n8\n1\n12\n0\n\n\n"
    );
}

#[test]
fn plain_json_is_never_altered_to_fit_a_type() {
    assert!(
        plain(r#"[{"t": "09:30:00.50"}]"#)
            .unwrap()
            .contains("#t:s:11")
    );
    for (text, code) in [
        (r#"[{"n": 18446744073709551617}]"#, Code::IntRange),
        (r#"[{"n": 0.5}, {"n": 9007199254740993}]"#, Code::WrongType),
        (r#"[{"n": 1}, {"n": "1"}]"#, Code::WrongType),
        (r#"[{"n": 1}, {}]"#, Code::MissingValue),
        (r#"[{"n": [1]}]"#, Code::JsonShape),
        (r#"[{"n": {}}]"#, Code::JsonShape),
        (r#"[{"a b": 1}]"#, Code::Name),
        ("[]", Code::JsonShape),
    ] {
        assert_eq!(plain(text).unwrap_err().code(), code, "{text}");
    }
}
