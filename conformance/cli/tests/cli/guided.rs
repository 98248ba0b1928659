//! `wireproof fuzz` with coverage: it finds a fault that the blind search misses.

use crate::init::around_the_place;
use crate::support::{Folder, WIREPROOF};

/// The library is the reference, but for a fault behind a prefix of a string.
const PYTHON: &str = r#"
import subprocess

NAME, VERSION, REFUSALS = "planted", "0", (ValueError,)
REFERENCE = subprocess.Popen([sys.argv[1], "adapter", "jjson"], stdin=-1, stdout=-1, bufsize=0)

def spoilt(text):
    if text[:1] == "q":
        if text[1:2] == "7":
            if text[2:3] == "!":
                return ""
    return text

def decode(data, request):
    REFERENCE.stdin.write(json.dumps(request).encode() + b"\n")
    reply = json.loads(REFERENCE.stdout.readline())
    if "ok" not in reply:
        raise ValueError("invalid")
    rows = reply["ok"]["rows"]
    for row in rows[:1]:
        row.update({name: spoilt(cell) for name, cell in row.items() if isinstance(cell, str)})
    return reply["ok"]

OPS = {"decode": decode}
"#;

/// The same in JavaScript.
const NODE: &str = r#"
import { spawn } from "node:child_process";
import { once } from "node:events";

const NAME = "planted", VERSION = "0", isRefusal = () => true;
const reference = spawn(process.argv[2], ["adapter", "jjson"]);
process.stdin.on("end", () => reference.stdin.end());

function spoilt(text) {
  if (text[0] === "q") {
    if (text[1] === "7") {
      if (text[2] === "!") return "";
    }
  }
  return text;
}

const OPS = {
  async decode(data, request) {
    reference.stdin.write(JSON.stringify(request) + "\n");
    let line = Buffer.alloc(0);
    while (line.at(-1) !== 10) line = Buffer.concat([line, ...(await once(reference.stdout, "data"))]);
    const { ok } = JSON.parse(line);
    if (!ok) throw new Error("invalid");
    for (const [name, cell] of Object.entries(ok.rows[0] ?? {})) {
      if (typeof cell === "string") ok.rows[0][name] = spoilt(cell);
    }
    return ok;
  },
};
"#;

/// The blind search is given as many cases as the guided one needed.
fn only_coverage_finds_it(folder: &Folder, subject: &[&str]) {
    let fuzz = |options: &[&str]| {
        let common = "fuzz jjson --seed 1 --jobs 2 --fail-fast --json r.json".split(' ');
        folder.run(&[&Vec::from_iter(common), options, &["--"], subject].concat())
    };
    fuzz(&["--cases", "200000"]).expect(1, "guided by");
    let report = folder.json("r.json");
    assert!(report["edges"].as_u64().unwrap() > 5, "{report}");
    assert!(folder.path("wireproof-corpus/jjson").is_dir());
    let cases = report["executions"].as_u64().unwrap().min(5000);
    // A saved finding would be replayed.
    fuzz(&["--blind", "--out", "blind", "--cases", &cases.to_string()]).expect(0, "blind");
    assert_eq!(folder.json("r.json").get("edges"), None);
}

fn starter_with(folder: &Folder, language: &str, name: &str, code: &str) {
    let made = folder.run(&["init", "--lang", language, "jjson"]);
    made.expect(0, name);
    let starter = folder.read(name);
    let (before, after) = around_the_place(&starter);
    folder.write(name, [before, code, after].concat());
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_guides_the_search() {
    let folder = Folder::new();
    starter_with(&folder, "python", "adapter.py", PYTHON);
    only_coverage_finds_it(&folder, &["python3", "adapter.py", WIREPROOF]);
}

#[test]
#[ignore = "needs node"]
fn the_node_starter_guides_the_search() {
    let folder = Folder::new();
    starter_with(&folder, "node", "adapter.mjs", NODE);
    only_coverage_finds_it(&folder, &["node", "adapter.mjs", WIREPROOF]);
}

#[test]
#[ignore = "needs afl-clang-fast"]
fn afls_map_guides_the_search_from_behind_a_wrapper() {
    let folder = Folder::new();
    folder.build_selftest("jjson-c", "afl-clang-fast");
    only_coverage_finds_it(&folder, &["env", "FAULT=encoded-word", "./jjson-c"]);
}
