//! `wireproof trace --results`, on files that real runners wrote.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::trace::{jar_tree, rows, rule, trace};

const RUNNERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../trace/tests/runners");

/// A copy of one runner's project, with the text.
fn project(runner: &str) -> Folder {
    let folder = Folder::new();
    let root = format!("{RUNNERS}/{runner}");
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    folder.write(
        "jar.md",
        std::fs::read(format!("{RUNNERS}/jar.md")).unwrap(),
    );
    folder
}

fn tested(rule: &Value) -> &'static str {
    match rule["met"].as_array().unwrap().contains(&json!("test")) {
        _ if rule["status"] == "failing" => "failed",
        true => "passed",
        false => "untested",
    }
}

/// Each project also has a failing test that shares its name with one that passes.
#[test]
fn the_test_that_holds_a_citation_decides_in_each_runner() {
    let surefire = [
        "TEST-com.example.UrnTest.xml",
        "TEST-com.example.JarTest.xml",
    ];
    for (runner, results) in [
        ("pytest", &["junit.xml"][..]),
        ("go", &["junit.xml"]),
        ("vitest", &["junit.xml"]),
        ("jest", &["junit.xml"]),
        ("nextest", &["junit.xml"]),
        ("surefire", &surefire),
        ("surefire", &["."]),
    ] {
        let report = trace(
            &project(runner),
            &[&["--spec", "jar.md", "--results"], results].concat(),
        );
        let found = ["PASS", "FAIL", "SKIP", "NESTED", "EACH", "HELPER"]
            .map(|it| tested(rule(&report, &format!("JAR-{it}"))));
        assert_eq!(
            found,
            [
                "passed", "failed", "untested", "passed", "failed", "untested"
            ],
            "with {runner}"
        );
    }
}

#[test]
fn a_cited_line_that_never_ran_is_shown() {
    let folder = project("pytest");
    let args = ["--spec", "jar.md", "--results", "lcov.info"];
    let report = trace(&folder, &args);
    let ran = ["JAR-PASS", "JAR-FAIL", "JAR-SKIP"]
        .map(|id| rule(&report, id)["references"][0]["ran"].clone());
    assert_eq!(ran, [true, true, false]);
    folder
        .run(&[&["trace"], &args[..]].concat())
        .expect(0, "jar.py:11: the line that cites JAR-SKIP never ran");
}

#[test]
fn in_any_language_a_test_may_cite_in_its_name() {
    let folder = jar_tree();
    folder.write("tests/jar.c", "// [JAR-LABEL]");
    let with = |cases: &str| {
        folder.write("r.xml", format!("\u{feff}<testsuite name='a'>\r\n{cases}"));
        folder.run(&["trace", "--spec", "jar.md", "--results", "r.xml"])
    };
    with("<testcase name='fits [JAR-LID-FIT]'/></testsuite>")
        .expect(0, "1 of 2 rules covered")
        .expect(
            0,
            "tests/jar.c: the tests in this kind of file cannot be found",
        );
    with("<testcase name='fits [JAR-LID-FTI]'><error/></testcase></testsuite>")
        .expect(3, "JAR-LID-FTI, which is no rule");
    with("<testcase name='fits [JAR-LID-FIT]'/>").expect(3, "cut short");
}

#[test]
fn a_failure_counts_against_one_rule_which_has_to_exist() {
    let folder = jar_tree();
    let save = |failed: Value| {
        let passed = json!({"id": "a", "rules": ["JAR-LID-FIT", "JAR-LABEL"], "outcome": "pass"});
        folder.write("r.json", json!({"results": [passed, failed]}).to_string());
    };
    let args = ["--spec", "jar.md", "--results", "r.json"];
    let found = || {
        let report = trace(&folder, &args);
        ["JAR-LID-FIT", "JAR-LABEL"].map(|id| tested(rule(&report, id)))
    };
    save(json!({"id": "b", "rules": ["JAR-LID-FIT", "JAR-LABEL"], "outcome": "fail"}));
    assert_eq!(found(), ["failed", "passed"]);
    save(
        json!({"id": "b", "rules": ["JAR-LID-FIT"], "outcome": "crash", "failure": {"rule": "JAR-LABEL"}}),
    );
    assert_eq!(found(), ["passed", "failed"]);
    save(json!({"id": "b", "rules": ["JAR-LID-FTI"], "outcome": "fail"}));
    folder.run(&[&["trace"], &args[..]].concat()).expect(
        3,
        "names JAR-LID-FTI, which is no rule; the nearest is JAR-LID-FIT",
    );
}

#[test]
fn a_target_that_crashed_fuzzed_nothing() {
    let folder = Folder::new();
    let target = json!({"name": "raw", "executions": 9, "rules": ["JJSON-INT"], "findings": [{"kind": "crash"}]});
    folder.write("c.json", json!({"targets": [target]}).to_string());
    let report = trace(&folder, &["--results", "c.json"]);
    assert_eq!(rule(&report, "JJSON-INT")["met"], json!([]));
    assert_eq!(rows(&report["notices"], &["path"]), ["c.json"]);
}

#[test]
fn a_case_that_passed_tests_the_statements_that_it_names() {
    let folder = Folder::new();
    folder.write("src/a.go", "// [JJSON-INT-RANGE]");
    folder
        .run(&[
            "run",
            "jjson",
            "--case",
            "jjson/integer/largest",
            "--json",
            "run.json",
        ])
        .expect(0, "");
    let report = trace(&folder, &["--results", "run.json"]);
    assert_eq!(
        rows(
            &rule(&report, "JJSON-INT-RANGE")["statements"],
            &["id", "status"]
        ),
        [
            "JJSON-INT-RANGE/exact covered",
            "JJSON-INT-RANGE/outside partial"
        ]
    );
}
