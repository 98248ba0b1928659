//! `wireproof trace --spec` and `--catalogue`.

use serde_json::json;

use crate::support::Folder;
use crate::trace::{JAR, jar_tree, rows, rule, trace};

#[test]
fn a_text_gives_rules_and_levels_in_place_of_the_built_in_ones() {
    let folder = Folder::new();
    folder.write(
        "urn.txt",
        "Urn\n\n1.1 It MUST hold.\n\n1.10 It MAY leak, and SHOULD not.\n\n4.3 It is round.\n",
    );
    folder.write("a.c", "// §1.10, §4.4; TSVZ §1.1 [TDBIN-NOPE]");
    let report = trace(&folder, &["--spec", "urn.txt"]);
    assert_eq!(
        rows(&report["rules"], &["id", "level", "status"]),
        [
            "§1.1 must missing",
            "§1.10 should partial",
            "§4.3 null missing"
        ]
    );
    assert_eq!(rows(&report["dangling"], &["id"]), ["§4.4"]);
}

#[test]
fn a_name_or_a_path_says_which_of_two_numbered_texts_is_meant() {
    let folder = Folder::new();
    folder.write(
        "urn.md",
        "# The Urn format\n\n1.1 It MUST hold.\n\n1.2 It MAY leak.\n",
    );
    folder.write("v2.md", "# Kettle\n\n1.1 It MUST boil.\n");
    folder.write(
        "a.c",
        "// Urn §1.1\n// the Kettle spec §1.1\n// §1.1\n// §1.2\n// v2 §1.2",
    );
    folder.write("hot/b.c", "// §1.1\n// urn.md §1.1");
    folder.write(
        "wireproof-trace.toml",
        "[[path]]\nglobs = ['hot']\nspec = 'v2'\n",
    );
    let report = trace(&folder, &["--spec", "urn.md", "--spec", "v2.md"]);
    let places = |index: usize| rows(&report["rules"][index]["references"], &["path", "line"]);
    assert_eq!(
        [places(0), places(1), places(2)],
        [
            vec!["a.c 1", "hot/b.c 2"],
            vec!["a.c 4"],
            vec!["a.c 2", "hot/b.c 1"]
        ]
    );
    assert_eq!(
        rows(&report["dangling"], &["line", "ambiguous"]),
        [r#"3 ["urn","v2"]"#, "5 null"]
    );
}

#[test]
fn faults_in_a_text_are_listed_and_gate_only_on_request() {
    let folder = jar_tree();
    folder.write(
        "jar.md",
        format!(
            "{JAR}\n## Notes\n\nSee [JAR-LID-FITS] and RFC 1 §9. It MUST shine.\n\n## [JAR-LABEL]\n"
        ),
    );
    let expected = [
        "requirement-without-id 15",
        "broken-cross-reference 15",
        "repeated-id 17",
    ];
    assert_eq!(
        rows(
            &trace(&folder, &["--spec", "jar.md", "--check"])["problems"],
            &["fault", "line"]
        ),
        expected
    );
    folder
        .run(&["trace", "--spec", "jar.md", "--check=text"])
        .expect(1, "the nearest ID is JAR-LID-FIT");
}

#[test]
fn an_edited_text_lists_what_to_review() {
    let folder = jar_tree();
    folder
        .run(&["trace", "--spec", "jar.md", "--check=drift"])
        .expect(2, "has no --catalogue");
    folder
        .run(&["trace", "--spec", "jar.md", "--new-catalogue", "jar.toml"])
        .expect(0, "jar.digests.toml");
    folder
        .run(&["trace", "--spec", "jar.md", "--new-catalogue", "jar.toml"])
        .expect(3, "jar.toml");
    folder
        .run(&["trace", "--catalogue", "jar.toml", "--check=drift"])
        .expect(2, "no --spec");
    let both = ["--spec", "jar.md", "--catalogue", "jar.toml"];
    let drift = |text: &str| {
        folder.write("jar.md", text);
        trace(&folder, &both)["drift"].clone()
    };
    assert_eq!(
        drift(&JAR.replace("lid MUST", "lid\n  MUST").replace('\n', "\r\n")),
        json!([])
    );

    let renamed = drift(&JAR.replace("JAR-LABEL", "JAR-STICKER"));
    assert_eq!(
        rows(&renamed, &["id", "change"]),
        ["JAR-LABEL removed", "JAR-STICKER added"]
    );
    assert_eq!(
        rows(&renamed[0]["review"], &["path", "line"]),
        ["src/jar.py 2", "tests/jar.py 1"]
    );

    let edited = drift(&JAR.replace("MUST fit", "MUST NOT fit"));
    assert_eq!(rows(&edited, &["id", "change"]), ["JAR-LID-FIT changed"]);
    assert_eq!(
        rows(&edited[0]["review"], &["path", "line"]),
        ["src/jar.py 1", "tests/jar.py 1"]
    );
    let run = |flag| folder.run(&[&["trace", flag], &both[..]].concat());
    run("--check").expect(1, "review src/jar.py:1");
    run("--update-digests").expect(0, "Wrote");
    run("--check").expect(0, "passes");
}

#[test]
fn a_text_without_ids_is_read_through_the_titles_in_a_catalogue() {
    let folder = Folder::new();
    let text = "pot 1\n\nThe handle\n\nIt is cool.\n\nThe base\n\nIt is flat.\n";
    let entry = |id, section| {
        format!("[[rule]]\nid = '{id}'\nsection = '{section}'\nlevel = 'must'\nsummary = 'x'\n")
    };
    let rules = [
        entry("POT-COOL", "The handle"),
        entry("POT-FLAT", "The base"),
        entry("POT-WIDE", "The base"),
    ];
    folder.write("pot.txt", text);
    folder.write(
        "pot.toml",
        format!("title = 'Pot'\nversion = '1'\n{}", rules.concat()),
    );
    folder.write("a.c", "// [POT-COOL]");
    folder
        .run(&["trace", "--spec", "pot.txt"])
        .expect(3, "name a --catalogue");
    let both = ["--spec", "pot.txt", "--catalogue", "pot.toml"];
    folder
        .run(&[&["trace", "--check=drift"], &both[..]].concat())
        .expect(1, "without a digest: 3");
    folder
        .run(&[&["trace", "--update-digests"], &both[..]].concat())
        .expect(0, "Wrote");
    folder.write("pot.txt", text.replace("flat", "round"));
    let report = trace(&folder, &both);
    assert_eq!(
        rows(&report["drift"], &["id", "change"]),
        ["POT-FLAT changed", "POT-WIDE changed"]
    );
    assert_eq!(
        rows(&rule(&report, "POT-COOL")["references"], &["path"]),
        ["a.c"]
    );
}

#[test]
fn an_excerpt_of_a_known_text_is_a_specification_of_its_own() {
    let folder = Folder::new();
    folder.write("tdbin.md", "## [TDBIN-SAFE-DEPTH]\n\nIt MAY nest.\n");
    folder.write("a.c", "// [TDBIN-SAFE-UTF8]");
    let report = trace(&folder, &["--spec", "tdbin.md"]);
    assert_eq!(
        rows(&report["rules"], &["id", "level"]),
        ["TDBIN-SAFE-DEPTH may"]
    );
    assert_eq!(
        (rows(&report["dangling"], &["id"]), &report["drift"]),
        (vec!["TDBIN-SAFE-UTF8".to_owned()], &json!([]))
    );
}

#[test]
fn an_unclosed_fence_fails_the_gate() {
    let folder = jar_tree();
    folder.write(
        "jar.md",
        format!("{JAR}\n```\nx\n\n## [JAR-SEAL]\n\nIt MUST seal.\n"),
    );
    folder
        .run(&["trace", "--spec", "jar.md", "--check"])
        .expect(1, "jar.md:13: this code fence is not closed");
}

#[test]
fn a_folder_or_several_files_may_follow_the_option() {
    let folder = Folder::new();
    folder.write("specs/a.md", "## [JAR-LID]\nA lid MUST fit.\n");
    folder.write("specs/b.md", "## [JAR-BASE]\nA base MUST stand.\n");
    folder.write("specs/c.md", "Words only.");
    folder.write("src/a.py", "# [JAR-LID] [JAR-BASE]");
    for args in [
        &["--spec", "specs"][..],
        &["--spec", "specs", "src"],
        &["--spec", "specs/a.md", "specs/b.md", "specs/c.md"],
    ] {
        let report = trace(&folder, args);
        assert_eq!(
            rows(&report["rules"], &["id", "status"]),
            ["JAR-LID partial", "JAR-BASE partial"]
        );
        assert_eq!(rows(&report["notices"], &["path"]), ["specs/c.md"]);
    }
}

/// What release 0.1.0 wrote for [`JAR`].
const FIRST_DIGESTS: &str = r#"format = 1

[text."jar.md"]
JAR-LABEL = "edd58a38b015cf9d"
JAR-LID = "3a412a91e4c2478c"
JAR-LID-FIT = "6f033e5b577c92f8"
"#;

#[test]
fn digests_of_the_first_format_still_show_real_drift_and_no_other() {
    let folder = jar_tree();
    folder
        .run(&["trace", "--spec", "jar.md", "--new-catalogue", "jar.toml"])
        .expect(0, "Wrote");
    folder.write("jar.digests.toml", FIRST_DIGESTS);
    let both = ["--spec", "jar.md", "--catalogue", "jar.toml"];
    let drift = |text: &str| {
        folder.write("jar.md", text);
        rows(&trace(&folder, &both)["drift"], &["id", "change"])
    };
    assert_eq!(drift(JAR), [""; 0]);
    assert_eq!(
        drift(&JAR.replace("A lid MUST", "- A `lid` **MUST**")),
        [""; 0]
    );
    assert_eq!(drift(&JAR.replace("stick", "peel")), ["JAR-LABEL changed"]);
    folder
        .run(&[&["trace", "--update-digests"], &both[..]].concat())
        .expect(0, "Wrote");
    assert!(folder.read("jar.digests.toml").contains("format = 2"));
    assert_eq!(drift(JAR), ["JAR-LABEL changed"]);
}
