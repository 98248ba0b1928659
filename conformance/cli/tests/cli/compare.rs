//! `wireproof compare`

use serde_json::{Value, json};

use crate::support::Folder;
use crate::trace::rows;

/// A result for each of `(name, outcome, answer on the open point)`.
fn save(folder: &Folder, file: &str, cases: &[(&str, &str, &str)]) {
    let result = |&(name, outcome, seen): &(&str, &str, &str)| {
        let observed = if seen.is_empty() {
            json!([])
        } else {
            json!([{"point": name.trim_end_matches('2'), "seen": seen}])
        };
        json!({
            "id": format!("jjson/t/{name}"), "format": "jjson", "class": "reader", "level": "must", "why": "x",
            "rules": ["JJSON-DATE", "JJSON-FIELD"], "outcome": outcome, "observed": observed,
        })
    };
    let results: Vec<Value> = cases.iter().map(result).collect();
    folder.write(file, json!({"format_version": 1, "subjects": [{"format": "jjson", "name": "acme"}], "results": results}).to_string());
}

fn compare(folder: &Folder) -> Value {
    folder
        .run(&["compare", "a.json", "b.json", "--json", "out.json"])
        .expect(0, "acme (a.json)");
    folder.json("out.json")["formats"][0].clone()
}

#[test]
fn a_failure_counts_only_against_the_rule_that_it_broke() {
    let folder = Folder::new();
    save(
        &folder,
        "a.json",
        &[("one", "pass", ""), ("two", "crash", "")],
    );
    save(&folder, "b.json", &[("one", "skip", "")]);
    let table = compare(&folder);
    assert_eq!(
        rows(&table["rules"], &["id"]),
        ["JJSON-FIELD", "JJSON-DATE"]
    );
    assert_eq!(
        rows(&table["rules"][0]["cells"], &["outcome"]),
        ["pass", "skip"]
    );
    assert_eq!(
        rows(&table["rules"][1]["cells"], &["outcome"]),
        ["fail", "skip"]
    );
    let labelled = [
        "compare", "a.json", "b.json", "--label", "A", "--label", "B|C",
    ];
    folder
        .run(&[&labelled[..], &["--markdown", "-"]].concat())
        .expect(0, "| Rule | A | B\\|C |")
        .expect(0, "| fail 1/2 | not judged |");
    folder
        .run(&[&labelled[..], &["--csv", "-"]].concat())
        .expect(0, "jjson,JJSON-DATE,Dates,A,fail,1,1,0,0");
}

#[test]
fn implementations_differ_only_where_they_answered_one_case_differently() {
    let folder = Folder::new();
    let a = [
        ("split", "pass", "reads"),
        ("alike", "pass", "reads"),
        ("alike2", "pass", "refuses"),
        ("lone", "pass", "reads"),
    ];
    let b = [
        ("split", "pass", "refuses"),
        ("alike", "pass", "reads"),
        ("alike2", "skip", ""),
        ("lone", "fail", ""),
    ];
    save(&folder, "a.json", &a);
    save(&folder, "b.json", &b);
    let table = compare(&folder);
    assert_eq!(
        rows(&table["differences"], &["id", "seen"]),
        [r#"split [["reads"],["refuses"]]"#]
    );
    assert_eq!(rows(&table["agreements"], &["id"]), ["alike"]);
}

#[test]
fn only_run_reports_that_judged_something_can_be_compared() {
    let folder = Folder::new();
    save(&folder, "a.json", &[("one", "skip", "")]);
    folder.write("later.json", r#"{"format_version": 2}"#);
    folder.write("other.json", "[]");
    folder
        .run(&["compare", "a.json"])
        .expect(3, "no judged case");
    folder.run(&["compare", "later.json"]).expect(3, "format 2");
    folder
        .run(&["compare", "other.json"])
        .expect(3, "is not from `wireproof run --json`");
    folder
        .run(&["compare", "a.json", "a.json", "--label", "A"])
        .expect(2, "one for each report");
}
