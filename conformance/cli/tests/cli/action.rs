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

#[test]
fn words_are_split_as_a_shell_splits_them() {
    let folder = Folder::new();
    folder.write("wireproof", "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path("wireproof"), executable).unwrap();
    let path = std::env::var("PATH").unwrap();
    for (command, words) in [
        ("npm run -s tool --", "[npm][run][-s][tool][--]"),
        ("a \\\n  b \\\r\n c\r\n", "[a][b][c]"),
        (r#"a '' "b \"c\" \d"e\ f"#, r#"[a][][b "c" \de f]"#),
        ("a 'b\nc' # it's a comment\nd#e", "[a][b\nc][d#e]"),
    ] {
        let mut step = Command::new("bash");
        step.arg(STEP)
            .envs([("INPUT_FORMAT", "tsvz"), ("INPUT_COMMAND", command)])
            .env("PATH", format!("{}:{path}", folder.path("").display()));
        let printed = String::from_utf8(step.output().unwrap().stdout).unwrap();
        assert_eq!(printed, format!("[run][tsvz][--]{words}"));
    }
}

#[test]
#[ignore = "needs curl"]
fn a_release_is_taken_only_if_its_binary_starts() {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts");
    let pack = r#"name=wireproof-$("$0/release-target") && mkdir "$name" &&
        install -m 755 program "$name/wireproof" && tar -czf "$name.tar.gz" "$name""#;
    for (program, is_taken) in [(None, false), (Some("exit 1"), false), (Some(":"), true)] {
        let folder = Folder::new();
        let succeeds = |command: &mut Command| {
            let output = command.current_dir(folder.path("")).output();
            output.unwrap().status.success()
        };
        if let Some(program) = program {
            folder.write("program", format!("#!/bin/sh\n{program}\n"));
            assert!(succeeds(
                Command::new("sh").args(["-c", pack]).arg(&scripts)
            ));
        }
        let release = format!("file://{}", folder.path("").display());
        let mut download = Command::new(scripts.join("action-download"));
        assert_eq!(succeeds(download.args([&release, "bin"])), is_taken);
        assert_eq!(folder.path("bin/wireproof").exists(), is_taken);
    }
}
