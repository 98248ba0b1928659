//! Manifests, hashes and the classing of changes.

use wireproof_tdbin::{Code, compat, manifest};

use crate::{columns, rows};

const FIRST: &str = "type R { a: Int, b: Int, e: List<E>, u: Option<U> } union E { X, Y, Z } union U { P(Uuid), Q }";

fn changes(from: &str, to: &str) -> Vec<String> {
    let next = rows(&FIRST.replace(from, to));
    compat::compare(rows(FIRST).types(), next.types())
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn fnv1a_gives_its_published_values() {
    assert_eq!(manifest::fnv1a(b""), 0xcbf2_9ce4_8422_2325);
    assert_eq!(manifest::fnv1a(b"foobar"), 0x8594_4171_f739_67e8);
}

#[test]
fn the_manifests_syntax_is_stable() {
    assert_eq!(
        rows(FIRST).manifest(),
        "wireproof-tdbin/1;layout=1;\
         T0=record/2/2{0:Int@b0+64,1:Int@b64+64,2:List<T1>@p0~byte,3:Option<T2>@p1};\
         T1=enum/2{0|1|2};T2=union/1/4/0{0(0:Uuid@b128+128~textorder)|1}"
    );
    assert_ne!(rows(FIRST).hash(), columns(FIRST).hash());
}

#[test]
fn appending_and_renaming_are_compatible() {
    assert_eq!(
        changes("U> }", "U>, c: Bool }"),
        ["compatible: R.c: the field was appended [TDBIN-EVOLVE-APPEND]"]
    );
    assert_eq!(
        changes("Z }", "Z, W }"),
        ["compatible: E.W: the variant was appended [TDBIN-EVOLVE-APPEND]"]
    );
    assert_eq!(
        changes("a:", "z:"),
        ["compatible: R.z: the field was renamed from a [TDBIN-EVOLVE-APPEND]"]
    );
}

#[test]
fn breaking_changes_name_their_rule() {
    for (from, to, expected) in [
        (
            "a: Int",
            "a: Float",
            "R.a: the type changed from Int to Float [TDBIN-EVOLVE-BREAKING]",
        ),
        (
            "a: Int, b: Int",
            "b: Int, a: Int",
            "R.a: the field moved from ordinal 0 to 1 [TDBIN-EVOLVE-BREAKING]",
        ),
        (
            ", Z",
            "",
            "E.Z: the variant was removed [TDBIN-EVOLVE-BREAKING]",
        ),
        (
            "Z }",
            "Z, W(Int) }",
            "E: its encoding class changed from an enum to a struct [TDBIN-EVOLVE-BREAKING]",
        ),
        (
            "Q }",
            "Q, S }",
            "U: its discriminant grew from 1 to 2 bits [TDBIN-EVOLVE-WIDTH]",
        ),
        (
            "(Uuid)",
            "(Uuid, Int)",
            "U.P.1: the field was appended [TDBIN-EVOLVE-BREAKING]",
        ),
    ] {
        assert_eq!(changes(from, to)[0], format!("breaking: {expected}"));
    }
}

#[test]
fn a_frozen_manifest_keeps_the_hash_until_it_is_broken() {
    let (frozen, hash) = (rows(FIRST).manifest(), rows(FIRST).hash());
    let keep = |source: &str, file: &str| {
        rows(source)
            .with_manifest(file.as_bytes())
            .map(|it| it.hash())
            .map_err(|it| it.code())
    };
    assert_eq!(
        keep(
            &FIRST.replace("Z }", "Z, W }"),
            &format!("\u{feff}{frozen}\r\n")
        ),
        Ok(hash)
    );
    assert_eq!(
        keep(&FIRST.replace("Uuid", "Decimal"), &frozen),
        Err(Code::BreakingChange)
    );
    assert_eq!(
        keep(FIRST, &frozen.replace("b64", "b65")),
        Err(Code::BadManifest)
    );
    let as_utf16: String = frozen.chars().flat_map(|c| [c, '\0']).collect();
    for mistake in ["", "\r\n", FIRST, &as_utf16, &format!("# v1\n{frozen}")] {
        assert_eq!(keep(FIRST, mistake), Err(Code::BadManifest), "{mistake}");
    }
    assert_eq!(
        keep(FIRST, "another syntax\n"),
        Ok(manifest::fnv1a(b"another syntax\n"))
    );
}
