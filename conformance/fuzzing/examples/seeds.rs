//! Writes each target's starting inputs to `FOLDER/TARGET/`, for a fuzzing service to take, and
//! prints each target's name and longest input.

use std::error::Error;
use std::path::PathBuf;

use wireproof_core::fuzz::seeds;
use wireproof_harness::{starting_inputs, targets};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds FOLDER")?);
    for target in targets() {
        seeds::write(&folder.join(target.name), &starting_inputs(target))?;
        println!("{} {}", target.name, target.max_len);
    }
    Ok(())
}
