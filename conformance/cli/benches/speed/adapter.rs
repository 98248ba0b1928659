//! `wireproof run` through one adapter process, against a process for each input.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::figure::{Target, show, show_growth};
use crate::program::{Program, costs};
use crate::race::{best_of, wall_time};

/// The baseline takes one input in this many, since all of them would take minutes.
const STRIDE: usize = 20;
const CASES: usize = 5_000;
const PYTHON_ADAPTER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../examples/jjson-python/adapter.py"
);

/// The reference, with 1 ms more for each request.
const SLOWER: &str = "
import subprocess, sys, time
reference = subprocess.Popen([sys.argv[1], 'adapter', 'jjson'], stdin=subprocess.PIPE, bufsize=0)
for line in sys.stdin.buffer:
    time.sleep(0.001)
    reference.stdin.write(line)
";

pub fn run(wireproof: &Program) -> Result<()> {
    // The interpreter itself, since a version manager's wrapper would slow the baseline.
    let ask = Program::new("python3").with(["-c", "import sys; print(sys.executable)"]);
    let python = Program::new(String::from_utf8(ask.output()?)?.trim());
    let judge = wireproof.with(["run", "jjson"]);
    for (name, adapter) in [
        ("Python", python.with([PYTHON_ADAPTER])),
        ("native", wireproof.with(["adapter", "jjson"])),
    ] {
        let (inputs, requests) = record(&judge, &adapter)?;
        let requests: Vec<&str> = requests.split_inclusive('\n').collect();
        let share = |input: usize| input * requests.len() / inputs;
        let sample: Vec<String> = (0..inputs)
            .step_by(STRIDE)
            .map(|input| requests[share(input)..share(input + 1)].concat())
            .collect();
        let (together, apart) = best_of(
            3,
            || wall_time(|| judge.with(["--"]).with(&adapter.words).run()),
            || wall_time(|| sample.iter().try_for_each(|it| ask_alone(&adapter, it))),
        )?;
        let rate = (inputs as f64 / together) / (sample.len() as f64 / apart);
        let work = format!("run jjson, {name} adapter, {inputs} inputs");
        let of = "the rate of a process each";
        show(&work, rate, of, Target::AtLeast(20.0));
    }

    let slow = python.with(["-c", SLOWER]).with(&wireproof.words);
    let with_jobs = |jobs| judge.with(["--jobs", jobs, "--"]).with(&slow.words);
    let (one, two) = best_of(
        1,
        || wall_time(|| with_jobs("1").run()),
        || wall_time(|| with_jobs("2").run()),
    )?;
    let (work, of) = ("run jjson, slow adapter, --jobs 2", "the rate of --jobs 1");
    show(work, one / two, of, Target::AtLeast(1.7));

    write_cases("small.toml", CASES)?;
    write_cases("large.toml", 10 * CASES)?;
    let [small, large] = ["small.toml", "large.toml"].map(|file| judge.with(["--vectors", file]));
    let (small, large) = costs(&small, &large)?;
    show_growth("run jjson, 5,000 cases", small, large);
    Ok(())
}

/// How many inputs a run judges, a family's members included, and every request that it sends.
fn record(judge: &Program, adapter: &Program) -> Result<(usize, String)> {
    let tee = r#"tee requests | "$@""#;
    let recorder = judge.with(["--json", "report.json", "--", "sh", "-c", tee, "recorder"]);
    recorder.with(&adapter.words).run()?;
    let report: Value = serde_json::from_slice(&fs::read("report.json")?)?;
    let results = report["results"].as_array().context("no results")?;
    let judged = |result: &Value| result["members"]["judged"].as_u64();
    let inputs: u64 = results.iter().filter_map(judged).sum();
    Ok((inputs.try_into()?, fs::read_to_string("requests")?))
}

fn ask_alone(adapter: &Program, requests: &str) -> Result<()> {
    let mut command = adapter.command();
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()?;
    let input = child.stdin.as_mut().expect("it is piped");
    input.write_all(requests.as_bytes())?;
    child.wait()?;
    Ok(())
}

fn write_cases(name: &str, count: usize) -> Result<()> {
    let case = |number| {
        format!(
            r#"[[case]]
id = "jjson/bench/row-{number}"
class = "reader"
rules = ["JJSON-BREAK"]
why = "It is a document."
input = "0.6\n#a:s:8\n1\n{number:08}\n"
value = '{{"schemas": [[{{"name": "a", "type": "s", "size": "8"}}]], "rows": [{{"a": "{number:08}"}}]}}'
"#
        )
    };
    Ok(fs::write(name, (0..count).map(case).collect::<String>())?)
}
