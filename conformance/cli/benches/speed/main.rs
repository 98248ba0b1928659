//! Prints each figure as a ratio to a baseline from the same run. `scripts/benchmark` starts it.

mod adapter;
mod figure;
mod handler;
mod jjson;
mod json_peer;
mod launches;
mod logs;
mod program;
mod race;
mod tdbin;
mod tsvz;
mod words;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use program::Program;

#[derive(Parser)]
#[command(name = "scripts/benchmark")]
struct Args {
    /// What to measure [default: all]
    groups: Vec<Group>,
    /// The program of the crate tsvz
    #[arg(long, value_name = "FILE", default_value = "tsvz")]
    tsvz: PathBuf,
    /// `cargo bench` passes this, and `cargo test --all-targets` does not
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Tsvz,
    Handler,
    Tdbin,
    Jjson,
    Launches,
    Adapter,
}

fn main() -> Result<()> {
    program::measure_if_asked()?;
    json_peer::parse_if_asked()?;
    let args = Args::parse();
    if !args.bench {
        return Ok(());
    }
    let wireproof = Program::new(env!("CARGO_BIN_EXE_wireproof"));
    let (ours, theirs) = (wireproof.with(["tsvz"]), Program::new(args.tsvz));
    let wanted = |group: &&Group| args.groups.is_empty() || args.groups.contains(group);
    for group in Group::value_variants().iter().filter(wanted) {
        let scratch = tempfile::tempdir()?;
        std::env::set_current_dir(&scratch)?;
        match group {
            Group::Tsvz => tsvz::run(&ours, &theirs),
            Group::Handler => handler::run(&ours, &theirs),
            Group::Tdbin => tdbin::run(&wireproof),
            Group::Jjson => jjson::run(&wireproof),
            Group::Launches => launches::run(&wireproof),
            Group::Adapter => adapter::run(&wireproof),
        }?;
    }
    Ok(())
}
