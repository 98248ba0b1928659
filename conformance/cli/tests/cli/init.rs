//! The starter adapters, filled in and run as their comments say.

use std::path::Path;
use std::process::Command;

use crate::support::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The text before the marked place and after it.
fn around_the_place(text: &str) -> (&str, &str) {
    let (before, rest) = text.split_once("YOUR CODE BEGINS ====").unwrap();
    (before, rest.split_once("YOUR CODE ENDS ====").unwrap().1)
}

/// Replaces the commented example in a file.
fn fill_in(folder: &Folder, name: &str, example: &str, code: &str) {
    let text = folder.read(name);
    let line = text.lines().find(|line| line.contains(example)).unwrap();
    folder.write(name, text.replace(line, code));
}

fn run<'a>(options: &[&'a str], adapter: &[&'a str]) -> Vec<&'a str> {
    [&["run", "jjson"], options, &["--"], adapter].concat()
}

#[test]
fn every_starter_has_one_marked_place_and_no_blank_left() {
    for (language, file) in [
        ("python", "adapter.py"),
        ("node", "adapter.mjs"),
        ("rust", "adapter/src/main.rs"),
    ] {
        for (format, words) in [
            ("jjson", "run jjson --"),
            ("tdbin", "run tdbin --"),
            ("tsvz", "run tsvz --adapter --"),
        ] {
            let folder = Folder::new();
            folder
                .run(&["init", "--lang", language, format])
                .expect(0, words);
            let text = folder.read(file);
            assert_eq!(text.matches("==== YOUR CODE").count(), 2);
            assert!(text.contains(words) && !text.contains("@OP") && !text.contains("@FORMAT"));
        }
    }
}

#[test]
fn nothing_is_written_if_any_file_is_in_the_way() {
    let folder = Folder::new();
    folder.write("tools/adapter/Cargo.toml", "mine");
    folder
        .run(&["init", "--lang", "rust", "jjson", "tools"])
        .expect(2, "Cargo.toml exists already");
    assert_eq!(folder.read("tools/adapter/Cargo.toml"), "mine");
    assert!(!folder.path("tools/adapter/src").exists());
}

#[test]
fn the_example_is_the_starter_filled_in() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "python", "jjson"]);
    let example =
        std::fs::read_to_string(format!("{ROOT}/examples/jjson-python/adapter.py")).unwrap();
    assert_eq!(
        around_the_place(&folder.read("adapter.py")).1,
        around_the_place(&example).1
    );
}

#[test]
#[ignore = "needs python3"]
fn the_example_passes_the_whole_corpus() {
    let adapter = format!("{ROOT}/examples/jjson-python/adapter.py");
    Folder::new()
        .run(&run(&["--require", "all"], &["python3", &adapter]))
        .expect(0, "PASS");
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_reaches_a_verdict() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "python", "jjson"]);
    let command = run(&["--case", "jjson/example/*"], &["python3", "adapter.py"]);
    folder.run(&command).expect(3, "under YOUR CODE BEGINS");
    std::fs::copy(
        format!("{ROOT}/examples/jjson-python/jalapeno.py"),
        folder.path("jalapeno.py"),
    )
    .unwrap();
    fill_in(
        &folder,
        "adapter.py",
        "NAME =",
        "from jalapeno import dumps, loads\nNAME = 'mine'",
    );
    let recode = "'recode': lambda data, request: print('noise') or dumps(loads(data)),";
    fill_in(&folder, "adapter.py", "my_library", recode);
    folder.run(&command).expect(0, "PASS: 18 passed");
    fill_in(
        &folder,
        "adapter.py",
        recode,
        "'check': lambda data, request: data[99],",
    );
    folder.run(&command).expect(3, "IndexError");
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_reaches_a_verdict_on_tsvz() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "python", "tsvz"]);
    let naive = "def read(path): return [line.split('\\t') for line in open(path, 'rb').read().decode().splitlines()]";
    folder.write("my_library.py", naive);
    let text = folder
        .read("adapter.py")
        .replace("# \"read\":", "\"read\":");
    folder.write(
        "adapter.py",
        text.replace("NAME =", "import my_library\nNAME ="),
    );
    folder
        .run(&[
            "run",
            "tsvz",
            "--adapter",
            "--case",
            "tsvz/tombstones/*",
            "--",
            "python3",
            "adapter.py",
        ])
        .expect(1, "printed the wrong rows");
}

#[test]
#[ignore = "needs node"]
fn the_node_starter_reaches_a_verdict() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "node", "jjson"]);
    let command = run(
        &["--case", "jjson/version/*", "--case", "jjson/limits/long-*"],
        &["node", "adapter.mjs"],
    );
    folder.run(&command).expect(3, "under YOUR CODE BEGINS");
    let recode = r##"async recode(data) {
        console.log("noise");
        if (!data.toString().startsWith("0.6\n#")) throw new Error("another version");
        return data;
    },"##;
    fill_in(&folder, "adapter.mjs", "myLibrary.check", recode);
    folder.run(&command).expect(0, "PASS");
    fill_in(
        &folder,
        "adapter.mjs",
        "another version",
        "data.nothing.here;",
    );
    folder.run(&command).expect(3, "TypeError");
}

#[test]
#[ignore = "needs clippy, and crates for the adapter"]
fn the_rust_starter_reaches_a_verdict() {
    let folder = Folder::new();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("starter");
    let cargo = |args: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(args)
            .current_dir(folder.path("adapter"))
            .env("CARGO_TARGET_DIR", &target);
        assert!(cargo.status().unwrap().success(), "cargo {args:?}");
    };
    folder.run(&["init", "--lang", "rust", "jjson"]);
    cargo(&["fmt", "--check"]);
    cargo(&["clippy", "--quiet", "--", "-D", "warnings"]);
    cargo(&["build", "--quiet"]);
    let adapter = target.join("debug/adapter");
    let command = run(&["--case", "jjson/example/*"], &[adapter.to_str().unwrap()]);
    folder.run(&command).expect(3, "under YOUR CODE BEGINS");
    let library = format!("wireproof-jjson = {{ path = '{ROOT}/impl/jjson' }}");
    fill_in(&folder, "adapter/Cargo.toml", "my-library", &library);
    let recode = r#"("recode", |data, _| Ok(json!(hex::encode(wireproof_jjson::recode(data)?)))),"#;
    fill_in(&folder, "adapter/src/main.rs", "my_library", recode);
    cargo(&["build", "--quiet"]);
    folder.run(&command).expect(0, "PASS: 18 passed");
}
