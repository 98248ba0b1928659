//! A wireproof adapter for a @FORMAT@ library. Run it with:
//!
//!     cargo build --release --manifest-path adapter/Cargo.toml
//!     wireproof run @RUN@ -- adapter/target/release/adapter

use std::error::Error;
use std::fs::File;
use std::io::{stderr, stdin, stdout, Write};
use std::os::fd::AsFd;

use serde_json::{json, Value};

// ==== YOUR CODE BEGINS ====

const NAME: &str = "my-library";
const VERSION: &str = "0.0";

// @OPS@
//
// Each function is given the input bytes and the request; send bytes back with `hex::encode`.
// An error is a refusal, unless it is `Unsupported`, and a panic is reported as a crash.
const OPS: &[(&str, Op)] = &[
    // ("@OP@", |data, request| Ok(json!(my_library::@OP@(@INPUT@)?))),
];

// ==== YOUR CODE ENDS ====

type Op = fn(&[u8], &Value) -> Answer;
type Answer = Result<Value, Box<dyn Error>>;

/// The error for a request that the library has no way to take.
#[derive(Debug)]
struct Unsupported(&'static str);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl Error for Unsupported {}

fn call(data: &[u8], request: &Value) -> Answer {
    if request["op"] == "hello" {
        let ops: Vec<&str> = OPS.iter().map(|(name, _)| *name).collect();
        if ops.is_empty() {
            eprintln!("Add an op to OPS in {}, under YOUR CODE BEGINS.", file!());
        }
        return Ok(json!({"name": NAME, "version": VERSION, "ops": ops}));
    }
    let found = OPS.iter().find(|(name, _)| request["op"] == *name);
    let (_, op) = found.ok_or(Unsupported("no such op"))?;
    op(data, request)
}

fn main() -> Result<(), Box<dyn Error>> {
    // Descriptor 1 carries the protocol, so it is set aside and whatever the library prints goes to the log.
    let mut replies = File::from(stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdout(stderr())?;
    for line in stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let data = hex::decode(request["hex"].as_str().unwrap_or_default())?;
        let (kind, answer) = match call(&data, &request) {
            Ok(value) => ("ok", value),
            Err(error) if error.is::<Unsupported>() => ("unsupported", json!(error.to_string())),
            Err(error) => ("reject", json!(error.to_string())),
        };
        let reply = json!({"id": request["id"], kind: answer});
        replies.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}
