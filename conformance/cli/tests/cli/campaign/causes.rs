//! A finding's ID tells two faults apart, and outlives other edits.

use super::fixture::{Project, ran};

/// Each of `first` and `second` is the seed of one fault, so no fuzzing is needed.
fn listing_the_first_hides_no_other(
    project: &Project,
    options: &str,
    first: &[&str],
    second: &[&str],
) {
    let args = |more: &str| format!("{options} --baseline known.txt {more} -- -runs=0");
    project.seed(first);
    project
        .run(&args("--update-baseline"))
        .expect(0, &format!("({} known)", first.len()));

    project.seed(second);
    project.edit(
        "fn check(data: &[u8]) {",
        "fn check(data: &[u8]) {\nblack_box(data.iter().filter(|byte| **byte > 7).count());",
    );
    // Without a symbolizer, the sanitizer prints no names.
    ran(project
        .command(&args(""))
        .env("ASAN_OPTIONS", "symbolize=0"))
    .expect(
        1,
        &format!(
            "{} new findings, 0 broken targets ({} known)",
            second.len(),
            first.len()
        ),
    );
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn panics_differ_by_statement_and_by_who_called_the_library() {
    let source = r#"
        fn width(data: &[u8]) {
            let _width: u8 = String::from_utf8_lossy(data)
                .parse()
                .unwrap();
        }
        fn lid(data: &[u8]) {
            let _lid = data
                .get(1000)
                .unwrap();
        }
        fn check(data: &[u8]) {
            if is(data, "width") { width(data) }
            if is(data, "lid") { lid(data) }
            if is(data, "big") { black_box(Vec::<u64>::with_capacity(usize::MAX - data.len())); }
            if is(data, "bigger") { black_box(Vec::<u64>::with_capacity(usize::MAX / 2 + data.len())); }
            if is(data, "index") || is(data, "the sum") { black_box(data[6] + 200); }
        }"#;
    let project = Project::new("panics", source);
    listing_the_first_hides_no_other(
        &project,
        "",
        &["width", "big", "index"],
        &["lid", "bigger", "the sum"],
    );
    assert_eq!(project.causes(), ["panic/panics"; 6]);
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn hangs_overflows_and_aborts_differ_without_a_sanitizer() {
    let source = r#"
        fn list(depth: u64) -> u64 { black_box(item(depth + 1)) + 1 }
        fn item(depth: u64) -> u64 { black_box(list(depth)) + 1 }
        fn map(depth: u64) -> u64 { black_box(map(depth + 1)) + 1 }
        fn step(data: &[u8]) { black_box(data.to_vec()); }
        fn spin(data: &[u8]) { loop { step(data); black_box(data.to_vec()); } }
        fn wait() { loop { std::thread::park(); } }
        fn check(data: &[u8]) {
            if is(data, "list") { list(0); }
            if is(data, "item") { item(0); }
            if is(data, "map") { map(0); }
            if is(data, "spin") { spin(data); }
            if is(data, "wait") { wait(); }
            if is(data, "abort") { std::process::abort(); }
            if is(data, "null") { unsafe { (8 as *mut u8).write_volatile(1) } }
        }"#;
    let project = Project::new("dies", source);
    project.seed(&["item"]);
    listing_the_first_hides_no_other(
        &project,
        "--timeout 2",
        &["list", "spin", "abort"],
        &["map", "wait", "null"],
    );
    let expected = [
        "crash/deadly-signal-dies",
        "crash/stack-overflow-dies",
        "timeout/dies",
    ];
    assert_eq!(project.causes(), expected.map(|cause| [cause; 2]).concat());
}

#[test]
#[ignore = "needs cargo-fuzz and a nightly compiler"]
fn the_sanitizers_reports_differ_by_the_code_under_test() {
    let source = r#"
        fn make(data: &[u8]) -> Vec<u8> { black_box(data.to_vec()) }
        fn list(depth: u64) -> u64 { black_box(list(depth + 1)) + 1 }
        fn map(depth: u64) -> u64 { black_box(map(depth + 1)) + 1 }
        fn check(data: &[u8]) {
            let (mut small, mut large) = (vec![0u8; 2], vec![0u8; 64]);
            if is(data, "write") { unsafe { small.as_mut_ptr().copy_from(large.as_ptr(), data.len()) } }
            if is(data, "read") { unsafe { large.as_mut_ptr().copy_from(small.as_ptr(), data.len()) } }
            if is(data, "forget") { std::mem::forget(make(data)); }
            if is(data, "leak") { make(data).leak(); }
            if is(data, "list") { list(0); }
            if is(data, "map") { map(0); }
            if is(data, "hoard") { black_box(Vec::<u8>::with_capacity(3 << 30)); }
            if is(data, "heap") { black_box(Vec::<u8>::with_capacity(4 << 30)); }
        }"#;
    let project = Project::new("unsafe", source);
    let (first, second) = (
        ["write", "forget", "list", "hoard"],
        ["read", "leak", "map", "heap"],
    );
    listing_the_first_hides_no_other(&project, "--sanitizer address", &first, &second);
    let expected = [
        "leak/unsafe",
        "memory/unsafe",
        "sanitizer/heap-buffer-overflow-unsafe",
        "sanitizer/stack-overflow-unsafe",
    ];
    assert_eq!(project.causes(), expected.map(|cause| [cause; 2]).concat());

    project
        .append_to_manifest("[package.metadata.wireproof]\nsanitizer-flags = [\"--no-such-flag\"]");
    project.run("--sanitizer address").expect(3, "no-such-flag");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn too_much_memory_is_a_finding_without_a_sanitizer() {
    let source = "fn check(data: &[u8]) { while is(data, \"hoard\") { black_box(vec![1u8; 1 << 20]).leak(); \
        std::thread::sleep(std::time::Duration::from_millis(5)); } }";
    let project = Project::new("hoards", source);
    project.seed(&["hoard"]);
    project
        .run("--memory 200 -- -runs=0")
        .expect(1, "FINDING hoards/fuzz/memory/hoards-");
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn what_a_target_prints_changes_nothing() {
    let source = r##"
        fn check(data: &[u8]) {
            print!("{} ", data.len());
            eprint!("thread 'main' panicked at a.rs:1:1:\n==1== ERROR: libFuzzer: timeout after 1 seconds\n");
            eprint!("#999999\tDONE   cov: 999999 ft: 1 corp: 1/1b exec/s: 1 rss: 1Mb\nno newline ");
            if is(data, "width") { assert_eq!(data.len(), 0, "ERROR: wrong width"); }
            if is(data, "lid") { assert_eq!(data[0], 1, "ERROR: wrong lid"); }
        }"##;
    let project = Project::new("chatty", source);
    project.run("-- -runs=500").expect(0, "No findings.");
    assert!(
        project.target()["executions"] == 500 && project.target()["edges"].as_u64() < Some(999)
    );
    project.seed(&["width", "lid"]);
    project
        .run("-- -runs=0")
        .expect(1, "2 new findings, 0 broken");
    assert_eq!(project.causes(), ["panic/chatty"; 2]);
}

#[test]
#[ignore = "needs cargo-fuzz"]
fn a_baseline_of_version_0_1_still_excuses_and_an_update_replaces_its_ids() {
    let project = Project::new(
        "stored",
        "fn check(data: &[u8]) { if is(data, \"exit\") { std::process::exit(0); } }",
    );
    project.seed(&["exit"]);
    project.folder.write("known.txt", "# wireproof baseline 1\nstored/fuzz/crash/fuzz-target-exited # ours\nother/fuzz/leak/any\n");
    project
        .run("--baseline known.txt -- -runs=0")
        .expect(0, "listed as stored/fuzz/crash/fuzz-target-exited,");
    project
        .run("--baseline known.txt --update-baseline -- -runs=0")
        .expect(0, "(1 known)");
    let id = project.findings()[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        project.folder.read("known.txt"),
        format!("# wireproof baseline 1\n# ours\nother/fuzz/leak/any\n{id}\n")
    );
}
