//! The starter adapters, filled in and run as their comments say.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The text before the marked place and after it.
pub fn around_the_place(text: &str) -> (&str, &str) {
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
        ("c", "adapter/main.c"),
        ("go", "adapter/main.go"),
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
    let recode = "'recode': lambda data, request: print('noise') or os.write(1, b'more') and dumps(loads(data)),";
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
    folder.write("my-library.js", "console.log('starting');");
    fill_in(
        &folder,
        "adapter.mjs",
        "// import",
        "import './my-library.js';",
    );
    let recode = r##"async recode(data) {
        console.table(["noise"]);
        writeFileSync(1, "more");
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
    let recode = r#"("recode", |data, _| {
        println!("noise");
        Ok(json!(hex::encode(wireproof_jjson::recode(data)?)))
    }),"#;
    fill_in(&folder, "adapter/src/main.rs", "my_library", recode);
    cargo(&["build", "--quiet"]);
    folder.run(&command).expect(0, "PASS: 18 passed");
}

/// Holds an adapter to have been generated from the schema `text` alone, with types that copy bytes.
fn assert_serves_one_schema(folder: &Folder, adapter: &[&str]) {
    let cases = [
        "--case",
        "tdbin/values/string-no-terminator",
        "--case",
        "tdbin/values/int-zero",
    ];
    let command = [&["run", "tdbin"], &cases[..], &["--"], adapter].concat();
    folder
        .run(&command)
        .expect(0, "1 passed")
        .expect(0, "1 skipped");
}

#[test]
#[ignore = "needs node"]
fn the_node_starter_finds_a_generated_type() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "node", "tdbin"]);
    assert!(
        folder
            .read("published/index.txt")
            .contains("\ntext 1 Blob Names Note Text\n")
    );
    folder.write(
        "published/text_1.mjs",
        "export const Text = (data) => data;",
    );
    folder.write("published/scalars_1.mjs", "");
    let recode = "recode: (data, request) => published(request)[request.root]?.(data) ?? data,";
    fill_in(&folder, "adapter.mjs", "myLibrary.check", recode);
    assert_serves_one_schema(&folder, &["node", "adapter.mjs"]);
}

#[test]
#[ignore = "needs clippy, and crates for the adapter"]
fn the_rust_starter_finds_a_generated_type() {
    let folder = Folder::new();
    folder.run(&["init", "--lang", "rust", "tdbin"]);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
    let cargo = format!(
        "cd adapter && CARGO_TARGET_DIR='{}' '{}'",
        target.display(),
        env!("CARGO")
    );
    shell(&folder, &format!("{cargo} fmt --check"));
    shell(&folder, &format!("{cargo} clippy --quiet -- -D warnings"));
    let types = "pub type Text = Vec<u8>; pub use {Text as Blob, Text as Names, Text as Note};";
    folder.write("adapter/published/text_1.rs", types);
    folder.write("adapter/published/scalars_1.rs", "");
    let recode = "const VERSION: &str = \"\";
        fn recode<T: for<'a> From<&'a [u8]> + AsRef<[u8]>>(data: &[u8], _: &Value) -> Answer {
            Ok(json!(hex::encode(T::from(data))))
        }";
    let main = "adapter/src/main.rs";
    fill_in(&folder, main, "const VERSION", recode);
    fill_in(
        &folder,
        main,
        "my_library::check",
        r#"("recode", published!(recode)),"#,
    );
    shell(&folder, &format!("{cargo} build --quiet"));
    assert_serves_one_schema(&folder, &[target.join("debug/adapter").to_str().unwrap()]);
}

/// Runs a shell command in the folder, which has to succeed, and returns what it printed.
fn shell(folder: &Folder, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command}: {log}");
    String::from_utf8(output.stdout).unwrap()
}

/// Holds a built adapter to the protocol. Its library prints as it starts and in `recode`, which
/// returns its input; `check` refuses with its input as the text; `encode` returns its `value`.
fn assert_keeps_the_protocol(folder: &Folder) {
    let long = "ab".repeat(100_000);
    let value = json!({"": [null, true, false, [], {}], "a\0\"\\/\n": ["é€😀", 0.1, -2.5e-300]});
    let exchanges = [
        (json!({"op": "recode", "hex": long}), json!({"ok": long})),
        (json!({"op": "recode", "hex": ""}), json!({"ok": ""})),
        (
            json!({"op": "check", "hex": "ff220a5cc3a9c3"}),
            json!({"reject": "\u{fffd}\"\n\\é\u{fffd}"}),
        ),
        (json!({"op": "check", "hex": ""}), json!({"reject": ""})),
        (
            json!({"op": "encode", "value": value}),
            json!({"ok": value}),
        ),
        (json!({"op": "hash"}), json!({"unsupported": "no such op"})),
    ];
    let (mut requests, mut expected) = (String::new(), Vec::new());
    for (id, (mut request, mut reply)) in exchanges.into_iter().enumerate() {
        request["id"] = json!(id);
        reply["id"] = json!(id);
        requests += &format!("{request}\n");
        expected.push(reply);
    }
    folder.write("requests", requests.replace("€😀", r"\u20ac\ud83d\ude00"));
    let replies: Vec<Value> = shell(folder, "adapter/adapter <requests 2>log")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(replies, expected);
    assert_eq!(folder.read("log"), "starting\nnoise\nnoise\n");
}

#[test]
fn the_c_starter_keeps_the_protocol() {
    const BUILD: &str = "cc -std=c99 -Wall -Wextra -Werror -o adapter/adapter adapter/main.c";
    const LIBRARY: &str = r#"
__attribute__((constructor)) static void start(void) { puts("starting"); fflush(stdout); }
static void recode(const wp_request *request, wp_reply *reply) {
    if (write(1, "noise\n", 6) == 6) wp_hex(reply, request->data, request->size);
}
static void check(const wp_request *request, wp_reply *reply) {
    char why[16] = "";
    memcpy(why, request->data, request->size < 15 ? request->size : 15);
    wp_begin_array(reply);
    wp_reject(reply, why);
    wp_end_array(reply);
}
static void copy(const wp_json *value, wp_reply *reply) {
    if (value->kind == WP_NULL) wp_null(reply);
    if (value->kind == WP_TRUE || value->kind == WP_FALSE) wp_bool(reply, value->kind == WP_TRUE);
    if (value->kind == WP_NUMBER) wp_double(reply, wp_as_double(value));
    if (value->kind == WP_STRING) wp_string(reply, value->text, value->size);
    if (value->kind == WP_ARRAY) wp_begin_array(reply);
    if (value->kind == WP_OBJECT) wp_begin_object(reply);
    for (const wp_json *member = value->first; member; member = member->next) {
        if (member->key) wp_key_sized(reply, member->key, member->key_size);
        copy(member, reply);
    }
    if (value->kind == WP_ARRAY) wp_end_array(reply);
    if (value->kind == WP_OBJECT) wp_end_object(reply);
}
static void encode(const wp_request *request, wp_reply *reply) {
    copy(wp_get(request->json, "value"), reply);
}
static const wp_op OPS[] = {
    {"recode", recode}, {"check", check}, {"encode", encode},"#;
    let folder = Folder::new();
    folder.run(&["init", "--lang", "c", "jjson"]);
    shell(&folder, BUILD);
    let command = run(&["--case", "jjson/limits/long-*"], &["adapter/adapter"]);
    folder.run(&command).expect(3, "under YOUR CODE BEGINS");
    fill_in(&folder, "adapter/main.c", "wp_op OPS[]", LIBRARY);
    shell(&folder, BUILD);
    assert_keeps_the_protocol(&folder);
    let others = r#"{"check", check}, {"encode", encode},"#;
    fill_in(&folder, "adapter/main.c", others, r#"{"recode", recode},"#);
    shell(&folder, &format!("{BUILD} -Wno-unused-function"));
    folder.run(&command).expect(0, "PASS");
}

#[test]
#[ignore = "needs go"]
fn the_go_starter_keeps_the_protocol() {
    const BUILD: &str = "go build -C adapter";
    const LIBRARY: &str = r#"package mylibrary
import "os"
func init() { os.Stdout.WriteString("starting\n") }
func Recode(data []byte) ([]byte, error) { _, err := os.Stdout.WriteString("noise\n"); return data, err }
"#;
    const RECODE: &str =
        r#""recode": func(data []byte, _ Request) (any, error) { return mylibrary.Recode(data) },"#;
    const OTHERS: &str = r#"
"check": func(data []byte, _ Request) (any, error) { return nil, errors.New(string(data)) },
"encode": func(_ []byte, request Request) (any, error) { return request["value"], nil },"#;
    let folder = Folder::new();
    folder.run(&["init", "--lang", "go", "jjson"]);
    assert_eq!(
        shell(&folder, "gofmt -l adapter && go vet -C adapter ./..."),
        ""
    );
    shell(&folder, BUILD);
    let command = run(&["--case", "jjson/limits/long-*"], &["adapter/adapter"]);
    folder.run(&command).expect(3, "under YOUR CODE BEGINS");
    folder.write("go.mod", "module example.com/mylibrary\n");
    folder.write("library.go", LIBRARY);
    let manifest = folder.read("adapter/go.mod").replace("// re", "re");
    folder.write("adapter/go.mod", manifest);
    let source = folder
        .read("adapter/main.go")
        .replace("// import", "import");
    folder.write("adapter/main.go", source);
    fill_in(&folder, "adapter/main.go", "mylibrary.Read", RECODE);
    shell(&folder, BUILD);
    folder.run(&command).expect(0, "PASS");
    fill_in(
        &folder,
        "adapter/main.go",
        RECODE,
        &[RECODE, OTHERS].concat(),
    );
    shell(&folder, BUILD);
    assert_keeps_the_protocol(&folder);
}
