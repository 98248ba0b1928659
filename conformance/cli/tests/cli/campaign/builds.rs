//! A campaign runs the code as it is now, instrumented, on whole inputs.

use super::fixture::{Project, ran};
use crate::support::Folder;

const SOUND: &str = "fn check(data: &[u8]) { if data.len() == 3 { black_box(data); } }";

#[test]
fn a_missing_tool_or_folder_is_named() {
    let folder = Folder::new();
    folder.run(&["campaign"]).expect(3, "no cargo-fuzz folder");
    folder.write("fuzz/Cargo.toml", "");
    ran(folder
        .command(&["campaign"])
        .env("PATH", folder.path("nothing")))
    .expect(3, "cargo install --locked cargo-fuzz");
}

#[test]
fn an_option_that_would_blind_the_campaign_is_refused() {
    for (option, advice) in [
        ("-fork=2", "use --jobs"),
        ("-verbosity=0", "needs them as they are"),
        ("--max_len=9", "-NAME=VALUE"),
        ("corpus", "-NAME=VALUE"),
    ] {
        Folder::new()
            .run(&["campaign", "--", option])
            .expect(2, advice);
    }
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_target_that_does_not_build_or_fuzz_is_broken() {
    let project = Project::new("sound", SOUND);
    project.add_target(
        "unbuilt",
        "fn check(data: &[u8]) { no_such_function(data); }",
    );
    project.append_to_manifest("[[bin]]\nname = \"tool\"\npath = \"tool.rs\"");
    project.folder.write("jar/fuzz/tool.rs", "fn main() {}");

    project
        .run("")
        .expect(1, "BROKEN unbuilt did not build")
        .expect(1, "no_such_function")
        .expect(1, "BROKEN tool is no libFuzzer target");
    assert!(
        project
            .folder
            .read("report.xml")
            .contains("<failure message=\"did not build\"")
    );
    project
        .run("sound unbuilt --shard 1/2")
        .expect(0, "No findings.");
    assert!(!project.folder.read("report.xml").contains("<failure"));
    project
        .run("sound --shard 2/2")
        .expect(3, "this shard gets none");
    project.run("suond").expect(2, "matches none of");
    project
        .run("sound -- -max_lenght=3 -runs=9")
        .expect(1, "does not know the option -max_lenght=3");

    // Its last good binary is still in the build folder.
    project.edit("fn check", "not Rust");
    project.run("sound").expect(3, "BROKEN sound did not build");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn features_are_on_when_asked_for_or_required() {
    let source =
        "fn check(data: &[u8]) { assert!(!cfg!(feature = \"strict\") || data.is_empty()); }";
    let project = Project::new("featured", source);
    project
        .append_to_manifest("required-features = [\"deep\"]\n[features]\ndeep = []\nstrict = []");
    project.run("-- -runs=9").expect(0, "No findings.");
    project
        .run("--features strict")
        .expect(1, "--features strict");
    project.edit("!cfg!", "cfg!");
    project.run("").expect(1, "FINDING featured/fuzz/panic/");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn cargos_flags_and_environment_apply_and_the_target_stays_instrumented() {
    let source = "fn check(data: &[u8]) {\n\
        let wanted = cfg!(checks = \"a b\") && std::env::var(\"CHECKS\").is_ok() && std::env::var(\"CARGO_MANIFEST_DIR\").unwrap().ends_with(\"fuzz\");\n\
        assert!(!wanted || data.len() != 2);\n}";
    let project = Project::new("configured", source);
    let environment = "[env]\nCHECKS = \"on\"\n";
    let flags = "[build]\nrustflags = ['--cfg', 'checks=\"a b\"']\n";
    project
        .folder
        .write(".cargo/config.toml", [environment, flags].concat());
    project.run("").expect(1, "FINDING");

    project.folder.write(".cargo/config.toml", environment);
    ran(project
        .command("")
        .env("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fchecks=\"a b\""))
    .expect(1, "FINDING");
    assert!(project.target()["edges"].as_u64() > Some(0));
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_long_input_runs_whole_and_a_given_length_holds() {
    let project = Project::new(
        "long",
        "fn check(data: &[u8]) { assert!(data.len() < 1_100_000); }",
    );
    project
        .folder
        .write("jar/fuzz/regressions/long/big", vec![b'a'; 1_200_000]);
    project
        .run("--baseline known.txt --update-baseline -- -runs=9")
        .expect(0, "KNOWN long/fuzz/panic/");

    // These fail when cut, too.
    project.edit("1_100_000", "1_000_000");
    project.folder.write("known.txt", "long/fuzz/panic/*");
    project
        .run("--baseline known.txt -- -runs=9")
        .expect(0, "No new findings");

    project.edit(
        "data.len() < 1_000_000",
        "data.len() < 3 || data.len() > 1_000_000",
    );
    project.run("-- -max_len=2").expect(0, "No findings.");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_target_named_like_ours_gets_none_of_our_settings() {
    let project = Project::new("jjson_header", SOUND);
    project.run("-- -runs=0").expect(0, "No findings.");
    assert!(project.target()["executions"].as_u64() < Some(9));
    project.append_to_manifest("[package.metadata.wireproof]\npresets = true");
    project.run("-- -runs=0").expect(0, "No findings.");
    assert!(project.target()["executions"].as_u64() > Some(50));
}
