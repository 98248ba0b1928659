//! `wireproof fuzz`, against the reference and against filters that put faults into its replies.

use serde_json::Value;

use crate::support::{Folder, Ran, WIREPROOF};

/// The reference's `check`, with `ok` for each refusal whose code is one of the first two arguments.
const LENIENT: &str = r#"
"$3" adapter jjson | while read -r reply; do
    case $reply in
    *'"code":"'$1'"}' | *'"code":"'$2'"}') echo "${reply%%,*},\"ok\":null}" ;;
    *'"ops":'*) echo "${reply%%,*},\"ok\":{\"ops\":[\"check\"]}}" ;;
    *) printf '%s\n' "$reply" ;;
    esac
done
"#;

const UNSUPPORTING: &str = r#"
read -r hello
echo "${hello%%,*},\"ok\":{\"ops\":[\"check\"]}}"
while read -r request; do echo "${request%%,*},\"unsupported\":\"not today\"}"; done
"#;

const BOOL: &str = "jjson/fuzz/bool/accepted-invalid-input";

/// Runs a command against a subject that takes any boolean, and what `code` stands for.
fn with_lenient(folder: &Folder, words: &str, code: &str) -> Ran {
    folder.write("lenient.sh", LENIENT);
    let words: Vec<&str> = words.split(' ').collect();
    folder.run(
        &[
            &words[..],
            &["--", "sh", "lenient.sh", "bool", code, WIREPROOF],
        ]
        .concat(),
    )
}

fn ids(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap();
    findings
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}

#[test]
fn the_reference_gets_no_finding_and_the_seed_fixes_the_cases() {
    let folder = Folder::new();
    let rules = |seed| {
        folder
            .run(&[
                "fuzz", "jjson", "--cases", "300", "--seed", seed, "--json", "r.json",
            ])
            .expect(0, "No findings");
        assert_eq!(folder.json("r.json")["executions"], 300);
        folder.json("r.json")["rules"].clone()
    };
    let first = rules("1");
    assert_eq!(first, rules("1"));
    assert_ne!(first, rules("2"));
    assert!(!folder.path("wireproof-findings").exists());
}

#[test]
fn a_finding_is_shrunk_tagged_and_saved_for_run() {
    let folder = Folder::new();
    with_lenient(
        &folder,
        "fuzz jjson --cases 500 --seed 1 --json r.json --junit r.xml",
        "bool",
    )
    .expect(1, "1 new finding");
    let report = folder.json("r.json");
    assert_eq!(ids(&report), [BOOL]);
    let finding = &report["findings"][0];
    assert_eq!(finding["rules"][0], "JJSON-BOOL");
    assert!(
        finding["failure"]["input"].as_str().unwrap().len() < 40,
        "{finding}"
    );
    assert!(folder.read("r.xml").contains(r#"failures="1""#));
    with_lenient(&folder, "run jjson --vectors wireproof-findings", "bool").expect(1, BOOL);
    folder
        .run(&["run", "--vectors", "wireproof-findings"])
        .expect(0, "1 passed");
}

#[test]
fn a_baseline_holds_for_other_seeds_and_hides_nothing_new() {
    let folder = Folder::new();
    let fuzz = |options: &str, code| {
        with_lenient(
            &folder,
            &format!("fuzz jjson --cases 500 --baseline known.txt {options}"),
            code,
        )
    };
    fuzz("--seed 1 --update-baseline", "bool").expect(0, "No new findings");
    assert!(folder.read("known.txt").contains(BOOL));
    fuzz("--seed 2", "bool").expect(0, "KNOWN");
    fuzz("--seed 2 --fail-fast", "version").expect(1, "jjson/fuzz/version/");
    folder
        .run(&[
            "run",
            "jjson",
            "--case",
            "jjson/example/*",
            "--baseline",
            "known.txt",
        ])
        .expect(0, "PASS");
}

#[test]
fn a_fault_that_shows_under_several_rules_is_one_finding_for_every_seed() {
    let folder = Folder::new();
    folder.build_selftest("jjson-c", "cc");
    let fuzz = |options: &str| {
        let words = format!(
            "fuzz jjson --cases 1000 --json r.json {options} -- env FAULT=fraction-scale ./jjson-c"
        );
        folder.run(&Vec::from_iter(words.split(' ')))
    };
    for seed in 1..=3 {
        fuzz(&format!("--seed {seed}")).expect(1, "1 new finding");
        let found = "jjson/fuzz/fraction/read-a-wrong-value";
        assert_eq!(ids(&folder.json("r.json")), [found]);
    }
    assert_eq!(
        folder
            .path("wireproof-findings")
            .read_dir()
            .unwrap()
            .count(),
        1
    );
    let included = folder.json("r.json")["findings"][0]["includes"][0].clone();
    folder.write("known.txt", included.as_str().unwrap());
    fuzz("--seed 3 --baseline known.txt").expect(0, "KNOWN");
}

#[test]
fn judging_nothing_is_not_a_pass() {
    let folder = Folder::new();
    folder.write("adapter.sh", UNSUPPORTING);
    folder
        .run(&[
            "fuzz",
            "jjson",
            "--cases",
            "20",
            "--junit",
            "r.xml",
            "--",
            "sh",
            "adapter.sh",
        ])
        .expect(3, "nothing was judged: needs the op `check`");
    assert!(folder.read("r.xml").contains(r#"failures="1""#));
    folder
        .run(&["fuzz", "jjson", "--", "sh", "-c", "exit 0"])
        .expect(3, "`hello`");
}

#[test]
fn a_later_run_replaces_no_saved_finding() {
    let folder = Folder::new();
    let name = "wireproof-findings/jjson-bool-accepted-invalid-input";
    folder.write(&format!("{name}.toml"), "# my note\n");
    for seed in [1, 2] {
        let words = format!("fuzz jjson --cases 500 --fail-fast --seed {seed}");
        with_lenient(&folder, &words, "bool").expect(1, &format!("{name}-2.toml"));
    }
    assert_eq!(folder.read(&format!("{name}.toml")), "# my note\n");
    assert!(!folder.path(&format!("{name}-3.toml")).exists());
}

#[test]
fn only_a_users_own_types_are_fuzzed() {
    let folder = Folder::new();
    let schema = "\u{feff}type Order { id: Int, items: List<Item> }\r\ntype Item { sku: String }";
    folder.write("orders.td", schema);
    let fuzz = |more: &[&str]| {
        let common = ["fuzz", "tdbin", "--cases", "50", "--schema", "orders.td"];
        folder.run(&[&common, more].concat())
    };
    let logged = r#"tee -a requests | "$0" adapter tdbin"#;
    fuzz(&["--jobs", "1", "--", "sh", "-c", logged, WIREPROOF]).expect(0, "No findings");
    let requests = folder.read("requests");
    let mut latest = requests.lines().rev().take(50);
    assert!(latest.all(|request| request.contains(r#""root":"Order""#)));
    fuzz(&["--root", "Basket"]).expect(2, "Basket");
}

#[test]
fn the_tsvz_reference_gets_no_finding_under_any_draft() {
    for draft in ["", "--draft original", "--draft revised"] {
        let words = format!("fuzz tsvz --seed 1 --cases 200 --timeout 60 {draft}");
        let words = Vec::from_iter(words.split_whitespace());
        Folder::new().run(&words).expect(0, "No findings");
    }
}

#[test]
fn a_saved_finding_keeps_later_searches_red_until_it_is_mended() {
    let folder = Folder::new();
    with_lenient(&folder, "fuzz jjson --cases 500 --seed 1", "bool").expect(1, BOOL);
    with_lenient(
        &folder,
        "fuzz jjson --cases 1 --seed 2 --out elsewhere",
        "bool",
    )
    .expect(0, "No findings");
    with_lenient(&folder, "fuzz jjson --cases 1 --seed 2", "bool").expect(1, BOOL);
    folder
        .run(&["fuzz", "jjson", "--cases", "1"])
        .expect(0, "No findings");
}

#[test]
fn a_finding_that_cannot_be_saved_is_still_reported() {
    let folder = Folder::new();
    folder.write("file", "");
    with_lenient(
        &folder,
        "fuzz jjson --cases 500 --seed 1 --out file/x --json r.json",
        "bool",
    )
    .expect(3, BOOL)
    .expect(3, "cannot write file/x/");
    assert_eq!(ids(&folder.json("r.json")), [BOOL]);
}

#[test]
fn a_crash_that_needs_earlier_requests_is_one_finding_with_any_jobs() {
    let folder = Folder::new();
    for jobs in ["1", "2"] {
        let words = "fuzz jjson --cases 300 --seed 1 --json r.json --jobs";
        let subject = [
            jobs,
            "--",
            "sh",
            "-c",
            r#"sed -u 100q | "$0" adapter jjson"#,
            WIREPROOF,
        ];
        let words = Vec::from_iter(words.split(' ').chain(subject));
        folder.run(&words).expect(1, "needs earlier requests");
        assert_eq!(ids(&folder.json("r.json")), ["jjson/fuzz/unsteady/crashed"]);
    }
}

#[test]
fn a_deep_type_that_may_be_left_out_stays_within_the_limit() {
    let folder = Folder::new();
    let chain = (0..70).map(|n| format!("type N{n} {{ x: Int, n: N{} }}\n", n + 1));
    let ends = "type N70 { x: Int }\ntype Root { a: Option<N0>, b: List<N0> }";
    folder.write("deep.td", String::from_iter(chain) + ends);
    let words = "fuzz tdbin --cases 300 --seed 1 --blind --schema deep.td";
    folder
        .run(&Vec::from_iter(words.split(' ')))
        .expect(0, "No findings");
}

#[test]
fn a_trace_takes_the_report_of_a_search_for_no_test() {
    let folder = Folder::new();
    let words = "fuzz tdbin --seed 1 --cases 500 --json tests/fuzz.json";
    folder
        .run(&Vec::from_iter(words.split(' ')))
        .expect(0, "No findings");
    folder
        .run(&["trace", "--only", "tdbin"])
        .expect(0, " 0 tested");
}
