//! Baselines, shards and report files.

use crate::broken_adapters::{adapter, adapter_that, judge, right_adapter};
use crate::support::Folder;

const ACCEPT: &str = r#"reply '"ok":null'"#;

#[test]
fn a_baseline_excuses_exactly_what_it_lists() {
    let faulty = adapter_that(ACCEPT);
    judge(&faulty, &["--baseline", "known.txt"]).expect(3, "cannot read the baseline known.txt");
    judge(&faulty, &["--baseline", "known.txt", "--update-baseline"])
        .expect(0, "1 failed as the baseline expects");
    assert_eq!(
        faulty.read("known.txt"),
        "# wireproof baseline 1\njjson/own/bad\n"
    );
    judge(&faulty, &["--baseline", "known.txt"]).expect(0, "PASS");
    judge(
        &faulty,
        &["--baseline", "known.txt", "--case", "jjson/own/good"],
    )
    .expect(0, "PASS");

    faulty.write("known.txt", "");
    judge(&faulty, &["--baseline", "known.txt"]).expect(1, "FAIL jjson/own/bad");
    faulty.write("known.txt", "jjson/own/bad\njjson/own/gone\n");
    judge(&faulty, &["--baseline", "known.txt"]).expect(1, "jjson/own/gone matches no case");

    let mended = right_adapter();
    mended.write("known.txt", "jjson/own/bad\n");
    judge(
        &mended,
        &["--baseline", "known.txt", "--junit", "junit.xml"],
    )
    .expect(1, "jjson/own/bad no longer fails")
    .expect(1, "0 failed; the baseline is out of date");
    assert!(mended.read("junit.xml").contains("failures=\"1\""));
}

#[test]
fn shards_share_out_the_cases() {
    let folder = right_adapter();
    for (shard, id) in [("1/2", "jjson/own/bad"), ("2/2", "jjson/own/good")] {
        judge(&folder, &["--shard", shard]).expect(0, "PASS: 1 passed");
        assert_eq!(folder.json("report.json")["results"][0]["id"], id);
    }
    judge(&folder, &["--shard", "3/3"]).expect(3, "Nothing was judged");
}

#[test]
fn fail_fast_stops_at_a_new_failure_only() {
    let faulty = adapter_that(ACCEPT);
    let outcomes = || {
        let report = faulty.json("report.json");
        let results = report["results"].as_array().unwrap().iter();
        Vec::from_iter(results.map(|result| result["outcome"].as_str().unwrap().to_owned()))
    };
    judge(&faulty, &["--fail-fast"]).expect(1, "stopped early");
    assert_eq!(outcomes(), ["fail", "skip"]);

    faulty.write("known.txt", "jjson/own/bad\n");
    judge(&faulty, &["--fail-fast", "--baseline", "known.txt"]).expect(0, "PASS");
    assert_eq!(outcomes(), ["fail", "pass"]);
}

#[test]
fn a_failure_says_how_to_run_it_alone() {
    let rerun = "wireproof run jjson --case jjson/own/bad --vectors cases.toml --timeout 30 -- sh adapter.sh";
    judge(&adapter_that(ACCEPT), &["--timeout", "30"])
        .expect(1, rerun)
        .expect(1, "JJSON-BREAK")
        .expect(1, r"\xba\xd0");
}

#[test]
fn a_subjects_text_stays_text() {
    let hello = r#"reply '"ok":{"name":"\u001b[2J\n::error::name","ops":["check"]}'"#;
    let hostile = r#"printf '\033[31m\n::error::log\n]]></failure>\0\357\277\276\n' >&2; reply '"reject":"\u001b]0;x\n::error::reason"'"#;
    let folder = adapter(hello, hostile, hostile);
    let arguments = [
        "run",
        "jjson",
        "--vectors",
        "cases.toml",
        "--junit",
        "junit.xml",
        "--",
        "sh",
        "adapter.sh",
    ];
    let output = folder
        .command(&arguments)
        .env("GITHUB_ACTIONS", "true")
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(
        stdout.contains(r"\u{1b}[31m") && stdout.contains(r"\u{1b}[2J"),
        "{stdout}"
    );
    let commands: Vec<&str> = stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        matches!(commands[..], [only] if only.starts_with("::error title=JJSON-BREAK jjson/own/good::")),
        "{stdout}"
    );
    let xml = folder.read("junit.xml");
    assert!(
        xml.contains("]]&gt;&lt;/failure&gt;") && !xml.contains(['\0', '\x1b', '\u{fffe}']),
        "{xml}"
    );
}

#[test]
fn exported_cases_load_again_unchanged() {
    let folder = Folder::new();
    folder
        .run(&["export", "first", "--case", "*/a*"])
        .expect(0, "Wrote");
    folder.run(&["export", "first"]).expect(2, "not empty");
    folder
        .run(&["export", "second", "--vectors", "first"])
        .expect(0, "Wrote");
    for case in folder.json("first/index.json")["cases"].as_array().unwrap() {
        let file = |export| {
            folder.read(&format!(
                "{export}/{}/case.json",
                case["id"].as_str().unwrap()
            ))
        };
        assert_eq!(file("first"), file("second"));
    }
}
