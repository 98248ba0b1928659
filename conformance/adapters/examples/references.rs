//! The references with no harness around them, so that `scripts/mutation-score` rebuilds little.
//!
//! `references tsvz ARG...` is the TSVZ tool. `references tdbin` and `references jjson` are adapters.

use std::error::Error;
use std::io::{stdin, stdout};
use std::process::ExitCode;

use wireproof_vectors::Format;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1);
    match args.next().unwrap_or_default().to_string_lossy().parse()? {
        Format::Tsvz => return Ok(wireproof_tsvz::cli::main(args.collect()).into()),
        format => wireproof_adapters::serve(format, None, stdin().lock(), stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
