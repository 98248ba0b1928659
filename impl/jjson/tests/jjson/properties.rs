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
    assert_eq!(encoded.size(), bytes.len());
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
}
