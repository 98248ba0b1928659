//! A run leaves no process and no file behind.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::broken_adapters::{adapter_that, judge};
use crate::support::{Folder, WIREPROOF};

/// One child stays in the subject's process group, and one leaves it.
const LEAVE_CHILDREN: &str =
    r#"sleep 600 & echo $! >> "$HERE/children"; setsid sleep 600 & echo $! >> "$HERE/children""#;

fn assert_children_are_gone(folder: &Folder) {
    let children = folder.read("children");
    assert!(children.lines().count() >= 2);
    for id in children.lines() {
        assert!(
            !Path::new("/proc").join(id).exists(),
            "process {id} is still there"
        );
    }
}

#[test]
fn a_finished_run_ends_what_the_subject_started() {
    let folder = adapter_that(&format!(
        r#"HERE=.; {LEAVE_CHILDREN}; reply '"reject":"no"'"#
    ));
    judge(&folder, &[]).expect(0, "PASS");
    assert_children_are_gone(&folder);
}

#[test]
fn an_interrupt_ends_the_subject_and_removes_its_folders() {
    let folder = Folder::new();
    folder.write(
        "tool.sh",
        format!(r#"{LEAVE_CHILDREN}; : > "$HERE/ready"; wait"#),
    );
    std::fs::create_dir(folder.path("scratch")).unwrap();
    let mut command = folder.command(&[
        "run",
        "tsvz",
        "--timeout",
        "60",
        "--json",
        "report.json",
        "--",
        "sh",
        "tool.sh",
    ]);
    let mut run = command
        .env("HERE", folder.path(""))
        .env("TMPDIR", folder.path("scratch"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while !folder.path("ready").exists() {
        assert!(run.try_wait().unwrap().is_none(), "the run ended by itself");
        std::thread::sleep(Duration::from_millis(10));
    }
    Command::new("sh")
        .args(["-c", &format!("kill -INT {}", run.id())])
        .status()
        .unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_children_are_gone(&folder);
    assert_eq!(folder.path("scratch").read_dir().unwrap().count(), 0);
    assert!(!folder.path("report.json").exists());
}

#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let folder = adapter_that(r#"kill -HUP $PPID; sleep 0.2; reply '"reject":"no"'"#);
    let output = Command::new("nohup")
        .arg(WIREPROOF)
        .args("run jjson --vectors cases.toml -- sh adapter.sh".split(' '))
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}
