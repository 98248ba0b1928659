//! `wireproof campaign`, on cargo-fuzz folders with planted faults.

mod builds;
mod causes;
mod fixture;
mod pipelines;
