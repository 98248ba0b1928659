use wireproof_jjson::{Code, Column, Document, Encoder, Header, Kind, Type, Value, json, validate};

#[test]
fn a_million_levels_are_written_read_printed_and_dropped() {
    const DEPTH: usize = 1_000_000;
    let header = Header::new(vec![vec![Column::new("l", Kind::List(1)).unwrap()]]).unwrap();
    let mut encoder = Encoder::new(&header);
    (0..DEPTH).for_each(|_| encoder.begin_list().unwrap());
    (0..DEPTH).for_each(|_| encoder.end_list().and_then(|()| encoder.end_row()).unwrap());
    let bytes = encoder.finish().unwrap().to_vec().unwrap();

    let text = json::decode(&bytes).unwrap();
    assert_eq!(text.matches(r#"{"l":["#).count(), DEPTH);
    assert!(json::encode(text.as_bytes()).unwrap().to_vec().unwrap() == bytes);
}

#[test]
fn deep_plain_json_encodes_and_a_deep_fault_has_a_short_message() {
    const DEPTH: usize = 30_000;
    let text = format!("[{}{}]", r#"{"l":["#.repeat(DEPTH), "]}".repeat(DEPTH));
    let mut bytes = json::encode_any(text.as_bytes()).unwrap().to_vec().unwrap();
    validate(&bytes).unwrap();

    let innermost = bytes.len() - DEPTH;
    bytes[innermost] = b'x';
    let error = validate(&bytes).unwrap_err();
    assert_eq!((error.code(), error.depth()), (Code::Separator, DEPTH - 1));
    assert!(error.to_string().len() < 200);
}

#[test]
fn any_number_of_leading_zeros_means_nothing() {
    let zeros = "0".repeat(700_000);
    let count = Value::parse(Type::Int, format!("-{zeros}42").as_bytes()).map(|v| v.to_string());
    assert_eq!(count.unwrap(), "-42");
    for text in [
        format!("{zeros}2.5"),
        format!("25e-{zeros}1"),
        format!("0.{zeros}25e700001"),
        format!("25{zeros}e-700001"),
    ] {
        assert_eq!(
            Value::parse(Type::Float, text.as_bytes()),
            Ok(Value::Float(2.5))
        );
    }
    let list = format!("{zeros}0\n");
    let document = format!(
        "0.6\n#a:i:{zeros}1 #l:{zeros}1\n{zeros}1\n7{zeros}{}\n{list}\n",
        list.len()
    );
    validate(document.as_bytes()).unwrap();
}

#[test]
fn a_size_beyond_64_bits_is_kept_exactly_and_admits_no_row() {
    let text = json::decode(b"0.6\n#a:s:0018446744073709551617\n0\n").unwrap();
    let bytes = json::encode(text.as_bytes()).unwrap().to_vec().unwrap();
    assert_eq!(bytes, b"0.6\n#a:s:18446744073709551617\n0\n");
    assert!(validate(b"0.6\n#a:s:18446744073709551617\n1\nx\n").is_err());
}

#[test]
fn a_count_that_cannot_fit_is_refused_before_any_row() {
    for count in ["3", "9223372036854775809", "18446744073709551617"] {
        let bytes = format!("0.6\n#a:i:1\n{count}\n1\n");
        let error = Document::open(bytes.as_bytes())
            .unwrap()
            .rows()
            .unwrap_err();
        assert_eq!(error.code(), Code::CountMismatch);
    }
}

#[test]
fn a_wide_column_costs_no_memory_until_its_bytes_are_asked_for() {
    let column = Column::sized("a", Type::Text, usize::MAX / 4).unwrap();
    let header = Header::new(vec![vec![column]]).unwrap();
    let mut encoder = Encoder::new(&header);
    encoder.value(Value::Text("x")).unwrap();
    encoder.end_row().unwrap();
    let encoded = encoder.finish().unwrap();
    assert!(encoded.size() > usize::MAX / 4);
    assert_eq!(encoded.to_vec().unwrap_err().code(), Code::TooLarge);
}
