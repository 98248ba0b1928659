//! The suites of this program: the built-in ones, and those that were handed to `main`.

use std::sync::OnceLock;

use wireproof_core::Suite;
use wireproof_harness::SUITES;
use wireproof_vectors::Format;

static ALL: OnceLock<Vec<&'static dyn Suite>> = OnceLock::new();

pub fn add(more: &[&'static dyn Suite]) {
    // A suite makes its format known when it is first asked for it, and arguments may name it.
    more.iter().for_each(|suite| _ = suite.format());
    ALL.get_or_init(|| [SUITES, more].concat());
}

pub fn all() -> &'static [&'static dyn Suite] {
    ALL.get().map_or(SUITES, Vec::as_slice)
}

pub fn of(format: Format) -> &'static dyn Suite {
    let suite = all().iter().find(|suite| suite.format() == format);
    *suite.expect("every known format has a suite")
}

/// The formats whose suites pass a test, for a message: `a, b or c`.
pub fn names(test: impl Fn(&dyn Suite) -> bool) -> String {
    let suites = all().iter().filter(|suite| test(**suite));
    let names = Vec::from_iter(suites.map(|suite| suite.format().name()));
    match &names[..] {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => names.concat(),
    }
}
