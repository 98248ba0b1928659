//! The step of the GitHub Action that turns its inputs into a run.

use std::path::Path;
use std::process::Command;

use crate::broken_adapters::{adapter_that, right_adapter};
use crate::support::{Folder, WIREPROOF};

const STEP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/action-run");

fn status(folder: &Folder, command: &str, options: &str) -> i32 {
    let binaries = Path::new(WIREPROOF).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let inputs = [
        ("INPUT_FORMAT", "jjson"),
        ("INPUT_COMMAND", command),
        ("INPUT_OPTIONS", options),
    ];
    let mut step = Command::new("bash");
    step.arg(STEP).envs(inputs).env("PATH", path);
    let output = step.current_dir(folder.path("")).output().unwrap();
    output.status.code().unwrap()
}

#[test]
fn the_step_ends_as_the_run_does() {
    let options = "--vectors cases.toml";
    assert_eq!(status(&right_adapter(), "sh adapter.sh", options), 0);
    let faulty = adapter_that(r#"reply '"ok":null'"#);
    assert_eq!(status(&faulty, "sh adapter.sh", options), 1);
}

#[test]
fn quotes_group_words_and_nothing_is_expanded() {
    let folder = right_adapter();
    let options = "--vectors cases.toml\n--json \"$(touch ran) *.json\"\n";
    assert_eq!(status(&folder, "sh -c 'sh adapter.sh'", options), 0);
    assert!(folder.path("$(touch ran) *.json").exists());
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_missing_or_unfinished_command_is_wrong_usage() {
    for command in ["", " \n", "sh 'adapter.sh"] {
        assert_eq!(status(&Folder::new(), command, ""), 2, "{command:?}");
    }
}
