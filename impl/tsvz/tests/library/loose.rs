//! Loose files as editors and spreadsheets save them.

use proptest::prelude::*;
use wireproof_tsvz::{Dialect, Replay, Variant};

use crate::support::{Scratch, awkward_text, drafts, logs, seeded};

// §20.2.4
#[test]
fn a_saved_file_reads_like_a_clean_one() {
    for content in [
        "a,1\nb,2\n",
        "a,1\nb,2",
        "\u{FEFF}a,1\r\nb,2",
        "\na,1\r\n\r\nb,2\r\n\r\n",
        "\"a\",\"1\"\n\"b\",\"2\"",
    ] {
        let scratch = Scratch::with("People.CSV", content);
        scratch.run(&["read"]).prints("a,1\nb,2\n");
        scratch.run(&["set", "c", "3"]).prints("");
        let before = scratch.bytes();
        scratch.run(&["scrub"]).prints("");
        scratch.run(&["read"]).prints("a,1\nb,2\nc,3\n");
        assert_eq!(scratch.bytes(), before);
    }
}

#[test]
fn quotes_hold_delimiters_and_line_breaks_only_in_csv() {
    let scratch = Scratch::with(
        "s.csv",
        "\"Doe, J\",\"said \"\"hi\"\"\r\n\r\n# and left\",1<2\r\n",
    );
    scratch
        .run(&["get", "Doe, J"])
        .prints("\"Doe, J\",\"said \"\"hi\"\"<LF><LF># and left\",1<2\n");
    Scratch::with("s.tsv", "a\t\"x\nb\ty\"\n")
        .run(&["-q", "len"])
        .prints("2\n");
}

#[test]
fn a_file_that_would_be_misread_says_why_and_is_not_scrubbed() {
    let cases: [(&[u8], _, _); 5] = [
        (b"PK\x03\x04\n", 1, "workbook"),
        (b"a;1\nb;2\n", 0, "-d sets"),
        (b"a,1\nb,\"2\nc,3\n", 1, "line 2: cannot be read: a quoted"),
        (b"\xFF\xFEa\0,\0\n\0", 1, "UTF-16"),
        (b"a,1\rb,2\r", 1, "CR alone"),
    ];
    for (content, status, cause) in cases {
        let scratch = Scratch::with("s.csv", content);
        scratch.run(&["read"]).says(status, cause);
        scratch.run(&["scrub"]).says(1, cause);
        assert_eq!(scratch.bytes(), content);
    }
}

#[test]
fn scrub_takes_only_the_superseded_rows_from_a_sheet() {
    let kept = [
        "\u{FEFF}name,note\r\nAnn,\"one\r\ntwo\"\r\n# of items,5\r\n\r\n",
        "#100,\"x\nAnn,y\"\r\n,no key\r\nCy,\"<lt> \" ,\r\n",
    ];
    let [head, rest] = kept;
    let scratch = Scratch::with(
        "s.csv",
        format!("{head}Bo,old\r\nDi,1\r\n{rest}Bo,new \r\nDi\n"),
    );
    let rows = scratch
        .run(&["read"])
        .says(0, "begins with #")
        .says(0, "is empty")
        .stdout
        .clone();
    scratch.run(&["scrub"]).prints("");
    assert_eq!(
        scratch.bytes(),
        format!("{head}Bo,new \r\n{rest}").as_bytes()
    );
    scratch.run(&["read"]).prints(&rows);

    scratch.run(&["clear"]).prints("");
    scratch.run(&["set", "é", "1"]).prints("");
    assert_eq!(scratch.bytes(), "\u{FEFF}é,1\n".as_bytes());
}

#[test]
fn a_spreadsheets_separator_line_is_a_header() {
    let scratch = Scratch::with("s.csv", "sep=,\r\na,1\r\n");
    scratch.run(&["read"]).prints("a,1\n");
    scratch.run(&["scrub"]).prints("");
    assert_eq!(scratch.bytes(), b"sep=,\na,1\r\n");

    let scratch = Scratch::with("s.csv", "");
    scratch.run(&["set", "sep=", ""]).prints("");
    scratch.run(&["scrub"]).prints("");
    scratch.run(&["read"]).prints("sep=,\n");
}

#[test]
fn a_spreadsheets_quotes_outside_csv_are_named() {
    for content in ["\"a\"\t\"1\"\n", "a\t\"x\ny\"\t1\n", "a\t\"x\ty\"\n"] {
        let scratch = Scratch::with("s.tsv", content);
        scratch.run(&["read"]).says(0, "line 1: read double quotes");
        scratch.run(&["scrub"]).says(1, "double quotes");
    }
    let plain = "a\t\"x\"\t12\" nail\t\"Al\" Y\n";
    Scratch::with("s.tsv", plain).run(&["read"]).prints(plain);
}

#[test]
fn a_numbered_copy_is_not_a_part() {
    let scratch = Scratch::with("sales.csv", "a,new\n");
    std::fs::write(scratch.path("sales.csv.2024"), "a,old\n").unwrap();
    scratch.run(&["read"]).prints("a,new\n");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_scrubbed_sheet_reads_the_same(log in logs(), draft in drafts()) {
        let dialect = Dialect::loose(Variant::Tab, None, draft);
        let before = Replay::of(dialect, log.as_bytes());
        let after = Replay::of(dialect, &before.snapshot());
        prop_assert_eq!(Vec::from_iter(after.rows()), Vec::from_iter(before.rows()));
        prop_assert_eq!(after.markers(), before.markers());
    }

    #[test]
    fn any_row_reads_back(
        name in prop::sample::select(&["s.csv", "s.tsv"]),
        delimiter in prop::sample::select(&[',', '\t', ';', ' ', '→']),
        key in awkward_text(),
        value in awkward_text(),
    ) {
        let scratch = Scratch::with(name, format!("#_strip_trailing_whites_#{delimiter}false"));
        let key = key + ".";
        scratch.run(&["set", "-d", &delimiter.to_string(), "--", &key, &value]).prints("");
        let options = wireproof_tsvz::Options { delimiter: Some(delimiter), ..Default::default() };
        let mut store = wireproof_tsvz::Store::open(&scratch.store, options).unwrap();
        prop_assert_eq!(Vec::from_iter(store.replay().unwrap().rows()), [[key, value]]);
    }
}
