//! `wireproof jjson`

use std::io::{Seek, SeekFrom, Write};

use crate::support::Folder;

const ORDERS: &str = r#"[
  {"id":1001,"cur":"NOK","items":[{"sku":"A1","qty":2},{"sku":"B\n","qty":10}]},
  {"id":-7,"cur":"€","items":[]}
]
"#;

fn orders() -> Folder {
    let folder = Folder::new();
    let ran = folder.run_with_input(&["jjson", "encode", "-o", "o.jjson"], ORDERS.as_bytes());
    ran.expect(0, "");
    folder
}

#[test]
fn both_forms_of_json_make_the_round_trip() {
    let folder = orders();
    assert_eq!(
        folder
            .run(&["jjson", "decode", "--plain", "o.jjson"])
            .stdout,
        ORDERS
    );
    folder.write("o.json", folder.run(&["jjson", "decode", "o.jjson"]).stdout);
    assert_eq!(folder.json("o.json")["rows"][0]["id"], "1001");
    assert_eq!(
        folder.run(&["jjson", "encode", "o.json"]).stdout,
        folder.read("o.jjson")
    );
}

#[test]
fn check_reports_every_file_and_ends_with_the_gravest_status() {
    let folder = orders();
    folder.write("bad", "0.6\n#n:i:2\n2\n12\n1x\n");
    folder
        .run(&["jjson", "check", "o.jjson"])
        .expect(0, "o.jjson: ok, 2 rows");
    folder
        .run(&["jjson", "check", "bad", "o.jjson"])
        .expect(
            1,
            r#"bad: byte 16, row 1, column "n": not an integer: "1x" [JJSON-INT]"#,
        )
        .expect(1, "o.jjson: ok");
    folder
        .run(&["jjson", "check", "absent", "bad"])
        .expect(3, "cannot read absent")
        .expect(3, "JJSON-INT");
    assert_eq!(
        folder
            .run(&["jjson", "decode", "bad"])
            .expect(1, "JJSON-INT")
            .stdout,
        ""
    );
}

#[test]
fn a_refused_value_leaves_the_output_file_alone() {
    let folder = orders();
    let before = folder.read("o.jjson");
    folder
        .run_with_input(
            &["jjson", "encode", "-o", "o.jjson"],
            br#"[{"a": 1}, {"a": null}]"#,
        )
        .expect(
            1,
            r#"byte 17, row 1, column "a": a value is absent or null [JJSON-MISSING-VALUE]"#,
        );
    assert_eq!(folder.read("o.jjson"), before);
}

#[test]
fn get_follows_rows_and_columns_in_turn() {
    let folder = orders();
    let get = |path: &[&str]| folder.run(&[&["jjson", "get", "o.jjson"], path].concat());
    assert_eq!(
        get(&["1"]).stdout,
        "{\"id\":-7,\"cur\":\"€\",\"items\":[]}\n"
    );
    assert_eq!(get(&["0", "cur"]).stdout, "\"NOK\"\n");
    assert_eq!(get(&["0", "cur", "--raw"]).stdout, "NOK\n");
    assert_eq!(
        get(&["0", "items", "0"]).stdout,
        "{\"sku\":\"A1\",\"qty\":2}\n"
    );
    assert_eq!(get(&["0", "items", "1", "qty"]).stdout, "10\n");
    get(&["2"]).expect(1, "the row count is 2");
    get(&["0", "price"]).expect(1, r#"no column "price""#);
    get(&["0", "items", "sku"]).expect(2, "not a row number");
}

#[test]
fn get_seeks_to_a_strided_row_and_still_checks_the_length() {
    const ROWS: u64 = 10_000_000;
    let folder = Folder::new();
    let mut file = std::fs::File::create(folder.path("sparse")).unwrap();
    write!(file, "0.6\n#id:i:4 #cur:s:3\n{ROWS}\n").unwrap();
    file.seek(SeekFrom::Current(8 * (ROWS as i64 - 1))).unwrap();
    file.write_all(b"1001NOK\n").unwrap();

    let get = |row: u64| folder.run(&["jjson", "get", "sparse", &row.to_string(), "id"]);
    assert_eq!(get(ROWS - 1).stdout, "1001\n");
    get(1).expect(1, "byte 45, row 1: no line feed");
    get(ROWS).expect(1, "no such cell");
    file.write_all(b"\n").unwrap();
    get(ROWS - 1).expect(1, "JJSON-COUNT-MATCH");
}

#[test]
fn a_float_never_becomes_zero_or_another_integer() {
    let folder = Folder::new();
    let encode = |number: &str| {
        let (schemas, rows) = (
            r#"[[{"name":"a","type":"f","size":30}]]"#,
            format!(r#"[{{"a":0.5}},{{"a":{number}}}]"#),
        );
        [format!(r#"{{"schemas":{schemas},"rows":{rows}}}"#), rows]
            .map(|json| folder.run_with_input(&["jjson", "encode"], json.as_bytes()))
    };
    for (number, status, said) in [
        ("9007199254740992", 0, "9007199254740992"),
        ("18446744073709552000", 0, "18446744073709552e3"),
        ("9007199254740993", 1, "an integer that no double holds"),
        ("-9007199254740993.0", 1, "an integer that no double holds"),
        ("1e-999", 1, "would become zero"),
    ] {
        for ran in encode(number) {
            ran.expect(status, said);
        }
    }
}

#[test]
fn a_document_too_large_for_memory_is_no_fault_of_the_input() {
    let json =
        r#"{"schemas":[[{"name":"a","type":"i","size":"4611686018427387904"}]],"rows":[{"a":1}]}"#;
    let ran = Folder::new().run_with_input(&["jjson", "encode"], json.as_bytes());
    ran.expect(3, "was not judged");
}

#[test]
fn control_characters_in_a_value_never_reach_the_terminal() {
    let (folder, text) = (Folder::new(), r"\u001b[2J \u009b2J \u007f é");
    folder.write("o.json", format!(r#"[{{"a":"{text}"}}]"#));
    folder
        .run(&["jjson", "encode", "o.json", "-o", "o.jjson"])
        .expect(0, "");
    folder.run(&["jjson", "decode", "o.jjson"]).expect(0, text);
    folder
        .run(&["jjson", "get", "o.jjson", "0"])
        .expect(0, text);
}
