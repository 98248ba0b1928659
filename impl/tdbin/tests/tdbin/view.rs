//! Reading in place.

use serde_json::json;
use wireproof_tdbin::View;

use crate::{body, columns, encode, rows, structure};

const SOURCE: &str =
    "union U { A(String), B(Int) } type P { n: Int, u: Option<U> } type R { p: List<P> }";

fn people() -> serde_json::Value {
    json!({"p": [{"n": 5, "u": {"A": ["x"]}}, {"n": 9, "u": null}, {"n": 2, "u": {"B": [1]}}, {"n": 4, "u": {"A": ["yz"]}}]})
}

#[test]
fn a_string_is_borrowed_from_the_body_in_both_layouts() {
    for codec in [rows(SOURCE), columns(SOURCE)] {
        let body = encode(&codec, people());
        let list = codec.verify(&body).unwrap().root().field("p").unwrap();
        let Some(View::String(text)) = list.item(3).unwrap().field("u").unwrap().field("0") else {
            panic!("the last row holds a string");
        };
        assert_eq!(text, "yz");
        assert!(body.as_ptr_range().contains(&text.as_ptr()));
        assert!(matches!(list.item(1).unwrap().field("u"), Some(View::None)));
        assert!(list.item(4).is_none());
    }
}

#[test]
fn a_column_is_read_in_one_pass() {
    let codec = columns(SOURCE);
    let body = encode(&codec, people());
    let Some(View::List(list)) = codec.verify(&body).unwrap().root().field("p") else {
        panic!("p is a list")
    };
    let numbers: Vec<_> = list.column("n").unwrap().iter().collect();
    assert!(matches!(
        numbers[..],
        [View::Int(5), View::Int(9), View::Int(2), View::Int(4)]
    ));
}

#[test]
fn an_unknown_variant_leaves_the_other_fields_readable() {
    let codec = rows("union E { A, B, C } type R { e: E, n: Int }");
    let body = body(&[structure(0, 2, 0), 3, 7]);
    let root = codec.verify(&body).unwrap().root();
    assert!(matches!(root.field("e"), Some(View::UnknownVariant(3))));
    assert!(matches!(root.field("n"), Some(View::Int(7))));
}
