use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use wireproof_jjson::{Cell, Document, Result, Rows, Type, Value, json, recode, validate};

fn finite() -> impl Strategy<Value = f64> {
    any::<u64>()
        .prop_map(f64::from_bits)
        .prop_filter("finite, and not -0", |f| {
            f.is_finite() && f.to_bits() != (-0.0f64).to_bits()
        })
}

/// The mapping of a tree of rows, with a column on each side of its list.
fn mapping() -> impl Strategy<Value = Json> {
    fn rows(lists: impl Strategy<Value = Json>) -> impl Strategy<Value = Json> {
        let row = (any::<i64>(), lists, finite(), "[^\\x00]{0,5}")
            .prop_map(|(i, l, f, s)| json!({"i": i.to_string(), "l": l, "f": f, "s": s}));
        prop::collection::vec(row, 0..3).prop_map(Json::from)
    }
    let tree = rows(Just(json!([]))).prop_recursive(3, 12, 3, rows);
    (tree, prop_oneof![20..24u32, 250..280u32]).prop_map(|(rows, text_size)| {
        json!({"rows": rows, "schemas": [[
            {"name": "i", "type": "i", "size": "20"},
            {"name": "l", "type": "list", "schema": "1"},
            {"name": "f", "type": "f", "size": "25"},
            {"name": "s", "type": "s", "size": text_size.to_string()},
        ]]})
    })
}

fn encode(mapping: &Json) -> Vec<u8> {
    let encoded = json::encode(mapping.to_string().as_bytes()).unwrap();
    let bytes = encoded.to_vec().unwrap();
    let mut streamed = Vec::new();
    encoded.write_to(&mut streamed).unwrap();
    assert_eq!((encoded.size(), &streamed), (bytes.len(), &bytes));
    bytes
}

fn read_lazily(rows: Rows<'_>) -> Result<()> {
    for row in (0..rows.len()).rev() {
        let row = rows.row(row)?;
        for column in 0..row.schema().columns().len() {
            if let Cell::List(rows) = row.cell(column)? {
                read_lazily(rows)?;
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mapping_survives_encoding(mapping in mapping()) {
        let bytes = encode(&mapping);
        let decoded: Json = serde_json::from_str(&json::decode(&bytes).unwrap()).unwrap();
        prop_assert_eq!(decoded, mapping);
        prop_assert_eq!(recode(&bytes).unwrap(), bytes);
    }

    #[test]
    fn lazy_and_full_reading_agree_on_damage(
        mapping in mapping(),
        place: prop::sample::Index,
        byte in prop::sample::select(&b"\n\x0001 9-\xff"[..]),
    ) {
        let mut bytes = encode(&mapping);
        prop_assert!(validate(&bytes[..place.index(bytes.len())]).is_err());
        *place.get_mut(&mut bytes) = byte;
        let lazily = Document::open(&bytes).and_then(|document| read_lazily(document.rows()?));
        prop_assert_eq!(lazily.is_ok(), validate(&bytes).is_ok());
    }

    #[test]
    fn a_float_is_the_nearest_double_and_is_respelled_no_longer(
        text in "-?0{0,2}[0-9]{1,10}(\\.[0-9]{1,10})?([eE][+-]?[0-9]{1,2})?",
        zeros in prop_oneof![Just(0), Just(2000)],
    ) {
        let nearest = Value::Float(text.parse().unwrap());
        let mut padded = text.clone();
        padded.insert_str(text.starts_with('-').into(), &"0".repeat(zeros));
        prop_assert_eq!(Value::parse(Type::Float, padded.as_bytes()), Ok(nearest));
        let respelled = nearest.to_string();
        prop_assert!(respelled.len() <= text.len());
        prop_assert_eq!(Value::parse(Type::Float, respelled.as_bytes()), Ok(nearest));
    }

    #[test]
    fn a_float_is_spelt_in_the_shorter_of_its_two_forms(
        value in prop_oneof![finite(), "-?[1-9][0-9]{0,17}e-?[12]?[0-9]".prop_map(|it| it.parse().unwrap())],
    ) {
        let scientific = format!("{value:e}");
        let (mantissa, exponent) = scientific.split_once('e').unwrap();
        let (first, rest) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.parse::<i32>().unwrap() - rest.len() as i32;
        let shortest = format!("{first}{rest}e{exponent}").len().min(value.to_string().len());
        let spelt = Value::Float(value).to_string();
        prop_assert_eq!((spelt.len(), spelt.parse()), (shortest, Ok(value)));
    }

    #[test]
    fn a_field_reads_as_its_bare_value_whatever_surrounds_it(
        value in "-?[0-9]{0,20}(\\.[0-9]{0,9})?[e:/é]?[0-9]?",
        tail in "(\\x00[0-9.\\x00]{0,12})?",
        next in "[0-9.e\\x00]{1,20}",
        ty in prop::sample::select(&[Type::Int, Type::Float, Type::Text, Type::Bool][..]),
    ) {
        let field = value.clone() + &tail;
        prop_assume!(!field.is_empty());
        let header = format!("0.6\n#v:{}:{} #next:b:{}\n1\n", ty.letter(), field.len(), next.len());
        let bytes = format!("{header}{field}{next}\n").into_bytes();
        let document = Document::open(&bytes).unwrap();
        let row = document.rows().unwrap().iter().next().unwrap().unwrap();
        let read = row.cell(0).ok().and_then(|cell| match cell {
            Cell::Value(value) => Some(value),
            Cell::List(_) => None,
        });
        prop_assert_eq!(read, Value::parse(ty, value.as_bytes()).ok());
        if ty == Type::Int {
            prop_assert_eq!(read, value.parse().ok().map(Value::Int));
        }
    }
}

#[test]
fn a_character_that_two_fields_share_is_text_in_neither() {
    for rows_before in [0, 1, 2_730, 2_731, 9_000] {
        let rows = "ab\n".repeat(rows_before) + "é\nab\n";
        let bytes = format!("0.6\n#a:s:1 #b:s:1\n{}\n{rows}", rows_before + 2);
        let error = validate(bytes.as_bytes()).unwrap_err();
        assert_eq!(
            (error.rule(), error.row()),
            (Some("JJSON-STRING"), Some(rows_before))
        );
    }
}
