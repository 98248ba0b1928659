//! Reading a long TSVZ log, against the crate tsvz.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};

use crate::figure::{Target, show, show_growth};
use crate::program::{Program, costs};

const ROWS: usize = 1_000_000;
const LIVE_PERCENT: usize = 57;

pub fn key(number: usize) -> String {
    format!("user{number:08}")
}

/// Rows of 45 bytes in random order, which set each of `keys` at least once.
pub fn write_log(name: &str, rows: usize, keys: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let repeated = (keys..rows).map(|_| rng.usize(..keys));
    let mut numbers: Vec<usize> = (0..keys).chain(repeated).collect();
    rng.shuffle(&mut numbers);
    let mut log = BufWriter::new(File::create(name)?);
    for number in numbers {
        let name: String = (0..16).map(|_| rng.lowercase()).collect();
        let (seen, score) = (rng.u32(1 << 30..), rng.u16(100..1000));
        writeln!(log, "{}\t{name}\t{seen}\t{score}", key(number))?;
    }
    Ok(log.flush()?)
}

pub fn run(ours: &Program, theirs: &Program) -> Result<()> {
    for (name, rows) in [("small.tsvz", ROWS), ("large.tsvz", 10 * ROWS)] {
        write_log(name, rows, rows / 100 * LIVE_PERCENT)?;
    }
    for operation in ["read", "len"] {
        let [our_run, their_run] = [ours, theirs].map(|tool| tool.with([operation, "small.tsvz"]));
        ensure!(
            our_run.output()? == their_run.output()?,
            "the tools disagree on `{operation}`"
        );
        let (our_cost, their_cost) = costs(&our_run, &their_run)?;
        let (time, memory) = our_cost.over(their_cost);
        let work = format!("tsvz {operation}, 1,000,000 rows");
        show(&work, time, "the crate's time", Target::AtMost(0.5));
        show(&work, memory, "the crate's memory", Target::AtMost(1.0));

        let (small, large) = costs(&our_run, &ours.with([operation, "large.tsvz"]))?;
        show_growth(&work, small, large);
    }
    Ok(())
}
