//! One line of output for each ratio.

use crate::program::Cost;

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub fn show(work: &str, ratio: f64, of: &str, target: Target) {
    let (met, bound, side) = match target {
        Target::AtLeast(bound) => (ratio >= bound, bound, "more"),
        Target::AtMost(bound) => (ratio <= bound, bound, "less"),
    };
    let verdict = if met { "" } else { "  MISSED" };
    println!("{work:<46}{ratio:>6.2}x {of} (target: {bound} or {side}){verdict}");
}

/// What ten times the input costs.
pub fn show_growth(work: &str, small: Cost, large: Cost) {
    let Cost {
        processor: time,
        peak_kib: memory,
        ..
    } = large.over(small);
    println!("{work:<46}{time:>6.2}x the time and {memory:.2}x the memory at ten times the size");
}
