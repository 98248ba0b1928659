//! TSVZ subjects that are the reference behind a shell wrapper: faults are caught, legal choices pass.

use serde_json::Value;

use crate::support::{Folder, Ran, WIREPROOF};

const CASES: &str = include_str!("tsvz_subjects.toml");

/// Runs the cases that match `glob` against a wrapper, in which `real` is the reference.
fn run(script: &str, glob: &str, options: &[&str]) -> (Ran, Vec<Value>) {
    let folder = Folder::new();
    folder.write("cases.toml", CASES);
    let prelude = format!("W='{WIREPROOF}'\nreal() {{ \"$W\" tsvz \"$@\"; }}\n");
    folder.write(
        "tool.sh",
        format!("{prelude}{script}\nexec \"$W\" tsvz \"$@\"\n"),
    );
    let glob = format!("tsvz/probe/{glob}");
    let select = [
        "run",
        "tsvz",
        "--vectors",
        "cases.toml",
        "--json",
        "report.json",
        "--case",
        &glob,
    ];
    let patience: &[&str] = if options.contains(&"--timeout") {
        &[]
    } else {
        &["--timeout", "60"]
    };
    let ran = folder.run(&[&select, patience, options, &["--", "sh", "tool.sh"]].concat());
    let results = if ran.status == 3 {
        Vec::new()
    } else {
        folder.json("report.json")["results"]
            .as_array()
            .unwrap()
            .clone()
    };
    (ran, results)
}

#[track_caller]
fn caught(script: &str, case: &str, cause: &str) -> Value {
    let (ran, mut results) = run(script, case, &[]);
    ran.expect(1, cause);
    results.remove(0)
}

#[track_caller]
fn passes(script: &str) {
    let (ran, results) = run(script, "*", &[]);
    assert!(
        results.iter().all(|result| result["outcome"] == "pass"),
        "{}",
        ran.stdout
    );
    ran.expect(0, "PASS");
}

#[test]
fn padded_rows_pass() {
    passes(
        r#"case "$1 $2" in 'read s.tsvz') real "$@" | sed "s/$/$(printf '\t\t')/"; exit;; esac"#,
    );
}

#[test]
fn a_new_part_for_each_write_passes() {
    passes(r#"[ "$1" = set ] && [ -e "$2" ] && [ ! -e "$2.serve" ] && real -q x-new-part "$2""#);
}

#[test]
fn a_writer_fault_is_not_hidden_by_the_matching_reader_fault() {
    let script = r#"case $1 in
        set) exec "$W" tsvz set "$2" "$3" "$(echo "$4" | tr b B)";;
        read) real "$@" | tr B b; exit;;
    esac"#;
    caught(script, "write", "left the wrong rows on disk");
}

#[test]
fn wrong_order_shows_the_input_and_the_difference() {
    let result = caught(
        r#"[ "$1" = read ] && { real "$@" | sort; exit; }"#,
        "read",
        "printed the wrong rows",
    );
    let failure = &result["failure"];
    assert!(failure["input"].as_str().unwrap().contains(r"z\t1\n"));
    assert!(
        failure["expected"]
            .as_str()
            .unwrap()
            .starts_with(r#"["z", "1"]"#)
    );
    assert!(failure["actual"].as_str().unwrap().starts_with(r#"["a""#));
}

#[test]
fn unescaped_output_is_caught() {
    caught(
        r#"[ "$1" = read ] && { real "$@" | sed 's/<lt>/</'; exit; }"#,
        "read",
        "printed a bare <",
    );
}

#[test]
fn replacing_a_part_is_caught_in_any_case() {
    let script = r#"[ "$1" = set ] && { real "$@"; cp "$2" new; mv new "$2"; exit; }"#;
    assert_eq!(
        caught(script, "write", "replaced a part")["failure"]["rule"],
        "§18.7"
    );
}

#[test]
fn a_signal_is_a_crash() {
    assert_eq!(
        caught(r#"[ "$1" = set ] && kill -ABRT $$"#, "write", "crashed")["outcome"],
        "crash"
    );
}

#[test]
fn a_fault_in_one_family_is_blamed_on_it() {
    let (_, results) = run(
        r#"case $2 in *.psvz*) exit 0;; esac"#,
        "read",
        &["--exhaustive"],
    );
    assert_eq!(results[0]["failure"]["member"], "as .psvz");
    assert_eq!(results[0]["failure"]["rule"], "§5.1");
}

#[test]
fn committing_a_torn_tail_is_caught_by_a_cut() {
    let result = caught(
        r#"[ "$1" = set ] && echo >> "$2""#,
        "cuts",
        "left the wrong rows on disk",
    );
    assert!(
        result["failure"]["member"]
            .as_str()
            .unwrap()
            .contains("cut after byte")
    );
}

#[test]
fn a_missing_codec_skips_members_unless_it_is_required() {
    let script = r#"case $2 in *.zst*) exit 1;; esac"#;
    let (ran, results) = run(script, "read", &[]);
    ran.expect(0, "zstd");
    assert_eq!(results[0]["members"]["skipped"], 1);
    run(script, "read", &["--require", "zstd"])
        .0
        .expect(1, "lacks zstd");
}

#[test]
fn a_feature_that_is_half_there_fails_with_the_output_of_its_probe() {
    for (script, case) in [
        (
            r#"case "$1 $2" in read*.zst) echo panic >&2; exit 1;; esac"#,
            "codecs",
        ),
        (
            r#"case $2 in *.zst) echo panic >&2; kill -ABRT $$;; esac"#,
            "codecs",
        ),
        (
            r#"[ "$1" = serve ] && { echo panic >&2; exit 101; }"#,
            "follows",
        ),
        (
            r#"[ "$1" = verify ] && grep -q sha256 "$2" && { echo panic >&2; exit 1; }"#,
            "digest",
        ),
    ] {
        run(script, case, &[])
            .0
            .expect(1, "has only half of")
            .expect(1, "│ panic");
    }
}

#[test]
fn junk_in_the_folder_is_not_all_read() {
    let junk = r#"[ "$1" = set ] && for i in $(seq 400); do truncate -s 90M junk$i; done"#;
    let (ran, results) = run(&format!("case $2 in s.tsvz) {junk};; esac"), "write", &[]);
    assert!(ran.status < 2 && results[0]["outcome"] != "skip", "{ran:?}");
}

#[test]
fn a_long_tmpdir_leaves_room_for_a_socket() {
    let folder = Folder::new();
    folder.write("cases.toml", CASES);
    let long = folder.path(&"d".repeat(100));
    std::fs::create_dir(&long).unwrap();
    let options = "run tsvz --vectors cases.toml --case */follows --require handler --timeout 60";
    let mut command = folder.command(&Vec::from_iter(options.split(' ')));
    let output = command.env("TMPDIR", long).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_slow_first_start_gets_the_whole_timeout() {
    let folder = Folder::new();
    let script = format!("mkdir {:?} 2>/dev/null && sleep 5.5", folder.path("warm"));
    run(&script, "warns", &["--timeout", "10"])
        .0
        .expect(0, "PASS");
}

#[test]
fn either_draft_passes_until_one_is_pinned() {
    let revised = r#"set -- --x-draft revised "$@""#;
    assert_eq!(run("", "drafts", &[]).1[0]["follows"], "original");
    assert_eq!(run(revised, "drafts", &[]).1[0]["follows"], "revised");
    run(revised, "drafts", &["--draft", "original"])
        .0
        .expect(1, "FAIL");
    run("", "drafts", &["--draft", "revised"])
        .0
        .expect(1, "FAIL");
}

#[test]
fn a_missed_should_is_a_warning() {
    let (ran, results) = run(r#"exec 2>/dev/null"#, "warns", &[]);
    assert_eq!((ran.status, &results[0]["outcome"]), (0, &"warn".into()));
}

#[test]
fn a_dead_subject_ends_the_run() {
    for script in ["exit 0", "exit 1", "kill -SEGV $$"] {
        run(script, "*", &[]).0.expect(3, "failed at `read`");
    }
    run("exec sleep 600", "*", &["--timeout", "1"])
        .0
        .expect(3, "gave no answer");
}

#[test]
fn a_tool_without_a_handler_skips_the_class() {
    let (ran, results) = run(r#"[ "$1" = serve ] && { echo no >&2; exit 1; }"#, "*", &[]);
    ran.expect(0, "needs handler");
    assert!(
        results
            .iter()
            .all(|result| (result["outcome"] == "skip") == (result["class"] == "handler"))
    );
}

#[test]
fn a_handler_may_log_more_than_a_pipe_holds_while_its_client_waits() {
    let script = r#"[ "$1" = serve ] && { (until [ -e "$TMPDIR/asked" ]; do sleep 0.01; done
            head -c 300000 /dev/zero >&2; touch "$TMPDIR/logged") & }
        [ "$1" = read ] && [ -e "$2.serve" ] && { touch "$TMPDIR/asked"
            until [ -e "$TMPDIR/logged" ]; do sleep 0.01; done; }"#;
    run(script, "warns", &["--timeout", "20"])
        .0
        .expect(0, "1 passed");
}

#[test]
fn a_handler_that_misses_outside_writes_is_caught() {
    let script = r#"[ "$1" = serve ] && {
        touch "$2"; cp "$2" copy.tsvz; ln -s copy.tsvz.serve "$2.serve"; exec "$W" tsvz serve copy.tsvz; }"#;
    let result = caught(script, "follows", "printed too few rows");
    assert!(
        result["failure"]["transcript"]
            .as_str()
            .unwrap()
            .contains(r"→ keys\n")
    );
}

#[test]
fn a_pointer_left_behind_is_caught() {
    caught(
        r#"[ "$1" = serve ] && { real "$@"; touch "$2.serve"; exit; }"#,
        "follows",
        "left a file that must not be there",
    );
}

#[test]
fn output_that_changes_under_a_handler_counts_against_the_handler_class() {
    // Padding is legal, but not padding that comes and goes with the handler.
    let script = r#"[ "$1" = read ] && [ -e "$2.serve" ] && { real "$@" | sed "s/$/$(printf '\t')/"; exit; }"#;
    let result = caught(script, "warns", "while a handler runs");
    assert_eq!(
        (&result["class"], &result["failure"]["rule"]),
        (&"handler".into(), &"§20.8.1".into())
    );
}

#[test]
fn a_client_that_trusts_any_pointer_is_caught() {
    // The reference takes only a pointer that names its folder, file, draft and delimiter.
    let script = r#"[ -e "$2.serve" ] && chmod 600 "$2.serve" &&
        printf 'x-wireproof-serves\t%s 732e7473767a unnamed U+0009\n' \
            "$(stat -c '%d %i' . 2>/dev/null || stat -f '%d %i' .)" >>"$2.serve""#;
    caught(script, "distrusts", "answered-through-a-bad-pointer");
}

#[test]
fn only_a_tool_that_forwards_has_to_warn_of_a_bad_pointer() {
    let outcome = |script| run(script, "distrusts", &[]).1[0]["outcome"].clone();
    assert_eq!(outcome("exec 2>/dev/null"), "warn");
    assert_eq!(outcome(r#"rm -f "$2.serve""#), "pass");
}

#[test]
fn a_handler_serves_the_next_case_too_but_need_not_follow_the_swap() {
    let serves_only_the_first = r#"[ "$1" = serve ] && grep -qs second "$2" && exit 1"#;
    let serves_a_copy = r#"[ "$1" = serve ] && { touch "$2"; cp "$2" "$TMPDIR/copy.tsvz"
        ln -s "$TMPDIR/copy.tsvz.serve" "$2.serve"; exec "$W" tsvz serve "$TMPDIR/copy.tsvz"; }"#;
    for script in [serves_only_the_first, serves_a_copy] {
        let (ran, _) = run(script, "turn-*", &["--jobs", "1"]);
        ran.expect(0, "2 passed");
    }
    caught(serves_only_the_first, "turn-second", "refused to serve");
}

#[test]
fn a_loose_file_may_quote_its_fields() {
    let writes = |line: &str| format!(r#"[ "$2" = s.tsv ] && {{ echo '{line}' >s.tsv; exit; }}"#);
    run(&writes(r#""k";"v""#), "loose", &[]).0.expect(0, "PASS");
    caught(&writes(r#""k","v""#), "loose", "wrote the wrong bytes");
}

/// An adapter that offers `ops` of the reference's, with its replies passed through `filter`.
fn library(ops: &str, filter: &str) -> (Ran, Vec<Value>) {
    let script = format!(
        r#"while read -r line; do
            printf '%s\n' "$line" | "$W" adapter tsvz | sed -e 's/"ops":\[[^]]*\]/"ops":[{ops}]/' -e '{filter}'
        done; exit"#
    );
    run(&script, "{read,write}", &["--adapter"])
}

#[test]
fn one_op_is_enough_for_an_adapter() {
    let outcomes = |ops| {
        library(ops, "")
            .1
            .iter()
            .map(|result| result["outcome"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(outcomes(r#""read""#), ["pass", "skip"]);
    assert_eq!(outcomes(r#""set""#), ["skip", "pass"]);
}

#[test]
fn a_faulty_library_is_caught() {
    library(r#""read""#, "s/x<y/x<lt>y/")
        .0
        .expect(1, "printed the wrong rows");
    library(r#""read""#, r#"s/"ok":\[.*/"ok":7}/"#)
        .0
        .expect(1, "broke the protocol");
    library("", "").0.expect(3, "none of the ops");
}
