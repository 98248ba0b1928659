//! A format from outside runs, fuzzes and reports like the built-in ones.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_wireproof-netstring");

/// An adapter that finds nothing wrong with any input.
const LENIENT: &str = r#"
while read -r line; do
    id=$(echo "$line" | sed 's/.*"id":\([0-9]*\).*/\1/')
    case $line in
        *'"hello"'*) echo '{"id":'$id',"ok":{"name":"lenient","ops":["check"]}}' ;;
        *) echo '{"id":'$id',"ok":null}' ;;
    esac
done"#;

/// The exit status and the JSON report.
fn judged(folder: &Path, words: &str, subject: &[&str]) -> (Option<i32>, Value) {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).args(words.split(' '));
    let output = command.args(["--json", "report.json", "--"]).args(subject);
    let output = output.output().unwrap();
    let report = std::fs::read(folder.join("report.json"));
    let report = report.unwrap_or_else(|_| panic!("{output:?}"));
    let report = serde_json::from_slice(&report).unwrap();
    (output.status.code(), report)
}

#[test]
fn the_reference_passes_and_every_report_names_the_format() {
    let folder = tempfile::tempdir().unwrap();
    let words = "run netstring --junit report.xml --html report.html";
    let (status, report) = judged(folder.path(), words, &[]);
    assert_eq!(status, Some(0));
    assert_eq!(report["results"].as_array().unwrap().len(), 4);
    for name in ["report.xml", "report.html"] {
        let text = std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(text.contains("leading-zero"), "{name}");
    }
    let (status, report) = judged(folder.path(), "fuzz netstring --cases 300 --seed 1", &[]);
    assert_eq!(
        (status, &report["findings"]),
        (Some(0), &Value::Array(vec![]))
    );
}

#[test]
fn a_lenient_reader_is_caught_by_the_cases_and_by_the_search() {
    let folder = tempfile::tempdir().unwrap();
    let lenient = ["sh", "-c", LENIENT];
    let (status, report) = judged(folder.path(), "run netstring --rule *LENGTH", &lenient);
    assert_eq!(status, Some(1));
    let results = report["results"].as_array().unwrap().iter();
    let failed = Vec::from_iter(results.filter(|result| result["outcome"] == "fail"));
    assert_eq!(failed.len(), 1);
    assert_eq!(failed[0]["id"], "netstring/length/leading-zero");
    let words = "fuzz netstring --cases 40 --seed 1";
    let (status, report) = judged(folder.path(), words, &lenient);
    assert_eq!(status, Some(1));
    assert_eq!(report["findings"][0]["rules"][0], "NETSTRING-END");
}
