//! `wireproof trace` on trees of code.

use serde_json::{Value, json};

use crate::support::Folder;

pub const JAR: &str = "# Jar\n\n## [JAR-LID] Lids\n\n### [JAR-LID-FIT]\n\nA lid MUST fit.\n\n## [JAR-LABEL]\n\nA label SHOULD stick.\n";

pub fn trace(folder: &Folder, args: &[&str]) -> Value {
    let ran = folder.run(&[&["trace", "--json", "-"], args].concat());
    serde_json::from_str(&ran.expect(0, "").stdout).unwrap()
}

pub fn rule<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["rules"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rule| rule["id"] == id)
        .unwrap()
}

/// The given fields of each item, as one line.
pub fn rows(list: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let row = |item: &Value| {
        fields
            .iter()
            .map(|field| text(&item[field]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    list.as_array().unwrap().iter().map(row).collect()
}

fn cited(report: &Value) -> Vec<&str> {
    let rules = report["rules"].as_array().unwrap().iter();
    rules
        .filter(|rule| rule["references"] != json!([]))
        .map(|rule| rule["id"].as_str().unwrap())
        .collect()
}

/// A tree that cites both rules of [`JAR`] in code and in a test.
pub fn jar_tree() -> Folder {
    let folder = Folder::new();
    folder.write("jar.md", JAR);
    folder.write(
        "src/jar.py",
        "fit()  # [JAR-LID-FIT]\nstick()  # [JAR-LABEL]\n",
    );
    folder.write("tests/jar.py", "# [JAR-LID-FIT], [JAR-LABEL]\n");
    folder
}

#[test]
fn each_kind_of_file_is_told_apart_without_settings() {
    let folder = Folder::new();
    folder.write("src/lib.rs", "\u{feff}//! §4.3.\r\n#[cfg(test)]\r\nmod helpers;\r\n#[cfg(test)]\r\nmod tests {\r\n// §4.3\r\n}\r\n/* §4.3 */");
    for path in [
        "src/helpers.rs",
        "read_test.go",
        "fuzz/fuzz_targets/read.rs",
        "testdata/torn.txt",
        "README.md",
        "built/lib.rs",
    ] {
        folder.write(path, b"\xff -- \xc2\xa74.3\n");
    }
    folder.write(
        "vectors/a.toml",
        "[[case]]\nid = \"a\"\nrules = [\n  \"§4.3\",\n]\nwhy = \"Unlike §4.3.\"\n",
    );
    folder.write("src/picture.png", "\0§4.3");
    folder.write(".gitignore", "built/\n");
    let expected = [
        "README.md 1 doc",
        "fuzz/fuzz_targets/read.rs 1 fuzz",
        "read_test.go 1 test",
        "src/helpers.rs 1 test",
        "src/lib.rs 1 implementation",
        "src/lib.rs 6 test",
        "src/lib.rs 8 implementation",
        "testdata/torn.txt 1 vector",
        "vectors/a.toml 4 vector",
        "vectors/a.toml 6 doc",
    ];
    assert_eq!(
        rows(
            &rule(&trace(&folder, &[]), "§4.3")["references"],
            &["path", "line", "kind"]
        ),
        expected
    );
}

#[test]
fn folders_above_a_tree_do_not_decide_its_kind() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    folder.write("tests/tree/a.c", "// §4.3");
    let report = trace(&elsewhere, &[folder.path("tests/tree").to_str().unwrap()]);
    assert_eq!(
        rows(&rule(&report, "§4.3")["references"], &["kind"]),
        ["implementation"]
    );
}

#[test]
fn ranges_cover_rules_but_parents_wildcards_and_other_documents_do_not() {
    let folder = Folder::new();
    folder.write("a.c", "// §4.3–§4.5, §7.10\n// §9 §10–§11 §13.*\n// [TDBIN-SAFE] [TDBIN-COL-*]\n// RFC 9110 §4.2; notes.md §3.8\n");
    let report = trace(&folder, &[]);
    assert_eq!(
        cited(&report),
        ["TDBIN-SAFE", "§4.3", "§4.4", "§4.5", "§7.10"]
    );
    assert_eq!(
        rows(&report["broad"], &["id"]),
        ["§9", "§10", "§11", "§13.*", "TDBIN-COL-*"]
    );
    assert_eq!(report["dangling"], json!([]));
}

#[test]
fn dangling_references_get_the_nearest_id() {
    let folder = Folder::new();
    folder.write(
        "a.sql",
        "-- [TDBIN-SAFE-DEPHT]\n-- [TDBIN-SAFE-UTF] §4.20\n-- §4.5–§4.19 [JJSON-NOPE-*]",
    );
    let expected = [
        "TDBIN-SAFE-DEPHT 1 TDBIN-SAFE-DEPTH",
        "TDBIN-SAFE-UTF 2 TDBIN-SAFE-UTF8",
        "§4.20 2 §4.6",
        "§4.19 3 §4.6",
    ];
    let dangling = rows(&trace(&folder, &[])["dangling"], &["id", "line", "nearest"]);
    assert_eq!(dangling[..4], expected);
    assert!(dangling[4].starts_with("JJSON-NOPE-* 3"));
    folder
        .run(&["trace", "--check=dangling"])
        .expect(1, "a.sql:1: TDBIN-SAFE-DEPHT is no rule");
}

#[test]
fn gates_pass_only_on_full_coverage() {
    let folder = jar_tree();
    let gate = |args: &[&str]| folder.run(&[&["trace", "--spec", "jar.md"], args].concat());
    gate(&["--check", "."]).expect(0, "2 of 2 rules covered (100%)");
    folder.write("tests/jar.py", "# [JAR-LID-FIT]\n");
    folder.write("tests/notes.md", "[JAR-LABEL]\n");
    gate(&[]).expect(0, "needs test");
    gate(&["--check"]).expect(1, "rules not covered: 1");
    gate(&["--fail-under", "50"]).expect(0, "The check passes");
    gate(&["--fail-under", "50.1"]).expect(1, "under 50.1%");
    gate(&["--fail-under", "NaN"]).expect(2, "from 0 to 100");
    gate(&["--check", "missing"]).expect(3, "missing");
    Folder::new()
        .run(&["trace", "--check"])
        .expect(1, "rules not covered");
}

#[test]
fn with_results_only_a_case_that_passed_tests_a_rule() {
    let folder = jar_tree();
    for (outcomes, status) in [
        (&[][..], "partial"),
        (&["skip", "warn"], "partial"),
        (&["pass", "skip"], "covered"),
        (&["pass", "timeout"], "failing"),
    ] {
        let results: Vec<Value> = outcomes
            .iter()
            .map(|it| json!({"id": it, "rules": ["JAR-LID-FIT"], "outcome": it}))
            .collect();
        folder.write("run.json", json!({ "results": results }).to_string());
        let report = trace(&folder, &["--spec", "jar.md", "--results", "run.json"]);
        assert_eq!(
            rule(&report, "JAR-LID-FIT")["status"],
            status,
            "with {outcomes:?}"
        );
    }
    folder.write("run.json", "{}");
    folder
        .run(&["trace", "--results", "run.json"])
        .expect(3, "neither a run report");
}

#[test]
fn a_real_run_and_a_target_that_ran_cover_an_input_rule() {
    let folder = Folder::new();
    folder.write("src/a.go", "// [JJSON-INT]");
    folder.write("fuzz/raw.go", "// [JJSON-INT]");
    folder
        .run(&[
            "run",
            "jjson",
            "--case",
            "jjson/integer/plain",
            "--json",
            "run.json",
        ])
        .expect(0, "PASS");
    for (target, gaps) in [
        (
            json!({"name": "raw", "executions": 0, "rules": ["JJSON-INT"]}),
            json!(["fuzz"]),
        ),
        (
            json!({"name": "raw", "executions": 9, "rules": ["JJSON-BOOL"]}),
            json!(["fuzz"]),
        ),
        (json!({"name": "other", "executions": 9}), json!(["fuzz"])),
        (json!({"name": "raw", "executions": 9}), json!([])),
        (
            json!({"name": "other", "executions": 9, "rules": ["JJSON-INT"]}),
            json!([]),
        ),
    ] {
        folder.write("campaign.json", json!({ "targets": [target] }).to_string());
        let report = trace(
            &folder,
            &["--results", "run.json", "--results", "campaign.json"],
        );
        assert_eq!(rule(&report, "JJSON-INT")["gaps"], gaps, "with {target}");
    }
}

#[test]
fn a_waiver_needs_a_reason_and_a_use_and_is_counted_apart() {
    let folder = jar_tree();
    let with = |waiver: &str| {
        folder.write(
            "wireproof-trace.toml",
            format!("\u{feff}specs = ['jar.md']\r\n[[waiver]]\r\n{waiver}\r\n"),
        );
        folder.run(&["trace", "--check"])
    };
    with("rules = ['JAR-LABEL']\nreason = 'No labels.'").expect(1, "JAR-LABEL excuses nothing");
    folder.write("src/jar.py", "# [JAR-LID-FIT]");
    with("rules = ['JAR-LABEL']\nreason = 'No labels.'").expect(
        0,
        "1 of 1 rules covered (100%): 1 implemented, 1 tested; 1 waived",
    );
    with("rules = ['JAR-LABEL']\nneeds = ['test']\nreason = 'No labels.'")
        .expect(1, "needs implementation");
    with("rules = ['JAR-LABEL']\nreason = ' '").expect(3, "needs a reason");
    with("rules = ['JAR-LABEL']").expect(3, "reason");
    with("rules = ['JAR-LABLE']\nreason = 'x'").expect(3, "the nearest is JAR-LABEL");
    folder.write("src/jar.py", "");
    with("rules = ['JAR-*']\nreason = 'Everything.'").expect(1, "no rule is left to cover");
}

#[test]
fn settings_decide_kinds() {
    let folder = jar_tree();
    let settings = "[[path]]\nglobs = ['tests/']\nkind = 'ignore'\n[[path]]\nglobs = ['**/*.py']\nkind = 'fuzz'\n";
    folder.write("wireproof-trace.toml", settings);
    assert_eq!(
        rows(
            &rule(&trace(&folder, &["--spec", "jar.md"]), "JAR-LABEL")["references"],
            &["path", "kind"]
        ),
        ["src/jar.py fuzz"]
    );
    folder.write(
        "wireproof-trace.toml",
        "\n[[path]]\nglobs = ['a']\nkind = 'tset'\n",
    );
    folder
        .run(&["trace"])
        .expect(3, "wireproof-trace.toml:4: a kind is");
}

#[test]
fn one_rule_can_be_looked_up() {
    let folder = Folder::new();
    folder.write("a.rs", "\nlet end = last_newline(); // §4.3\x1b[2J");
    folder
        .run(&["trace", "--rule", "4.3"])
        .expect(0, "a.rs:2  let end = last_newline(); // §4.3\\u{1b}[2J");
    folder
        .run(&["trace", "--rule", "[tdbin-safe-dept]"])
        .expect(2, "the nearest is TDBIN-SAFE-DEPTH");
    folder
        .run(&["trace", "--only", "toml"])
        .expect(2, "traced here: tdbin, tsvz, jjson");
}

#[test]
fn outputs_are_reproducible_and_are_not_evidence_the_next_time() {
    let folder = jar_tree();
    let names = ["tests/t.json", "t.md", "tests/t.csv", "t.html", "t.svg"];
    let flags = ["--json", "--markdown", "--csv", "--html", "--badge"];
    let outputs: Vec<&str> = flags
        .into_iter()
        .zip(names)
        .flat_map(<[_; 2]>::from)
        .collect();
    let run = || {
        folder
            .run(&[&["trace", "--spec", "jar.md"], &outputs[..]].concat())
            .expect(0, "covered");
        names.map(|name| folder.read(name))
    };
    let first = run();
    assert_eq!(first, run());
    assert!(first[1].contains("| JAR-LABEL | should | src/jar.py:2 | 1 | 0 | 0 |  | covered |"));
    assert!(first[2].contains("jar,JAR-LID-FIT,Lids,must,covered,,src/jar.py:1,tests/jar.py:1,"));
    assert!(first[4].contains("rules covered: 100%"));
}

#[test]
fn a_diff_shows_gains_and_losses_but_not_moves() {
    let folder = jar_tree();
    let save = |name| {
        folder
            .run(&["trace", "--spec", "jar.md", "--json", name])
            .expect(0, "");
    };
    save("old.json");
    folder.write("src/jar.py", "\n\n# [JAR-LID-FIT] [JAR-LABEL]");
    save("moved.json");
    folder.write("src/jar.py", "# [JAR-LID-FIT] [JAR-LABLE]");
    save("new.json");
    let diff = |old, new| folder.run(&["trace", "--check", "--diff", old, new]);
    assert_eq!(
        diff("old.json", "moved.json")
            .expect(0, "")
            .stdout
            .lines()
            .count(),
        1
    );
    diff("old.json", "new.json")
        .expect(
            1,
            "LOST     jar JAR-LABEL: implementation (covered → partial)",
        )
        .expect(1, "DANGLING");
    diff("new.json", "old.json")
        .expect(0, "GAINED   jar JAR-LABEL")
        .expect(0, "MENDED");
    diff("jar.md", "old.json").expect(3, "jar.md is not from `wireproof trace --json`");
}

#[test]
fn a_source_saved_as_utf_16_is_read() {
    let folder = Folder::new();
    folder.write("jar.md", JAR);
    let source = "\u{feff}\r\nFit(); // [JAR-LID-FIT] é\r\nNextLine();\r\n";
    let units = || source.encode_utf16();
    folder.write("big.cs", Vec::from_iter(units().flat_map(u16::to_be_bytes)));
    folder.write(
        "little.cs",
        Vec::from_iter(units().flat_map(u16::to_le_bytes)),
    );
    let report = trace(&folder, &["--spec", "jar.md", "--html", "page.html"]);
    assert_eq!(
        rows(
            &rule(&report, "JAR-LID-FIT")["references"],
            &["path", "line", "text"]
        ),
        [
            "big.cs 2 Fit(); // [JAR-LID-FIT] é",
            "little.cs 2 Fit(); // [JAR-LID-FIT] é"
        ]
    );
    assert!(folder.read("page.html").contains("NextLine"));
}

#[test]
fn an_export_tests_only_the_rules_of_its_cases() {
    let folder = Folder::new();
    folder
        .run(&["export", "tests/corpus", "--case", "tdbin/utf8/latin-1"])
        .expect(0, "Wrote");
    folder
        .run(&["fuzz", "jjson", "--cases", "5", "--json", "tests/fuzz.json"])
        .expect(0, "No findings");
    assert_eq!(
        cited(&trace(&folder, &[])),
        ["TDBIN-PRIM-MAP", "TDBIN-SAFE-UTF8"]
    );
}
