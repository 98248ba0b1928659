use wireproof_jjson::{Cell, Code, Document, Type, Value, json, recode, validate};

const ORDERS: &[u8] = b"0.6\n#id:i:2 #items:2 #note:s:2\n#sku:s:1 #qty:i:1\n2\n\
    708\n2\nA1\nB2\nok\n715\n1\nC3\nn\0\n";

fn value<'d>(document: &'d Document<'_>, path: &[(usize, &str)]) -> Value<'d> {
    match document.get(path).unwrap() {
        Cell::Value(value) => value,
        Cell::List(_) => panic!("{path:?} is a list"),
    }
}

#[test]
fn paths_reach_cells_before_inside_and_after_a_list() {
    let document = Document::open(ORDERS).unwrap();
    assert_eq!(value(&document, &[(1, "id")]), Value::Int(71));
    assert_eq!(value(&document, &[(0, "items"), (1, "qty")]), Value::Int(2));
    assert_eq!(value(&document, &[(1, "note")]), Value::Text("n"));
    for path in [&[(2, "id")][..], &[(0, "x")], &[(0, "id"), (0, "id")]] {
        assert_eq!(document.get(path).unwrap_err().code(), Code::NoSuchCell);
    }
    assert_eq!(recode(ORDERS).unwrap(), ORDERS);
}

#[test]
fn lazy_reading_touches_only_what_is_asked_for() {
    let strided = Document::open(b"0.6\n#a:i:1 #b:i:1\n2\nxxxx7\n").unwrap();
    assert_eq!(value(&strided, &[(1, "b")]), Value::Int(7));
    assert!(strided.validate().is_err());

    let nested = Document::open(b"0.6\n#l:1 #b:i:1\n1\n4\njunk7\n").unwrap();
    assert_eq!(value(&nested, &[(0, "b")]), Value::Int(7));
    assert_eq!(nested.get(&[(0, "l")]).unwrap_err().code(), Code::Count);
}

#[test]
fn an_error_names_its_byte_row_column_and_rule() {
    let mut bytes = ORDERS.to_vec();
    let byte = bytes.iter().position(|&byte| byte == b'B').unwrap() + 1;
    bytes[byte] = 0x1b;
    let error = validate(&bytes).unwrap_err();
    assert_eq!((error.byte(), error.row()), (Some(byte), Some(1)));
    assert_eq!((error.column(), error.depth()), (Some("qty"), 1));
    assert_eq!(
        error.to_string(),
        r#"byte 61, row 0, column "items", row 1, column "qty": not an integer: "\u{1b}" [JJSON-INT]"#
    );
}

#[test]
fn each_structural_fault_has_its_own_code() {
    for (bytes, code) in [
        (&b"0.7\n#a:i:1\n0\n"[..], Code::Version),
        (b"0.6", Code::Layout),
        (b"0.6\n#a:i:1", Code::Layout),
        (b"0.6\n0\n", Code::NoSchema),
        (b"0.6\n#a:i:1 \n0\n", Code::SchemaLine),
        (b"0.6\n#a\0:i:1\n0\n", Code::Name),
        (b"0.6\n#\xff:i:1\n0\n", Code::NameUtf8),
        (b"0.6\n#a:i:1 #b:i:1 #a:s:1\n0\n", Code::DuplicateName),
        (b"0.6\n#a:ii:1\n0\n", Code::Type),
        (b"0.6\n#a:i:0\n0\n", Code::Size),
        (b"0.6\n#a:i\n0\n", Code::SizeMissing),
        (b"0.6\n#a:1:1\n0\n", Code::ListSize),
        (b"0.6\n#a:2\n0\n", Code::ListSchema),
        (b"0.6\n#a:i:1\n+0\n", Code::Count),
        (b"0.6\n#a:i:1\n2\n1\n", Code::CountMismatch),
        (b"0.6\n#a:i:1\n1\n1\n\n", Code::CountMismatch),
        (b"0.6\n#a:1\n1\n9\n0\n\n", Code::ListLength),
        (b"0.6\n#a:i:3\n1\n1\n", Code::ShortRow),
        (b"0.6\n#a:i:1\n1\n1", Code::Separator),
    ] {
        let error = validate(bytes).unwrap_err();
        assert_eq!(error.code(), code, "{}", bytes.escape_ascii());
        assert!(error.byte().is_some_and(|byte| byte <= bytes.len()));
    }
}

#[test]
fn a_file_spoiled_by_an_editor_is_refused_by_name() {
    let message = |bytes| validate(bytes).unwrap_err().to_string();
    assert!(message(b"\xef\xbb\xbf0.6\n#a:i:1\n0\n").contains("byte-order mark"));
    assert!(message(b"0.6\r\n#a:i:1\r\n0\r\n").contains("CRLF"));
}

#[test]
fn values_follow_their_grammars() {
    for (ty, text, expected) in [
        (
            Type::Int,
            "-9223372036854775808",
            Ok("-9223372036854775808"),
        ),
        (Type::Int, "9223372036854775808", Err(Code::IntRange)),
        (Type::Int, "+5", Err(Code::Int)),
        (Type::Float, "001.50E+3", Ok("1500")),
        (Type::Float, "-1e-999", Ok("-0")),
        (Type::Float, "1.", Err(Code::Float)),
        (Type::Float, "1e+", Err(Code::Float)),
        (Type::Float, "1e999", Err(Code::FloatRange)),
        (Type::Bool, "01", Err(Code::Bool)),
        (Type::Date, "2000-02-29", Ok("2000-02-29")),
        (Type::Date, "1900-02-29", Err(Code::Date)),
        (Type::Time, "23:59:59.120", Ok("23:59:59.12")),
        (Type::Time, "23:59:60", Err(Code::LeapSecond)),
        (Type::Time, "23:59:59.1234560", Err(Code::Fraction)),
        (Type::Naive, "2026-01-15T09:30:00Z", Err(Code::Naive)),
        (Type::Zoned, "2026-01-15T09:30:00", Err(Code::Zoned)),
        (
            Type::Zoned,
            "0000-01-15T09:30:00.0-00:00",
            Ok("0000-01-15T09:30:00-00:00"),
        ),
    ] {
        let read = Value::parse(ty, text.as_bytes());
        let read = read.map(|value| value.to_string()).map_err(|e| e.code());
        assert_eq!(read, expected.map(String::from), "{text}");
    }
}

#[test]
fn the_mapping_keeps_what_json_numbers_would_lose() {
    let bytes = b"0.6\n#i:i:016 #f:f:2 #b:b:2 #y:y:1\n1\n9007199254740993-0\0\xff1\n";
    let value: serde_json::Value = serde_json::from_str(&json::decode(bytes).unwrap()).unwrap();
    assert_eq!(value["schemas"][0][0]["size"], "16");
    assert_eq!(
        value["rows"],
        serde_json::json!([{"i": "9007199254740993", "f": "-0", "b": "00ff", "y": true}])
    );
}
