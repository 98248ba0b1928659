//! Green means that all was judged and right, and red says what to do next.

use serde_json::Value;

use crate::broken_adapters::{ACCEPT, HELLO, REFUSE, adapter, adapter_that, judge, right_adapter};
use crate::support::{Folder, Ran, WIREPROOF};

const DECLINE: &str = r#"reply '"unsupported":"later"'"#;
const GREEN: &str = "#1a7f37";

/// The reference, which answers `unsupported` to each request that matches a sed pattern.
fn declining(format: &str, pattern: &str, options: &str) -> (Ran, Value) {
    let folder = Folder::new();
    let script = format!(r#"sed -u '\#{pattern}#s/"op":"/&no-/' | "$0" adapter {format}"#);
    let options = format!("run {format} --timeout 60 --json r.json {options}");
    let options = Vec::from_iter(options.split_whitespace());
    let ran = folder.run(&[&options[..], &["--", "sh", "-c", &script, WIREPROOF]].concat());
    (ran, folder.json("r.json"))
}

fn rerun(folder: &Folder, result: &Value, variables: &[(&str, &str)]) -> Option<i32> {
    let command = result["rerun"].as_str().unwrap();
    let mut bash = std::process::Command::new("bash");
    bash.args(["-c", &command.replacen("wireproof", "\"$0\"", 1), WIREPROOF]);
    bash.current_dir(folder.path(""))
        .envs(variables.iter().copied());
    let output = bash.env("XDG_CACHE_HOME", folder.path("cache")).output();
    output.unwrap().status.code()
}

#[test]
fn unsupported_in_place_of_a_refusal_is_incomplete_unless_it_is_listed() {
    let folder = adapter_that(DECLINE);
    judge(&folder, &["--badge", "b.svg", "--junit", "r.xml"])
        .expect(1, "INCOMPLETE: 1 passed, 0 failed, 1 incomplete")
        .expect(1, "--case jjson/own/bad");
    assert!(!folder.read("b.svg").contains(GREEN));
    assert!(folder.read("r.xml").contains("<failure"));
    judge(&folder, &["--case", "jjson/own/bad"]).expect(1, "INCOMPLETE");

    judge(&folder, &["--baseline", "k.txt", "--update-baseline"]).expect(0, "PASS");
    assert!(
        folder
            .read("k.txt")
            .ends_with("jjson/own/bad unsupported\n")
    );
    judge(&folder, &["--baseline", "k.txt", "--badge", "b.svg"]).expect(0, "incomplete");
    assert!(!folder.read("b.svg").contains(GREEN));
}

#[test]
fn an_adapter_that_stops_answering_lacks_nothing() {
    let tires = format!(r#"[ -z "$tired" ] && {ACCEPT} || {DECLINE}; tired=1"#);
    judge(&adapter(HELLO, &tires, &tires), &[]).expect(1, "2 incomplete");
}

#[test]
fn a_capability_may_be_lacking_only_as_a_whole() {
    let cases = "--case tdbin/values/write-int-too-large --case tdbin/blocks/constant --case tdbin/schemas/crlf";
    for (pattern, lack) in [
        (r#""layout":2"#, "layout 2"),
        (r#""schema":"scalars""#, "the schema `scalars`"),
        (
            r#""op":"[a-z]*","source""#,
            "support for unpublished schemas",
        ),
        (r#""op":"encode""#, "the op `encode`"),
    ] {
        let (ran, _) = declining("tdbin", pattern, cases);
        ran.expect(0, &format!("needs {lack}; add {lack} to win back 1 case"));
    }
    for half in [
        r#""op":"encode".*"layout":1"#,
        r#""op":"check".*"layout":2"#,
    ] {
        declining("tdbin", half, cases).0.expect(1, "INCOMPLETE");
    }
    let frames = "--case tdbin/frames/write-plain --case tdbin/packing/write-sparse-word";
    let (ran, _) = declining("tdbin", r#""wire":"packed""#, frames);
    ran.expect(0, "add the wire `packed`");
    let required = format!("{frames} --require all");
    let (ran, _) = declining("tdbin", r#""wire":"packed""#, &required);
    ran.expect(1, "lacks the wire `packed`");
}

#[test]
fn a_tsvz_library_may_lack_a_variant_but_not_half_of_one() {
    let cases = "--adapter --exhaustive --case tsvz/set/one-record";
    let (ran, _) = declining("tsvz", r"s\.csvz", cases);
    ran.expect(0, "PASS");
    let (ran, _) = declining("tsvz", r#""op":"set".*s\.csvz"#, cases);
    ran.expect(1, "INCOMPLETE");
}

#[test]
fn a_required_op_has_to_be_answered() {
    let (pattern, cases) = (r#""op":"decode""#, "--case jjson/example/*");
    let (ran, report) = declining("jjson", pattern, cases);
    ran.expect(0, "PASS");
    assert_eq!(report["subjects"][0]["absent"][0], "decode");
    for required in ["decode", "all"] {
        let (ran, _) = declining("jjson", pattern, &format!("{cases} --require {required}"));
        ran.expect(1, "lacks the op `decode`");
    }
}

#[test]
fn fail_fast_says_passes_of_nothing_that_it_did_not_run() {
    let hello = r#"reply '"ok":{"ops":["check"]}'"#;
    let folder = adapter(hello, ACCEPT, ACCEPT);
    let cases = folder.read("cases.toml");
    let (bad, good) = cases.split_at(cases.rfind("[[case]]").unwrap());
    let writer = good.replace("reader", "writer");
    folder.write(
        "cases.toml",
        [&writer, bad, &writer.replace("good", "later")].concat(),
    );
    judge(&folder, &["--fail-fast"]).expect(1, "writer    incomplete  1 passed");
}

#[test]
fn a_bare_baseline_entry_excuses_no_crash() {
    let folder = adapter_that("kill -SEGV $$");
    folder.write("k.txt", "jjson/own/bad\n");
    judge(&folder, &["--baseline", "k.txt"]).expect(1, "CRASH jjson/own/bad");
    judge(&folder, &["--baseline", "k.txt", "--update-baseline"]).expect(0, "PASS");
    assert!(folder.read("k.txt").ends_with("\njjson/own/bad crash\n"));
}

#[test]
fn an_adapter_gets_to_exit_and_answers_for_its_status() {
    let with_end = |end: &str| {
        let folder = right_adapter();
        folder.write("adapter.sh", folder.read("adapter.sh") + "\n" + end);
        folder
    };
    let leaky = with_end("echo LeakSanitizer >&2; exit 23");
    judge(&leaky, &["--badge", "b.svg"])
        .expect(1, "│ LeakSanitizer")
        .expect(1, "status 23");
    assert!(!leaky.read("b.svg").contains(GREEN));
    judge(&leaky, &["--baseline", "k.txt", "--update-baseline"]).expect(0, "PASS");
    judge(&leaky, &["--baseline", "k.txt"]).expect(0, "PASS");

    let covered = with_end("sleep 0.1; : > coverage");
    judge(&covered, &[]).expect(0, "PASS");
    assert!(covered.path("coverage").exists());
    judge(&with_end("sleep 600"), &["--timeout", "2"]).expect(0, "PASS");
}

/// Twelve valid cases; the input of the Nth ends in the hex of its number.
fn numbered(folder: &Folder) {
    let case = |number| {
        format!(
            "[[case]]\nid = \"jjson/own/n{number}\"\nclass = \"reader\"\nrules = [\"JJSON-BREAK\"]\n\
             why = \"It is valid.\"\ninput = {{ hex = \"cafe{number}\" }}\nunprintable = true\n"
        )
    };
    folder.write("cases.toml", String::from_iter((10..22).map(case)));
}

#[test]
fn a_failure_that_needs_earlier_requests_is_rerun_with_just_those() {
    let rest = format!(
        r#"case $line in *cafe12*) spoilt=1;; esac
        case $spoilt$line in 1*cafe20*) {REFUSE};; *) {ACCEPT};; esac"#
    );
    let folder = adapter(HELLO, REFUSE, &rest);
    numbered(&folder);
    judge(&folder, &[]).expect(1, "depends on earlier requests");
    let failed = &folder.json("report.json")["results"][10];
    assert_eq!(failed["after"], serde_json::json!(["jjson/own/n12"]));
    assert_eq!(rerun(&folder, failed, &[]), Some(1));
    judge(&folder, &["--last-failed"]).expect(1, "FAIL: 1 passed, 1 failed");
}

#[test]
fn jobs_start_several_adapters() {
    // Neither gets on until both have started.
    let meet = format!("until [ $(wc -l < started) -ge 2 ]; do sleep 0.01; done; {ACCEPT}");
    let folder = adapter(
        HELLO,
        REFUSE,
        &format!("case $line in *cafe*) {meet};; *) {ACCEPT};; esac"),
    );
    numbered(&folder);
    judge(&folder, &["--jobs", "2", "--timeout", "60"]).expect(0, "PASS: 12 passed");
    assert_eq!(folder.read("started").lines().count(), 2);
}

#[test]
fn an_adapter_that_has_to_be_alone_passes_with_any_jobs() {
    let locks = format!("mkdir lock || exit 1; trap 'rmdir lock' EXIT; {HELLO}");
    let shares = format!(
        "echo $$ > scratch; sleep 0.05; [ \"$(cat scratch)\" = $$ ] && {ACCEPT} || {REFUSE}"
    );
    for folder in [
        adapter(&locks, REFUSE, ACCEPT),
        adapter(HELLO, REFUSE, &shares),
    ] {
        numbered(&folder);
        judge(&folder, &["--jobs", "3"]).expect(0, "PASS: 12 passed");
    }
}

#[test]
fn last_failed_runs_what_is_left_to_mend() {
    let folder = adapter_that(ACCEPT);
    judge(&folder, &["--last-failed"]).expect(1, "1 passed, 1 failed");
    judge(&folder, &["--case", "jjson/own/good"]).expect(0, "1 passed");
    judge(&folder, &["--last-failed"]).expect(1, "0 passed, 1 failed");
    folder.write("adapter.sh", right_adapter().read("adapter.sh"));
    judge(&folder, &["--last-failed"]).expect(0, "PASS: 1 passed");
    judge(&folder, &["--last-failed"]).expect(0, "PASS: 2 passed");
}

#[test]
fn a_long_log_keeps_its_start_and_its_end() {
    let folder = adapter_that("{ echo the cause; seq 20000; echo the end; } >&2; exit 1");
    judge(&folder, &[])
        .expect(1, "│ the cause")
        .expect(1, "│ the end");
}

#[test]
fn a_refusal_stays_one_whatever_its_text() {
    for text in [r"\\udcff", r"\377"] {
        let folder = adapter_that(&format!(r#"printf '{{"id":%s,"reject":"a{text}"}}\n' $id"#));
        judge(&folder, &[]).expect(0, "PASS");
    }
}

#[test]
fn a_secret_is_in_no_report_and_the_rerun_still_works() {
    let folder = adapter(
        r#"reply '"ok":{"ops":["check"]}'"#,
        &format!(
            r#"echo "$@" >&2; [ "$2 $3" = "hunter2x $(printf '\357\273\277')" ] && {ACCEPT} || {REFUSE}"#
        ),
        ACCEPT,
    );
    let options =
        "run jjson --vectors cases.toml --json r.json --junit r.xml --html r.html -- sh adapter.sh";
    let mut command = folder.command(&Vec::from_iter(options.split(' ')));
    command
        .args(["--token", "hunter2x", "\u{feff}"])
        .env("MY_TOKEN", "hunter2x");
    let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
    for text in ["r.json", "r.xml", "r.html"]
        .map(|name| folder.read(name))
        .iter()
        .chain([&stdout])
    {
        assert!(
            text.contains("--token") && !text.contains("hunter2x"),
            "{text}"
        );
    }
    let variables = [("MY_TOKEN", "hunter2x"), ("LC_ALL", "C")];
    let failed = &folder.json("r.json")["results"][0];
    assert_eq!(rerun(&folder, failed, &variables), Some(1));
    assert_eq!(rerun(&folder, failed, &[("MY_TOKEN", "other")]), Some(0));
}

#[test]
fn junit_has_times_text_and_only_the_attributes_of_its_schema() {
    let folder = adapter_that(ACCEPT);
    folder.write("k.txt", "jjson/own/good\njjson/own/gone\n");
    judge(&folder, &["--baseline", "k.txt", "--junit", "r.xml"]).expect(1, "FAIL");
    let xml = folder.read("r.xml");
    let mut failures = 0;
    for tag in xml.split('<') {
        let (element, rest) = tag.split_once(' ').unwrap_or_default();
        let (attributes, text) = rest.split_once('>').unwrap_or_default();
        let names = attributes
            .split('"')
            .step_by(2)
            .map(|it| it.trim_matches([' ', '=', '/']));
        let names = Vec::from_iter(names).join(" ");
        match element {
            "testsuites" => assert_eq!(names, "name tests failures errors time "),
            "testsuite" => assert_eq!(names, "name tests failures errors time skipped "),
            "testcase" => assert_eq!(names, "name classname time "),
            "failure" => failures += usize::from(!text.trim().is_empty()),
            _ => {}
        }
    }
    assert_eq!(failures, 3, "{xml}");
}

#[test]
fn github_gets_ten_annotations_and_a_summary_of_everything() {
    let folder = right_adapter();
    folder.write(
        "k.txt",
        String::from_iter((10..25).map(|n| format!("jjson/gone/n{n}\n"))),
    );
    folder.write("summary.md", "an earlier command\n");
    let options = "run jjson --vectors cases.toml --baseline k.txt -- sh adapter.sh";
    let mut command = folder.command(&Vec::from_iter(options.split(' ')));
    command.envs([
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
    ]);
    let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert_eq!(stdout.matches("::error").count(), 10);
    assert!(stdout.contains("::notice title=wireproof::5 more"));
    let summary = folder.read("summary.md");
    assert!(
        summary.starts_with("an earlier command\n## wireproof: FAIL") && summary.contains("n24")
    );
}

#[test]
fn a_case_about_a_should_excuses_a_wrong_answer_and_no_broken_reply() {
    for (on_bad_case, status) in [(ACCEPT, 0), ("echo oops", 1)] {
        let folder = adapter_that(on_bad_case);
        let cases = folder
            .read("cases.toml")
            .replace("reject = true", "reject = true\nlevel = \"should\"");
        folder.write("cases.toml", cases);
        judge(&folder, &[]).expect(status, "jjson/own/bad");
    }
}

#[test]
fn a_secret_that_comes_back_as_the_version_is_masked() {
    let folder = adapter(
        r#"reply '"ok":{"ops":["check"],"version":"'$2'"}'"#,
        REFUSE,
        ACCEPT,
    );
    let words = "run jjson --vectors cases.toml --json r.json -- sh adapter.sh --token hunter2x";
    folder
        .run(&Vec::from_iter(words.split(' ')))
        .expect(0, "PASS");
    assert!(!folder.read("r.json").contains("hunter2x"));
}

#[test]
fn among_few_cases_a_crash_is_not_put_down_to_a_wrong_answer() {
    let rest = format!("case $line in *cafe12*) exit 9;; *cafe20*) {REFUSE};; *) {ACCEPT};; esac");
    let folder = adapter(HELLO, REFUSE, &rest);
    numbered(&folder);
    judge(&folder, &[])
        .expect(1, "CRASH")
        .expect(1, "FAIL jjson/own/n20");
}
