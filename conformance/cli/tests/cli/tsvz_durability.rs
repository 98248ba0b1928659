//! The class `durability`, on the reference behind a shell wrapper that has one fault or one legal habit.

use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Ran, WIREPROOF};

/// Runs one case. In the wrapper, `real` is the reference, and it takes whatever the script leaves.
fn run_in(folder: &Folder, script: &str, case: &str, options: &[&str]) -> (Ran, Value) {
    let prelude = format!("W='{WIREPROOF}'\nreal() {{ \"$W\" tsvz \"$@\"; }}\n");
    let tool =
        format!("{prelude}[ \"$1\" = serve ] && exit 1\n{script}\nexec \"$W\" tsvz \"$@\"\n");
    folder.write("tool.sh", tool);
    let case = format!("tsvz/durability/{case}");
    let select = [
        "run",
        "tsvz",
        "--timeout",
        "60",
        "--json",
        "report.json",
        "--case",
        &case,
    ];
    let ran = folder.run(&[&select, options, &["--", "sh", "tool.sh"]].concat());
    (ran, folder.json("report.json")["results"][0].clone())
}

#[track_caller]
fn expect(script: &str, case: &str, outcome: &str, cause: &str) -> Value {
    let (ran, result) = run_in(&Folder::new(), script, case, &[]);
    assert_eq!(result["outcome"], outcome, "{}", ran.stdout);
    let found = result["failure"]["cause"].as_str().unwrap_or_default();
    assert!(found.starts_with(cause), "{}", ran.stdout);
    result
}

/// A `scrub` of a plain store that takes no lock, with this step to put `new` in place.
fn scrub_by(step: &str) -> String {
    format!(
        r#"if [ "$1 $2" = 'scrub s.tsvz' ] && [ ! -e "$2.10" ]; then real read "$2" >new || exit 1; {step}; exit; fi"#
    )
}

#[test]
fn an_ignored_error_shows_the_call_and_the_files() {
    let script = r#"[ "$1" = set ] && { real "$@"; exit 0; }"#;
    let result = expect(
        script,
        "set/failed-write",
        "fail",
        "claimed success for a write",
    );
    let transcript = result["failure"]["transcript"].as_str().unwrap();
    let struck = "✗ write s.tsvz: Input/output error";
    assert!(
        transcript.contains(struck) && transcript.contains("s.tsvz, 15 bytes"),
        "{transcript}"
    );
}

#[test]
fn lost_output_is_a_failure() {
    let script = r#"[ "$1" = keys ] && { real "$@"; exit 0; }"#;
    expect(
        script,
        "keys/failed-output",
        "fail",
        "claimed success for output",
    );
}

#[test]
fn a_rewrite_from_a_failed_read_is_no_mere_damage() {
    let script = r#"[ "$1" = scrub ] && { rows=$(real read "$2"); echo "$rows" >"$2"; exit; }"#;
    let result = expect(
        script,
        "scrub/failed-read",
        "fail",
        "compacted the store to other rows",
    );
    assert_eq!(result["failure"]["rule"], "§19.4");
}

#[test]
fn damage_in_a_rewrite_warns_only_where_advice_was_skipped() {
    let case = "scrub/power-loss";
    expect(
        &scrub_by(r#"cat new >"$2""#),
        case,
        "warn",
        "risks the store in a rewrite: it cuts",
    );
    let overwrite = r#"cat new 1<>"$2"; truncate -r new "$2""#;
    expect(
        &scrub_by(overwrite),
        case,
        "warn",
        "risks the store in a rewrite: it does not sync",
    );
    let result = expect(
        &scrub_by(&format!(r#"{overwrite}; sync "$2""#)),
        case,
        "pass",
        "",
    );
    assert!(
        result["observed"].to_string().contains("damages the part"),
        "{result}"
    );
}

#[test]
fn a_snapshot_has_to_be_durable_by_name_too() {
    let snapshot = |sync: &str| scrub_by(&format!(r#"mv new "$2.1"; {sync}; rm "$2""#));
    let (case, cause) = ("scrub/power-loss-before-deletion", "gave up parts before");
    expect(&snapshot("sync ."), case, "warn", cause);
    expect(&snapshot(r#"sync "$2.1""#), case, "warn", cause);
    expect(&snapshot(r#"sync "$2.1" ."#), case, "pass", "");
}

#[test]
fn a_rewrite_without_any_lock_loses_an_append() {
    let script = r#"[ "$1" = scrub ] && { rows=$(real read "$2") && echo "$rows" >"$2"; exit; }"#;
    expect(
        script,
        "scrub/append-meanwhile",
        "fail",
        "rewrote a part in place without",
    );
}

#[test]
fn a_command_that_never_syncs_is_only_reported() {
    let script = r#"[ "$1 $2" = 'set s.tsvz' ] && [ ! -e "$2.10" ] && { printf '%s\t%s\n' "$3" "$4" >>"$2"; exit; }"#;
    let result = expect(script, "set/power-loss", "pass", "");
    assert!(
        result["observed"].to_string().contains("not yet durable"),
        "{result}"
    );
}

#[test]
fn a_split_record_is_a_warning() {
    let script = r#"[ "$1 $3" = 'set d' ] && { printf 'd\t' >>"$2"; echo "$4" >>"$2"; exit; }"#;
    expect(script, "set/whole-records", "warn", "split a record");
}

#[test]
fn a_shared_mapping_skips_the_class_unless_it_is_required() {
    const SOURCE: &str = "#include <fcntl.h>\n#include <sys/mman.h>\n\
        int main(int count, char **words) {\n\
        return mmap(0, 1, PROT_WRITE, MAP_SHARED, open(words[count - 1], O_RDWR), 0) == MAP_FAILED; }\n";
    let folder = Folder::new();
    folder.write("map.c", SOURCE);
    let built = Command::new("cc")
        .args(["-o", "map", "map.c"])
        .current_dir(folder.path(""))
        .status();
    assert!(built.unwrap().success());
    let script = format!(
        r#"[ "$1" = set ] && '{}' "$2""#,
        folder.path("map").display()
    );
    let (_, result) = run_in(&folder, &script, "set/power-loss", &[]);
    assert_eq!(result["outcome"], "skip");
    assert!(
        result["skipped"].to_string().contains("shared mapping"),
        "{result}"
    );
    let (ran, _) = run_in(
        &folder,
        &script,
        "set/power-loss",
        &["--require", "durability"],
    );
    ran.expect(1, "lacks a required feature");
}

#[test]
fn the_reference_rotates_its_parts_safely() {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/../mutants/tsvz-rotation.toml");
    let ran = Folder::new().run(&["run", "tsvz", "--timeout", "60", "--vectors", cases]);
    ran.expect(0, "PASS: 7 passed, 0 failed\n");
}
