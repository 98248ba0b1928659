//! No command harms a file or throws work away.

use std::process::{Command, Stdio};

use crate::broken_adapters::{ACCEPT, HELLO, REFUSE, adapter, adapter_that, judge, right_adapter};
use crate::support::{Folder, WIREPROOF};

#[test]
fn an_output_never_replaces_an_input() {
    let folder = right_adapter();
    judge(&folder, &[]).expect(0, "PASS");
    folder.write("b.json", folder.read("report.json"));
    folder.write("k.txt", "jjson/own/bad\n");
    folder.write("spec.md", "### [JAR-LID-FIT]\n\nA lid MUST fit.\n");
    folder.write("own/a.toml", folder.read("cases.toml"));
    folder.write("s.td", "type R { v: Int }");
    folder.write("in.json", r#"[{"a":1}]"#);
    std::os::unix::fs::symlink("k.txt", folder.path("link")).unwrap();
    for (command, victim) in [
        ("compare --json report.json b.json", "report.json"),
        ("compare b.json --html ./b.json", "b.json"),
        ("trace --spec spec.md --markdown spec.md", "spec.md"),
        ("trace --spec spec.md --json adapter.sh", "adapter.sh"),
        ("run jjson --baseline k.txt --json link", "k.txt"),
        ("run jjson --vectors own --junit own/a.toml", "own/a.toml"),
        ("run jjson --html adapter.sh -- sh adapter.sh", "adapter.sh"),
        ("run jjson --json b.json --junit own/../b.json", "b.json"),
        ("tdbin encode -s s.td -o s.td", "s.td"),
        ("jjson encode in.json -o in.json", "in.json"),
    ] {
        let before = folder.read(victim);
        folder
            .run(&Vec::from_iter(command.split(' ')))
            .expect(2, "would replace");
        assert_eq!(folder.read(victim), before);
    }
    for _ in 0..2 {
        folder
            .run(&["compare", "b.json", "--json", "c.json"])
            .expect(0, "");
    }
}

#[test]
fn no_green_report_outlives_a_run_that_does_not_start() {
    let folder = right_adapter();
    let outputs = ["--junit", "r.xml", "--badge", "r.svg", "--html", "r.html"];
    for (more, status, reason) in [
        (["--baseline", "absent"], 3, "cannot read the baseline"),
        (["--case", "absent"], 2, "no case matches"),
    ] {
        judge(&folder, &outputs).expect(0, "PASS");
        judge(&folder, &[&outputs[..], &more].concat()).expect(status, reason);
        for name in ["report.json", "r.xml", "r.html"] {
            assert!(folder.read(name).contains(reason), "{name}");
        }
        assert!(folder.read("r.xml").contains("<failure"));
        assert!(folder.read("r.svg").contains("not judged"));
    }
}

#[test]
fn a_report_that_cannot_be_written_is_noticed_before_the_run() {
    let folder = right_adapter();
    judge(&folder, &["--junit", "cases.toml/r.xml"]).expect(3, "cannot write");
    assert!(!folder.path("started").exists());
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = adapter_that(ACCEPT);
    let (old, rows) = ("# a comment\n".repeat(500), r#"{"a":1},"#.repeat(5000));
    folder.write("old.txt", &old);
    folder.write("in.json", format!(r#"[{rows}{{"a":1}}]"#));
    for command in [
        "jjson encode in.json -o old.txt",
        "run jjson --vectors cases.toml --baseline old.txt --update-baseline -- sh adapter.sh",
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 1; \"$0\" {command}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, WIREPROOF])
            .env("XDG_CACHE_HOME", folder.path("cache"));
        let output = shell.current_dir(folder.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
        assert_eq!(folder.read("old.txt"), old);
    }
}

#[test]
fn parallel_shards_update_one_baseline() {
    // Each waits until both have read the baseline.
    let meet = format!("until [ $(wc -l < started) -ge 2 ]; do sleep 0.01; done; {HELLO}");
    let folder = adapter(&meet, ACCEPT, REFUSE);
    folder.write("k.txt", "# ours\njjson/theirs/x\n");
    let start = |shard| {
        let options = format!(
            "run jjson --vectors cases.toml --timeout 60 --baseline k.txt --update-baseline --shard {shard} -- sh adapter.sh"
        );
        let mut command = folder.command(&Vec::from_iter(options.split(' ')));
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut shard in ["1/2", "2/2"].map(start) {
        assert!(shard.wait().unwrap().success());
    }
    let text = folder.read("k.txt");
    for line in [
        "# ours",
        "jjson/theirs/x",
        "jjson/own/bad",
        "jjson/own/good",
    ] {
        assert!(text.contains(line), "{text}");
    }
}

fn assert_cut_short(folder: &Folder, first: &str) {
    let report = folder.json("report.json");
    assert!(report["cut_short"].is_string());
    assert_eq!(report["results"][0]["outcome"], first);
    assert_eq!(report["results"][1]["incomplete"], "not-run");
}

#[test]
fn a_subject_that_will_not_restart_costs_no_result() {
    let once = format!("mkdir lock || exit 1; {HELLO}");
    for (fault, outcome) in [("kill -SEGV $$", "crash"), ("sleep 600", "timeout")] {
        let folder = adapter(&once, fault, ACCEPT);
        judge(&folder, &["--timeout", "2"]).expect(3, "the run was cut short");
        assert_cut_short(&folder, outcome);
    }
}

#[test]
fn an_interrupted_run_reports_what_it_has_found() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let bad = format!("seen=1; {ACCEPT}");
        let rest = format!(r#"[ -z "$seen" ] || {{ kill -{signal} $PPID; sleep 600; }}; {ACCEPT}"#);
        let folder = adapter(HELLO, &bad, &rest);
        judge(&folder, &["--timeout", "60"]).expect(status, "FAIL jjson/own/bad");
        assert_cut_short(&folder, "fail");
    }
}
