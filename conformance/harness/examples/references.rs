//! The references with no command line around them, so that `scripts/mutation-score` rebuilds little.
//!
//! `references tsvz ARG...` is the TSVZ tool. `references tdbin` and `references jjson` are adapters.

use std::error::Error;
use std::io::{stdin, stdout};
use std::process::ExitCode;

use wireproof_harness::{Format, suite, tsvz};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1);
    let format = args.next().unwrap_or_default().to_string_lossy().parse()?;
    if format == Format::Tsvz {
        return Ok(tsvz::reference_main(args.collect()).into());
    }
    let reference = suite(format).reference(None);
    reference.serve(format, stdin().lock(), stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
