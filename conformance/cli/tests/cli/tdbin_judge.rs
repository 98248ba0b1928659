//! The TDBIN corpus and judge, against a second codec in legal and faulty variations.

use std::process::Command;

use crate::support::{Folder, Ran};

const SUBJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../planted/tdbin.py");

fn run(folder: &Folder, options: &[&str], variations: &[&str]) -> Ran {
    folder.run(
        &[
            &["run", "tdbin", "--timeout", "120"],
            options,
            &["--", "python3", SUBJECT],
            variations,
        ]
        .concat(),
    )
}

#[test]
fn an_export_lists_each_schema_with_its_layout_and_roots() {
    let folder = Folder::new();
    let cases = [
        "--case",
        "tdbin/blocks/constant",
        "--case",
        "tdbin/schemas/crlf",
    ];
    folder
        .run(&[&["export", "out", "--format", "tdbin"], &cases[..]].concat())
        .expect(0, "2 cases");
    let index = folder.json("out/schemas/index.json");
    let mut builds = index["schemas"].as_array().unwrap().iter();
    let tree = builds
        .find(|build| build["schema"] == "column_tree")
        .unwrap();
    assert_eq!(
        *tree,
        serde_json::json!({"schema": "column_tree", "file": "column_tree.td", "layout": 2, "roots": ["Tree"]})
    );
    assert!(
        folder
            .read("out/schemas/column_tree.td")
            .contains("type Tree")
    );
    assert!(
        folder
            .read("out/tdbin/schemas/crlf/schema.td")
            .contains("\r\n")
    );
    assert!(folder.path("out/tdbin/blocks/constant/output.bin").exists());
}

#[test]
#[ignore = "needs python3"]
fn a_codec_that_takes_every_other_legal_choice_passes() {
    let listed = Command::new("python3")
        .args([SUBJECT, "--styles"])
        .output()
        .unwrap();
    let styles = String::from_utf8(listed.stdout).unwrap();
    // Those left out limit the ops, or edit the same line as another.
    let apart = [
        "recode-only",
        "encode-only",
        "no-hash-op",
        "published-only",
        "no-runs",
    ];
    let together = Vec::from_iter(styles.lines().filter(|style| !apart.contains(style)));
    let ran = run(
        &Folder::new(),
        &["--verbose", "--require", "all"],
        &together,
    );
    ran.expect(0, "writes None first")
        .expect(0, "writes words")
        .expect(0, "writes another floor");
}

#[test]
#[ignore = "needs python3"]
fn most_cases_can_be_put_to_a_generated_codec_that_only_recodes() {
    let folder = Folder::new();
    run(
        &folder,
        &["--json", "run.json"],
        &["recode-only", "published-only", "no-runs"],
    )
    .expect(0, "PASS");
    let report = folder.json("run.json");
    let results = report["results"].as_array().unwrap();
    let passed = results
        .iter()
        .filter(|result| result["outcome"] == "pass")
        .count();
    assert!(
        5 * passed > 4 * results.len(),
        "{passed} of {}",
        results.len()
    );
}

#[test]
#[ignore = "needs python3"]
fn a_writer_that_only_recodes_is_still_held_to_the_text() {
    for (fault, case, cause) in [
        (
            "children-in-reverse",
            "pointers/last-field-first",
            "wrote an object out of place",
        ),
        (
            "text-padded-with-spaces",
            "values/string-no-terminator",
            "wrote non-zero padding",
        ),
        (
            "empty-list-at-offset-zero",
            "options/text-empty-between-others",
            "wrote an object out of place",
        ),
        (
            "zero-bytes-tagged",
            "packing/sparse-word",
            "tagged a zero byte",
        ),
        (
            "empty-text-written-two-ways",
            "pointers/null-string",
            "wrote one value two ways",
        ),
    ] {
        let ran = run(
            &Folder::new(),
            &["--case", &format!("tdbin/{case}")],
            &["recode-only", fault],
        );
        ran.expect(1, cause).expect(1, "writer");
    }
}

#[test]
#[ignore = "needs python3"]
fn hashes_are_judged_only_where_the_op_is_offered() {
    let folder = Folder::new();
    let stream = ["--case", "tdbin/frames/write-stream"];
    run(&folder, &stream, &["hash-in-every-frame"]).expect(1, "wrote the hash again");
    run(&folder, &stream, &["hash-in-every-frame", "no-hash-op"]).expect(0, "PASS");
    let stable = ["--case", "tdbin/hashes/stable", "--require", "hash"];
    run(&folder, &stable, &["hash-differs-between-processes"])
        .expect(1, "hashed one layout two ways");
    run(&folder, &stable, &["no-hash-op"]).expect(1, "lacks a required feature");
}

#[test]
#[ignore = "needs go"]
fn faults_under_one_rule_stay_apart_where_their_features_differ() {
    let folder = Folder::new();
    folder.build_selftest("tdbin-go", "cc");
    let words = "run tdbin --timeout 60 --json r.json -- \
        env FAULT=instant-borrow,utf8-table-entry,stride-in-i32 ./tdbin-go";
    folder
        .run(&Vec::from_iter(words.split(' ')))
        .expect(1, "FAIL");
    let report = folder.json("r.json");
    let diagnoses = report["diagnoses"].as_array().unwrap().iter();
    let mut rules = Vec::from_iter(diagnoses.map(|it| it["rule"].as_str().unwrap()));
    rules.sort();
    let expected = ["TDBIN-COL-INTBLOCK", "TDBIN-PRIM-MAP", "TDBIN-PRIM-MAP"];
    assert_eq!(rules, expected);
}
