//! `wireproof tdbin`

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

const SCHEMA: &str =
    "union Role { Guest, Member, Admin }\ntype User { id: Int, name: String, role: Role }\n";
const ADA: &str = r#"{"id": 7, "name": "Ada", "role": "Admin"}"#;
const ADA_BARE: &str =
    "00000000020001000700000000000000020000000000000001000000 1a000000 4164610000000000";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("user.td", SCHEMA);
    folder.write("ada.json", ADA);
    folder
}

fn tdbin(folder: &Folder, line: &str) -> Ran {
    folder.run(&format!("tdbin {line}").split(' ').collect::<Vec<_>>())
}

fn printed(ran: &Ran) -> Value {
    serde_json::from_str(&ran.expect(0, "").stdout).unwrap()
}

fn ada() -> Value {
    json!({"id": "7", "name": "Ada", "role": "Admin"})
}

#[test]
fn a_message_comes_back_on_each_wire_without_naming_it() {
    let folder = folder();
    for wire in ["bare", "framed", "packed"] {
        tdbin(
            &folder,
            &format!("encode -s user.td ada.json -o ada.tdb --wire {wire}"),
        )
        .expect(0, "");
        assert_eq!(printed(&tdbin(&folder, "decode -s user.td ada.tdb")), ada());
    }
    tdbin(&folder, "encode -s user.td ada.json -w bare --hex")
        .expect(0, &ADA_BARE.replace(' ', ""));
}

#[test]
fn files_are_taken_as_editors_save_them() {
    let folder = folder();
    folder.write(
        "user.td",
        format!("\u{feff}{}", SCHEMA.replace('\n', "\r\n")),
    );
    folder.write("ada.json", format!("\u{feff}{ADA}\r\n"));
    folder.write(
        "ada.hex",
        format!("\u{feff}# Ada\r\n{}\r\n", ADA_BARE.to_uppercase()),
    );
    tdbin(&folder, "encode -s user.td ada.json -o ada.tdb").expect(0, "");
    assert_eq!(
        printed(&tdbin(&folder, "decode -s user.td -x ada.hex")),
        ada()
    );
    tdbin(&folder, "decode -s user.td ada.hex").expect(1, "hex text needs --hex");
}

#[test]
fn a_stream_is_an_array_and_a_bad_one_prints_nothing() {
    let folder = folder();
    folder.write("two.json", format!("[{ADA}, {ADA}]"));
    tdbin(
        &folder,
        "encode -s user.td two.json -o two.tdb -w packed-stream",
    )
    .expect(0, "");
    tdbin(&folder, "verify -s user.td two.tdb").expect(0, "two.tdb: ok, 2 messages");
    tdbin(&folder, "decode -s user.td two.tdb").expect(2, "--wire stream");
    assert_eq!(
        printed(&tdbin(&folder, "decode -s user.td two.tdb -w stream")),
        json!([ada(), ada()])
    );
    let stream = std::fs::read(folder.path("two.tdb")).unwrap();
    folder.write("cut.tdb", &stream[..stream.len() - 1]);
    assert_eq!(
        tdbin(&folder, "decode -s user.td cut.tdb -w stream")
            .expect(1, "(frame 1)")
            .stdout,
        ""
    );
}

#[test]
fn another_implementations_frame_needs_its_hash_or_manifest() {
    let folder = folder();
    folder.write("theirs.txt", "foobar");
    tdbin(
        &folder,
        "encode -s user.td ada.json -o ada.tdb --hash 0x85944171F73967E8",
    )
    .expect(0, "");
    tdbin(&folder, "decode -s user.td ada.tdb")
        .expect(1, "--hash 85944171f73967e8")
        .expect(1, "--manifest");
    tdbin(&folder, "decode -s user.td ada.tdb --hash 85944171f73967e8").expect(0, "Ada");
    tdbin(&folder, "decode -s user.td ada.tdb --manifest theirs.txt").expect(0, "Ada");
}

#[test]
fn a_frozen_manifest_carries_the_hash_through_compatible_releases() {
    let folder = folder();
    folder.write(
        "longer.td",
        SCHEMA.replace("Role }", "Role, email: Option<String> }"),
    );
    folder.write("wider.td", SCHEMA.replace("Admin", "Admin, Owner, Bot"));
    tdbin(&folder, "layout user.td --freeze v1").expect(0, "layout 1, hash ");
    tdbin(&folder, "layout longer.td --freeze v1").expect(2, "exists and differs");
    tdbin(&folder, "encode -s user.td ada.json -o ada.tdb").expect(0, "");
    tdbin(&folder, "decode -s longer.td ada.tdb --manifest v1").expect(0, r#""email": null"#);
    tdbin(&folder, "decode -s wider.td ada.tdb --manifest v1").expect(1, "BreakingChange");
    tdbin(&folder, "compat v1 user.td")
        .expect(0, "the same")
        .expect(0, "A manifest has no names");
    tdbin(&folder, "compat v1 longer.td")
        .expect(0, "compatible: User.email: the field was appended");
    tdbin(&folder, "compat user.td wider.td").expect(1, "[TDBIN-EVOLVE-WIDTH]");
    tdbin(&folder, "compat user.td user.td --old-layout 2").expect(1, "[TDBIN-COL-EVOLVE]");
}

#[test]
fn a_fault_is_found_and_marked_with_or_without_a_schema() {
    let folder = folder();
    folder.write("good.hex", ADA_BARE);
    folder.write("long.hex", ADA_BARE.replace("1a", "4a"));
    tdbin(&folder, "verify -x long.hex good.hex")
        .expect(1, "long.hex: OutOfBounds at word 3")
        .expect(1, "good.hex: ok");
    tdbin(&folder, "verify -x missing.hex long.hex").expect(3, "cannot read missing.hex");
    tdbin(&folder, "explain -x long.hex")
        .expect(1, ">     3  01 00 00 00 4a 00 00 00  slot 0: byte list");
    tdbin(&folder, "explain -x good.hex -s user.td").expect(0, "User: role = Admin");
}

#[test]
fn layout_shows_each_field() {
    tdbin(&folder(), "layout user.td")
        .expect(0, "record User: 2 data word(s), 1 slot(s)")
        .expect(0, "role  Role    bits 64-65");
}

#[test]
fn mistakes_are_named() {
    let folder = folder();
    folder.write("two.td", "type A {} type B {}");
    folder.write("bad.td", "type A {\n  x Int }");
    folder.write("twice.json", r#"{"id": 1, "id": 2}"#);
    folder.write("deep.json", "[".repeat(100_000));
    tdbin(&folder, "layout two.td").expect(2, "--root: A, B");
    tdbin(&folder, "layout bad.td")
        .expect(1, "bad.td: SchemaSyntax at line 2, column 5: expected `:`");
    tdbin(&folder, "decode ada.json").expect(2, "--schema");
    tdbin(&folder, "encode -s user.td twice.json").expect(1, r#"the key "id" is repeated"#);
    tdbin(&folder, "encode -s user.td deep.json").expect(1, "EOF while parsing a list");
}

#[test]
fn a_file_that_is_empty_or_not_utf_8_is_called_so() {
    let folder = folder();
    folder.write("empty.td", "");
    folder.write("wide.json", b"\xff\xfe{\0}\0");
    tdbin(&folder, "encode -s empty.td ada.json").expect(3, "empty.td declares no type");
    tdbin(&folder, "encode -s user.td wide.json").expect(1, "it is not UTF-8");
}

#[test]
fn the_deepest_message_goes_through_json_and_back() {
    let folder = folder();
    folder.write("chain.td", "union Chain { End, Link(Chain) }");
    folder.write(
        "chain.json",
        format!("{}\"End\"{}", "{\"Link\":[".repeat(63), "]}".repeat(63)),
    );
    tdbin(&folder, "encode -s chain.td chain.json -o chain.tdb").expect(0, "");
    tdbin(&folder, "decode -s chain.td chain.tdb --compact").expect(0, &folder.read("chain.json"));
}

#[test]
fn passing_a_limit_is_no_fault_and_names_the_option_that_raises_it() {
    let folder = folder();
    folder.write("units.td", "type Units { all: List<Unit> }");
    // 2^28 elements of no width.
    folder.write("units.hex", "0000000000000100 0100000000000080");
    for command in ["verify", "decode", "explain"] {
        tdbin(&folder, &format!("{command} -s units.td -x units.hex"))
            .expect(3, "was not judged")
            .expect(3, "--max-memory");
    }
    tdbin(
        &folder,
        "verify -s units.td -x units.hex --max-memory 20000",
    )
    .expect(0, "ok");

    folder.write("blob.td", "type Blob { data: Bytes }");
    folder.write(
        "blob.json",
        json!({"data": "00".repeat(2 << 20)}).to_string(),
    );
    let encode = "encode -s blob.td blob.json -w packed -o blob.tdb";
    tdbin(&folder, &format!("{encode} --max-output 1")).expect(3, "--max-output");
    tdbin(&folder, encode).expect(0, "");
    tdbin(&folder, "verify blob.tdb --max-output 1").expect(3, "--max-output");
}

#[test]
fn a_large_message_that_encode_wrote_is_sound() {
    let folder = folder();
    folder.write("ints.td", "type Ints { all: List<Int> }");
    // 34 MB as rows, which pack into 33 KB.
    folder.write(
        "ints.json",
        format!("{{\"all\":[{}7]}}", "0,".repeat(4_300_000)),
    );
    for options in ["-l 1 -w packed", "-l 2"] {
        tdbin(
            &folder,
            &format!("encode -s ints.td ints.json -o ints.tdb {options}"),
        )
        .expect(0, "");
        tdbin(&folder, &format!("verify -s ints.td ints.tdb {options}")).expect(0, "ok");
    }
}

#[test]
fn an_integer_that_no_double_holds_is_refused() {
    let folder = folder();
    folder.write("float.td", "type R { v: Float }");
    folder.write("v.json", r#"{"v": 9007199254740993}"#);
    tdbin(&folder, "encode -s float.td v.json").expect(1, "an integer that no double holds");
}

#[test]
fn control_characters_in_a_message_never_reach_the_terminal() {
    let (folder, name) = (folder(), r"\u001b[2J \u009b2J \u007f é");
    folder.write("ada.json", ADA.replace("Ada", name));
    tdbin(&folder, "encode -s user.td ada.json -o ada.tdb").expect(0, "");
    tdbin(&folder, "decode -s user.td ada.tdb").expect(0, name);
}
