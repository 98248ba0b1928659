//! Adapters that are wrong on purpose. None may pass, and none may hang the runner.

use crate::support::{Folder, Ran, WIREPROOF};

const CASES: &str = r#"
[[case]]
id = "jjson/own/bad"
class = "reader"
rules = ["JJSON-BREAK"]
why = "It is no document."
input = { hex = "bad0" }
reject = true

[[case]]
id = "jjson/own/good"
class = "reader"
rules = ["JJSON-BREAK"]
why = "It is a document."
input = "0.6\n#a:i:1\n0\n"
value = '{"schemas": [[{"name": "a", "type": "i", "size": "1"}]], "rows": []}'
"#;

pub const HELLO: &str = r#"reply '"ok":{"name":"broken","ops":["check"]}'"#;
pub const ACCEPT: &str = r#"reply '"ok":null'"#;
pub const REFUSE: &str = r#"reply '"reject":"no"'"#;

/// A folder with an adapter that runs one shell command for `hello`, one for the bad case and one for the rest.
pub fn adapter(hello: &str, bad: &str, rest: &str) -> Folder {
    let folder = Folder::new();
    folder.write("cases.toml", CASES);
    let script = format!(
        r#"echo $$ >> started
reply() {{ printf '{{"id":%s,%s}}\n' "$id" "$1"; }}
while read -r line; do
    id=${{line#*:}}; id=${{id%%,*}}
    case $line in
        *hello*) {hello} ;;
        *bad0*) {bad} ;;
        *) {rest} ;;
    esac
done"#
    );
    folder.write("adapter.sh", script);
    folder
}

pub fn right_adapter() -> Folder {
    adapter(HELLO, REFUSE, ACCEPT)
}

pub fn adapter_that(on_bad_case: &str) -> Folder {
    adapter(HELLO, on_bad_case, ACCEPT)
}

pub fn judge(folder: &Folder, options: &[&str]) -> Ran {
    let run = [
        "run",
        "jjson",
        "--vectors",
        "cases.toml",
        "--json",
        "report.json",
    ];
    folder.run(&[&run, options, &["--", "sh", "adapter.sh"]].concat())
}

fn outcomes(folder: &Folder) -> Vec<String> {
    let report = folder.json("report.json");
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["outcome"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn one_process_serves_every_case() {
    let folder = right_adapter();
    judge(&folder, &[]).expect(0, "PASS: 2 passed, 0 failed");
    assert_eq!(folder.read("started").lines().count(), 1);
}

#[test]
fn a_fault_is_blamed_on_its_case_and_the_run_goes_on() {
    let faults = [
        ("exit 0", "crash", "exited with status 0"),
        ("echo dying >&2; kill -SEGV $$", "crash", "│ dying"),
        ("sleep 600 & exit 1", "crash", "exited with status 1"),
        ("echo hello world", "fail", "not a JSON object"),
        ("echo '[]'", "fail", "not a JSON object"),
        (
            r#"echo '{"ok":NaN}'"#,
            "fail",
            "expected value at line 1 column 7",
        ),
        (
            r#"printf '{"id":%s,"ok":"\377"}\n' $id"#,
            "fail",
            "not a JSON object",
        ),
        (
            r#"echo '{"id":999,"reject":"no"}'"#,
            "fail",
            "does not echo id",
        ),
        (
            r#"reply '"ok":null,"reject":"no"'"#,
            "fail",
            "exactly one of",
        ),
        (r#"reply '"code":"no"'"#, "fail", "exactly one of"),
        ("cat /dev/zero", "fail", "printed more than 64 MiB"),
        ("yes", "fail", "not a JSON object"),
    ];
    for (fault, outcome, message) in faults {
        let folder = adapter_that(fault);
        judge(&folder, &["--timeout", "60"]).expect(1, message);
        assert_eq!(outcomes(&folder), [outcome, "pass"], "{fault}");
        assert_eq!(folder.read("started").lines().count(), 2, "{fault}");
    }
}

#[test]
fn a_hang_is_no_refusal() {
    for hang in ["sleep 600", "yes >&2", "exec sleep 600 >&- 2>&-"] {
        let folder = adapter_that(hang);
        judge(&folder, &["--timeout", "1"]).expect(1, "gave no answer within 1 s");
        assert_eq!(outcomes(&folder), ["timeout", "pass"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_no_refusal() {
    let folder = adapter_that(r#"x=$(head -c 200000000 /dev/zero | tr '\0' x); sleep 600"#);
    judge(&folder, &["--memory", "50", "--timeout", "60"]).expect(1, "more than 50 MiB of memory");
    assert_eq!(outcomes(&folder), ["crash", "pass"]);
}

#[test]
fn one_answer_to_everything_fails() {
    for format in ["jjson", "tdbin"] {
        for (answer, cause) in [
            (ACCEPT, "accepted invalid input"),
            (REFUSE, "refused valid input"),
        ] {
            adapter(HELLO, answer, answer)
                .run(&[
                    "run",
                    format,
                    "--shard",
                    "1/29",
                    "--timeout",
                    "60",
                    "--",
                    "sh",
                    "adapter.sh",
                ])
                .expect(1, cause);
        }
    }
}

#[test]
fn an_adapter_that_cannot_answer_ends_the_run() {
    let unsupported = r#"reply '"unsupported":"not yet"'"#;
    let broken = [
        (
            "echo 'no module named x' >&2; exit 1",
            ACCEPT,
            "│ no module named x",
        ),
        (":", ACCEPT, "failed at `hello`: the subject gave no answer"),
        ("echo \"$line\"", ACCEPT, "failed at `hello`"),
        (
            r#"reply '"ok":{"name":"none","ops":[]}'"#,
            ACCEPT,
            "lists none of the ops",
        ),
        (
            HELLO,
            ":",
            "failed at a trivial case: the subject gave no answer",
        ),
        (
            HELLO,
            "exit 1",
            "failed at a trivial case: the subject exited",
        ),
        (HELLO, unsupported, "Nothing was judged"),
    ];
    for (hello, rest, message) in broken {
        judge(&adapter(hello, rest, rest), &["--timeout", "1"]).expect(3, message);
    }
    Folder::new()
        .run(&["run", "jjson", "--", "./absent"])
        .expect(3, "cannot start ./absent");
}

#[test]
fn an_op_that_always_hangs_ends_the_run() {
    let hello = r#"reply '"ok":{"ops":["decode","check"]}'"#;
    let hang_on_check = format!("case $line in *check*) ;; *) {REFUSE} ;; esac");
    judge(
        &adapter(hello, &hang_on_check, &hang_on_check),
        &["--timeout", "1"],
    )
    .expect(3, "`check` of a trivial case");
}

#[test]
fn any_single_op_is_enough() {
    for format in ["jjson", "tdbin"] {
        for op in ["check", "decode", "encode", "recode"] {
            let folder = Folder::new();
            let hello = format!(
                r#"read -r line; id=${{line#*:}}; echo "{{\"id\":${{id%%,*}},\"ok\":{{\"ops\":[\"{op}\"]}}}}""#
            );
            folder.write(
                "adapter.sh",
                format!("{hello}; exec \"$1\" adapter {format}"),
            );
            folder
                .run(&[
                    "run",
                    format,
                    "--shard",
                    "1/13",
                    "--timeout",
                    "60",
                    "--",
                    "sh",
                    "adapter.sh",
                    WIREPROOF,
                ])
                .expect(0, "PASS");
        }
    }
}

#[test]
fn a_required_op_may_not_be_absent() {
    let folder = right_adapter();
    judge(&folder, &["--require", "check"]).expect(0, "PASS");
    judge(&folder, &["--require", "decode"]).expect(1, "lacks the op `decode`");
    judge(&folder, &["--require", "decoed"]).expect(2, "`decoed` is none of");
}
