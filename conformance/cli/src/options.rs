//! Values that several commands take, and their defaults.

use std::num::NonZeroUsize;
use std::time::Duration;

/// Reads a positive number of seconds, up to a year.
pub fn seconds(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text
        .parse()
        .ok()
        .filter(|&seconds: &f64| seconds > 0.0 && seconds <= YEAR);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a positive number of seconds, up to a year".into())
}

/// How much to run at once: by default, as much as there are cores.
pub fn jobs(asked: Option<NonZeroUsize>) -> std::io::Result<usize> {
    Ok(asked
        .map_or_else(std::thread::available_parallelism, Ok)?
        .get())
}

/// A seed that is small enough to type, and to survive a JSON reader that has only doubles.
pub fn seed<T: From<u32>>(asked: Option<T>) -> T {
    asked.unwrap_or_else(|| fastrand::u32(..).into())
}

/// The words of a command line for those of the options that have a value.
pub fn words<'a>(options: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<String> {
    let given = |(name, value): (&str, Option<String>)| Some([name.to_owned(), value?]);
    options.into_iter().filter_map(given).flatten().collect()
}
