//! Which citations `wireproof trace` sees, and whose it takes them to be.

use std::process::Command;

use serde_json::json;

use crate::support::Folder;
use crate::trace::{jar_tree, rows, rule, trace};

#[test]
fn a_clause_is_cited_in_many_ways_and_other_documents_are_listed() {
    let folder = Folder::new();
    folder.write(
        "rfc9999.md",
        "# Jars\n## 1. Lids\n### 1.1 Fit\nA lid MUST fit:\n\n1. Lift it.\n2. Turn it.\n",
    );
    let ours = [
        "RFC9999 §1.1",
        "§1.1 of RFC 9999",
        "RFC 9999, Section 1.1",
        "section 1.1 of RFC 9999",
        "https://www.rfc-editor.org/rfc/rfc9999#section-1.1",
        "[RFC9999] §1.1",
        "Apply spec § 1.1 to a line.",
        "reject invalid unicode §1.1",
        "by design §1.1",
        "§1.1.2",
    ];
    let others = [
        "draft-ietf-jars-lids-03 §1.1",
        "RFC8888 §1.1",
        "RFC 8888, Section 1.1",
        "POSIX.1-2017 §1.1",
        "§1.1.3",
    ];
    let lines = ours.iter().chain(&others).map(|it| format!("# {it}\n"));
    folder.write("a.py", String::from_iter(lines));
    let report = trace(&folder, &["--spec", "rfc9999.md"]);
    let credited = rows(&rule(&report, "§1.1")["references"], &["line"]);
    assert_eq!(
        credited,
        Vec::from_iter((1..=ours.len()).map(|it| it.to_string()))
    );
    assert_eq!(
        rows(&report["elsewhere"], &["document"]),
        [
            "draft-ietf-jars-lids-03",
            "RFC 8888",
            "RFC 8888",
            "POSIX.1-2017"
        ]
    );
    assert_eq!(rows(&report["dangling"], &["id"]), ["§1.1.3"]);
    folder
        .run(&["trace", "--spec", "rfc9999.md"])
        .expect(0, "2 citations of RFC 8888: a.py:12, a.py:13");
}

#[test]
fn the_numbering_that_a_tree_uses_is_found_or_set() {
    let folder = Folder::new();
    let cited = |id: &str| rule(&trace(&folder, &[]), id)["references"] != json!([]);
    folder.write("a.c", "// §13.4");
    assert!(cited("§13.4") && !cited("TSVZ-REV-TOKEN-CASE"));
    folder.write("wireproof-trace.toml", "numbering = 'revised'");
    assert!(cited("§13.4") && cited("TSVZ-REV-TOKEN-CASE"));
    folder.write("wireproof-trace.toml", "");
    folder.write("b.c", "// §4.8");
    assert!(cited("TSVZ-REV-BAD-UTF8") && cited("TSVZ-REV-TOKEN-CASE"));
    folder
        .run(&["trace", "--check=dangling"])
        .expect(0, "read as revised");
    folder.write("wireproof-trace.toml", "numbering = 'original'");
    folder
        .run(&["trace", "--check=dangling"])
        .expect(1, "§4.8 is no rule");
    folder.write("wireproof-trace.toml", "numbering = 'third'");
    folder
        .run(&["trace"])
        .expect(3, "no catalogue has a numbering called third");
}

#[test]
fn a_section_sign_in_prose_brings_up_no_specification() {
    let folder = Folder::new();
    folder.write("src/a.rs", "// [TDBIN-SAFE-DEPTH]");
    folder.write("docs/plan.md", "See §33.4 of our plan, and §4.3.");
    folder
        .run(&["trace", "--check=dangling"])
        .expect(0, "tsvz: none of")
        .expect(0, "2 citations of an unnamed document");
}

#[test]
fn a_word_names_a_document_if_the_tree_has_one_of_that_name_with_that_section() {
    let folder = Folder::new();
    folder.write(
        "docs/format-research.md",
        "## 3. Findings\n### 3.2 Integers\n",
    );
    folder.write(
        "a.c",
        "// research §3.2\n// research §3.3\n// by design §3.2",
    );
    let report = trace(&folder, &[]);
    assert_eq!(
        rows(&report["elsewhere"], &["line", "document"]),
        ["1 docs/format-research.md"]
    );
    assert_eq!(rows(&rule(&report, "§3.2")["references"], &["line"]), ["3"]);
}

#[test]
fn a_tracked_file_is_read_even_if_it_is_ignored() {
    let folder = jar_tree();
    folder.write("lib/tracked.py", "# [JAR-GONE]");
    for args in [["init", "-q"], ["add", "lib"]] {
        assert!(
            Command::new("git")
                .args(args)
                .current_dir(folder.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    folder.write("lib/built.py", "# [JAR-GONE]");
    folder.write(".gitignore", "lib/\n");
    assert_eq!(
        rows(
            &trace(&folder, &["--spec", "jar.md"])["dangling"],
            &["path"]
        ),
        ["lib/tracked.py"]
    );
}

#[test]
fn a_file_that_is_no_text_gets_a_message() {
    let folder = jar_tree();
    folder.write(
        "src/wide.cs",
        Vec::from_iter("// [JAR-LABEL]".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    folder.write("src/latin.c", b"// \xa71.1");
    folder.write("src/logo.png", b"\0\xff");
    assert_eq!(
        rows(&trace(&folder, &["--spec", "jar.md"])["notices"], &["path"]),
        ["src/latin.c", "src/wide.cs"]
    );
}

#[test]
fn a_to_do_and_an_ignored_test_cover_nothing() {
    let folder = jar_tree();
    folder.write("src/jar.py", "# TODO: enforce [JAR-LID-FIT]\nx()\n# FIXME we do not yet\n# check [JAR-LID-FIT]\nstick()  # [JAR-LABEL]\n");
    folder.write(
        "tests/jar.py",
        "# [JAR-LABEL]\n@pytest.mark.skip\ndef test_label(): pass\n",
    );
    folder.write(
        "tests/fuzz_lid.rs",
        "// [JAR-LID-FIT]\n#[test]\nfn lid() {}\n",
    );
    let report = trace(&folder, &["--spec", "jar.md"]);
    assert_eq!(rule(&report, "JAR-LID-FIT")["met"], json!(["test"]));
    assert_eq!(rule(&report, "JAR-LABEL")["met"], json!(["implementation"]));
}
