//! Writes each target's starting inputs to `FOLDER/TARGET/`, for a fuzzing service to take.

use std::error::Error;
use std::path::PathBuf;

use wireproof_fuzzing::{Target, seeds};
use wireproof_vectors::{Format, builtin_cases};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds FOLDER")?);
    for &format in Format::ALL {
        let cases = builtin_cases(format)?;
        for target in Target::all().filter(|target| target.format == format) {
            seeds::write(&folder.join(target.name), &target.starting_inputs(&cases))?;
        }
    }
    Ok(())
}
