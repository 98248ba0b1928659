//! What a campaign keeps, and what it gives the owner of a pipeline.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::fixture::{Project, ran};
use crate::support::Folder;

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_fault_is_found_minimised_replayed_and_never_overwritten() {
    let project = Project::new(
        "planted",
        "fn check(data: &[u8]) { assert!(!data.contains(&b'!'), \"shallow \\x1b[2J\"); }",
    );
    project.seed(&["a long way to the ! and on"]);
    project
        .run("")
        .expect(1, "FINDING planted/fuzz/panic/planted-")
        .expect(1, "\n  hex     21\n")
        .expect(1, "shallow \\u{1b}[2J");
    assert!(project.folder.read("report.xml").contains("<failure"));
    let finding = project.findings().remove(0);
    let input = finding["input"].as_str().unwrap();
    assert_eq!(project.folder.read(input), "!");

    let replay = Vec::from_iter(finding["replay"].as_str().unwrap().split(' ').skip(1));
    ran(&mut project.bare(&replay)).expect(1, "shallow");
    project.folder.write(input, "harmless");
    ran(&mut project.bare(&replay)).expect(0, "Executed");

    project.run("").expect(1, &format!("{input}-2 (1 byte"));
    assert_eq!(project.folder.read(input), "harmless");
}

#[test]
#[ignore = "needs cargo-fuzz and git"]
fn pruning_spares_what_people_named_and_what_git_tracks() {
    let project = Project::new(
        "pruned",
        "fn check(data: &[u8]) { if data.len() == 3 { black_box(data); } }",
    );
    let generated = |n: usize| format!("jar/fuzz/corpus/pruned/{n:040}");
    (0..20).for_each(|n| {
        project
            .folder
            .write(&generated(n), format!("redundant {n}"))
    });
    project
        .folder
        .write("jar/fuzz/corpus/pruned/my-own-seed", "redundant too");
    for args in [["init", "--quiet"], ["add", &generated(3)]] {
        assert!(
            Command::new("git")
                .args(args)
                .current_dir(project.folder.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    project.run("").expect(0, "No findings.");

    let target = project.target();
    assert!(target["executions"].as_u64() > Some(20) && target["edges"].as_u64() > Some(0));
    assert_eq!(
        target["growth"].as_array().unwrap().last().unwrap()[1],
        target["edges"]
    );
    assert!((3..20).contains(&target["corpus"].as_u64().unwrap()));
    let exists = |path: &str| project.folder.path(path).exists();
    assert!(
        exists("jar/fuzz/corpus/pruned/my-own-seed")
            && exists(&generated(3))
            && !exists(&generated(7))
    );
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_known_hang_leaves_its_target_the_time_to_fuzz() {
    let source = "fn check(data: &[u8]) { while is(data, \"hang\") { std::thread::park(); } assert!(data != b\"!\"); }";
    let project = Project::new("starved", source);
    project.seed(&["hang"]);
    project.folder.write("known.txt", "starved/fuzz/timeout/*");
    project
        .run("--time 2 --timeout 3 --baseline known.txt")
        .expect(1, "1 new finding, 0 broken targets (1 known)");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn progress_shows_in_a_log_and_an_interrupt_saves_the_work() {
    let project = Project::new(
        "stopped",
        "fn check(data: &[u8]) { assert!(!is(data, \"fault\")); }",
    );
    project.seed(&["fault"]);
    let mut child = project
        .command("--time 90")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("found stopped/fuzz/panic/")));
    assert!(
        lines.any(|line| line.contains(" of 90 s: ") && line.contains("1 finding; last new edge"))
    );
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(143));

    assert_eq!(project.folder.json("report.json")["interrupted"], true);
    assert!(project.folder.read("report.xml").contains("cut it short"));
    assert_eq!(
        project
            .folder
            .read(project.findings()[0]["input"].as_str().unwrap()),
        "fault"
    );
    assert!(project.target()["corpus"].as_u64() > Some(1) && project.target()["problem"].is_null());
}

#[test]
#[ignore = "needs cargo-fuzz, and llvm-cov of rustc's LLVM version"]
fn the_lines_that_the_corpus_reaches_are_written_as_lcov_and_in_the_page() {
    let source = "fn check(data: &[u8]) {\nif is(data, \"seen\") {\nblack_box(1);\n}\nif is(data, \"unseen\") {\nblack_box(2);\n}\n}";
    let project = Project::new("covered", source);
    project.seed(&["seen"]);
    project
        .run("--lcov fuzz.lcov --html page.html -- -runs=0")
        .expect(0, "The corpora reach ");

    let source = project.folder.read("jar/fuzz/covered.rs");
    let line = |text: &str| source.lines().position(|line| line == text).unwrap() + 1;
    let lcov = project.folder.read("fuzz.lcov");
    assert!(
        lcov.starts_with("SF:jar/fuzz/covered.rs\n") && lcov.matches("SF:").count() == 1,
        "{lcov}"
    );
    assert!(
        lcov.contains(&format!("DA:{},1\n", line("black_box(1);"))),
        "{lcov}"
    );
    assert!(
        lcov.contains(&format!("DA:{},0\n", line("black_box(2);"))),
        "{lcov}"
    );
    let page = project.folder.read("page.html");
    assert!(page.contains(&format!(
        "<dt>Not reached</dt><dd>{}</dd>",
        line("black_box(2);")
    )));
    assert!(page.contains("Edges over time"));
}

/// A report with only the fields of version 0.1.
fn stored_report(target: &str, size: usize) -> Value {
    let finding = json!({
        "id": format!("{target}/fuzz/panic/lib-1"), "log": "", "hits": 2, "input": format!("{size} bytes"),
        "size": size, "reproduces": true, "replay": "", "known": false,
    });
    json!({
        "format_version": 1, "compiler": "rustc", "sanitizer": "none", "seed": 1,
        "targets": [{
            "name": target, "seconds": 1.0, "executions": 10, "edges": size, "useful": null, "rules": [],
            "corpus": 1, "findings": [finding], "problem": null,
        }],
    })
}

#[test]
fn shards_merge_into_one_report_and_one_corpus() {
    let folder = Folder::new();
    for (index, target, size) in [(1, "a", 9), (2, "b", 5), (3, "a", 4)] {
        let mut report = stored_report(target, size);
        report["shard"] = json!(format!("{index}/3"));
        report["lines"] = json!({ "lib.rs": { "1": 1, "2": index - 1, "3": 0 } });
        folder.write(&format!("{index}.json"), report.to_string());
        folder.write(&format!("{index}/{target}/input"), size.to_string());
    }
    let merge = |args: &str| {
        folder.run(&Vec::from_iter(
            ["campaign", "--merge"].into_iter().chain(args.split(' ')),
        ))
    };

    merge("1.json 3.json").expect(3, "shard 2/3 is missing");
    merge("1.json 2.json 3.json 1 2 3 --corpus all --json all.json --lcov all.lcov")
        .expect(1, "2 new findings");
    let a = &folder.json("all.json")["targets"][0];
    assert_eq!([&a["executions"], &a["edges"], &a["corpus"]], [20, 9, 2]);
    assert_eq!(
        [&a["findings"][0]["size"], &a["findings"][0]["hits"]],
        [4, 4]
    );
    assert_eq!(
        ["a/input", "a/input-2", "b/input"].map(|name| folder.read(&format!("all/{name}"))),
        ["9", "4", "5"]
    );
    assert_eq!(
        folder.read("all.lcov"),
        "SF:lib.rs\nDA:1,3\nDA:2,3\nDA:3,0\nLF:3\nLH:2\nend_of_record\n"
    );

    folder.write("stored.json", format!("\u{feff}{}", stored_report("c", 1)));
    merge("all.json stored.json --baseline known.txt --update-baseline").expect(0, "(3 known)");
    merge("known.txt").expect(3, "is not from `wireproof campaign --json`");
    merge("1").expect(2, "needs the JSON report");
}
