//! `wireproof campaign`, on a cargo-fuzz folder with planted faults.

use serde_json::Value;

use crate::support::{Folder, Ran};

const TARGETS: [(&str, &str); 6] = [
    (
        "sound",
        "if data.len() == 3 { std::hint::black_box(data); }",
    ),
    (
        "planted",
        "assert!(!data.contains(&b'!'), \"shallow \\x1b[2J\");\n\
         assert!(!data.ends_with(b\"\\xf3deep-behind-a-seed\"), \"deep\");",
    ),
    (
        "hangs",
        "while data == b\"hang-behind-a-seed\" { std::thread::yield_now(); }",
    ),
    (
        "hoards",
        "if data.len() == 2 { std::hint::black_box(vec![1u8; 700 << 20]); }",
    ),
    (
        "overreads",
        "let copy = Box::<[u8]>::from(data);\n\
         if data.len() == 2 { std::hint::black_box(unsafe { copy.as_ptr().add(2).read_volatile() }); }",
    ),
    ("unbuilt", "no_such_function(data);"),
];

fn project() -> Folder {
    let folder = Folder::new();
    let mut manifest =
        "[package]\nname = \"planted\"\nedition = \"2024\"\nmetadata.cargo-fuzz = true\n\
        [workspace]\n[dependencies]\nlibfuzzer-sys = \"0.4\"\n"
            .to_owned();
    for (name, body) in TARGETS {
        manifest += &format!("[[bin]]\nname = \"{name}\"\npath = \"{name}.rs\"\n");
        let source =
            format!("#![no_main]\nlibfuzzer_sys::fuzz_target!(|data: &[u8]| {{\n{body}\n}});\n");
        folder.write(&format!("fuzz/{name}.rs"), source);
    }
    folder.write("fuzz/Cargo.toml", manifest);
    folder.write("fuzz/seeds/hangs/seed", "hang-behind-a-seed");
    folder.write("fuzz/seeds/planted/seed", "a long way to the ! and on");
    folder
}

fn campaign(folder: &Folder, args: &str) -> Ran {
    let usual = "campaign --dev --time 1 --jobs 1 --seed 1 --json report.json --junit report.xml";
    folder.run(&Vec::from_iter(usual.split(' ').chain(args.split(' '))))
}

fn findings(folder: &Folder) -> Vec<Value> {
    folder.json("report.json")["targets"][0]["findings"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_missing_tool_or_folder_is_named() {
    let folder = project();
    let output = folder
        .command(&["campaign"])
        .env("PATH", folder.path("nothing"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cargo install --locked cargo-fuzz"));
    Folder::new()
        .run(&["campaign"])
        .expect(3, "no cargo-fuzz folder");
}

/// One test, so that libFuzzer is compiled once.
#[test]
#[ignore = "needs cargo-fuzz"]
fn a_campaign_is_red_exactly_when_something_is_wrong() {
    let folder = project();
    a_sound_target_passes_and_its_corpus_is_pruned(&folder);
    a_planted_fault_is_found_minimised_and_replayed(&folder);
    a_known_finding_neither_fails_nor_hides_a_new_one(&folder);

    campaign(&folder, "hangs --timeout 1").expect(1, "FINDING hangs/fuzz/timeout/limit");
    campaign(&folder, "hoards --memory 600").expect(1, "FINDING hoards/fuzz/memory/limit");
    if folder.json("report.json")["sanitizer"] == "address" {
        the_sanitizer_checks_reads_and_takes_the_projects_flags(&folder);
    }
    campaign(&folder, "sound unbuilt")
        .expect(1, "BROKEN unbuilt did not build")
        .expect(1, "no_such_function");
    assert!(
        folder
            .read("report.xml")
            .contains("<failure message=\"did not build\"")
    );
    campaign(&folder, "sound unbuilt --shard 1/2").expect(0, "No findings.");
    campaign(&folder, "sound --shard 2/2").expect(3, "this shard gets none");
    campaign(&folder, "suond").expect(2, "matches none of");

    // Its last good binary is still in the build folder.
    folder.write("fuzz/sound.rs", "not Rust");
    campaign(&folder, "sound").expect(3, "BROKEN sound did not build");
}

fn a_sound_target_passes_and_its_corpus_is_pruned(folder: &Folder) {
    let generated = |n: usize| format!("fuzz/corpus/sound/{n:040}");
    (0..20).for_each(|n| folder.write(&generated(n), format!("redundant {n}")));
    folder.write("fuzz/corpus/sound/my-own-seed", "redundant too");
    campaign(folder, "sound").expect(0, "No findings.");

    let target = &folder.json("report.json")["targets"][0];
    assert!(target["executions"].as_u64() > Some(20) && target["edges"].as_u64() > Some(0));
    assert!((2..20).contains(&target["corpus"].as_u64().unwrap()));
    assert!(
        folder.path("fuzz/corpus/sound/my-own-seed").exists()
            && !folder.path(&generated(7)).exists()
    );
    assert!(!folder.read("report.xml").contains("<failure"));
}

fn a_planted_fault_is_found_minimised_and_replayed(folder: &Folder) {
    let ran = campaign(folder, "planted");
    ran.expect(1, "FINDING planted/fuzz/panic/planted-")
        .expect(1, "shallow \\u{1b}[2J");
    assert!(folder.read("report.xml").contains("<failure"));
    let finding = findings(folder)
        .into_iter()
        .find(|finding| finding["size"] == 1)
        .unwrap();
    assert_eq!(folder.read(finding["input"].as_str().unwrap()), "!");

    let replay = Vec::from_iter(finding["replay"].as_str().unwrap().split(' ').skip(1));
    folder.run(&replay).expect(1, "shallow");
    folder.write(finding["input"].as_str().unwrap(), "harmless");
    folder.run(&replay).expect(0, "Executed");
}

fn the_sanitizer_checks_reads_and_takes_the_projects_flags(folder: &Folder) {
    let finding = "FINDING overreads/fuzz/sanitizer/heap-buffer-overflow";
    campaign(folder, "overreads").expect(1, finding);

    let manifest = folder.read("fuzz/Cargo.toml");
    let flags = "metadata.wireproof.sanitizer-flags = [\"--no-such-flag\"]\n[workspace]";
    folder.write("fuzz/Cargo.toml", manifest.replace("[workspace]", flags));
    campaign(folder, "sound").expect(3, "no-such-flag");
    folder.write("fuzz/Cargo.toml", manifest);
}

fn a_known_finding_neither_fails_nor_hides_a_new_one(folder: &Folder) {
    campaign(folder, "planted --baseline known.txt --update-baseline").expect(0, "KNOWN");
    campaign(folder, "planted --baseline known.txt").expect(0, "No new findings");

    let source = folder
        .read("fuzz/planted.rs")
        .replace("\"deep\"", "\"a new fault\"");
    folder.write(
        "fuzz/planted.rs",
        format!("// Every line moves down.\n{source}"),
    );
    folder.write(
        "fuzz/regressions/planted/deep",
        b"a long way to \xf3deep-behind-a-seed",
    );
    campaign(folder, "planted --baseline known.txt")
        .expect(1, "1 new finding, 0 broken targets (1 known)");
}
