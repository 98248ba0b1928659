//! Mistakes on the command line, and in the files that it names.

use crate::support::Folder;

const CASE: &str = "[[case]]\nid = \"jjson/own/empty\"\nclass = \"reader\"\nrules = [\"JJSON-BREAK\"]\nwhy = \"w\"\ninput = \"\"\nreject = true\n";

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::new();
    folder.run(&["run", "yaml"]).expect(2, "tdbin, tsvz, jjson");
    folder
        .run(&["run", "--", "tool"])
        .expect(2, "name the format");
    folder
        .run(&["run", "jjson", "--case", "nothing/*"])
        .expect(2, "no case matches `nothing/*`");
    folder
        .run(&["run", "--shard", "0/2"])
        .expect(2, "I from 1 to N");
    folder
        .run(&["run", "--timeout", "inf"])
        .expect(2, "seconds");
    folder.run(&["run", "--json", "-"]).expect(2, "name a file");
    folder
        .run(&["show", "nothing"])
        .expect(2, "no case, rule or open point");
}

#[test]
fn a_faulty_case_file_is_refused_with_its_line() {
    let folder = Folder::new();
    let faults = [
        (
            format!("\n{CASE}rejcet = true\n"),
            "own.toml:2: jjson/own/empty: unknown field `rejcet`",
        ),
        (
            CASE.repeat(2),
            "own.toml:8: jjson/own/empty: this ID also stands at own.toml:1",
        ),
        (CASE.replace("BREAK", "BRAKE"), "unknown rule JJSON-BRAKE"),
        (CASE.replace("own/", "../"), "an ID is FORMAT/topic/name"),
        (CASE.replace("\"\"", "{ hex = \"0g\" }"), "bad hex"),
        (
            CASE.replace("\"\"", "{ repeat = \"ab\", times = 9000000000000000000 }"),
            "more than 64 MiB",
        ),
        (CASE.replace("reject = true", ""), "say what `input` gives"),
        (CASE.replace("reject =", "reject\u{a0}="), "found U+00A0"),
    ];
    for (text, message) in faults {
        folder.write("own.toml", text);
        folder
            .run(&["list", "--vectors", "own.toml"])
            .expect(3, message);
    }
}

#[test]
fn a_writer_is_held_to_the_output_that_a_case_fixes() {
    let folder = Folder::new();
    let value = r#"{"schemas":[[{"name":"v","type":"i","size":"2"}]],"rows":[{"v":"7"}]}"#;
    for (field, status, verdict) in [
        (r"7\u0000", 0, "1 passed"),
        ("07", 1, "that the text fixes"),
    ] {
        let body = format!("value = '{value}'\noutput = \"0.6\\n#v:i:2\\n1\\n{field}\\n\"");
        folder.write(
            "own.toml",
            CASE.replace("input = \"\"\nreject = true", &body),
        );
        folder
            .run(&["run", "--vectors", "own.toml"])
            .expect(status, verdict);
    }
}

#[test]
fn a_case_file_may_come_from_any_editor() {
    let folder = Folder::new();
    folder.write(
        "cases/OWN.TOML",
        format!("\u{feff}{}", CASE.replace('\n', "\r\n")),
    );
    folder
        .run_with_input(&["list", "--vectors", "cases"], b"")
        .expect(0, "jjson/own/empty");
    folder
        .run(&["export", "out", "--vectors", "cases"])
        .expect(0, "Wrote 1 case to");
    assert_eq!(
        folder.json("out/index.json")["cases"][0]["id"],
        "jjson/own/empty"
    );
}

#[test]
fn the_version_names_the_corpus_and_the_specifications() {
    Folder::new()
        .run(&["--version"])
        .expect(0, "\ncorpus ")
        .expect(0, "jalapenojson 0.6");
}

#[test]
fn a_usual_slip_is_answered_with_its_mend() {
    let folder = Folder::new();
    folder.write("adapter.sh", "");
    let slips: [(&[&str], i32, &str); 10] = [
        (&["run", "jjson", "sh", "adapter.sh"], 2, "put `--` before"),
        (
            &["run", "jjson", "--", "sh adapter.sh"],
            3,
            "without quotes",
        ),
        (&["run", "jjson", "--", "adapter.sh"], 3, "put ./ before"),
        (
            &["run", "jjson", "--", "./adapter.sh"],
            3,
            "make it executable",
        ),
        (
            &["run", "jjson", "--", "true", "--junit"],
            3,
            "--junit stands after `--`",
        ),
        (
            &["run", "jjson", "--baseline", "known.txt"],
            3,
            "--update-baseline writes one",
        ),
        (&["export", "tdbin"], 2, "--format tdbin DIR"),
        (&["trace", "--check", "drift,text"], 2, "--check=drift,text"),
        (&["trace"], 0, "name it with --spec"),
        (&["show", "jjson-braek"], 2, "the nearest is JJSON-BREAK"),
    ];
    for (args, status, advice) in slips {
        folder.run(args).expect(status, advice);
    }
}

#[test]
fn a_section_or_a_topic_is_shown_as_a_list() {
    let folder = Folder::new();
    let section = folder.run(&["show", "4"]);
    assert!(
        section
            .expect(0, "§4.3: ")
            .stdout
            .lines()
            .all(|line| line.starts_with("§4."))
    );
    folder
        .run(&["show", "tdbin/utf8/*"])
        .expect(0, "tdbin/utf8/latin-1: ");
}

#[test]
fn jalapenojson_goes_by_its_full_name_too() {
    Folder::new()
        .run(&["list", "Jalapenojson"])
        .expect(0, "jjson/");
}
