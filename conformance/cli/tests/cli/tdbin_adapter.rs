//! `wireproof adapter tdbin`

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

struct Adapter {
    child: Child,
    replies: BufReader<ChildStdout>,
    _folder: Folder,
}

impl Adapter {
    fn start() -> Self {
        let folder = Folder::new();
        let mut command = folder.command(&["adapter", "tdbin"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
            _folder: folder,
        }
    }

    /// `input` is the value for `encode`, and hex for the other ops.
    fn ask(&mut self, op: &str, source: &str, layout: u8, wire: &str, input: Value) -> Value {
        let request = json!({
            "id": 1, "op": op, "source": source, "root": "R", "layout": layout, "wire": wire,
            if op == "encode" { "value" } else { "hex" }: input,
        });
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.child.wait().unwrap();
    }
}

#[test]
fn each_op_is_answered() {
    let mut adapter = Adapter::start();
    let mut ask = |op, wire, input| adapter.ask(op, "type R { n: Int }", 1, wire, input);
    let bare = json!("00000000010000000700000000000000");
    assert_eq!(ask("encode", "bare", json!({"n": "7"}))["ok"], bare);
    assert_eq!(ask("decode", "bare", bare.clone())["ok"], json!({"n": "7"}));
    assert_eq!(
        ask("check", "bare", bare.clone()),
        json!({"id": 1, "ok": null})
    );
    assert_eq!(ask("recode", "bare", bare.clone())["ok"], bare);
    assert_eq!(ask("check", "framed", bare.clone())["code"], "BadMagic");
    assert!(ask("check", "pigeon", bare)["unsupported"].is_string());

    let hash =
        u64::from_str_radix(ask("hash", "bare", Value::Null)["ok"].as_str().unwrap(), 16).unwrap();
    let stream = ask("encode", "stream", json!([{"n": "7"}]))["ok"].take();
    assert_eq!(
        stream.as_str().unwrap()[24..40],
        hex::encode(hash.to_le_bytes())
    );
    assert_eq!(ask("decode", "stream", stream)["ok"], json!([{"n": "7"}]));
}

#[test]
fn a_bad_schema_is_refused() {
    assert_eq!(
        Adapter::start().ask("hash", "type R { m: Any }", 1, "bare", Value::Null)["code"],
        "NoWireForm"
    );
}

/// The costliest bombs are those just inside a limit, which are carried out.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a minute of CPU without --release"]
fn bombs_on_either_side_of_each_limit_take_under_256_mib() {
    use wireproof_tdbin::pointer::{Element, Pointer, Size};
    use wireproof_tdbin::{Limits, frame, limits::VALUE_COST};

    let structure = |offset, data, pointers| {
        Pointer::Struct {
            offset,
            size: Size::new(data, pointers),
        }
        .to_word()
    };
    let list = |offset, element, count| {
        Pointer::List {
            offset,
            element,
            count,
        }
        .to_word()
    };
    let Limits { output, memory, .. } = Limits::SMALL;
    let (values, root) = ((memory as u64 / VALUE_COST) as u32 - 16, structure(0, 0, 1));
    let (bytes, long_name) = (output as u32 - 64, "n".repeat(4000));
    let mut bombs = Vec::new();
    for scale in [1, 2, 15] {
        let (values, bytes) = (values * scale, bytes * scale.min(2));
        let rows = |each: u32| {
            vec![
                root,
                list(0, Element::Composite, 0),
                structure((values / each) as i32, 0, 0),
            ]
        };
        let both = vec![
            structure(0, 0, 2),
            list(1, Element::Void, values / 4 * 3),
            list(0, Element::Byte, bytes),
        ];
        bombs.extend([
            (
                "a: List<Unit>".to_owned(),
                1,
                vec![root, list(0, Element::Void, values)],
                0,
            ),
            ("a: List<Uuid>".to_owned(), 1, rows(1), 0),
            (
                format!("a: List<P> }} type P {{ {long_name}: Int"),
                1,
                rows(2),
                0,
            ),
            (
                "a: List<P> } type P { s: String".to_owned(),
                2,
                vec![root, structure(0, 1, 0), (values / 2).into()],
                0,
            ),
            (
                "a: List<Int>".to_owned(),
                2,
                vec![root, list(0, Element::Byte, 21), values.into(), 0, 0],
                0,
            ),
            (
                "a: String".to_owned(),
                1,
                vec![root, list(0, Element::Byte, bytes)],
                bytes,
            ),
            ("a: List<Unit>, b: Bytes".to_owned(), 1, both, bytes),
        ]);
    }
    let mut adapter = Adapter::start();
    for (fields, layout, words, zeros) in bombs {
        let mut body: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        body.resize(body.len() + zeros as usize, 0);
        let mut input = Vec::new();
        frame::write_frame(&mut input, &body, true, None).unwrap();
        for op in ["check", "decode", "recode"] {
            let reply = adapter.ask(
                op,
                &format!("type R {{ {fields} }}"),
                layout,
                "framed",
                hex::encode(&input).into(),
            );
            let refused_by_limit =
                matches!(reply["code"].as_str(), Some("MemoryLimit" | "OutputLimit"));
            assert!(reply.get("ok").is_some() || refused_by_limit, "{reply}");
        }
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", adapter.child.id())).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    let peak_mib = peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10;
    println!("peak memory: {peak_mib} MiB");
    assert!(peak_mib < 256);
}
