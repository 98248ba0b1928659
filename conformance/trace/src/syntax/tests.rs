use proptest::prelude::*;

use super::*;

fn syntax() -> Syntax {
    let mut names = Names::default();
    names.add("tsvz", Document::Spec(0));
    names.add("tsvz.md", Document::Spec(0));
    names.add("rfc9999", Document::Spec(0));
    names.add("house rules", Document::Other("house rules".into()));
    Syntax::new(["TDBIN"], names, &[])
}

/// The mentions that could be ours, as text.
fn read(text: &str) -> String {
    let mentions = syntax().mentions(text.as_bytes());
    let ours = mentions
        .iter()
        .filter(|mention| !matches!(mention.document, Document::Other(_)));
    ours.map(|mention| mention.target.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn check(examples: &[(&str, &str)]) {
    for (text, expected) in examples {
        assert_eq!(read(text), *expected, "in {text:?}");
    }
}

#[test]
fn tags() {
    check(&[
        ("// [TDBIN-SAFE-DEPTH].", "TDBIN-SAFE-DEPTH"),
        (
            "#[TDBIN-A][TDBIN-B]/[TDBIN-C]\r\n",
            "TDBIN-A TDBIN-B TDBIN-C",
        ),
        (
            "-- [TDBIN-A, TDBIN-B and TDBIN-C]",
            "TDBIN-A TDBIN-B TDBIN-C",
        ),
        (r"/// \[TDBIN-A\] [`TDBIN-B`]", "TDBIN-A TDBIN-B"),
        ("[TDBIN-COL-*] [TDBIN-*]", "TDBIN-COL-* TDBIN-*"),
        (
            "TDBIN-A, a TDBIN-based codec, [XTDBIN-A] [OTHER-TDBIN-A]",
            "",
        ),
        (r"grep '\[TDBIN-' [TDBIN-] [TDBIN-...] [TDBIN-A", ""),
    ]);
}

#[test]
fn clauses() {
    check(&[
        ("see §4.3.", "§4.3"),
        ("§1.10 § 1.1 §\u{a0}2 §A.1", "§1.10 §1.1 §2 §A.1"),
        ("/* §4.3.*/ **§4.4.** §4.5(a) §4.6b", "§4.3 §4.4 §4.5 §4.6"),
        ("§4.* §5.x", "§4.* §5.*"),
        ("§ §x §. §§", ""),
    ]);
}

#[test]
fn ranges() {
    for range in [
        "§4.3–§4.5",
        "§4.3-4.5",
        "§§4.3 – 4.5",
        "§4.3..§4.5",
        "§4.3–5",
        "§4.3 to §4.5",
        "§4.3 through 4.5",
    ] {
        assert_eq!(read(range), "§4.3–§4.5", "in {range}");
    }
    check(&[
        ("§4.3 - 5 bytes", "§4.3"),
        ("§4.3 — §9.1 differs", "§4.3 §9.1"),
        ("§4.3-style, §4.3-1", "§4.3 §4.3"),
    ]);
}

#[test]
fn lists() {
    check(&[
        ("§4.3, §4.4, and §9.1/§9.2", "§4.3 §4.4 §9.1 §9.2"),
        ("§§4.3, 7.1 and 9.2 hold", "§4.3 §7.1 §9.2"),
        ("(§4.3, 4.4–4.6, 9.1)", "§4.3 §4.4–§4.6 §9.1"),
        ("§4.3, 1.5 times faster; §4.4, 3", "§4.3 §4.4"),
    ]);
}

#[test]
fn other_documents() {
    for text in [
        "RFC 9110 §4.2",
        "(RFC9110 §4.2, §4.3 and §4.4)",
        "[RFC 9110], §4.2",
        "RFC 9110 (§4.2)",
        "RFC 9110, Section §4.2",
        "§4.2 of RFC 9110.",
        "§4.2 of the Protobuf spec",
        "ISO/IEC 8601:2004 §4.3",
        "IEEE 754-2008 §3.4",
        "Unicode 15.0 §3.9",
        "docs/notes.md §2.1",
        "draft-ietf-jars-lids-03 §1.1",
        "POSIX.1-2017 §1.1",
        "Section 4.2 of RFC 9110",
        "https://www.rfc-editor.org/rfc/rfc9110#section-4.2",
        "House Rules §1.1",
        "as in the Avro spec §3.2",
        "// as in RFC 9110\r\n// §4.2",
    ] {
        assert_eq!(read(text), "", "in {text:?}");
    }
    check(&[
        ("RFC 9110 §4.2; §4.3", "§4.3"),
        ("Unlike RFC 4180. §5.3 has no quotes", "§5.3"),
        ("// RFC 9110 §4.2\n// §4.3", "§4.3"),
        ("by design (§4.3), not valid Unicode: §4.1", "§4.3 §4.1"),
        (
            "See §4.3, the spec §4.4, CRLF §4.2, UTF-8 §4.1, step 3 §19.2",
            "§4.3 §4.4 §4.2 §4.1 §19.2",
        ),
        ("see Section §4.3, Tombstones §9.2", "§4.3 §9.2"),
        ("by design §1.1, reject invalid unicode §1.2", "§1.1 §1.2"),
        ("Section 4.3 has the rest; tsvz#12", ""),
        ("let manual\n// §4.3", "§4.3"),
    ]);
}

#[test]
fn a_name_picks_the_specification() {
    for text in [
        "TSVZ §4.3",
        "the TSVZ spec §4.3",
        "TSVZ v1 §4.3",
        "specs/tsvz.md §4.3",
        "§4.3 of TSVZ.",
        "RFC9999 §1.1",
        "RFC 9999, Section 1.1",
        "section 1.1 of RFC 9999",
        "// Section 1.1 of\n// [RFC9999]",
        "Appendix A of RFC 9999",
        "https://www.rfc-editor.org/rfc/rfc9999#section-1.1",
        "https://datatracker.ietf.org/doc/html/rfc9999.html#section-1.1-2",
    ] {
        assert_eq!(
            syntax().mentions(text.as_bytes())[0].document,
            Document::Spec(0),
            "in {text}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_mentions_in_order(text in r#"(§|TDBIN-|RFC| of |Section |//= |//# |#section-|type=|MUST|[\[\]"., \n*–/(-]|[0-9A]|\PC){0,60}"#) {
        let mentions = syntax().mentions(text.as_bytes());
        prop_assert!(mentions.is_sorted_by_key(|mention| mention.offset));
        prop_assert!(mentions.iter().all(|mention| mention.offset < text.len()));
    }
}
