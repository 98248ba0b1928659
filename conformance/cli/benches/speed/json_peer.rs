//! The baseline of both `encode` commands: a program that has `serde_json` parse the same file.

use std::fs;
use std::hint::black_box;

use anyhow::Result;

use crate::figure::{Target, show};
use crate::program::{Program, costs};

/// Makes this program the peer, for the file named after it.
const PARSE: &str = "--parse-json";

/// Acts as the peer and exits, if that is why this process was started. It never frees the value.
pub fn parse_if_asked() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    if let (Some(true), Some(file)) = (args.next().map(|it| it == PARSE), args.next()) {
        let value: serde_json::Value = serde_json::from_str(&fs::read_to_string(file)?)?;
        black_box(&value);
        std::process::exit(0);
    }
    Ok(())
}

/// Shows the processor time of `encode`, which is given a file that holds `json`.
pub fn show_encode(work: &str, encode: &Program, json: &str) -> Result<()> {
    fs::write("input.json", json)?;
    let ours = encode.with(["input.json"]);
    let theirs = Program::new(std::env::current_exe()?).with([PARSE, "input.json"]);
    let (ours, theirs) = costs(&ours, &theirs)?;
    let time = ours.over(theirs).processor;
    show(work, time, "serde_json's time", Target::AtMost(1.0));
    Ok(())
}
